#include "lib/fasta.h"

#include <glib.h>

/* Moves to the next line with something on it, trimmed. */
static bool next_filled(vf_lines *at) {
    while (vf_next_line(at)) {
        at->line = vf_text_trim(at->line);
        if (at->line.size > 0)
            return true;
    }
    return false;
}

static bool is_comment(vf_text line) { return line.data[0] == ';' || line.data[0] == '#'; }

static bool first_record(vf_lines *at) {
    while (next_filled(at))
        if (!is_comment(at->line))
            return true;
    return false;
}

char fasta_marker(const vf_file *file) {
    vf_lines at = vf_file_lines(file);
    return first_record(&at) && strchr(">@", at.line.data[0]) ? at.line.data[0] : '\0';
}

/* Adds the lines up to one that starts with `stop`. False if the file ended first. */
static bool add_sequence(vf_lines *at, char stop, vf_column *sequences, GString *wrapped) {
    vf_text only = {0};
    size_t lines = 0;
    bool more = false;
    while ((more = next_filled(at)) && at->line.data[0] != stop) {
        if (is_comment(at->line))
            continue;
        if (++lines == 1) {
            only = at->line;
            continue;
        }
        if (lines == 2)
            g_string_append_len(g_string_truncate(wrapped, 0), only.data, (gssize)only.size);
        g_string_append_len(wrapped, at->line.data, (gssize)at->line.size);
    }
    if (lines > 1)
        vf_add_text(sequences, (vf_text){wrapped->str, wrapped->len});
    else
        vf_add_view(sequences, only);
    return more;
}

static bool skip_qualities(vf_lines *at, size_t wanted) {
    size_t found = 0;
    while (found < wanted && next_filled(at))
        found += at->line.size;
    return found == wanted;
}

vf_table *fasta_table(const vf_file *file, vf_error *error) {
    const char marker = fasta_marker(file) == '@' ? '@' : '>';
    vf_auto(vf_table) table = vf_table_new();
    vf_auto(vf_column) lines = vf_column_new(VF_INT);
    vf_column *headers = vf_table_add(table, "header", VF_TEXT);
    vf_column *sequences = vf_table_add(table, "sequence", VF_TEXT);
    vf_column_share_file(headers, file);
    vf_column_share_file(sequences, file);
    g_autoptr(GString) wrapped = g_string_new(NULL);
    vf_lines at = vf_file_lines(file);
    for (bool more = first_record(&at); more;) {
        const size_t line = at.number;
        if (at.line.data[0] != marker) {
            vf_error_set(error, "%s:%zu: a record must start with '%c'", vf_file_name(file), line,
                         marker);
            return NULL;
        }
        vf_add_int(lines, (int64_t)line);
        vf_add_view(headers, vf_text_trim((vf_text){at.line.data + 1, at.line.size - 1}));
        more = add_sequence(&at, marker == '@' ? '+' : '>', sequences, wrapped);
        if (marker == '>')
            continue;
        if (!more || !skip_qualities(&at, vf_get_text(sequences, vf_column_rows(lines) - 1).size)) {
            vf_error_set(error, "%s:%zu: this FASTQ record does not have a quality for each base",
                         vf_file_name(file), line);
            return NULL;
        }
        more = next_filled(&at);
    }
    vf_table_set_origin(table, file, g_steal_pointer(&lines));
    return g_steal_pointer(&table);
}
