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

static bool print_first(const plan *made, const step *one, vf_error *error) {
    const dataset *set = one->outputs[0].data;
    vf_auto(vf_table) schema = schema_of(made, set, one->plugin->outputs[0].kind);
    tsv_write(stdout, schema, (const vf_table *const *)set->tables->pdata, dataset_groups(set));
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           vf_fail(error, "cannot write to standard output: %s", g_strerror(errno));
}

static bool save_table(const plan *made, const step *one, size_t output, vf_error *error) {
    const vf_output_port *port = &one->plugin->outputs[output];
    const dataset *set = one->outputs[output].data;
    const vf_plugin *writer = registry_writer(made->plugins, port->kind);
    g_autofree char *name = g_strconcat(one->given->name, ".", port->name, writer ? "" : ".tsv", NULL);
    g_autofree char *path = g_build_filename(made->output, name, NULL);
    if (writer)
        return folders_write(set, writer, path, error);
    vf_auto(vf_table) schema = schema_of(made, set, port->kind);
    return dataset_save(set, schema, port->kind, path, error);
}

bool output_write(const plan *made, const step *one, vf_error *error) {
    if (!made->output)
        return one->implicit || print_first(made, one, error);
    for (size_t i = 0; i < one->output_count; i++)
        if (one->outputs[i].saved && !save_table(made, one, i, error))
            return false;
    return true;
}
