/* The entropy kernel against the C library's logarithm. */
#include <math.h>

#include "compare/jsd/mixture.h"
#include "pipeline/run.h"
#include "support/testing.h"

enum { MOST_CELLS = 300 };

static void every_level_gives_the_plain_sum(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 500; seed++) {
        vf_rng rng = test_rng(seed);
        const size_t cells = seed % 2 ? 1 : vf_rng_below(&rng, MOST_CELLS);
        double p[2][MOST_CELLS] = {{0}}, plain = 0;
        for (size_t i = 0; i < cells; i++) {
            for (size_t side = 0; side < 2; side++)
                p[side][i] =
                    vf_rng_below(&rng, 4) ? pow(vf_rng_uniform(&rng), (double)(1 + seed % 20)) : 0;
            const double mean = (p[0][i] + p[1][i]) / 2;
            plain -= mean > 0 ? mean * log(mean) : 0;
        }
        for (vf_simd_level level = VF_SIMD_BASELINE; level <= best_simd_level(); level++)
            assert_true(fabs(VF_SIMD_PICK(mixture_entropy, level)(p[0], p[1], cells) - plain) <=
                        4e-15 * plain);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_level_gives_the_plain_sum)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
