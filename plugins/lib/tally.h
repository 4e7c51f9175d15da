/* Accounts of the rows that a step used and left out. */
#ifndef TALLY_H
#define TALLY_H

#include <vdjflow/call.h>

extern const vf_kind TALLY_KIND[];

/* A table of the counts that are not zero, as `outcome` and `rows`. */
vf_table *tally_table(const char *const *outcomes, const size_t *rows, size_t count);

/* "12 out of frame, 3 empty", for the counts that are not zero. The caller frees it. */
char *tally_describe(const char *const *outcomes, const size_t *rows, size_t count);

#endif
