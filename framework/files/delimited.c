/* Delimited text to tables. A record with a quoted cell goes through libcsv; the cells of any
 * other are views of the file. */
#include <csv.h>

#include "files/files.h"
#include "tables/column.h"

enum { HEADER_SEARCH_LINES = 100 };

typedef struct {
    const vf_file *file;
    vf_lines lines;
    char separator;
    bool exact;
    size_t first_line; /* of the current record */
    GArray *cells;     /* vf_text */
    size_t count;
    GStringChunk *unquoted; /* holds the cells of a record that libcsv parsed */
    bool quoted, record_ended;
} parser;

static parser parser_start(const vf_file *file, bool exact) {
    return (parser){.file = file,
                    .lines = vf_file_lines(file),
                    .separator = '\t',
                    .exact = exact,
                    .cells = g_array_new(FALSE, FALSE, sizeof(vf_text)),
                    .unquoted = g_string_chunk_new(4096)};
}

static void parser_clear(parser *in) {
    g_array_unref(in->cells);
    g_string_chunk_free(in->unquoted);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(parser, parser_clear)

static inline vf_text cell_at(const parser *in, size_t index) {
    return g_array_index(in->cells, vf_text, index);
}

static inline void add_cell(parser *in, vf_text cell) {
    if (in->count > VF_MAX_COLUMNS)
        return;
    if (in->count == in->cells->len)
        g_array_set_size(in->cells, in->cells->len + 1);
    const bool padded = cell.size > 0 && (cell.data[0] <= ' ' || cell.data[cell.size - 1] <= ' ');
    g_array_index(in->cells, vf_text, in->count++) =
        padded && !in->exact ? vf_text_trim(cell) : cell;
}

static void on_cell(void *data, size_t size, void *context) {
    parser *in = context;
    add_cell(in, (vf_text){g_string_chunk_insert_len(in->unquoted, size ? data : "", (gssize)size),
                           size});
}

static void on_record_end(int terminator, void *context) {
    (void)terminator;
    ((parser *)context)->record_ended = true;
}

static int is_space(unsigned char c) { return c == ' '; }

static bool has_quoted_cell(vf_text line, char separator) {
    const char *quote = memchr(line.data, '"', line.size);
    for (; quote; quote = memchr(quote + 1, '"', (size_t)(line.data + line.size - quote - 1))) {
        const char *start = quote;
        while (start > line.data && start[-1] == ' ')
            start--;
        if (start == line.data || start[-1] == separator)
            return true;
    }
    return false;
}

static bool split_quoted(parser *in, vf_error *error) {
    struct csv_parser csv;
    csv_init(&csv, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&csv, (unsigned char)in->separator);
    csv_set_space_func(&csv, is_space);
    csv_set_blk_size(&csv, MAX(in->lines.line.size, 1 << 16));
    g_string_chunk_clear(in->unquoted);
    in->record_ended = false;
    const char *start = in->lines.line.data;
    const char *file_end = in->file->text.data + in->file->text.size;
    bool ok = true;
    do {
        const char *from = in->lines.line.data;
        const size_t size = (size_t)((in->lines.rest.data ? in->lines.rest.data : file_end) - from);
        ok = csv_parse(&csv, from, size, on_cell, on_record_end, in) == size &&
             (size_t)(from - start) <= VF_MAX_LINE_BYTES;
    } while (ok && !in->record_ended && vf_next_line(&in->lines));
    ok = ok && csv_fini(&csv, on_cell, on_record_end, in) == 0;
    csv_free(&csv);
    return ok || vf_fail(error, "%s:%zu: a double quote is misplaced or never closed",
                         in->file->name, in->first_line);
}

/* A call of memchr() for each cell costs more than short cells do, so a word's separators are found
 * together. */
static void split_plain(parser *in) {
    const uint64_t ones = UINT64_MAX / 0xFF, lows = 0x7F * ones,
                   separators = (uint8_t)in->separator * ones;
    const char *start = in->lines.line.data, *at = start, *end = start + in->lines.line.size;
    for (; end - at >= 8; at += 8) {
        uint64_t word = 0;
        memcpy(&word, at, sizeof word);
        word = GUINT64_FROM_LE(word) ^ separators;
        for (uint64_t found = ~(((word & lows) + lows) | word | lows); found; found &= found - 1) {
            const char *next = at + __builtin_ctzll(found) / 8;
            add_cell(in, (vf_text){start, (size_t)(next - start)});
            start = next + 1;
        }
    }
    for (; at <= end; at++) {
        if (at == end || *at == in->separator) {
            add_cell(in, (vf_text){start, (size_t)(at - start)});
            start = at + 1;
        }
    }
}

/* Splits the record that starts at the current line. */
static bool split_record(parser *in, vf_error *error) {
    in->count = 0;
    in->first_line = in->lines.number;
    in->quoted = has_quoted_cell(in->lines.line, in->separator);
    if (in->quoted)
        return split_quoted(in, error);
    split_plain(in);
    return true;
}

static const char *known_name(vf_text cell, const char *const *names) {
    if (cell.size > 0 && cell.data[0] == '#')
        cell = vf_text_trim((vf_text){cell.data + 1, cell.size - 1});
    for (; names && *names; names++) {
        size_t same = 0;
        for (const char *name = *names; same < cell.size && name[same]; same++)
            if (g_ascii_tolower(cell.data[same]) != g_ascii_tolower(name[same]) &&
                !(cell.data[same] == ' ' && name[same] == '_'))
                break;
        if (same == cell.size && same == strlen(*names))
            return *names;
    }
    return NULL;
}

/* Leaves the header in the parser, with the separator that yields the most known names. */
static bool find_header(parser *in, const char *const *names) {
    while (in->lines.number < HEADER_SEARCH_LINES && vf_next_line(&in->lines)) {
        const vf_lines here = in->lines;
        vf_error ignored;
        size_t most = 0;
        char best = '\0';
        for (const char *separator = "\t,;"; *separator; separator++) {
            in->separator = *separator;
            const bool split = split_record(in, &ignored);
            size_t known = 0;
            for (size_t i = 0; split && i < in->count; i++)
                known += known_name(cell_at(in, i), names) != NULL;
            if (known > most || (split && !names && in->count > most)) {
                most = names ? known : in->count;
                best = *separator;
            }
            in->lines = here;
        }
        in->separator = best;
        if (best)
            return split_record(in, &ignored);
    }
    return false;
}

bool vf_file_has_header(const vf_file *file, const char *const *names) {
    g_auto(parser) in = parser_start(file, false);
    return find_header(&in, names);
}

static bool add_columns(const parser *in, const char *const *names, vf_table *table,
                        GPtrArray *columns, vf_error *error) {
    if (in->count > VF_MAX_COLUMNS)
        return vf_fail(error, "%s:%zu: there are more columns than the limit of %u", in->file->name,
                       in->first_line, VF_MAX_COLUMNS);
    for (size_t i = 0; i < in->count; i++) {
        const vf_text cell = in->exact ? tsv_unguard(cell_at(in, i)) : cell_at(in, i);
        const char *known = known_name(cell, names);
        g_autofree char *name =
            known ? g_strdup(known)
            : cell.size == 0
                ? g_strdup_printf("column_%zu", i + 1)
                : g_strdup_printf("%s%.*s", cell.data[0] == '.' ? "X" : "", VF_TEXT_ARGS(cell));
        if (vf_table_find(table, name))
            return vf_fail(error, "%s:%zu: there are two columns named '%s'", in->file->name,
                           in->first_line, name);
        g_ptr_array_add(columns, vf_table_add(table, name, VF_TEXT));
        vf_column_share_file(columns->pdata[i], in->file);
    }
    return true;
}

static size_t count_filled(const parser *in) {
    size_t filled = in->count;
    while (filled > 0 && cell_at(in, filled - 1).size == 0)
        filled--;
    return filled;
}

static bool is_number(vf_text cell) {
    int64_t unused = 0;
    return vf_text_to_int(cell, &unused);
}

/* R's write.table() starts each row with its number, and gives that column no name. This tells it
 * from a ragged row, and from rows that end in a separator. */
static bool has_row_numbers(const parser *header) {
    g_auto(parser) in = parser_start(header->file, false);
    in.lines = header->lines;
    in.separator = header->separator;
    size_t rows = 0;
    bool last_used = false;
    for (vf_error ignored; vf_next_line(&in.lines);) {
        if (in.lines.line.size == 0)
            continue;
        if (!split_record(&in, &ignored) || in.count != header->count + 1 ||
            !is_number(cell_at(&in, 0)))
            return false;
        last_used |= count_filled(&in) == in.count || in.lines.line.data[0] == '"';
        rows++;
    }
    return rows > 1 && last_used;
}

/* Files that were joined end to end have their headers among the rows. */
static bool repeats_header(const parser *in, const vf_table *table, size_t width) {
    for (size_t i = 0; i < width; i++)
        if (!known_name(cell_at(in, i), (const char *const[]){vf_table_name(table, i), NULL}))
            return false;
    return true;
}

static bool add_rows(parser *in, const vf_table *table, const GPtrArray *columns, vf_column *lines,
                     vf_error *error) {
    /* A row takes a line, and a byte for each cell. */
    const size_t most = MIN(vf_lines_left(&in->lines), in->lines.rest.size / columns->len + 1);
    for (guint i = 0; i <= columns->len; i++)
        vf_column_reserve(i < columns->len ? columns->pdata[i] : lines, most);
    while (vf_next_line(&in->lines)) {
        if (!split_record(in, error))
            return false;
        const size_t filled = count_filled(in);
        if (filled == 0 && !in->exact)
            continue;
        if (in->count < columns->len || filled > columns->len)
            return vf_fail(error, "%s:%zu: the row has %zu cells, but the header has %u",
                           in->file->name, in->first_line, in->count, columns->len);
        if (!in->exact && repeats_header(in, table, filled))
            return vf_fail(error, "%s:%zu: the header is repeated here; remove this line",
                           in->file->name, in->first_line);
        for (guint i = 0; i < columns->len; i++) {
            const vf_text cell = in->exact ? tsv_unguard(cell_at(in, i)) : cell_at(in, i);
            vf_column *column = columns->pdata[i];
            if (cell.size == 0)
                vf_add_null(column);
            else if (in->quoted)
                vf_add_text(column, cell);
            else
                column->texts[column->rows++] = cell;
        }
        vf_add_int(lines, (int64_t)in->first_line);
    }
    return true;
}

/* A separator at the end of every line makes a column with neither name nor values. */
static void drop_blank_columns(vf_table *table, size_t named) {
    for (size_t i = vf_table_width(table); i-- > named;) {
        size_t row = 0;
        while (row < vf_table_rows(table) && vf_is_null(vf_table_column(table, i), row))
            row++;
        if (row == vf_table_rows(table))
            vf_table_remove(table, vf_table_name(table, i));
    }
}

static vf_table *parse_table(parser *in, const char *const *names, vf_error *error) {
    vf_auto(vf_table) table = vf_table_new();
    vf_auto(vf_column) lines = vf_column_new(VF_INT);
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    if (!in->exact && has_row_numbers(in)) {
        g_array_prepend_vals(in->cells, &(vf_text){"", 0}, 1);
        in->count++;
    }
    const size_t named = in->exact ? in->count : count_filled(in);
    if (!add_columns(in, names, table, columns, error) ||
        !add_rows(in, table, columns, lines, error))
        return NULL;
    drop_blank_columns(table, MAX(named, 1));
    vf_table_set_origin(table, in->file, g_steal_pointer(&lines));
    return g_steal_pointer(&table);
}

vf_table *vf_file_table(const vf_file *file, const char *const *names, vf_error *error) {
    g_auto(parser) in = parser_start(file, false);
    if (find_header(&in, names))
        return parse_table(&in, names, error);
    g_autofree char *wanted = names ? g_strjoinv(", ", (char **)names) : g_strdup("any name");
    vf_error_set(error, "%s:1: found no header with one of these columns: %s", file->name, wanted);
    return NULL;
}

vf_table *file_exact_table(const vf_file *file, vf_error *error) {
    g_auto(parser) in = parser_start(file, true);
    if (!vf_next_line(&in.lines)) {
        vf_error_set(error, "%s:1: the file is empty", file->name);
        return NULL;
    }
    return split_record(&in, error) ? parse_table(&in, NULL, error) : NULL;
}
