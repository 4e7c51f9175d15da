#include "recombination/model/anchors.h"

#include "lib/bases.h"

/* A residue that is usual at some distance, in codons, from the anchor. */
typedef struct {
    int codons;
    int score;
    const char *residues;
} motif_site;

typedef struct {
    motif_site sites[8];
    int least_score;
    int reach; /* how many bases from the junction's end of the gene the anchor may lie */
} motif;

/* D-x-[AGS]-x-Y-[YFL]-C in a V, and [FW]-G-x-G-T-x-[LV] in a J. */
static const motif V_MOTIF = {{{0, 4, "C"},
                               {-1, 2, "YFLIH"},
                               {-2, 3, "Y"},
                               {-4, 2, "AGS"},
                               {-6, 2, "DQ"},
                               {1, 1, "ASVQLT"},
                               {-5, 1, "TSAEFV"}},
                              9,
                              45};
static const motif J_MOTIF = {
    {{0, 3, "FW"}, {1, 2, "G"}, {3, 2, "G"}, {4, 2, "TS"}, {6, 1, "LV"}}, 7, 60};

static char residue_at(const uint8_t *codes, int length, int at) {
    return at >= 0 && at + 3 <= length ? codon_residue(codes + at) : 'X';
}

typedef struct {
    int at, score;
} motif_match;

static motif_match best_site(const uint8_t *codes, int length, segment part) {
    const motif *pattern = part == SEGMENT_V ? &V_MOTIF : &J_MOTIF;
    motif_match best = {NO_ANCHOR, pattern->least_score - 1};
    for (int step = 0; step < MIN(pattern->reach, length - 2); step++) {
        const int at = part == SEGMENT_V ? length - 3 - step : step;
        int score = 0;
        for (const motif_site *site = pattern->sites; site->residues; site++)
            if (strchr(site->residues, residue_at(codes, length, at + 3 * site->codons)))
                score += site->score;
        if (score > best.score && (part != SEGMENT_V || residue_at(codes, length, at) == 'C'))
            best = (motif_match){at, score};
    }
    return best;
}

static motif_match find_motif(const char *sequence, segment part, bool reversed) {
    g_autofree uint8_t *codes = g_malloc(strlen(sequence) + 1);
    const ptrdiff_t length = bases_encode(vf_text_of(sequence), codes);
    if (reversed && length > 0)
        bases_reverse_complement(codes, (size_t)length);
    return best_site(codes, (int)length, part);
}

/* Either strand may match by accident, so the other one must match clearly better. */
static bool is_reversed(const char *sequence, segment part) {
    return find_motif(sequence, part, true).score > find_motif(sequence, part, false).score + 2;
}

int anchor_by_motif(const char *sequence, segment part) {
    return is_reversed(sequence, part) ? NO_ANCHOR : find_motif(sequence, part, false).at;
}

int anchor_by_numbering(vf_text gapped) {
    enum { CYS_104 = 103 * 3 };
    uint8_t codes[CYS_104 + 3];
    if (gapped.size < sizeof codes || !memchr(gapped.data, '.', CYS_104))
        return NO_ANCHOR;
    const ptrdiff_t before = bases_encode((vf_text){gapped.data, CYS_104}, codes);
    return before >= 0 && bases_encode((vf_text){gapped.data + CYS_104, 3}, codes) == 3 &&
                   codon_residue(codes) == 'C'
               ? (int)before
               : NO_ANCHOR;
}

const char *anchor_fault(const allele *gene, segment part) {
    uint8_t codon[3];
    const bool placed = gene->anchor != NO_ANCHOR && gene->anchor + 3 <= gene->length &&
                        bases_encode((vf_text){gene->sequence + gene->anchor, 3}, codon) == 3;
    if (part == SEGMENT_D ||
        (placed && strchr(part == SEGMENT_V ? "C" : "FW", codon_residue(codon))))
        return NULL;
    if (is_reversed(gene->sequence, part))
        return part == SEGMENT_V ? "reverse-complemented: no Cys codon at its anchor"
                                 : "reverse-complemented: no Phe or Trp codon at its anchor";
    if (!placed)
        return part == SEGMENT_V ? "no conserved Cys" : "no conserved Phe or Trp";
    return part == SEGMENT_V ? "no Cys codon at its anchor" : "no Phe or Trp codon at its anchor";
}
