/* A published table, held as its key groups. A group may have no rows. */
#ifndef VF_TABLES_DATASET_H
#define VF_TABLES_DATASET_H

#include <glib.h>
#include <vdjflow/table.h>

typedef struct {
    GPtrArray *keys;     /* per group, one row of keys and labels */
    GPtrArray *tables;   /* per group, its rows, keys and labels first */
    GHashTable *places;  /* from a group's identity to its position plus one */
    GHashTable *growing; /* from a position to the joiner of a group that came in parts */
} dataset;

dataset *dataset_new(void);
void dataset_free(dataset *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(dataset, dataset_free)

static inline size_t dataset_groups(const dataset *set) { return set->tables->len; }
size_t dataset_rows(const dataset *set);

/* Adds rows under the keys and labels of `context` (one row) and those of the table itself. Rows
 * with the keys of an earlier group join it, at dataset_settle(). */
bool dataset_add(dataset *set, const vf_table *context, const vf_table *table, vf_error *error);

void dataset_settle(dataset *set);
/* Adds the groups of another set, which must all be new. */
bool dataset_merge(dataset *set, const dataset *other, vf_error *error);

/* The values in `keys` of those key columns of `names` that are keys there too, as one string. */
char *keys_identity(const vf_table *keys, const vf_table *names);

#endif
