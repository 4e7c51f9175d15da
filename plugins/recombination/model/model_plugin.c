/* The model plugin: the loader and writer of the kind `models`. */
#include <vdjflow/vdjflow.h>

#include "lib/columns.h"
#include "recombination/lib/model_table.h"
#include "recombination/model/catalog.h"
#include "recombination/model/germline_fasta.h"
#include "recombination/model/model_folder.h"

typedef struct {
    char *path;
    char *name;      /* keys the model when several are loaded and it has no keys of its own */
    bool keeps_keys; /* false for a lone folder, which then serves every sample */
} model_source;

static void clear_source(void *item) {
    g_free(((model_source *)item)->path);
    g_free(((model_source *)item)->name);
}

/* A run's STEP.models folder stands for the folders that its index lists. */
static bool add_indexed(GArray *sources, const char *path, const char *index_path,
                        vf_error *error) {
    vf_auto(vf_table) index = vf_table_load(index_path, error);
    const vf_column *folders = index ? text_column(index, "folder") : NULL;
    for (size_t row = 0; folders && row < vf_table_rows(index); row++) {
        const vf_text folder = vf_get_text(folders, row);
        if (row > 0 && vf_text_equal(folder, vf_get_text(folders, row - 1)))
            continue;
        const model_source source = {g_strdup_printf("%s/%.*s", path, VF_TEXT_ARGS(folder)),
                                     g_path_get_basename(path), true};
        g_array_append_val(sources, source);
    }
    return folders || (index && vf_fail(error, "%s lists no models", index_path));
}

static GArray *list_sources(const vf_call *call, vf_error *error) {
    g_autoptr(GArray) sources = g_array_new(FALSE, FALSE, sizeof(model_source));
    g_array_set_clear_func(sources, clear_source);
    for (size_t i = 0; i < vf_count(call, "from"); i++) {
        const char *from = vf_string_at(call, "from", i);
        const bool named = !g_file_test(from, G_FILE_TEST_EXISTS) && strcmp(from, "-") != 0;
        g_autofree char *path = named ? catalog_find(from, error) : g_strdup(from);
        if (!path)
            return NULL;
        g_autofree char *index = g_build_filename(path, VF_FOLDER_INDEX, NULL);
        if (!vf_table_is_saved(index)) {
            const model_source source = {g_steal_pointer(&path), g_path_get_basename(from),
                                         vf_count(call, "from") > 1};
            g_array_append_val(sources, source);
        } else if (!add_indexed(sources, path, index, error)) {
            return NULL;
        }
    }
    return g_steal_pointer(&sources);
}

static model *from_fasta(const vf_call *call, const GArray *files, germline_report *report,
                         vf_error *error) {
    model *m = germline_model((const germline_file *)files->data, files->len,
                              vf_bool(call, "pseudogenes"), report, error);
    if (m && vf_has(call, "rules")) {
        m->rules = (model_rules)vf_choice(call, "rules");
        model_make_flat(m);
    }
    return m;
}

static model *from_path(const vf_call *call, const char *path, germline_report *report,
                        vf_table **saved, vf_error *error) {
    const model_rules rules = (model_rules)vf_choice(call, "rules");
    g_autofree char *parms = folder_find_parms(path);
    if (parms)
        return folder_load(call, parms, vf_has(call, "rules") ? &rules : NULL, saved, error);
    g_autoptr(GPtrArray) paths = germline_files_in(path);
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        g_ptr_array_add(paths, g_strdup(path));
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(germline_file));
    for (guint i = 0; i < paths->len; i++)
        g_array_append_vals(files, &(germline_file){paths->pdata[i], SEGMENT_COUNT}, 1);
    if (files->len > 0)
        return from_fasta(call, files, report, error);
    vf_error_set(error, "%s holds neither a model (model_parms.txt) nor germline FASTA files",
                 path);
    return NULL;
}

static model *from_settings(const vf_call *call, germline_report *report, vf_error *error) {
    static const char *const names[SEGMENT_COUNT] = {"v", "d", "j"};
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(germline_file));
    for (segment part = 0; part < SEGMENT_COUNT; part++)
        if (vf_has(call, names[part]))
            g_array_append_vals(files, &(germline_file){vf_string(call, names[part]), part}, 1);
    return from_fasta(call, files, report, error);
}

static bool has_keys(const vf_table *table) {
    for (size_t i = 0; table && i < vf_table_width(table); i++)
        if (vf_table_role(table, i) == VF_KEY)
            return true;
    return false;
}

static bool load(vf_call *call, const model_source *source, bool several, vf_error *error) {
    g_auto(germline_report) report = report_start();
    vf_auto(vf_table) saved = NULL;
    g_autoptr(model) m = source->path ? from_path(call, source->path, &report, &saved, error)
                                      : from_settings(call, &report, error);
    if (m)
        report_kept(&report, m);
    if (!saved)
        report_log(&report, call, source->name);
    if (!m)
        return false;
    vf_table *tables[] = {model_to_table(m), vf_table_ref(report.table)};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        if (source->keeps_keys && has_keys(saved))
            vf_table_set_group(tables[i], saved, 0);
        else if (several)
            vf_table_set_text(tables[i], "sample_id", VF_KEY, vf_text_of(source->name));
        vf_publish(call, i == 0 ? "models" : "germline", tables[i]);
    }
    return true;
}

static bool check(const vf_call *call, vf_error *error) {
    if (!vf_has(call, "from"))
        return (vf_has(call, "v") && vf_has(call, "j")) ||
               vf_fail(error, "give 'from' (a model's name or folder), or germline files 'v', 'j' "
                              "and, if the locus has them, 'd'");
    if (vf_has(call, "v") || vf_has(call, "d") || vf_has(call, "j"))
        return vf_fail(error, "give 'from' or germline files, not both");
    g_autoptr(GArray) sources = list_sources(call, error);
    return sources != NULL;
}

static bool run(vf_call *call, vf_error *error) {
    if (!vf_has(call, "from"))
        return load(call, &(model_source){.name = (char *)"germline"}, false, error);
    g_autoptr(GArray) sources = list_sources(call, error);
    for (guint i = 0; sources && i < sources->len; i++)
        if (!load(call, &g_array_index(sources, model_source, i), sources->len > 1, error))
            return false;
    return sources != NULL;
}

const vf_plugin vdjflow_plugin = {
    .abi_version = VF_ABI_VERSION,
    .name = "model",
    .summary = "Load recombination models, or make a flat one from germline FASTA",
    .outputs =
        (const vf_output_port[]){
            {"models", "models", "a row per model; several are keyed by sample_id"},
            {"germline", "germline", "each allele, with the reason if it is left out or suspect"},
            {0}},
    .settings =
        (const vf_setting[]){
            {"from", VF_SETTING_SOURCE, .list = true,
             .help = "a name such as igor:human_IGH or olga:human_TRB, a model's folder, a run's "
                     "STEP.models, or a folder of germline FASTA"},
            {"v", VF_SETTING_PATH, .help = "V germline FASTA, from IMGT or OGRDB"},
            {"d", VF_SETTING_PATH, .help = "D germline FASTA, for IGH, TRB and TRD"},
            {"j", VF_SETTING_PATH, .help = "J germline FASTA"},
            {"pseudogenes", VF_SETTING_BOOL, "false",
             .help = "keep the pseudogenes of germline FASTA that have an anchor"},
            {"rules", VF_SETTING_CHOICE, .choices = RULES_NAMES,
             .help = "evaluate the model as this tool does; by default, as the one it came from"},
            {0}},
    .kinds = MODEL_KINDS,
    .check = check,
    .run = run,
    .loader_setting = "from",
    .write = folder_save,
};
