/* Ungapped comparison of a read with all the genes of one side. */
#ifndef GENE_SCAN_H
#define GENE_SCAN_H

#include <vdjflow/simd.h>

#include "recombination/lib/gene_index.h"

/* Scores are log odds in bits, at an error rate of about 1%. */
enum {
    MATCH_SCORE = 2,
    MISMATCH_COST = 8, /* taken off a match's score */
    SCORE_WINDOW = 26, /* below the best, within which a placement is kept: three mismatches */
    READ_PADDING = 2 * MAX_GENE_LENGTH + 192,
    MAX_PIVOTS = 8
};

/* A read in one side's orientation. Its planes are unknown for READ_PADDING bases on each side. */
typedef struct {
    int length;
    uint8_t codes[MAX_READ_LENGTH + MAX_GENE_LENGTH + 64];
    base_word planes[(MAX_READ_LENGTH + MAX_GENE_LENGTH + 2 * READ_PADDING) / 64 + 3];
} oriented_read;

typedef struct {
    int allele;
    int pivot; /* in the read */
    int score; /* of the body, and of the tail as far as it helps */
    int covered, mismatches;
} gene_hit;

typedef struct {
    int count, best_score;
    gene_hit hits[2 * MAX_ALLELES];
} hit_list;

/* The likeliest places of a pivot, by their number of seeds. */
typedef struct {
    int count;
    int places[MAX_PIVOTS];
    int seeds; /* of the first, as if every k-mer had been looked up */
} pivot_votes;

/* A hit's match to the read before its pivot. */
typedef struct {
    int covered, mismatches;
    int patchy_score; /* summed over the words where it is positive */
    bool broken;      /* a stretch looks unrelated, as beside an indel */
} framework_match;

typedef struct {
    void (*pack)(oriented_read *read);
    pivot_votes (*vote)(const gene_index *index, const oriented_read *read);
    /* Adds the hits at this pivot that are near the best so far. `allowed` may be NULL. */
    void (*scan)(const gene_index *index, const oriented_read *read, int pivot, const bool *allowed,
                 hit_list *list);
    framework_match (*compare)(const gene_index *index, const oriented_read *read, int allele,
                               int pivot);
} gene_scanner;

VF_SIMD_DECLARE(const gene_scanner, gene_scanner);

#endif
