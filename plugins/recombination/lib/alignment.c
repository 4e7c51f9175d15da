#include "recombination/lib/alignment.h"

#include "lib/bases.h"

const char *const READ_STATUS_NAMES[] = {"used",
                                         "copy of a clone",
                                         "no sequence",
                                         "not nucleotides",
                                         "longer than 20,000 bases",
                                         "another locus",
                                         "no V match",
                                         "no J match",
                                         "unknown V gene",
                                         "unknown J gene",
                                         "no scenario within the model's limits",
                                         "duplicate_count is 0"};

void alignment_junction(const alignment *read, uint8_t *codes) {
    const int start = read->head.pivots[SIDE_V];
    const int length = junction_length(&read->head);
    const int first = CLAMP(-start, 0, length);
    const int end = CLAMP(read->head.length - start, first, length);
    memset(codes, BASE_UNKNOWN, (size_t)length);
    memcpy(codes + first, read->bases + MAX(start, 0), (size_t)(end - first));
}

static size_t placement_bytes(const alignment *read, side s) {
    return read->head.counts[s] * sizeof(placement);
}

size_t alignment_size(const alignment *read) {
    return read->head.status != READ_USED
               ? 1
               : sizeof read->head + placement_bytes(read, SIDE_V) + placement_bytes(read, SIDE_J) +
                     (size_t)read->head.length;
}

void alignment_pack(const alignment *read, char *cell) {
    *cell = (char)read->head.status;
    if (read->head.status != READ_USED)
        return;
    cell = mempcpy(cell, &read->head, sizeof read->head);
    for (side s = 0; s < SIDE_COUNT; s++)
        cell = mempcpy(cell, read->placements[s], placement_bytes(read, s));
    memcpy(cell, read->bases, (size_t)read->head.length);
}

void alignment_unpack(vf_text cell, alignment *read) {
    read->head = (alignment_head){.status = (uint8_t)alignment_status(cell)};
    if (read->head.status != READ_USED)
        return;
    memcpy(&read->head, cell.data, sizeof read->head);
    const char *at = cell.data + sizeof read->head;
    for (side s = 0; s < SIDE_COUNT; s++) {
        memcpy(read->placements[s], at, placement_bytes(read, s));
        at += placement_bytes(read, s);
    }
    memcpy(read->bases, at, (size_t)read->head.length);
}

base_tally placement_tally(const alignment *read, side s, const placement *where,
                           const oriented_gene *gene, int end) {
    base_tally tally = {where->covered, where->mismatches};
    const int origin = where->end - gene->length, length = read->head.length;
    for (int at = MAX(0, origin + gene->body); at < MIN(end, length); at++) {
        const uint8_t base = read->bases[s == SIDE_V ? at : length - 1 - at];
        tally.known += base != BASE_UNKNOWN;
        tally.wrong += base != BASE_UNKNOWN &&
                       (at >= where->end + MAX_PALINDROME || base != gene->codes[at - origin]);
    }
    return tally;
}

/* A gene without an anchor gets the usual place of one. */
static int pivot_of(const allele *gene, side s) {
    enum { USUAL_V_TAIL = 11, USUAL_J_FRAMEWORK = 31 };
    if (gene->anchor == NO_ANCHOR)
        return s == SIDE_V ? MAX(0, gene->length - USUAL_V_TAIL)
                           : MIN(gene->length, USUAL_J_FRAMEWORK);
    return s == SIDE_V ? gene->anchor : MAX(0, gene->length - gene->anchor - 3);
}

oriented_gene *orient_genes(const model *m, side s) {
    const int count = model_count(m, side_segment(s));
    size_t bytes = (size_t)count * sizeof(oriented_gene);
    for (int i = 0; i < count; i++)
        bytes += (size_t)model_allele(m, side_segment(s), i)->length + MAX_PALINDROME;
    oriented_gene *genes = g_malloc(bytes);
    uint8_t *codes = (uint8_t *)(genes + count);
    for (int i = 0; i < count; i++) {
        const allele *gene = model_allele(m, side_segment(s), i);
        uint8_t extended[MAX_GENE_LENGTH + 2 * MAX_PALINDROME];
        allele_extended(gene, extended);
        const int size = gene->length + MAX_PALINDROME;
        for (int at = 0; at < size; at++)
            codes[at] = extended[s == SIDE_V ? MAX_PALINDROME + at : size - 1 - at];
        genes[i] = (oriented_gene){codes, gene->length,
                                   MAX(0, gene->length - model_highest(m, side_deletion(s))),
                                   pivot_of(gene, s)};
        codes += size;
    }
    return genes;
}
