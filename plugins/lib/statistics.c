#include "lib/statistics.h"

#include <glib.h>
#include <gsl/gsl_errno.h>
#include <gsl/gsl_sort.h>
#include <math.h>

const char *const ADJUSTMENT_NAMES[] = {"bonferroni", "holm", "bh", "none", NULL};

__attribute__((constructor)) static void silence_gsl(void) { gsl_set_error_handler_off(); }

static void adjust_p_values(const double *p, size_t count, adjustment method, double *adjusted) {
    g_autofree size_t *order = g_new(size_t, count + 1);
    size_t tests = 0;
    for (size_t i = 0; i < count; i++) {
        tests += !isnan(p[i]);
        adjusted[i] = isnan(p[i]) ? INFINITY : p[i];
    }
    gsl_sort_index(order, adjusted, 1, count);
    const double m = (double)tests;
    double bound = method == ADJUST_BH ? 1 : 0;
    for (size_t step = 0; step < tests; step++) {
        const size_t rank = method == ADJUST_BH ? tests - 1 - step : step;
        const double own = p[order[rank]];
        bound = method == ADJUST_BH     ? fmin(bound, own * m / (double)(rank + 1))
                : method == ADJUST_HOLM ? fmax(bound, own * (m - (double)rank))
                : method == ADJUST_NONE ? own
                                        : own * m;
        adjusted[order[rank]] = fmin(1, bound);
    }
    for (size_t rank = tests; rank < count; rank++)
        adjusted[order[rank]] = NAN;
}

void add_adjusted_p_values(vf_table *tests, adjustment method) {
    const size_t count = vf_table_rows(tests);
    g_autofree double *p = g_new0(double, 2 * count + 1);
    for (size_t i = 0; i < count; i++)
        p[i] = vf_get_float(vf_table_find(tests, "p_value"), i);
    adjust_p_values(p, count, method, p + count);
    vf_add_floats(vf_table_add(tests, "p_adjusted", VF_FLOAT), p + count, count);
}

double mean_ranks(const double *values, size_t count, double *ranks) {
    g_autofree size_t *order = g_new(size_t, count + 1);
    gsl_sort_index(order, values, 1, count);
    double ties = 0;
    for (size_t begin = 0, end = 0; begin < count; begin = end) {
        for (end = begin + 1; end < count && values[order[end]] == values[order[begin]];)
            end++;
        const double size = (double)(end - begin);
        for (size_t i = begin; i < end; i++)
            ranks[order[i]] = (double)begin + (size + 1) / 2;
        ties += size * size * size - size;
    }
    return ties;
}
