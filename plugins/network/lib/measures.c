#include "network/lib/measures.h"

#include <math.h>

#include "network/lib/backend.h"
#include "network/lib/cohesion.h"
#include "network/lib/paths.h"
#include "network/lib/spectral.h"

const char *const MEASURE_NAMES[] = {
    "degree",        "component",   "neighborhood_size", "coreness",      "transitivity",
    "assortativity", "eigenvector", "authority",         "pagerank",      "closeness",
    "harmonic",      "betweenness", "diameter",          "clique_number", "maximal_cliques",
    "all",           NULL};

static const double DAMPING = 0.85;

unsigned measures_wanted(const vf_call *call) {
    unsigned wanted = 0;
    for (size_t i = 0; i < vf_count(call, "measures"); i++)
        wanted |= vf_choice_at(call, "measures", i) == MEASURE_COUNT
                      ? ~0U
                      : 1U << vf_choice_at(call, "measures", i);
    return wanted;
}

typedef struct {
    const vf_call *call;
    const graph *g;
    unsigned wanted;
    const measure_output *out;
    double *first, *second; /* room for two values per node */
} measuring;

static bool wants(const measuring *work, measure which) { return work->wanted >> which & 1; }

static void add_numbers(vf_table *table, const char *name, vf_type type, const double *values,
                        size_t count) {
    vf_column *column = table ? vf_table_add(table, name, type) : NULL;
    for (size_t i = 0; column && type == VF_INT && i < count; i++)
        vf_add_int(column, (int64_t)values[i]);
    if (column && type == VF_FLOAT)
        vf_add_floats(column, values, count);
}

static void per_node(const measuring *work, const char *name, vf_type type, const double *values) {
    add_numbers(work->out->nodes, name, type, values, work->g->nodes);
}

static void overall(const measuring *work, const char *name, vf_type type, double value) {
    add_numbers(work->out->summary, name, type, &value, 1);
}

static double ratio(double top, double bottom) { return bottom > 0 ? top / bottom : NAN; }

static double largest(const double *values, size_t count) {
    double most = 0;
    for (size_t i = 0; i < count; i++)
        most = MAX(most, values[i]);
    return most;
}

static void measure_degrees(const measuring *work) {
    const graph *g = work->g;
    const double n = g->nodes, ends = 2 * (double)graph_edges(g);
    overall(work, "nodes", VF_INT, n);
    overall(work, "edges", VF_INT, ends / 2);
    for (uint32_t node = 0; node < g->nodes; node++)
        work->second[node] = 1 + (work->first[node] = graph_degree(g, node));
    if (wants(work, MEASURE_DEGREE)) {
        const double most = largest(work->first, g->nodes);
        per_node(work, "degree", VF_INT, work->first);
        overall(work, "mean_degree", VF_FLOAT, ratio(ends, n));
        overall(work, "max_degree", VF_INT, most);
        overall(work, "density", VF_FLOAT, ratio(ends, n * (n - 1)));
        overall(work, "centralization", VF_FLOAT,
                n > 2 ? (n * most - ends) / ((n - 1) * (n - 2)) : NAN);
    }
    if (wants(work, MEASURE_NEIGHBORHOOD))
        per_node(work, "neighborhood_size", VF_INT, work->second);
}

/* Closeness means little without the size of the component. */
static void measure_components(const measuring *work) {
    const graph *g = work->g;
    double isolated = 0;
    for (uint32_t node = 0; node < g->nodes; node++) {
        work->first[node] = g->component[node];
        work->second[node] = g->sizes[g->component[node]];
        isolated += work->second[node] == 1;
    }
    per_node(work, "component", VF_INT, work->first);
    per_node(work, "component_size", VF_INT, work->second);
    overall(work, "components", VF_INT, g->components);
    overall(work, "isolated", VF_INT, isolated);
    overall(work, "largest_component", VF_INT, largest(work->second, g->nodes));
    overall(work, "largest_component_fraction", VF_FLOAT,
            ratio(largest(work->second, g->nodes), g->nodes));
}

/* A clique of size k lies in the (k - 1)-core, so the top core's cliques say how deep to look. */
static bool measure_largest_clique(const measuring *work, const double *cores, vf_error *error) {
    g_autofree uint32_t *nodes = graph_unmarked(work->g);
    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    double cliques = 0;
    double least = largest(cores, work->g->nodes), searched = INFINITY;
    while (least < searched) {
        uint32_t count = 0;
        for (uint32_t node = 0; node < work->g->nodes; node++)
            if (cores[node] >= least)
                nodes[count++] = node;
        g_autoptr(graph) core = graph_subgraph(work->g, nodes, count);
        if (!backend_largest_cliques(work->call, core, members, &cliques, error))
            return false;
        searched = least;
        least = fmax(0, members->len - 1.0);
    }
    overall(work, "clique_number", VF_INT, members->len);
    overall(work, "largest_cliques", VF_INT, cliques);
    vf_column *list =
        work->out->names ? vf_table_add(work->out->summary, "largest_clique", VF_INT_LIST) : NULL;
    for (guint i = 0; list && i < members->len; i++)
        vf_add_cell(vf_list_items(list), work->out->names,
                    nodes[g_array_index(members, uint32_t, i)]);
    if (list)
        vf_list_end(list);
    return true;
}

static bool measure_cores(const measuring *work, vf_error *error) {
    graph_coreness(work->g, work->first);
    if (wants(work, MEASURE_CORENESS)) {
        const double top = largest(work->first, work->g->nodes);
        double members = 0;
        for (uint32_t node = 0; node < work->g->nodes; node++)
            members += work->first[node] == top;
        per_node(work, "coreness", VF_INT, work->first);
        overall(work, "max_core", VF_INT, top);
        overall(work, "max_core_nodes", VF_INT, members);
    }
    return !wants(work, MEASURE_CLIQUE_NUMBER) || measure_largest_clique(work, work->first, error);
}

static void measure_transitivity(const measuring *work) {
    graph_triangles(work->g, work->first);
    double closed = 0, triples = 0, sum = 0, defined = 0;
    for (uint32_t node = 0; node < work->g->nodes; node++) {
        const double degree = graph_degree(work->g, node), pairs = degree * (degree - 1) / 2;
        closed += work->first[node];
        work->first[node] = ratio(work->first[node], pairs);
        if (degree < 2)
            continue;
        triples += pairs;
        sum += work->first[node];
        defined++;
    }
    per_node(work, "transitivity", VF_FLOAT, work->first);
    overall(work, "transitivity", VF_FLOAT, ratio(closed, triples));
    overall(work, "mean_transitivity", VF_FLOAT, ratio(sum, defined));
}

static bool measure_spectrum(const measuring *work, vf_error *error) {
    double eigenvalue = 0;
    if (!spectral_scores(work->call, work->g, work->first, work->second, &eigenvalue, error))
        return false;
    if (wants(work, MEASURE_EIGENVECTOR))
        per_node(work, "eigenvector", VF_FLOAT, work->first);
    if (wants(work, MEASURE_AUTHORITY))
        per_node(work, "authority", VF_FLOAT, work->second);
    overall(work, "leading_eigenvalue", VF_FLOAT, eigenvalue);
    return true;
}

/* A sampled measure has another name, so that it cannot pass for the exact one. */
static void per_node_estimate(const measuring *work, const char *name, const double *values) {
    g_autofree char *full = g_strconcat(name, work->out->sample > 0 ? "_estimate" : "", NULL);
    per_node(work, full, VF_FLOAT, values);
}

static void measure_closeness(const measuring *work) {
    const graph *g = work->g;
    distance_sums(work->call, g, work->out->sample, work->first, work->second);
    double total = 0, pairs = 0;
    for (uint32_t node = 0; node < g->nodes; node++) {
        const double others = g->sizes[g->component[node]] - 1.0;
        total += work->first[node];
        pairs += others;
        work->first[node] = ratio(others, work->first[node]);
        work->second[node] /= fmax(1, g->nodes - 1.0);
    }
    if (wants(work, MEASURE_CLOSENESS))
        per_node_estimate(work, "closeness", work->first);
    per_node_estimate(work, "harmonic", work->second);
    overall(work, work->out->sample > 0 ? "mean_path_length_estimate" : "mean_path_length",
            VF_FLOAT, ratio(total, pairs));
}

static bool measure_singles(const measuring *work, vf_error *error) {
    double value = 0;
    if (wants(work, MEASURE_ASSORTATIVITY))
        overall(work, "assortativity", VF_FLOAT, graph_assortativity(work->g));
    if (wants(work, MEASURE_MAXIMAL_CLIQUES)) {
        if (!backend_count_cliques(work->call, work->g, &value, error))
            return false;
        overall(work, "maximal_cliques", VF_INT, value);
    }
    if (wants(work, MEASURE_PAGERANK)) {
        if (!backend_pagerank(work->call, work->g, DAMPING, work->first, error))
            return false;
        per_node(work, "pagerank", VF_FLOAT, work->first);
    }
    return true;
}

bool measures_compute(const vf_call *call, const graph *g, unsigned wanted,
                      const measure_output *out, vf_error *error) {
    g_autofree double *room = g_new0(double, 2 * (size_t)g->nodes + 1);
    const measuring work = {call, g, wanted, out, room, room + g->nodes};
    measure_degrees(&work);
    if (wants(&work, MEASURE_COMPONENT) || wants(&work, MEASURE_CLOSENESS))
        measure_components(&work);
    if ((wants(&work, MEASURE_CORENESS) || wants(&work, MEASURE_CLIQUE_NUMBER)) &&
        !measure_cores(&work, error))
        return false;
    if (wants(&work, MEASURE_TRANSITIVITY))
        measure_transitivity(&work);
    if (((wants(&work, MEASURE_EIGENVECTOR) || wants(&work, MEASURE_AUTHORITY)) &&
         !measure_spectrum(&work, error)) ||
        !measure_singles(&work, error))
        return false;
    if (wants(&work, MEASURE_CLOSENESS) || wants(&work, MEASURE_HARMONIC))
        measure_closeness(&work);
    if (wants(&work, MEASURE_BETWEENNESS)) {
        betweenness(call, g, out->sample, work.first);
        per_node_estimate(&work, "betweenness", work.first);
    }
    if (wants(&work, MEASURE_DIAMETER))
        overall(&work, "diameter", VF_INT, diameter(g));
    return true;
}
