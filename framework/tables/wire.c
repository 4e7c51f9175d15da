/* Tables as bytes, to pass between the ranks of one run. Not a storage format. */
#include "tables/column.h"
#include "tables/table.h"

typedef enum { LAYOUT_PLAIN, LAYOUT_CONSTANT, LAYOUT_CODED } layout;

void wire_put_size(GString *out, size_t value) {
    g_string_append_len(out, (const char *)&value, sizeof value);
}

void wire_put_text(GString *out, vf_text text) {
    const size_t start = out->len, room = out->allocated_len;
    g_string_set_size(out, start + sizeof text.size + text.size);
    if (out->allocated_len > room)
        vf_advise_huge_pages(out->str, out->allocated_len);
    char *cell = mempcpy(out->str + start, &text.size, sizeof text.size);
    if (text.size > 0)
        memcpy(cell, text.data, text.size);
}

size_t wire_get_size(GBytes *bytes, size_t *offset) {
    size_t value = 0;
    memcpy(&value, (const char *)g_bytes_get_data(bytes, NULL) + *offset, sizeof value);
    *offset += sizeof value;
    return value;
}

vf_text wire_get_text(GBytes *bytes, size_t *offset) {
    const size_t size = wire_get_size(bytes, offset);
    const vf_text text = {(const char *)g_bytes_get_data(bytes, NULL) + *offset, size};
    *offset += size;
    return text;
}

static void encode_plain(GString *out, const vf_column *column) {
    wire_put_size(out, column->type);
    wire_put_size(out, column->rows);
    wire_put_text(out, (vf_text){(const char *)column->validity,
                                 column->validity ? column->rows / 8 + 1 : 0});
    if (column->type != VF_TEXT)
        wire_put_text(out, (vf_text){(const char *)column->bytes,
                                     column->rows * type_cell_size(column->type)});
    for (size_t row = 0; column->type == VF_TEXT && row < column->rows; row++)
        wire_put_text(out, column->texts[row]);
    if (column->items)
        encode_plain(out, column->items);
}

static vf_column *decode_plain(GBytes *bytes, size_t *offset) {
    vf_column *column = vf_column_new((vf_type)wire_get_size(bytes, offset));
    const size_t rows = wire_get_size(bytes, offset);
    vf_column_reserve(column, rows);
    const vf_text validity = wire_get_text(bytes, offset);
    column->validity = g_memdup2(validity.data, validity.size);
    if (column->type == VF_TEXT) {
        column_keep(column, bytes);
        for (size_t row = 0; row < rows; row++)
            vf_add_view(column, wire_get_text(bytes, offset));
        return column;
    }
    const vf_text cells = wire_get_text(bytes, offset);
    if (cells.size > 0)
        memcpy(column->bytes, cells.data, cells.size);
    column->rows = rows;
    if (column->items) {
        vf_column_unref(column->items);
        column->items = decode_plain(bytes, offset);
    }
    return column;
}

static void encode_column(GString *out, const vf_column *column) {
    if (!column->dictionary) {
        wire_put_size(out, LAYOUT_PLAIN);
        encode_plain(out, column);
        return;
    }
    if (column->codes && column->dictionary->rows <= column->rows) {
        wire_put_size(out, LAYOUT_CODED);
        encode_plain(out, column->dictionary);
        wire_put_text(out, (vf_text){(const char *)column->codes, column->rows * sizeof(uint32_t)});
        return;
    }
    /* Send only the cells in use of a larger dictionary. */
    vf_auto(vf_column) used = vf_column_new(column->type);
    for (size_t row = 0; row < (column->codes ? column->rows : 1); row++)
        vf_add_cell(used, column, row);
    wire_put_size(out, column->codes ? LAYOUT_PLAIN : LAYOUT_CONSTANT);
    encode_plain(out, used);
}

static vf_column *decode_column(GBytes *bytes, size_t *offset, size_t rows) {
    const layout form = (layout)wire_get_size(bytes, offset);
    vf_auto(vf_column) values = decode_plain(bytes, offset);
    if (form == LAYOUT_PLAIN)
        return vf_column_ref(values);
    if (form == LAYOUT_CONSTANT)
        return vf_column_repeat(values, 0, rows);
    const vf_text codes = wire_get_text(bytes, offset);
    g_autoptr(GBytes) aligned = g_bytes_new(codes.data, codes.size);
    return column_take(values, aligned);
}

void table_encode(GString *out, const vf_table *table) {
    wire_put_size(out, vf_table_width(table));
    wire_put_size(out, vf_table_rows(table));
    for (size_t i = 0; i < vf_table_width(table); i++) {
        const char *name = vf_table_name(table, i);
        wire_put_text(out, (vf_text){name, strlen(name) + 1});
        wire_put_size(out, vf_table_role(table, i));
        encode_column(out, vf_table_column(table, i));
    }
}

vf_table *table_decode(GBytes *bytes, size_t *offset) {
    vf_table *table = vf_table_new();
    const size_t width = wire_get_size(bytes, offset);
    const size_t rows = wire_get_size(bytes, offset);
    for (size_t i = 0; i < width; i++) {
        const char *name = wire_get_text(bytes, offset).data;
        const vf_role role = (vf_role)wire_get_size(bytes, offset);
        vf_table_set(table, name, role, decode_column(bytes, offset, rows));
    }
    return table;
}
