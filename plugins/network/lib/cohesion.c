#include "network/lib/cohesion.h"

#include <math.h>

/* For k = 0, 1, ...: takes away nodes with k neighbours left, until all that remain have more. */
void graph_coreness(const graph *g, double *cores) {
    g_autofree uint32_t *degrees = graph_unmarked(g);
    g_autofree uint32_t *left = graph_unmarked(g);
    g_autofree uint32_t *leaving = graph_unmarked(g);
    for (uint32_t node = 0; node < g->nodes; node++) {
        degrees[node] = graph_degree(g, node);
        left[node] = node;
    }
    for (uint32_t k = 0, count = g->nodes; count > 0; k++) {
        uint32_t kept = 0, queued = 0;
        for (uint32_t i = 0; i < count; i++) {
            const uint32_t node = left[kept] = leaving[queued] = left[i];
            kept += degrees[node] > k;
            queued += degrees[node] == k;
        }
        count = kept;
        for (uint32_t next = 0; next < queued; next++) {
            cores[leaving[next]] = k;
            FOR_EACH_NEIGHBOUR (other, g, leaving[next])
                if (degrees[*other] > k && --degrees[*other] == k)
                    leaving[queued++] = *other;
        }
    }
}

/* Each edge points to its end of higher degree, so that no node has many edges to follow, and each
 * triangle is found once. */
void graph_triangles(const graph *g, double *triangles) {
    g_autofree size_t *starts = g_new0(size_t, (size_t)g->nodes + 1);
    g_autofree uint32_t *higher = g_new0(uint32_t, graph_edges(g) + 1);
    size_t filled = 0;
    for (uint32_t node = 0; node < g->nodes; node++) {
        const uint64_t rank = (uint64_t)graph_degree(g, node) << 32 | node;
        FOR_EACH_NEIGHBOUR (other, g, node) {
            higher[filled] = *other;
            filled += ((uint64_t)graph_degree(g, *other) << 32 | *other) > rank;
        }
        starts[node + 1] = filled;
        triangles[node] = 0;
    }
    const graph upward = {g->nodes, starts, higher};
    g_autofree uint32_t *reached_from = graph_unmarked(g);
    for (uint32_t node = 0; node < g->nodes; node++) {
        FOR_EACH_NEIGHBOUR (other, &upward, node)
            reached_from[*other] = node;
        for (size_t at = starts[node]; at < starts[node + 1]; at++) {
            double found = 0;
            FOR_EACH_NEIGHBOUR (third, &upward, higher[at]) {
                const bool closes = reached_from[*third] == node;
                triangles[*third] += closes;
                found += closes;
            }
            triangles[node] += found;
            triangles[higher[at]] += found;
        }
    }
}

double graph_assortativity(const graph *g) {
    double mean = 0, variance = 0, covariance = 0;
    for (uint32_t node = 0; node < g->nodes; node++)
        mean += (double)graph_degree(g, node) * graph_degree(g, node);
    mean /= 2 * (double)graph_edges(g);
    for (uint32_t node = 0; node < g->nodes; node++) {
        const double own = graph_degree(g, node) - mean;
        FOR_EACH_NEIGHBOUR (other, g, node) {
            variance += own * own;
            covariance += own * (graph_degree(g, *other) - mean);
        }
    }
    return variance > 0 ? covariance / variance : NAN;
}
