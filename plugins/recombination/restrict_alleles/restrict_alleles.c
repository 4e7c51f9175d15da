/* The restrict_alleles plugin: a personal germline for each sample, and the union of them all. */
#include <vdjflow/vdjflow.h>

#include "lib/columns.h"
#include "recombination/lib/model_table.h"
#include "recombination/restrict_alleles/genotype.h"
#include "recombination/restrict_alleles/selection.h"

typedef enum { SOURCE_AUTO, SOURCE_SEQUENCES, SOURCE_CALLS } count_source;

typedef struct {
    vf_call *call;
    allele_classes sides[SIDE_COUNT];
    selection_rules rules;
    bool pooled[SIDE_COUNT][MAX_ALLELES];
} restriction;

static void restriction_clear(restriction *work) {
    for (side s = 0; s < SIDE_COUNT; s++)
        classes_clear(&work->sides[s]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(restriction, restriction_clear)

static vf_table *count_sample(void *context, vf_item item, vf_error *error) {
    const restriction *work = context;
    const vf_table *reads = vf_input_group(work->call, "reads", item.index);
    const count_source source = (count_source)vf_choice(work->call, "source");
    const bool from_calls =
        source == SOURCE_CALLS || (source == SOURCE_AUTO && !text_column(reads, "sequence"));
    census seen[SIDE_COUNT];
    vf_table *table = census_take(work->call, reads, work->sides, from_calls, seen, error)
                          ? selection_table_new()
                          : NULL;
    for (side s = 0; s < SIDE_COUNT; s++) {
        if (table)
            select_by_counts(table, &work->sides[s], s, &seen[s], &work->rules);
        census_clear(&seen[s]);
    }
    return table;
}

static void log_findings(const vf_call *call, const vf_table *alleles, const char *sample) {
    g_autoptr(GString) unknown = g_string_new(NULL);
    for (size_t row = 0; row < vf_table_rows(alleles); row++) {
        const vf_text name = vf_get_text(vf_table_find(alleles, "allele"), row);
        const vf_text novel = vf_get_text(vf_table_find(alleles, "possible_novel"), row);
        if (vf_text_is(vf_get_text(vf_table_find(alleles, "rule"), row), "not in the germline"))
            g_string_append_printf(unknown, " %.*s (%.0f)", VF_TEXT_ARGS(name),
                                   vf_get_float(vf_table_find(alleles, "count"), row));
        if (novel.size > 0)
            vf_log(call, "%s: possible novel allele: most reads of %.*s show %.*s", sample,
                   VF_TEXT_ARGS(name), VF_TEXT_BRIEF(novel));
    }
    if (unknown->len > 0)
        vf_log(call,
               "%s: the germline lacks these called alleles (reads):%s. Their reads are shared "
               "among the "
               "other alleles of their gene; to keep them, add them to the germline FASTA",
               sample, unknown->str);
}

/* Takes over `alleles`. `keys` is NULL for a genotype of no particular sample. */
static bool publish_sample(restriction *work, vf_table *alleles, const vf_table *keys,
                           vf_error *error) {
    char sample[256] = "genotype";
    if (keys)
        vf_table_describe(keys, 0, sample, sizeof sample);
    log_findings(work->call, alleles, sample);
    bool kept[SIDE_COUNT][MAX_ALLELES] = {{false}};
    for (side s = 0; s < SIDE_COUNT; s++) {
        selection_mark(alleles, &work->sides[s], s, kept[s]);
        /* Calls may be given for V alone. */
        if (s == SIDE_J && !memchr(kept[s], true, MAX_ALLELES))
            memset(kept[s], true, MAX_ALLELES);
        for (int i = 0; i < work->sides[s].count; i++)
            work->pooled[s][i] |= kept[s][i];
    }
    if (keys)
        vf_table_set_group(alleles, keys, 0);
    vf_publish(work->call, "alleles", alleles);
    if (!memchr(kept[SIDE_V], true, MAX_ALLELES))
        return vf_fail(error, "%s: no read matches a V allele of the model", sample);
    g_autoptr(model) personal = model_restrict(work->sides->m, kept[SIDE_V], kept[SIDE_J], error);
    if (!personal)
        return false;
    vf_table *table = model_to_table(personal);
    if (keys)
        vf_table_set_group(table, keys, 0);
    vf_publish(work->call, "models", table);
    return true;
}

static bool from_reads(restriction *work, vf_error *error) {
    const size_t count = vf_input_groups(work->call, "reads");
    g_autofree vf_table **tables = g_new0(vf_table *, count + 1);
    bool ok = vf_map(work->call, count, count_sample, work, tables, error);
    for (size_t i = 0; i < count; i++) {
        if (ok)
            ok = publish_sample(work, tables[i], vf_input_keys(work->call, "reads", i), error);
        else
            vf_table_unref(tables[i]);
    }
    return ok;
}

static bool from_genotype(restriction *work, vf_error *error) {
    vf_auto(vf_table) genotype = genotype_read(vf_string(work->call, "genotype"), error);
    if (!genotype)
        return false;
    const size_t rows = vf_table_rows(genotype);
    const vf_column *ids = vf_table_find(genotype, "sample_id");
    g_autofree uint32_t *numbers = g_new0(uint32_t, rows + 1);
    g_autofree uint32_t *own = g_new(uint32_t, rows + 1);
    const size_t samples = ids ? vf_number_distinct(&ids, 1, numbers) : 1;
    for (size_t sample = 0; sample < samples; sample++) {
        size_t count = 0;
        for (uint32_t row = 0; row < rows; row++)
            if (numbers[row] == sample)
                own[count++] = row;
        vf_auto(vf_table) part = vf_table_take(genotype, own, count);
        bool listed[SIDE_COUNT][MAX_ALLELES] = {{false}};
        if (!genotype_mark(part, work->sides->m, listed, error))
            return false;
        vf_table *alleles = selection_table_new();
        for (side s = 0; s < SIDE_COUNT; s++)
            select_by_genotype(alleles, &work->sides[s], s, listed[s]);
        if (ids)
            vf_table_set(part, "sample_id", VF_KEY,
                         vf_column_ref(vf_table_find(part, "sample_id")));
        if (!publish_sample(work, alleles, ids ? part : NULL, error))
            return false;
    }
    return true;
}

static vf_table *read_limits(const char *path, vf_error *error) {
    vf_auto(vf_file) file = vf_file_read(path, error);
    vf_auto(vf_table) table =
        file ? vf_file_table(file, (const char *const[]){"gene", "max_alleles", NULL}, error)
             : NULL;
    vf_auto(vf_column) genes = table ? vf_table_require(table, "gene", VF_TEXT, error) : NULL;
    vf_column *limits = genes ? vf_table_require(table, "max_alleles", VF_INT, error) : NULL;
    if (!limits)
        return NULL;
    vf_table_set(table, "max_alleles", VF_DATA, limits);
    return g_steal_pointer(&table);
}

static bool check(const vf_call *call, vf_error *error) {
    return vf_has(call, "reads") || vf_has(call, "genotype") ||
           vf_fail(error, "give 'reads' or a 'genotype'");
}

static bool run(vf_call *call, vf_error *error) {
    g_autoptr(model) m = model_from_port(call, "model", error);
    vf_auto(vf_table) limits =
        m && vf_has(call, "limits") ? read_limits(vf_string(call, "limits"), error) : NULL;
    if (!m || (vf_has(call, "limits") && !limits))
        return false;
    g_auto(restriction) work = {call,
                                {classes_make(m, SIDE_V), classes_make(m, SIDE_J)},
                                {(int)vf_int(call, "max_alleles"), vf_float(call, "min_fraction"),
                                 vf_float(call, "min_count"), limits}};
    if (!(vf_has(call, "genotype") ? from_genotype(&work, error) : from_reads(&work, error)))
        return false;
    g_autoptr(model) pooled = model_restrict(m, work.pooled[SIDE_V], work.pooled[SIDE_J], error);
    if (pooled)
        vf_publish(call, "pooled", model_to_table(pooled));
    return pooled != NULL;
}

const vf_plugin vdjflow_plugin = {
    .abi_version = VF_ABI_VERSION,
    .name = "restrict_alleles",
    .summary = "Keep the V and J alleles that each sample carries",
    .inputs = (const vf_input_port[]){{"reads", "reads", VF_WHOLE, .optional = true,
                                       .help = "sequences, or v_call and j_call"},
                                      {"model", "models", VF_WHOLE,
                                       .help = "one model, with every allele to consider"},
                                      {0}},
    .outputs =
        (const vf_output_port[]){
            {"models", "models", "each sample's model, with its own alleles"},
            {"alleles", "alleles",
             "count, fraction, and the rule that kept or dropped each allele"},
            {"pooled", "models", "one model with the alleles of all samples: the start for a test"},
            {0}},
    .settings =
        (const vf_setting[]){
            {"max_alleles", VF_SETTING_INT, "2", .min = 1, .max = 1000,
             .help = "for each copy of a gene, so twice this for IGHV1-69"},
            {"min_fraction", VF_SETTING_FLOAT, "0.05", .max = 1, .help = "of the gene's clones"},
            {"min_count", VF_SETTING_FLOAT, "3", .max = 1e9,
             .help = "clones, for any allele but a gene's first"},
            {"limits", VF_SETTING_PATH, .help = "a table of gene and max_alleles, which overrides"},
            {"source", VF_SETTING_CHOICE, "auto",
             .choices = (const char *const[]){"auto", "sequences", "calls", NULL},
             .help = "what to count; auto aligns the sequences if there are any"},
            {"genotype", VF_SETTING_PATH,
             .help = "in place of counting: a table of allele, or of gene and alleles, and perhaps "
                     "sample_id"},
            {0}},
    .kinds = (const vf_kind[]){{"alleles", (const char *const[]){"gene", "allele", "count",
                                                                 "fraction", "kept", NULL}},
                               {0}},
    .check = check,
    .run = run,
};
