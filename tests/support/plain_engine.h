/* The likelihood of a read as the definitions give it, on letters, with nothing left out. */
#ifndef PLAIN_ENGINE_H
#define PLAIN_ENGINE_H

#include "recombination/lib/engine/engine.h"

typedef struct {
    int allele;
    int offset; /* of the gene's first base in the read */
} plain_placement;

typedef struct {
    const char *letters;
    int length;
    int counts[SIDE_COUNT];
    plain_placement placements[SIDE_COUNT][MAX_PLACEMENTS];
} plain_read;

/* Visits every scenario. Adds the expected counts to `counts`, and sets *best to the probability
 * of the likeliest scenario. */
double plain_enumerate(const model *m, const plain_read *read, double *counts, double *best);

/* The same likelihood, summing V's and J's ends first, which real models need. */
double plain_likelihood(const model *m, const plain_read *read);

/* The read with these placements as the engine takes it, and back. */
void plain_to_alignment(const model *m, const plain_read *read, alignment *aligned);
void plain_from_alignment(const model *m, const char *letters, const alignment *aligned,
                          plain_read *read);

#endif
