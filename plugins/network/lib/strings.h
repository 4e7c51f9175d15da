/* The strings that a network compares, as small codes, and the edit distance of two. */
#ifndef NETWORK_STRINGS_H
#define NETWORK_STRINGS_H

#include <glib.h>
#include <vdjflow/table.h>

enum { MAX_STRING_LENGTH = 2000, MAX_SYMBOLS = 250, MAX_DISTANCE = 12, MAX_STRINGS = 1 << 29 };

typedef enum { METRIC_LEVENSHTEIN, METRIC_HAMMING } metric;

/* Strings are compared only within a stratum. With a `split`, only those below it are compared with
 * those from it on. */
typedef struct {
    size_t count, split;
    uint8_t *codes;         /* end to end, and readable for a word beyond the last */
    size_t *starts;         /* one more than `count` */
    const uint32_t *strata; /* or NULL for one */
    int symbols, longest;
} string_set;

/* Takes a symbol to be a Unicode character. Fails beyond the limits above, and sets *bad_row. */
bool strings_encode(string_set *set, const vf_column *texts, size_t *bad_row, vf_error *error);
void strings_clear(string_set *set);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(string_set, strings_clear)

static inline int string_length(const string_set *set, size_t i) {
    return (int)(set->starts[i + 1] - set->starts[i]);
}
static inline const uint8_t *string_codes(const string_set *set, size_t i) {
    return set->codes + set->starts[i];
}
static inline uint32_t string_stratum(const string_set *set, size_t i) {
    return set->strata ? set->strata[i] : 0;
}

static inline bool strings_comparable(const string_set *set, size_t a, size_t b) {
    return a != b && string_stratum(set, a) == string_stratum(set, b) &&
           (set->split == 0 || (a < set->split) != (b < set->split));
}

/* How many symbols from the start are equal, up to `most`. */
static inline int common_prefix(const uint8_t *a, const uint8_t *b, int most) {
    for (int same = 0; same < most; same += 8) {
        uint64_t x = 0, y = 0;
        memcpy(&x, a + same, sizeof x);
        memcpy(&y, b + same, sizeof y);
        if (x != y)
            return MIN(most, same + __builtin_ctzll(GUINT64_FROM_LE(x ^ y)) / 8);
    }
    return most;
}

/* The distance if it is at most `limit`, and otherwise limit + 1. */
int strings_distance(const string_set *set, size_t a, size_t b, metric kind, int limit);

/* An edge in 64 bits, which sort by source and then target. The source is the lower number. */
enum { EDGE_TARGET_SHIFT = 4, EDGE_SOURCE_SHIFT = 34 };

static inline int64_t edge_pack(uint32_t a, uint32_t b, int distance) {
    return (int64_t)MIN(a, b) << EDGE_SOURCE_SHIFT | (int64_t)MAX(a, b) << EDGE_TARGET_SHIFT |
           distance;
}

#endif
