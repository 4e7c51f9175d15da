/* How many of a sample's clones carry each V or J allele.
 *
 * Alleles are compared up to and including their anchor, since deletions blur the rest. Those that
 * are then identical form a class, which the first of them stands for. */
#ifndef RESTRICT_CENSUS_H
#define RESTRICT_CENSUS_H

#include <vdjflow/call.h>

#include "recombination/lib/alignment.h"

typedef struct {
    const model *m;
    int count;
    int *classes; /* for each allele, the first of its class */
    int *groups;  /* for each allele, the first of its gene or group of genes */
    oriented_gene *genes;
} allele_classes;

allele_classes classes_make(const model *m, side s);
void classes_clear(allele_classes *all);

typedef struct {
    double *counts;      /* by class */
    char **novel;        /* by class: the changes that most of its reads show, or NULL */
    GHashTable *unknown; /* from called names that the germline lacks to their number of rows */
    int count;
} census;

/* From the reads' sequences or, for `from_calls`, their v_call and j_call. */
bool census_take(const vf_call *call, const vf_table *reads, const allele_classes sides[SIDE_COUNT],
                 bool from_calls, census result[SIDE_COUNT], vf_error *error);
void census_clear(census *result);

#endif
