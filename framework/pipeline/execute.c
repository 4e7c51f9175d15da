/* One step: makes a call per group, or takes it from the cache, and collects what they publish. */
#include <stdatomic.h>

#include "cache/entries.h"
#include "cache/journal.h"
#include "cache/workspace.h"
#include "parallel/map.h"
#include "parallel/pool.h"
#include "parallel/ranks.h"
#include "pipeline/messages.h"
#include "pipeline/run.h"

typedef struct {
    const plan *made;
    step *one;
    const run_constants *constants;
    port_table *ports;
    GArray *calls;
    char *cache;  /* the step's folder of entries; NULL when its calls are not cached */
    digest *keys; /* of each call */
    atomic_size_t finished;
    atomic_int reused;
} execution;

static const assignment *call_at(const execution *run, size_t index) {
    return &g_array_index(run->calls, assignment, index);
}

typedef struct {
    const dataset *set;
    digest *digests; /* of each group's keys and rows */
} hashing;

static void hash_group(void *context, vf_item item) {
    const hashing *work = context;
    work->digests[2 * item.index] = digest_table(work->set->keys->pdata[item.index]);
    work->digests[2 * item.index + 1] = digest_table(work->set->tables->pdata[item.index]);
}

/* Folds each port's content into the calls' keys, which start as the step's recipe. */
static void make_keys(execution *run) {
    run->keys = g_new(digest, run->calls->len);
    for (guint i = 0; i < run->calls->len; i++)
        run->keys[i] = run->one->state.recipe;
    for (size_t port = 0; port < run->one->input_count; port++) {
        const dataset *set = run->ports[port].data;
        const size_t groups = set ? dataset_groups(set) : 0;
        g_autofree digest *digests = g_new(digest, 2 * groups + 1);
        pool_for(groups, hash_group, &(hashing){set, digests});
        const digest whole = digest_bytes(digests, 2 * groups * sizeof *digests);
        const bool grouped = set && port_is_grouped(&run->one->plugin->inputs[port]);
        for (guint i = 0; i < run->calls->len; i++) {
            const digest *own = &digests[2 * call_at(run, i)->groups[port]];
            const digest parts[] = {run->keys[i], set ? (grouped ? own[0] : whole) : (digest){""},
                                    grouped ? own[1] : (digest){""}};
            run->keys[i] = digest_bytes(parts, sizeof parts);
        }
    }
}

/* The published tables, followed by one that holds the number of each one's output. */
static bool call_plugin(const execution *run, size_t index, GPtrArray *tables, vf_error *error) {
    g_autoptr(GArray) outputs = g_array_new(FALSE, FALSE, sizeof(size_t));
    vf_call call = {.made = run->made,
                    .step = run->one,
                    .constants = run->constants,
                    .ports = run->ports,
                    .work = call_at(run, index),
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
    return true;
}

/* A step's only call is made by every rank together, so they agree on each turn. */
static bool unanimous(const execution *run, bool own) {
    return run->calls->len == 1 ? ranks_minimum(own) : own;
}

static bool make_call(void *context, vf_item item, GPtrArray *tables, vf_error *error) {
    execution *run = context;
    const bool speaks = run->calls->len > 1 || ranks_self() == 0;
    const digest *key = run->cache ? &run->keys[item.index] : NULL;
    if (key && unanimous(run, entry_load(run->cache, key, tables))) {
        run->reused += speaks;
    } else {
        g_ptr_array_set_size(tables, 0);
        const gint64 start = g_get_monotonic_time();
        const bool ok = call_plugin(run, item.index, tables, error);
        /* A key does not cover files that the call chose to read. */
        const bool stored = key && unanimous(run, ok && journal_is_empty()) && speaks;
        if (!ok || (stored && !entry_store(run->cache, key, tables, seconds_since(start), error)))
            return false;
    }
    const size_t finished = ++run->finished;
    if (run->calls->len > 1 && ranks_self() == 0 && progress_due())
        progress_show(run->one->given->name, "groups",
                      MIN(finished * ranks_count(), run->calls->len), run->calls->len);
    return true;
}

static bool collect(const execution *run, const GPtrArray *results, vf_error *error) {
    step *one = run->one;
    for (size_t i = 0; i < one->output_count; i++)
        one->outputs[i].data = dataset_new();
    for (guint index = 0; index < results->len; index++) {
        const GPtrArray *tables = results->pdata[index];
        const vf_column *routes = vf_table_column(tables->pdata[tables->len - 1], 0);
        for (guint i = 0; i + 1 < tables->len; i++) {
            const int64_t output = vf_get_int(routes, i);
            const vf_output_port *port = &one->plugin->outputs[output];
            if (!check_kind(run->made, port->kind, tables->pdata[i], error) ||
                !dataset_add(one->outputs[output].data, call_at(run, index)->keys, tables->pdata[i],
                             error))
                return vf_fail_at(error, "output '%s'", port->name);
        }
    }
    for (size_t i = 0; i < one->output_count; i++)
        dataset_settle(one->outputs[i].data);
    return true;
}

/* Each call's input rows, by which the calls are shared among ranks. */
static size_t *weigh_calls(const execution *run) {
    size_t *weights = g_new0(size_t, run->calls->len);
    for (size_t port = 0; port < run->one->input_count; port++) {
        const dataset *set = run->ports[port].data;
        for (guint i = 0;
             set && port_is_grouped(&run->one->plugin->inputs[port]) && i < run->calls->len; i++)
            weights[i] += vf_table_rows(set->tables->pdata[call_at(run, i)->groups[port]]);
    }
    return weights;
}

static bool make_calls(execution *run, vf_error *error) {
    step_state *state = &run->one->state;
    if (*state->recipe.hex) {
        run->cache = workspace_path(run->made->output, WORKSPACE_CACHE, run->one->given->name);
        make_keys(run);
    }
    g_autofree size_t *weights = weigh_calls(run);
    g_autoptr(GPtrArray) results = map_tables(run->calls->len, weights, make_call, run, error);
    if (!ranks_agree(results && collect(run, results, error), error))
        return false;
    state->calls = run->calls->len;
    state->reused_calls = (size_t)ranks_total(run->reused);
    if (run->cache && ranks_self() == 0)
        entries_keep(run->cache, run->keys, run->calls->len);
    return true;
}

bool step_execute(const plan *made, step *one, const run_constants *constants, vf_error *error) {
    g_autofree port_table *ports = g_new0(port_table, one->input_count);
    g_autoptr(GArray) calls = ranks_agree(ports_gather(made, one, ports, error), error)
                                  ? assign_groups(one, ports, error)
                                  : NULL;
    execution run = {
        .made = made, .one = one, .constants = constants, .ports = ports, .calls = calls};
    const bool ok = calls && make_calls(&run, error);
    for (size_t port = 0; port < one->input_count; port++) {
        dataset_free(ports[port].data);
        vf_table_unref(ports[port].joined);
    }
    g_free(run.cache);
    g_free(run.keys);
    return ok;
}
