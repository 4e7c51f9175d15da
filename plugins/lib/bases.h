/* Nucleotides, codons and the frame of a junction. */
#ifndef BASES_H
#define BASES_H

#include <vdjflow/base.h>

/* A base's code is 0 to 3 for A, C, G and T, so that its complement is 3 - code. */
enum {
    BASE_UNKNOWN = 4, /* N, or another ambiguity code */
    BASE_GAP = 5,     /* a dot, dash or space */
    BASE_INVALID = 6
};

/* Each code XOR BASE_INVALID, so that the letters left out are invalid. */
extern const uint8_t BASE_CODES[256];

static inline uint8_t base_code(char letter) { return BASE_CODES[(uint8_t)letter] ^ BASE_INVALID; }
/* The same for a letter that is A, C, G or T, from its bits 1 and 2, so that loops vectorise. */
static inline uint8_t plain_base_code(uint8_t letter) {
    return ((letter >> 1) ^ (letter >> 2)) & 3;
}

/* Without a look-up, so that loops vectorise. */
static inline char base_letter(uint8_t code) {
    return (char)('A' + (code == 1 ? 'C' - 'A' : 0) + (code == 2 ? 'G' - 'A' : 0) +
                  (code == 3 ? 'T' - 'A' : 0) + (code == 4 ? 'N' - 'A' : 0));
}
static inline uint8_t base_complement(uint8_t code) { return code < 4 ? 3 - code : code; }

/* The code of the first base that an ambiguous letter allows. */
uint8_t base_resolve(char letter);

/* Encodes text, leaving gaps out. Returns the length, or -1 if a letter is not a base. */
ptrdiff_t bases_encode(vf_text text, uint8_t *codes);
void bases_reverse_complement(uint8_t *codes, size_t length);

/* '*' for a stop, and 'X' when a base is unknown. */
static inline char codon_residue(const uint8_t *codon) {
    if ((codon[0] | codon[1] | codon[2]) > 3)
        return 'X';
    return "KNKNTTTTRSRSIIMIQHQHPPPPRRRRLLLLEDEDAAAAGGGGVVVV*Y*YSSSS*CWCLFLF"[codon[0] * 16 +
                                                                              codon[1] * 4 +
                                                                              codon[2]];
}

typedef enum {
    JUNCTION_PRODUCTIVE,
    JUNCTION_OUT_OF_FRAME,
    JUNCTION_STOP,
    JUNCTION_UNANCHORED /* open, but not from a Cys to a Phe, Trp or Val */
} junction_class;

static inline bool junction_is_open(junction_class class) {
    return class == JUNCTION_PRODUCTIVE || class == JUNCTION_UNANCHORED;
}

/* Of an amino-acid junction, in which * marks a stop, and _, ~ or # a frameshift. */
junction_class residues_class(vf_text residues);

/* `residues` gets length / 3 letters when the junction is in frame. It may be NULL. */
junction_class junction_translate(const uint8_t *codes, size_t length, char *residues);

#endif
