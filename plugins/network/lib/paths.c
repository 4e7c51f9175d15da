/* Renumbers a graph so that near nodes are consecutive, and deals batches of sources to the
 * kernels. Sources that are near each other reach a node at nearly the same depth, and so share the
 * work. */
#include "network/lib/paths.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <vdjflow/random.h>

#include "lib/columns.h"
#include "network/lib/path_kernels.h"

enum { MOST_ITEMS = 128, BATCHES_PER_ITEM = 2, MOST_LOOKED_AT = 512 };

typedef struct {
    const graph *g;
    uint32_t *order, *queue;
    uint32_t *stamps; /* the last search that queued a node */
    bool *placed;
    uint32_t count;
} clustering;

/* Places the unplaced nodes nearest to a seed, until a batch is full. */
static void place_near(clustering *all, uint32_t seed) {
    uint32_t queued = 1;
    all->queue[0] = all->stamps[seed] = seed;
    for (uint32_t next = 0; next < queued && next < MOST_LOOKED_AT; next++) {
        const uint32_t node = all->queue[next];
        if (!all->placed[node]) {
            all->placed[node] = true;
            all->order[all->count++] = node;
            if (all->count % BRANDES_SOURCES == 0)
                return;
        }
        FOR_EACH_NEIGHBOUR (other, all->g, node) {
            if (queued < MOST_LOOKED_AT && all->stamps[*other] != seed) {
                all->stamps[*other] = seed;
                all->queue[queued++] = *other;
            }
        }
    }
}

/* The nodes that have neighbours, a component at a time. Sets *count. The caller frees it. */
static uint32_t *cluster_nodes(const graph *g, uint32_t *count) {
    g_autofree uint32_t *depths = graph_unmarked(g);
    g_autofree uint32_t *seeds = graph_unmarked(g);
    g_autofree uint32_t *queue = g_new(uint32_t, MOST_LOOKED_AT);
    g_autofree uint32_t *stamps = graph_unmarked(g);
    g_autofree bool *placed = g_new0(bool, g->nodes + 1);
    clustering all = {g, graph_unmarked(g), queue, stamps, placed, 0};
    for (uint32_t first = 0; first < g->nodes; first++) {
        const uint32_t size = depths[first] == NO_NODE && graph_degree(g, first) > 0
                                  ? graph_search(g, first, depths, seeds)
                                  : 0;
        for (uint32_t i = 0; i < size; i++)
            if (!placed[seeds[i]])
                place_near(&all, seeds[i]);
    }
    *count = all.count;
    return all.order;
}

typedef struct {
    const vf_call *call;
    const path_kernels *kernels;
    graph *g;
    uint32_t *originals; /* of its nodes */
    uint32_t *firsts;    /* of its components */
    GArray *sources;
    double *scales;        /* for each component: its nodes over its sources */
    const double *weights; /* for betweenness; NULL for distances */
    size_t batch_size, items;
    scratch_set rooms, arc_rooms;
    atomic_size_t done;
} traversal;

static void traversal_start(traversal *work, const vf_call *call, const graph *g, size_t sample) {
    uint32_t count = 0;
    work->call = call;
    work->kernels = VF_SIMD_PICK(path_kernels, vf_simd(call));
    work->originals = cluster_nodes(g, &count);
    work->g = graph_subgraph(g, work->originals, count);
    work->firsts = g_new0(uint32_t, work->g->components + 1);
    work->scales = g_new(double, work->g->components + 1);
    work->sources = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    work->rooms = scratch_start(call);
    work->arc_rooms = scratch_start(call);
    for (uint32_t component = 0; component < work->g->components; component++) {
        const uint32_t size = work->g->sizes[component], start = work->sources->len;
        const uint32_t taken = sample > 0 ? (uint32_t)MIN(size, sample) : size;
        work->firsts[component + 1] = work->firsts[component] + size;
        work->scales[component] = (double)size / taken;
        for (uint32_t node = work->firsts[component]; node < work->firsts[component + 1]; node++)
            g_array_append_val(work->sources, node);
        if (taken == size)
            continue;
        vf_rng rng = vf_random(call, component);
        vf_rng_sample(&rng, &g_array_index(work->sources, uint32_t, start), size, taken);
        qsort(&g_array_index(work->sources, uint32_t, start), taken, sizeof(uint32_t),
              compare_row_numbers);
        g_array_set_size(work->sources, start + taken);
    }
}

static void traversal_clear(traversal *work) {
    graph_free(work->g);
    g_free(work->originals);
    g_free(work->firsts);
    g_free(work->scales);
    g_array_unref(work->sources);
    scratch_clear(&work->rooms);
    scratch_clear(&work->arc_rooms);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(traversal, traversal_clear)

static void run_item(void *context, vf_item item, double *sums) {
    traversal *work = context;
    const size_t batches = vf_chunks(work->sources->len, work->batch_size);
    for (size_t index = item.index; index < batches; index += work->items) {
        const vf_range range = vf_chunk(work->sources->len, work->batch_size, index);
        const uint32_t *sources = &g_array_index(work->sources, uint32_t, range.begin);
        const uint32_t count = (uint32_t)(range.end - range.begin);
        const source_batch batch = {sources, count, work->firsts[work->g->component[sources[0]]],
                                    work->firsts[work->g->component[sources[count - 1]] + 1]};
        if (work->weights)
            work->kernels->dependencies(work->g, work->weights, &batch,
                                        &work->rooms.blocks[item.worker],
                                        &work->arc_rooms.blocks[item.worker], sums);
        else
            work->kernels->distances(work->g, &batch, &work->rooms.blocks[item.worker], sums);
        vf_progress(work->call, work->weights ? "betweenness" : "closeness", ++work->done, batches);
    }
}

/* `width` sums for each node of the renumbered graph. The caller frees them. */
static double *traverse(traversal *work, size_t batch_size, size_t width) {
    work->batch_size = batch_size;
    work->items =
        CLAMP(vf_chunks(work->sources->len, batch_size) / BATCHES_PER_ITEM, 1, MOST_ITEMS);
    double *sums = g_new0(double, width * work->g->nodes + 1);
    vf_sum(work->call, work->items, run_item, work, width * work->g->nodes, sums);
    for (size_t i = 0; i < width * work->g->nodes; i++)
        sums[i] *= work->scales[work->g->component[i / width]];
    return sums;
}

void distance_sums(const vf_call *call, const graph *g, size_t sample, double *distances,
                   double *reciprocals) {
    g_auto(traversal) work = {0};
    traversal_start(&work, call, g, sample);
    g_autofree double *sums = traverse(&work, SEARCH_SOURCES, 2);
    for (uint32_t node = 0; node < g->nodes; node++)
        distances[node] = reciprocals[node] = 0;
    for (size_t node = 0; node < work.g->nodes; node++) {
        distances[work.originals[node]] = sums[2 * node];
        reciprocals[work.originals[node]] = sums[2 * node + 1];
    }
}

/* Takes leaves off until none is left, and scores the paths that start in those trees. A node's
 * weight is then itself and what hung from it. Returns the nodes that remain, and sets *count. */
static uint32_t *peel_trees(const graph *g, double *weights, double *scores, uint32_t *count) {
    g_autofree uint32_t *degrees = graph_unmarked(g);
    for (uint32_t node = 0; node < g->nodes; node++) {
        degrees[node] = graph_degree(g, node);
        weights[node] = 1;
        scores[node] = 0;
    }
    for (uint32_t start = 0; start < g->nodes; start++) {
        for (uint32_t leaf = start, parent = 0; degrees[leaf] == 1; leaf = parent) {
            FOR_EACH_NEIGHBOUR (other, g, leaf)
                parent = degrees[*other] > 0 ? *other : parent;
            degrees[leaf] = 0;
            degrees[parent]--;
            scores[parent] += (weights[parent] - 1) * weights[leaf];
            weights[parent] += weights[leaf];
        }
    }
    uint32_t *core = graph_unmarked(g);
    for (uint32_t node = 0; node < g->nodes; node++) {
        scores[node] += (weights[node] - 1) * (g->sizes[g->component[node]] - weights[node]);
        if (degrees[node] > 0)
            core[(*count)++] = node;
    }
    return core;
}

void betweenness(const vf_call *call, const graph *g, size_t sample, double *scores) {
    g_autofree double *weights = g_new(double, g->nodes + 1);
    uint32_t count = 0;
    g_autofree uint32_t *nodes = peel_trees(g, weights, scores, &count);
    g_autoptr(graph) core = graph_subgraph(g, nodes, count);
    g_auto(traversal) work = {0};
    traversal_start(&work, call, core, sample);
    g_autofree double *core_weights = g_new(double, count + 1);
    for (uint32_t node = 0; node < count; node++)
        core_weights[node] = weights[nodes[work.originals[node]]];
    work.weights = core_weights;
    g_autofree double *sums = traverse(&work, BRANDES_SOURCES, 1);
    for (uint32_t node = 0; node < count; node++)
        scores[nodes[work.originals[node]]] += sums[node] / 2;
}

typedef struct {
    uint32_t *depths, *order, *lower, *upper;
} eccentricities;

/* Takes and Kosters: a search from v bounds every eccentricity, max(d, e(v) - d) <= e <= e(v) + d.
 * Sources alternate between the most central node and the one that might be the most remote. */
static uint32_t component_diameter(const graph *g, uint32_t source, const eccentricities *all,
                                   uint32_t longest) {
    for (bool central = false; source != NO_NODE; central = !central) {
        const uint32_t size = graph_search(g, source, all->depths, all->order);
        const uint32_t reach = all->depths[all->order[size - 1]];
        uint32_t remote = NO_NODE, middle = NO_NODE;
        longest = MAX(longest, reach);
        for (uint32_t i = 0; i < size; i++) {
            const uint32_t node = all->order[i], depth = all->depths[node];
            all->depths[node] = NO_NODE;
            all->lower[node] = MAX(all->lower[node], MAX(depth, reach - depth));
            all->upper[node] = MIN(all->upper[node], reach + depth);
            if (all->upper[node] > longest &&
                (remote == NO_NODE || all->upper[node] >= all->upper[remote]))
                remote = node;
            if (all->lower[node] < all->upper[node] &&
                (middle == NO_NODE || all->lower[node] < all->lower[middle] ||
                 (all->lower[node] == all->lower[middle] &&
                  graph_degree(g, node) > graph_degree(g, middle))))
                middle = node;
        }
        source = central && remote != NO_NODE && middle != NO_NODE ? middle : remote;
    }
    return longest;
}

uint32_t diameter(const graph *g) {
    g_autofree uint32_t *depths = graph_unmarked(g);
    g_autofree uint32_t *order = graph_unmarked(g);
    g_autofree uint32_t *upper = graph_unmarked(g);
    g_autofree uint32_t *lower = g_new0(uint32_t, g->nodes + 1);
    uint32_t longest = 0;
    for (uint32_t node = 0; node < g->nodes; node++)
        if (upper[node] == NO_NODE && g->sizes[g->component[node]] > longest + 1)
            longest = component_diameter(g, node, &(eccentricities){depths, order, lower, upper},
                                         longest);
    return longest;
}
