/* cmocka, and what every test program uses. */
#ifndef TESTING_H
#define TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>
#include <math.h>
#include <vdjflow/vdjflow.h>

#define assert_near(actual, expected, tolerance)                                                   \
    do {                                                                                           \
        const double actual_ = (actual), expected_ = (expected), tolerance_ = (tolerance);         \
        if (!(fabs(actual_ - expected_) <= tolerance_))                                            \
            fail_msg("%s is %.10g, not within %.3g of %.10g", #actual, actual_, tolerance_,        \
                     expected_);                                                                   \
    } while (0)

#define assert_ok(condition, error)                                                                \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fail_msg("%s: %s", #condition, (error).message);                                       \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

vf_rng test_rng(uint64_t seed);

/* A call with no step, which is enough for logs and parallel work. */
const vf_call *test_call(vf_simd_level level);

/* Loops over the SIMD levels that this CPU has. */
vf_simd_level test_best_level(void);
#define FOR_EACH_LEVEL(level)                                                                      \
    for (vf_simd_level level = VF_SIMD_BASELINE; (level) <= test_best_level(); (level)++)

/* A path below the shared reference folder. Skips the test when that is absent. */
const char *shared_path(const char *relative);
vf_table *shared_table(const char *relative);

#endif
