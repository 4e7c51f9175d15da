/* The vector types of the kernels. Loads and stores need no alignment. */
#ifndef VECTORS_H
#define VECTORS_H

#include <vdjflow/simd.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

enum { FLOAT_LANES = 8, DOUBLE_LANES = 4, BYTE_LANES = VF_SIMD_BYTES, MOST_BYTE_LANES = 64 };

typedef float floats __attribute__((vector_size(32), aligned(4), may_alias));
typedef double doubles __attribute__((vector_size(32), aligned(8), may_alias));
typedef uint8_t bytes __attribute__((vector_size(VF_SIMD_BYTES), aligned(1), may_alias));

/* One bit for each of BIT_LANES things. */
enum { BIT_LANES = 8 * VF_SIMD_BYTES, BIT_WORDS = VF_SIMD_BYTES / 8 };
typedef uint64_t bits __attribute__((vector_size(VF_SIMD_BYTES), may_alias));

#define FLOATS_AT(pointer) (*(floats *)(pointer))
#define DOUBLES_AT(pointer) (*(doubles *)(pointer))
#define BYTES_AT(pointer) (*(bytes *)(pointer))

static inline int round_up(int count, int lanes) { return (count + lanes - 1) / lanes * lanes; }

static inline float floats_sum(floats v) {
    typedef float half __attribute__((vector_size(16)));
    half sum = (half){v[0], v[1], v[2], v[3]} + (half){v[4], v[5], v[6], v[7]};
    sum += (half){sum[2], sum[3], sum[2], sum[3]};
    return sum[0] + sum[1];
}

static inline double doubles_sum(doubles v) { return (v[0] + v[2]) + (v[1] + v[3]); }

/* C's vector extensions have no maximum and no way to a bit mask. */
static inline bytes bytes_max(bytes a, bytes b) {
#if defined(__AVX512BW__)
    return (bytes)_mm512_max_epu8((__m512i)a, (__m512i)b);
#elif defined(__AVX2__)
    return (bytes)_mm256_max_epu8((__m256i)a, (__m256i)b);
#elif defined(__x86_64__) && VF_SIMD_BYTES == 16
    return (bytes)_mm_max_epu8((__m128i)a, (__m128i)b);
#else
    const bytes greater = (bytes)(a > b);
    return (a & greater) | (b & ~greater);
#endif
}

/* A bit for each lane that is at least `least`. */
static inline uint64_t bytes_at_least(bytes v, uint8_t least) {
    const bytes reached = (bytes)(v >= least);
#if defined(__AVX512BW__)
    return _mm512_movepi8_mask((__m512i)reached);
#elif defined(__AVX2__)
    return (uint32_t)_mm256_movemask_epi8((__m256i)reached);
#elif defined(__x86_64__) && VF_SIMD_BYTES == 16
    return (uint16_t)_mm_movemask_epi8((__m128i)reached);
#else
    uint64_t mask = 0;
    for (int lane = 0; lane < BYTE_LANES; lane++)
        mask |= (uint64_t)(reached[lane] & 1) << lane;
    return mask;
#endif
}

static inline bool bits_any(bits v) {
#if defined(__AVX512BW__)
    return _mm512_test_epi64_mask((__m512i)v, (__m512i)v) != 0;
#elif defined(__AVX2__)
    return !_mm256_testz_si256((__m256i)v, (__m256i)v);
#else
    uint64_t any = 0;
    for (int word = 0; word < BIT_WORDS; word++)
        any |= v[word];
    return any != 0;
#endif
}

static inline int bits_count(const bits *v) {
    int count = 0;
    for (int word = 0; word < BIT_WORDS; word++)
        count += __builtin_popcountll(((const uint64_t *)v)[word]);
    return count;
}

/* Denormal numbers are too small to matter here, and slow on x86. */
static inline unsigned denormals_off(void) {
#ifdef __x86_64__
    const unsigned before = _mm_getcsr();
    _mm_setcsr(before | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
    return before;
#else
    return 0;
#endif
}

static inline void denormals_restore(unsigned before) {
#ifdef __x86_64__
    _mm_setcsr(before);
#else
    (void)before;
#endif
}

#endif
