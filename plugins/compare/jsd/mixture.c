/* H = -sum of m log m. With m = 2^e f, f within a factor of sqrt(2) of 1, and s = (f - 1) / (f +
 * 1),
 *
 *   log m = e log 2 + 2 (s + s^3 / 3 + s^5 / 5 + ...),
 *
 * of which ten terms reach double precision. At m = 0 this is finite, so zeros need no branch. */
#include "compare/jsd/mixture.h"

#include <math.h>
#include <stdint.h>

typedef union {
    double number;
    uint64_t bits;
} double_bits;

static inline double vector_log(double m) {
    const uint64_t one = 0x3FF0000000000000U, root_half = 0x3FE6A09E667F3BCDU,
                   two_to_52 = 0x4330000000000000U;
    const uint64_t shifted = (double_bits){m}.bits + (one - root_half);
    const double e = (double_bits){.bits = shifted >> 52 | two_to_52}.number - (0x1p52 + 1023);
    const double f = (double_bits){.bits = (shifted & UINT64_MAX >> 12) + root_half}.number;
    const double s = (f - 1) / (f + 1), s2 = s * s, s4 = s2 * s2;
    const double even = 2 + s4 * (2. / 5 + s4 * (2. / 9 + s4 * (2. / 13 + s4 * (2. / 17))));
    const double odd = 2. / 3 + s4 * (2. / 7 + s4 * (2. / 11 + s4 * (2. / 15 + s4 * (2. / 19))));
    return e * M_LN2 + s * (even + s2 * odd);
}

double VF_SIMD_NAME(mixture_entropy)(const double *p, const double *q, size_t cells) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < cells; i++)
        sum += (p[i] + q[i]) / 2 * vector_log((p[i] + q[i]) / 2);
    return -sum;
}
