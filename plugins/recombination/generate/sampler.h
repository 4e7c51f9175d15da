/* Draws recombinations from a model. */
#ifndef GENERATE_SAMPLER_H
#define GENERATE_SAMPLER_H

#include <vdjflow/random.h>

#include "recombination/lib/alignment.h"

enum {
    SPELLING_SLACK = 64,
    MAX_GENERATED =
        SPELLING_SLACK + 2 * MAX_GENE_LENGTH + 2 * MAX_INSERTION + MAX_D_LENGTH + 4 * MAX_PALINDROME
};

typedef struct sampler sampler;

/* allowed[side] marks the V and J alleles to draw. Fails when they have no probability. */
sampler *sampler_new(const model *m, const bool *const allowed[SIDE_COUNT], vf_error *error);
void sampler_free(sampler *all);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sampler, sampler_free)

typedef struct {
    int alleles[SEGMENT_COUNT];
    int v_deletion, d5_deletion, d3_deletion, j_deletion;
    int insertions[SIDE_COUNT];
    int length;
    int insertion_starts[SIDE_COUNT];
    int junction_start, junction_length; /* the length is 0 when a gene has no anchor */
    bool possible;                       /* false for a scenario that the genes do not allow */
} recombination;

/* Draws all but the inserted bases, of `count` recombinations. */
void sampler_draw(const sampler *all, vf_rng *rng, recombination *drawn, size_t count);

/* Draws the inserted bases, and writes the sequence as letters: at least those from place `begin`
 * on, and the insertions. `letters` has room for MAX_GENERATED. */
void sampler_spell(const sampler *all, vf_rng *rng, const recombination *drawn, int begin,
                   char *letters);

#endif
