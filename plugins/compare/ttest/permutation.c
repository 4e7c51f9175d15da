/* For a set S of blocks, with r(i) the sum of row i,
 *
 *   cut(S) = sum over i in S of r(i) - 2 sum over pairs in S of d(i, k).
 *
 * Cutting the blocks into a low and a high half, cut(L + H) = cut(L) + cut(H) - 2 d(L, H). For a
 * given L the last term is a sum over the members of H, which two small tables give in one step. */
#include "compare/ttest/permutation.h"

#include <glib.h>

/* Drawing stops once this many splits reach the observed one, as p is then known to about 7%. */
enum { ENOUGH_EXCEEDING = 200, MOST_QUARTER = 1 << (MOST_ENUMERATED + 3) / 4 };

typedef struct {
    const double *distances;
    size_t total;
} matrix;

static inline double at(const matrix *d, size_t i, size_t k) {
    return d->distances[i * d->total + k];
}

static double cut_of(const matrix *d, const uint32_t *order, size_t first) {
    double cut = 0;
    for (size_t i = 0; i < first; i++)
        for (size_t k = first; k < d->total; k++)
            cut += at(d, order[i], order[k]);
    return cut;
}

/* cut() of every subset of `count` blocks from `offset`. */
static double *subset_cuts(const matrix *d, size_t offset, size_t count) {
    double *cuts = g_new0(double, (size_t)1 << count);
    for (uint32_t set = 1; set < 1U << count; set++) {
        const size_t added = offset + (size_t)__builtin_ctz(set);
        const uint32_t rest = set & (set - 1);
        cuts[set] = cuts[rest];
        for (size_t k = 0; k < d->total; k++)
            cuts[set] += k >= offset && k < offset + count && (rest >> (k - offset) & 1)
                             ? -at(d, added, k)
                             : at(d, added, k);
    }
    return cuts;
}

static void subset_sums(const double *values, size_t count, double *sums) {
    sums[0] = 0;
    for (uint32_t set = 1; set < 1U << count; set++)
        sums[set] = sums[set & (set - 1)] + values[__builtin_ctz(set)];
}

/* The subsets of the high half, by size. */
typedef struct {
    double cut;
    uint32_t quarters[2];
} high_subset;

static high_subset *list_high_subsets(const matrix *d, size_t low, size_t *starts) {
    const size_t high = d->total - low, quarter = high / 2;
    g_autofree double *cuts = subset_cuts(d, low, high);
    high_subset *all = g_new0(high_subset, (size_t)1 << high);
    for (uint32_t set = 0; set < 1U << high; set++)
        starts[__builtin_popcount(set) + 2]++;
    for (size_t size = 0; size <= high; size++)
        starts[size + 2] += starts[size + 1];
    for (uint32_t set = 0; set < 1U << high; set++)
        all[starts[__builtin_popcount(set) + 1]++] =
            (high_subset){cuts[set], {set & ((1U << quarter) - 1), set >> quarter}};
    return all;
}

static double enumerate(const matrix *d, size_t first, double least) {
    const size_t low = d->total / 2, high = d->total - low, quarter = high / 2;
    g_autofree double *low_cuts = subset_cuts(d, 0, low);
    size_t starts[MOST_ENUMERATED] = {0};
    g_autofree high_subset *highs = list_high_subsets(d, low, starts);
    /* With equal samples a split and its mirror image are alike, so block 0 stays on one side. */
    const uint32_t step = 2 * first == d->total ? 2 : 1;
    size_t splits = 0, reaching = 0;
    for (uint32_t set = 0; set < 1U << low; set += step) {
        const size_t taken = (size_t)__builtin_popcount(set);
        if (taken > first || first - taken > high)
            continue;
        double links[MOST_ENUMERATED] = {0}, sums[2][MOST_QUARTER];
        for (uint32_t rest = set; rest; rest &= rest - 1)
            for (size_t k = 0; k < high; k++)
                links[k] += 2 * at(d, (size_t)__builtin_ctz(rest), low + k);
        subset_sums(links, quarter, sums[0]);
        subset_sums(links + quarter, high - quarter, sums[1]);
        const high_subset *begin = highs + starts[first - taken],
                          *end = highs + starts[first - taken + 1];
        const double needed = least - low_cuts[set];
        for (const high_subset *other = begin; other < end; other++)
            reaching +=
                other->cut - sums[0][other->quarters[0]] - sums[1][other->quarters[1]] >= needed;
        splits += (size_t)(end - begin);
    }
    return (double)reaching / (double)splits;
}

double permutation_p_value(const double *distances, size_t total, size_t first, size_t draws,
                           vf_rng *rng) {
    const matrix d = {distances, total};
    g_autofree uint32_t *order = g_new(uint32_t, total);
    for (uint32_t i = 0; i < total; i++)
        order[i] = i;
    /* Rounding must not keep the observed split, or one that ties with it, from counting. */
    const double least = cut_of(&d, order, first) * (1 - 1e-11);
    if (total <= MOST_ENUMERATED)
        return enumerate(&d, first, least);
    size_t drawn = 0, reaching = 0;
    for (; drawn < draws && reaching < ENOUGH_EXCEEDING; drawn++) {
        vf_rng_sample(rng, order, total, first);
        reaching += cut_of(&d, order, first) >= least;
    }
    return (double)(reaching + 1) / (double)(drawn + 1);
}
