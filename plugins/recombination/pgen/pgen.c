/* The pgen plugin: generation probabilities of every row under every model. */
#include <vdjflow/vdjflow.h>

#include "lib/bases.h"
#include "lib/columns.h"
#include "lib/tally.h"
#include "recombination/lib/model_table.h"
#include "recombination/pgen/junctions.h"
#include "recombination/pgen/whole_reads.h"

/* A plain list of nucleotides holds junctions if most are short, and start or end as one does. */
static bool holds_junctions(const vf_column *sequences) {
    enum { LONGEST = 200, LOOKED_AT = 1000 };
    const size_t rows = MIN(LOOKED_AT, vf_column_rows(sequences));
    size_t like = 0;
    for (size_t row = 0; row < rows; row++) {
        uint8_t codes[LONGEST];
        const vf_text text = vf_get_text(sequences, row);
        const ptrdiff_t length = text.size <= LONGEST ? bases_encode(text, codes) : 0;
        like += length >= 3 &&
                (codon_residue(codes) == 'C' || strchr("FW", codon_residue(codes + length - 3)));
    }
    return 2 * like >= rows;
}

static vf_table *tally_column(const vf_call *call, const vf_column *statuses, const char *what) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) counts = g_array_new(FALSE, TRUE, sizeof(size_t));
    g_autofree uint32_t *numbers = g_new(uint32_t, vf_column_rows(statuses) + 1);
    g_array_set_size(counts, (guint)vf_number_distinct(&statuses, 1, numbers));
    for (size_t row = 0; row < vf_column_rows(statuses); row++)
        if (g_array_index(counts, size_t, numbers[row])++ == 0)
            g_ptr_array_add(names,
                            g_strdup_printf("%.*s", VF_TEXT_ARGS(vf_get_text(statuses, row))));
    g_autofree char *account =
        tally_describe((const char *const *)names->pdata, (const size_t *)counts->data, names->len);
    vf_log(call, "%s: %s", what, account);
    return tally_table((const char *const *)names->pdata, (const size_t *)counts->data, names->len);
}

static bool run(vf_call *call, vf_error *error) {
    g_autoptr(model) m = model_from_port(call, "model", error);
    vf_auto(vf_table) table = vf_table_copy(vf_input(call, "reads"));
    const vf_column *sequences = text_column(table, "sequence");
    const bool only_sequences =
        sequences && !text_column(table, "junction") && !text_column(table, "junction_aa");
    const bool whole = vf_has(call, "whole_reads") ? vf_bool(call, "whole_reads")
                                                   : only_sequences && !holds_junctions(sequences);
    if (!m || (whole && !add_read_probabilities(call, m, table, error)))
        return false;
    if (whole)
        vf_table_unref(tally_column(call, vf_table_find(table, "read_status"), "reads"));
    const vf_column *bases = only_sequences && !whole ? sequences : text_column(table, "junction");
    if (!bases && !text_column(table, "junction_aa"))
        return vf_fail(error, "the reads need a junction_aa, junction or sequence column");
    vf_auto(vf_table) found =
        junction_probabilities(call, m, bases, text_column(table, "junction_aa"), error);
    if (!found)
        return false;
    for (size_t i = 0; i < vf_table_width(found); i++)
        vf_table_set(table, vf_table_name(found, i), VF_DATA,
                     vf_column_ref(vf_table_column(found, i)));
    if (m->frame == FRAME_PRODUCTIVE)
        vf_table_set_text(table, "pgen_includes", VF_DATA, vf_text_of("selection"));
    vf_publish(call, "counts",
               tally_column(call, vf_table_find(found, "pgen_status"), "junctions"));
    vf_publish(call, "pgen", g_steal_pointer(&table));
    return true;
}

const vf_plugin vdjflow_plugin = {
    .abi_version = VF_ABI_VERSION,
    .name = "pgen",
    .summary = "Generation probabilities of junctions or reads, under each model",
    .inputs =
        (const vf_input_port[]){
            {"reads", "reads", VF_PER_GROUP,
             .help = "junction_aa may hold X, B, J, Z, [AGS] and X{0,2}"},
            {"model", "models", VF_CROSSED,
             .help = "one, such as olga:human_TRB, or many, whose keys get model_ in front"},
            {0}},
    .outputs =
        (const vf_output_port[]){
            {"pgen", "pgen", "the rows, with pgen_aa, pgen_nt, their log10, and pgen_status"},
            {"counts", "counts", "the rows by status"},
            {0}},
    .settings =
        (const vf_setting[]){
            {"given_genes", VF_SETTING_BOOL, "false",
             .help = "the probability of the junction and the row's v_call and j_call together"},
            {"mismatches", VF_SETTING_INT, "0", .max = 1,
             .help = "1 makes pgen_aa the sum over all junctions within one substitution"},
            {"of", VF_SETTING_CHOICE, "both",
             .choices = (const char *const[]){"aa", "nt", "both", NULL},
             .help = "which to compute"},
            {"any_frame", VF_SETTING_BOOL, "false",
             .help = "give out-of-frame nucleotides their probability, where OLGA gives 0"},
            {"whole_reads", VF_SETTING_BOOL,
             .help = "also align each sequence, for its likelihood and IGoR's Pgen estimate "
                     "(pgen_read); by default, when there are only whole reads"},
            {0}},
    .kinds =
        (const vf_kind[]){
            {"pgen", (const char *const[]){"pgen_aa", "pgen_nt", "pgen_status", NULL}}, {0}},
    .run = run,
};
