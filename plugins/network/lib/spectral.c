#include "network/lib/spectral.h"

#include <math.h>

#include "network/lib/backend.h"

static const double TIE = 1e-9;

/* The square of an eigenvalue is at most the largest number of two-step walks from a node. */
static double eigenvalue_bound(const graph *g, const uint32_t *nodes, uint32_t count) {
    double most = 0;
    for (uint32_t i = 0; i < count; i++) {
        double walks = 0;
        FOR_EACH_NEIGHBOUR (other, g, nodes[i])
            walks += graph_degree(g, *other);
        most = fmax(most, walks);
    }
    return sqrt(most);
}

/* A graph on one component, without a pass over all nodes. `places` has each node's position in it.
 */
static graph component_graph(const graph *g, const uint32_t *nodes, uint32_t count,
                             uint32_t *places, GArray *starts, GArray *neighbours) {
    for (uint32_t i = 0; i < count; i++)
        places[nodes[i]] = i;
    g_array_set_size(starts, 1);
    g_array_set_size(neighbours, 0);
    for (uint32_t i = 0; i < count; i++) {
        FOR_EACH_NEIGHBOUR (other, g, nodes[i])
            g_array_append_val(neighbours, places[*other]);
        g_array_append_vals(starts, &(size_t){neighbours->len}, 1);
    }
    return (graph){.nodes = count,
                   .starts = (size_t *)starts->data,
                   .neighbours = (uint32_t *)neighbours->data};
}

/* In a bipartite component A'A has an eigenvector on each side. */
static void project(const graph *g, const uint32_t *nodes, uint32_t count, const uint32_t *depths,
                    const double *vector, double *eigenvector, double *authority) {
    double sums[2] = {0}, squares[2] = {0};
    bool bipartite = true;
    for (uint32_t i = 0; i < count; i++) {
        sums[depths[nodes[i]] % 2] += fabs(vector[i]);
        squares[depths[nodes[i]] % 2] += vector[i] * vector[i];
        FOR_EACH_NEIGHBOUR (other, g, nodes[i])
            bipartite &= depths[*other] != depths[nodes[i]];
    }
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t side = depths[nodes[i]] % 2;
        eigenvector[nodes[i]] = fabs(vector[i]) * (sums[0] + sums[1]) / (squares[0] + squares[1]);
        authority[nodes[i]] =
            bipartite ? fabs(vector[i]) * sums[side] / squares[side] : eigenvector[nodes[i]];
    }
}

static void keep_leading(const graph *g, const double *values, double leading, double *scores) {
    double most = 0;
    for (uint32_t node = 0; node < g->nodes; node++) {
        if (leading == 0 || values[g->component[node]] < leading * (1 - TIE))
            scores[node] = 0;
        most = fmax(most, scores[node]);
    }
    for (uint32_t node = 0; most > 0 && node < g->nodes; node++)
        scores[node] /= most;
}

bool spectral_scores(const vf_call *call, const graph *g, double *eigenvector, double *authority,
                     double *eigenvalue, vf_error *error) {
    g_autofree uint32_t *depths = graph_unmarked(g);
    g_autofree uint32_t *nodes = graph_unmarked(g);
    g_autofree uint32_t *places = graph_unmarked(g);
    g_autofree double *vector = g_new(double, g->nodes + 1);
    g_autofree double *values = g_new0(double, g->components + 1);
    g_autoptr(GArray) starts = g_array_new(FALSE, TRUE, sizeof(size_t));
    g_autoptr(GArray) neighbours = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    double leading = 0, least = 0; /* a star's eigenvalue bounds the leading one from below */
    for (uint32_t node = 0; node < g->nodes; node++)
        least = fmax(least, sqrt(graph_degree(g, node)));
    for (uint32_t first = 0; first < g->nodes; first++) {
        const uint32_t count = depths[first] == NO_NODE ? graph_search(g, first, depths, nodes) : 0;
        if (count < 2 || eigenvalue_bound(g, nodes, count) < fmax(leading, least) * (1 - TIE))
            continue;
        const graph part = component_graph(g, nodes, count, places, starts, neighbours);
        if (!backend_eigenvector(call, &part, vector, &values[g->component[first]], error))
            return false;
        leading = fmax(leading, values[g->component[first]]);
        project(g, nodes, count, depths, vector, eigenvector, authority);
    }
    keep_leading(g, values, leading, eigenvector);
    keep_leading(g, values, leading, authority);
    *eigenvalue = leading;
    return true;
}
