/* How many reads stand behind each allele of a fitted model. */
#ifndef INFER_SUPPORT_H
#define INFER_SUPPORT_H

#include <vdjflow/table.h>

#include "recombination/lib/model.h"

/* An allele's deletions, fitted to fewer reads than this, are mostly noise or the prior. */
enum { THIN_SUPPORT = 10 };

/* The `support` table, from expected counts that are laid out like the model. */
vf_table *support_table(const model *m, const double *counts);

/* "2 V, 1 J" for the thin alleles, or NULL if there are none. The caller frees it. */
char *support_describe(const vf_table *support);

#endif
