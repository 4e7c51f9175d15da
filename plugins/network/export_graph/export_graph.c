/* The export_graph plugin: a network as a file for Gephi, Cytoscape, igraph or NetworkX. */
#include <vdjflow/vdjflow.h>

#include "lib/columns.h"
#include "network/export_graph/formats.h"
#include "network/lib/backend.h"

typedef enum { FORMAT_GRAPHML, FORMAT_GML } graph_format;
static const char *const FORMATS[] = {"graphml", "gml", NULL};

/* Kamada-Kawai holds the distances of all pairs. */
enum { MOST_KAMADA_KAWAI_NODES = 5000 };

/* The nodes of the largest component that are nearest to its best-connected one. Returns their
 * number. */
static uint32_t choose_largest(const graph *g, uint32_t most, uint32_t *nodes) {
    uint32_t hub = 0;
    for (uint32_t node = 1; node < g->nodes; node++) {
        const uint32_t size = g->sizes[g->component[node]], best = g->sizes[g->component[hub]];
        if (size > best || (g->component[node] == g->component[hub] &&
                            graph_degree(g, node) > graph_degree(g, hub)))
            hub = node;
    }
    g_autofree uint32_t *depths = graph_unmarked(g);
    const uint32_t size = g->nodes > 0 ? graph_search(g, hub, depths, nodes) : 0;
    return MIN(size, most);
}

static vf_table *edges_among(const vf_table *edges, const vf_table *nodes) {
    g_autoptr(GHashTable) kept = g_hash_table_new(NULL, NULL);
    for (size_t row = 0; row < vf_table_rows(nodes); row++)
        g_hash_table_add(kept, GSIZE_TO_POINTER(vf_get_int(vf_table_find(nodes, "node"), row)));
    const vf_column *sources = vf_table_find(edges, "source"),
                    *targets = vf_table_find(edges, "target");
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t row = 0; row < vf_table_rows(edges); row++)
        if (g_hash_table_contains(kept, GSIZE_TO_POINTER(vf_get_int(sources, row))) &&
            g_hash_table_contains(kept, GSIZE_TO_POINTER(vf_get_int(targets, row))))
            g_array_append_val(rows, row);
    return vf_table_take(edges, (const uint32_t *)rows->data, rows->len);
}

/* A copy in which the named columns, which the graph has checked, are integers. */
static vf_table *with_numbers(const vf_table *table, const char *const *names) {
    vf_table *copy = vf_table_copy(table);
    for (size_t unused = 0; *names; names++)
        vf_table_set(copy, *names, VF_DATA,
                     vf_column_cast(vf_table_find(table, *names), VF_INT, &unused));
    return copy;
}

/* A row for each edge, and one for each node with itself. */
static vf_table *drawing_of(const graph *g, const double *points) {
    static const char *const names[] = {"x", "y", "to_x", "to_y"};
    vf_table *table = vf_table_new();
    vf_column *columns[G_N_ELEMENTS(names)];
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        columns[i] = vf_table_add(table, names[i], VF_FLOAT);
    vf_column *degrees = vf_table_add(table, "degree", VF_INT);
    for (uint32_t node = 0; node < g->nodes; node++) {
        for (size_t at = g->starts[node]; at <= g->starts[node + 1]; at++) {
            const uint32_t other = at < g->starts[node + 1] ? g->neighbours[at] : node;
            for (size_t i = 0; other >= node && i < G_N_ELEMENTS(names); i++)
                vf_add_float(columns[i], points[i % 2 * g->nodes + (i < 2 ? node : other)]);
            if (other >= node)
                add_int_if(degrees, other == node, graph_degree(g, node));
        }
    }
    return table;
}

static bool lay_out(vf_call *call, const graph *g, vf_table *nodes, vf_error *error) {
    const layout_method method = (layout_method)vf_choice(call, "layout");
    if (method == LAYOUT_NONE)
        return true;
    if (method == LAYOUT_KAMADA_KAWAI && g->nodes > MOST_KAMADA_KAWAI_NODES)
        return vf_fail(error,
                       "Kamada-Kawai takes up to %d nodes, and there are %u; set 'largest', or "
                       "choose fruchterman_reingold",
                       MOST_KAMADA_KAWAI_NODES, g->nodes);
    g_autofree double *points = g_new(double, 2 * (size_t)g->nodes + 1);
    vf_rng rng = vf_random(call, 0);
    if (!backend_layout(call, g, method, vf_rng_bits(&rng), points, error))
        return false;
    vf_add_floats(vf_table_add(nodes, "x", VF_FLOAT), points, g->nodes);
    vf_add_floats(vf_table_add(nodes, "y", VF_FLOAT), points + g->nodes, g->nodes);
    vf_publish(call, "drawing", drawing_of(g, points));
    return true;
}

static bool export(vf_call *call, const graph *g, vf_table *nodes, const vf_table *edges,
                   vf_error *error) {
    if (!lay_out(call, g, nodes, error))
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    (vf_choice(call, "format") == FORMAT_GML ? write_gml : write_graphml)(call, text, nodes, edges);
    vf_table *file = vf_table_new();
    vf_add_string(vf_table_add(file, "name", VF_TEXT), FORMATS[vf_choice(call, "format")]);
    vf_add_text(vf_table_add(file, "content", VF_TEXT), (vf_text){text->str, text->len});
    vf_publish(call, "files", file);
    return true;
}

static bool run(vf_call *call, vf_error *error) {
    g_autoptr(graph) g = graph_from_tables(vf_input(call, "nodes"), vf_input(call, "edges"), error);
    if (!g)
        return false;
    vf_auto(vf_table) nodes =
        with_numbers(vf_input(call, "nodes"), (const char *const[]){"node", NULL});
    vf_auto(vf_table) edges =
        with_numbers(vf_input(call, "edges"), (const char *const[]){"source", "target", NULL});
    if (!vf_has(call, "largest"))
        return export(call, g, nodes, edges, error);
    g_autofree uint32_t *rows = graph_unmarked(g);
    const uint32_t count = choose_largest(g, (uint32_t)vf_int(call, "largest"), rows);
    g_autoptr(graph) part = graph_subgraph(g, rows, count);
    vf_auto(vf_table) part_nodes = vf_table_take(nodes, rows, count);
    vf_auto(vf_table) part_edges = edges_among(edges, part_nodes);
    return export(call, part, part_nodes, part_edges, error);
}

const vf_plugin vdjflow_plugin = {
    .abi_version = VF_ABI_VERSION,
    .name = "export_graph",
    .summary = "Write networks as GraphML or GML, with their nodes' columns",
    .inputs =
        (const vf_input_port[]){
            {"nodes", "nodes", VF_PER_GROUP, .help = "every column becomes an attribute"},
            {"edges", "edges", VF_PER_GROUP, .help = "source and target; each pair once"},
            {0}},
    .outputs =
        (const vf_output_port[]){{"files", VF_KIND_FILES, "STEP.KEY.graphml or STEP.KEY.gml"},
                                 {"drawing", "drawing",
                                  "with a layout: the points and lines, for report",
                                  .intermediate = true},
                                 {0}},
    .settings =
        (const vf_setting[]){
            {"format", VF_SETTING_CHOICE, "graphml", .choices = FORMATS,
             .help = "Gephi, Cytoscape, igraph and NetworkX read both"},
            {"layout", VF_SETTING_CHOICE, "none",
             .choices = (const char *const[]){"none", "fruchterman_reingold", "kamada_kawai", NULL},
             .help = "adds x and y"},
            {"largest", VF_SETTING_INT, .min = 1, .max = 1e9,
             .help =
                 "only the largest component, and of that at most this many nodes, around its hub"},
            {0}},
    .run = run,
};
