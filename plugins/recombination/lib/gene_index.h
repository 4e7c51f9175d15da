/* One side's genes, packed for comparison with reads and indexed by k-mer. */
#ifndef GENE_INDEX_H
#define GENE_INDEX_H

#include "recombination/lib/alignment.h"

enum { MAX_FRAME_WORDS = 2 * MAX_GENE_LENGTH / 64 + 1 };

/* Sixty-four bases, a bit each in three planes: the two bits of the code, and whether it counts. */
typedef struct {
    uint64_t low, high, mask;
} base_word;

typedef struct {
    int count;
    oriented_gene *genes;
    bool *anchored;

    /* All bodies lie in one frame of `words` words, with their pivots at bit `frame_pivot`. */
    int words, frame_pivot;
    base_word *bodies;    /* [gene][word]; the mask is the body's known bases */
    uint64_t *frameworks; /* [gene][word]: a mask of the known bases before the pivot */
    base_word *tails;     /* [gene], from the end of the body, with the palindrome */
    int longest_reach;    /* from a pivot to the end of its gene */

    /* For each k-mer, the distinct distances from its start to a pivot. */
    int seed_length;
    uint32_t *seed_starts;
    int16_t *seed_distances;
} gene_index;

void gene_index_build(gene_index *index, const model *m, side s);
void gene_index_clear(gene_index *index);

#endif
