/* The p-value of a split of blocks into two samples, against all other splits of the same sizes. */
#ifndef TTEST_PERMUTATION_H
#define TTEST_PERMUTATION_H

#include <vdjflow/random.h>

/* Up to this many blocks, every split is counted. */
enum { MOST_ENUMERATED = 28 };

/* `distances` is a symmetric matrix of `total` blocks, whose first `first` are one sample's. Gives
 * the share of splits with at least their sum of distances between the samples, in which the pooled
 * t statistic is monotone. With more than MOST_ENUMERATED blocks it draws up to `draws` splits. */
double permutation_p_value(const double *distances, size_t total, size_t first, size_t draws,
                           vf_rng *rng);

#endif
