/* Breadth-first search with a bit per source:  next(v) = (or over neighbours u of frontier(u)) &
 * ~seen(v).
 *
 * Brandes' algorithm with a lane per source. An arc u -> v is an edge that leads a level further,
 * in some lanes. In those lanes,
 *
 *   paths(v) = sum over arcs u -> v of paths(u)
 *   share(u) = weight(u) / paths(u) + sum over arcs u -> v of share(v)
 *
 * going out and then back, where shares take the place of paths. u's dependency is paths(u) times
 * the second sum. A level's arcs are listed once, so that both sums are flat loops: the end of a
 * loop over a few neighbours is mispredicted, and costs more than their arithmetic. */
#include "network/lib/path_kernels.h"

#include "lib/vectors.h"
#include "network/lib/pages.h"

enum { SET_VECTORS = SEARCH_SOURCES / BIT_LANES, LANE_VECTORS = BRANDES_SOURCES / DOUBLE_LANES };

typedef struct {
    bits parts[SET_VECTORS];
} source_set;

/* Returns how many sources reach the node for the first time. */
static inline int advance(const graph *g, uint32_t node, const source_set *frontier,
                          source_set *seen, source_set *next) {
    source_set reached = {{{0}}};
    FOR_EACH_NEIGHBOUR (other, g, node)
        for (int i = 0; i < SET_VECTORS; i++)
            reached.parts[i] |= frontier[*other].parts[i];
    int count = 0;
    for (int i = 0; i < SET_VECTORS; i++) {
        next->parts[i] = reached.parts[i] & ~seen->parts[i];
        seen->parts[i] |= reached.parts[i];
        count += bits_count(&next->parts[i]);
    }
    return count;
}

static void distances(const graph *g, const source_batch *batch, scratch *room, double *sums) {
    const size_t nodes = g->nodes, begin = batch->begin, size = batch->end - begin;
    source_set *seen = large_scratch(room, nodes * (3 * sizeof(source_set) + 3 * sizeof(uint32_t)));
    source_set *frontier = seen + nodes, *next = frontier + nodes;
    uint32_t *stamps = (uint32_t *)(next + nodes), *active = stamps + nodes,
             *touched = active + nodes;
    memset(seen + begin, 0, size * sizeof *seen);
    memset(frontier + begin, 0, size * sizeof *frontier);
    memset(stamps + begin, 0, size * sizeof *stamps);
    for (uint32_t lane = 0; lane < batch->count; lane++) {
        const uint32_t source = active[lane] = batch->sources[lane];
        ((uint64_t *)&seen[source])[lane / 64] = ((uint64_t *)&frontier[source])[lane / 64] =
            (uint64_t)1 << lane % 64;
    }
    for (uint32_t depth = 1, count = batch->count; count > 0; depth++) {
        for (uint32_t i = 0; i < count; i++)
            FOR_EACH_NEIGHBOUR (other, g, active[i])
                stamps[*other] = depth;
        uint32_t found = 0;
        for (uint32_t node = batch->begin; node < batch->end; node++) {
            const int reached =
                stamps[node] == depth ? advance(g, node, frontier, &seen[node], &next[found]) : 0;
            if (reached == 0)
                continue;
            sums[2 * (size_t)node] += (double)reached * depth;
            sums[2 * (size_t)node + 1] += (double)reached / depth;
            touched[found++] = node;
        }
        /* A frontier that stays behind is harmless: its neighbours have seen it. */
        for (count = 0; count < found; count++)
            frontier[active[count] = touched[count]] = next[count];
    }
}

/* A level is wide when it is reached by an arc for every so many nodes. */
enum { WIDE_LEVEL_NODES = 4, PREFETCHED = 16, VISITS_AT_ONCE = 128 };

typedef struct {
    doubles parts[LANE_VECTORS];
} lane_values;

/* A node on a level, in some lanes; or the arc that leads to it. */
typedef struct {
    uint32_t node;
    uint16_t lanes;
    bool first; /* of its level's visits, or of its visit's arcs */
} visit;

typedef struct {
    const graph *g;
    const source_batch *batch;
    lane_values *values;
    visit *visits;
    uint16_t *seen, *arriving;
    scratch *arc_room;
    visit *arcs; /* in the order of the visits that they leave, with one or more for each */
    size_t arc_count;
} brandes;

/* Zeroes part `i` of some values outside these lanes. */
static inline doubles only_lanes(doubles values, int i, uint16_t lanes) {
    typedef int64_t lane_mask __attribute__((vector_size(sizeof(doubles))));
    const lane_mask own = (lane_mask){1, 2, 4, 8} << DOUBLE_LANES * i;
    return (doubles)((lane_mask)values & ((own & lanes) == own));
}

static inline void prefetch(const lane_values *values) {
    __builtin_prefetch(&values->parts[0]);
    __builtin_prefetch(&values->parts[LANE_VECTORS - 1]);
}

/* Lists the arcs that leave visits begin .. end - 1. A visit without any gets one in no lane. */
static void list_arcs(brandes *run, size_t begin, size_t end) {
    const size_t most = run->arc_count + 2 * graph_edges(run->g) + PREFETCHED;
    run->arcs =
        large_scratch_grow(run->arc_room, most * sizeof(visit), run->arc_count * sizeof(visit));
    const uint16_t *seen = run->seen;
    visit *next = run->arcs + run->arc_count;
    for (size_t at = begin; at < end; at++) {
        const visit own = run->visits[at];
        visit *const first = next;
        FOR_EACH_NEIGHBOUR (other, run->g, own.node) {
            const uint16_t fresh = own.lanes & (uint16_t)~seen[*other];
            *next = (visit){*other, fresh, false};
            next += fresh != 0;
        }
        first->first = true;
        next += next == first;
    }
    memset(next, 0, PREFETCHED * sizeof *next);
    run->arc_count = (size_t)(next - run->arcs);
}

/* Follows the arcs from `first_arc` on, which leave the visits from `begin` on. */
static void send_paths(const brandes *run, size_t begin, size_t first_arc) {
    lane_values *values = run->values;
    uint16_t *arriving = run->arriving;
    const visit *from = run->visits + begin - 1;
    for (const visit *arc = run->arcs + first_arc, *end = run->arcs + run->arc_count; arc < end;
         arc++) {
        const visit to = *arc;
        prefetch(&values[arc[PREFETCHED].node]);
        from += to.first;
        const lane_values *restrict paths = &values[from->node];
        arriving[to.node] |= to.lanes;
        for (int i = 0; i < LANE_VECTORS; i++)
            values[to.node].parts[i] += only_lanes(paths->parts[i], i, to.lanes);
    }
}

static inline size_t arrive(const brandes *run, uint32_t node, size_t end) {
    const uint16_t lanes = run->arriving[node];
    run->visits[end] = (visit){node, lanes, false};
    run->seen[node] |= lanes;
    run->arriving[node] = 0;
    return end + (lanes != 0);
}

/* Lists the next level after `end`, and returns where it ends. A wide one is listed in the order of
 * the nodes, so that those in a row share neighbours in cache. */
static size_t list_level(const brandes *run, size_t first_arc, size_t end) {
    const source_batch *batch = run->batch;
    size_t next = end;
    if ((run->arc_count - first_arc) * WIDE_LEVEL_NODES > batch->end - batch->begin)
        for (uint32_t node = batch->begin; node < batch->end; node++)
            next = arrive(run, node, next);
    else
        for (size_t arc = first_arc; arc < run->arc_count; arc++)
            next = arrive(run, run->arcs[arc].node, next);
    run->visits[end].first = true;
    return next;
}

/* Returns the number of visits. */
static size_t count_paths(brandes *run) {
    size_t end = run->batch->count;
    for (size_t begin = 0; begin < end;) {
        const size_t first_arc = run->arc_count;
        list_arcs(run, begin, end);
        send_paths(run, begin, first_arc);
        begin = end;
        end = list_level(run, first_arc, end);
    }
    return end;
}

/* For each of the last `count` visits that still have arcs, sums the shares at their ends. */
static void collect_shares(brandes *run, size_t count, lane_values *sums) {
    const lane_values *values = run->values;
    const visit *arc = run->arcs + run->arc_count;
    lane_values sum = {{{0}}};
    for (double kept = 0; count > 0;) {
        const visit to = *--arc;
        prefetch(&values[arc[-MIN(PREFETCHED, arc - run->arcs)].node]);
        for (int i = 0; i < LANE_VECTORS; i++)
            sums[count - 1].parts[i] = sum.parts[i] =
                kept * sum.parts[i] + only_lanes(values[to.node].parts[i], i, to.lanes);
        count -= to.first;
        kept = !to.first;
    }
    run->arc_count = (size_t)(arc - run->arcs);
}

static void share_back(brandes *run, size_t visits, const double *weights,
                       const lane_values *source_weights, double *sums) {
    lane_values beyond[VISITS_AT_ONCE];
    for (size_t end = visits, begin = end; end > run->batch->count; end = begin) {
        while (!run->visits[--begin].first && end - begin < VISITS_AT_ONCE)
            prefetch(&run->values[run->visits[begin].node]);
        collect_shares(run, end - begin, beyond);
        for (size_t at = begin; at < end; at++) {
            const visit own = run->visits[at];
            doubles dependency = {0};
            for (int i = 0; i < LANE_VECTORS; i++) {
                const doubles paths = run->values[own.node].parts[i],
                              sum = beyond[at - begin].parts[i];
                dependency += paths * sum * source_weights->parts[i];
                run->values[own.node].parts[i] =
                    only_lanes(paths, i, (uint16_t)~own.lanes) +
                    only_lanes(sum + weights[own.node] / paths, i, own.lanes);
            }
            sums[own.node] += doubles_sum(dependency);
        }
    }
}

static void dependencies(const graph *g, const double *weights, const source_batch *batch,
                         scratch *room, scratch *arc_room, double *sums) {
    const size_t nodes = (size_t)g->nodes + 1, begin = batch->begin, size = batch->end - begin;
    const size_t node_bytes =
        sizeof(lane_values) + BRANDES_SOURCES * sizeof(visit) + 2 * sizeof(uint16_t);
    brandes run = {g, batch, large_scratch(room, nodes * node_bytes), .arc_room = arc_room};
    run.visits = (visit *)(run.values + nodes);
    run.seen = (uint16_t *)(run.visits + BRANDES_SOURCES * nodes);
    run.arriving = run.seen + nodes;
    memset(run.values + begin, 0, size * sizeof(lane_values));
    memset(run.seen + begin, 0, size * sizeof(uint16_t));
    memset(run.arriving + begin, 0, size * sizeof(uint16_t));
    lane_values source_weights = {{{0}}};
    for (uint32_t lane = 0; lane < batch->count; lane++) {
        const uint32_t source = batch->sources[lane];
        run.visits[lane] = (visit){source, (uint16_t)(1U << lane), false};
        run.seen[source] = run.visits[lane].lanes;
        run.values[source].parts[lane / DOUBLE_LANES][lane % DOUBLE_LANES] = 1;
        source_weights.parts[lane / DOUBLE_LANES][lane % DOUBLE_LANES] = weights[source];
    }
    share_back(&run, count_paths(&run), weights, &source_weights, sums);
}

const path_kernels VF_SIMD_NAME(path_kernels) = {distances, dependencies};
