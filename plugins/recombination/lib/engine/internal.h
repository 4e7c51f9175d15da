/* What the engine's files share. Nothing here may depend on the SIMD level. */
#ifndef ENGINE_INTERNAL_H
#define ENGINE_INTERNAL_H

#include "lib/bases.h"
#include "lib/vectors.h"
#include "recombination/lib/engine/engine.h"

enum {
    SHORT_SEGMENT = 5,
    /* The k-mers of each length from 0, one length after another. */
    SHORT_ROWS = ((4 << 2 * SHORT_SEGMENT) - 1) / 3,
    MAX_TAIL = MAX_DELETION + MAX_PALINDROME + 1,
    /* Vectors over the window can be read this far past it. */
    WINDOW_ROOM = MAX_WINDOW + MAX_INSERTION + 16,
    LENGTH_PADDING = 2 * DOUBLE_LANES,
    PROFILE_PADDING = MAX_WINDOW + 2 * MOST_BYTE_LANES
};

static inline int short_row(int length, uint32_t kmer) {
    return ((1 << 2 * length) - 1) / 3 + (int)kmer;
}

typedef struct {
    oriented_gene *genes;
    double *usage;
    /* The odds of an inserted base after a gene's last base or an inserted one; 4 is unknown. */
    double first[4][5], next[5][5];
    double no_insertion;
    double lengths[MAX_INSERTION + 1 + 2 * LENGTH_PADDING]; /* P(length) from 1, between zeros */
    int longest_insertion, longest_deletion, longest_palindrome;
} side_tables;

/* A place where a D segment can start. The D alleles lie end to end, with their palindromes. */
typedef struct {
    uint64_t low, high; /* the bases from here on, as bit planes */
    uint32_t lengths;   /* where its probabilities start in long_lengths */
    uint16_t allele;
    uint8_t room; /* bases from here to the end of the 3' palindrome */
} d_start;

/* One D segment: an entry of P(delD3 | D, delD5). */
typedef struct {
    uint32_t five, three; /* places in the model's array */
    uint32_t place;       /* in the short or long table */
    uint32_t length;
} d_segment;

struct engine {
    const model *m;
    const struct engine_kernels *kernels;
    double match, mismatch; /* the odds of a templated base */
    float pruning;
    double log_match, log_mismatch;
    side_tables sides[SIDE_COUNT];

    int d_count, d_lanes;
    GArray *segments;                /* d_segment, for each feasible pair of deletions */
    int longest_short;               /* below SHORT_SEGMENT only if every D is */
    float *short_weights;            /* [k-mer][d] */
    float *short_mismatches;         /* the same, times each segment's mismatches */
    float short_typical[SHORT_ROWS]; /* summed over d, by its usage */

    int start_count;
    d_start *starts;
    int *first_starts; /* [d], and one more */
    size_t long_size;
    float *
        long_lengths; /* per start, P(segment) by length from SHORT_SEGMENT + 1, in whole vectors */
    uint8_t *start_codes;
    uint8_t *start_bounds; /* log2 of the largest of a start's probabilities, rounded up */
    uint8_t *profiles[BASE_UNKNOWN + 1]; /* per read base, the score against each start's base */
    /* By a mask of eight bases' mismatches, or of their unknowns, for each prefix of them: */
    float mask_odds[256][FLOAT_LANES], mask_unknown_odds[256][FLOAT_LANES];
    float mask_counts[256][FLOAT_LANES];
    float prefix_odds[SHORT_SEGMENT + 1][SHORT_SEGMENT + 1]; /* [unknown][mismatches] */
};

/* A candidate gene of the current read. Positions count from its side's edge of the window. */
typedef struct {
    const placement *where;
    int first, last; /* the ends that it may have after deletion */
    double scale;    /* turns `ends` into odds, relative to the side's best */
    double share;    /* its rough part of the side's weight */
    double posterior;
    double ends[MAX_TAIL];                    /* by end: P(deletion) times the odds of the tail */
    uint8_t known[MAX_TAIL], wrong[MAX_TAIL]; /* bases of the tail up to each end */
    double opens[MAX_TAIL]; /* `ends` with an insertion's first base, over the chain so far */
    bool counted;
    float end_posteriors[MAX_TAIL]; /* if so, by end */
    double unit;                    /* `reach` is the sum over ends, times this */
    float reach[WINDOW_ROOM];       /* F or B, by position from the V edge, at most 1 */
    float pull[WINDOW_ROOM];        /* the posterior at each position, over `reach` there */
} flank;

typedef struct {
    int count, capacity;
    flank *flanks;
    double log_scale; /* log2 of the odds that `scale` 1 stands for */
    uint8_t bases[WINDOW_ROOM];
    double chain[WINDOW_ROOM];  /* the odds of the bases before each position, as one insertion */
    float typical[WINDOW_ROOM]; /* `reach`, averaged by `share` */
    double length_sums[MAX_INSERTION + 1 + DOUBLE_LANES]; /* counts over P(length), held back */
} side_state;

/* The segments from one start on one place of the read, for eight consecutive lengths. */
typedef struct {
    float weights[FLOAT_LANES], posteriors[FLOAT_LANES];
    uint32_t lengths;
    uint32_t from;               /* its d_start */
    uint16_t allele, start, end; /* `end` is that of the first length */
    uint8_t wrong, unknown;      /* masks of its eight last bases */
    uint8_t wrong_before, unknown_before;
} segment_run;

/* A V and a J flank. The pair's weight for each D is P(v,j,d) times the scales of both. */
typedef struct {
    int v, j;
    double posterior;
} gene_pair;

struct engine_worker {
    const engine *e;
    const alignment *read;
    int length;
    float pruning; /* scales every threshold; 0 leaves nothing out */
    side_state sides[SIDE_COUNT];
    double total, log_likelihood; /* `total` is in the units of the pairs' weights */

    int first_row, end_row;         /* the places where D may start */
    int first_short, end_short;     /* the same for short segments */
    uint16_t kmers[WINDOW_ROOM];    /* the SHORT_SEGMENT bases from each position */
    uint16_t unknowns[WINDOW_ROOM]; /* both bits of each of them that is unknown */
    float short_rows[WINDOW_ROOM];  /* the rough weight of the short segments from each start */

    int pair_count;
    gene_pair *pairs;
    float *pair_weights; /* [pair][2][d]: the weights, and then those times the sum over s and e */
    float *d_typical;    /* [d]: pair weights summed over pairs */
    float *middles;      /* [j][s][d]: sum over e of W_d(s,e) B_j(e) */
    size_t pair_capacity, pair_lane_capacity, middle_capacity;

    size_t run_count, run_capacity;
    segment_run *runs;
    uint8_t *bounds; /* [block of diagonals][row][lane] */
    uint8_t *start_scores;
    size_t bound_capacity;

    float *blend; /* [d]: a row of the short table for a k-mer with unknown bases */
    float *short_counts, *long_counts;
};

typedef struct engine_kernels {
    double (*likelihood)(engine_worker *w, const alignment *read);
    void (*count)(engine_worker *w, double weight, double *counts);
    /* Spreads a table by k-mer over all k-mers, by the odds of their mismatches. `mismatches`,
     * unless NULL, gets the same with each term times its number of mismatches. */
    void (*blur)(const engine *e, float *table, float *mismatches);
} engine_kernels;

VF_SIMD_DECLARE(const engine_kernels, engine_kernels);

/* Grows an array that is refilled for each read. */
#define MAKE_ROOM(array, capacity, wanted)                                                         \
    do {                                                                                           \
        if ((size_t)(wanted) > (size_t)(capacity)) {                                               \
            (capacity) = 2 * (wanted);                                                             \
            (array) = g_realloc_n(array, (size_t)(capacity), sizeof *(array));                     \
        }                                                                                          \
    } while (0)

static inline float *middle_row(const engine_worker *w, int j, int s) {
    return w->middles +
           ((size_t)j * (size_t)(w->end_row - w->first_row) + (size_t)(s - w->first_row)) *
               (size_t)w->e->d_lanes;
}

static inline float *pair_weights(const engine_worker *w, int pair) {
    return w->pair_weights + 2 * (size_t)pair * (size_t)w->e->d_lanes;
}

/* The row of the short table for the bases from s. */
static inline int row_at(const engine_worker *w, int s, int length) {
    return short_row(length, (uint32_t)w->kmers[s] >> 2 * (SHORT_SEGMENT - length));
}

/* The kernels' parts, each compiled per SIMD level. */
#define flanks_forward VF_SIMD_NAME(flanks_forward)
#define flanks_backward VF_SIMD_NAME(flanks_backward)
#define short_estimate VF_SIMD_NAME(short_estimate)
#define short_forward VF_SIMD_NAME(short_forward)
#define short_backward VF_SIMD_NAME(short_backward)
#define short_blur VF_SIMD_NAME(short_blur)
#define long_select VF_SIMD_NAME(long_select)
#define long_forward VF_SIMD_NAME(long_forward)
#define long_backward VF_SIMD_NAME(long_backward)

/* Fills a side's flanks. False when none can explain the read. */
bool flanks_forward(engine_worker *w, side s);
/* Turns the flanks' `pull` into counts. */
void flanks_backward(engine_worker *w, side s, double *counts);

/* Fills short_rows[] and returns its sum: the short segments' rough part of `total`. */
float short_estimate(engine_worker *w);
/* Sets the rows of J flank j in `middles`. */
void short_forward(engine_worker *w, int j);
/* These two take `middles` as the posterior of (s, d) over the middle, and add to J's `pull`. */
void short_backward(engine_worker *w, int j, double *totals);
void long_backward(engine_worker *w, int j, double *totals);
void short_blur(const engine *e, float *table, float *mismatches);

/* Lists the runs that matter, given the short segments' part. Returns a rough `total`. */
float long_select(engine_worker *w, float short_part);
/* Adds to the rows of J flank j in `middles`. */
void long_forward(engine_worker *w, int j);

#endif
