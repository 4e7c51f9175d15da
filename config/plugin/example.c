/* Counts one residue in each junction. */
#include <vdjflow/vdjflow.h>

/* Runs before any step, so that a mistake costs no time. */
static bool check(const vf_call *call, vf_error *error) {
    return strlen(vf_string(call, "residue")) == 1 ||
           vf_fail(error, "'residue' must be one letter");
}

/* Runs once for each sample. The host spreads the calls over threads and ranks, and caches them. */
static bool run(vf_call *call, vf_error *error) {
    const vf_table *reads = vf_input(call, "reads");
    vf_auto(vf_column) junctions = vf_table_require(reads, "junction_aa", VF_TEXT, error);
    if (!junctions)
        return false;
    const char residue = vf_string(call, "residue")[0];

    vf_table *result = vf_table_new();
    vf_table_set(result, "junction_aa", VF_DATA, vf_column_ref(junctions));
    vf_column *counts = vf_table_add(result, "count", VF_INT);
    for (size_t row = 0; row < vf_table_rows(reads); row++) {
        const vf_text junction = vf_get_text(junctions, row);
        int64_t count = 0;
        for (size_t i = 0; i < junction.size; i++)
            count += junction.data[i] == residue;
        vf_add_int(counts, count);
    }
    vf_publish(call, "residues", result);
    return true;
}

static const vf_input_port INPUTS[] = {{"reads", "reads", VF_PER_GROUP, .help = "with junction_aa"},
                                       {0}};
static const vf_output_port OUTPUTS[] = {{"residues", "example_counts", "a row per read"}, {0}};
static const vf_setting SETTINGS[] = {
    {"residue", VF_SETTING_STRING, "Y", .help = "the amino acid to count"}, {0}};

/* A kind of table of this plugin's own, and the columns that it always has. */
static const char *const COLUMNS[] = {"junction_aa", "count", NULL};
static const vf_kind KINDS[] = {{"example_counts", COLUMNS}, {0}};

const vf_plugin vdjflow_plugin = {
    .abi_version = VF_ABI_VERSION,
    .name = "example",
    .summary = "Count one residue in each junction",
    .inputs = INPUTS,
    .outputs = OUTPUTS,
    .settings = SETTINGS,
    .kinds = KINDS,
    .check = check,
    .run = run,
};
