/* An undirected graph without loops or repeated edges, as adjacency arrays. */
#ifndef NETWORK_GRAPH_H
#define NETWORK_GRAPH_H

#include <glib.h>
#include <vdjflow/table.h>

#define NO_NODE UINT32_MAX

typedef struct {
    uint32_t nodes;
    size_t *starts; /* of each node's neighbours, and one more */
    uint32_t *neighbours;

    /* Components are numbered in order of their first node. */
    uint32_t components;
    uint32_t *component, *sizes;
} graph;

/* Node i is row i of `nodes`; edges refer to its `node` column. Loops and repeats are an error. */
graph *graph_from_tables(const vf_table *nodes, const vf_table *edges, vf_error *error);

/* The graph on `count` of the nodes, in the order given. */
graph *graph_subgraph(const graph *g, const uint32_t *nodes, uint32_t count);

void graph_free(graph *g);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(graph, graph_free)

static inline size_t graph_edges(const graph *g) { return g->starts[g->nodes] / 2; }
static inline uint32_t graph_degree(const graph *g, uint32_t node) {
    return (uint32_t)(g->starts[node + 1] - g->starts[node]);
}

#define FOR_EACH_NEIGHBOUR(other, g, node)                                                         \
    for (const uint32_t *(other) = (g)->neighbours + (g)->starts[node],                            \
                        *end_ = (g)->neighbours + (g)->starts[(node) + 1];                         \
         (other) < end_; (other)++)

/* Breadth-first search. depths[] must be NO_NODE over the source's component. Returns how many
 * nodes it put in `order`, which needs room for one more. */
uint32_t graph_search(const graph *g, uint32_t source, uint32_t *depths, uint32_t *order);

/* An array of NO_NODE, a place for each node. The caller frees it. */
uint32_t *graph_unmarked(const graph *g);

#endif
