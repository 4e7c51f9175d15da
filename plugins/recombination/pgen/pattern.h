/* A junction as the set of codons allowed at each place. */
#ifndef PGEN_PATTERN_H
#define PGEN_PATTERN_H

#include <vdjflow/base.h>

/* Longer than any junction that a model within the limits can make. */
enum { MAX_CODONS = 160 };

/* Bit 16 a + 4 b + c allows the codon of bases a, b and c. */
typedef uint64_t codon_set;

typedef struct {
    int count;
    int padding; /* As that fill up the last codon of an out-of-frame sequence */
    codon_set codons[MAX_CODONS];
    /* One codon may repeat a variable number of times: up to `optional` more than it stands here.
     */
    int repeated, optional;
    codon_set repeated_codons;
} pattern;

typedef enum { PATTERN_OK, PATTERN_INVALID, PATTERN_TOO_LONG } pattern_status;

/* A residue, `*`, or one of X, B, J and Z, in either case. 0 for any other letter. */
codon_set residue_codons(char letter);

/* Residues, sets such as [AGS], and counts such as X{3} or, once, X{0,2}. */
pattern_status pattern_from_residues(vf_text text, pattern *out);
pattern_status pattern_from_bases(vf_text text, pattern *out);

/* The pattern with `extra` more of its repeated codon. */
void pattern_expand(const pattern *source, int extra, pattern *out);

#endif
