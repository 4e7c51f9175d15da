/* Cores, triangles and assortativity. robustness takes them for hundreds of graphs at once, and
 * through igraph each would be copied, under a lock. Arrays have a place for each node. */
#ifndef NETWORK_COHESION_H
#define NETWORK_COHESION_H

#include "network/lib/graph.h"

void graph_coreness(const graph *g, double *cores);
/* How many triangles each node is in. */
void graph_triangles(const graph *g, double *triangles);
/* The correlation of the degrees at the two ends of an edge; NaN if they do not vary. */
double graph_assortativity(const graph *g);

#endif
