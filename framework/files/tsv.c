/* Tables as TSV. Threads format chunks of rows, which are then written in order. */
#include "files/files.h"
#include "parallel/pool.h"
#include "tables/column.h"
#include "tables/numbers.h"
#include "tables/table.h"

enum { CHUNK_ROWS = 2048, CHUNKS_PER_WORKER = 8 };

/* Text that a spreadsheet would run as a formula gets an apostrophe in front. So does such text
 * behind apostrophes of its own, which makes the guard reversible. */
bool needs_guard(vf_text text) {
    while (text.size > 0 && text.data[0] == '\'')
        text = (vf_text){text.data + 1, text.size - 1};
    if (text.size < 2 || text.data[0] > '@')
        return false;
    double number = 0;
    return strchr("=+-@\t\r", text.data[0]) && !vf_text_to_float(text, &number);
}

static bool needs_quotes(vf_text text) {
    uint8_t lowest = UINT8_MAX;
    for (size_t i = 0; i < text.size; i++)
        lowest = MIN(lowest, (uint8_t)text.data[i]);
    if (lowest > '"')
        return false;
    return lowest < ' ' || memchr(text.data, '"', text.size) || text.data[0] == ' ' ||
           text.data[text.size - 1] == ' ';
}

static void put_text(GString *out, vf_text text) {
    const bool quoted = needs_quotes(text);
    if (quoted)
        g_string_append_c(out, '"');
    if (needs_guard(text))
        g_string_append_c(out, '\'');
    if (!quoted) {
        g_string_append_len(out, text.data, (gssize)text.size);
        return;
    }
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, text.data[i]);
    }
    g_string_append_c(out, '"');
}

static void put_cell(GString *out, const vf_column *column, size_t row) {
    column = column_resolve(column, &row);
    if (column->type == VF_TEXT) {
        put_text(out, column->texts[row]);
    } else if (column->type == VF_TEXT_LIST) {
        g_autoptr(GString) list = g_string_new(NULL);
        cell_format(list, column, row);
        put_text(out, (vf_text){list->str, list->len});
    } else {
        cell_format(out, column, row);
    }
}

typedef struct {
    const vf_column **columns; /* NULL where this group lacks one */
    size_t width, rows, first_chunk;
    GString **buffers;
} batch;

static void format_carefully(GString *out, const batch *work, vf_range range) {
    for (size_t row = range.begin; row < range.end; row++) {
        for (size_t i = 0; i < work->width; i++) {
            if (work->columns[i])
                put_cell(out, work->columns[i], row);
            g_string_append_c(out, i + 1 < work->width ? '\t' : '\n');
        }
    }
}

/* A column, resolved once for a chunk. */
typedef struct {
    vf_type type;
    const vf_column *plain;
    const uint32_t *codes;
    size_t first, step; /* row i is cell first + i * step, or that place in `codes` */
} lane;

static lane lane_of(const vf_column *column) {
    static uint8_t none;
    static const vf_column absent = {.type = VF_BOOL, .validity = &none};
    if (!column)
        return (lane){VF_BOOL, &absent};
    const bool constant = column->dictionary && !column->codes;
    return (lane){column->type, column->dictionary ? column->dictionary : column, column->codes,
                  constant ? column->constant : 0, !constant};
}

/* Returns the end of the text, with at least `size` bytes free after it. */
static inline char *make_room(GString *out, const char *end, size_t size) {
    const size_t used = (size_t)(end - out->str);
    if (used + size >= out->allocated_len)
        g_string_set_size(out, used + size);
    return out->str + used;
}

/* Spares short text the call, and the choice among many sizes, of memcpy(). */
static inline char *copy_text(char *to, vf_text text) {
    if (text.size < 8 || text.size > 32)
        return mempcpy(to, text.data, text.size);
    const size_t last = text.size - 8;
    for (size_t at = 0; at < 32; at += 8)
        memcpy(to + MIN(at, last), text.data + MIN(at, last), 8);
    return to + text.size;
}

/* Copies text as it is, and then checks the whole chunk at once: if the separators are its only
 * bytes up to '"', no cell needed quotes. */
static bool format_quickly(GString *out, const batch *work, vf_range range) {
    const size_t width = work->width, slack = width * (VF_NUMBER_BYTES + 1);
    g_autofree lane *lanes = g_new(lane, width);
    for (size_t i = 0; i < width; i++)
        lanes[i] = lane_of(work->columns[i]);
    char *end = out->str;
    bool plain = true;
    for (size_t row = range.begin; row < range.end; row++) {
        end = make_room(out, end, slack);
        for (const lane *own = lanes; own < lanes + width; own++, *end++ = '\t') {
            const vf_column *column = own->plain;
            const size_t at = own->codes ? own->codes[row] : own->first + row * own->step;
            if (own->type == VF_TEXT) {
                const vf_text text = column->texts[at];
                plain &= text.size == 0 || text.data[0] > '@' || !needs_guard(text);
                end = copy_text(make_room(out, end, text.size + slack), text);
            } else if (!column_present(column, at)) {
                continue;
            } else if (own->type == VF_INT) {
                end = int_format(end, column->ints[at]);
            } else if (own->type == VF_FLOAT) {
                end = vf_format_float(end, column->floats[at]);
            } else if (own->type == VF_BOOL) {
                *end++ = "FT"[column->bools[at]];
            } else {
                out->len = (size_t)(end - out->str);
                put_cell(out, column, at);
                end = make_room(out, out->str + out->len, slack);
            }
        }
        end[-1] = '\n';
    }
    out->len = (size_t)(end - out->str);
    return plain &&
           count_bytes((vf_text){out->str, out->len}, 0, '"') == (range.end - range.begin) * width;
}

static void format_chunk(void *context, vf_item item) {
    const batch *work = context;
    /* A local copy, since the buffers' headers may share a cache line. */
    GString out = *work->buffers[item.index];
    const vf_range range = vf_chunk(work->rows, CHUNK_ROWS, work->first_chunk + item.index);
    if (work->width == 0 || !format_quickly(&out, work, range))
        format_carefully(g_string_truncate(&out, 0), work, range);
    *work->buffers[item.index] = out;
}

static void write_group(FILE *stream, batch *work, size_t buffers) {
    const size_t chunks = vf_chunks(work->rows, CHUNK_ROWS);
    for (size_t first = 0; first < chunks && !ferror(stream); first += buffers) {
        const size_t count = MIN(buffers, chunks - first);
        work->first_chunk = first;
        pool_for(count, format_chunk, work);
        for (size_t i = 0; i < count; i++)
            fwrite(work->buffers[i]->str, 1, work->buffers[i]->len, stream);
    }
}

static void free_buffer(void *buffer) { g_string_free(buffer, TRUE); }

void tsv_write(FILE *stream, const vf_table *schema, const vf_table *const *groups, size_t count) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GString) header = g_string_new(NULL);
    for (size_t i = 0; i < vf_table_width(schema); i++) {
        const char *name = vf_table_name(schema, i);
        if (column_name_is_hidden(name))
            continue;
        if (names->len > 0)
            g_string_append_c(header, '\t');
        put_text(header, vf_text_of(name));
        g_ptr_array_add(names, (void *)name);
    }
    g_string_append_c(header, '\n');
    fwrite(header->str, 1, header->len, stream);

    g_autoptr(GPtrArray) buffers = g_ptr_array_new_with_free_func(free_buffer);
    while (buffers->len < (pool_workers() > 1 ? pool_workers() * CHUNKS_PER_WORKER : 1))
        g_ptr_array_add(buffers, g_string_new(NULL));
    g_autofree const vf_column **columns = g_new(const vf_column *, names->len);
    for (size_t group = 0; group < count; group++) {
        for (guint i = 0; i < names->len; i++)
            columns[i] = vf_table_find(groups[group], names->pdata[i]);
        batch work = {columns, names->len, vf_table_rows(groups[group]), 0,
                      (GString **)buffers->pdata};
        write_group(stream, &work, buffers->len);
    }
}
