/* Searches from many sources at once. The graph's components must be runs of consecutive nodes. */
#ifndef NETWORK_PATH_KERNELS_H
#define NETWORK_PATH_KERNELS_H

#include <vdjflow/simd.h>

#include "lib/scratch.h"
#include "network/lib/graph.h"

enum { SEARCH_SOURCES = 512, BRANDES_SOURCES = 16 };

typedef struct {
    const uint32_t *sources; /* ascending */
    uint32_t count;
    uint32_t begin, end; /* the nodes of their components */
} source_batch;

typedef struct {
    /* Adds to sums[2 * node] the distances from the sources, and to the next their reciprocals. */
    void (*distances)(const graph *g, const source_batch *batch, scratch *room, double *sums);
    /* Adds each node's dependency, where a node counts as weights[node] ends of paths. */
    void (*dependencies)(const graph *g, const double *weights, const source_batch *batch,
                         scratch *room, scratch *arc_room, double *sums);
} path_kernels;

VF_SIMD_DECLARE(const path_kernels, path_kernels);

#endif
