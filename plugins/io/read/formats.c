#include "io/read/formats.h"

#include "lib/bases.h"
#include "lib/columns.h"
#include "lib/fasta.h"

static const char *const SEQUENCE_COLUMNS[] = {"sequence", "junction", "junction_aa", NULL};

static const char *const AIRR_COLUMNS[] = {
    "sequence", "junction", "junction_aa", "sequence_id", "v_call",          "d_call",
    "j_call",   "c_call",   "locus",       "clone_id",    "duplicate_count", "productive",
    "v_mismatches", "sample_id", NULL};

static bool has_lower_case(vf_text text) {
    uint8_t highest = 0;
    for (size_t i = 0; i < text.size; i++)
        highest = MAX(highest, (uint8_t)text.data[i]);
    return highest >= 'a';
}

/* Turns NA and the like into missing values and, for sequences, lower case into upper. */
static void tidy_column(vf_table *reads, const char *name, bool upper_case) {
    const vf_column *column = text_column(reads, name);
    if (!column)
        return;
    vf_column *tidy = vf_column_new(VF_TEXT);
    vf_column_share(tidy, column);
    vf_column_reserve(tidy, vf_column_rows(column));
    for (size_t row = 0; row < vf_column_rows(column); row++) {
        const vf_text text = vf_get_text(column, row);
        if (vf_text_is_missing(text)) {
            vf_add_null(tidy);
        } else if (upper_case && has_lower_case(text)) {
            char *upper = vf_add_blank(tidy, text.size);
            for (size_t i = 0; i < text.size; i++)
                upper[i] = g_ascii_toupper(text.data[i]);
        } else {
            vf_add_view(tidy, text);
        }
    }
    vf_table_set(reads, name, VF_DATA, tidy);
}

static bool set_type(vf_table *reads, const char *name, vf_type type, vf_error *error) {
    vf_column *typed = NULL;
    if (!optional_column(reads, name, type, &typed, error))
        return false;
    if (typed)
        vf_table_set(reads, name, VF_DATA, typed);
    for (size_t row = 0; typed && type == VF_INT && row < vf_column_rows(typed); row++) {
        char place[1024];
        if (vf_get_int(typed, row) < 0)
            return vf_fail(error, "%s: %s is negative",
                           vf_table_locate(reads, row, place, sizeof place), name);
    }
    return true;
}

static bool standardise(vf_table *reads, vf_error *error) {
    static const char *const names[] = {"v_call", "d_call", "j_call", "c_call", "locus", "clone_id"};
    for (size_t i = 0; SEQUENCE_COLUMNS[i]; i++)
        tidy_column(reads, SEQUENCE_COLUMNS[i], true);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        tidy_column(reads, names[i], false);
    return set_type(reads, "duplicate_count", VF_INT, error) &&
           set_type(reads, "v_mismatches", VF_INT, error) &&
           set_type(reads, "productive", VF_BOOL, error);
}

static bool is_sequence(vf_text text) {
    for (size_t i = 0; i < text.size; i++)
        if (!g_ascii_isalpha(text.data[i]) && !strchr("*_~.-[]#{,}0123456789", text.data[i]))
            return false;
    return true;
}

/* Nucleotides, if nine in ten of the letters that open the file are bases. */
static const char *column_for(const vf_column *sequences) {
    size_t letters = 0, bases = 0;
    for (size_t row = 0; row < vf_column_rows(sequences) && letters < 100000; row++) {
        const vf_text text = vf_get_text(sequences, row);
        for (size_t i = 0; i < text.size; i++) {
            letters += g_ascii_isalpha(text.data[i]) != 0;
            bases += base_code(text.data[i]) < 4 || g_ascii_toupper(text.data[i]) == 'N';
        }
    }
    return 10 * bases >= 9 * letters ? "sequence" : "junction_aa";
}

static vf_table *parse_fasta(const vf_file *file, vf_error *error) {
    vf_auto(vf_table) records = fasta_table(file, error);
    if (!records)
        return NULL;
    const vf_column *sequences = vf_table_find(records, "sequence");
    vf_table *reads = vf_table_new();
    vf_table_set(reads, "sequence_id", VF_DATA, vf_column_ref(vf_table_find(records, "header")));
    vf_table_set(reads, column_for(sequences), VF_DATA, vf_column_ref(sequences));
    vf_table_set_origin(reads, file, vf_column_ref(vf_table_find(records, ".line")));
    return reads;
}

static vf_table *parse_list(const vf_file *file, vf_error *error) {
    vf_auto(vf_column) sequences = vf_column_new(VF_TEXT);
    vf_auto(vf_column) lines = vf_column_new(VF_INT);
    vf_column_share_file(sequences, file);
    for (vf_lines at = vf_file_lines(file); vf_next_line(&at);) {
        const vf_text text = vf_text_trim(at.line);
        if (text.size == 0 || text.data[0] == '#')
            continue;
        if (!is_sequence(text)) {
            vf_error_set(error,
                         "%s:%zu: '%.*s' is not a sequence, and the file is not FASTA, FASTQ or a "
                         "table with a sequence, junction or junction_aa column",
                         vf_file_name(file), at.number, VF_TEXT_BRIEF(text));
            return NULL;
        }
        vf_add_view(sequences, text);
        vf_add_int(lines, (int64_t)at.number);
    }
    vf_table *reads = vf_table_new();
    vf_table_set(reads, column_for(sequences), VF_DATA, vf_column_ref(sequences));
    vf_table_set_origin(reads, file, g_steal_pointer(&lines));
    return reads;
}

static vf_table *parse(const vf_file *file, GString *notes, vf_error *error) {
    const char marker = fasta_marker(file);
    if (marker) {
        g_string_append(notes, marker == '>' ? "FASTA" : "FASTQ");
        return parse_fasta(file, error);
    }
    if (vf_file_has_header(file, SEQUENCE_COLUMNS) ||
        vf_file_has_header(file, (const char *const[]){"v_call", NULL})) {
        g_string_append(notes, "AIRR");
        return vf_file_table(file, AIRR_COLUMNS, error);
    }
    if (vf_file_has_header(file, (const char *const[]){"filename", NULL})) {
        vf_error_set(error, "%s is a sample sheet; give it to the read plugin as 'samples'",
                     vf_file_name(file));
        return NULL;
    }
    g_string_append(notes, "a list of sequences");
    return parse_list(file, error);
}

vf_table *reads_parse(const char *path, GString *notes, vf_error *error) {
    vf_auto(vf_file) file = vf_file_read(path, error);
    vf_auto(vf_table) reads = file ? parse(file, notes, error) : NULL;
    if (reads && vf_table_rows(reads) == 0) {
        vf_error_set(error, "%s:1: the file holds no reads", vf_file_name(file));
        return NULL;
    }
    return reads && standardise(reads, error) ? g_steal_pointer(&reads) : NULL;
}
