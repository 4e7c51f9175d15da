#include "io/read/tidy.h"

#include <math.h>

#include "lib/bases.h"
#include "lib/columns.h"
#include "lib/gene_names.h"

enum { LETTERS_LOOKED_AT = 100000, ROWS_LOOKED_AT = 1000 };

bool is_absent(vf_text cell) {
    return vf_text_is_missing(cell) || vf_text_is(cell, "region_not_covered") ||
           vf_text_is(cell, "no data");
}

bool holds_bases(const vf_column *sequences) {
    size_t letters = 0, bases = 0;
    for (size_t row = 0; row < vf_column_rows(sequences) && letters < LETTERS_LOOKED_AT; row++) {
        const vf_text text = vf_get_text(sequences, row);
        for (size_t i = 0; !vf_text_is_missing(text) && i < text.size; i++) {
            letters += g_ascii_isalpha(text.data[i]) != 0;
            bases += base_code(text.data[i]) < 4 || g_ascii_toupper(text.data[i]) == 'N';
        }
    }
    return 10 * bases >= 9 * letters;
}

bool starts_with_cys(const vf_column *sequences) {
    const bool bases = holds_bases(sequences);
    size_t filled = 0, anchored = 0;
    for (size_t row = 0; row < vf_column_rows(sequences) && filled < ROWS_LOOKED_AT; row++) {
        const vf_text text = vf_get_text(sequences, row);
        uint8_t codon[3];
        if (vf_text_is_missing(text) || text.size < 3)
            continue;
        filled++;
        anchored +=
            bases ? bases_encode((vf_text){text.data, 3}, codon) == 3 && codon_residue(codon) == 'C'
                  : g_ascii_toupper(text.data[0]) == 'C';
    }
    return 2 * anchored >= filled;
}

static bool is_upper_case(vf_text text) {
    uint8_t highest = 0;
    for (size_t i = 0; i < text.size; i++)
        highest = MAX(highest, (uint8_t)(text.data[i] - 'A'));
    return highest <= 'Z' - 'A';
}

/* MiXCR gives a read in pieces, with commas between. This is the one with the junction, or else the
 * longest. */
static vf_text piece_with(vf_text pieces, vf_text junction) {
    vf_text best = {"", 0};
    for (vf_text piece; vf_text_split(&pieces, ',', &piece);) {
        if (junction.size > 0 && memmem(piece.data, piece.size, junction.data, junction.size))
            return piece;
        best = piece.size > best.size ? piece : best;
    }
    return best;
}

static void tidy_sequences(vf_table *reads, field which) {
    const vf_column *column = text_column(reads, AIRR_NAMES[which]),
                    *junctions = text_column(reads, "junction");
    size_t clean = 0;
    while (column && clean < vf_column_rows(column) && is_upper_case(vf_get_text(column, clean)) &&
           (vf_is_null(column, clean) || !vf_text_is_missing(vf_get_text(column, clean))))
        clean++;
    if (!column || clean == vf_column_rows(column))
        return;
    vf_column *tidy = vf_column_new(VF_TEXT);
    vf_column_share(tidy, column);
    g_autoptr(GString) letters = g_string_new(NULL);
    for (size_t row = 0; row < vf_column_rows(column); row++) {
        vf_text text = vf_get_text(column, row);
        if (is_absent(text)) {
            vf_add_null(tidy);
        } else if (is_upper_case(text)) {
            vf_add_view(tidy, text);
        } else {
            text = which == FIELD_SEQUENCE ? piece_with(text, text_cell(junctions, row)) : text;
            g_string_truncate(letters, 0);
            for (size_t i = 0; i < text.size; i++)
                if (base_code(text.data[i]) != BASE_GAP)
                    g_string_append_c(letters, g_ascii_toupper(text.data[i]));
            vf_add_text(tidy, (vf_text){letters->str, letters->len});
        }
    }
    vf_table_set(reads, AIRR_NAMES[which], VF_DATA, tidy);
}

/* The number in "IGHV3-23*00(2121.9)", or 0. */
static double score_of(vf_text call) {
    vf_text before, inside;
    double score = 0;
    return vf_text_split(&call, '(', &before) && vf_text_split(&call, ')', &inside) &&
                   vf_text_to_float(inside, &score)
               ? score
               : 0;
}

static void add_calls(vf_column *tidy, vf_text calls, bool scored, GString *names) {
    const double best = score_of(calls);
    g_string_truncate(names, 0);
    gene_name name, twin;
    for (vf_text rest = calls; score_of(calls) >= best && gene_name_next(&rest, &name);
         calls = rest) {
        const bool tied = gene_name_untie(&name, &twin);
        g_string_append_printf(
            names, "%s%.*s", names->len > 0 ? "," : "",
            scored && !name_has_allele(&name) ? (int)name.gene_size : MAX_GENE_NAME, name.allele);
        if (tied)
            g_string_append_printf(names, ",%s", twin.allele);
    }
    vf_add_string(tidy, names->len > 0 ? names->str : NULL);
}

/* Each distinct value is tidied once. */
static void tidy_words(vf_table *reads, field which, bool scored) {
    const vf_column *column = text_column(reads, AIRR_NAMES[which]);
    if (!column)
        return;
    g_auto(distinct_cells) all = distinct_of(column);
    vf_auto(vf_column) words = vf_column_new(VF_TEXT);
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < all.count; i++) {
        if (which <= FIELD_C_CALL)
            add_calls(words, vf_get_text(all.values, i), scored, names);
        else if (vf_text_is_missing(vf_get_text(all.values, i)))
            vf_add_null(words);
        else
            vf_add_cell(words, all.values, i);
    }
    vf_table_set(reads, AIRR_NAMES[which], VF_DATA, distinct_spread(&all, words));
}

static bool tidy_counts(vf_table *reads, const char *name, bool fractional, GString *notes,
                        vf_error *error) {
    vf_auto(vf_column) numbers = NULL;
    if (!optional_column(reads, name, VF_FLOAT, &numbers, error))
        return false;
    vf_column *counts = numbers ? vf_table_add(reads, name, VF_INT) : NULL;
    size_t rounded = 0;
    for (size_t row = 0; numbers && row < vf_column_rows(numbers); row++) {
        const double count = vf_get_float(numbers, row);
        char place[1024];
        rounded += count != floor(count) && !isnan(count);
        if (count < 0 || count > 0x1p53 || (rounded > 0 && !fractional))
            return vf_fail(error, "%s: %s is %.15g, which is not a count",
                           vf_table_locate(reads, row, place, sizeof place), name, count);
        /* A clone that was seen keeps a count of at least 1. */
        add_int_if(counts, !isnan(count), count > 0 ? MAX(1, llround(count)) : 0);
    }
    if (rounded > 0)
        g_string_append_printf(notes, " (%zu rounded)", rounded);
    return true;
}

static void translate_junctions(vf_table *reads) {
    const vf_column *junctions = text_column(reads, "junction");
    if (!junctions || vf_table_find(reads, "junction_aa"))
        return;
    vf_column *residues = vf_table_add(reads, "junction_aa", VF_TEXT);
    g_autoptr(GByteArray) codes = g_byte_array_new();
    for (size_t row = 0; row < vf_column_rows(junctions); row++) {
        const vf_text text = vf_get_text(junctions, row);
        const ptrdiff_t length =
            bases_encode(text, g_byte_array_set_size(codes, (guint)text.size + 1)->data);
        if (length > 0 && length % 3 == 0)
            junction_translate(codes->data, (size_t)length,
                               vf_add_blank(residues, (size_t)length / 3));
        else
            vf_add_null(residues);
    }
}

bool reads_tidy(vf_table *reads, const dialect *own, GString *notes, vf_error *error) {
    for (field which = FIELD_JUNCTION_AA + 1; which-- > 0;)
        tidy_sequences(reads, which);
    translate_junctions(reads);
    for (field which = FIELD_V_CALL; which <= FIELD_LOCUS; which++)
        if (which <= FIELD_C_CALL || which == FIELD_CLONE || which == FIELD_LOCUS)
            tidy_words(reads, which, own->scored_calls);
    vf_column *productive = NULL;
    if (!optional_column(reads, "productive", VF_BOOL, &productive, error))
        return false;
    if (productive)
        vf_table_set(reads, "productive", VF_DATA, productive);
    return tidy_counts(reads, "duplicate_count", own->fractional_counts, notes, error) &&
           tidy_counts(reads, "v_mismatches", false, notes, error);
}
