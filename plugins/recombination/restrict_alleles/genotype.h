/* A known genotype: a table with an `allele` column, or with `gene` and `alleles` as TIgGER writes
 * it ("IGHV1-2" and "02,04"), and perhaps `sample_id`. */
#ifndef RESTRICT_GENOTYPE_H
#define RESTRICT_GENOTYPE_H

#include <vdjflow/files.h>

#include "recombination/lib/alignment.h"

vf_table *genotype_read(const char *path, vf_error *error);

/* Marks the alleles that the rows list. Fails, naming them all, if the model lacks any. */
bool genotype_mark(const vf_table *rows, const model *m, bool listed[SIDE_COUNT][MAX_ALLELES],
                   vf_error *error);

#endif
