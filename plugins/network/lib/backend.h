/* All that is asked of igraph. Each call holds the host's lock, since igraph 0.10 is not
 * thread-safe, and this file alone knows how 0.10 and 1.0 differ. Arrays have a place for each
 * node. */
#ifndef NETWORK_BACKEND_H
#define NETWORK_BACKEND_H

#include <vdjflow/call.h>

#include "network/lib/graph.h"

bool backend_pagerank(const vf_call *call, const graph *g, double damping, double *ranks,
                      vf_error *error);
/* Of a connected graph with an edge, at any scale. */
bool backend_eigenvector(const vf_call *call, const graph *g, double *vector, double *value,
                         vf_error *error);

bool backend_count_cliques(const vf_call *call, const graph *g, double *maximal, vf_error *error);
/* Sets `members` (of uint32_t) to the lexically first of the largest cliques, and *count to their
 * number. */
bool backend_largest_cliques(const vf_call *call, const graph *g, GArray *members, double *count,
                             vf_error *error);

typedef enum { LAYOUT_NONE, LAYOUT_FRUCHTERMAN_REINGOLD, LAYOUT_KAMADA_KAWAI } layout_method;
/* points[] gets every x, then every y. */
bool backend_layout(const vf_call *call, const graph *g, layout_method method, uint64_t seed,
                    double *points, vf_error *error);

typedef enum { FAMILY_ERDOS_RENYI, FAMILY_EXPONENTIAL, FAMILY_BARABASI_ALBERT } graph_family;
/* An `edges` table. */
vf_table *backend_random_graph(const vf_call *call, graph_family family, int64_t nodes,
                               double mean_degree, uint64_t seed, vf_error *error);

#endif
