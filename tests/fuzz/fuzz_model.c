/* The files of a model's folder, or germline FASTA. A model that loads must survive its table. */
#include "harness.h"
#include "recombination/lib/model_table.h"
#include "recombination/model/germline_fasta.h"
#include "recombination/model/model_folder.h"

static model *from_folder(vf_text input, vf_error *error) {
    static const char *const files[] = {
        "model_parms.txt",         "model_marginals.txt", "V_gene_CDR3_anchors.csv",
        "J_gene_CDR3_anchors.csv", "vdjflow.tsv",         "vdjflow.tsv.meta"};
    const model_rules rules = input.size % 2 ? RULES_OLGA : RULES_IGOR;
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        next_file(&input, files[i]);
    vf_auto(vf_table) saved = NULL;
    return folder_load(NULL, files[0], &rules, &saved, error);
}

static model *from_fasta(vf_text input, germline_report *report, vf_error *error) {
    const germline_file file = {"germline.fasta", SEGMENT_COUNT};
    const bool keep_pseudogenes = input.size % 2;
    next_file(&input, file.path);
    return germline_model(&file, 1, keep_pseudogenes, report, error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const vf_text input = {(const char *)data, size};
    vf_error error = {""};
    g_auto(germline_report) report = report_start();
    g_autoptr(model) m = size > 0 && data[0] == '>' ? from_fasta(input, &report, &error)
                                                    : from_folder(input, &error);
    if (!m) {
        check_refusal(&error);
        return 0;
    }
    report_kept(&report, m);
    report_log(&report, NULL, "germline");
    check_table(vf_table_ref(report.table));
    vf_auto(vf_table) table = model_to_table(m);
    g_autoptr(model) copy = model_from_table(table, 0, &error);
    if (!copy)
        g_error("%s", error.message);
    g_assert_cmpmem(copy->p, copy->size * sizeof *copy->p, m->p, m->size * sizeof *m->p);
    return 0;
}
