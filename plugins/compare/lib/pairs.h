/* Tables of pairs, whose members' keys and labels have a_ and b_ in front. */
#ifndef COMPARE_PAIRS_H
#define COMPARE_PAIRS_H

#include <glib.h>
#include <vdjflow/table.h>

typedef enum {
    RELATION_REPLICATE,
    RELATION_SAME_SUBJECT,
    RELATION_TWIN,
    RELATION_UNRELATED,
    RELATION_TRUTH,
    RELATION_COUNT
} relation;

extern const char *const RELATION_NAMES[RELATION_COUNT];

/* Whether two rows have the same value, not missing, in a column that may be absent. */
bool same_value(const vf_table *members, const char *name, size_t a, size_t b);

/* From sample_id, subject_id and pair_id. */
relation relation_of(const vf_table *members, size_t a, size_t b);

/* A row for each pair (a[i], b[i]) of members, with `relation` and, if they have batches,
 * `different_batch`. */
vf_table *pairs_table(const vf_table *members, const uint32_t *a, const uint32_t *b, size_t count);

/* A `distances` table, read back as distances between the replicates of samples. */
typedef struct {
    vf_table *samples; /* a row each, in order of first appearance */
    size_t count;      /* of pairs; those with the truth are left out */
    uint32_t *sample[2];
    int64_t *replicate[2];
    double *distance;
} distance_list;

bool distances_read(const vf_table *table, const char *column, distance_list *list,
                    vf_error *error);
void distances_clear(distance_list *list);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(distance_list, distances_clear)

/* A sample's sample_id, or else its number. The caller frees it. */
char *sample_name(const vf_table *samples, size_t row);

#endif
