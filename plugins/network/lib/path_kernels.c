/* Breadth-first search with a bit per source:  next(v) = (or over neighbours u of frontier(u)) &
 * ~seen(v).
 *
 * Brandes' algorithm with a lane per source. Level by level, and for the lanes in which v is on
 * that level,
 *
 *   paths(v) = sum over neighbours u of paths(u)
 *   share(v) = weight(v) / paths(v) + sum over neighbours u of share(u)
 *
 * going out and then back. The sums need no test of u's level: a level is stored only when it is
 * complete, so the other neighbours are still zero in those lanes. v's dependency is paths(v) times
 * the second sum. */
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

/* A level is wide when it holds more than one node in this many. */
enum { WIDE_LEVEL_PART = 128 };

typedef struct {
    doubles parts[LANE_VECTORS];
} lane_values;

/* A node on a level, in some lanes. */
typedef struct {
    uint32_t node;
    uint16_t lanes;
    bool opens_level;
} visit;

typedef struct {
    const graph *g;
    lane_values *paths, *shares, *waiting;
    visit *visits;
    uint16_t *seen, *arriving;
} brandes;

/* Zeroes the lanes of part `i` that a visit is not in. */
static inline doubles only_lanes(doubles values, int i, visit at) {
    typedef int64_t masks __attribute__((vector_size(sizeof(doubles))));
    const masks lanes = (masks){1, 2, 4, 8} << DOUBLE_LANES * i;
    return (doubles)((masks)values & ((lanes & at.lanes) == lanes));
}

static inline lane_values gather(const graph *g, const lane_values *values, visit at) {
    lane_values sum = {{{0}}};
    FOR_EACH_NEIGHBOUR (other, g, at.node)
        for (int i = 0; i < LANE_VECTORS; i++)
            sum.parts[i] += values[*other].parts[i];
    for (int i = 0; i < LANE_VECTORS; i++)
        sum.parts[i] = only_lanes(sum.parts[i], i, at);
    return sum;
}

static inline void store_level(const brandes *run, lane_values *values, size_t begin, size_t end) {
    for (size_t at = begin; at < end; at++)
        for (int i = 0; i < LANE_VECTORS; i++)
            values[run->visits[at].node].parts[i] += run->waiting[at - begin].parts[i];
}

/* These two list the level after visits begin .. end - 1, and return where it ends. */
static size_t follow_narrow_level(const brandes *run, size_t begin, size_t end) {
    size_t next = end;
    for (size_t at = begin; at < end; at++) {
        const uint16_t lanes = run->visits[at].lanes;
        FOR_EACH_NEIGHBOUR (other, run->g, run->visits[at].node) {
            const uint16_t fresh = lanes & (uint16_t)~run->seen[*other],
                           before = run->arriving[*other];
            run->visits[next].node = *other;
            next += fresh && !before;
            run->arriving[*other] = before | fresh;
        }
    }
    return next;
}

/* A pass over all nodes lists them in order, so that those in a row share neighbours in cache. */
static size_t follow_wide_level(const brandes *run, const source_batch *batch, size_t begin,
                                size_t end) {
    uint16_t *restrict arriving = run->arriving;
    for (size_t at = begin; at < end; at++) {
        const uint16_t lanes = run->visits[at].lanes;
        FOR_EACH_NEIGHBOUR (other, run->g, run->visits[at].node)
            arriving[*other] |= lanes;
    }
    for (size_t node = batch->begin; node < batch->end; node++)
        arriving[node] &= (uint16_t)~run->seen[node];
    for (uint32_t node = batch->begin; node < batch->end; node++) {
        run->visits[end].node = node;
        end += arriving[node] != 0;
    }
    return end;
}

/* Returns the number of visits. */
static size_t count_paths(const brandes *run, const source_batch *batch) {
    size_t begin = 0, end = batch->count;
    while (begin < end) {
        const size_t next = (end - begin) * WIDE_LEVEL_PART > batch->end - batch->begin
                                ? follow_wide_level(run, batch, begin, end)
                                : follow_narrow_level(run, begin, end);
        for (size_t at = end; at < next; at++) {
            const uint32_t node = run->visits[at].node;
            run->visits[at] = (visit){node, run->arriving[node], at == end};
            run->seen[node] |= run->arriving[node];
            run->arriving[node] = 0;
            run->waiting[at - end] = gather(run->g, run->paths, run->visits[at]);
        }
        store_level(run, run->paths, end, next);
        begin = end;
        end = next;
    }
    return end;
}

static void share_back(const brandes *run, size_t sources, size_t visits, const double *weights,
                       const lane_values *source_weights, double *sums) {
    for (size_t end = visits, begin = end; end > sources; end = begin) {
        while (!run->visits[--begin].opens_level)
            continue;
        for (size_t at = begin; at < end; at++) {
            const visit own = run->visits[at];
            const lane_values beyond = gather(run->g, run->shares, own);
            doubles dependency = {0};
            for (int i = 0; i < LANE_VECTORS; i++) {
                const doubles paths = run->paths[own.node].parts[i];
                dependency += paths * beyond.parts[i] * source_weights->parts[i];
                run->waiting[at - begin].parts[i] =
                    beyond.parts[i] + only_lanes(weights[own.node] / paths, i, own);
            }
            sums[own.node] += doubles_sum(dependency);
        }
        store_level(run, run->shares, begin, end);
    }
}

static void dependencies(const graph *g, const double *weights, const source_batch *batch,
                         scratch *room, double *sums) {
    const size_t nodes = (size_t)g->nodes + 1, begin = batch->begin, size = batch->end - begin;
    brandes run = {
        g, large_scratch(room, nodes * (3 * sizeof(lane_values) + BRANDES_SOURCES * sizeof(visit) +
                                        2 * sizeof(uint16_t)))};
    run.shares = run.paths + nodes;
    run.waiting = run.shares + nodes;
    run.visits = (visit *)(run.waiting + nodes);
    run.seen = (uint16_t *)(run.visits + BRANDES_SOURCES * nodes);
    run.arriving = run.seen + nodes;
    memset(run.paths + begin, 0, size * sizeof(lane_values));
    memset(run.shares + begin, 0, size * sizeof(lane_values));
    memset(run.seen + begin, 0, size * sizeof(uint16_t));
    memset(run.arriving + begin, 0, size * sizeof(uint16_t));
    lane_values source_weights = {{{0}}};
    for (uint32_t lane = 0; lane < batch->count; lane++) {
        const uint32_t source = batch->sources[lane];
        run.visits[lane] = (visit){source, (uint16_t)(1U << lane), false};
        run.seen[source] = run.visits[lane].lanes;
        run.paths[source].parts[lane / DOUBLE_LANES][lane % DOUBLE_LANES] = 1;
        source_weights.parts[lane / DOUBLE_LANES][lane % DOUBLE_LANES] = weights[source];
    }
    share_back(&run, batch->count, count_paths(&run, batch), weights, &source_weights, sums);
}

const path_kernels VF_SIMD_NAME(path_kernels) = {distances, dependencies};
