/* Which reads are copies of one recombination. doc/comparing.md gives the rule. */
#ifndef CLONES_H
#define CLONES_H

#include <vdjflow/table.h>

#include "recombination/lib/model.h"

#define NO_CLONE UINT32_MAX

/* A clone is known by the row that stands for it. */
typedef struct {
    size_t rows, count;
    uint32_t *of_row; /* that row, or NO_CLONE */
} clone_set;

void clone_set_free(clone_set *clones);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(clone_set, clone_set_free)

/* By clone_id or, for rows without one, by the alignments. Unaligned rows have no clone. */
clone_set *clones_from_alignments(const vf_table *reads, const model *m,
                                  const vf_column *alignments);

/* By clone_id or, for rows without one, by v_call, j_call and junction, or else equal sequence. */
clone_set *clones_from_columns(const vf_table *reads, vf_error *error);

/* Each clone's summed duplicate_count, at the row that stands for it. The caller frees it. */
double *clones_abundances(const clone_set *clones, const vf_column *counts);

#endif
