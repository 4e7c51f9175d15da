/* Tests on a matrix of distances. Distances that share a subject are not independent, so p-values
 * come from permuting subjects. */
#ifndef COHORT_ASSOCIATIONS_H
#define COHORT_ASSOCIATIONS_H

#include <vdjflow/random.h>

typedef struct {
    double statistic, p_value;
} association;

/* The mean distance of the pairs that `twins` marks, and how often it is as small by chance. */
association twin_test(const double *distances, const double *twins, size_t count, size_t draws,
                      vf_rng *rng);

/* Spearman's correlation between two matrices, and Mantel's one-sided p-value. */
association mantel_test(const double *a, const double *b, size_t count, size_t draws, vf_rng *rng);

#endif
