/* The shortest-path measures that igraph is too slow for. */
#ifndef NETWORK_PATHS_H
#define NETWORK_PATHS_H

#include <vdjflow/call.h>

#include "network/lib/graph.h"

/* In each function, `sample` > 0 estimates a larger component from that many random sources. */

/* For each node, the sums of distance and of 1 / distance over the rest of its component. */
void distance_sums(const vf_call *call, const graph *g, size_t sample, double *distances,
                   double *reciprocals);

/* Unnormalised, with each pair once. */
void betweenness(const vf_call *call, const graph *g, size_t sample, double *scores);

/* The longest shortest path in any component. */
uint32_t diameter(const graph *g);

#endif
