/* The generate plugin: reads drawn from a model, with their true scenarios. */
#include <vdjflow/vdjflow.h>
#include <xxhash.h>

#include "recombination/generate/simulate.h"
#include "recombination/lib/genes.h"
#include "recombination/lib/model_table.h"

static bool choose_alleles(const vf_call *call, const model *m, side s, bool *allowed,
                           vf_error *error) {
    const char *setting = s == SIDE_V ? "v" : "j";
    const int count = model_count(m, side_segment(s));
    g_autoptr(gene_lookup) names = gene_lookup_new(m, side_segment(s));
    for (int i = 0; i < count; i++)
        allowed[i] = !vf_has(call, setting);
    for (size_t k = 0; k < vf_count(call, setting); k++) {
        vf_text rest = vf_text_of(vf_string_at(call, setting, k));
        for (vf_text name; vf_text_split(&rest, ',', &name);) {
            bool chosen[MAX_ALLELES];
            if (gene_lookup_find(names, name, chosen) < CALLS_WIDENED)
                return vf_fail(error, "the model has no %c gene '%.*s'", "VJ"[s],
                               VF_TEXT_BRIEF(name));
            for (int i = 0; i < count; i++)
                allowed[i] |= chosen[i];
        }
    }
    for (int i = 0; i < count; i++)
        allowed[i] &= model_allele_usable(m, model_allele(m, side_segment(s), i));
    return true;
}

static simulation read_settings(const vf_call *call, const model *m) {
    const bool like = vf_bool(call, "like_data");
    simulation how = {.m = m,
                      .frame = like && m->frame != FRAME_UNKNOWN ? m->frame : FRAME_ALL,
                      .error_rate = like || vf_bool(call, "errors") ? m->error_rate : 0,
                      .copies = (int)vf_int(call, "copies"),
                      .spans = {like ? m->v_span : -1, like ? m->j_span : -1}};
    how.junctions_only = vf_bool(call, "junctions_only");
    if (vf_bool(call, "productive"))
        how.frame = FRAME_PRODUCTIVE;
    if (vf_has(call, "error_rate"))
        how.error_rate = vf_float(call, "error_rate");
    for (side s = 0; s < SIDE_COUNT; s++)
        if (vf_has(call, s == SIDE_V ? "v_span" : "j_span"))
            how.spans[s] = (int)vf_int(call, s == SIDE_V ? "v_span" : "j_span");
    if (how.junctions_only)
        how.spans[SIDE_V] = how.spans[SIDE_J] = 0;
    return how;
}

/* One combination of sample, size and replicate. */
typedef struct {
    const char *sample;
    int64_t size, replicate;
} batch;

typedef struct {
    const vf_call *call;
    const simulation *how;
    const GArray *sizes; /* int64_t */
    size_t replicates;
    bool keyed_by_size;
} generating;

static batch batch_at(const generating *work, size_t index) {
    const size_t size = index / work->replicates % work->sizes->len;
    return (batch){vf_string_at(work->call, "samples", index / work->replicates / work->sizes->len),
                   g_array_index(work->sizes, int64_t, size),
                   (int64_t)(index % work->replicates) + 1};
}

static vf_table *generate_batch(void *context, vf_item item, vf_error *error) {
    const generating *work = context;
    const vf_call *call = work->call;
    const batch wanted = batch_at(work, item.index);
    const int64_t numbers[] = {work->keyed_by_size ? wanted.size : 0, wanted.replicate};
    const uint64_t stream =
        XXH64(numbers, sizeof numbers, wanted.sample ? g_str_hash(wanted.sample) : 0);
    size_t draws = 0;
    vf_table *reads = simulate(call, work->how, (size_t)wanted.size, stream, &draws, error);
    if (!reads)
        return NULL;
    if (wanted.sample)
        vf_table_set_text(reads, "sample_id", VF_KEY, vf_text_of(wanted.sample));
    if (work->keyed_by_size)
        vf_table_set_int(reads, "size", VF_KEY, wanted.size);
    if (vf_has(call, "replicates"))
        vf_table_set_int(reads, "replicate", VF_KEY, wanted.replicate);
    vf_table_set_int(reads, ".draws", VF_DATA, (int64_t)draws);
    return reads;
}

static void add_size(GArray *sizes, int64_t size) {
    for (guint i = 0; i < sizes->len; i++)
        if (g_array_index(sizes, int64_t, i) == size)
            return;
    if (size > 0)
        g_array_append_val(sizes, size);
}

static GArray *list_sizes(const vf_call *call) {
    GArray *sizes = g_array_new(FALSE, FALSE, sizeof(int64_t));
    add_size(sizes, vf_int(call, "count"));
    for (size_t i = 0; i < vf_count(call, "sizes"); i++)
        add_size(sizes, vf_int_at(call, "sizes", i));
    for (size_t i = 0; i < vf_input_groups(call, "sizes_of"); i++) {
        const vf_column *size = vf_table_find(vf_input_keys(call, "sizes_of", i), "size");
        if (size && vf_column_type(size) == VF_INT)
            add_size(sizes, vf_get_int(size, 0));
    }
    return sizes;
}

static bool check(const vf_call *call, vf_error *error) {
    if (vf_has(call, "count") + vf_has(call, "sizes") + vf_has(call, "sizes_of") != 1)
        return vf_fail(error, "give one of 'count', 'sizes' and 'sizes_of'");
    g_autoptr(GArray) sizes = list_sizes(call);
    for (guint i = 0; i < sizes->len; i++)
        if (g_array_index(sizes, int64_t, i) * vf_int(call, "copies") > VF_MAX_ROWS)
            return vf_fail(error, "that is more than %u reads in one sample", VF_MAX_ROWS);
    return true;
}

static bool run(vf_call *call, vf_error *error) {
    g_autoptr(model) m = model_from_port(call, "model", error);
    bool v_allowed[MAX_ALLELES], j_allowed[MAX_ALLELES];
    if (!m || !choose_alleles(call, m, SIDE_V, v_allowed, error) ||
        !choose_alleles(call, m, SIDE_J, j_allowed, error))
        return false;
    g_autoptr(sampler) source = sampler_new(m, (const bool *[]){v_allowed, j_allowed}, error);
    simulation how = read_settings(call, m);
    how.source = source;
    g_autoptr(GArray) sizes = list_sizes(call);
    if (sizes->len == 0)
        return vf_fail(error, "the table on 'sizes_of' is not keyed by size");
    generating work = {call, &how, sizes, (size_t)MAX(1, vf_int(call, "replicates")),
                       !vf_has(call, "count")};
    const size_t count = MAX(1, vf_count(call, "samples")) * sizes->len * work.replicates;
    g_autofree vf_table **batches = g_new(vf_table *, count);
    if (!source || !vf_map(call, count, generate_batch, &work, batches, error))
        return false;
    double kept = 0, draws = 0;
    for (size_t i = 0; i < count; i++) {
        kept += (double)batch_at(&work, i).size;
        draws += vf_get_float(vf_table_find(batches[i], ".draws"), 0);
        vf_table_remove(batches[i], ".draws");
        vf_publish(call, "reads", batches[i]);
    }
    if (how.frame != FRAME_ALL)
        vf_log(call, "acceptance rate: %.1f%% of the recombinations drawn were %s",
               100 * kept / draws, FRAME_NAMES[how.frame]);
    return true;
}

const vf_plugin vdjflow_plugin = {
    .abi_version = VF_ABI_VERSION,
    .name = "generate",
    .summary = "Draw reads from a model, with their true scenarios",
    .inputs =
        (const vf_input_port[]){{"model", "models", VF_PER_GROUP, .help = "the model to draw from"},
                                {"sizes_of", NULL, VF_WHOLE, .optional = true,
                                 .help = "in place of sizes: those by which this table is keyed"},
                                {0}},
    .outputs =
        (const vf_output_port[]){
            {"reads", "reads",
             "sequence, junction, calls, clone_id, deletions, insertions and errors",
             .intermediate = true},
            {0}},
    .settings =
        (const vf_setting[]){
            {"count", VF_SETTING_INT, .min = 1, .max = 1e9, .help = "how many recombinations"},
            {"sizes", VF_SETTING_INT, .list = true, .min = 1, .max = 1e9,
             .help = "in place of count: a sample of each size, keyed by size"},
            {"replicates", VF_SETTING_INT, .min = 1, .max = 100000,
             .help = "independent samples, keyed by replicate"},
            {"samples", VF_SETTING_STRING, .list = true,
             .help = "independent samples, keyed by these sample_ids"},
            {"productive", VF_SETTING_BOOL, "false",
             .help = "only junctions in frame, without a stop, from Cys to Phe, Trp or Val"},
            {"v", VF_SETTING_STRING, .list = true,
             .help = "only these V alleles, genes or families"},
            {"j", VF_SETTING_STRING, .list = true,
             .help = "only these J alleles, genes or families"},
            {"errors", VF_SETTING_BOOL, "false",
             .help = "add sequencing errors at the model's rate"},
            {"error_rate", VF_SETTING_FLOAT, .max = 0.5,
             .help = "add sequencing errors at this rate"},
            {"copies", VF_SETTING_INT, "1", .min = 1, .max = 10000,
             .help = "reads per recombination, each with errors of its own"},
            {"v_span", VF_SETTING_INT, .max = 100000,
             .help = "keep only this many bases before the junction"},
            {"j_span", VF_SETTING_INT, .max = 100000,
             .help = "keep only this many bases after the junction"},
            {"junctions_only", VF_SETTING_BOOL, "false",
             .help =
                 "only junction, junction_aa, productive and the calls, in a third of the time"},
            {"like_data", VF_SETTING_BOOL, "false",
             .help = "take the frame class, read span and error rate of the reads that the model "
                     "was fitted to"},
            {0}},
    .check = check,
    .run = run,
};
