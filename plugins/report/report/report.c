/* The report plugin: one HTML page of findings and figures, from whatever tables it is given. */
#include <vdjflow/vdjflow.h>

#include "report/report/figures.h"

static const char COMPARISON[] = "Differences between samples", MODELS[] = "Recombination models",
                  PGEN[] = "Generation probabilities", NETWORKS[] = "Similarity networks";

/* In the order of the page. */
static const struct {
    const char *section, *kind;
    reporter *report;
} CONTENTS[] = {
    {COMPARISON, "tests", report_tests},
    {COMPARISON, "distances", report_distances},
    {COMPARISON, "sample_pairs", report_sample_pairs},
    {COMPARISON, "twin_test", report_twins},
    {COMPARISON, "correlation", report_correlation},
    {COMPARISON, "diversity", report_diversity},
    {MODELS, "models", report_models},
    {MODELS, "fit", report_convergence},
    {MODELS, "parameters", report_parameters},
    {MODELS, "alleles", report_alleles},
    {PGEN, "pgen", report_pgen},
    {PGEN, "pgen_percentiles", report_pgen_percentiles},
    {PGEN, "pgen_ratios", report_pgen_ratios},
    {NETWORKS, "network_summary", report_network_summary},
    {NETWORKS, "nodes", report_nodes},
    {NETWORKS, "degree_distribution", report_degree_distribution},
    {NETWORKS, "degree_fits", report_degree_fits},
    {NETWORKS, "core_sizes", report_cores},
    {NETWORKS, "removals", report_removals},
    {NETWORKS, "redundancy", report_redundancy},
    {NETWORKS, "drawing", report_drawing},
};

static bool run(vf_call *call, vf_error *error) {
    (void)error;
    g_autoptr(page) out = page_new();
    for (size_t i = 0; i < vf_input_groups(call, "tables"); i++) {
        const vf_table *table = vf_input_group(call, "tables", i);
        const vf_table *origin = vf_input_keys(call, "tables", i);
        if (vf_table_rows(table) > 0)
            page_add_source(out, text_at(origin, "step", 0), text_at(origin, "kind", 0), table);
    }
    page_section(out, "Reads used and left out");
    vf_auto(vf_table) steps = vf_steps(call);
    report_counts(out, steps);
    for (size_t part = 0; part < G_N_ELEMENTS(CONTENTS); part++) {
        page_section(out, CONTENTS[part].section);
        for (size_t i = 0; page_source(out, i); i++)
            if (g_str_equal(page_source(out, i)->kind, CONTENTS[part].kind))
                CONTENTS[part].report(out, page_source(out, i));
    }
    page_section(out, "The run");
    report_pipeline(out, steps);
    vf_publish(call, "files", page_files(out));
    return true;
}

const vf_plugin vdjflow_plugin = {
    .abi_version = VF_ABI_VERSION,
    .name = "report",
    .summary = "Write one HTML page of findings and figures, which works offline",
    .inputs = (const vf_input_port[]){{"tables", NULL, VF_LISTED,
                                       .help = "steps or saved tables; it draws what they allow"},
                                      {0}},
    .outputs =
        (const vf_output_port[]){
            {"files", VF_KIND_FILES, "STEP.html, and each figure as SVG in STEP.figures/"}, {0}},
    .run = run,
    .always_runs = true,
};
