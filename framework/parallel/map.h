/* The map over threads and ranks, for items that each return several tables. */
#ifndef VF_PARALLEL_MAP_H
#define VF_PARALLEL_MAP_H

#include <glib.h>
#include <vdjflow/parallel.h>

/* Adds the item's tables to `tables`, which owns them. */
typedef bool (*map_fn)(void *context, vf_item item, GPtrArray *tables, vf_error *error);

/* Returns an array of each item's array of tables, the same on every rank, or NULL. Ranks get about
 * equal sums of `weights`; with NULL, they take items in turn. */
GPtrArray *map_tables(size_t count, const size_t *weights, map_fn body, void *context,
                      vf_error *error);

#endif
