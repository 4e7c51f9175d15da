#include "lib/bases.h"

#include <glib.h>

#define LETTER(upper, code) [upper] = (code) ^ BASE_INVALID, [(upper) + 32] = (code) ^ BASE_INVALID

const uint8_t BASE_CODES[256] = {LETTER('A', 0),
                                 LETTER('C', 1),
                                 LETTER('G', 2),
                                 LETTER('T', 3),
                                 LETTER('U', 3),
                                 LETTER('N', BASE_UNKNOWN),
                                 LETTER('R', BASE_UNKNOWN),
                                 LETTER('Y', BASE_UNKNOWN),
                                 LETTER('S', BASE_UNKNOWN),
                                 LETTER('W', BASE_UNKNOWN),
                                 LETTER('K', BASE_UNKNOWN),
                                 LETTER('M', BASE_UNKNOWN),
                                 LETTER('B', BASE_UNKNOWN),
                                 LETTER('D', BASE_UNKNOWN),
                                 LETTER('H', BASE_UNKNOWN),
                                 LETTER('V', BASE_UNKNOWN),
                                 ['.'] = BASE_GAP ^ BASE_INVALID,
                                 ['-'] = BASE_GAP ^ BASE_INVALID,
                                 [' '] = BASE_GAP ^ BASE_INVALID};

uint8_t base_resolve(char letter) {
    if (base_code(letter) < 4)
        return base_code(letter);
    const char upper = g_ascii_toupper(letter);
    return upper == 'K' ? 2 : upper == 'Y' || upper == 'S' || upper == 'B';
}

ptrdiff_t bases_encode(vf_text text, uint8_t *codes) {
    uint8_t other = 0;
    for (size_t i = 0; i < text.size; i++) {
        const uint8_t letter = (uint8_t)text.data[i] & 0xDF, code = plain_base_code(letter);
        other |= letter ^ (uint8_t)base_letter(code);
        codes[i] = code;
    }
    if (!other)
        return (ptrdiff_t)text.size;
    ptrdiff_t length = 0;
    for (size_t i = 0; i < text.size; i++) {
        const uint8_t code = base_code(text.data[i]);
        if (code == BASE_INVALID)
            return -1;
        if (code != BASE_GAP)
            codes[length++] = code;
    }
    return length;
}

void bases_reverse_complement(uint8_t *codes, size_t length) {
    for (size_t i = 0; 2 * i < length; i++) {
        const uint8_t left = codes[i];
        codes[i] = base_complement(codes[length - 1 - i]);
        codes[length - 1 - i] = base_complement(left);
    }
}

static bool are_anchors(char first, char last) {
    return (first == 'C' || first == 'X') &&
           (last == 'F' || last == 'W' || last == 'V' || last == 'X');
}

junction_class junction_translate(const uint8_t *codes, size_t length, char *residues) {
    if (length % 3 != 0)
        return JUNCTION_OUT_OF_FRAME;
    bool stop = false;
    for (size_t i = 0; i < length / 3; i++) {
        const char residue = codon_residue(codes + 3 * i);
        stop |= residue == '*';
        if (residues)
            residues[i] = residue;
    }
    if (stop)
        return JUNCTION_STOP;
    return length >= 6 && are_anchors(codon_residue(codes), codon_residue(codes + length - 3))
               ? JUNCTION_PRODUCTIVE
               : JUNCTION_UNANCHORED;
}

junction_class residues_class(vf_text residues) {
    static const uint8_t marks[256] = {['*'] = JUNCTION_STOP,
                                       ['_'] = JUNCTION_OUT_OF_FRAME,
                                       ['~'] = JUNCTION_OUT_OF_FRAME,
                                       ['#'] = JUNCTION_OUT_OF_FRAME};
    unsigned seen = 0;
    for (size_t i = 0; i < residues.size; i++)
        seen |= marks[(uint8_t)residues.data[i]];
    if (seen)
        return seen & JUNCTION_OUT_OF_FRAME ? JUNCTION_OUT_OF_FRAME : JUNCTION_STOP;
    return residues.size >= 2 && are_anchors(residues.data[0], residues.data[residues.size - 1])
               ? JUNCTION_PRODUCTIVE
               : JUNCTION_UNANCHORED;
}
