/* An alignment with k edits is a pattern that both strings match: k wildcards, each filled by one
 * symbol or by none, among symbols that they share. So each k and each width of pattern is a search
 * of its own. For Hamming distance no wildcard is left empty.
 *
 * The wildcards' places are found by halving the zones that hold them. What falls outside the zones
 * is added to each string's hash, and a string whose hash is then alone drops out. Most do so while
 * the zones are still wide, long before every place has been tried. */
#include "network/lib/wildcards.h"

#include <stdatomic.h>
#include <vdjflow/vdjflow.h>

#include "lib/scratch.h"
#include "network/lib/pages.h"

enum {
    MOST_LEVELS = 32,
    SLOTS_PER_ENTRY = 8,
    BATCH = 256,
    NO_SYMBOL = 0xFF,
    WORD = sizeof(uint64_t)
};
G_STATIC_ASSERT(MAX_STRING_LENGTH < 1 << (MOST_LEVELS / MAX_WILDCARDS - 2));
G_STATIC_ASSERT((int)MAX_SYMBOLS <= (int)NO_SYMBOL);

static const uint64_t MIXER = 0x9E3779B97F4A7C15U;

/* Sets of wildcards. */
enum { FIRST = 1, SECOND = 2, BOTH = FIRST | SECOND };

typedef struct {
    int wildcards, width;
    vf_range strings; /* in the order of lengths */
} task;

/* `who` is a place in the order of lengths, times four, plus the wildcards that it leaves empty.
 */
typedef struct {
    uint32_t hash, who;
} entry;

typedef struct {
    entry *items;
    size_t count;
} entries;

/* Places begin .. end - 1 of the pattern. */
typedef struct {
    int begin, end;
} zone;

/* A zone for each wildcard; the two are the same or apart. With one wildcard the second is empty.
 */
typedef struct {
    zone of[MAX_WILDCARDS];
} zones;

typedef struct {
    scratch filter, heads, members, levels[MOST_LEVELS];
} room;

/* The strings in order of length. */
typedef struct {
    uint32_t *strings;
    uint8_t *codes;
    size_t *ends, *code_ends; /* of each length */
} sorted_set;

typedef struct {
    const vf_call *call;
    const string_set *set;
    sorted_set sorted;
    GArray *tasks;
    room *rooms; /* for each worker */
    atomic_size_t done;
} search;

typedef struct {
    const string_set *set;
    const uint32_t *strings;
    const uint8_t *codes;
    size_t origins[BOTH + 1], lengths[BOTH + 1]; /* by the empty wildcards; see codes_at() */
    int wildcards, width;
    room *room;
    vf_column *edges;
} matcher;

static inline unsigned count_wildcards(unsigned set) { return set - set / 2; }

/* Where a place of the pattern is in a string, given the wildcards that come before it. */
static inline const uint8_t *codes_at(const matcher *match, uint32_t who, int place,
                                      unsigned before) {
    return match->codes + (match->origins[who % 4] + who / 4 * match->lengths[who % 4] +
                           (size_t)place - count_wildcards(who & before));
}

/* Adds up to a word of the pattern to the hashes. */
static void hash_word(const matcher *shared, const entry *from, entry *to, size_t count, zone part,
                      unsigned before) {
    const matcher match = *shared;
    const uint64_t mask = UINT64_MAX >> 8 * (WORD - MIN(part.end - part.begin, WORD));
    for (size_t i = 0; i < count; i++) {
        const entry one = from[i];
        uint64_t word = 0;
        memcpy(&word, codes_at(&match, one.who, part.begin, before), WORD);
        word = (GUINT64_FROM_LE(word) & mask) + ((uint64_t)one.hash << 13);
        to[i] = (entry){(uint32_t)(word * MIXER >> 32), one.who};
    }
}

/* Drops most of the entries whose hash is alone. A slot of the filter is two bits: seen, and seen
 * again. Strings that leave every wildcard empty are no match for each other, so they do not count
 * as seen; they are at the front, and so come last. Loads that may miss the cache are kept apart
 * from the stores whose place they decide. */
static entries keep_shared(const matcher *match, entries all) {
    const size_t words = all.count * SLOTS_PER_ENTRY / 32 + 1;
    const uint32_t every = match->wildcards > 1 ? BOTH : FIRST;
    uint64_t *filter = memset(scratch_reserve(&match->room->filter, words * WORD), 0, words * WORD);
    for (size_t i = all.count; i-- > 0;) {
        const uint64_t hash = all.items[i].hash, seen = (uint64_t)1 << hash % 32 * 2;
        uint64_t *word = &filter[hash * words >> 32];
        *word |= (all.items[i].who % 4 == every ? 0 : seen) | (*word & seen) << 1;
    }
    size_t kept = 0;
    for (size_t first = 0; first < all.count; first += BATCH) {
        const size_t count = MIN(BATCH, all.count - first);
        uint8_t again[BATCH];
        for (size_t i = 0; i < count; i++) {
            const uint64_t hash = all.items[first + i].hash;
            again[i] = filter[hash * words >> 32] >> hash % 32 * 2 >> 1 & 1;
        }
        for (size_t i = 0; i < count; i++) {
            all.items[kept] = all.items[first + i];
            kept += again[i];
        }
    }
    return (entries){all.items, kept};
}

/* The entries that may still match another once a further part of the pattern is fixed. */
static entries reveal(const matcher *match, entries from, zone part, unsigned before, int level) {
    const entries to = {scratch_reserve(&match->room->levels[level], from.count * sizeof(entry)),
                        from.count};
    for (; part.begin < part.end; part.begin += WORD, from = to)
        hash_word(match, from.items, to.items, to.count, part, before);
    return keep_shared(match, to);
}

/* Once the zones part, a string that leaves one wildcard empty can leave either. */
static entries both_ways(const matcher *match, entries from, int level) {
    entries to = {scratch_reserve(&match->room->levels[level], 2 * from.count * sizeof(entry)), 0};
    for (size_t i = 0; i < from.count; i++) {
        const entry one = to.items[to.count++] = from.items[i];
        if (one.who % 4 == FIRST)
            to.items[to.count++] = (entry){one.hash, one.who ^ BOTH};
    }
    return to;
}

static inline bool same_part(const matcher *match, uint32_t a, uint32_t b, zone part,
                             unsigned before) {
    const int count = part.end - part.begin;
    return common_prefix(codes_at(match, a, part.begin, before),
                         codes_at(match, b, part.begin, before), count) == count;
}

static bool same_pattern(const matcher *match, entry a, entry b, const zones *at) {
    return a.hash == b.hash && same_part(match, a.who, b.who, (zone){0, at->of[0].begin}, 0) &&
           same_part(match, a.who, b.who, (zone){at->of[0].end, at->of[1].begin}, FIRST) &&
           same_part(match, a.who, b.who, (zone){at->of[1].end, match->width}, BOTH);
}

static inline uint8_t fill_of(const matcher *match, uint32_t who, const zones *at,
                              unsigned wildcard) {
    return who & wildcard ? NO_SYMBOL
                          : *codes_at(match, who, at->of[wildcard / 2].begin, wildcard - 1);
}

/* An entry in the list of those that match one pattern. */
typedef struct {
    uint32_t string, next; /* `next` counts from 1 */
    uint8_t fills[MAX_WILDCARDS];
} member;

/* Strings that fill a wildcard alike are left to the search with one wildcard fewer. Equal strings,
 * one from each of two sets, have no such search. */
static void link_member(const matcher *match, const member *members, const member *one) {
    for (uint32_t next = one->next; next; next = members[next - 1].next) {
        const member *other = &members[next - 1];
        const int edits = (one->fills[0] != other->fills[0]) + (one->fills[1] != other->fills[1]);
        if ((edits == match->wildcards || (match->wildcards == 1 && match->set->split > 0)) &&
            strings_comparable(match->set, one->string, other->string))
            vf_add_int(match->edges, edge_pack(one->string, other->string, edits));
    }
}

static void match_patterns(const matcher *match, entries all, const zones *at) {
    const size_t slots = 3 * all.count, bytes = slots * sizeof(uint32_t);
    uint32_t *heads = memset(scratch_reserve(&match->room->heads, bytes), 0, bytes);
    member *members = scratch_reserve(&match->room->members, all.count * sizeof *members);
    for (uint32_t i = 0; i < all.count; i++) {
        const entry one = all.items[i];
        size_t slot = (uint64_t)(one.hash * (uint32_t)MIXER) * slots >> 32;
        while (heads[slot] && !same_pattern(match, all.items[heads[slot] - 1], one, at))
            slot = slot + 1 < slots ? slot + 1 : 0;
        members[i] = (member){match->strings[one.who / 4],
                              heads[slot],
                              {fill_of(match, one.who, at, FIRST),
                               match->wildcards > 1 ? fill_of(match, one.who, at, SECOND) : 0}};
        heads[slot] = i + 1;
        link_member(match, members, &members[i]);
    }
}

static int zone_size(zone z) { return z.end - z.begin; }

static void narrow(const matcher *match, entries all, zones at, int level) {
    const bool together = at.of[0].begin == at.of[1].begin;
    const int w = zone_size(at.of[1]) > zone_size(at.of[0]);
    const zone whole = at.of[w];
    if (all.count < 2)
        return;
    if (zone_size(whole) == 1) {
        match_patterns(match, all, &at);
        return;
    }
    const int middle = (whole.begin + whole.end) / 2;
    const zone halves[] = {{whole.begin, middle}, {middle, whole.end}};
    const unsigned before = w ? FIRST : 0, through = together || w ? BOTH : FIRST;
    for (int half = 0; half < 2; half++) {
        zones next = at;
        next.of[w] = next.of[w + together] = halves[half];
        if (zone_size(halves[half]) > together)
            narrow(match, reveal(match, all, halves[!half], half ? before : through, level), next,
                   level + 1);
    }
    if (together)
        narrow(match, both_ways(match, all, level), (zones){{halves[0], halves[1]}}, level + 1);
}

static entries first_entries(matcher *match, const sorted_set *sorted, vf_range strings) {
    entries all = {
        scratch_reserve(&match->room->levels[0], (strings.end - strings.begin) * sizeof(entry)), 0};
    for (int length = MAX(1, match->width - match->wildcards); length <= match->width; length++) {
        const unsigned empty = (1U << (match->width - length)) - 1;
        const size_t end = sorted->ends[length];
        match->lengths[empty] = (size_t)length;
        /* Modulo 2^64, where string 0 would be if all had this length. */
        match->origins[empty] = sorted->code_ends[length] - end * (size_t)length;
        for (size_t i = MAX(strings.begin, sorted->ends[length - 1]); i < end; i++)
            all.items[all.count++] =
                (entry){string_stratum(match->set, sorted->strings[i]) * (uint32_t)MIXER,
                        (uint32_t)i * 4 + empty};
    }
    match->lengths[SECOND] = match->lengths[FIRST];
    match->origins[SECOND] = match->origins[FIRST];
    return all;
}

static vf_table *run_task(void *context, vf_item item, vf_error *error) {
    (void)error;
    search *find = context;
    const task *own = &g_array_index(find->tasks, task, item.index);
    vf_table *table = vf_table_new();
    matcher match = {find->set,
                     find->sorted.strings,
                     find->sorted.codes,
                     .wildcards = own->wildcards,
                     .width = own->width,
                     .room = &find->rooms[item.worker],
                     .edges = vf_table_add(table, "edge", VF_INT)};
    const entries all = first_entries(&match, &find->sorted, own->strings);
    const zones start = {{{0, own->width}, {own->wildcards > 1 ? 0 : own->width, own->width}}};
    narrow(&match, all, start, 1);
    vf_progress(find->call, "searching", ++find->done, find->tasks->len);
    return table;
}

/* Codes are copied by the word, so a word is left free after those of each length. */
static sorted_set sort_by_length(const string_set *set) {
    const size_t lengths = (size_t)set->longest + 2;
    const sorted_set sorted = {large_array(set->count + 1, sizeof(uint32_t)),
                               large_array(set->starts[set->count] + (lengths + 1) * WORD, 1),
                               g_new0(size_t, lengths), g_new0(size_t, lengths)};
    for (size_t i = 0; i < set->count; i++)
        sorted.ends[string_length(set, i) + 1]++;
    for (size_t length = 1; length < lengths; length++) {
        sorted.code_ends[length] =
            sorted.code_ends[length - 1] + sorted.ends[length] * (length - 1) + WORD;
        sorted.ends[length] += sorted.ends[length - 1];
    }
    for (uint32_t i = 0; i < set->count; i++) {
        const int length = string_length(set, i);
        const uint8_t *from = string_codes(set, i);
        uint8_t *to = sorted.codes + sorted.code_ends[length];
        sorted.code_ends[length] += (size_t)length;
        sorted.strings[sorted.ends[length]++] = i;
        for (int at = 0; at < length; at += WORD)
            memcpy(to + at, from + at, WORD);
    }
    return sorted;
}

static int larger_first(const void *left, const void *right) {
    const task *a = left, *b = right;
    const size_t sizes[] = {a->strings.end - a->strings.begin, b->strings.end - b->strings.begin};
    return a->wildcards != b->wildcards ? b->wildcards - a->wildcards
                                        : (sizes[0] < sizes[1]) - (sizes[0] > sizes[1]);
}

/* An insertion and a deletion make a pattern one wider than its strings. */
static GArray *list_tasks(const size_t *ends, int longest, metric kind, int limit) {
    GArray *tasks = g_array_new(FALSE, FALSE, sizeof(task));
    for (int wildcards = 1; wildcards <= limit; wildcards++) {
        for (int width = wildcards; width < longest + wildcards; width++) {
            const int shortest = kind == METRIC_HAMMING ? width : width - wildcards;
            const task one = {wildcards, width, {ends[MAX(0, shortest - 1)], ends[width]}};
            if (one.strings.end - one.strings.begin > 1)
                g_array_append_val(tasks, one);
        }
    }
    g_array_sort(tasks, larger_first);
    return tasks;
}

static void room_clear(room *space) {
    g_aligned_free(space->filter.data);
    g_aligned_free(space->heads.data);
    g_aligned_free(space->members.data);
    for (int level = 0; level < MOST_LEVELS; level++)
        g_aligned_free(space->levels[level].data);
}

static void search_clear(search *find) {
    for (size_t worker = 0; worker < vf_workers(find->call); worker++)
        room_clear(&find->rooms[worker]);
    g_free(find->rooms);
    g_array_unref(find->tasks);
    g_free(find->sorted.strings);
    g_free(find->sorted.codes);
    g_free(find->sorted.ends);
    g_free(find->sorted.code_ends);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(search, search_clear)

bool wildcards_search(const vf_call *call, const string_set *set, metric kind, int limit,
                      GPtrArray *found, vf_error *error) {
    const sorted_set sorted = sort_by_length(set);
    g_auto(search) find = {call, set, sorted, list_tasks(sorted.ends, set->longest, kind, limit),
                           g_new0(room, vf_workers(call))};
    g_ptr_array_set_size(found, (gint)find.tasks->len);
    return vf_map(call, find.tasks->len, run_task, &find, (vf_table **)found->pdata, error);
}
