/* The engine's tables, and the counts that workers hold back in the same shapes. */
#include <math.h>

#include "recombination/lib/engine/internal.h"

/* A zero would leave the chain's running product nothing to divide by. */
static const double LEAST_TRANSITION = 1e-9;

enum { WORST_BASE_SCORE = -8, WORST_START_SCORE = -24 };

static void list_starts(engine *e) {
    const model *m = e->m;
    e->first_starts = g_new0(int, e->d_count + 1);
    for (int d = 0; d < e->d_count; d++)
        e->first_starts[d + 1] = e->first_starts[d] + model_allele(m, SEGMENT_D, d)->length -
                                 m->shapes[EVENT_D5_DEL].first - m->shapes[EVENT_D3_DEL].first;
    e->start_count = e->first_starts[e->d_count];
    e->starts = g_new0(d_start, e->start_count + 1);
    e->start_codes = g_malloc((size_t)e->start_count + 1);
    e->start_bounds = g_malloc((size_t)e->start_count + MOST_BYTE_LANES);
    for (int d = 0; d < e->d_count; d++) {
        uint8_t extended[MAX_D_LENGTH + 2 * MAX_PALINDROME];
        allele_extended(model_allele(m, SEGMENT_D, d), extended);
        const uint8_t *codes = extended + MAX_PALINDROME + m->shapes[EVENT_D5_DEL].first;
        const int size = e->first_starts[d + 1] - e->first_starts[d];
        uint64_t low = 0, high = 0;
        for (int at = size - 1; at >= 0; at--) {
            low = low << 1 | (codes[at] & 1);
            high = high << 1 | codes[at] >> 1;
            e->start_codes[e->first_starts[d] + at] = codes[at];
            e->starts[e->first_starts[d] + at] =
                (d_start){low, high, (uint32_t)e->long_size, (uint16_t)d, (uint8_t)(size - at)};
            e->long_size += (size_t)round_up(MAX(0, size - at - SHORT_SEGMENT), FLOAT_LANES);
        }
    }
}

static uint32_t segment_place(const engine *e, int d, int start, int length) {
    if (length > SHORT_SEGMENT)
        return e->starts[start].lengths + (uint32_t)(length - SHORT_SEGMENT - 1);
    uint32_t kmer = 0;
    for (int at = 0; at < length; at++)
        kmer = kmer << 2 | e->start_codes[start + at];
    return (uint32_t)(short_row(length, kmer) * e->d_lanes + d);
}

static void list_segments(engine *e) {
    const model *m = e->m;
    const event_shape *five = &m->shapes[EVENT_D5_DEL], *three = &m->shapes[EVENT_D3_DEL];
    e->segments = g_array_new(FALSE, FALSE, sizeof(d_segment));
    for (size_t row = 0; row < three->rows; row++) {
        const int d = (int)row / five->width, skipped = (int)row % five->width;
        for (int column = 0; column < three->width; column++) {
            const int length = e->first_starts[d + 1] - e->first_starts[d] - skipped - column;
            if (length < 0)
                break;
            if (!model_feasible(m, EVENT_D3_DEL, row, column))
                continue;
            const d_segment one = {(uint32_t)(five->start + row),
                                   (uint32_t)(model_at(m, EVENT_D3_DEL, row) + (size_t)column),
                                   segment_place(e, d, e->first_starts[d] + skipped, length),
                                   (uint32_t)length};
            g_array_append_val(e->segments, one);
            e->longest_short = MAX(e->longest_short, MIN(length, SHORT_SEGMENT));
        }
    }
}

static size_t short_size(const engine *e) {
    return (size_t)short_row(e->longest_short + 1, 0) * (size_t)e->d_lanes;
}

static size_t profile_size(const engine *e) {
    return (size_t)e->start_count + 2 * (size_t)PROFILE_PADDING;
}

engine *engine_new(const model *m, vf_simd_level level) {
    engine *e = g_new0(engine, 1);
    e->m = m;
    e->pruning = 1;
    e->kernels = VF_SIMD_PICK(engine_kernels, level);
    for (side s = 0; s < SIDE_COUNT; s++)
        e->sides[s].genes = orient_genes(m, s);
    e->d_count = model_count(m, SEGMENT_D);
    e->d_lanes = round_up(e->d_count, FLOAT_LANES);
    list_starts(e);
    list_segments(e);
    e->short_weights = g_new(float, short_size(e));
    e->short_mismatches = g_new(float, short_size(e));
    e->long_lengths = g_new(float, e->long_size + 1);
    for (size_t base = 0; base <= BASE_UNKNOWN; base++)
        e->profiles[base] = g_malloc0(profile_size(e));
    engine_refresh(e);
    return e;
}

void engine_stop_pruning(engine *e) { e->pruning = 0; }

void engine_free(engine *e) {
    for (side s = 0; s < SIDE_COUNT; s++) {
        g_free(e->sides[s].genes);
        g_free(e->sides[s].usage);
    }
    for (size_t base = 0; base <= BASE_UNKNOWN; base++)
        g_free(e->profiles[base]);
    g_array_unref(e->segments);
    g_free(e->short_weights);
    g_free(e->short_mismatches);
    g_free(e->starts);
    g_free(e->first_starts);
    g_free(e->long_lengths);
    g_free(e->start_codes);
    g_free(e->start_bounds);
    g_free(e);
}

/* An unknown inserted base has odds 1, and the base after it the mean of its four odds. */
static void refresh_side(engine *e, side s) {
    const model *m = e->m;
    side_tables *tables = &e->sides[s];
    g_free(tables->usage);
    tables->usage = model_usage(m, side_segment(s));
    double first[16];
    model_first_bases(m, side_chain(s), first);
    memset(tables->next, 0, sizeof tables->next);
    for (size_t previous = 0; previous < 4; previous++) {
        for (size_t base = 0; base < 4; base++) {
            const double p = MAX(model_row(m, side_chain(s), previous)[base], LEAST_TRANSITION);
            tables->first[previous][base] = 4 * first[4 * previous + base];
            tables->next[previous][base] = 4 * p;
            tables->next[BASE_UNKNOWN][base] += p;
        }
        tables->first[previous][BASE_UNKNOWN] = tables->next[previous][BASE_UNKNOWN] = 1;
    }
    tables->next[BASE_UNKNOWN][BASE_UNKNOWN] = 1;
    tables->longest_insertion = model_highest(m, side_insertion(s));
    tables->longest_deletion = model_highest(m, side_deletion(s));
    tables->longest_palindrome = -m->shapes[side_deletion(s)].first;
    const double *lengths = model_row(m, side_insertion(s), 0);
    tables->no_insertion = lengths[0];
    memcpy(tables->lengths + LENGTH_PADDING + 1, lengths + 1,
           (size_t)tables->longest_insertion * sizeof *lengths);
}

static void refresh_masks(engine *e) {
    for (unsigned mask = 0; mask < 256; mask++) {
        double odds = 1, unknown_odds = 1;
        int count = 0;
        for (unsigned lane = 0; lane < FLOAT_LANES; lane++) {
            const bool set = mask >> lane & 1;
            e->mask_odds[mask][lane] = (float)(odds *= set ? e->mismatch : e->match);
            e->mask_unknown_odds[mask][lane] = (float)(unknown_odds /= set ? e->match : 1);
            e->mask_counts[mask][lane] = (float)(count += set);
        }
    }
    for (int unknown = 0; unknown <= SHORT_SEGMENT; unknown++)
        for (int wrong = 0; unknown + wrong <= SHORT_SEGMENT; wrong++)
            e->prefix_odds[unknown][wrong] =
                (float)(pow(e->match, SHORT_SEGMENT - unknown - wrong) * pow(e->mismatch, wrong));
}

static uint8_t score_byte(double odds, int worst) {
    int exponent = worst;
    if (odds > 0)
        frexp(odds, &exponent);
    return (uint8_t)MAX(worst, MIN(exponent, 2));
}

static void refresh_bounds(engine *e) {
    const uint8_t mismatch = score_byte(e->mismatch, WORST_BASE_SCORE);
    for (int base = 0; base < BASE_UNKNOWN; base++) {
        memset(e->profiles[base], mismatch, profile_size(e));
        for (int start = 0; start < e->start_count; start++)
            if (e->start_codes[start] == base)
                e->profiles[base][PROFILE_PADDING + start] = 2;
    }
    for (int start = 0; start < e->start_count; start++) {
        float most = 0;
        for (int i = 0; i < e->starts[start].room - SHORT_SEGMENT; i++)
            most = MAX(most, e->long_lengths[e->starts[start].lengths + (uint32_t)i]);
        e->start_bounds[start] = score_byte(most, WORST_START_SCORE);
    }
}

static void refresh_segments(engine *e) {
    memset(e->short_weights, 0, short_size(e) * sizeof(float));
    memset(e->short_mismatches, 0, short_size(e) * sizeof(float));
    memset(e->long_lengths, 0, e->long_size * sizeof(float));
    for (guint i = 0; i < e->segments->len; i++) {
        const d_segment *one = &g_array_index(e->segments, d_segment, i);
        (one->length > SHORT_SEGMENT ? e->long_lengths : e->short_weights)[one->place] +=
            (float)(e->m->p[one->five] * e->m->p[one->three]);
    }
    e->kernels->blur(e, e->short_weights, e->short_mismatches);
    g_autofree double *usage = model_usage(e->m, SEGMENT_D);
    for (int row = 0; row < short_row(e->longest_short + 1, 0); row++) {
        double sum = 0;
        for (int d = 0; d < e->d_count; d++)
            sum += usage[d] * e->short_weights[row * e->d_lanes + d];
        e->short_typical[row] = (float)sum;
    }
}

void engine_refresh(engine *e) {
    const unsigned mode = denormals_off();
    e->match = 4 * (1 - e->m->error_rate);
    e->mismatch = 4 * e->m->error_rate / 3;
    e->log_match = log2(e->match);
    e->log_mismatch = log2(e->mismatch);
    for (side s = 0; s < SIDE_COUNT; s++)
        refresh_side(e, s);
    refresh_masks(e);
    refresh_segments(e);
    refresh_bounds(e);
    denormals_restore(mode);
}

engine_worker *engine_worker_new(const engine *e) {
    engine_worker *w = g_new0(engine_worker, 1);
    w->e = e;
    w->d_typical = g_new(float, e->d_lanes);
    w->blend = g_new(float, e->d_lanes);
    w->start_scores = g_malloc(profile_size(e));
    memset(w->start_scores, (uint8_t)WORST_START_SCORE, profile_size(e));
    w->short_counts = g_new0(float, short_size(e));
    w->long_counts = g_new0(float, e->long_size + 1);
    return w;
}

void engine_worker_free(engine_worker *w) {
    if (!w)
        return;
    for (side s = 0; s < SIDE_COUNT; s++)
        g_free(w->sides[s].flanks);
    g_free(w->pairs);
    g_free(w->pair_weights);
    g_free(w->d_typical);
    g_free(w->middles);
    g_free(w->runs);
    g_free(w->bounds);
    g_free(w->start_scores);
    g_free(w->blend);
    g_free(w->short_counts);
    g_free(w->long_counts);
    g_free(w);
}

double engine_likelihood(engine_worker *w, const alignment *read) {
    const unsigned mode = denormals_off();
    w->log_likelihood = w->e->kernels->likelihood(w, read);
    denormals_restore(mode);
    return w->log_likelihood;
}

void engine_count(engine_worker *w, double weight, double *counts) {
    if (!isfinite(w->log_likelihood))
        return;
    const unsigned mode = denormals_off();
    w->e->kernels->count(w, weight, counts);
    denormals_restore(mode);
    counts[w->e->m->size + TOTAL_WEIGHT] += weight;
    counts[w->e->m->size + TOTAL_LOG_LIKELIHOOD] += weight * w->log_likelihood;
}

/* Short counts are per unit of a k-mer's weight, so the blur that made the weights, which is its
 * own transpose, takes them back to the segments. Long counts are posteriors already. */
static void flush_segments(engine_worker *w, double *counts) {
    const engine *e = w->e;
    double *totals = counts + e->m->size;
    for (size_t at = 0; at < short_size(e); at += (size_t)e->d_lanes) {
        floats sum = {0};
        for (size_t d = at; d < at + (size_t)e->d_lanes; d += FLOAT_LANES)
            sum += FLOATS_AT(w->short_counts + d) * FLOATS_AT(e->short_mismatches + d);
        totals[TOTAL_MISMATCHES] += floats_sum(sum);
    }
    e->kernels->blur(e, w->short_counts, NULL);
    double templated = 0;
    for (guint i = 0; i < e->segments->len; i++) {
        const d_segment *one = &g_array_index(e->segments, d_segment, i);
        const double count =
            one->length > SHORT_SEGMENT
                ? w->long_counts[one->place]
                : w->short_counts[one->place] * e->m->p[one->five] * e->m->p[one->three];
        counts[one->five] += count;
        counts[one->three] += count;
        templated += count * one->length;
    }
    totals[TOTAL_TEMPLATED] += templated;
    memset(w->short_counts, 0, short_size(e) * sizeof(float));
    memset(w->long_counts, 0, e->long_size * sizeof(float));
}

void engine_flush(engine_worker *w, double *counts) {
    const unsigned mode = denormals_off();
    flush_segments(w, counts);
    for (side s = 0; s < SIDE_COUNT; s++) {
        const size_t at = model_at(w->e->m, side_insertion(s), 0);
        for (size_t length = 0; length <= (size_t)w->e->sides[s].longest_insertion; length++)
            counts[at + length] += w->e->m->p[at + length] * w->sides[s].length_sums[length];
        memset(w->sides[s].length_sums, 0, sizeof w->sides[s].length_sums);
    }
    denormals_restore(mode);
}
