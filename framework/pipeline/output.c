/* Where a step's tables go. */
#include <errno.h>

#include "files/files.h"
#include "pipeline/run.h"
#include "tables/table.h"

/* The columns of all groups or, with no group, those that the kind requires. */
static vf_table *schema_of(const plan *made, const dataset *set, const char *kind) {
    vf_table *schema =
        table_union_schema((const vf_table *const *)set->tables->pdata, dataset_groups(set));
    const vf_kind *declared = dataset_groups(set) == 0 ? registry_kind(made->plugins, kind) : NULL;
    for (size_t i = 0; declared && declared->columns && declared->columns[i]; i++)
        vf_table_add(schema, declared->columns[i], VF_TEXT);
    return schema;
}

/* To standard output when the plan has no folder. */
static bool write_files(const plan *made, const step *one, const dataset *set, GPtrArray *written,
                        vf_error *error) {
    for (size_t group = 0; group < dataset_groups(set); group++) {
        const vf_table *table = set->tables->pdata[group];
        vf_auto(vf_column) names = vf_table_require(table, "name", VF_TEXT, error);
        vf_auto(vf_column) contents =
            names ? vf_table_require(table, "content", VF_TEXT, error) : NULL;
        if (!contents)
            return false;
        if (!made->output && dataset_groups(set) > 1)
            return vf_fail(error, "there is a file for each of %zu groups; give --output",
                           dataset_groups(set));
        g_autofree char *key = group_file_name(set->keys->pdata[group]);
        for (size_t row = 0; row < vf_table_rows(table); row++) {
            const vf_text content = vf_get_text(contents, row);
            if (!made->output)
                return fwrite(content.data, 1, content.size, stdout) == content.size ||
                       vf_fail(error, "cannot write to standard output: %s", g_strerror(errno));
            g_autofree char *name =
                g_strdup_printf("%s.%s%s%.*s", one->given->name, key, *key ? "." : "",
                                VF_TEXT_ARGS(vf_get_text(names, row)));
            g_autofree char *path = g_build_filename(made->output, name, NULL);
            if (strstr(name, "/.."))
                return vf_fail(error, "the file %s would be outside the output folder", name);
            if (!vf_file_write(path, content, error))
                return false;
            g_ptr_array_add(written, g_steal_pointer(&path));
        }
    }
    return true;
}

static bool print_first(const plan *made, const step *one, vf_error *error) {
    const dataset *set = one->outputs[0].data;
    if (strcmp(one->plugin->outputs[0].kind, VF_KIND_FILES) == 0)
        return write_files(made, one, set, NULL, error);
    vf_auto(vf_table) schema = schema_of(made, set, one->plugin->outputs[0].kind);
    tsv_write(stdout, schema, (const vf_table *const *)set->tables->pdata, dataset_groups(set));
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           vf_fail(error, "cannot write to standard output: %s", g_strerror(errno));
}

static bool save_table(const plan *made, const step *one, size_t output, GPtrArray *written,
                       vf_error *error) {
    const vf_output_port *port = &one->plugin->outputs[output];
    const dataset *set = one->outputs[output].data;
    if (strcmp(port->kind, VF_KIND_FILES) == 0)
        return write_files(made, one, set, written, error);
    const vf_plugin *writer = registry_writer(made->plugins, port->kind);
    g_autofree char *name =
        g_strconcat(one->given->name, ".", port->name, writer ? "" : ".tsv", NULL);
    g_autofree char *path = g_build_filename(made->output, name, NULL);
    if (writer)
        return folders_write(set, writer, path, written, error);
    list_saved_table(path, written);
    vf_auto(vf_table) schema = schema_of(made, set, port->kind);
    return dataset_save(set, schema, port->kind, path, error);
}

bool output_write(const plan *made, const step *one, GPtrArray *written, vf_error *error) {
    if (!made->output)
        return one->implicit || print_first(made, one, error);
    for (size_t i = 0; i < one->output_count; i++)
        if (one->outputs[i].saved && !save_table(made, one, i, written, error))
            return false;
    return true;
}
