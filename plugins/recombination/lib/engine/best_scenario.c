/* The likeliest scenario of a read: the engine's sums, with a maximum in place of each. Those sums
 * bound the maxima, so few pairs and short segments need a look. */
#include "recombination/lib/engine/internal.h"

/* By position from the V edge: the best weight of a gene and its insertion, and the gene's end. */
typedef struct {
    float weights[WINDOW_ROOM];
    int ends[WINDOW_ROOM];
} best_flank;

typedef struct {
    const engine_worker *w;
    int pair;
    best_flank sides[SIDE_COUNT];
    scenario best;
} search;

static void maximise_flank(const engine_worker *w, side s, const flank *f, best_flank *best) {
    const side_tables *tables = &w->e->sides[s];
    const int n = w->length;
    /* From this side's own edge, without the chain, which is the same for every end. */
    double most[WINDOW_ROOM], ends[WINDOW_ROOM];
    memset(most, 0, (size_t)(n + 1) * sizeof *most);
    memset(ends, 0, (size_t)(n + 1) * sizeof *ends);
    for (int t = f->first; t <= f->last; t++) {
        const double open = f->opens[t - f->first], *lengths = tables->lengths + LENGTH_PADDING;
        const int last = MIN(n, t + tables->longest_insertion);
        for (int at = t + 1; at <= last; at++) {
            const double weight = open * lengths[at - t], before = most[at], end = ends[at];
            most[at] = weight > before ? weight : before;
            ends[at] = weight > before ? t : end;
        }
    }
    memset(best->weights, 0, (size_t)(n + 1 + FLOAT_LANES) * sizeof(float));
    for (int at = f->first; at <= n; at++) {
        const double inserted = most[at] > 0 ? most[at] * w->sides[s].chain[at] : 0;
        const double bare = at <= f->last ? f->ends[at - f->first] * tables->no_insertion : 0;
        const int place = s == SIDE_V ? at : n - at;
        best->weights[place] = (float)(f->unit * MAX(inserted, bare));
        best->ends[place] = bare > inserted ? at : (int)ends[at];
    }
}

static const flank *flank_of(const search *find, side s) {
    const gene_pair *pair = &find->w->pairs[find->pair];
    return &find->w->sides[s].flanks[s == SIDE_V ? pair->v : pair->j];
}

/* Offers the D segment from start q on the read's bases `start` to `end`. */
static void offer(search *find, int d, int q, int start, int end, double segment_weight) {
    const engine_worker *w = find->w;
    const double posterior = segment_weight * find->sides[SIDE_V].weights[start] *
                             find->sides[SIDE_J].weights[end] * pair_weights(w, find->pair)[d] /
                             w->total;
    if (posterior <= find->best.posterior)
        return;
    const model *m = w->e->m;
    const placement *v = flank_of(find, SIDE_V)->where, *j = flank_of(find, SIDE_J)->where;
    const int five = m->shapes[EVENT_D5_DEL].first + q - w->e->first_starts[d];
    const int v_end = find->sides[SIDE_V].ends[start], j_end = find->sides[SIDE_J].ends[end];
    find->best =
        (scenario){{(int)(v - w->read->placements[SIDE_V]), (int)(j - w->read->placements[SIDE_J])},
                   d,
                   v->end - v_end,
                   five,
                   model_allele(m, SEGMENT_D, d)->length - five - (end - start),
                   j->end - j_end,
                   v_end,
                   start,
                   end,
                   w->length - j_end,
                   posterior};
}

static void offer_short(search *find, int d, int start, int length) {
    const engine *e = find->w->e;
    const model *m = e->m;
    const uint8_t *bases = find->w->sides[SIDE_V].bases + start;
    const int size = e->first_starts[d + 1] - e->first_starts[d];
    for (int skipped = 0; skipped < m->shapes[EVENT_D5_DEL].width && skipped + length <= size;
         skipped++) {
        const size_t row = (size_t)d * (size_t)m->shapes[EVENT_D5_DEL].width + (size_t)skipped;
        const int column = size - skipped - length, q = e->first_starts[d] + skipped;
        if (column >= m->shapes[EVENT_D3_DEL].width ||
            !model_feasible(m, EVENT_D3_DEL, row, column))
            continue;
        double weight =
            model_row(m, EVENT_D5_DEL, 0)[row] * model_row(m, EVENT_D3_DEL, row)[column];
        for (int i = 0; i < length; i++)
            weight *= bases[i] == BASE_UNKNOWN            ? 1
                      : bases[i] == e->start_codes[q + i] ? e->match
                                                          : e->mismatch;
        offer(find, d, q, start, start + length, weight);
    }
}

static void search_pair(search *find) {
    const engine_worker *w = find->w;
    for (side s = 0; s < SIDE_COUNT; s++)
        maximise_flank(w, s, flank_of(find, s), &find->sides[s]);
    for (const segment_run *run = w->runs; run < w->runs + w->run_count; run++)
        for (int lane = 0; lane < FLOAT_LANES; lane++)
            offer(find, run->allele, (int)run->from, run->start, run->end + lane,
                  run->weights[lane]);
    const float *genes = pair_weights(w, find->pair);
    for (int start = w->first_short; start < w->end_short; start++) {
        for (int length = MIN(w->e->longest_short, w->length - start); length >= 0; length--) {
            const float *sums =
                w->e->short_weights + (ptrdiff_t)row_at(w, start, length) * w->e->d_lanes;
            const double outer = find->sides[SIDE_V].weights[start] *
                                 find->sides[SIDE_J].weights[start + length] / w->total;
            for (int d = 0; d < w->e->d_count; d++)
                if (w->unknowns[start] || outer * genes[d] * sums[d] > find->best.posterior)
                    offer_short(find, d, start, length);
        }
    }
}

scenario engine_best_scenario(const engine_worker *w) {
    const unsigned mode = denormals_off();
    search find = {.w = w};
    for (int i = 1; i < w->pair_count; i++)
        if (w->pairs[i].posterior > w->pairs[find.pair].posterior)
            find.pair = i;
    const int likeliest = find.pair;
    search_pair(&find);
    for (find.pair = 0; find.pair < w->pair_count; find.pair++)
        if (find.pair != likeliest &&
            w->pairs[find.pair].posterior > find.best.posterior * w->total)
            search_pair(&find);
    denormals_restore(mode);
    return find.best;
}
