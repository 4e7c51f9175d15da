/* Joins the flanks and the D segments of one read:
 *
 *   total = sum over pairs (v, j) and d of  weight_vj(d)  sum over s of  F_v(s) middle_j(s, d)
 *
 * Going backward, a term's pull is the posterior that it has per unit of its own value. */
#include <math.h>

#include "recombination/lib/engine/internal.h"

/* What is left out, as parts of the best or of the likelihood. */
static const double LEAST_PAIR = 5e-7;
static const float LEAST_REACH = 1e-5F;
static const float LEAST_SHORT_ROW = 5e-6F;
static const double LEAST_POSTERIOR = 1e-5;

/* Pruning supposes that the best V and J can meet. Below this weight they hardly can, and the read
 * is summed again with less left out. */
static const double USUAL_TOTAL = 1e-2;

static inline size_t pair_row(const engine_worker *w, const flank *v, const flank *j) {
    return (size_t)v->where->allele * (size_t)w->e->m->shapes[EVENT_J].width + j->where->allele;
}

static inline double pair_weight(const engine_worker *w, const flank *v, const flank *j) {
    const model *m = w->e->m;
    return v->share * model_row(m, EVENT_J, 0)[pair_row(w, v, j)] * j->scale;
}

/* Lists the pairs by J, with weights that sum to 1. Returns what that 1 stands for. */
static double list_pairs(engine_worker *w) {
    const engine *e = w->e;
    const side_state *vs = &w->sides[SIDE_V], *js = &w->sides[SIDE_J];
    double sum = 0;
    for (int j = 0; j < js->count; j++)
        for (int v = 0; v < vs->count; v++)
            sum += pair_weight(w, &vs->flanks[v], &js->flanks[j]);
    const size_t most = (size_t)vs->count * (size_t)js->count;
    MAKE_ROOM(w->pairs, w->pair_capacity, most);
    MAKE_ROOM(w->pair_weights, w->pair_lane_capacity, 2 * most * (size_t)e->d_lanes);
    memset(w->d_typical, 0, (size_t)e->d_lanes * sizeof(float));
    w->pair_count = 0;
    for (int j = 0; j < js->count; j++) {
        for (int v = 0; v < vs->count; v++) {
            const double weight = pair_weight(w, &vs->flanks[v], &js->flanks[j]) / sum;
            if (!(weight > LEAST_PAIR * w->pruning))
                continue;
            const double *given =
                model_row(e->m, EVENT_D, pair_row(w, &vs->flanks[v], &js->flanks[j]));
            float *restrict weights = pair_weights(w, w->pair_count);
            FLOATS_AT(weights + e->d_lanes - FLOAT_LANES) = (floats){0};
            for (int d = 0; d < e->d_count; d++)
                w->d_typical[d] += weights[d] = (float)(weight * given[d]);
            w->pairs[w->pair_count++] = (gene_pair){v, j, 0};
        }
    }
    return sum;
}

static int peak_of(const float *values, int last) {
    int peak = 0;
    for (int at = 1; at <= last; at++)
        if (values[at] > values[peak])
            peak = at;
    return peak;
}

/* D is not tried deep inside the V or J, unless the two overlap and one must give way. */
static void choose_rows(engine_worker *w) {
    const float *starts = w->sides[SIDE_V].typical, *ends = w->sides[SIDE_J].typical;
    const int v_peak = peak_of(starts, w->length), j_peak = peak_of(ends, w->length);
    const float least_start = LEAST_REACH * w->pruning * starts[MIN(v_peak, j_peak)];
    const float least_end = LEAST_REACH * w->pruning * ends[MAX(v_peak, j_peak)];
    w->first_row = 0;
    w->end_row = w->length + 1;
    while (w->first_row < v_peak && starts[w->first_row] <= least_start)
        w->first_row++;
    while (w->end_row - 1 > j_peak && ends[w->end_row - 1] <= least_end)
        w->end_row--;
    w->end_row = MAX(w->end_row, w->first_row);
}

/* Narrows the rows to those that have a short segment or a run that matters. */
static void narrow_rows(engine_worker *w, float rough_total) {
    const float least = LEAST_SHORT_ROW * w->pruning * rough_total;
    w->first_short = w->first_row;
    w->end_short = w->end_row;
    while (w->first_short < w->end_short && w->short_rows[w->first_short] < least)
        w->first_short++;
    while (w->first_short < w->end_short && w->short_rows[w->end_short - 1] < least)
        w->end_short--;
    const bool any_short = w->first_short < w->end_short;
    int first = any_short ? w->first_short : w->end_row, end = any_short ? w->end_short : 0;
    for (size_t i = 0; i < w->run_count; i++) {
        first = MIN(first, w->runs[i].start);
        end = MAX(end, w->runs[i].start + 1);
    }
    w->first_row = first;
    w->end_row = MAX(first, end);
    if (!any_short)
        w->first_short = w->end_short = first;
}

/* Sets the pair's terms by D, and returns their sum. */
static float join_pair(engine_worker *w, int index) {
    const gene_pair *pair = &w->pairs[index];
    const int lanes = w->e->d_lanes, rows = w->end_row - w->first_row;
    const float *starts = w->sides[SIDE_V].flanks[pair->v].reach + w->first_row;
    float *weights = pair_weights(w, index);
    floats total = {0};
    for (int d = 0; d < lanes; d += FLOAT_LANES) {
        const float *middle = middle_row(w, pair->j, w->first_row) + d;
        floats even = {0}, odd = {0};
        for (int row = 0; row + 1 < rows; row += 2) {
            even += starts[row] * FLOATS_AT(middle + (ptrdiff_t)row * lanes);
            odd += starts[row + 1] * FLOATS_AT(middle + (ptrdiff_t)(row + 1) * lanes);
        }
        if (rows % 2)
            even += starts[rows - 1] * FLOATS_AT(middle + (ptrdiff_t)(rows - 1) * lanes);
        total += FLOATS_AT(weights + lanes + d) = (even + odd) * FLOATS_AT(weights + d);
    }
    return floats_sum(total);
}

/* The read's odds, in units of the sides' scales. */
static double sum_scenarios(engine_worker *w) {
    if (!flanks_forward(w, SIDE_V) || !flanks_forward(w, SIDE_J))
        return 0;
    const double unit = list_pairs(w);
    if (w->pair_count == 0)
        return 0;
    choose_rows(w);
    narrow_rows(w, long_select(w, short_estimate(w)));
    MAKE_ROOM(w->middles, w->middle_capacity,
              (size_t)w->sides[SIDE_J].count * (size_t)(w->end_row - w->first_row + 1) *
                  (size_t)w->e->d_lanes);
    w->total = 0;
    for (int i = 0; i < w->pair_count; i++) {
        if (i == 0 || w->pairs[i].j != w->pairs[i - 1].j) {
            short_forward(w, w->pairs[i].j);
            long_forward(w, w->pairs[i].j);
        }
        w->total += w->pairs[i].posterior = join_pair(w, i);
    }
    return w->total * unit;
}

static double likelihood(engine_worker *w, const alignment *read) {
    if (read->head.status != READ_USED)
        return -INFINITY;
    w->read = read;
    w->length = read->head.length;
    w->pruning = w->e->pruning;
    double odds = sum_scenarios(w);
    if (odds < USUAL_TOTAL) {
        w->pruning *= (float)(odds / USUAL_TOTAL);
        odds = sum_scenarios(w);
    }
    if (!(odds > 0) || !isfinite(odds))
        return -INFINITY;
    return log(odds) + G_LN2 * (w->sides[SIDE_V].log_scale + w->sides[SIDE_J].log_scale -
                                2 * read->head.scored);
}

/* Counts the pair's genes, and turns its weights into pulls. */
static void count_genes(engine_worker *w, int index, double factor, double *counts) {
    const model *m = w->e->m;
    const gene_pair *pair = &w->pairs[index];
    flank *v = &w->sides[SIDE_V].flanks[pair->v], *j = &w->sides[SIDE_J].flanks[pair->j];
    const double posterior = pair->posterior * factor;
    v->posterior += posterior;
    j->posterior += posterior;
    counts[model_at(m, EVENT_V, 0) + v->where->allele] += posterior;
    counts[model_at(m, EVENT_J, 0) + pair_row(w, v, j)] += posterior;
    double *given = counts + model_at(m, EVENT_D, pair_row(w, v, j));
    float *weights = pair_weights(w, index);
    for (int d = 0; d < w->e->d_count; d++) {
        given[d] += factor * weights[w->e->d_lanes + d];
        weights[d] = (float)(factor * weights[d]);
    }
}

/* For the pairs of one J: pulls on each V from `middles`, which then become pulls themselves. */
static void pull_middles(engine_worker *w, const int *pairs, int count) {
    const int lanes = w->e->d_lanes;
    const int j = w->pairs[pairs[0]].j;
    for (int i = 0; i < count; i++) {
        const float *weights = pair_weights(w, pairs[i]);
        float *pulls = w->sides[SIDE_V].flanks[w->pairs[pairs[i]].v].pull;
        const float *middle = middle_row(w, j, w->first_row);
        for (int s = w->first_row; s < w->end_row; s++, middle += lanes) {
            floats sum = FLOATS_AT(weights) * FLOATS_AT(middle);
            for (int d = FLOAT_LANES; d < lanes; d += FLOAT_LANES)
                sum += FLOATS_AT(weights + d) * FLOATS_AT(middle + d);
            pulls[s] += floats_sum(sum);
        }
    }
    for (int i = 0; i < count; i++) {
        const float *starts = w->sides[SIDE_V].flanks[w->pairs[pairs[i]].v].reach;
        const int first = w->first_row, end = w->end_row;
        for (int d = 0; d < lanes; d += FLOAT_LANES) {
            const floats weight = FLOATS_AT(pair_weights(w, pairs[i]) + d);
            float *middle = middle_row(w, j, first) + d;
            if (i == 0)
                for (int s = first; s < end; s++, middle += lanes)
                    FLOATS_AT(middle) = weight * starts[s];
            else
                for (int s = first; s < end; s++, middle += lanes)
                    FLOATS_AT(middle) += weight * starts[s];
        }
    }
}

static void count(engine_worker *w, double weight, double *counts) {
    for (side s = 0; s < SIDE_COUNT; s++) {
        for (flank *f = w->sides[s].flanks; f < w->sides[s].flanks + w->sides[s].count; f++) {
            f->posterior = 0;
            memset(f->pull, 0, (size_t)(w->length + 1 + FLOAT_LANES) * sizeof(float));
        }
    }
    int kept[MAX_PLACEMENTS], kept_count = 0;
    for (int i = 0; i < w->pair_count; i++) {
        if (w->pairs[i].posterior > LEAST_POSTERIOR * w->pruning * w->total) {
            count_genes(w, i, weight / w->total, counts);
            kept[kept_count++] = i;
        }
        const int j = w->pairs[i].j;
        if (kept_count == 0 || (i + 1 < w->pair_count && w->pairs[i + 1].j == j))
            continue;
        pull_middles(w, kept, kept_count);
        short_backward(w, j, counts + w->e->m->size);
        long_backward(w, j, counts + w->e->m->size);
        kept_count = 0;
    }
    for (side s = 0; s < SIDE_COUNT; s++)
        flanks_backward(w, s, counts);
}

const engine_kernels VF_SIMD_NAME(engine_kernels) = {likelihood, count, short_blur};
