/* The tables of finished calls, a file each, in a folder per step. */
#ifndef VF_CACHE_ENTRIES_H
#define VF_CACHE_ENTRIES_H

#include "cache/digest.h"

/* Adds the entry's tables. False when it is absent or damaged. */
bool entry_load(const char *folder, const digest *key, GPtrArray *tables);

/* Passes over tables that would take longer to store than the `seconds` that made them. */
bool entry_store(const char *folder, const digest *key, const GPtrArray *tables, double seconds,
                 vf_error *error);

/* Removes every entry but these. */
void entries_keep(const char *folder, const digest *keys, size_t count);

#endif
