/* Edges are dealt into bins of neighbouring sources, which are small enough to radix-sort in cache.
 */
#include "network/network/edge_list.h"

#include <vdjflow/parallel.h>

#include "lib/scratch.h"
#include "network/lib/pages.h"
#include "network/lib/strings.h"

enum { BIN_BITS = 10, BINS = 1 << BIN_BITS, DIGIT_BITS = 10 };

typedef struct {
    uint64_t *edges;
    size_t starts[BINS + 1];
    size_t sizes[BINS]; /* without repeats */
    unsigned node_bits, bin_shift;
    scratch_set rooms;
} bins;

static void sort_digit(const uint64_t *from, uint64_t *to, size_t count, unsigned shift) {
    const uint64_t mask = (1 << DIGIT_BITS) - 1;
    size_t places[(1 << DIGIT_BITS) + 1] = {0};
    for (size_t i = 0; i < count; i++)
        places[(from[i] >> shift & mask) + 1]++;
    for (size_t digit = 1; digit <= mask; digit++)
        places[digit] += places[digit - 1];
    for (size_t i = 0; i < count; i++)
        to[places[from[i] >> shift & mask]++] = from[i];
}

static void sort_bin(void *context, vf_item item) {
    bins *all = context;
    const size_t count = all->starts[item.index + 1] - all->starts[item.index];
    uint64_t *home = all->edges + all->starts[item.index];
    uint64_t *from = home,
             *to = scratch_reserve(&all->rooms.blocks[item.worker], count * sizeof *to);
    const unsigned fields[][2] = {{EDGE_TARGET_SHIFT, EDGE_TARGET_SHIFT + all->node_bits},
                                  {EDGE_SOURCE_SHIFT, all->bin_shift}};
    for (size_t field = 0; count > 1 && field < G_N_ELEMENTS(fields); field++) {
        for (unsigned shift = fields[field][0]; shift < fields[field][1]; shift += DIGIT_BITS) {
            sort_digit(from, to, count, shift);
            uint64_t *sorted = to;
            to = from;
            from = sorted;
        }
    }
    size_t kept = 0;
    for (uint64_t i = 0, last = UINT64_MAX; i < count; i++) {
        const bool repeat = (from[i] ^ last) >> EDGE_TARGET_SHIFT == 0;
        last = repeat ? MIN(last, from[i]) : from[i];
        kept += !repeat;
        home[kept - 1] = last;
    }
    all->sizes[item.index] = kept;
}

static void deal(bins *all, GPtrArray *found) {
    for (guint part = 0; part < found->len; part++) {
        const vf_column *edges = vf_table_column(found->pdata[part], 0);
        const int64_t *packed = vf_column_ints(edges);
        for (size_t i = 0, count = vf_column_rows(edges); i < count; i++)
            all->starts[(packed[i] >> all->bin_shift) + 1]++;
    }
    for (size_t bin = 0; bin < BINS; bin++)
        all->starts[bin + 1] += all->sizes[bin] = all->starts[bin];
    all->edges = large_array(all->starts[BINS] + 1, sizeof *all->edges);
    while (found->len > 0) {
        const vf_column *edges = vf_table_column(found->pdata[found->len - 1], 0);
        const int64_t *packed = vf_column_ints(edges);
        for (size_t i = 0, count = vf_column_rows(edges); i < count; i++)
            all->edges[all->sizes[packed[i] >> all->bin_shift]++] = (uint64_t)packed[i];
        g_ptr_array_remove_index(found, found->len - 1);
    }
}

/* Closes the gaps that repeats left. Returns the number of edges. */
static size_t close_up(const bins *all) {
    size_t count = 0;
    for (size_t bin = 0; bin < BINS; count += all->sizes[bin++])
        memmove(all->edges + count, all->edges + all->starts[bin],
                all->sizes[bin] * sizeof *all->edges);
    return count;
}

/* One field of the edges, as rows of `values`, which takes half the room of plain integers. */
static vf_column *coded_field(const uint64_t *edges, size_t count, unsigned shift, uint64_t mask,
                              const vf_column *values) {
    g_autofree uint32_t *codes = large_array(count + 1, sizeof *codes);
    for (size_t i = 0; i < count; i++)
        codes[i] = (uint32_t)(edges[i] >> shift & mask);
    return vf_column_take(values, codes, count);
}

vf_table *edges_table(const vf_call *call, GPtrArray *found, const vf_column *nodes,
                      uint32_t *degrees) {
    bins all = {.node_bits = g_bit_storage(vf_column_rows(nodes)), .rooms = scratch_start(call)};
    all.bin_shift = EDGE_SOURCE_SHIFT + MAX(all.node_bits, BIN_BITS) - BIN_BITS;
    deal(&all, found);
    vf_for(call, BINS, sort_bin, &all);
    scratch_clear(&all.rooms);
    const size_t count = close_up(&all);
    g_autofree uint64_t *edges = all.edges;
    vf_auto(vf_column) values = vf_column_new(VF_INT);
    for (int distance = 0; distance <= MAX_DISTANCE; distance++)
        vf_add_int(values, distance);
    vf_column *distances = coded_field(edges, count, 0, (1 << EDGE_TARGET_SHIFT) - 1, values);
    vf_table *table = vf_table_new();
    vf_table_set(table, "source", VF_DATA,
                 coded_field(edges, count, EDGE_SOURCE_SHIFT, MAX_STRINGS - 1, nodes));
    /* Targets come in no order, so coded ones would miss the cache whenever they were read. */
    for (size_t i = 0; i < count; i++) {
        degrees[edges[i] >> EDGE_SOURCE_SHIFT]++;
        edges[i] = edges[i] >> EDGE_TARGET_SHIFT & (MAX_STRINGS - 1);
    }
    for (size_t i = 0; i < count; i++)
        degrees[edges[i]]++;
    vf_add_ints(vf_table_add(table, "target", VF_INT), (const int64_t *)edges, count);
    vf_table_set(table, "distance", VF_DATA, distances);
    return table;
}
