/* D segments of more than SHORT_SEGMENT = K bases. Few matter, and a bound finds them.
 *
 * In log2 units, a byte for each diagonal of (D start q, read position s), from the right:
 *
 *   rest(q, s)  = score(q, s) + max(B(s + 1), rest(q + 1, s + 1))
 *   bound(q, s) = F(s) + P(q) + the K scores from (q, s) + rest(q + K, s + K)
 *
 * The cells whose bound is not far below the read's likelihood are then weighed exactly, eight
 * lengths to a vector. Each term has a floor, so the sum fits a byte; floors only admit more. */
#include <math.h>

#include "recombination/lib/engine/internal.h"

/* Runs below this part of the likelihood are left out. */
static const float LEAST_RUN = 1e-6F;

enum {
    START_FLOOR = -24,
    END_FLOOR = -28,
    WORST_REST = END_FLOOR - 8,
    REST_BIAS = 64,
    BOUND_BIAS = 132
};

/* The least n with value < 2^n, within floor and 0. */
static inline int log_ceiling(float value, int floor) {
    uint32_t pattern = 0;
    memcpy(&pattern, &value, sizeof pattern);
    return CLAMP((int)(pattern >> 23) - 126, floor, 0);
}

/* What one read's search works from. */
typedef struct {
    int first, rows, blocks;
    const uint8_t *profiles[WINDOW_ROOM]; /* by position, shifted so that lane 0 is diagonal 0 */
    uint32_t starts[WINDOW_ROOM], ends[WINDOW_ROOM]; /* biased scores, four copies of the byte */
    uint64_t low[WINDOW_ROOM], high[WINDOW_ROOM],
        unknown[WINDOW_ROOM]; /* the bases from each position */
    float total, least;
} search;

static inline bytes spread(uint32_t four_bytes) {
    typedef uint32_t words __attribute__((vector_size(VF_SIMD_BYTES)));
    return (bytes)(four_bytes + (words){0});
}

/* Diagonal 0 pairs the first D start with the last row. */
static inline int start_of(const search *find, int diagonal, int s) {
    return diagonal + s - (find->first + find->rows - 1);
}

static void score_starts(engine_worker *w) {
    const engine *e = w->e;
    uint8_t *scores = w->start_scores + PROFILE_PADDING;
    const bytes floor = (uint8_t)(START_FLOOR + REST_BIAS) + (bytes){0};
    for (int d = 0; d < e->d_count; d++) {
        const uint8_t usage = (uint8_t)(log_ceiling(w->d_typical[d], START_FLOOR) + REST_BIAS);
        for (int at = e->first_starts[d]; at < e->first_starts[d + 1]; at += BYTE_LANES)
            BYTES_AT(scores + at) =
                bytes_max(BYTES_AT(e->start_bounds + at) + usage, floor) - (uint8_t)REST_BIAS;
    }
    BYTES_AT(scores + e->start_count) = floor - (uint8_t)REST_BIAS;
}

static void prepare(engine_worker *w, search *find) {
    const uint8_t *bases = w->sides[SIDE_V].bases;
    find->first = w->first_row;
    find->rows = w->end_row - 1 - SHORT_SEGMENT - w->first_row;
    find->blocks = (w->e->start_count + find->rows + BYTE_LANES - 1) / BYTE_LANES;
    uint64_t low = 0, high = 0, unknown = 0;
    for (int s = w->length - 1; s >= find->first; s--) {
        find->low[s] = low = low << 1 | (bases[s] & 1);
        find->high[s] = high = high << 1 | (bases[s] >> 1 & 1);
        find->unknown[s] = unknown = unknown << 1 | bases[s] >> 2;
        find->profiles[s] = w->e->profiles[bases[s]] + PROFILE_PADDING + start_of(find, 0, s);
    }
    for (int s = find->first; s < w->end_row; s++) {
        find->starts[s] =
            0x01010101U * (uint8_t)(log_ceiling(w->sides[SIDE_V].typical[s], START_FLOOR) +
                                    BOUND_BIAS - REST_BIAS);
        find->ends[s] = 0x01010101U *
                        (uint8_t)(log_ceiling(w->sides[SIDE_J].typical[s], END_FLOOR) + REST_BIAS);
    }
    score_starts(w);
}

/* A block's rows of bounds, and then their maximum. */
static inline uint8_t *block_bounds(const engine_worker *w, const search *find, int block) {
    return w->bounds + (size_t)block * (size_t)(find->rows + 1) * BYTE_LANES;
}

/* Returns the largest bound. */
static uint8_t fill_bounds(const engine_worker *w, const search *find) {
    const int first = find->first, last = first + find->rows - 1;
    bytes top = {0};
    for (int block = 0; block < find->blocks; block++) {
        const int shift = block * BYTE_LANES;
        const uint8_t *scores = w->start_scores + PROFILE_PADDING + start_of(find, shift, 0);
        uint8_t *bounds = block_bounds(w, find, block);
        bytes head = {0}, most = {0};
        bytes rest = (uint8_t)(WORST_REST + REST_BIAS) + (bytes){0};
        for (int s = last + 1; s <= last + SHORT_SEGMENT; s++)
            head += BYTES_AT(find->profiles[s] + shift);
        for (int s = last; s >= first; s--) {
            const bytes leaving = BYTES_AT(find->profiles[s + SHORT_SEGMENT] + shift);
            head += BYTES_AT(find->profiles[s] + shift) - leaving;
            rest = leaving + bytes_max(rest, spread(find->ends[s + SHORT_SEGMENT + 1]));
            const bytes bound = (head + BYTES_AT(scores + s)) + (rest + spread(find->starts[s]));
            BYTES_AT(bounds + (ptrdiff_t)(s - first) * BYTE_LANES) = bound;
            most = bytes_max(most, bound);
        }
        BYTES_AT(bounds + (ptrdiff_t)find->rows * BYTE_LANES) = most;
        top = bytes_max(top, most);
    }
    uint8_t largest = 0;
    for (int lane = 0; lane < BYTE_LANES; lane++)
        largest = MAX(largest, top[lane]);
    return largest;
}

/* Weighs the segments from one start at one position, and keeps the runs that matter. */
static inline void weigh(engine_worker *w, search *find, int q, int s) {
    const engine *e = w->e;
    const d_start *start = &e->starts[q];
    uint64_t unknown = find->unknown[s];
    uint64_t wrong = ((start->low ^ find->low[s]) | (start->high ^ find->high[s])) & ~unknown;
    const unsigned head = (1U << SHORT_SEGMENT) - 1;
    int wrong_before = __builtin_popcount((unsigned)wrong & head);
    int unknown_before = __builtin_popcount((unsigned)unknown & head);
    float odds = e->prefix_odds[unknown_before][wrong_before];
    const float outer = w->sides[SIDE_V].typical[s] * w->d_typical[start->allele];
    const int room = MIN(start->room, w->end_row - 1 - s);
    for (int before = SHORT_SEGMENT; before < room; before += FLOAT_LANES) {
        segment_run *run = &w->runs[w->run_count];
        const uint8_t run_wrong = (uint8_t)(wrong >> before),
                      run_unknown = (uint8_t)(unknown >> before);
        const uint32_t lengths = start->lengths + (uint32_t)(before - SHORT_SEGMENT);
        floats by_length = odds * FLOATS_AT(e->mask_odds[run_wrong]);
        if (run_unknown)
            by_length *= FLOATS_AT(e->mask_unknown_odds[run_unknown]);
        const floats weights = by_length * FLOATS_AT(e->long_lengths + lengths);
        const float part =
            outer * floats_sum(weights * FLOATS_AT(w->sides[SIDE_J].typical + s + before + 1));
        FLOATS_AT(run->weights) = weights;
        FLOATS_AT(run->posteriors) = (floats){0};
        run->lengths = lengths;
        run->from = (uint32_t)q;
        run->allele = start->allele;
        run->start = (uint16_t)s;
        run->end = (uint16_t)(s + before + 1);
        run->wrong = run_wrong;
        run->unknown = run_unknown;
        run->wrong_before = (uint8_t)wrong_before;
        run->unknown_before = (uint8_t)unknown_before;
        w->run_count += part > find->least;
        find->total += part;
        /* Past this many mismatches, a segment that starts later does far better. */
        if (__builtin_popcount(run_wrong) > FLOAT_LANES / 2 && w->pruning == 1)
            break;
        odds = by_length[FLOAT_LANES - 1];
        wrong_before += __builtin_popcount(run_wrong);
        unknown_before += __builtin_popcount(run_unknown);
    }
}

static void weigh_cells(engine_worker *w, search *find, uint8_t least) {
    w->run_count = 0;
    find->total = 0;
    for (int block = 0; block < find->blocks; block++) {
        const uint8_t *bounds = block_bounds(w, find, block);
        if (!bytes_at_least(BYTES_AT(bounds + (ptrdiff_t)find->rows * BYTE_LANES), least))
            continue;
        MAKE_ROOM(w->runs, w->run_capacity,
                  w->run_count + (size_t)find->rows * BYTE_LANES * FLOAT_LANES);
        for (int s = find->first; s < find->first + find->rows; s++, bounds += BYTE_LANES) {
            for (uint64_t lanes = bytes_at_least(BYTES_AT(bounds), least); lanes;
                 lanes &= lanes - 1) {
                const int q = start_of(find, block * BYTE_LANES + __builtin_ctzll(lanes), s);
                if (q >= 0 && q < w->e->start_count)
                    weigh(w, find, q, s);
            }
        }
    }
}

float long_select(engine_worker *w, float short_part) {
    w->run_count = 0;
    if (w->e->long_size == 0 || w->end_row - w->first_row <= SHORT_SEGMENT + 1)
        return short_part;
    search find;
    prepare(w, &find);
    MAKE_ROOM(w->bounds, w->bound_capacity,
              (size_t)find.blocks * (size_t)(find.rows + 1) * BYTE_LANES);
    find.least = INFINITY;
    weigh_cells(w, &find, fill_bounds(w, &find));
    find.least = LEAST_RUN * w->pruning * (short_part + find.total);
    const int exponent = find.least > 0 ? ilogbf(find.least) + 2 : -BOUND_BIAS;
    weigh_cells(w, &find, (uint8_t)CLAMP(exponent + BOUND_BIAS, 0, UINT8_MAX));
    return short_part + find.total;
}

void long_forward(engine_worker *w, int j) {
    const float *ends = w->sides[SIDE_J].flanks[j].reach;
    for (const segment_run *run = w->runs; run < w->runs + w->run_count; run++)
        middle_row(w, j, run->start)[run->allele] +=
            floats_sum(FLOATS_AT(run->weights) * FLOATS_AT(ends + run->end));
}

void long_backward(engine_worker *w, int j, double *totals) {
    const engine *e = w->e;
    flank *f = &w->sides[SIDE_J].flanks[j];
    floats wrong = {0}, unknown = {0};
    for (segment_run *run = w->runs; run < w->runs + w->run_count; run++) {
        const floats pull = middle_row(w, j, run->start)[run->allele] * FLOATS_AT(run->weights);
        const floats posterior = pull * FLOATS_AT(f->reach + run->end);
        FLOATS_AT(f->pull + run->end) += pull;
        FLOATS_AT(run->posteriors) += posterior;
        FLOATS_AT(w->long_counts + run->lengths) += posterior;
        wrong += posterior * ((float)run->wrong_before + FLOATS_AT(e->mask_counts[run->wrong]));
        if (run->unknown | run->unknown_before)
            unknown +=
                posterior * ((float)run->unknown_before + FLOATS_AT(e->mask_counts[run->unknown]));
    }
    totals[TOTAL_MISMATCHES] += floats_sum(wrong);
    totals[TOTAL_TEMPLATED] -= floats_sum(unknown);
}
