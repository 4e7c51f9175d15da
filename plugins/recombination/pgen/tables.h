/* What calculator.c prepares for its kernel.
 *
 * The junction is cut in two at each position, and the weight of one part is a vector of four.
 * Between codons only its sum counts. Inside a codon it is indexed by the base that is alone on one
 * side of the cut. Both sides are read from the outside in, so J's codons are mirrored. */
#ifndef PGEN_TABLES_H
#define PGEN_TABLES_H

#include "lib/vectors.h"
#include "recombination/pgen/calculator.h"

enum { MAX_JUNCTION_PART = 96, CACHED_STEPS = 256 };

/* A set of codons, with what an insertion does across it. Matrices are [from][to]. */
typedef struct {
    codon_set codons; /* as the pattern has them, unmirrored */
    /* The bases that may follow: none so far, at 0; one, from 1; two, from 5. */
    uint8_t next[21];
    double enter[4][4]; /* the last base before the codon, to its first */
    double leave[4]
                [4]; /* its first base, over an inserted second, to a third that is not inserted */
    double finish[4][4]; /* its first base, over an inserted second, to an inserted third */
} codon_step;

/* A gene from its anchor on, with its palindrome. */
typedef struct {
    int allele, length;
    uint8_t codes[MAX_JUNCTION_PART];
    uint8_t before;                     /* the base before the anchor */
    double ends[MAX_JUNCTION_PART + 1]; /* P(deletion) by bases kept */
} junction_part;

typedef struct {
    int count;
    junction_part *parts;
    int alleles, *part_of; /* the first part of each allele or a later one, and then `count` */
    int longest;
    int longest_insertions[3]; /* by the bases that the gene leaves in its open codon */
    const double *lengths;
    double first[16], chain[16];
    codon_step steps[CACHED_STEPS]; /* open addressing by `codons` */
} side_model;

/* The segments of every D allele, as a trie. */
typedef struct {
    uint32_t children[4];
    uint32_t first, end; /* its entries */
    uint8_t branches;    /* a bit for each child */
} d_node;

typedef struct {
    uint32_t offset; /* the allele times j_lanes */
    double weight;
} d_entry;

struct calculator {
    const model *m;
    pgen_sum (*sum)(const calculator *, const pattern *, const bool *const[SIDE_COUNT], scratch *);
    side_model sides[SIDE_COUNT];
    d_node *nodes;
    d_entry *entries;
    int d_count, j_lanes;
    bool coupled;   /* J and D depend on V */
    double *joints; /* [v][d][j]: P(v,j,d) or, if not coupled, one block of P(j,d) */
};

/* The first part from `part` on whose allele is allowed, or NULL. */
static inline const junction_part *next_part(const side_model *own, const junction_part *part,
                                             const bool *allowed) {
    while (part < own->parts + own->count) {
        if (!allowed || allowed[part->allele])
            return part;
        const bool *next =
            memchr(allowed + part->allele, true, (size_t)(own->alleles - part->allele));
        part = own->parts + own->part_of[next ? next - allowed : own->alleles];
    }
    return NULL;
}

#define FOR_EACH_PART(part, own, allowed)                                                          \
    for (const junction_part *(part) = next_part(own, (own)->parts, allowed); (part);              \
         (part) = next_part(own, (part) + 1, allowed))

void codon_step_make(const side_model *own, side s, codon_set codons, codon_step *step);

static inline size_t step_slot(codon_set codons) {
    return (size_t)(codons * 0x9E3779B97F4A7C15U >> 56);
}

typedef pgen_sum pgen_kernel_fn(const calculator *all, const pattern *junction,
                                const bool *const allowed[SIDE_COUNT], scratch *room);
/* For a model without a D, and a pattern with one codon at each place. */
pgen_kernel_fn sum_known_bases;
VF_SIMD_DECLARE(pgen_kernel_fn, pgen_kernel);

#endif
