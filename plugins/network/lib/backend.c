#include "network/lib/backend.h"

#include <dlfcn.h>
#include <igraph.h>
#include <math.h>

#if IGRAPH_VERSION_MAJOR >= 1
#define PAGERANK(g, ranks, damping)                                                                \
    igraph_pagerank(g, NULL, ranks, NULL, damping, false, igraph_vss_all(),                        \
                    IGRAPH_PAGERANK_ALGO_PRPACK, NULL)
#define EIGENVECTOR(g, vector, value, options)                                                     \
    igraph_eigenvector_centrality(g, vector, value, IGRAPH_ALL, NULL, options)
#define ERDOS_RENYI(g, nodes, edges)                                                               \
    igraph_erdos_renyi_game_gnm(g, nodes, edges, false, IGRAPH_SIMPLE_SW, false)
#else
#define PAGERANK(g, ranks, damping)                                                                \
    igraph_pagerank(g, IGRAPH_PAGERANK_ALGO_PRPACK, ranks, NULL, igraph_vss_all(), false, damping, \
                    NULL, NULL)
#define EIGENVECTOR(g, vector, value, options)                                                     \
    igraph_eigenvector_centrality(g, vector, value, false, true, NULL, options)
#define ERDOS_RENYI(g, nodes, edges) igraph_erdos_renyi_game_gnm(g, nodes, edges, false, false)
#endif

/* One visit to igraph: the lock, a copy of the graph, and a vector for the answer. */
typedef struct {
    const vf_call *call;
    igraph_error_t status;
    bool has_graph;
    igraph_t graph;
    igraph_vector_t values;
} visit;

/* Threads inside igraph's own dependencies would make results vary from run to run. */
static void use_one_thread(void) {
    static const char *const setters[] = {"omp_set_num_threads", "openblas_set_num_threads"};
    for (size_t i = 0; i < G_N_ELEMENTS(setters); i++) {
        void (*set)(int) = (void (*)(int))dlsym(RTLD_DEFAULT, setters[i]);
        if (set)
            set(1);
    }
}

static igraph_error_t copy_graph(const graph *g, igraph_t *copy) {
    igraph_vector_int_t ends;
    igraph_error_t status = igraph_vector_int_init(&ends, 2 * (igraph_integer_t)graph_edges(g));
    if (status != IGRAPH_SUCCESS)
        return status;
    igraph_integer_t *end = VECTOR(ends);
    for (uint32_t node = 0; node < g->nodes; node++) {
        FOR_EACH_NEIGHBOUR (other, g, node) {
            if (node < *other) {
                *end++ = node;
                *end++ = *other;
            }
        }
    }
    status = igraph_create(copy, &ends, g->nodes, false);
    igraph_vector_int_destroy(&ends);
    return status;
}

/* The handlers are set each time, since igraph 1.0 has them per thread. `g` may be NULL. */
static bool enter(visit *in, const vf_call *call, const graph *g, uint64_t seed) {
    *in = (visit){.call = call};
    vf_lock(call);
    igraph_set_error_handler(igraph_error_handler_ignore);
    igraph_set_warning_handler(igraph_warning_handler_ignore);
    use_one_thread();
    igraph_rng_seed(igraph_rng_default(), seed | 1);
    in->status = igraph_vector_init(&in->values, 0);
    if (g && in->status == IGRAPH_SUCCESS)
        in->has_graph = (in->status = copy_graph(g, &in->graph)) == IGRAPH_SUCCESS;
    return in->status == IGRAPH_SUCCESS;
}

/* Copies the answer to `values`, unless that is NULL. */
static bool leave(visit *in, double *values, vf_error *error) {
    if (values && in->status == IGRAPH_SUCCESS)
        igraph_vector_copy_to(&in->values, values);
    if (in->has_graph)
        igraph_destroy(&in->graph);
    igraph_vector_destroy(&in->values);
    vf_unlock(in->call);
    return in->status == IGRAPH_SUCCESS ||
           vf_fail(error, "igraph: %s", igraph_strerror(in->status));
}

bool backend_pagerank(const vf_call *call, const graph *g, double damping, double *ranks,
                      vf_error *error) {
    visit in;
    if (enter(&in, call, g, 0) && g->nodes > 0)
        in.status = PAGERANK(&in.graph, &in.values, damping);
    return leave(&in, ranks, error);
}

bool backend_eigenvector(const vf_call *call, const graph *g, double *vector, double *value,
                         vf_error *error) {
    visit in;
    igraph_arpack_options_t options;
    igraph_arpack_options_init(&options);
    options.mxiter = 100000;
    if (enter(&in, call, g, 0))
        in.status = EIGENVECTOR(&in.graph, &in.values, value, &options);
    return leave(&in, vector, error);
}

bool backend_count_cliques(const vf_call *call, const graph *g, double *maximal, vf_error *error) {
    visit in;
    igraph_integer_t count = 0;
    if (enter(&in, call, g, 0) && g->nodes > 0)
        in.status = igraph_maximal_cliques_count(&in.graph, &count, 0, 0);
    *maximal = (double)count;
    return leave(&in, NULL, error);
}

bool backend_largest_cliques(const vf_call *call, const graph *g, GArray *members, double *count,
                             vf_error *error) {
    visit in;
    igraph_vector_int_list_t cliques;
    if (!enter(&in, call, g, 0) ||
        (in.status = igraph_vector_int_list_init(&cliques, 0)) != IGRAPH_SUCCESS)
        return leave(&in, NULL, error);
    if (g->nodes > 0)
        in.status = igraph_largest_cliques(&in.graph, &cliques);
    *count = (double)igraph_vector_int_list_size(&cliques);
    const igraph_vector_int_t *first = NULL;
    for (igraph_integer_t i = 0; i < igraph_vector_int_list_size(&cliques); i++) {
        igraph_vector_int_t *clique = igraph_vector_int_list_get_ptr(&cliques, i);
        igraph_vector_int_sort(clique);
        first = !first || igraph_vector_int_lex_cmp(clique, first) < 0 ? clique : first;
    }
    g_array_set_size(members, first ? (guint)igraph_vector_int_size(first) : 0);
    for (guint i = 0; first && i < members->len; i++)
        g_array_index(members, uint32_t, i) = (uint32_t)VECTOR(*first)[i];
    igraph_vector_int_list_destroy(&cliques);
    return leave(&in, NULL, error);
}

bool backend_layout(const vf_call *call, const graph *g, layout_method method, uint64_t seed,
                    double *points, vf_error *error) {
    enum { ROUNDS = 500, MOVES_PER_NODE = 50 };
    visit in;
    igraph_matrix_t found;
    if (!enter(&in, call, g, seed) ||
        (in.status = igraph_matrix_init(&found, 0, 2)) != IGRAPH_SUCCESS)
        return leave(&in, NULL, error);
    if (g->nodes > 0)
        in.status = method == LAYOUT_KAMADA_KAWAI
                        ? igraph_layout_kamada_kawai(&in.graph, &found, false,
                                                     (igraph_integer_t)MOVES_PER_NODE * g->nodes, 0,
                                                     g->nodes, NULL, NULL, NULL, NULL, NULL)
                        : igraph_layout_fruchterman_reingold(&in.graph, &found, false, ROUNDS,
                                                             sqrt(g->nodes), IGRAPH_LAYOUT_AUTOGRID,
                                                             NULL, NULL, NULL, NULL, NULL);
    for (size_t i = 0; in.status == IGRAPH_SUCCESS && i < 2 * (size_t)g->nodes; i++)
        points[i] =
            MATRIX(found, (igraph_integer_t)(i % g->nodes), (igraph_integer_t)(i / g->nodes));
    igraph_matrix_destroy(&found);
    return leave(&in, NULL, error);
}

vf_table *backend_random_graph(const vf_call *call, graph_family family, int64_t nodes,
                               double mean_degree, uint64_t seed, vf_error *error) {
    visit in;
    const bool preferential = family == FAMILY_BARABASI_ALBERT;
    if (enter(&in, call, NULL, seed))
        in.status =
            family == FAMILY_ERDOS_RENYI
                ? ERDOS_RENYI(&in.graph, nodes,
                              llround((double)nodes * fmin(mean_degree, (double)nodes - 1) / 2))
                : igraph_barabasi_game(
                      &in.graph, nodes, preferential, MAX(1, llround(mean_degree / 2)), NULL, true,
                      preferential ? 1e-9 : 1, false, IGRAPH_BARABASI_PSUMTREE, NULL);
    in.has_graph = in.status == IGRAPH_SUCCESS;
    vf_auto(vf_table) edges = vf_table_new();
    vf_column *sources = vf_table_add(edges, "source", VF_INT),
              *targets = vf_table_add(edges, "target", VF_INT);
    for (igraph_integer_t edge = 0; in.has_graph && edge < igraph_ecount(&in.graph); edge++) {
        vf_add_int(sources, MIN(IGRAPH_FROM(&in.graph, edge), IGRAPH_TO(&in.graph, edge)));
        vf_add_int(targets, MAX(IGRAPH_FROM(&in.graph, edge), IGRAPH_TO(&in.graph, edge)));
    }
    return leave(&in, NULL, error) ? g_steal_pointer(&edges) : NULL;
}
