/* The services of vdjflow/call.h and vdjflow/random.h. */
#include "pipeline/call.h"

#include <vdjflow/random.h>
#include <xxhash.h>

#include "pipeline/messages.h"
#include "pipeline/run.h"

static const vf_input_port *find_port(const vf_call *call, const char *name) {
    FOR_EACH_NAMED (port, call->step->plugin->inputs)
        if (strcmp(port->name, name) == 0)
            return port;
    return NULL;
}

bool vf_has(const vf_call *call, const char *name) {
    const vf_input_port *port = find_port(call, name);
    if (!port)
        return vf_count(call, name) > 0;
    const argument *given = section_find(call->step->given, name);
    return given && given->literals->len > 0 &&
           !call->step->disconnected[port - call->step->plugin->inputs];
}

void vf_disconnect(const vf_call *call, const char *port) {
    const vf_input_port *found = find_port(call, port);
    if (found && found->optional && !call->work)
        call->step->disconnected[found - call->step->plugin->inputs] = true;
}

size_t vf_count(const vf_call *call, const char *name) {
    return settings_count(call->step->values, name);
}

int64_t vf_int_at(const vf_call *call, const char *name, size_t index) {
    return settings_at(call->step->values, name, index)->integer;
}

double vf_float_at(const vf_call *call, const char *name, size_t index) {
    return settings_at(call->step->values, name, index)->number;
}

const char *vf_string_at(const vf_call *call, const char *name, size_t index) {
    return settings_at(call->step->values, name, index)->text;
}

int vf_choice_at(const vf_call *call, const char *name, size_t index) {
    return (int)vf_int_at(call, name, index);
}

int64_t vf_int(const vf_call *call, const char *name) { return vf_int_at(call, name, 0); }

double vf_float(const vf_call *call, const char *name) { return vf_float_at(call, name, 0); }

bool vf_bool(const vf_call *call, const char *name) { return vf_int(call, name) != 0; }

const char *vf_string(const vf_call *call, const char *name) { return vf_string_at(call, name, 0); }

int vf_choice(const vf_call *call, const char *name) { return vf_choice_at(call, name, 0); }

/* The groups of a port's table that this call sees. */
typedef struct {
    port_table *table;
    size_t first, count;
} port_view;

static port_view view_port(const vf_call *call, const char *name) {
    const vf_input_port *port = find_port(call, name);
    const size_t index = port ? (size_t)(port - call->step->plugin->inputs) : 0;
    if (!port || !call->ports || !call->ports[index].data)
        return (port_view){0};
    port_table *table = &call->ports[index];
    return port_is_grouped(port) ? (port_view){table, call->work->groups[index], 1}
                                 : (port_view){table, 0, dataset_groups(table->data)};
}

size_t vf_input_groups(const vf_call *call, const char *port) {
    return view_port(call, port).count;
}

const vf_table *vf_input_group(const vf_call *call, const char *port, size_t index) {
    const port_view view = view_port(call, port);
    return index < view.count ? view.table->data->tables->pdata[view.first + index] : NULL;
}

const vf_table *vf_input_keys(const vf_call *call, const char *port, size_t index) {
    const port_view view = view_port(call, port);
    return index < view.count ? view.table->data->keys->pdata[view.first + index] : NULL;
}

const vf_table *vf_input(const vf_call *call, const char *port) {
    const port_view view = view_port(call, port);
    if (!view.table || view.count == 1)
        return vf_input_group(call, port, 0);
    pthread_mutex_lock(&view.table->lock);
    if (!view.table->joined)
        view.table->joined =
            vf_table_concat((const vf_table *const *)view.table->data->tables->pdata, view.count);
    pthread_mutex_unlock(&view.table->lock);
    return view.table->joined;
}

vf_table *vf_steps(const vf_call *call) { return finished_steps(call->made); }

void vf_publish(vf_call *call, const char *output, vf_table *table) {
    for (size_t i = 0; i < call->step->output_count; i++) {
        if (strcmp(call->step->plugin->outputs[i].name, output) == 0) {
            g_ptr_array_add(call->published, table);
            g_array_append_val(call->outputs, i);
            return;
        }
    }
    call->misnamed = g_intern_string(output);
    vf_table_unref(table);
}

static char *speaker(const vf_call *call) {
    char group[256];
    vf_table_describe(call->work->keys, 0, group, sizeof group);
    return *group ? g_strdup_printf("%s [%s]", call->step->given->name, group)
                  : g_strdup(call->step->given->name);
}

void vf_log(const vf_call *call, const char *format, ...) {
    if (!call->work || call->quiet)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *name = speaker(call);
    message_print("%s: %s", name, text);
}

void vf_progress(const vf_call *call, const char *task, size_t done, size_t total) {
    if (!call->work || call->quiet || !progress_due())
        return;
    g_autofree char *name = speaker(call);
    progress_show(name, task, done, total);
}

static pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;

void vf_lock(const vf_call *call) {
    (void)call;
    pthread_mutex_lock(&library_lock);
}

void vf_unlock(const vf_call *call) {
    (void)call;
    pthread_mutex_unlock(&library_lock);
}

vf_simd_level vf_simd(const vf_call *call) { return call->constants->simd; }

vf_rng vf_random_for(const vf_call *call, const vf_table *keys, uint64_t stream) {
    g_autofree char *identity = keys_identity(keys, keys);
    g_autofree char *name =
        g_strdup_printf("%" G_GINT64_FORMAT " %s %" G_GUINT64_FORMAT " %s", call->constants->seed,
                        call->step->given->name, stream, identity);
    vf_rng rng;
    for (size_t i = 0; i < G_N_ELEMENTS(rng.state); i++)
        rng.state[i] = XXH64(name, strlen(name), i);
    return rng;
}

vf_rng vf_random(const vf_call *call, uint64_t stream) {
    return vf_random_for(call, call->work->keys, stream);
}
