#include "compare/cohort/associations.h"

#include <glib.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "lib/statistics.h"

static double product_sum(const double *values, const double *weights, const uint32_t *order,
                          size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t k = i + 1; k < count; k++)
            sum += weights[i * count + k] * values[order[i] * count + order[k]];
    return sum;
}

/* The sum over pairs of weight times value, and how often `sign` times it is as large by chance. */
static association permute(const double *values, const double *weights, size_t count, double sign,
                           size_t draws, vf_rng *rng) {
    g_autofree uint32_t *order = g_new(uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    const double observed = product_sum(values, weights, order, count);
    size_t reaching = 1;
    for (size_t draw = 0; draw < draws; draw++) {
        vf_rng_sample(rng, order, count, count);
        reaching += sign * (product_sum(values, weights, order, count) - observed) >=
                    -1e-11 * fabs(observed);
    }
    return (association){observed, (double)reaching / (double)(draws + 1)};
}

association twin_test(const double *distances, const double *twins, size_t count, size_t draws,
                      vf_rng *rng) {
    association result = permute(distances, twins, count, -1, draws, rng);
    result.statistic /= gsl_stats_mean(twins, 1, count * count) * (double)(count * count) / 2;
    return result;
}

/* The ranks of the pairs, as a matrix and in `list`. */
static double *rank_pairs(const double *matrix, size_t count, double *list) {
    g_autofree double *values = g_new(double, count *count);
    size_t pairs = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t k = i + 1; k < count; k++)
            values[pairs++] = matrix[i * count + k];
    mean_ranks(values, pairs, list);
    double *ranks = g_new0(double, count *count);
    for (size_t i = 0; i < count; i++)
        for (size_t k = i + 1; k < count; k++)
            ranks[i * count + k] = ranks[k * count + i] = *list++;
    return ranks;
}

association mantel_test(const double *a, const double *b, size_t count, size_t draws, vf_rng *rng) {
    const size_t pairs = count * (count - 1) / 2;
    g_autofree double *lists = g_new(double, 2 * pairs + 1);
    g_autofree double *a_ranks = rank_pairs(a, count, lists);
    g_autofree double *b_ranks = rank_pairs(b, count, lists + pairs);
    const double rho = pairs > 1 ? gsl_stats_correlation(lists, 1, lists + pairs, 1, pairs) : NAN;
    return (association){rho, isnan(rho) ? NAN
                                         : permute(a_ranks, b_ranks, count, 1, draws, rng).p_value};
}
