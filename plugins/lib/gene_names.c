#include "lib/gene_names.h"

#include <glib.h>
#include <xxhash.h>

#include "lib/columns.h"

const char *gene_locus(const char *name) {
    static const char *const loci[] = {"IGH", "IGK", "IGL", "TRA", "TRB", "TRG", "TRD"};
    for (size_t i = 0; i < G_N_ELEMENTS(loci); i++)
        if ((name[0] & ~0x20) == loci[i][0] && (name[1] & ~0x20) == loci[i][1] &&
            (name[2] & ~0x20) == loci[i][2])
            return loci[i];
    return NULL;
}

char gene_segment(const char *name) {
    /* IGHD and IGHD*01, with no number, are the constant region. */
    if (!gene_locus(name) || !name[3] || !strchr("VDJ", name[3]) || !name[4] || name[4] == '*')
        return '\0';
    return name[3];
}

vf_text gene_of(const char *allele) { return (vf_text){allele, strcspn(allele, "*")}; }

static bool starts_with(vf_text text, const char *prefix) {
    const size_t size = strlen(prefix);
    return text.size >= size && vf_text_is((vf_text){text.data, size}, prefix);
}

static bool looks_like_gene(vf_text word) {
    return word.size > 3 && (gene_locus(word.data) || starts_with(word, "TCR"));
}

/* The word of a call that names the gene. */
static vf_text pick_word(vf_text call) {
    vf_text first = {0};
    for (size_t at = 0; at < call.size; at++) {
        const size_t start = at;
        while (at < call.size && !g_ascii_isspace(call.data[at]) && call.data[at] != '|')
            at++;
        const vf_text word = {call.data + start, at - start};
        if (looks_like_gene(word))
            return word;
        if (first.size == 0)
            first = word;
    }
    vf_text field;
    vf_text_split(&call, '|', &field); /* an IMGT header's accession */
    return vf_text_split(&call, '|', &field) && call.data ? vf_text_trim(field) : first;
}

/* Adaptive writes TCRBV05-01 and IGHV03-23. Other leading zeros, as in OGRDB's IGHV0-0ABC, stay. */
static bool is_padding(vf_text word, size_t at) {
    return word.data[at] == '0' && at > 0 && !g_ascii_isdigit(word.data[at - 1]) &&
           at + 1 < word.size && g_ascii_isdigit(word.data[at + 1]) &&
           (at + 2 == word.size || strchr("-*/_", word.data[at + 2]));
}

/* Adaptive's TCRBV20-or09_02 is TRBV20/OR9-2, and its TCRBV06-X is the family. */
static void respell_adaptive(gene_name *name) {
    char *orphon = g_strstr_len(name->allele, (gssize)name->gene_size, "-or");
    if (orphon) {
        memcpy(orphon, (const char[]){'/', 'O', 'R'}, 3);
        g_strdelimit(orphon, "_", '-');
    } else if (g_str_has_suffix(name->allele, "-X")) {
        name->gene_size = MIN(name->gene_size, strlen(name->allele) - 2);
        name->allele[name->gene_size] = '\0';
    }
}

static void spell(vf_text word, gene_name *name) {
    const bool standard = looks_like_gene(word);
    size_t size = 0;
    name->gene_size = SIZE_MAX;
    for (size_t at = 0; at < word.size && size < MAX_GENE_NAME; at++) {
        const char letter = word.data[at];
        const bool in_gene = name->gene_size == SIZE_MAX;
        if (letter == '(' && at + 1 < word.size && g_ascii_isdigit(word.data[at + 1]))
            break; /* MiXCR's score */
        if (standard && in_gene && (is_padding(word, at) || (at == 1 && starts_with(word, "TCR"))))
            continue;
        if (letter == '*' && in_gene)
            name->gene_size = size;
        name->allele[size] = standard && size < 4 ? g_ascii_toupper(letter) : letter;
        size++;
    }
    name->allele[size] = '\0';
    name->gene_size = MIN(name->gene_size, size);
    if (starts_with(word, "TCR"))
        respell_adaptive(name);
}

bool call_is_absent(vf_text call) {
    static const char *const words[] = {"unresolved", "unknown", "no data", "ND", ".", "-"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (vf_text_is(call, words[i]))
            return true;
    return vf_text_is_missing(call);
}

bool gene_name_untie(gene_name *name, gene_name *twin) {
    const char *slash = memchr(name->allele, '/', name->gene_size);
    if (!slash || !gene_segment(name->allele) || !g_ascii_isdigit(slash[1]))
        return false;
    const size_t first = (size_t)(slash - name->allele);
    twin->gene_size =
        (size_t)g_snprintf(twin->allele, sizeof twin->allele, "%.4s%.*s", name->allele,
                           (int)(name->gene_size - first - 1), slash + 1);
    name->allele[first] = '\0';
    name->gene_size = first;
    return true;
}

bool gene_name_next(vf_text *calls, gene_name *name) {
    while (calls->data && calls->size > 0) {
        /* A whole IMGT header is one call, whatever commas it holds. */
        const char separator = memchr(calls->data, '|', calls->size)   ? '\0'
                               : memchr(calls->data, ';', calls->size) ? ';'
                                                                       : ',';
        vf_text call;
        vf_text_split(calls, separator, &call);
        const vf_text word = pick_word(call);
        if (!call_is_absent(word) && !call_is_absent(vf_text_trim(call))) {
            spell(word, name);
            return true;
        }
    }
    return false;
}

vf_column *gene_hashes(const vf_column *calls) {
    g_auto(distinct_cells) all = distinct_of(calls);
    vf_auto(vf_column) hashes = vf_column_new(VF_INT);
    for (size_t i = 0; i < all.count; i++) {
        vf_text cell = vf_get_text(all.values, i);
        gene_name name = {"", 0};
        const bool called = gene_name_next(&cell, &name);
        add_int_if(hashes, called, (int64_t)XXH64(name.allele, name.gene_size, 0));
    }
    return distinct_spread(&all, hashes);
}
