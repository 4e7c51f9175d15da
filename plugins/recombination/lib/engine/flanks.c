/* A gene, its deletion and the insertion beside it, as one vector over the window.
 *
 * With a(t) the weight of the gene ending at t, and C(s) the chain's odds of the bases before s:
 *
 *   F(s) = a(s) P(ins = 0) + C(s) sum over t < s of  a(t) first(t) / C(t + 1)  P(ins = s - t)
 *
 * so the insertion is a convolution, and its counts are the correlations that go with it. */
#include <float.h>
#include <math.h>

#include "recombination/lib/engine/internal.h"

/* Candidates, ends and posteriors this far below the best are left out. */
static const double LEAST_SHARE = 3e-6;
static const double LEAST_END = 1e-7;
static const double LEAST_POSTERIOR = 1e-6;

static void orient_window(engine_worker *w, side s) {
    side_state *state = &w->sides[s];
    const int n = w->length;
    for (int i = 0; i < n; i++)
        state->bases[i] = w->read->bases[s == SIDE_V ? i : n - 1 - i];
    state->bases[n] = BASE_UNKNOWN;
    double odds = state->chain[0] = state->chain[1] = 1;
    for (int i = 1; i <= n; i++)
        state->chain[i + 1] = odds *= w->e->sides[s].next[state->bases[i - 1]][state->bases[i]];
}

/* The gene's bases by position in the window. */
static inline uint8_t gene_base(const oriented_gene *gene, const flank *f, int position) {
    return gene->codes[position - f->where->end + gene->length];
}

/* Fills a flank's `ends`, and returns their sum. */
static double weigh_ends(const engine_worker *w, side s, flank *f) {
    const side_tables *tables = &w->e->sides[s];
    const oriented_gene *gene = &tables->genes[f->where->allele];
    const uint8_t *bases = w->sides[s].bases;
    const double *deletions = model_row(w->e->m, side_deletion(s), f->where->allele);
    const int end = f->where->end;
    const int tail = MAX(0, end - gene->length + gene->body);
    /* The gene keeps at least one base, and one inside the read. */
    const int least = MAX(end - gene->length + 1, w->read->head.outside[s] > 0 ? 0 : 1);
    f->first = MAX(tail, least);
    f->last = MIN(w->length, end + MIN(tables->longest_palindrome, gene->length));
    double odds = 1, sum = 0;
    int known = 0, wrong = 0;
    for (int t = tail; t <= f->last; t++) {
        if (t >= f->first) {
            sum += f->ends[t - f->first] = odds * deletions[end - t + tables->longest_palindrome];
            f->known[t - f->first] = (uint8_t)known;
            f->wrong[t - f->first] = (uint8_t)wrong;
        }
        if (t == f->last || bases[t] == BASE_UNKNOWN)
            continue;
        const bool differs = bases[t] != gene_base(gene, f, t);
        known++;
        wrong += differs;
        odds *= differs ? w->e->mismatch : w->e->match;
    }
    while (f->last > f->first && f->ends[f->last - f->first] < LEAST_END * w->pruning * sum)
        f->last--;
    return sum;
}

/* Sets `reach`, and takes its largest value into `scale`. */
static void convolve(const engine_worker *w, side s, flank *f) {
    const side_tables *tables = &w->e->sides[s];
    const side_state *state = &w->sides[s];
    const oriented_gene *gene = &tables->genes[f->where->allele];
    const int n = w->length;
    double reach[WINDOW_ROOM];
    const double *lengths = tables->lengths + LENGTH_PADDING;
    for (int t = f->first; t <= f->last; t++)
        f->opens[t - f->first] = f->ends[t - f->first] *
                                 tables->first[gene_base(gene, f, t - 1)][state->bases[t]] /
                                 state->chain[t + 1];
    memset(reach, 0, (size_t)f->first * sizeof *reach);
    for (int at = f->first; at <= n; at += 2 * DOUBLE_LANES) {
        doubles near = {0}, far = {0};
        const int last = MIN(f->last, at + 2 * DOUBLE_LANES - 2);
        for (int t = MAX(f->first, at - tables->longest_insertion); t <= last; t++) {
            near += f->opens[t - f->first] * DOUBLES_AT(lengths + at - t);
            far += f->opens[t - f->first] * DOUBLES_AT(lengths + at - t + DOUBLE_LANES);
        }
        DOUBLES_AT(reach + at) = near * DOUBLES_AT(state->chain + at);
        DOUBLES_AT(reach + at + DOUBLE_LANES) = far * DOUBLES_AT(state->chain + at + DOUBLE_LANES);
    }
    for (int t = f->first; t <= f->last; t++)
        reach[t] += f->ends[t - f->first] * tables->no_insertion;
    double most = 0;
    for (int at = f->first; at <= n; at++)
        most = MAX(most, reach[at]);
    f->unit = most > 0 ? 1 / most : 0;
    f->scale *= most;
    if (s == SIDE_V)
        for (int at = 0; at <= n; at++)
            f->reach[at] = (float)(reach[at] * f->unit);
    else
        for (int at = 0; at <= n; at++)
            f->reach[at] = (float)(reach[n - at] * f->unit);
    memset(f->reach + n + 1, 0, 2 * sizeof(floats));
}

/* Weighs every placement, and returns the largest rough weight among them. */
static double weigh_placements(engine_worker *w, side s) {
    side_state *state = &w->sides[s];
    const side_tables *tables = &w->e->sides[s];
    const int count = w->read->head.counts[s];
    MAKE_ROOM(state->flanks, state->capacity, count);
    state->count = 0;
    double most = 0;
    for (int i = 0; i < count; i++) {
        flank *f = &state->flanks[state->count];
        const placement *where = f->where = &w->read->placements[s][i];
        const double log_body =
            (where->covered - where->mismatches) * w->e->log_match +
            (where->mismatches > 0 ? where->mismatches * w->e->log_mismatch : 0);
        if (state->count == 0)
            state->log_scale = log_body;
        if (!isfinite(log_body) || tables->usage[where->allele] == 0)
            continue;
        f->scale = exp2(log_body - state->log_scale);
        f->share = f->scale * tables->usage[where->allele] * weigh_ends(w, s, f);
        most = MAX(most, f->share);
        state->count += f->share > LEAST_SHARE * w->pruning * most;
    }
    return most;
}

bool flanks_forward(engine_worker *w, side s) {
    side_state *state = &w->sides[s];
    orient_window(w, s);
    const double most = weigh_placements(w, s);
    const int weighed = state->count;
    double sum = 0;
    state->count = 0;
    for (int i = 0; i < weighed; i++) {
        if (state->flanks[i].share <= LEAST_SHARE * w->pruning * most)
            continue;
        flank *f = &state->flanks[state->count++];
        if (f != &state->flanks[i])
            memcpy(f, &state->flanks[i], offsetof(flank, opens));
        convolve(w, s, f);
        sum += f->share = f->scale * w->e->sides[s].usage[f->where->allele];
    }
    if (!(sum > 0) || !isfinite(sum))
        return false;
    state->log_scale += log2(sum);
    const int size = w->length + 1 + FLOAT_LANES;
    memset(state->typical, 0, (size_t)(size + FLOAT_LANES) * sizeof(float));
    for (flank *f = state->flanks; f < state->flanks + state->count; f++) {
        f->scale /= sum;
        f->share /= sum;
        for (int at = 0; at < size; at += FLOAT_LANES)
            FLOATS_AT(state->typical + at) += (float)f->share * FLOATS_AT(f->reach + at);
    }
    return true;
}

/* The posteriors of an insertion that starts or stops at each position, summed over flanks. */
typedef struct {
    double starts[WINDOW_ROOM];
    double stops[WINDOW_ROOM];
} insertion_edges;

/* Adds to the sums by length, and returns the pull on an insertion that starts at t. */
static inline double correlate(const side_tables *tables, side_state *state, const double *pulls,
                               int longest, double open) {
    doubles sum = {0};
    for (int length = 1; length <= longest; length += DOUBLE_LANES) {
        const doubles pull = DOUBLES_AT(pulls + length);
        sum += DOUBLES_AT(tables->lengths + LENGTH_PADDING + length) * pull;
        DOUBLES_AT(state->length_sums + length) += open * pull;
    }
    return doubles_sum(sum);
}

static void count_flank(engine_worker *w, side s, flank *f, insertion_edges *edges,
                        double *counts) {
    const model *m = w->e->m;
    const side_tables *tables = &w->e->sides[s];
    side_state *state = &w->sides[s];
    const oriented_gene *gene = &tables->genes[f->where->allele];
    const int n = w->length;
    double pulls[WINDOW_ROOM], chained[WINDOW_ROOM];
    for (int at = 0; at <= n; at++) {
        const int place = s == SIDE_V ? at : n - at;
        pulls[at] = f->pull[place] * f->unit;
        chained[at] = pulls[at] * state->chain[at];
        edges->stops[at] += (double)f->pull[place] * f->reach[place];
    }
    memset(chained + n + 1, 0, sizeof(doubles));
    const int farthest = s == SIDE_V ? w->end_row - 1 : n - w->first_row;
    double *deletions = counts + model_at(m, side_deletion(s), f->where->allele);
    double *chain = counts + model_at(m, side_chain(s), 0);
    double known = f->posterior * f->where->covered, wrong = f->posterior * f->where->mismatches;
    for (int t = f->first; t <= f->last; t++) {
        const int i = t - f->first;
        const int longest = MIN(tables->longest_insertion, farthest - t);
        const double inserted =
            f->opens[i] * correlate(tables, state, chained + t, longest, f->opens[i]);
        const double direct = f->ends[i] * pulls[t] * tables->no_insertion;
        state->length_sums[0] += f->ends[i] * pulls[t];
        edges->starts[t] += inserted;
        f->end_posteriors[i] = (float)(inserted + direct);
        edges->stops[t] -= direct;
        deletions[f->where->end - t + tables->longest_palindrome] += inserted + direct;
        known += (inserted + direct) * f->known[i];
        wrong += (inserted + direct) * f->wrong[i];
        if (m->rules == RULES_IGOR && state->bases[t] != BASE_UNKNOWN)
            chain[4 * gene_base(gene, f, t - 1) + state->bases[t]] += inserted;
    }
    counts[m->size + TOTAL_TEMPLATED] += known;
    counts[m->size + TOTAL_MISMATCHES] += wrong;
}

void flanks_backward(engine_worker *w, side s, double *counts) {
    const side_state *state = &w->sides[s];
    const int n = w->length;
    insertion_edges edges;
    memset(edges.starts, 0, (size_t)(n + 1) * sizeof(double));
    memset(edges.stops, 0, (size_t)(n + 1) * sizeof(double));
    double weight = 0;
    for (int i = 0; i < state->count; i++)
        weight += state->flanks[i].posterior;
    for (flank *f = state->flanks; f < state->flanks + state->count; f++) {
        f->counted = f->posterior > LEAST_POSTERIOR * w->pruning * weight;
        if (f->counted)
            count_flank(w, s, f, &edges, counts);
    }
    /* A pair of bases is inside the insertions that have started and not stopped. Less than the
     * rounding of `reach` is taken as none. */
    double *chain = counts + model_at(w->e->m, side_chain(s), 0);
    double inside = 0;
    for (int at = 1; at < n; at++) {
        inside += edges.starts[at - 1] - edges.stops[at];
        if (inside > FLT_EPSILON * weight &&
            (state->bases[at - 1] | state->bases[at]) < BASE_UNKNOWN)
            chain[4 * state->bases[at - 1] + state->bases[at]] += inside;
    }
}
