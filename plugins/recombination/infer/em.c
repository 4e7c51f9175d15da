#include "recombination/infer/em.h"

#include <math.h>
#include <stdatomic.h>
#include <vdjflow/parallel.h>

#include "lib/columns.h"
#include "recombination/infer/support.h"
#include "recombination/lib/estimate.h"
#include "recombination/lib/workers.h"

/* A chunk costs a pass over the counts, so it needs some reads to be worth that. */
enum { SMALLEST_CHUNK = 500, LARGEST_CHUNK = 4000, CHUNKS_WANTED = 32, MOST_ITERATIONS = 200 };

typedef struct {
    const vf_call *call;
    const em_reads *reads;
    const engine_team *team;
    size_t width, chunk_rows;
    int iteration;
    bool *impossible; /* each process knows only of its own chunks */
    atomic_size_t done;
} expectation;

/* After the engine's counts comes the number of reads that have no scenario. */
static void expect_chunk(void *context, vf_item item, double *counts) {
    expectation *step = context;
    engine_worker *w = team_worker(step->team, item);
    const vf_range range = vf_chunk(step->reads->count, step->chunk_rows, item.index);
    for (size_t i = range.begin; i < range.end; i++) {
        const uint32_t row = step->reads->rows[i];
        alignment read;
        alignment_unpack(vf_get_text(step->reads->alignments, row), &read);
        step->impossible[i] = !isfinite(engine_likelihood(w, &read));
        counts[step->width] += step->impossible[i];
        engine_count(w, (double)count_cell(step->reads->weights, row), counts);
    }
    engine_flush(w, counts);
    char task[32];
    g_snprintf(task, sizeof task, "iteration %d", step->iteration);
    const size_t rows = range.end - range.begin;
    vf_progress(step->call, task, atomic_fetch_add(&step->done, rows) + rows, step->reads->count);
}

static vf_table *list_impossible(void *context, vf_item item, vf_error *error) {
    (void)error;
    const expectation *step = context;
    vf_table *table = vf_table_new();
    vf_column *places = vf_table_add(table, "place", VF_INT);
    const vf_range range = vf_chunk(step->reads->count, step->chunk_rows, item.index);
    for (size_t i = range.begin; i < range.end; i++)
        if (step->impossible[i])
            vf_add_int(places, (int64_t)i);
    return table;
}

static void share_impossible(expectation *step, size_t chunks) {
    vf_error unused;
    vf_auto(vf_table) all = vf_map_concat(step->call, chunks, list_impossible, step, &unused);
    for (size_t row = 0; row < vf_table_rows(all); row++)
        step->impossible[vf_get_int(vf_table_column(all, 0), row)] = true;
}

static size_t chunk_rows(size_t reads) {
    const size_t chunks =
        vf_chunks(reads, CLAMP(reads / CHUNKS_WANTED, SMALLEST_CHUNK, LARGEST_CHUNK));
    return chunks > 0 ? vf_chunks(reads, chunks) : 1;
}

vf_table *em_fit(const vf_call *call, model *m, const em_reads *reads, const em_options *options,
                 bool *impossible, vf_table **support) {
    g_autoptr(estimator) maximise = estimator_new(m);
    estimator_lift_zeros(maximise);
    g_auto(engine_team) team = team_start(call, m);
    expectation step = {call, reads, &team, counts_width(m), chunk_rows(reads->count), 1, NULL};
    step.impossible = impossible;
    const size_t chunks = vf_chunks(reads->count, step.chunk_rows);
    g_autofree double *counts = g_new(double, step.width + 1);
    const double *totals = counts + m->size;

    vf_table *fit = vf_table_new();
    vf_column *iterations = vf_table_add(fit, "iteration", VF_INT);
    vf_column *likelihoods = vf_table_add(fit, "log_likelihood", VF_FLOAT);
    vf_column *used = vf_table_add(fit, "reads_used", VF_INT);
    vf_column *error_rates = vf_table_add(fit, "error_rate", VF_FLOAT);
    for (double before = -INFINITY;; step.iteration++) {
        step.done = 0;
        vf_sum(call, chunks, expect_chunk, &step, step.width + 1, counts);
        m->read_count = llround(totals[TOTAL_WEIGHT]);
        if (m->read_count == 0)
            break;
        const double mean = totals[TOTAL_LOG_LIKELIHOOD] / totals[TOTAL_WEIGHT];
        estimator_update(maximise, counts, options->prior);
        vf_add_int(iterations, step.iteration);
        vf_add_float(likelihoods, mean);
        vf_add_int(used, m->read_count);
        vf_add_float(error_rates, m->error_rate);
        if (options->iterations > 0
                ? step.iteration == options->iterations
                : mean - before < options->tolerance || step.iteration == MOST_ITERATIONS)
            break;
        before = mean;
        engine_refresh(team.e);
    }
    if (counts[step.width] > 0)
        share_impossible(&step, chunks);
    *support = support_table(m, counts);
    return fit;
}
