#include "io/read/formats.h"

#include "io/read/mapping.h"
#include "io/read/tidy.h"
#include "lib/columns.h"
#include "lib/fasta.h"

enum { MOST_HEADER_FIELDS = 100 };

static const char *column_for(const vf_column *sequences) {
    return holds_bases(sequences) ? "sequence" : "junction_aa";
}

/* The column for a pRESTO field, in lower case and with AIRR's name if it has one. NULL past the
 * limit. */
static vf_column *field_column(vf_table *fields, vf_text key) {
    static const char *const renamed[][2] = {{"dupcount", "duplicate_count"},
                                             {"conscount", "consensus_count"},
                                             {"clone", "clone_id"},
                                             {"sequence", "header_sequence"},
                                             {"sequence_id", "header_sequence_id"}};
    g_autofree char *lower = g_strdelimit(g_ascii_strdown(key.data, (gssize)key.size), ".", '_');
    const char *name = lower;
    for (size_t i = 0; i < G_N_ELEMENTS(renamed); i++)
        name = strcmp(lower, renamed[i][0]) == 0 ? renamed[i][1] : name;
    vf_column *column = (vf_column *)vf_table_find(fields, name);
    return column || vf_table_width(fields) >= MOST_HEADER_FIELDS
               ? column
               : vf_table_add(fields, name, VF_TEXT);
}

static void pad(vf_column *column, size_t rows) {
    while (vf_column_rows(column) < rows)
        vf_add_null(column);
}

/* pRESTO writes "ID|KEY=VALUE|KEY=VALUE". Any other header is all sequence_id. */
static vf_table *split_headers(const vf_column *headers) {
    vf_table *fields = vf_table_new();
    vf_column *ids = vf_table_add(fields, "sequence_id", VF_TEXT);
    vf_column_share(ids, headers);
    for (size_t row = 0; row < vf_column_rows(headers); row++) {
        vf_text id = vf_get_text(headers, row), rest = id, part, key;
        for (vf_text_split(&rest, '|', &part); vf_text_split(&rest, '|', &part);) {
            vf_column *column = vf_text_split(&part, '=', &key) && part.data && key.size > 0
                                    ? field_column(fields, key)
                                    : NULL;
            if (!column || vf_column_rows(column) > row)
                continue;
            id.size = MIN(id.size, (size_t)(key.data - 1 - id.data));
            pad(column, row);
            vf_add_text(column, part);
        }
        vf_add_view(ids, id);
    }
    for (size_t i = 0; i < vf_table_width(fields); i++)
        pad((vf_column *)vf_table_column(fields, i), vf_column_rows(headers));
    return fields;
}

static vf_table *parse_fasta(const vf_file *file, vf_error *error) {
    vf_auto(vf_table) records = fasta_table(file, error);
    if (!records)
        return NULL;
    const vf_column *sequences = vf_table_find(records, "sequence");
    vf_table *reads = split_headers(vf_table_find(records, "header"));
    vf_table_set(reads, column_for(sequences), VF_DATA, vf_column_ref(sequences));
    vf_table_set_origin(reads, file, vf_column_ref(vf_table_find(records, ".line")));
    return reads;
}

/* Letters, the marks of stops, frameshifts and gaps, and pgen's patterns. */
static bool is_sequence(vf_text text) {
    uint8_t highest = 0;
    for (size_t i = 0; i < text.size; i++)
        highest = MAX(highest, (uint8_t)((text.data[i] | 0x20) - 'a'));
    bool counting = false;
    for (size_t i = 0; highest > 'z' - 'a' && i < text.size; i++) {
        const char letter = text.data[i];
        if (counting ? !strchr("0123456789,}", letter)
                     : !g_ascii_isalpha(letter) && !strchr("*_~.-[]#{", letter))
            return false;
        counting = letter == '{' || (counting && letter != '}');
    }
    return true;
}

static bool has_lower_case(vf_text text) {
    for (size_t i = 0; i < text.size; i++)
        if (g_ascii_islower(text.data[i]))
            return true;
    return false;
}

/* A word such as "Peptide" is valid residues. It stands out as the only line with lower case. */
static bool starts_with_heading(const vf_column *sequences) {
    const size_t rows = vf_column_rows(sequences);
    const vf_text first = text_cell(rows > 1 ? sequences : NULL, 0);
    if (!has_lower_case(first))
        return false;
    for (size_t row = 1; row < rows; row++)
        if (has_lower_case(vf_get_text(sequences, row)))
            return false;
    g_autofree char *word = g_strndup(first.data, first.size);
    return !g_regex_match_simple("^([ACGTUN.-]+|C.*[FW])$", word, G_REGEX_CASELESS, 0);
}

static vf_table *parse_list(const vf_file *file, vf_error *error) {
    vf_auto(vf_column) sequences = vf_column_new(VF_TEXT);
    vf_auto(vf_column) lines = vf_column_new(VF_INT);
    vf_column_share_file(sequences, file);
    vf_lines at = vf_file_lines(file);
    const size_t most = vf_lines_left(&at);
    vf_column_reserve(sequences, most);
    vf_column_reserve(lines, most);
    while (vf_next_line(&at)) {
        vf_text text = vf_text_trim(at.line);
        if (text.size >= 2 && text.data[0] == '"' && text.data[text.size - 1] == '"')
            text = (vf_text){text.data + 1, text.size - 2};
        if (text.size == 0 || text.data[0] == '#')
            continue;
        if (!is_sequence(text)) {
            vf_error_set(error,
                         "%s:%zu: '%.*s' is not a sequence, and the file is not FASTA, FASTQ or a "
                         "known table; "
                         "for another table, name its columns with the 'columns' setting",
                         vf_file_name(file), at.number, VF_TEXT_BRIEF(text));
            return NULL;
        }
        vf_add_view(sequences, text);
        vf_add_int(lines, (int64_t)at.number);
    }
    if (starts_with_heading(sequences)) {
        const vf_text first = vf_get_text(sequences, 0);
        vf_error_set(error,
                     "%s:%zu: '%.*s' looks like a heading; remove it, or set columns to %s=%.*s",
                     vf_file_name(file), (size_t)vf_get_int(lines, 0), VF_TEXT_BRIEF(first),
                     column_for(sequences), VF_TEXT_BRIEF(first));
        return NULL;
    }
    vf_table *reads = vf_table_new();
    vf_table_set(reads, column_for(sequences), VF_DATA, vf_column_ref(sequences));
    vf_table_set_origin(reads, file, g_steal_pointer(&lines));
    return reads;
}

static vf_table *parse(const vf_file *file, const char *const *columns, GString *notes,
                       vf_error *error) {
    const char marker = fasta_marker(file);
    if (!marker && mapping_recognises(file, columns))
        return mapping_read(file, columns, notes, error);
    if (!marker && vf_file_has_header(file, (const char *const[]){"filename", NULL})) {
        vf_error_set(error, "%s is a sample sheet; give it to the read plugin as 'samples'",
                     vf_file_name(file));
        return NULL;
    }
    g_string_append(notes, marker == '>' ? "FASTA" : marker ? "FASTQ" : "a list of sequences");
    vf_auto(vf_table) reads = marker ? parse_fasta(file, error) : parse_list(file, error);
    return reads && reads_tidy(reads, DIALECTS, notes, error) ? g_steal_pointer(&reads) : NULL;
}

vf_table *reads_parse(const char *path, const char *const *columns, GString *notes,
                      vf_error *error) {
    vf_auto(vf_file) file = vf_file_read(path, error);
    vf_auto(vf_table) reads = file ? parse(file, columns, notes, error) : NULL;
    if (reads && vf_table_rows(reads) == 0) {
        vf_error_set(error, "%s:1: the file holds no reads", vf_file_name(file));
        return NULL;
    }
    return g_steal_pointer(&reads);
}
