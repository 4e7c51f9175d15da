/* Which alleles a sample keeps, as an `alleles` table. */
#ifndef RESTRICT_SELECTION_H
#define RESTRICT_SELECTION_H

#include "recombination/restrict_alleles/census.h"

typedef struct {
    int max_alleles; /* for each copy of a gene */
    double min_fraction, min_count;
    const vf_table *limits; /* gene and max_alleles, or NULL */
} selection_rules;

vf_table *selection_table_new(void);

/* Adds a row for each class that has reads, and for each unknown name. */
void select_by_counts(vf_table *table, const allele_classes *all, side s, const census *seen,
                      const selection_rules *rules);

/* Keeps the listed alleles, and all of any gene that has none listed. `listed` is by allele. */
void select_by_genotype(vf_table *table, const allele_classes *all, side s, const bool *listed);

/* Marks the alleles that such a table keeps, in addition to those marked already. */
void selection_mark(const vf_table *table, const allele_classes *all, side s, bool *kept);

#endif
