/* Edges are dealt into bins of neighbouring sources, which are small enough to radix-sort in cache.
 */
#include "network/network/edge_list.h"

#include <vdjflow/parallel.h>

#include "lib/scratch.h"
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
    all->edges = g_new(uint64_t, all->starts[BINS] + 1);
    while (found->len > 0) {
        const vf_column *edges = vf_table_column(found->pdata[found->len - 1], 0);
        const int64_t *packed = vf_column_ints(edges);
        for (size_t i = 0, count = vf_column_rows(edges); i < count; i++)
            all->edges[all->sizes[packed[i] >> all->bin_shift]++] = (uint64_t)packed[i];
        g_ptr_array_remove_index(found, found->len - 1);
    }
}

vf_table *edges_table(const vf_call *call, GPtrArray *found, const vf_column *nodes,
                      int64_t *degrees) {
    bins all = {.node_bits = g_bit_storage(vf_column_rows(nodes)), .rooms = scratch_start(call)};
    all.bin_shift = EDGE_SOURCE_SHIFT + MAX(all.node_bits, BIN_BITS) - BIN_BITS;
    deal(&all, found);
    vf_for(call, BINS, sort_bin, &all);
    scratch_clear(&all.rooms);
    vf_auto(vf_column) distances = vf_column_new(VF_INT);
    for (int distance = 0; distance <= MAX_DISTANCE; distance++)
        vf_add_int(distances, distance);
    const struct {
        const char *name;
        const vf_column *values;
        unsigned shift;
        uint64_t mask;
    } fields[] = {{"source", nodes, EDGE_SOURCE_SHIFT, MAX_STRINGS - 1},
                  {"target", nodes, EDGE_TARGET_SHIFT, MAX_STRINGS - 1},
                  {"distance", distances, 0, 15}};
    vf_table *table = vf_table_new();
    g_autofree uint32_t *codes = g_new(uint32_t, all.starts[BINS] + 1);
    for (size_t field = 0; field < G_N_ELEMENTS(fields); field++) {
        size_t count = 0;
        for (size_t bin = 0; bin < BINS; bin++)
            for (size_t i = all.starts[bin]; i < all.starts[bin] + all.sizes[bin]; i++)
                codes[count++] =
                    (uint32_t)(all.edges[i] >> fields[field].shift & fields[field].mask);
        for (size_t i = 0; fields[field].values == nodes && i < count; i++)
            degrees[codes[i]]++;
        vf_table_set(table, fields[field].name, VF_DATA,
                     vf_column_take(fields[field].values, codes, count));
    }
    g_free(all.edges);
    return table;
}
