/* Where a read's V and J may lie: all that the engine needs of a read.
 *
 * The two sides are mirror images, and the code treats them alike by reading each from the outside
 * in: V forwards, and J backwards. In that orientation a gene is a body, which every scenario
 * keeps, and then a tail, which deletions may remove. Its pivot is its first base in the junction.
 * The window is the part of the read that holds the junction and every candidate's tail. */
#ifndef ALIGNMENT_H
#define ALIGNMENT_H

#include "recombination/lib/model.h"

enum { MAX_READ_LENGTH = 20000, MAX_WINDOW = 400, MAX_PLACEMENTS = 512 };

typedef enum { SIDE_V, SIDE_J, SIDE_COUNT } side;

static inline segment side_segment(side s) { return s == SIDE_V ? SEGMENT_V : SEGMENT_J; }
static inline event side_deletion(side s) { return s == SIDE_V ? EVENT_V_DEL : EVENT_J_DEL; }
static inline event side_insertion(side s) { return s == SIDE_V ? EVENT_VD_INS : EVENT_DJ_INS; }
static inline event side_chain(side s) { return s == SIDE_V ? EVENT_VD_CHAIN : EVENT_DJ_CHAIN; }

typedef enum {
    READ_USED,
    READ_CLONE_COPY,
    READ_EMPTY,
    READ_NOT_NUCLEOTIDES,
    READ_TOO_LONG,
    READ_OTHER_LOCUS,
    READ_NO_V,
    READ_NO_J,
    READ_UNKNOWN_V,
    READ_UNKNOWN_J,
    READ_NO_SCENARIO,
    READ_ZERO_COUNT,
    READ_STATUS_COUNT
} read_status;

extern const char *const READ_STATUS_NAMES[READ_STATUS_COUNT];

typedef struct {
    uint16_t allele;
    int16_t end;         /* of the undeleted gene, from its side's edge of the window */
    uint16_t covered;    /* known bases of the read on the body */
    uint16_t mismatches; /* among those */
} placement;

typedef struct {
    uint8_t status; /* read_status; the rest holds only for READ_USED */
    bool reversed;  /* the read is the reverse complement of what is aligned here */
    bool repaired;  /* an indel was undone, or a foreign 5' end masked */
    bool bare;      /* the read is only a junction */
    int16_t length; /* of the window */
    int16_t offset; /* of the window in the read as given, on the coding strand */
    int16_t scored; /* known bases from the start of the best V to the end of the best J */
    int16_t v_covered, v_mismatches; /* of the best V, before its Cys */
    uint16_t counts[SIDE_COUNT];
    int16_t outside[SIDE_COUNT]; /* bases of the read beyond each edge of the window */
    int16_t pivots[SIDE_COUNT];  /* of the best genes; negative when the read stops short of one */
} alignment_head;

typedef struct {
    alignment_head head;
    placement placements[SIDE_COUNT][MAX_PLACEMENTS]; /* best first */
    uint8_t bases[MAX_WINDOW];
} alignment;

static inline int junction_length(const alignment_head *head) {
    return head->length - head->pivots[SIDE_V] - head->pivots[SIDE_J];
}

/* Base codes of the junction, unknown where it lies outside the read. Room for MAX_JUNCTION. */
enum { MAX_JUNCTION = MAX_WINDOW + 2 * MAX_GENE_LENGTH };
void alignment_junction(const alignment *read, uint8_t *codes);

/* An alignment as a cell of a text column, without the unused parts of its arrays. */
size_t alignment_size(const alignment *read);
void alignment_pack(const alignment *read, char *cell);
void alignment_unpack(vf_text cell, alignment *read);

static inline read_status alignment_status(vf_text cell) { return (read_status)cell.data[0]; }

/* A gene in its side's orientation. */
typedef struct {
    const uint8_t *codes; /* `length` of them, then the longest palindrome */
    int length, body, pivot;
} oriented_gene;

/* A placement's known bases and mismatches, from the gene's outer end up to a position of the
 * window, counted from that side's edge. */
typedef struct {
    int known, wrong;
} base_tally;

base_tally placement_tally(const alignment *read, side s, const placement *where,
                           const oriented_gene *gene, int end);

/* One array, with the codes in it, which the caller frees. */
oriented_gene *orient_genes(const model *m, side s);

#endif
