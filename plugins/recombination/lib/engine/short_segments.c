/* D segments of up to SHORT_SEGMENT bases, which match everywhere. Their weight is looked up:
 *
 *   middle(s, d) = sum over lengths l of  table[the l bases from s][d]  B(s + l)
 *
 * Counts are collected in the table's shape, and engine_flush() spreads them over deletions. */
#include "recombination/lib/engine/internal.h"

static inline int longest_at(const engine_worker *w, int s) {
    return MIN(w->e->longest_short, w->length - s);
}

/* A k-mer with unknown bases stands for every way to fill them in. These are the bits to vary. */
static inline uint32_t unknown_bits(const engine_worker *w, int s, int length) {
    return (uint32_t)w->unknowns[s] >> 2 * (SHORT_SEGMENT - length);
}

#define FOR_EACH_FILLING(filling, pattern)                                                         \
    for (uint32_t(filling) = 0, more_ = 1; more_;                                                  \
         (filling) = ((filling) - (pattern)) & (pattern), more_ = (filling))

float short_estimate(engine_worker *w) {
    uint32_t kmer = 0, unknown = 0;
    for (int s = w->length; s >= w->first_row; s--) {
        const uint8_t base = w->sides[SIDE_V].bases[s];
        kmer = kmer >> 2 | (base & 3U) << 2 * (SHORT_SEGMENT - 1);
        unknown = unknown >> 2 | (base == BASE_UNKNOWN && s < w->length ? 3U : 0)
                                     << 2 * (SHORT_SEGMENT - 1);
        w->kmers[s] = (uint16_t)kmer;
        w->unknowns[s] = (uint16_t)unknown;
    }
    const float *starts = w->sides[SIDE_V].typical, *ends = w->sides[SIDE_J].typical;
    float total = 0;
    for (int s = w->first_row; s < w->end_row; s++) {
        float sum = 0;
        for (int length = 0; length <= SHORT_SEGMENT; length++)
            sum += w->e->short_typical[row_at(w, s, length)] * ends[s + length];
        total += w->short_rows[s] = sum * starts[s];
    }
    return total;
}

/* The mean of the rows that a k-mer with unknown bases may be. */
static const float *blend_rows(engine_worker *w, int row, uint32_t pattern) {
    const int lanes = w->e->d_lanes;
    const float part = 1.0F / (float)(1 << __builtin_popcount(pattern));
    memset(w->blend, 0, (size_t)lanes * sizeof(float));
    FOR_EACH_FILLING (filling, pattern)
        for (int d = 0; d < lanes; d++)
            w->blend[d] += part * w->e->short_weights[(row + (int)filling) * lanes + d];
    return w->blend;
}

static void forward_with_unknowns(engine_worker *w, int s, const float *ends, float *middle) {
    memset(middle, 0, (size_t)w->e->d_lanes * sizeof(float));
    for (int length = 0; length <= longest_at(w, s); length++) {
        const float *weights = blend_rows(w, row_at(w, s, length), unknown_bits(w, s, length));
        for (int d = 0; d < w->e->d_lanes; d++)
            middle[d] += weights[d] * ends[length];
    }
}

/* Constant `longest` lets the compiler unroll over lengths. B is zero beyond the window. */
static inline __attribute__((always_inline)) void
forward_row(const engine_worker *w, int s, int longest, const float *ends, float *restrict middle) {
    const int lanes = w->e->d_lanes;
    const float *rows[SHORT_SEGMENT + 1];
    floats factors[SHORT_SEGMENT + 1];
    for (int length = 0; length <= longest; length++) {
        rows[length] = w->e->short_weights + (ptrdiff_t)row_at(w, s, length) * lanes;
        factors[length] = ends[length] - (floats){0};
    }
    for (int d = 0; d < lanes; d += FLOAT_LANES) {
        floats sum = FLOATS_AT(rows[0] + d) * factors[0];
        for (int length = 1; length <= longest; length++)
            sum += FLOATS_AT(rows[length] + d) * factors[length];
        FLOATS_AT(middle + d) = sum;
    }
}

void short_forward(engine_worker *w, int j) {
    const float *ends = w->sides[SIDE_J].flanks[j].reach;
    const size_t row_bytes = (size_t)w->e->d_lanes * sizeof(float);
    memset(middle_row(w, j, w->first_row), 0, (size_t)(w->first_short - w->first_row) * row_bytes);
    memset(middle_row(w, j, w->end_short), 0, (size_t)(w->end_row - w->end_short) * row_bytes);
    for (int s = w->first_short; s < w->end_short; s++) {
        if (w->unknowns[s] == 0 && w->e->longest_short == SHORT_SEGMENT)
            forward_row(w, s, SHORT_SEGMENT, ends + s, middle_row(w, j, s));
        else if (w->e->longest_short == 0)
            forward_row(w, s, 0, ends + s, middle_row(w, j, s));
        else
            forward_with_unknowns(w, s, ends + s, middle_row(w, j, s));
    }
}

/* The table counts an unknown base as templated, and as wrong at the error rate; that is undone. */
static void backward_with_unknowns(engine_worker *w, int s, const float *pulls, flank *f,
                                   double *totals) {
    const int lanes = w->e->d_lanes;
    for (int length = 0; length <= longest_at(w, s); length++) {
        const int row = row_at(w, s, length);
        const uint32_t pattern = unknown_bits(w, s, length);
        const float *weights = blend_rows(w, row, pattern);
        const float part = f->reach[s + length] / (float)(1 << __builtin_popcount(pattern));
        float pull = 0;
        for (int d = 0; d < lanes; d++)
            pull += pulls[d] * weights[d];
        f->pull[s + length] += pull;
        FOR_EACH_FILLING (filling, pattern)
            for (int d = 0; d < lanes; d++)
                w->short_counts[(row + (int)filling) * lanes + d] += part * pulls[d];
        const double unknown = pull * f->reach[s + length] * (float)__builtin_popcount(pattern) / 2;
        totals[TOTAL_TEMPLATED] -= unknown;
        totals[TOTAL_MISMATCHES] -= unknown * w->e->m->error_rate;
    }
}

static inline __attribute__((always_inline)) void backward_row(engine_worker *w, int s, int longest,
                                                               const float *pulls, flank *f) {
    const int lanes = w->e->d_lanes;
    const float *weights = w->e->short_weights;
    float *counts = w->short_counts;
    ptrdiff_t rows[SHORT_SEGMENT + 1];
    floats factors[SHORT_SEGMENT + 1], sums[SHORT_SEGMENT + 1];
    for (int length = 0; length <= longest; length++) {
        rows[length] = (ptrdiff_t)row_at(w, s, length) * lanes;
        factors[length] = f->reach[s + length] - (floats){0};
        sums[length] = (floats){0};
    }
    for (int d = 0; d < lanes; d += FLOAT_LANES) {
        const floats pull = FLOATS_AT(pulls + d);
        for (int length = 0; length <= longest; length++) {
            sums[length] += pull * FLOATS_AT(weights + rows[length] + d);
            FLOATS_AT(counts + rows[length] + d) += pull * factors[length];
        }
    }
    for (int length = 0; length <= longest; length++)
        f->pull[s + length] += floats_sum(sums[length]);
}

void short_backward(engine_worker *w, int j, double *totals) {
    flank *f = &w->sides[SIDE_J].flanks[j];
    for (int s = w->first_short; s < w->end_short; s++) {
        if (w->unknowns[s] == 0 && w->e->longest_short == SHORT_SEGMENT)
            backward_row(w, s, SHORT_SEGMENT, middle_row(w, j, s), f);
        else if (w->e->longest_short == 0)
            backward_row(w, s, 0, middle_row(w, j, s), f);
        else
            backward_with_unknowns(w, s, middle_row(w, j, s), f, totals);
    }
}

/* The error matrix on one base of the k-mers: four blocks of `size` numbers that differ only there.
 */
static inline void blur_base(float *table, float *mismatches, ptrdiff_t size, float match,
                             float mismatch) {
    for (ptrdiff_t at = 0; at < size; at += FLOAT_LANES) {
        floats x[4], sum = {0}, wrong_sum = {0};
        for (int base = 0; base < 4; base++)
            sum += x[base] = FLOATS_AT(table + base * size + at);
        for (int base = 0; base < 4; base++)
            FLOATS_AT(table + base * size + at) = (match - mismatch) * x[base] + mismatch * sum;
        for (int base = 0; mismatches && base < 4; base++)
            wrong_sum += FLOATS_AT(mismatches + base * size + at);
        for (int base = 0; mismatches && base < 4; base++)
            FLOATS_AT(mismatches + base * size + at) =
                (match - mismatch) * FLOATS_AT(mismatches + base * size + at) +
                mismatch * (wrong_sum + (sum - x[base]));
    }
}

void short_blur(const engine *e, float *table, float *mismatches) {
    for (int length = 1; length <= e->longest_short; length++) {
        const ptrdiff_t begin = (ptrdiff_t)short_row(length, 0) * e->d_lanes;
        const ptrdiff_t end = (ptrdiff_t)short_row(length + 1, 0) * e->d_lanes;
        for (ptrdiff_t size = e->d_lanes; size < end - begin; size *= 4)
            for (ptrdiff_t at = begin; at < end; at += 4 * size)
                blur_base(table + at, mismatches ? mismatches + at : NULL, size, (float)e->match,
                          (float)e->mismatch);
    }
}
