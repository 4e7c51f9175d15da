/* If two strings are within k edits, deleting k symbols from the longer, and enough from the other,
 * leaves the same string. So each length of what is left is a search of its own. For Hamming
 * distance the symbols are blanked instead.
 *
 * The hash is a sum of random numbers by (place, symbol), so with prefix sums the hash without
 * places p < q is first[p] + second[q]. Hashes are scattered to buckets that fit the cache, and the
 * strings that share one are then compared. */
#include "network/lib/deletions.h"

#include <vdjflow/vdjflow.h>

#include "lib/scratch.h"

enum { MOST_PER_ROUND = 12 << 20, PER_BUCKET = 8192, FILTER_BITS = 18 };

/* One length of what is left, and the part of its hashes that is searched at once. */
typedef struct {
    int length;
    uint32_t round, rounds;
    size_t hashes; /* of all its rounds */
} task;

typedef struct {
    uint32_t tag, string;
} entry;

typedef struct {
    const vf_call *call;
    const string_set *set;
    metric kind;
    int limit;
    uint64_t *numbers; /* [place][symbol], with a last symbol for a blank */
    uint32_t *order;   /* the strings by length */
    size_t *ends;      /* of each length in `order` */
    GArray *tasks;
    scratch *entries; /* for each worker */
} search;

/* Buckets of one capacity, and a list for what does not fit. */
typedef struct {
    uint32_t round, rounds, count;
    size_t capacity;
    entry *entries;
    uint32_t *sizes;
    GArray **spilled;
} buckets;

static size_t variants(int length, int deleted) {
    return deleted == 0   ? 1
           : deleted == 1 ? (size_t)length
                          : (size_t)length * (size_t)(length - 1) / 2;
}

double deletions_work(const string_set *set, int limit) {
    double work = 0;
    for (size_t i = 0; i < set->count; i++)
        work += (double)variants(string_length(set, i) + 1, limit);
    return work;
}

static inline void scatter(const buckets *out, uint64_t hash, uint32_t string) {
    const uint64_t spread = (hash >> 32) * out->rounds;
    if (spread >> 32 != out->round)
        return;
    const size_t bucket = (spread & UINT32_MAX) * out->count >> 32;
    const entry one = {(uint32_t)hash, string};
    if (out->sizes[bucket] < out->capacity) {
        out->entries[bucket * out->capacity + out->sizes[bucket]++] = one;
        return;
    }
    if (!out->spilled[bucket])
        out->spilled[bucket] = g_array_new(FALSE, FALSE, sizeof(entry));
    g_array_append_val(out->spilled[bucket], one);
}

static void scatter_string(const search *find, uint32_t string, int deleted,
                           const buckets *shared) {
    const buckets out = *shared;
    const uint8_t *codes = string_codes(find->set, string);
    const int length = string_length(find->set, string);
    const ptrdiff_t row = find->set->symbols + 1;
    const bool blanks = find->kind == METRIC_HAMMING;
    /* first[p] takes p out and moves what follows one place back; second[q] does so again. */
    uint64_t first[MAX_STRING_LENGTH], second[MAX_STRING_LENGTH];
    uint64_t whole = string_stratum(find->set, string) * 0x9E3779B97F4A7C15U, once = 0, twice = 0;
    for (int at = length - 1; at >= 0; at--) {
        const uint64_t *place = find->numbers + (at + 2) * row;
        const uint64_t here = place[codes[at]], back = place[codes[at] - row];
        whole += here;
        first[at] = blanks ? place[row - 1] - here : once - here;
        second[at] = blanks ? first[at] : twice - back;
        once += back - here;
        twice += place[codes[at] - 2 * row] - back;
    }
    if (deleted == 0)
        scatter(&out, whole, string);
    for (int p = 0; deleted > 0 && p < length; p++) {
        /* Deleting any symbol of a run leaves the same string. */
        if (!blanks && p > 0 && codes[p] == codes[p - 1])
            continue;
        if (deleted == 1)
            scatter(&out, whole + first[p], string);
        for (int q = p + 1; deleted == 2 && q < length; q++)
            if (blanks || q == p + 1 || codes[q] != codes[q - 1])
                scatter(&out, whole + first[p] + second[q], string);
    }
}

/* The strings that can have `left` symbols left are order[begin .. end). */
static vf_range strings_for(const search *find, int left) {
    const int shortest = find->kind == METRIC_HAMMING && left > 0 ? left + find->limit : left;
    return (vf_range){shortest > 0 ? find->ends[shortest - 1] : 0,
                      find->ends[MIN(find->set->longest, left + find->limit)]};
}

typedef struct {
    const search *find;
    int longest; /* a pair is reported where its longer string loses all that it may */
    vf_column *edges;
    GArray *suspects, *links, *heads;
    uint64_t seen[(1 << FILTER_BITS) / 64], again[(1 << FILTER_BITS) / 64];
} matcher;

static void match_pair(const matcher *match, uint32_t a, uint32_t b) {
    const string_set *set = match->find->set;
    if (MAX(string_length(set, a), string_length(set, b)) < match->longest ||
        !strings_comparable(set, a, b))
        return;
    const int distance = strings_distance(set, a, b, match->find->kind, match->find->limit);
    if (distance <= match->find->limit)
        vf_add_int(match->edges, edge_pack(a, b, distance));
}

/* Most hashes are alone in their bucket, and two bitmaps set those aside without a branch. */
static size_t list_suspects(matcher *match, const entry *entries, size_t count) {
    memset(match->seen, 0, sizeof match->seen);
    memset(match->again, 0, sizeof match->again);
    for (size_t i = 0; i < count; i++) {
        const uint32_t slot = entries[i].tag >> (32 - FILTER_BITS);
        const uint64_t bit = (uint64_t)1 << slot % 64;
        match->again[slot / 64] |= match->seen[slot / 64] & bit;
        match->seen[slot / 64] |= bit;
    }
    entry *suspects = (entry *)g_array_set_size(match->suspects, (guint)count + 1)->data;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t slot = entries[i].tag >> (32 - FILTER_BITS);
        suspects[kept] = entries[i];
        kept += match->again[slot / 64] >> slot % 64 & 1;
    }
    return kept;
}

static void match_bucket(matcher *match, const entry *entries, size_t count) {
    const size_t kept = list_suspects(match, entries, count);
    const entry *suspects = (const entry *)match->suspects->data;
    const uint32_t mask = (1U << g_bit_storage(2 * kept)) - 1;
    uint32_t *links = (uint32_t *)g_array_set_size(match->links, (guint)kept + 1)->data;
    uint32_t *heads =
        memset(g_array_set_size(match->heads, mask + 1)->data, 0, (mask + 1) * sizeof *heads);
    for (uint32_t i = 0; i < kept; i++) {
        uint32_t *head = &heads[suspects[i].tag & mask];
        for (uint32_t link = *head; link; link = links[link - 1])
            if (suspects[link - 1].tag == suspects[i].tag)
                match_pair(match, suspects[link - 1].string, suspects[i].string);
        links[i] = *head;
        *head = i + 1;
    }
}

static vf_table *run_task(void *context, vf_item item, vf_error *error) {
    (void)error;
    const search *find = context;
    const task *own = &g_array_index(find->tasks, task, item.index);
    const uint32_t count = (uint32_t)(own->hashes / own->rounds / PER_BUCKET) + 1;
    /* An odd number of cache lines, so that the buckets' ends do not fall in one set. */
    const size_t capacity = (own->hashes / own->rounds / count / 8 * 33 / 32 + 8) / 2 * 16 + 8;
    g_autofree uint32_t *sizes = g_new0(uint32_t, count);
    g_autofree GArray **spilled = g_new0(GArray *, count);
    const buckets out = {
        own->round,
        own->rounds,
        count,
        capacity,
        scratch_reserve(&find->entries[item.worker], count * capacity * sizeof(entry)),
        sizes,
        spilled};
    const vf_range range = strings_for(find, own->length);
    for (size_t i = range.begin; i < range.end; i++) {
        __builtin_prefetch(&find->set->starts[find->order[MIN(i + 16, range.end - 1)]]);
        __builtin_prefetch(string_codes(find->set, find->order[MIN(i + 8, range.end - 1)]) +
                           own->length);
        scatter_string(find, find->order[i], string_length(find->set, find->order[i]) - own->length,
                       &out);
    }

    vf_table *table = vf_table_new();
    g_autoptr(GArray) suspects = g_array_new(FALSE, FALSE, sizeof(entry));
    g_autoptr(GArray) links = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) heads = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    matcher match = {find,
                     own->length > 0 ? own->length + find->limit : 0,
                     vf_table_add(table, "edge", VF_INT),
                     suspects,
                     links,
                     heads};
    for (size_t bucket = 0; bucket < count; bucket++) {
        const entry *entries = out.entries + bucket * capacity;
        g_autoptr(GArray) all =
            spilled[bucket] ? g_array_append_vals(spilled[bucket], entries, sizes[bucket]) : NULL;
        match_bucket(&match, all ? (const entry *)all->data : entries,
                     all ? all->len : sizes[bucket]);
    }
    vf_progress(find->call, "searching", item.index + 1, find->tasks->len);
    return table;
}

static void sort_by_length(search *find) {
    const string_set *set = find->set;
    for (size_t i = 0; i < set->count; i++)
        find->ends[string_length(set, i) + 1]++;
    for (int length = 1; length <= set->longest; length++)
        find->ends[length] += find->ends[length - 1];
    for (uint32_t i = 0; i < set->count; i++)
        find->order[find->ends[string_length(set, i)]++] = i;
}

static int larger_first(const void *left, const void *right) {
    const task *a = left, *b = right;
    return (a->hashes / a->rounds < b->hashes / b->rounds) -
           (a->hashes / a->rounds > b->hashes / b->rounds);
}

static void list_tasks(search *find) {
    for (int left = 0; left <= MAX(0, find->set->longest - find->limit); left++) {
        const vf_range range = strings_for(find, left);
        task one = {.length = left};
        for (size_t begin = range.begin; begin < range.end;) {
            const int length = string_length(find->set, find->order[begin]);
            one.hashes += (find->ends[length] - begin) * variants(length, length - left);
            begin = find->ends[length];
        }
        one.rounds = (uint32_t)vf_chunks(one.hashes, MOST_PER_ROUND);
        for (; range.end - range.begin > 1 && one.round < one.rounds; one.round++)
            g_array_append_val(find->tasks, one);
    }
    g_array_sort(find->tasks, larger_first);
}

bool deletions_search(const vf_call *call, const string_set *set, metric kind, int limit,
                      GPtrArray *found, vf_error *error) {
    const size_t cells = (size_t)(set->longest + 2) * (size_t)(set->symbols + 1);
    g_autofree uint64_t *numbers = g_new(uint64_t, cells);
    vf_rng rng = {
        {0x243F6A8885A308D3U, 0x13198A2E03707344U, 0xA4093822299F31D0U, 0x082EFA98EC4E6C89U}};
    for (size_t i = 0; i < cells; i++)
        numbers[i] = vf_rng_bits(&rng);
    g_autofree uint32_t *order = g_new(uint32_t, set->count + 1);
    g_autofree size_t *ends = g_new0(size_t, set->longest + 2);
    g_autoptr(GArray) tasks = g_array_new(FALSE, FALSE, sizeof(task));
    g_auto(scratch_set) entries = scratch_start(call);
    search find = {call, set, kind, limit, numbers, order, ends, tasks, entries.blocks};
    sort_by_length(&find);
    list_tasks(&find);
    g_ptr_array_set_size(found, (gint)tasks->len);
    return vf_map(call, tasks->len, run_task, &find, (vf_table **)found->pdata, error);
}
