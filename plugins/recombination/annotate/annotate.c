/* The annotate plugin: calls, junction and best scenario, in AIRR's columns. */
#include <math.h>
#include <vdjflow/vdjflow.h>

#include "lib/columns.h"
#include "lib/tally.h"
#include "recombination/annotate/annotation.h"
#include "recombination/lib/aligned_reads.h"
#include "recombination/lib/estimate.h"
#include "recombination/lib/model_table.h"
#include "recombination/lib/workers.h"

enum { CHUNK_ROWS = 2048 };

typedef struct {
    const vf_call *call;
    const model *m;
    const vf_table *reads;
    const vf_column *alignments;
    const engine_team *team; /* without an engine when no scenarios are wanted */
} annotating;

static vf_table *annotate_chunk(void *context, vf_item item, vf_error *error) {
    (void)error;
    const annotating *work = context;
    const vf_column *sequences = text_column(work->reads, "sequence"),
                    *junctions = text_column(work->reads, "junction");
    engine_worker *w = work->team->e ? team_worker(work->team, item) : NULL;
    annotation *out = annotation_new(work->m, w != NULL);
    const vf_range range = vf_chunk(vf_table_rows(work->reads), CHUNK_ROWS, item.index);
    for (size_t row = range.begin; row < range.end; row++) {
        alignment read;
        alignment_unpack(vf_get_text(work->alignments, row), &read);
        read_status status = read.head.status;
        if (status == READ_USED && w && !isfinite(engine_likelihood(w, &read)))
            status = READ_NO_SCENARIO;
        const bool explained = status == READ_USED && w;
        const scenario best = explained ? engine_best_scenario(w) : (scenario){0};
        const vf_text sequence = text_cell(sequences, row);
        annotation_add(out, status, &read, explained ? &best : NULL,
                       read.head.bare && text_cell(junctions, row).size > 0
                           ? text_cell(junctions, row)
                           : sequence);
    }
    vf_progress(work->call, "annotating", range.end, vf_table_rows(work->reads));
    return annotation_finish(out);
}

/* A read that could not be annotated keeps what the file said of it. */
static vf_column *merge_column(const vf_column *found, const vf_column *given,
                               const vf_column *statuses) {
    size_t unused = 0;
    vf_auto(vf_column) typed = vf_column_cast(given, vf_column_type(found), &unused);
    vf_column *merged = vf_column_new(vf_column_type(found));
    for (size_t row = 0; row < vf_column_rows(found); row++)
        vf_add_cell(merged, typed && !vf_text_is(vf_get_text(statuses, row), "ok") ? typed : found,
                    row);
    return merged;
}

static vf_table *merge(const vf_table *reads, const vf_table *found, bool any_failed) {
    vf_table *merged = vf_table_copy(reads);
    if (!vf_table_find(reads, "sequence_id")) {
        vf_column *numbers = vf_table_add(merged, "sequence_id", VF_INT);
        for (size_t row = 0; row < vf_table_rows(reads); row++)
            vf_add_int(numbers, (int64_t)row + 1);
    }
    if (!vf_table_find(reads, "sequence") && vf_table_find(reads, "junction"))
        vf_table_set(merged, "sequence", VF_DATA, vf_column_ref(vf_table_find(reads, "junction")));
    for (size_t i = 0; i < vf_table_width(found); i++) {
        const vf_column *given =
            i > 0 && any_failed ? vf_table_find(reads, vf_table_name(found, i)) : NULL;
        vf_table_set(merged, vf_table_name(found, i), VF_DATA,
                     given
                         ? merge_column(vf_table_column(found, i), given, vf_table_column(found, 0))
                         : vf_column_ref(vf_table_column(found, i)));
    }
    return merged;
}

static bool run(vf_call *call, vf_error *error) {
    const vf_table *reads = vf_input(call, "reads");
    g_autoptr(model) m = model_from_port(call, "model", error);
    vf_auto(vf_column) alignments = m ? reads_align(call, reads, m, error) : NULL;
    if (!alignments)
        return false;
    g_auto(engine_team) team = {0};
    if (vf_bool(call, "scenario")) {
        g_autoptr(estimator) lifter = estimator_new(m);
        estimator_lift_zeros(lifter);
        team = team_start(call, m);
    }
    const size_t rows = vf_table_rows(reads);
    vf_auto(vf_table) found =
        vf_map_concat(call, MAX(1, vf_chunks(rows, CHUNK_ROWS)), annotate_chunk,
                      &(annotating){call, m, reads, alignments, &team}, error);
    size_t tally[READ_STATUS_COUNT] = {0};
    for (size_t row = 0; row < rows; row++) {
        const read_status status = alignment_status(vf_get_text(alignments, row));
        tally[status == READ_USED && !vf_text_is(vf_get_text(vf_table_column(found, 0), row), "ok")
                  ? READ_NO_SCENARIO
                  : status]++;
    }
    g_autofree char *account = tally_describe(READ_STATUS_NAMES, tally, READ_STATUS_COUNT);
    if (tally[READ_USED] < rows)
        vf_log(call, "%s", account);
    vf_table *annotated = merge(reads, found, tally[READ_USED] < rows);
    reads_attach(annotated, m, alignments);
    vf_publish(call, "reads", annotated);
    vf_publish(call, "counts", tally_table(READ_STATUS_NAMES, tally, READ_STATUS_COUNT));
    return true;
}

const vf_plugin vdjflow_plugin = {
    .abi_version = VF_ABI_VERSION,
    .name = "annotate",
    .summary = "Call V, D and J, and give each read's junction and likeliest scenario",
    .inputs =
        (const vf_input_port[]){
            {"reads", "reads", VF_PER_GROUP,
             .help = "nucleotide reads, or rows with junction, v_call and j_call"},
            {"model", "models", VF_PER_GROUP,
             .help = "the genes, and the probabilities of scenarios"},
            {0}},
    .outputs =
        (const vf_output_port[]){
            {"reads", "reads",
             "every row, with AIRR's columns, v_mismatches, v_coverage and status",
             .intermediate = true},
            {"counts", "counts", "the rows by status"},
            {0}},
    .settings = (const vf_setting[]){{"scenario", VF_SETTING_BOOL, "true",
                                      .help = "false gives only V and J calls, junction and V "
                                              "mismatches, in a third of the time"},
                                     {0}},
    .run = run,
};
