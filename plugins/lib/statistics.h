/* Statistics that several plugins need beyond GSL. Linking this turns GSL's aborting error handler
 * off when the plugin is loaded, which is before any thread starts. */
#ifndef STATISTICS_H
#define STATISTICS_H

#include <stddef.h>

typedef enum { ADJUST_BONFERRONI, ADJUST_HOLM, ADJUST_BH, ADJUST_NONE } adjustment;
extern const char *const ADJUSTMENT_NAMES[];

/* Corrects a family of p-values for their number. NaN stays NaN and does not count. */
void adjust_p_values(const double *p, size_t count, adjustment method, double *adjusted);

/* Ranks from 1, with ties sharing their mean. Returns the sum of t^3 - t over ties of size t. */
double mean_ranks(const double *values, size_t count, double *ranks);

#endif
