/* IGoR's estimate for a read with errors: the geometric mean of Pgen(x) over the error-free
 * sequences x that its scenarios imply, weighted by their posteriors p(x). Since p(x) = Pgen(x)
 * errors(x) / L,
 *
 *   mean log Pgen = log L + sum of p(x) log p(x) - mean log errors.
 *
 * x is the corrections to V, to D and to J, which are taken as independent. The corrections that
 * short D segments imply are many and each unlikely, so they are taken to leave Pgen as it is. */
#include <math.h>
#include <xxhash.h>

#include "recombination/lib/engine/internal.h"

typedef struct {
    uint64_t corrections; /* a sum of hashes */
    double posterior;
    int mismatches;
} outcome;

static uint64_t correction(int position, uint8_t base) {
    return XXH3_64bits(&(int){4 * position + base}, sizeof(int));
}

static int compare_outcomes(const void *left, const void *right) {
    const outcome *a = left, *b = right;
    return (a->corrections > b->corrections) - (a->corrections < b->corrections);
}

/* The part of the mean that one gene's corrections give. Empties the array. */
static double settle(GArray *outcomes, double log_error_odds) {
    g_array_sort(outcomes, compare_outcomes);
    double sum = 0, group = 0;
    for (guint i = 0; i < outcomes->len; i++) {
        const outcome *one = &g_array_index(outcomes, outcome, i);
        sum -= one->posterior * one->mismatches * log_error_odds;
        group += one->posterior;
        if (i + 1 < outcomes->len && one[1].corrections == one->corrections)
            continue;
        sum += group > 0 ? group * log(group) : 0;
        group = 0;
    }
    g_array_set_size(outcomes, 0);
    return sum;
}

static void add_flank(const engine_worker *w, side s, const flank *f, GArray *outcomes) {
    const oriented_gene *gene = &w->e->sides[s].genes[f->where->allele];
    const int origin = f->where->end - gene->length;
    const int unseen = MAX(0, -origin - w->read->head.outside[s]);
    /* Outside the window, the gene's own bases are the corrected read. */
    uint64_t corrections =
        -origin > unseen ? XXH3_64bits(gene->codes + unseen, (size_t)(-origin - unseen)) : 0;
    for (int t = MAX(0, origin); t <= f->last; t++) {
        if (t >= f->first)
            g_array_append_vals(outcomes,
                                &(outcome){corrections, f->end_posteriors[t - f->first],
                                           f->where->mismatches + f->wrong[t - f->first]},
                                1);
        const uint8_t base = w->sides[s].bases[t];
        if (t < f->last && base != BASE_UNKNOWN && base != gene->codes[t - origin])
            corrections += correction(t, gene->codes[t - origin]);
    }
}

static void add_runs(const engine_worker *w, GArray *outcomes) {
    outcome exact = {0, 1, 0};
    for (const segment_run *run = w->runs; run < w->runs + w->run_count; run++) {
        outcome own = {0};
        for (int at = run->start; at < MIN(w->length, run->end + FLOAT_LANES - 1) &&
                                  (int)run->from + at - run->start < w->e->start_count;
             at++) {
            const uint8_t base = w->sides[SIDE_V].bases[at],
                          germline = w->e->start_codes[run->from + (uint32_t)(at - run->start)];
            if (base != BASE_UNKNOWN && base != germline) {
                own.corrections += correction(at, germline);
                own.mismatches++;
            }
            own.posterior =
                at + 1 >= run->end && own.mismatches > 0 ? run->posteriors[at + 1 - run->end] : 0;
            if (own.posterior > 0)
                g_array_append_val(outcomes, own);
            exact.posterior -= own.posterior;
        }
    }
    g_array_append_val(outcomes, exact);
}

double engine_read_pgen(engine_worker *w, double *counts) {
    const model *m = w->e->m;
    counts[m->size + TOTAL_TEMPLATED] = 0;
    engine_count(w, 1, counts);
    double templated = counts[m->size + TOTAL_TEMPLATED];
    for (const segment_run *run = w->runs; run < w->runs + w->run_count; run++)
        for (int lane = 0; lane < FLOAT_LANES; lane++)
            templated += (double)run->posteriors[lane] * (run->end + lane - run->start);
    const double log_error_odds = (w->e->log_mismatch - w->e->log_match) * G_LN2;
    g_autoptr(GArray) outcomes = g_array_new(FALSE, FALSE, sizeof(outcome));
    add_runs(w, outcomes);
    double mean =
        w->log_likelihood - templated * log1p(-m->error_rate) + settle(outcomes, log_error_odds);
    for (side s = 0; s < SIDE_COUNT; s++) {
        for (const flank *f = w->sides[s].flanks; f < w->sides[s].flanks + w->sides[s].count; f++)
            if (f->counted)
                add_flank(w, s, f, outcomes);
        mean += settle(outcomes, log_error_odds);
    }
    return mean;
}
