/* Statistics that several plugins need beyond GSL. Linking this turns GSL's aborting error handler
 * off when the plugin is loaded, which is before any thread starts. */
#ifndef STATISTICS_H
#define STATISTICS_H

#include <vdjflow/table.h>

typedef enum { ADJUST_BONFERRONI, ADJUST_HOLM, ADJUST_BH, ADJUST_NONE } adjustment;
extern const char *const ADJUSTMENT_NAMES[];

/* Adds p_adjusted: the table's p_value, corrected for their number. A missing one does not count.
 */
void add_adjusted_p_values(vf_table *tests, adjustment method);

/* Ranks from 1, with ties sharing their mean. Returns the sum of t^3 - t over ties of size t. */
double mean_ranks(const double *values, size_t count, double *ranks);

#endif
