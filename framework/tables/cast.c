/* Cells to text and back. */
#include "tables/column.h"
#include "tables/numbers.h"

/* Inside a list, a comma or percent sign of an item is percent-encoded. */
static void format_list(GString *out, vf_list list) {
    for (size_t i = 0; i < list.count; i++) {
        if (i > 0)
            g_string_append_c(out, ',');
        if (list.items->type != VF_TEXT) {
            cell_format(out, list.items, list.first + i);
            continue;
        }
        const vf_text text = vf_get_text(list.items, list.first + i);
        for (size_t at = 0; at < text.size; at++) {
            if (text.data[at] == ',' || text.data[at] == '%')
                g_string_append_printf(out, "%%%02X", text.data[at]);
            else
                g_string_append_c(out, text.data[at]);
        }
    }
}

void cell_format(GString *out, const vf_column *column, size_t row) {
    column = column_resolve(column, &row);
    if (!column_present(column, row))
        return;
    char number[VF_NUMBER_BYTES];
    switch (column->type) {
    case VF_INT:
        g_string_append_len(out, number, int_format(number, column->ints[row]) - number);
        break;
    case VF_FLOAT:
        g_string_append_len(out, number, vf_format_float(number, column->floats[row]) - number);
        break;
    case VF_BOOL:
        g_string_append_c(out, column->bools[row] ? 'T' : 'F');
        break;
    case VF_TEXT:
        g_string_append_len(out, column->texts[row].data, (gssize)column->texts[row].size);
        break;
    default:
        format_list(out, vf_get_list(column, row));
    }
}

static bool parse_cell(vf_column *column, vf_text text);

static bool parse_list(vf_column *column, vf_text rest) {
    for (vf_text item; vf_text_split(&rest, ',', &item);) {
        g_autofree char *plain =
            column->type == VF_TEXT_LIST
                ? g_uri_unescape_segment(item.data, item.data + item.size, NULL)
                : NULL;
        if (!parse_cell(column->items, plain ? vf_text_of(plain) : item))
            return false;
    }
    vf_list_end(column);
    return true;
}

static bool parse_cell(vf_column *column, vf_text text) {
    int64_t whole = 0;
    double number = 0;
    bool truth = false;
    const bool textual = column->type == VF_TEXT || column->type == VF_TEXT_LIST;
    if (column->type == VF_INT && vf_text_to_int(text, &whole))
        vf_add_int(column, whole);
    else if (column->type == VF_FLOAT && vf_text_to_float(text, &number))
        vf_add_float(column, number);
    else if (textual ? text.size == 0 : vf_text_is_missing(text))
        vf_add_null(column);
    else if (type_is_list(column->type))
        return parse_list(column, text);
    else if (column->type == VF_TEXT)
        vf_add_text(column, text);
    else if (column->type == VF_BOOL && vf_text_to_bool(text, &truth))
        vf_add_bool(column, truth);
    else
        return false;
    return true;
}

static vf_column *cast_cells(const vf_column *column, vf_type type, size_t *bad_row) {
    vf_auto(vf_column) cast = vf_column_new(type);
    vf_column_reserve(cast, column->rows);
    g_autoptr(GString) text = g_string_new(NULL);
    const bool to_ints = column->type == VF_TEXT && !column->dictionary && type == VF_INT;
    for (size_t row = 0; row < column->rows; row++) {
        if (to_ints && vf_text_to_int(column->texts[row], &cast->ints[row])) {
            cast->rows++;
            continue;
        }
        if (column->type == VF_INT && type == VF_FLOAT) {
            vf_add_float(cast, vf_get_float(column, row));
            continue;
        }
        if (column->type != VF_TEXT)
            cell_format(g_string_truncate(text, 0), column, row);
        if (!parse_cell(cast, column->type == VF_TEXT ? vf_get_text(column, row)
                                                      : (vf_text){text->str, text->len})) {
            *bad_row = row;
            return NULL;
        }
    }
    return g_steal_pointer(&cast);
}

vf_column *vf_column_cast(const vf_column *column, vf_type type, size_t *bad_row) {
    if (column->type == type)
        return vf_column_ref(column);
    /* A dictionary may hold cells that do not convert, and that no row uses. */
    size_t unused = 0;
    vf_auto(vf_column) values = column->dictionary && column->dictionary->rows < column->rows
                                    ? cast_cells(column->dictionary, type, &unused)
                                    : NULL;
    if (!values)
        return cast_cells(column, type, bad_row);
    return column->codes ? column_take(values, column->code_owner)
                         : vf_column_repeat(values, column->constant, column->rows);
}
