#include "recombination/pgen/pattern.h"

#include <glib.h>

#include "lib/bases.h"

static codon_set LETTER_CODONS[128];

__attribute__((constructor)) static void translate_all(void) {
    static const char *const ambiguous[] = {"BDN", "JIL", "ZEQ", "XACDEFGHIKLMNPQRSTVWY"};
    for (uint8_t codon = 0; codon < 64; codon++)
        LETTER_CODONS[(int)codon_residue(
            (const uint8_t[]){codon >> 4, codon >> 2 & 3, codon & 3})] |= (codon_set)1 << codon;
    for (size_t i = 0; i < G_N_ELEMENTS(ambiguous); i++)
        for (const char *member = ambiguous[i] + 1; *member; member++)
            LETTER_CODONS[(int)*ambiguous[i]] |= LETTER_CODONS[(int)*member];
}

codon_set residue_codons(char letter) {
    const uint8_t upper = (uint8_t)(letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter);
    return upper < G_N_ELEMENTS(LETTER_CODONS) ? LETTER_CODONS[upper] : 0;
}

/* Each takes what it reads off the front of the text, and gives 0 or false if that is malformed. */
static codon_set take_codons(vf_text *rest) {
    vf_text letters = {rest->data, 1};
    *rest = (vf_text){rest->data + 1, rest->size - 1};
    if (letters.data[0] == '[' && !(vf_text_split(rest, ']', &letters) && rest->data))
        return 0;
    codon_set codons = 0;
    for (size_t i = 0; i < letters.size; i++) {
        if (!residue_codons(letters.data[i]))
            return 0;
        codons |= residue_codons(letters.data[i]);
    }
    return codons;
}

static bool take_count(vf_text *rest, int64_t *least, int64_t *most) {
    *least = *most = 1;
    if (rest->size == 0 || rest->data[0] != '{')
        return true;
    vf_text inside, low;
    *rest = (vf_text){rest->data + 1, rest->size - 1};
    *least = 0;
    return vf_text_split(rest, '}', &inside) && rest->data && vf_text_split(&inside, ',', &low) &&
           ((low.size == 0 && inside.data) || vf_text_to_int(low, least)) &&
           vf_text_to_int(inside.data ? inside : low, most) && *least >= 0 && *most >= *least;
}

pattern_status pattern_from_residues(vf_text text, pattern *out) {
    out->count = out->padding = out->repeated = out->optional = 0;
    while (text.size > 0) {
        int64_t least = 0, most = 0;
        const codon_set codons = take_codons(&text);
        /* Two variable counts could spell one junction twice. */
        if (!codons || !take_count(&text, &least, &most) || (most > least && out->optional > 0))
            return PATTERN_INVALID;
        if (most > MAX_CODONS - out->count - out->optional)
            return PATTERN_TOO_LONG;
        if (most > least) {
            out->repeated = out->count;
            out->optional = (int)(most - least);
            out->repeated_codons = codons;
        }
        while (least-- > 0)
            out->codons[out->count++] = codons;
    }
    return PATTERN_OK;
}

pattern_status pattern_from_bases(vf_text text, pattern *out) {
    out->count = (int)MIN((text.size + 2) / 3, MAX_CODONS);
    out->padding = (int)(3 - text.size % 3) % 3;
    out->repeated = out->optional = 0;
    unsigned seen = 0;
    for (size_t at = 0; at < text.size; at += 3) {
        const unsigned a = base_code(text.data[at]),
                       b = at + 1 < text.size ? base_code(text.data[at + 1]) : 0,
                       c = at + 2 < text.size ? base_code(text.data[at + 2]) : 0;
        seen |= a | b | c;
        out->codons[MIN(at / 3, MAX_CODONS - 1)] = (codon_set)1 << (16 * a + 4 * b + c) % 64;
    }
    return seen >= BASE_UNKNOWN                 ? PATTERN_INVALID
           : text.size > 3 * (size_t)MAX_CODONS ? PATTERN_TOO_LONG
                                                : PATTERN_OK;
}

void pattern_expand(const pattern *source, int extra, pattern *out) {
    out->count = source->count + extra;
    out->padding = source->padding;
    out->repeated = out->optional = 0;
    for (int i = 0; i < out->count; i++)
        out->codons[i] = i < source->repeated           ? source->codons[i]
                         : i < source->repeated + extra ? source->repeated_codons
                                                        : source->codons[i - extra];
}
