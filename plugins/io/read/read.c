/* The read plugin: files of reads, named directly or by a sample sheet. */
#include <vdjflow/vdjflow.h>

#include "io/read/formats.h"
#include "io/read/mapping.h"
#include "io/read/samples.h"

typedef struct {
    vf_call *call;
    const GPtrArray *samples;
    const char *const *columns;
} reading;

static vf_table *read_sample(void *context, vf_item item, vf_error *error) {
    const reading *work = context;
    const sample *wanted = work->samples->pdata[item.index];
    if (!wanted->listed && vf_table_is_saved(wanted->path)) {
        vf_auto(vf_table) saved = vf_table_load(wanted->path, error);
        if (saved && !vf_table_find(saved, "sample_id"))
            sample_mark(wanted, saved);
        return g_steal_pointer(&saved);
    }
    g_autoptr(GString) notes = g_string_new(NULL);
    vf_auto(vf_table) reads = reads_parse(wanted->path, work->columns, notes, error);
    if (!reads)
        return NULL;
    vf_log(work->call, "%s: %zu rows of %s", wanted->path, vf_table_rows(reads), notes->str);
    sample_mark(wanted, reads);
    if (vf_has(work->call, "sample_column")) {
        vf_column *ids =
            vf_table_require(reads, vf_string(work->call, "sample_column"), VF_TEXT, error);
        if (!ids) {
            vf_error_prefix(error, "%s", wanted->path);
            return NULL;
        }
        vf_table_set(reads, "sample_id", VF_KEY, ids);
    }
    return g_steal_pointer(&reads);
}

/* Ends with NULL. The caller frees the array. */
static const char **list_columns(const vf_call *call) {
    const char **columns = g_new(const char *, vf_count(call, "columns") + 1);
    for (size_t i = 0; i <= vf_count(call, "columns"); i++)
        columns[i] = vf_string_at(call, "columns", i);
    return columns;
}

static GPtrArray *list_samples(const vf_call *call, vf_error *error) {
    if (vf_has(call, "samples"))
        return samples_from_sheet(vf_string(call, "samples"), error);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    for (size_t i = 0; i < vf_count(call, "files"); i++)
        g_ptr_array_add(paths, (void *)vf_string_at(call, "files", i));
    return samples_from_files(paths, error);
}

static bool check(const vf_call *call, vf_error *error) {
    g_autofree const char **columns = list_columns(call);
    if (!columns_check(columns, error))
        return false;
    if (vf_has(call, "samples") && vf_has(call, "files"))
        return vf_fail(error, "give 'samples' or 'files', not both");
    if (!vf_has(call, "samples") && !vf_has(call, "files"))
        return vf_has(call, "example") ||
               vf_fail(error, "give 'samples' (a sample sheet) or 'files'");
    vf_disconnect(call, "example");
    if (vf_has(call, "samples") && !g_file_test(vf_string(call, "samples"), G_FILE_TEST_IS_REGULAR))
        return true; /* a pipe can be read only once */
    g_autoptr(GPtrArray) samples = list_samples(call, error);
    return samples != NULL;
}

static bool run(vf_call *call, vf_error *error) {
    if (!vf_has(call, "samples") && !vf_has(call, "files")) {
        vf_log(call, "no 'samples' or 'files' are set, so these are the example's reads");
        for (size_t i = 0; i < vf_input_groups(call, "example"); i++)
            vf_publish(call, "reads", vf_table_ref(vf_input_group(call, "example", i)));
        return true;
    }
    g_autoptr(GPtrArray) samples = list_samples(call, error);
    if (!samples)
        return false;
    g_autofree vf_table **tables = g_new(vf_table *, samples->len);
    g_autofree const char **columns = list_columns(call);
    if (!vf_map(call, samples->len, read_sample, &(reading){call, samples, columns}, tables, error))
        return false;
    for (guint i = 0; i < samples->len; i++)
        vf_publish(call, "reads", tables[i]);
    return true;
}

const vf_plugin vdjflow_plugin = {
    .abi_version = VF_ABI_VERSION,
    .name = "read",
    .summary = "Read AIRR, MiXCR, immunoSEQ, 10x and other tables, FASTA, FASTQ or lists",
    .inputs =
        (const vf_input_port[]){{"example", "reads", VF_WHOLE, .optional = true,
                                 .help = "reads to use while neither samples nor files is set"},
                                {0}},
    .outputs =
        (const vf_output_port[]){
            {"reads", "reads", "a row per read, keyed by sample_id", .intermediate = true}, {0}},
    .settings =
        (const vf_setting[]){
            {"samples", VF_SETTING_PATH,
             .help = "a sheet with sample_id and filename; its other columns label the samples"},
            {"files", VF_SETTING_PATH, .list = true,
             .help = "a sample per file, named after the file"},
            {"columns", VF_SETTING_STRING, .list = true,
             .help = "for a table that is not recognised: pairs such as junction_aa=CDR3b"},
            {"sample_column", VF_SETTING_STRING,
             .help = "a column of the files that tells samples apart, such as subject"},
            {0}},
    .kinds = (const vf_kind[]){{"reads", NULL}, {0}},
    .check = check,
    .run = run,
    .loader_setting = "files",
};
