/* The permutation test against a plain list of all splits. */
#include "compare/ttest/permutation.h"
#include "support/testing.h"

/* `levels` distinct values, so that few of them make ties. */
static double *random_distances(vf_rng *rng, size_t total, size_t first, uint64_t levels,
                                double shift) {
    double *distances = g_new0(double, total *total);
    for (size_t i = 0; i < total; i++)
        for (size_t k = 0; k < i; k++)
            distances[i * total + k] = distances[k * total + i] =
                1 + (double)vf_rng_below(rng, levels) / (double)levels +
                ((i < first) != (k < first) ? shift : 0);
    return distances;
}

static double pooled_t(const double *distances, size_t total, uint32_t side) {
    double counts[2] = {0}, sums[2] = {0}, squares = 0;
    for (size_t i = 0; i < total; i++) {
        for (size_t k = 0; k < i; k++) {
            const size_t between = (side >> i ^ side >> k) & 1;
            counts[between]++;
            sums[between] += distances[i * total + k];
            squares += distances[i * total + k] * distances[i * total + k];
        }
    }
    squares -= sums[0] * sums[0] / counts[0] + sums[1] * sums[1] / counts[1];
    return (sums[1] / counts[1] - sums[0] / counts[0]) /
           sqrt(squares / (counts[0] + counts[1] - 2) * (1 / counts[0] + 1 / counts[1]));
}

static double plain_p_value(const double *distances, size_t total, size_t first) {
    const double observed = pooled_t(distances, total, (1U << first) - 1);
    double splits = 0, reaching = 0;
    for (uint32_t side = 0; side < 1U << total; side++) {
        if ((size_t)__builtin_popcount(side) != first)
            continue;
        splits++;
        reaching += pooled_t(distances, total, side) >= observed - 1e-9;
    }
    return reaching / splits;
}

static void equals_enumeration(void **state) {
    (void)state;
    vf_rng rng = test_rng(1);
    for (size_t total = 5; total <= 14; total++) {
        for (size_t first = 2; first + 2 <= total; first++) {
            g_autofree double *distances =
                random_distances(&rng, total, first, first % 2 ? 3 : 1000000, 0.1);
            assert_near(permutation_p_value(distances, total, first, 0, &rng),
                        plain_p_value(distances, total, first), 1e-12);
        }
    }
}

static void drawn_splits_are_calibrated(void **state) {
    (void)state;
    enum { TOTAL = MOST_ENUMERATED + 2, TRIALS = 400, DRAWS = 199 };
    vf_rng rng = test_rng(2);
    double low = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        g_autofree double *distances = random_distances(&rng, TOTAL, 12, 1000000, 0);
        low += permutation_p_value(distances, TOTAL, 12, DRAWS, &rng) <= 0.25;
    }
    assert_near(low / TRIALS, 0.25, 0.07);
    g_autofree double *apart = random_distances(&rng, TOTAL, 12, 1000000, 1);
    assert_near(permutation_p_value(apart, TOTAL, 12, DRAWS, &rng), 1.0 / (DRAWS + 1), 1e-12);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(equals_enumeration),
                                       cmocka_unit_test(drawn_splits_are_calibrated)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
