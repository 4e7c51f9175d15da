/* The robustness plugin: a network's measures after some of its clones are removed. */
#include <math.h>
#include <vdjflow/vdjflow.h>

#include "lib/columns.h"
#include "network/lib/bootstrap.h"
#include "network/lib/measures.h"
#include "network/robustness/public_clones.h"

typedef enum {
    REMOVE_NONE,
    REMOVE_PUBLIC,
    REMOVE_RANDOM,
    REMOVE_MATCHED,
    REMOVE_FRACTION
} removal_kind;
static const char *const REMOVALS[] = {"none", "public", "random", "degree_matched", "fraction"};

typedef struct {
    size_t group;
    removal_kind kind;
    uint32_t size; /* nodes to remove */
    int64_t repeat;
    uint64_t stream;
} removal;

typedef struct {
    const vf_call *call;
    GPtrArray *graphs;
    GArray *removals;
    const bool **shared; /* for each group */
} experiment;

static void sort_by_degree(const graph *g, uint32_t *nodes) {
    g_autofree uint32_t *places = g_new0(uint32_t, (size_t)g->nodes + 1);
    for (uint32_t node = 0; node < g->nodes; node++)
        places[graph_degree(g, node) + 1]++;
    for (uint32_t degree = 1; degree < g->nodes; degree++)
        places[degree] += places[degree - 1];
    for (uint32_t node = 0; node < g->nodes; node++)
        nodes[places[graph_degree(g, node)]++] = node;
}

/* For a matched removal, as many nodes of each degree as are public. */
static void choose_removed(const graph *g, const bool *shared, const removal *how, vf_rng *rng,
                           bool *removed) {
    g_autofree uint32_t *nodes = graph_unmarked(g);
    for (uint32_t node = 0; node < g->nodes; node++) {
        nodes[node] = node;
        removed[node] = how->kind == REMOVE_PUBLIC && shared[node];
    }
    if (how->kind == REMOVE_MATCHED)
        sort_by_degree(g, nodes);
    for (uint32_t begin = 0, end = 0; how->kind > REMOVE_PUBLIC && begin < g->nodes; begin = end) {
        uint32_t matched = 0;
        while (end < g->nodes && (how->kind != REMOVE_MATCHED ||
                                  graph_degree(g, nodes[end]) == graph_degree(g, nodes[begin])))
            matched += shared[nodes[end++]];
        const uint32_t take = how->kind == REMOVE_MATCHED ? matched : how->size;
        vf_rng_sample(rng, nodes + begin, end - begin, take);
        for (uint32_t i = 0; i < take; i++)
            removed[nodes[begin + i]] = true;
    }
}

static void add_fit(const experiment *work, const graph *g, uint64_t stream, vf_table *row) {
    g_autofree double *degrees = g_new(double, g->nodes + 1);
    for (uint32_t node = 0; node < g->nodes; node++)
        degrees[node] = graph_degree(g, node);
    g_autoptr(GArray) bins = degree_histogram(degrees, g->nodes);
    const tail_fit fit = fit_tail(bins, TAIL_POWER_LAW, 0);
    const double p = bootstrap_p_value(work->call, bins, &fit, false,
                                       (size_t)vf_int(work->call, "simulations"), stream);
    row_add_floats(row, (const char *const[]){"alpha", "xmin", "tail", "bootstrap_p", NULL},
                   (const double[]){fit.parameter, fit.xmin, fit.tail, p});
    vf_add_string(vf_table_add(row, "favoured", VF_TEXT),
                  TAIL_NAMES[compare_tails(bins, fit.xmin).favoured]);
}

static vf_table *run_removal(void *context, vf_item item, vf_error *error) {
    const experiment *work = context;
    const removal *how = &g_array_index(work->removals, removal, item.index);
    const graph *g = work->graphs->pdata[how->group];
    const vf_table *keys = vf_input_keys(work->call, "nodes", how->group);
    vf_rng rng = vf_random_for(work->call, keys, how->stream);
    g_autofree bool *removed = g_new0(bool, g->nodes + 1);
    g_autofree uint32_t *kept = graph_unmarked(g);
    choose_removed(g, work->shared[how->group], how, &rng, removed);
    uint32_t count = 0;
    for (uint32_t node = 0; node < g->nodes; node++)
        if (!removed[node])
            kept[count++] = node;
    g_autoptr(graph) rest = graph_subgraph(g, kept, count);
    vf_auto(vf_table) row = vf_table_new();
    vf_add_string(vf_table_add(row, "removal", VF_TEXT), REMOVALS[how->kind]);
    vf_add_int(vf_table_add(row, "repeat", VF_INT), how->repeat);
    vf_add_int(vf_table_add(row, "removed", VF_INT), g->nodes - count);
    vf_add_float(vf_table_add(row, "fraction", VF_FLOAT),
                 g->nodes > 0 ? (double)(g->nodes - count) / g->nodes : NAN);
    if (!measures_compute(work->call, rest, measures_wanted(work->call),
                          &(measure_output){.summary = row}, error))
        return NULL;
    add_fit(work, rest, vf_rng_bits(&rng), row);
    vf_table_set_group(row, keys, 0);
    vf_progress(work->call, "removals", item.index + 1, work->removals->len);
    return g_steal_pointer(&row);
}

static void add_removals(experiment *work, size_t group, removal_kind kind, uint32_t size) {
    const int64_t repeats = kind > REMOVE_PUBLIC ? vf_int(work->call, "repeats") : 1;
    for (int64_t repeat = 1; repeat <= repeats; repeat++)
        g_array_append_vals(work->removals,
                            &(removal){group, kind, size, repeat,
                                       (uint64_t)size << 32 | (uint64_t)repeat << 4 | kind},
                            1);
}

static void plan_group(experiment *work, size_t group) {
    const graph *g = work->graphs->pdata[group];
    uint32_t shared = 0;
    for (uint32_t node = 0; node < g->nodes; node++)
        shared += work->shared[group][node];
    char name[256];
    vf_table_describe(vf_input_keys(work->call, "nodes", group), 0, name, sizeof name);
    vf_log(work->call, "%s%s%u of %u clones are public", name, *name ? ": " : "", shared, g->nodes);
    for (removal_kind kind = REMOVE_NONE; kind <= (shared > 0 ? REMOVE_MATCHED : REMOVE_NONE);
         kind++)
        add_removals(work, group, kind, shared);
    for (size_t i = 0; i < vf_count(work->call, "fractions"); i++)
        add_removals(work, group, REMOVE_FRACTION,
                     (uint32_t)llround(vf_float_at(work->call, "fractions", i) * g->nodes));
}

static graph *graph_of_group(const vf_call *call, size_t group, vf_error *error) {
    char name[1024], other[1024];
    vf_table_describe(vf_input_keys(call, "nodes", group), 0, name, sizeof name);
    for (size_t i = 0, count = vf_input_groups(call, "edges"); i < count; i++)
        if (strcmp(name, vf_table_describe(vf_input_keys(call, "edges", (group + i) % count), 0,
                                           other, sizeof other)) == 0)
            return graph_from_tables(vf_input_group(call, "nodes", group),
                                     vf_input_group(call, "edges", (group + i) % count), error);
    vf_error_set(error, "the input 'edges' has nothing for %s", name);
    return NULL;
}

static void free_graph(void *g) { graph_free(g); }

static bool run(vf_call *call, vf_error *error) {
    const size_t groups = vf_input_groups(call, "nodes");
    g_autofree bool *marks = public_clones(call, error);
    g_autofree const bool **shared = g_new(const bool *, groups + 1);
    g_autoptr(GPtrArray) graphs = g_ptr_array_new_with_free_func(free_graph);
    g_autoptr(GArray) removals = g_array_new(FALSE, FALSE, sizeof(removal));
    experiment work = {call, graphs, removals, shared};
    shared[0] = marks;
    for (size_t group = 0; marks && group < groups; group++) {
        graph *g = graph_of_group(call, group, error);
        if (!g)
            return false;
        g_ptr_array_add(graphs, g);
        shared[group + 1] = shared[group] + g->nodes;
        plan_group(&work, group);
    }
    vf_table *rows = marks ? vf_map_concat(call, removals->len, run_removal, &work, error) : NULL;
    if (rows)
        vf_publish(call, "removals", rows);
    return rows != NULL;
}

const vf_plugin vdjflow_plugin = {
    .abi_version = VF_ABI_VERSION,
    .name = "robustness",
    .summary = "Remove public clones, or as many others, and measure what is left",
    .inputs = (const vf_input_port[]){{"nodes", "nodes", VF_WHOLE, .help = "of every sample"},
                                      {"edges", "edges", VF_WHOLE, .help = "of every sample"},
                                      {0}},
    .outputs =
        (const vf_output_port[]){
            {"removals", "removals",
             "a row per removal: its kind and size, the network's measures, and the power-law fit"},
            {0}},
    .settings =
        (const vf_setting[]){
            {"cohort", VF_SETTING_STRING,
             .help =
                 "the column within which clones are public; by default cohort, or all samples"},
            {"subject", VF_SETTING_STRING,
             .help = "the column of subjects; by default subject_id, or sample_id"},
            {"column", VF_SETTING_STRING,
             .help = "the column of clones; by default junction_aa, or junction"},
            {"fractions", VF_SETTING_FLOAT, .list = true, .max = 1,
             .help = "also remove these parts of the nodes at random"},
            {"repeats", VF_SETTING_INT, "20", .min = 1, .max = 100000,
             .help = "of each random removal"},
            {"simulations", VF_SETTING_INT, "100", .max = 1e7,
             .help = "for bootstrap_p; 0 for none"},
            {"measures", VF_SETTING_CHOICE, "degree,component,coreness,transitivity,assortativity",
             .list = true, .choices = MEASURE_NAMES, .help = "as in centrality"},
            {0}},
    .run = run,
};
