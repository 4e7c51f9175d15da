#include "network/lib/graph.h"

uint32_t *graph_unmarked(const graph *g) {
    const size_t bytes = ((size_t)g->nodes + 1) * sizeof(uint32_t);
    return memset(g_malloc(bytes), 0xFF, bytes);
}

uint32_t graph_search(const graph *g, uint32_t source, uint32_t *depths, uint32_t *order) {
    enum { AHEAD = 4 };
    uint32_t count = 1;
    order[0] = source;
    depths[source] = 0;
    for (uint32_t next = 0; next < count; next++) {
        if (next + 2 * AHEAD < count) {
            __builtin_prefetch(&g->starts[order[next + 2 * AHEAD]]);
            __builtin_prefetch(&g->neighbours[g->starts[order[next + AHEAD]]]);
        }
        const uint32_t depth = depths[order[next]] + 1;
        FOR_EACH_NEIGHBOUR (other, g, order[next]) {
            const uint32_t node = *other, known = depths[node];
            order[count] = node;
            count += known == NO_NODE;
            depths[node] = MIN(known, depth);
        }
    }
    return count;
}

static graph *find_components(graph *g) {
    g_autofree uint32_t *depths = graph_unmarked(g);
    g_autofree uint32_t *order = graph_unmarked(g);
    g->component = graph_unmarked(g);
    g->sizes = graph_unmarked(g);
    for (uint32_t node = 0; node < g->nodes; node++) {
        if (depths[node] != NO_NODE)
            continue;
        const uint32_t size = g->sizes[g->components] = graph_search(g, node, depths, order);
        for (uint32_t i = 0; i < size; i++)
            g->component[order[i]] = g->components;
        g->components++;
    }
    return g;
}

static graph *graph_new(size_t nodes, size_t ends) {
    graph *g = g_new0(graph, 1);
    g->nodes = (uint32_t)nodes;
    g->starts = g_new0(size_t, nodes + 2);
    g->neighbours = g_new(uint32_t, ends + 1);
    return g;
}

graph *graph_subgraph(const graph *g, const uint32_t *nodes, uint32_t count) {
    g_autofree uint32_t *places = graph_unmarked(g);
    size_t ends = 0, filled = 0;
    for (uint32_t i = 0; i < count; i++) {
        places[nodes[i]] = i;
        ends += graph_degree(g, nodes[i]);
    }
    graph *part = graph_new(count, ends);
    for (uint32_t i = 0; i < count; i++) {
        FOR_EACH_NEIGHBOUR (other, g, nodes[i])
            if (places[*other] != NO_NODE)
                part->neighbours[filled++] = places[*other];
        part->starts[i + 1] = filled;
    }
    return find_components(part);
}

/* The row of `ids` that each end names, sources first. Ids that are their own rows need no search.
 */
static uint32_t *resolve_ends(const vf_table *nodes, const vf_table *edges, vf_error *error) {
    vf_auto(vf_column) ids = vf_table_require(nodes, "node", VF_INT, error);
    const size_t count = vf_table_rows(nodes), links = vf_table_rows(edges);
    size_t plain = 0;
    while (ids && plain < count && vf_get_int(ids, plain) == (int64_t)plain)
        plain++;
    g_autoptr(GHashTable) rows = g_hash_table_new(NULL, NULL);
    char place[1024];
    for (size_t row = plain; ids && row < count; row++) {
        const int64_t id = vf_get_int(ids, row);
        if ((id >= 0 && (size_t)id < plain) ||
            !g_hash_table_insert(rows, GSIZE_TO_POINTER(id), GSIZE_TO_POINTER(row + 1))) {
            vf_error_set(error, "%s: an earlier row has this node's number",
                         vf_table_locate(nodes, row, place, sizeof place));
            return NULL;
        }
    }
    g_autofree uint32_t *ends = ids ? g_new0(uint32_t, 2 * links + 1) : NULL;
    for (size_t side = 0; ends && side < 2; side++) {
        vf_auto(vf_column) column =
            vf_table_require(edges, side == 0 ? "source" : "target", VF_INT, error);
        if (!column)
            return NULL;
        for (size_t link = 0; link < links; link++) {
            const int64_t id = vf_get_int(column, link);
            const size_t row =
                id >= 0 && (size_t)id < plain
                    ? (size_t)id + 1
                    : GPOINTER_TO_SIZE(g_hash_table_lookup(rows, GSIZE_TO_POINTER(id)));
            if (row == 0 || vf_is_null(column, link)) {
                vf_error_set(error, "%s: this edge names a node that 'nodes' lacks",
                             vf_table_locate(edges, link, place, sizeof place));
                return NULL;
            }
            ends[side * links + link] = (uint32_t)(row - 1);
        }
    }
    return g_steal_pointer(&ends);
}

static bool check_simple(const graph *g, vf_error *error) {
    g_autofree uint32_t *seen_from = graph_unmarked(g);
    for (uint32_t node = 0; node < g->nodes; node++) {
        FOR_EACH_NEIGHBOUR (other, g, node) {
            if (seen_from[*other] == node)
                return vf_fail(
                    error, "'edges' joins the nodes in rows %u and %u twice, or a node to itself",
                    node + 1, *other + 1);
            seen_from[*other] = node;
        }
    }
    return true;
}

graph *graph_from_tables(const vf_table *nodes, const vf_table *edges, vf_error *error) {
    g_autofree uint32_t *ends = resolve_ends(nodes, edges, error);
    if (!ends)
        return NULL;
    const size_t links = vf_table_rows(edges);
    g_autoptr(graph) g = graph_new(vf_table_rows(nodes), 2 * links);
    for (size_t i = 0; i < 2 * links; i++)
        g->starts[ends[i] + 2]++;
    for (size_t node = 0; node < g->nodes; node++)
        g->starts[node + 2] += g->starts[node + 1];
    for (size_t i = 0; i < 2 * links; i++)
        g->neighbours[g->starts[ends[i] + 1]++] = ends[i < links ? i + links : i - links];
    return check_simple(g, error) ? find_components(g_steal_pointer(&g)) : NULL;
}

void graph_free(graph *g) {
    if (!g)
        return;
    g_free(g->starts);
    g_free(g->neighbours);
    g_free(g->component);
    g_free(g->sizes);
    g_free(g);
}
