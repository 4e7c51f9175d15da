#include "recombination/pgen/whole_reads.h"

#include <math.h>

#include "lib/bases.h"
#include "lib/columns.h"
#include "recombination/lib/aligned_reads.h"
#include "recombination/lib/workers.h"

enum { CHUNK_ROWS = 1024 };

/* A model that was fitted to error-free reads must still explain one with an error. */
static const double LEAST_ERROR_RATE = 1e-9;

typedef struct {
    const vf_call *call;
    const model *m;
    const vf_column *alignments;
    const engine_team *team;
} scoring;

static void add_junction(vf_column *junctions, const alignment *read) {
    if (read->head.status != READ_USED) {
        vf_add_null(junctions);
        return;
    }
    const size_t length = (size_t)junction_length(&read->head);
    char *letters = vf_add_blank(junctions, length);
    alignment_junction(read, (uint8_t *)letters);
    for (size_t i = 0; i < length; i++)
        letters[i] = base_letter((uint8_t)letters[i]);
}

static vf_table *score_chunk(void *context, vf_item item, vf_error *error) {
    (void)error;
    const scoring *work = context;
    engine_worker *w = team_worker(work->team, item);
    g_autofree double *counts = g_new0(double, counts_width(work->m));
    vf_table *table = vf_table_new();
    vf_column *junctions = vf_table_add(table, "junction", VF_TEXT),
              *likelihoods = vf_table_add(table, "likelihood", VF_FLOAT);
    vf_column *logs = vf_table_add(table, "log10_likelihood", VF_FLOAT),
              *estimates = vf_table_add(table, "pgen_read", VF_FLOAT);
    vf_column *statuses = vf_table_add(table, "read_status", VF_TEXT);
    const vf_range range = vf_chunk(vf_column_rows(work->alignments), CHUNK_ROWS, item.index);
    for (size_t row = range.begin; row < range.end; row++) {
        alignment read;
        alignment_unpack(vf_get_text(work->alignments, row), &read);
        const double log_likelihood = engine_likelihood(w, &read);
        const bool possible = isfinite(log_likelihood);
        add_junction(junctions, &read);
        vf_add_float(likelihoods, read.head.status == READ_USED ? exp(log_likelihood) : NAN);
        vf_add_float(logs, possible ? log_likelihood / M_LN10 : NAN);
        vf_add_float(estimates, possible ? exp(engine_read_pgen(w, counts)) : NAN);
        vf_add_view(
            statuses,
            vf_text_of(possible
                           ? "ok"
                           : READ_STATUS_NAMES[read.head.status == READ_USED ? READ_NO_SCENARIO
                                                                             : read.head.status]));
    }
    vf_progress(work->call, "reads", range.end, vf_column_rows(work->alignments));
    return table;
}

bool add_read_probabilities(const vf_call *call, model *m, vf_table *reads, vf_error *error) {
    vf_auto(vf_column) alignments = reads_align(call, reads, m, error);
    if (!alignments)
        return false;
    m->error_rate = MAX(m->error_rate, LEAST_ERROR_RATE);
    g_auto(engine_team) team = team_start(call, m);
    vf_auto(vf_table) scores =
        vf_map_concat(call, MAX(1, vf_chunks(vf_table_rows(reads), CHUNK_ROWS)), score_chunk,
                      &(scoring){call, m, alignments, &team}, error);
    for (size_t i = vf_table_find(reads, "junction") ? 1 : 0; i < vf_table_width(scores); i++)
        vf_table_set(reads, vf_table_name(scores, i), VF_DATA,
                     vf_column_ref(vf_table_column(scores, i)));
    return true;
}
