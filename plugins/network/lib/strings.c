#include "network/lib/strings.h"

#include "network/lib/pages.h"

enum { UNKNOWN = 0xFF };

typedef struct {
    uint8_t bytes[256]; /* the codes of ASCII symbols, or UNKNOWN */
    GHashTable *others;
    int count;
} alphabet;

static uint8_t code_of(alphabet *known, gunichar symbol) {
    if (symbol < 128) {
        if (known->bytes[symbol] == UNKNOWN)
            known->bytes[symbol] = (uint8_t)known->count++;
        return known->bytes[symbol];
    }
    if (!g_hash_table_contains(known->others, GUINT_TO_POINTER(symbol)))
        g_hash_table_insert(known->others, GUINT_TO_POINTER(symbol),
                            GINT_TO_POINTER(known->count++));
    return (uint8_t)GPOINTER_TO_INT(g_hash_table_lookup(known->others, GUINT_TO_POINTER(symbol)));
}

/* Returns the number of symbols. Nearly every text is of ASCII symbols that have come before. */
static size_t encode(alphabet *known, vf_text text, uint8_t *restrict codes) {
    size_t count = 0;
    for (uint8_t code;
         count < text.size && (code = known->bytes[(uint8_t)text.data[count]]) != UNKNOWN;)
        codes[count++] = code;
    const char *end = text.data + text.size;
    for (const char *at = text.data + count; at < end; at = g_utf8_next_char(at))
        codes[count++] = code_of(known, g_utf8_get_char_validated(at, end - at));
    return count;
}

bool strings_encode(string_set *set, const vf_column *texts, size_t *bad_row, vf_error *error) {
    *bad_row = 0;
    set->count = vf_column_rows(texts);
    if (set->count > MAX_STRINGS)
        return vf_fail(error, "there are %zu distinct strings; the limit is %d", set->count,
                       MAX_STRINGS);
    size_t bytes = 0, filled = 0;
    for (size_t row = 0; row < set->count; row++)
        bytes += vf_get_text(texts, row).size;
    set->codes = large_array(bytes + 2 * sizeof(uint64_t), 1);
    set->starts = large_array(set->count + 1, sizeof(size_t));
    g_autoptr(GHashTable) others = g_hash_table_new(NULL, NULL);
    alphabet known = {.others = others};
    memset(known.bytes, UNKNOWN, sizeof known.bytes);
    for (size_t row = 0; row < set->count; row++) {
        filled += encode(&known, vf_get_text(texts, row), set->codes + filled);
        set->starts[row + 1] = filled;
        *bad_row = row;
        if (filled - set->starts[row] > MAX_STRING_LENGTH)
            return vf_fail(error, "this string has %zu symbols; the limit is %d",
                           filled - set->starts[row], MAX_STRING_LENGTH);
        if (known.count > MAX_SYMBOLS)
            return vf_fail(error, "the strings use more than %d different symbols", MAX_SYMBOLS);
        set->longest = MAX(set->longest, string_length(set, row));
    }
    set->symbols = known.count;
    return true;
}

void strings_clear(string_set *set) {
    g_free(set->codes);
    g_free(set->starts);
}

/* Landau and Vishkin: reach[d] is the furthest place in `a` on diagonal d with this many edits. */
static int levenshtein(const uint8_t *a, int n, const uint8_t *b, int m, int limit) {
    enum { MIDDLE = MAX_DISTANCE + 1, UNREACHED = -MAX_STRING_LENGTH };
    int reach[2 * MIDDLE + 1] = {0};
    for (int d = -limit - 1; d <= limit + 1; d++)
        reach[MIDDLE + d] = d == 0 ? -1 : UNREACHED;
    const int goal = m - n;
    for (int edits = 0; edits <= limit; edits++) {
        const int lowest = MAX(-edits, goal - (limit - edits)),
                  highest = MIN(edits, goal + (limit - edits));
        int before = reach[MIDDLE + lowest - 1];
        for (int d = lowest; d <= highest; d++) {
            const int last = MIN(n, m - d);
            const int at =
                MIN(last, MAX(before, MAX(reach[MIDDLE + d], reach[MIDDLE + d + 1]) + 1));
            before = reach[MIDDLE + d];
            if (at >= MAX(0, -d))
                reach[MIDDLE + d] = at + common_prefix(a + at, b + at + d, last - at);
        }
        if (reach[MIDDLE + goal] == n)
            return edits;
    }
    return limit + 1;
}

int strings_distance(const string_set *set, size_t a, size_t b, metric kind, int limit) {
    const int n = string_length(set, a), m = string_length(set, b);
    if (ABS(n - m) > (kind == METRIC_HAMMING ? 0 : limit))
        return limit + 1;
    const uint8_t *x = string_codes(set, a), *y = string_codes(set, b);
    if (kind == METRIC_LEVENSHTEIN)
        return levenshtein(x, n, y, m, limit);
    int distance = 0;
    for (int i = 0; i < n; i++)
        distance += x[i] != y[i];
    return MIN(distance, limit + 1);
}
