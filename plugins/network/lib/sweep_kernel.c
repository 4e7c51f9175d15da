/* The edit distance from a query to BIT_LANES targets of one length at once, a bit for each.
 *
 * Neighbouring cells of the table D[i][j] differ by -1, 0 or 1. With `across` the difference along
 * the row above and `down` that down the column to the left (Myers 1999), a cell is eight logic
 * operations:
 *
 *   x = equal | across.minus               y = equal | down.minus
 *   across'.plus  = down.minus | ~(x | down.plus)      across'.minus = down.plus & x
 *   down'.plus    = across.minus | ~(y | across.plus)  down'.minus   = across.plus & y
 *
 * Only the band of diagonals that a path within the limit can use is filled. The distance is
 * followed along the diagonal that ends in the corner, where it never falls. Its counter is preset
 * to overflow past the limit, and once every lane has, all queries with this prefix are skipped.
 * Queries come in lexical order, and keep the rows of the prefix that they share with the one
 * before. */
#include "network/lib/sweep_kernel.h"

#include "lib/vectors.h"

enum { WIDEST = MAX_DISTANCE + 1, COUNTER_BITS = 4, BATCH = 32, TALLY_BITS = 20 };

typedef struct {
    bits plus, minus;
} difference;

typedef struct {
    bits alive, counter[COUNTER_BITS];
    difference across[WIDEST + 1]; /* by diagonal; the one beyond the band stays +1 */
} row;

/* Each target's count at each distance, as bit planes, from batches of queries' masks. */
typedef struct {
    bits masks[MAX_DISTANCE][BATCH];
    bits planes[MAX_DISTANCE][TALLY_BITS];
    int waiting, batches;
} tally;

typedef struct {
    const library *all;
    const block *targets;
    int length, stride;
    bits lanes;
    bits *equal; /* [symbol][MAX_DISTANCE + column] */
    row *rows;
    tally *counts;
    vf_column *edges;
    double *degrees;
} pass;

static const bits NONE = {0};

static inline bits lanes_from(uint32_t first) {
    bits mask = NONE;
    for (uint32_t word = 0; word < BIT_WORDS; word++)
        mask[word] = first <= 64 * word        ? UINT64_MAX
                     : first >= 64 * word + 64 ? 0
                                               : UINT64_MAX << first % 64;
    return mask;
}

static pass pass_start(const library *all, const block *targets, scratch *room) {
    const shelf *own = &all->shelves[targets->shelf];
    pass work = {all, targets, own->length, own->length + 2 * MAX_DISTANCE + 1,
                 ~lanes_from(targets->end - targets->begin)};
    const size_t cells = (size_t)all->symbols * (size_t)work.stride;
    work.counts = scratch_reserve(room, sizeof(tally) + cells * sizeof(bits) +
                                            (size_t)(own->length + 1) * sizeof(row));
    memset(work.counts, 0, sizeof(tally) + cells * sizeof(bits));
    work.equal = (bits *)(work.counts + 1);
    work.rows = (row *)(work.equal + cells);
    const uint8_t *codes = own->codes + (size_t)(targets->begin - own->begin) * (size_t)own->length;
    for (uint32_t lane = 0; lane < targets->end - targets->begin; lane++)
        for (int column = 0; column < own->length; column++, codes++)
            work.equal[*codes * work.stride + MAX_DISTANCE + column][lane / 64] |= (uint64_t)1
                                                                                   << lane % 64;
    return work;
}

static inline void add_three(bits *sum, bits *carry, bits a, bits b) {
    const bits either = *sum ^ a;
    *carry = (*sum & a) | (either & b);
    *sum = either ^ b;
}

/* Harley and Seal's adder tree, for BATCH masks. */
static void add_batch(bits *planes, const bits *masks) {
    bits carries[BATCH / 2];
    int plane = 0;
    for (int count = BATCH / 2; count > 0; count /= 2, plane++, masks = carries) {
        bits sum = planes[plane];
        for (ptrdiff_t i = 0; i < count; i++)
            add_three(&sum, &carries[i], masks[2 * i], masks[2 * i + 1]);
        planes[plane] = sum;
    }
    for (bits carry = carries[0]; plane < TALLY_BITS && bits_any(carry); plane++) {
        planes[plane] ^= carry;
        carry &= ~planes[plane];
    }
}

static void settle(const pass *work, bool last) {
    tally *counts = work->counts;
    const int limit = work->all->limit;
    for (int d = 0; d < limit; d++) {
        for (int i = counts->waiting; i < BATCH; i++)
            counts->masks[d][i] = NONE;
        add_batch(counts->planes[d], counts->masks[d]);
    }
    counts->waiting = 0;
    if (!last && ++counts->batches < (1 << TALLY_BITS) / BATCH - 2)
        return;
    double *degrees = work->degrees + (size_t)work->targets->begin * (size_t)limit;
    for (int cell = 0; cell < limit * TALLY_BITS; cell++)
        for (int word = 0; word < BIT_WORDS; word++)
            for (uint64_t rest = counts->planes[cell / TALLY_BITS][cell % TALLY_BITS][word]; rest;
                 rest &= rest - 1)
                degrees[(64 * word + __builtin_ctzll(rest)) * limit + cell / TALLY_BITS] +=
                    1 << cell % TALLY_BITS;
    memset(counts->planes, 0, sizeof counts->planes);
    counts->batches = 0;
}

/* A counter of all ones is at the limit, so its complement is the limit less the distance. */
static inline __attribute__((always_inline)) void count_query(const pass *work, uint32_t place,
                                                              const row *last, bits alive) {
    const bits *c = last->counter;
    const bits low[] = {c[0] & c[1], ~c[0] & c[1], c[0] & ~c[1], ~(c[0] | c[1])};
    const bits high[] = {alive & c[2] & c[3], alive & ~c[2] & c[3], alive & c[2] & ~c[3]};
    tally *counts = work->counts;
    const int limit = work->all->limit, waiting = counts->waiting;
    double *degrees = work->degrees + (size_t)place * (size_t)limit;
#pragma GCC unroll 12
    for (int below = 0; below < MAX_DISTANCE; below++)
        if (below < limit)
            counts->masks[limit - 1 - below][waiting] = low[below % 4] & high[below / 4];
    for (int d = 0; d < limit; d++)
        degrees[d] += bits_count(&counts->masks[d][waiting]);
    if (++counts->waiting == BATCH)
        settle(work, false);
}

static void list_query(const pass *work, uint32_t place, const row *last, bits alive) {
    const uint32_t *strings = work->all->strings;
    for (int word = 0; word < BIT_WORDS; word++) {
        for (uint64_t rest = alive[word]; rest; rest &= rest - 1) {
            const int bit = __builtin_ctzll(rest);
            int distance = work->all->limit;
            for (int plane = 0; plane < COUNTER_BITS; plane++)
                distance -= (int)(~last->counter[plane][word] >> bit & 1) << plane;
            vf_add_int(work->edges,
                       edge_pack(strings[place],
                                 strings[work->targets->begin + (uint32_t)(64 * word + bit)],
                                 distance));
        }
    }
}

/* `down` is held as (not plus, minus), which saves the complements. Returns where the diagonal
 * stays level. */
static inline bits fill_cell(bits equal, difference above, difference *down, difference *across) {
    const bits x = equal | above.minus, y = equal | down->minus, level = x | y;
    *across = (difference){down->minus | (~x & down->plus), ~down->plus & x};
    *down = (difference){~above.minus & (y | above.plus), above.plus & y};
    return level;
}

/* The band has `width` diagonals, of which number `goal` ends in the corner. */
static inline __attribute__((always_inline)) void
fill_row(const row *restrict above, row *restrict below, const bits *equal, int goal, int width) {
    difference down = {NONE, NONE};
    int diagonal = 0;
    for (; diagonal < goal; diagonal++)
        fill_cell(equal[diagonal], above->across[diagonal + 1], &down, &below->across[diagonal]);
    bits carry = ~fill_cell(equal[goal], above->across[goal + 1], &down, &below->across[goal]);
    for (diagonal++; diagonal < width; diagonal++)
        fill_cell(equal[diagonal], above->across[diagonal + 1], &down, &below->across[diagonal]);
    for (int plane = 0; plane < COUNTER_BITS; plane++) {
        below->counter[plane] = above->counter[plane] ^ carry;
        carry &= above->counter[plane];
    }
    below->alive = above->alive & ~carry;
}

/* Columns before the first count down to it, so that the band needs no special start. */
static void start_rows(const pass *work, int gap, int half, int query_length) {
    row *first = work->rows;
    first->alive = work->lanes;
    for (int plane = 0; plane < COUNTER_BITS; plane++)
        first->counter[plane] = (work->all->limit - gap) >> plane & 1 ? NONE : ~NONE;
    for (int diagonal = 0; diagonal <= WIDEST; diagonal++)
        first->across[diagonal] =
            diagonal <= half ? (difference){NONE, ~NONE} : (difference){~NONE, NONE};
    for (int i = 1; i <= query_length; i++)
        work->rows[i].across[gap + 2 * half + 1] = (difference){~NONE, NONE};
}

static inline __attribute__((always_inline)) void
sweep_shelf(const pass *work, const shelf *queries, int gap, int half, bool counting) {
    const library *all = work->all;
    const int length = queries->length, goal = gap + half, stride = work->stride;
    const uint32_t first_target = work->targets->begin,
                   end = MIN(queries->end, work->targets->end - 1);
    const bits *equal = work->equal + MAX_DISTANCE - half;
    const int safe = all->limit - gap; /* no lane can pass the limit in so many rows */
    row *rows = work->rows;
    start_rows(work, gap, half, length);
    for (uint32_t place = queries->begin; place < end;) {
        const uint8_t *codes = queries->codes + (size_t)(place - queries->begin) * (size_t)length;
        int i = all->shared[place];
        for (; i < length && (i <= safe || bits_any(rows[i].alive)); i++)
            fill_row(&rows[i], &rows[i + 1], equal + (ptrdiff_t)codes[i] * stride + i, goal,
                     goal + 1 + (counting ? MIN(half, length - 1 - i) : half));
        if (!bits_any(rows[i].alive)) {
            for (place++; place < end && all->shared[place] >= i;)
                place = all->skips[place];
            continue;
        }
        bits alive = rows[i].alive;
        if (place >= first_target)
            alive &= lanes_from(place - first_target + 1);
        if (counting)
            count_query(work, place, &rows[i], alive);
        else
            list_query(work, place, &rows[i], alive);
        place++;
    }
}

static inline __attribute__((always_inline)) void sweep_block(const pass *work, bool counting) {
    const library *all = work->all;
    const shelf *own = &all->shelves[work->targets->shelf];
    for (size_t index = work->targets->shelf + 1; index-- > 0;) {
        const shelf *queries = &all->shelves[index];
        const int gap = own->length - queries->length;
        if (queries->stratum != own->stratum ||
            gap > (all->kind == METRIC_HAMMING ? 0 : all->limit))
            break;
        if (all->two_sided && queries->second_side == own->second_side)
            continue;
        const int half = all->kind == METRIC_HAMMING ? 0 : (all->limit - gap) / 2;
        /* The narrow bands get loops of their own, with constant bounds. */
        if (!counting && gap == 0 && half == 1)
            sweep_shelf(work, queries, 0, 1, false);
        else if (!counting && gap == 1 && half == 1)
            sweep_shelf(work, queries, 1, 1, false);
        else
            sweep_shelf(work, queries, gap, half, counting);
    }
}

static void block_edges(const library *all, const block *targets, scratch *room, vf_column *edges) {
    pass work = pass_start(all, targets, room);
    work.edges = edges;
    sweep_block(&work, false);
}

static void block_degrees(const library *all, const block *targets, scratch *room,
                          double *degrees) {
    pass work = pass_start(all, targets, room);
    work.degrees = degrees;
    sweep_block(&work, true);
    settle(&work, true);
}

const sweep_kernel VF_SIMD_NAME(sweep_kernel) = {BIT_LANES, block_edges, block_degrees};
