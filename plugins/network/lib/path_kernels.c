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
enum { WIDE_LEVEL_PART = 128, GATHERED_AT_ONCE = 256, PREFETCHED = 16 };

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
    uint32_t *senders; /* room for every edge's two ends, and PREFETCHED more */
    uint16_t *seen;    /* the lanes stored on the way out; on the way back, those not yet stored */
    uint16_t *arriving;
} brandes;

/* Zeroes the lanes of part `i` that a visit is not in. */
static inline doubles only_lanes(doubles values, int i, visit at) {
    typedef int64_t masks __attribute__((vector_size(sizeof(doubles))));
    const masks lanes = (masks){1, 2, 4, 8} << DOUBLE_LANES * i;
    return (doubles)((masks)values & ((lanes & at.lanes) == lanes));
}

/* Sums the neighbours' values for up to GATHERED_AT_ONCE visits. The neighbours that have a value
 * in a visit's lanes are listed first, which spares the others' loads and lets these be prefetched.
 * seen ^ flip is the lanes that have values. */
static void gather(const brandes *run, const lane_values *values, uint16_t flip,
                   const visit *visits, size_t count, lane_values *sums) {
    size_t ends[GATHERED_AT_ONCE], listed = 0;
    uint32_t *restrict senders = run->senders;
    for (size_t at = 0; at < count; at++) {
        const uint16_t lanes = visits[at].lanes;
        FOR_EACH_NEIGHBOUR (other, run->g, visits[at].node) {
            senders[listed] = *other;
            listed += ((run->seen[*other] ^ flip) & lanes) != 0;
        }
        ends[at] = listed;
    }
    memset(senders + listed, 0, PREFETCHED * sizeof *senders);
    for (size_t at = 0, sender = 0; at < count; at++) {
        lane_values sum = {{{0}}};
        for (; sender < ends[at]; sender++) {
            __builtin_prefetch(&values[senders[sender + PREFETCHED]].parts[0]);
            __builtin_prefetch(&values[senders[sender + PREFETCHED]].parts[LANE_VECTORS - 1]);
            for (int i = 0; i < LANE_VECTORS; i++)
                sum.parts[i] += values[senders[sender]].parts[i];
        }
        for (int i = 0; i < LANE_VECTORS; i++)
            sums[at].parts[i] = only_lanes(sum.parts[i], i, visits[at]);
    }
}

static inline void store_level(const brandes *run, lane_values *values, size_t begin, size_t end) {
    for (size_t at = begin; at < end; at++) {
        const visit own = run->visits[at];
        run->seen[own.node] ^= own.lanes;
        for (int i = 0; i < LANE_VECTORS; i++)
            values[own.node].parts[i] += run->waiting[at - begin].parts[i];
    }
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
            run->arriving[node] = 0;
        }
        for (size_t at = end; at < next; at += GATHERED_AT_ONCE)
            gather(run, run->paths, 0, run->visits + at, MIN(GATHERED_AT_ONCE, next - at),
                   run->waiting + (at - end));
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
            if ((at - begin) % GATHERED_AT_ONCE == 0)
                gather(run, run->shares, UINT16_MAX, run->visits + at,
                       MIN(GATHERED_AT_ONCE, end - at), run->waiting + (at - begin));
            const lane_values beyond = run->waiting[at - begin];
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
    const size_t senders = 2 * graph_edges(g) + PREFETCHED;
    const size_t node_bytes =
        3 * sizeof(lane_values) + BRANDES_SOURCES * sizeof(visit) + 2 * sizeof(uint16_t);
    brandes run = {g, large_scratch(room, nodes * node_bytes + senders * sizeof(uint32_t))};
    run.shares = run.paths + nodes;
    run.waiting = run.shares + nodes;
    run.visits = (visit *)(run.waiting + nodes);
    run.senders = (uint32_t *)(run.visits + BRANDES_SOURCES * nodes);
    run.seen = (uint16_t *)(run.senders + senders);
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
