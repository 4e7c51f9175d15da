/* Sorts the strings onto shelves, and deals their blocks out to the kernel. */
#include "network/lib/sweep.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "network/lib/sweep_kernel.h"

enum { BLOCKS_PER_ITEM = 12, MOST_EDGE_ITEMS = 1024, MOST_DEGREE_ITEMS = 128 };

/* `head` holds the length, the side and the first symbols, which settles most comparisons. */
typedef struct {
    uint64_t head;
    uint32_t stratum, string;
} sort_key;

static int compare_keys(const void *left, const void *right, void *context) {
    const sort_key *a = left, *b = right;
    if (a->stratum != b->stratum)
        return a->stratum < b->stratum ? -1 : 1;
    if (a->head != b->head)
        return a->head < b->head ? -1 : 1;
    const string_set *set = context;
    return memcmp(string_codes(set, a->string), string_codes(set, b->string),
                  (size_t)string_length(set, a->string));
}

static sort_key *sort_strings(const string_set *set) {
    enum { HEAD_BITS = 52 };
    const unsigned symbol_bits = g_bit_storage((gulong)set->symbols);
    sort_key *keys = g_new(sort_key, set->count + 1);
    for (uint32_t i = 0; i < set->count; i++) {
        const int length = string_length(set, i);
        uint64_t head = 0;
        for (int at = 0; at < (int)(HEAD_BITS / symbol_bits); at++)
            head = head << symbol_bits | (at < length ? string_codes(set, i)[at] : 0);
        keys[i] = (sort_key){
            ((uint64_t)length << 1 | (set->split > 0 && i >= set->split)) << HEAD_BITS | head,
            string_stratum(set, i), i};
    }
    qsort_r(keys, set->count, sizeof *keys, compare_keys, (void *)set);
    return keys;
}

static void link_skips(library *all, const shelf *own) {
    for (uint32_t place = own->end; place-- > own->begin;) {
        uint32_t next = place + 1;
        while (next < own->end && all->shared[next] >= all->shared[place])
            next = all->skips[next];
        all->skips[place] = next;
    }
}

static library library_make(const string_set *set, metric kind, int limit) {
    g_autofree sort_key *keys = sort_strings(set);
    library all = {kind,
                   limit,
                   set->symbols,
                   set->split > 0,
                   NULL,
                   0,
                   g_new(uint32_t, set->count + 1),
                   g_new(uint16_t, set->count + 1),
                   g_new(uint32_t, set->count + 1),
                   g_malloc(set->starts[set->count] + 1)};
    GArray *shelves = g_array_new(FALSE, FALSE, sizeof(shelf));
    uint8_t *codes = all.codes;
    shelf *own = NULL;
    for (uint32_t place = 0; place < set->count; place++) {
        const uint32_t string = all.strings[place] = keys[place].string;
        const shelf next = {place,
                            place,
                            keys[place].stratum,
                            string_length(set, string),
                            set->split > 0 && string >= set->split,
                            codes};
        if (!own || own->stratum != next.stratum || own->length != next.length ||
            own->second_side != next.second_side) {
            g_array_append_val(shelves, next);
            own = &g_array_index(shelves, shelf, shelves->len - 1);
        }
        all.shared[place] =
            own->end++ == own->begin
                ? 0
                : (uint16_t)common_prefix(string_codes(set, string),
                                          string_codes(set, keys[place - 1].string), own->length);
        codes = mempcpy(codes, string_codes(set, string), (size_t)own->length);
    }
    all.shelf_count = shelves->len;
    all.shelves = (shelf *)g_array_free(shelves, FALSE);
    for (size_t i = 0; i < all.shelf_count; i++)
        link_skips(&all, &all.shelves[i]);
    return all;
}

typedef struct {
    const vf_call *call;
    const sweep_kernel *kernel;
    library all;
    GArray *blocks;
    size_t items;
    scratch_set rooms;
    atomic_size_t done;
} sweep;

static void sweep_start(sweep *work, const vf_call *call, const string_set *set, metric kind,
                        int limit, size_t most_items) {
    work->call = call;
    work->kernel = VF_SIMD_PICK(sweep_kernel, vf_simd(call));
    work->all = library_make(set, kind, limit);
    work->blocks = g_array_new(FALSE, FALSE, sizeof(block));
    work->rooms = scratch_start(call);
    for (uint32_t i = 0; i < work->all.shelf_count; i++) {
        const shelf *own = &work->all.shelves[i];
        for (uint32_t begin = own->begin; begin < own->end; begin += work->kernel->lanes)
            g_array_append_vals(work->blocks,
                                &(block){i, begin, MIN(own->end, begin + work->kernel->lanes)}, 1);
    }
    work->items = CLAMP(work->blocks->len / BLOCKS_PER_ITEM / 2 * 2, 1, most_items);
}

static void sweep_clear(sweep *work) {
    g_free(work->all.shelves);
    g_free(work->all.strings);
    g_free(work->all.shared);
    g_free(work->all.skips);
    g_free(work->all.codes);
    g_array_unref(work->blocks);
    scratch_clear(&work->rooms);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sweep, sweep_clear)

/* An item takes every so-manyth block, which evens out their costs. */
static void sweep_item(sweep *work, vf_item item, vf_column *edges, double *degrees) {
    for (size_t i = item.index; i < work->blocks->len; i += work->items) {
        const block *targets = &g_array_index(work->blocks, block, i);
        if (edges)
            work->kernel->edges(&work->all, targets, &work->rooms.blocks[item.worker], edges);
        else
            work->kernel->degrees(&work->all, targets, &work->rooms.blocks[item.worker], degrees);
        vf_progress(work->call, "comparing", ++work->done, work->blocks->len);
    }
}

static vf_table *edges_item(void *context, vf_item item, vf_error *error) {
    (void)error;
    vf_table *table = vf_table_new();
    sweep_item(context, item, vf_table_add(table, "edge", VF_INT), NULL);
    return table;
}

static void degrees_item(void *context, vf_item item, double *degrees) {
    sweep_item(context, item, NULL, degrees);
}

bool sweep_edges(const vf_call *call, const string_set *set, metric kind, int limit,
                 GPtrArray *found, vf_error *error) {
    g_auto(sweep) work = {0};
    sweep_start(&work, call, set, kind, limit, MOST_EDGE_ITEMS);
    g_ptr_array_set_size(found, (gint)work.items);
    return vf_map(call, work.items, edges_item, &work, (vf_table **)found->pdata, error);
}

void sweep_degrees(const vf_call *call, const string_set *set, metric kind, int limit,
                   vf_column *const *columns) {
    g_auto(sweep) work = {0};
    sweep_start(&work, call, set, kind, limit, MOST_DEGREE_ITEMS);
    const size_t width = (size_t)limit;
    g_autofree double *degrees = g_new(double, set->count *width + 1);
    vf_sum(call, work.items, degrees_item, &work, set->count * width, degrees);
    g_autofree uint32_t *places = g_new(uint32_t, set->count + 1);
    for (uint32_t place = 0; place < set->count; place++)
        places[work.all.strings[place]] = place;
    for (size_t string = 0; string < set->count; string++)
        for (size_t d = 0; d < width; d++)
            vf_add_int(columns[d], (int64_t)degrees[places[string] * width + d]);
}
