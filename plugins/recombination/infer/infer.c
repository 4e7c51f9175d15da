/* The infer plugin: aligns a sample, keeps a read per clone, and fits a model to them. */
#include <vdjflow/vdjflow.h>

#include "lib/bases.h"
#include "lib/columns.h"
#include "lib/tally.h"
#include "recombination/infer/em.h"
#include "recombination/infer/support.h"
#include "recombination/lib/aligned_reads.h"
#include "recombination/lib/clones.h"
#include "recombination/lib/model_table.h"

typedef enum { WEIGHT_CLONE, WEIGHT_DUPLICATE_COUNT, WEIGHT_ROW } weighting;

/* A sample is of one frame class when this part of it is. Errors put stops in a few reads. */
static const double CLASS_PURITY = 0.9;

/* Sets each row's status, and lists the rows to fit. */
static GArray *choose_rows(const vf_table *reads, const model *m, const em_reads *source,
                           weighting weight, uint8_t *statuses) {
    g_autoptr(clone_set) clones =
        weight == WEIGHT_CLONE ? clones_from_alignments(reads, m, source->alignments) : NULL;
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t row = 0; row < vf_table_rows(reads); row++) {
        read_status status = alignment_status(vf_get_text(source->alignments, row));
        if (status == READ_USED && clones && clones->of_row[row] != row)
            status = READ_CLONE_COPY;
        if (status == READ_USED && count_cell(source->weights, row) <= 0)
            status = READ_ZERO_COUNT;
        statuses[row] = (uint8_t)status;
        if (status == READ_USED)
            g_array_append_val(rows, row);
    }
    return rows;
}

static int median_of(const size_t *histogram, size_t total) {
    int value = 0;
    for (size_t seen = histogram[0]; 2 * seen < total; seen += histogram[value])
        value++;
    return value;
}

/* Records the frame class of the reads, and how far they reach on each side of the junction. */
static void describe_reads(model *m, const em_reads *reads) {
    enum { MOST_READS = 2000 };
    size_t spans[SIDE_COUNT][MAX_GENE_LENGTH + 1] = {{0}};
    size_t open = 0, total = 0;
    for (size_t i = 0; i < reads->count; i += 1 + reads->count / MOST_READS, total++) {
        alignment read;
        uint8_t junction[MAX_JUNCTION];
        alignment_unpack(vf_get_text(reads->alignments, reads->rows[i]), &read);
        alignment_junction(&read, junction);
        open += junction_is_open(
            junction_translate(junction, (size_t)junction_length(&read.head), NULL));
        for (side s = 0; s < SIDE_COUNT; s++)
            spans[s][CLAMP(read.head.outside[s] + read.head.pivots[s], 0, MAX_GENE_LENGTH)]++;
    }
    const double part = (double)open / (double)total;
    m->frame = part >= CLASS_PURITY       ? FRAME_PRODUCTIVE
               : part <= 1 - CLASS_PURITY ? FRAME_NONPRODUCTIVE
                                          : FRAME_ALL;
    m->v_span = median_of(spans[SIDE_V], total);
    m->j_span = median_of(spans[SIDE_J], total);
}

static void publish_rejected(vf_call *call, const vf_table *reads, const uint8_t *statuses) {
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    vf_column *reasons = vf_column_new(VF_TEXT);
    vf_column *places = vf_column_new(VF_TEXT);
    for (uint32_t row = 0; row < vf_table_rows(reads); row++) {
        char place[1024];
        if (statuses[row] == READ_USED || statuses[row] == READ_CLONE_COPY)
            continue;
        g_array_append_val(rows, row);
        vf_add_view(reasons, vf_text_of(READ_STATUS_NAMES[statuses[row]]));
        vf_add_string(places, vf_table_locate(reads, row, place, sizeof place));
    }
    vf_table *rejected = vf_table_take(reads, (const uint32_t *)rows->data, rows->len);
    vf_table_set(rejected, "origin", VF_DATA, places);
    vf_table_set(rejected, "reason", VF_DATA, reasons);
    vf_publish(call, "rejected", rejected);
}

static bool run(vf_call *call, vf_error *error) {
    const vf_table *reads = vf_input(call, "reads");
    const weighting weight = (weighting)vf_choice(call, "weight");
    g_autoptr(model) m = model_from_port(call, "model", error);
    vf_auto(vf_column) alignments = m ? reads_align(call, reads, m, error) : NULL;
    vf_auto(vf_column) weights = NULL;
    if (!alignments || (weight == WEIGHT_DUPLICATE_COUNT &&
                        !optional_column(reads, "duplicate_count", VF_INT, &weights, error)))
        return false;
    em_reads chosen = {.alignments = alignments, .weights = weights};
    g_autofree uint8_t *statuses = g_malloc0(vf_table_rows(reads) + 1);
    g_autoptr(GArray) rows = choose_rows(reads, m, &chosen, weight, statuses);
    chosen.rows = (const uint32_t *)rows->data;
    chosen.count = rows->len;
    g_autofree bool *impossible = g_new0(bool, rows->len + 1);
    const em_options options = {(int)vf_int(call, "iterations"), vf_float(call, "tolerance"),
                                vf_float(call, "prior")};
    vf_auto(vf_table) support = NULL;
    vf_auto(vf_table) fit = em_fit(call, m, &chosen, &options, impossible, &support);

    size_t tally[READ_STATUS_COUNT] = {0};
    for (size_t i = 0; i < chosen.count; i++)
        if (impossible[i])
            statuses[chosen.rows[i]] = READ_NO_SCENARIO;
    for (size_t row = 0; row < vf_table_rows(reads); row++)
        tally[statuses[row]]++;
    g_autofree char *account = tally_describe(READ_STATUS_NAMES, tally, READ_STATUS_COUNT);
    if (m->read_count == 0)
        return vf_fail(error, "no read can be used (%s); is the %s model the right one?", account,
                       model_locus(m));
    describe_reads(m, &chosen);
    const bool one_of_many = vf_table_find(reads, "replicate") || vf_table_find(reads, "size");
    if (!one_of_many || tally[READ_USED] < vf_table_rows(reads) * 9 / 10)
        vf_log(call, "%s; %zu iterations, error rate %.2g", account, vf_table_rows(fit),
               m->error_rate);
    g_autofree char *thin = support_describe(support);
    if (thin && !one_of_many)
        vf_log(call, "alleles with thin support (under %d reads): %s; the support table names them",
               THIN_SUPPORT, thin);
    vf_publish(call, "models", model_to_table(m));
    vf_publish(call, "fit", g_steal_pointer(&fit));
    publish_rejected(call, reads, statuses);
    vf_publish(call, "counts", tally_table(READ_STATUS_NAMES, tally, READ_STATUS_COUNT));
    vf_publish(call, "support", g_steal_pointer(&support));
    return true;
}

const vf_plugin vdjflow_plugin = {
    .abi_version = VF_ABI_VERSION,
    .name = "infer",
    .summary = "Fit a recombination model to each sample's reads",
    .inputs =
        (const vf_input_port[]){
            {"reads", "reads", VF_PER_GROUP,
             .help = "nucleotide reads, or rows with junction, v_call and j_call"},
            {"model", "models", VF_PER_GROUP,
             .help = "the genes, and the probabilities to start from"},
            {0}},
    .outputs =
        (const vf_output_port[]){
            {"models", "models", "the fitted model"},
            {"fit", "fit", "iteration, log_likelihood, reads_used and error_rate"},
            {"rejected", "reads", "the reads that could not be used, with origin and reason"},
            {"counts", "counts", "what became of every row"},
            {"support", "support", "each allele's expected reads, and whether they are too few"},
            {0}},
    .settings =
        (const vf_setting[]){
            {"iterations", VF_SETTING_INT, .min = 1, .max = 100000,
             .help = "run exactly this many, in place of stopping by tolerance"},
            {"tolerance", VF_SETTING_FLOAT, "0.001", .max = 1000,
             .help = "stop when the mean log-likelihood gains less than this"},
            {"prior", VF_SETTING_FLOAT, "1", .max = 1e9,
             .help = "reads' worth of pull on each conditional towards its marginal; 0 is IGoR's "
                     "estimate"},
            {"weight", VF_SETTING_CHOICE, "clone",
             .choices = (const char *const[]){"clone", "duplicate_count", "row", NULL},
             .help = "count each clone once, each read, or each row"},
            {0}},
    .kinds = TALLY_KIND,
    .run = run,
};
