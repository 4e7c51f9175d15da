/* Connects ports to outputs, loaders and saved tables, and puts the steps in running order. */
#include <vdjflow/files.h>

#include "files/files.h"
#include "pipeline/plan.h"

typedef struct {
    plan *made;
    step *consumer;
    size_t index; /* of the port */
    const vf_input_port *port;
    const argument *given;
    problems *found;
} inlet;

static void attach(const inlet *in, step *producer, size_t output, const char *path) {
    const source from = {producer, output, g_strdup(path), in->given->where};
    g_array_append_val(in->consumer->sources[in->index], from);
    if (producer)
        producer->outputs[output].consumers++;
}

/* NULL when the step does not exist, or has a problem that was reported with it. */
static step *find_producer(const inlet *in, const char *name) {
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (guint i = 0; i < in->made->steps->len; i++) {
        step *candidate = in->made->steps->pdata[i];
        if (candidate->implicit)
            continue;
        if (strcmp(candidate->given->name, name) == 0)
            return candidate;
        g_ptr_array_add(known, candidate->given->name);
    }
    if (!request_find_step(in->made->wanted, name))
        problems_unknown(in->found, in->given->where, "step", name, known);
    return NULL;
}

/* "STEP" is its first output of the port's kind, and "STEP.TABLE" names one. */
static void connect_reference(const inlet *in, const char *reference) {
    g_auto(GStrv) parts = g_strsplit(reference, ".", 2);
    step *producer = find_producer(in, parts[0] ? parts[0] : "");
    if (!producer)
        return;
    if (in->port->mode == VF_LISTED && !parts[1]) {
        for (size_t i = 0; i < producer->output_count; i++)
            if (!producer->plugin->outputs[i].intermediate)
                attach(in, producer, i, NULL);
        return;
    }
    const char *kind = in->port->kind;
    g_autoptr(GPtrArray) tables = g_ptr_array_new();
    g_autoptr(GString) kinds = g_string_new(NULL);
    for (size_t i = 0; i < producer->output_count; i++) {
        const vf_output_port *output = &producer->plugin->outputs[i];
        g_ptr_array_add(tables, (void *)output->name);
        if (parts[1] && strcmp(parts[1], output->name) != 0)
            continue;
        if (!kind || strcmp(kind, output->kind) == 0) {
            attach(in, producer, i, NULL);
            return;
        }
        g_string_append_printf(kinds, "%s%s", kinds->len > 0 ? ", " : "", output->kind);
    }
    if (kinds->len == 0)
        problems_unknown(in->found, in->given->where, "table", parts[1], tables);
    else
        problems_add(in->found, in->given->where, "'%s' needs a table of kind %s, but @%s gives %s",
                     in->port->name, kind, reference, kinds->str);
}

/* A plugin that failed to load may be the one that reads such files. */
static bool kind_is_lost(const inlet *in) {
    const registry *plugins = in->made->plugins;
    return plugins->failures->len > 0 && in->port->kind &&
           !registry_kind(plugins, in->port->kind) && !registry_loader(plugins, in->port->kind);
}

/* False when the value is left for the kind's loader. */
static bool connect_saved(const inlet *in, const char *value, bool has_loader) {
    g_autofree char *path = resolve_path(in->given, value);
    const bool exists = g_file_test(path, G_FILE_TEST_EXISTS);
    if (!exists && request_find_step(in->made->wanted, value))
        problems_add(in->found, in->given->where,
                     "'%s': there is no file %s; did you mean \"@%s\"?", in->port->name, path,
                     value);
    else if (exists && !vf_table_is_saved(path) && kind_is_lost(in))
        problems_add(in->found, in->given->where,
                     "'%s': no plugin that loaded knows tables of kind %s, so %s cannot be read",
                     in->port->name, in->port->kind, path);
    else if (exists && (!has_loader || vf_table_is_saved(path)))
        attach(in, NULL, 0, path);
    else if (has_loader)
        return false;
    else
        problems_add(in->found, in->given->where, "'%s': there is no file %s", in->port->name,
                     path);
    return true;
}

static void connect_loader(const inlet *in, const vf_plugin *loader, const GPtrArray *values,
                           const char *suffix) {
    g_autofree char *name =
        g_strconcat(in->consumer->given->name, ".", in->port->name, suffix, NULL);
    section *given = request_add_step(in->made->wanted, name, in->given->where);
    argument *paths =
        section_set(given, loader->loader_setting, in->given->where, in->given->folder);
    for (guint i = 0; i < values->len; i++)
        argument_add(paths, LITERAL_STRING, values->pdata[i]);
    step *producer = plan_add_step(in->made, given, loader, in->found);
    producer->implicit = true;
    attach(in, producer, 0, NULL);
}

/* A port that takes any kind reads a run's STEP.TABLE folder through the loader of its kind. */
static bool connect_folder(const inlet *in, const char *value, guint position) {
    g_autofree char *folder = resolve_path(in->given, value);
    g_autofree char *index = g_build_filename(folder, VF_FOLDER_INDEX, NULL);
    g_autofree char *kind = in->port->kind ? NULL : saved_kind(index);
    const vf_plugin *loader = registry_loader(in->made->plugins, kind);
    g_autofree char *suffix = g_strdup_printf(".%u", position + 1);
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    g_ptr_array_add(values, (void *)value);
    if (loader)
        connect_loader(in, loader, values, suffix);
    return loader != NULL;
}

static void connect_port(const inlet *in) {
    const vf_plugin *loader = registry_loader(in->made->plugins, in->port->kind);
    g_autoptr(GPtrArray) to_load = g_ptr_array_new();
    for (guint i = 0; i < in->given->literals->len; i++) {
        const literal *value = argument_at(in->given, i);
        if (value->type != LITERAL_STRING && value->type != LITERAL_WORD)
            problems_add(in->found, in->given->where, "'%s' must be a path or \"@STEP\"",
                         in->port->name);
        else if (value->text[0] == '@')
            connect_reference(in, value->text + 1);
        else if (!connect_folder(in, value->text, i) &&
                 !connect_saved(in, value->text, loader != NULL))
            g_ptr_array_add(to_load, value->text);
    }
    if (loader && to_load->len > 0)
        connect_loader(in, loader, to_load, NULL);
}

typedef struct {
    GPtrArray *order;
    GPtrArray *path; /* the steps being visited */
    problems *found;
} sorting;

static void report_cycle(const sorting *sort, guint start, const char *where) {
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = start; i < sort->path->len; i++)
        g_string_append_printf(names, "%s needs ", ((step *)sort->path->pdata[i])->given->name);
    problems_add(sort->found, where, "these steps form a cycle: %s%s", names->str,
                 ((step *)sort->path->pdata[start])->given->name);
}

static void visit(sorting *sort, step *one) {
    if (g_ptr_array_find(sort->order, one, NULL))
        return;
    g_ptr_array_add(sort->path, one);
    FOR_EACH_SOURCE (from, one) {
        guint start = 0;
        if (g_ptr_array_find(sort->path, from->producer, &start))
            report_cycle(sort, start, from->where);
        else if (from->producer)
            visit(sort, from->producer);
    }
    g_ptr_array_remove_index(sort->path, sort->path->len - 1);
    g_ptr_array_add(sort->order, one);
}

void plan_wire(plan *made, problems *found) {
    for (guint i = 0; i < made->steps->len; i++) {
        step *consumer = made->steps->pdata[i];
        for (size_t index = 0; index < consumer->input_count; index++) {
            const vf_input_port *port = &consumer->plugin->inputs[index];
            const argument *given = section_find(consumer->given, port->name);
            if (given && given->literals->len > 0)
                connect_port(&(inlet){made, consumer, index, port, given, found});
            else if (!port->optional)
                problems_add(found, consumer->given->where, "'%s' needs the input '%s': %s",
                             consumer->given->name, port->name,
                             port->help ? port->help : "a table");
        }
    }
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    for (guint i = 0; i < made->steps->len; i++)
        visit(&(sorting){order, path, found}, made->steps->pdata[i]);
    for (guint i = 0; i < order->len; i++)
        made->steps->pdata[i] = order->pdata[i];
}
