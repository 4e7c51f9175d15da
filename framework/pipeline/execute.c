/* One step: gathers its inputs, makes a call per group, and collects what the calls publish. */
#include <stdatomic.h>

#include "files/files.h"
#include "parallel/map.h"
#include "parallel/ranks.h"
#include "pipeline/messages.h"
#include "pipeline/run.h"
#include "tables/table.h"

typedef struct {
    const plan *made;
    step *one;
    const run_constants *constants;
    port_table *ports;
    GArray *calls;
    atomic_size_t finished;
} execution;

static bool check_kind(const plan *made, const char *kind, const vf_table *table, vf_error *error) {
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

static bool merge_file(const plan *made, const char *kind, const char *path, dataset *set,
                       vf_error *error) {
    g_autofree char *saved_kind = NULL;
    g_autoptr(dataset) loaded = vf_table_is_saved(path) ? dataset_load(path, &saved_kind, error)
                                                        : load_foreign(path, error);
    if (!loaded)
        return false;
    if (kind && saved_kind && strcmp(kind, saved_kind) != 0)
        return vf_fail(error, "%s holds %s, not %s", path, saved_kind, kind);
    if (dataset_groups(loaded) > 0 && !check_kind(made, kind, loaded->tables->pdata[0], error))
        return vf_fail_at(error, "%s:1", path);
    return dataset_merge(set, loaded, error);
}

static bool gather_inputs(execution *run, vf_error *error) {
    const step *one = run->one;
    for (size_t port = 0; port < one->input_count; port++) {
        const vf_input_port *declared = &one->plugin->inputs[port];
        dataset *set = one->sources[port]->len > 0 ? dataset_new() : NULL;
        run->ports[port] = (port_table){set, PTHREAD_MUTEX_INITIALIZER, NULL};
        for (guint i = 0; i < one->sources[port]->len; i++) {
            const source *from = step_source(one, port, i);
            if (!(from->producer
                      ? dataset_merge(set, from->producer->outputs[from->output].data, error)
                      : merge_file(run->made, declared->kind, from->path, set, error)))
                return vf_fail_at(error, "input '%s'", declared->name);
        }
    }
    return true;
}

/* The published tables, followed by one that holds the number of each one's output. */
static bool make_call(void *context, vf_item item, GPtrArray *tables, vf_error *error) {
    execution *run = context;
    g_autoptr(GArray) outputs = g_array_new(FALSE, FALSE, sizeof(size_t));
    vf_call call = {.step = run->one,
                    .constants = run->constants,
                    .ports = run->ports,
                    .work = &g_array_index(run->calls, assignment, item.index),
                    .quiet = run->calls->len == 1 && ranks_self() != 0,
                    .published = tables,
                    .outputs = outputs};
    if (!run->one->plugin->run(&call, error)) {
        char group[256];
        vf_table_describe(call.work->keys, 0, group, sizeof group);
        return *group && vf_fail_at(error, "%s", group);
    }
    if (call.misnamed)
        return vf_fail(error, "the plugin published '%s', which it does not declare",
                       call.misnamed);
    vf_table *routes = vf_table_new();
    vf_column *numbers = vf_table_add(routes, "output", VF_INT);
    for (guint i = 0; i < outputs->len; i++)
        vf_add_int(numbers, (int64_t)g_array_index(outputs, size_t, i));
    g_ptr_array_add(tables, routes);
    const size_t finished = ++run->finished;
    if (run->calls->len > 1 && ranks_self() == 0 && progress_due())
        progress_show(run->one->given->name, "groups", finished,
                      ranks_share(run->calls->len, 0).end);
    return true;
}

static bool collect(const execution *run, const GPtrArray *results, vf_error *error) {
    step *one = run->one;
    for (size_t i = 0; i < one->output_count; i++)
        one->outputs[i].data = dataset_new();
    for (guint index = 0; index < results->len; index++) {
        const GPtrArray *tables = results->pdata[index];
        const vf_column *routes = vf_table_column(tables->pdata[tables->len - 1], 0);
        const vf_table *keys = g_array_index(run->calls, assignment, index).keys;
        for (guint i = 0; i + 1 < tables->len; i++) {
            const int64_t output = vf_get_int(routes, i);
            const vf_output_port *port = &one->plugin->outputs[output];
            if (!check_kind(run->made, port->kind, tables->pdata[i], error) ||
                !dataset_add(one->outputs[output].data, keys, tables->pdata[i], error))
                return vf_fail_at(error, "output '%s'", port->name);
        }
    }
    return true;
}

bool step_execute(const plan *made, step *one, const run_constants *constants, vf_error *error) {
    g_autofree port_table *ports = g_new0(port_table, one->input_count);
    execution run = {.made = made, .one = one, .constants = constants, .ports = ports};
    g_autoptr(GArray) calls =
        ranks_agree(gather_inputs(&run, error), error) ? assign_groups(one, ports, error) : NULL;
    run.calls = calls;
    g_autoptr(GPtrArray) results = calls ? map_tables(calls->len, make_call, &run, error) : NULL;
    const bool ok = ranks_agree(results && collect(&run, results, error), error);
    for (size_t port = 0; port < one->input_count; port++) {
        dataset_free(ports[port].data);
        vf_table_unref(ports[port].joined);
    }
    return ok;
}
