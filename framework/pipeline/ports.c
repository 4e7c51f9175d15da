/* Gathers the tables on a step's ports, from earlier steps and from saved files. */
#include "files/files.h"
#include "pipeline/run.h"

bool check_kind(const plan *made, const char *kind, const vf_table *table, vf_error *error) {
    const vf_kind *declared = kind ? registry_kind(made->plugins, kind) : NULL;
    for (size_t i = 0; declared && declared->columns && declared->columns[i]; i++)
        if (!vf_table_find(table, declared->columns[i]))
            return vf_fail(error, "a table of kind %s needs the column '%s'", kind,
                           declared->columns[i]);
    return true;
}

/* A table that no run described: all text, in one group. */
static dataset *load_foreign(const char *path, vf_error *error) {
    vf_auto(vf_file) file = vf_file_read(path, error);
    vf_auto(vf_table) table = file ? vf_file_table(file, NULL, error) : NULL;
    vf_auto(vf_table) no_keys = vf_table_new();
    g_autoptr(dataset) set = dataset_new();
    return table && dataset_add(set, no_keys, table, error) ? g_steal_pointer(&set) : NULL;
}

/* Adds a whole table to a VF_LISTED port, as if it were one group. */
static void add_listed(dataset *set, const dataset *added, const char *step_name,
                       const char *table_name, const char *kind) {
    vf_table *origin = vf_table_new();
    vf_add_string(vf_table_add(origin, "step", VF_TEXT), step_name);
    vf_add_string(vf_table_add(origin, "table", VF_TEXT), table_name);
    vf_add_string(vf_table_add(origin, "kind", VF_TEXT), kind);
    g_ptr_array_add(set->keys, origin);
    g_ptr_array_add(set->tables, vf_table_concat((const vf_table *const *)added->tables->pdata,
                                                 dataset_groups(added)));
}

static bool add_file(const plan *made, const vf_input_port *port, const char *path, dataset *set,
                     vf_error *error) {
    g_autofree char *kind = NULL;
    g_autoptr(dataset) loaded =
        vf_table_is_saved(path) ? dataset_load(path, &kind, error) : load_foreign(path, error);
    if (!loaded)
        return false;
    if (port->kind && kind && strcmp(port->kind, kind) != 0)
        return vf_fail(error, "%s holds %s, not %s", path, kind, port->kind);
    if (dataset_groups(loaded) > 0 &&
        !check_kind(made, port->kind ? port->kind : kind, loaded->tables->pdata[0], error))
        return vf_fail_at(error, "%s:1", path);
    if (port->mode != VF_LISTED)
        return dataset_merge(set, loaded, error);
    g_autofree char *name = g_path_get_basename(path);
    g_auto(GStrv) parts = g_strsplit(name, ".", 3);
    add_listed(set, loaded, parts[0], parts[1], kind);
    return true;
}

static char *step_of_path(const char *path) {
    char *name = g_path_get_basename(path);
    name[strcspn(name, ".")] = '\0';
    return name;
}

static bool add_source(const plan *made, const vf_input_port *port, const source *from,
                       dataset *set, vf_error *error) {
    if (!from->producer)
        return add_file(made, port, from->path, set, error);
    const dataset *data = from->producer->outputs[from->output].data;
    const vf_output_port *output = &from->producer->plugin->outputs[from->output];
    if (port->mode != VF_LISTED)
        return dataset_merge(set, data, error);
    const step *producer = from->producer;
    g_autofree char *name =
        producer->implicit
            ? step_of_path(settings_at(producer->values, producer->plugin->loader_setting, 0)->text)
            : g_strdup(producer->given->name);
    add_listed(set, data, name, output->name, output->kind);
    return true;
}

bool ports_gather(const plan *made, const step *one, port_table *ports, vf_error *error) {
    for (size_t port = 0; port < one->input_count; port++) {
        const vf_input_port *declared = &one->plugin->inputs[port];
        dataset *set = one->sources[port]->len > 0 ? dataset_new() : NULL;
        ports[port] = (port_table){set, PTHREAD_MUTEX_INITIALIZER, NULL};
        for (guint i = 0; i < one->sources[port]->len; i++)
            if (!add_source(made, declared, step_source(one, port, i), set, error))
                return vf_fail_at(error, "input '%s'", declared->name);
    }
    return true;
}
