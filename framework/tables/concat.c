/* Joining tables end to end. */
#include "tables/column.h"
#include "tables/table.h"

static vf_type common_type(const vf_column *const *parts, size_t count) {
    const vf_column *first = NULL;
    vf_type type = VF_TEXT;
    for (size_t i = 0; i < count; i++) {
        if (!parts[i])
            continue;
        if (!first) {
            first = parts[i];
            type = first->type;
        } else if (parts[i]->type != type) {
            type = type <= VF_FLOAT && parts[i]->type <= VF_FLOAT ? VF_FLOAT : VF_TEXT;
        }
    }
    return type;
}

static bool share_dictionary(const vf_column *const *parts, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!parts[i] || !parts[i]->dictionary || parts[i]->dictionary != parts[0]->dictionary)
            return false;
    return true;
}

static vf_column *concat_codes(const vf_column *const *parts, size_t count, size_t total) {
    uint32_t *codes = g_new(uint32_t, total);
    size_t filled = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t row = 0; row < parts[i]->rows; row++)
            codes[filled++] = parts[i]->codes ? parts[i]->codes[row] : parts[i]->constant;
    g_autoptr(GBytes) owned = g_bytes_new_take(codes, total * sizeof *codes);
    return column_take(parts[0]->dictionary, owned);
}

static void append(vf_column *joined, const vf_column *part) {
    vf_column_share(joined, part);
    if (!part->dictionary && !part->validity && !type_is_list(part->type) && part->rows > 0) {
        const size_t size = type_cell_size(part->type);
        memcpy(joined->bytes + joined->rows * size, part->bytes, part->rows * size);
        joined->rows += part->rows;
        return;
    }
    for (size_t row = 0; row < part->rows; row++) {
        if (part->type == VF_TEXT && !vf_is_null(part, row))
            vf_add_view(joined, vf_get_text(part, row));
        else
            vf_add_cell(joined, part, row);
    }
}

vf_column *column_concat(const vf_column *const *parts, const size_t *rows, size_t count) {
    if (count == 1 && parts[0])
        return vf_column_ref(parts[0]);
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += rows[i];
    if (count > 0 && share_dictionary(parts, count))
        return concat_codes(parts, count, total);
    vf_column *joined = vf_column_new(common_type(parts, count));
    vf_column_reserve(joined, total);
    for (size_t i = 0; i < count; i++) {
        size_t unused = 0;
        vf_auto(vf_column) part = parts[i] ? vf_column_cast(parts[i], joined->type, &unused) : NULL;
        if (part)
            append(joined, part);
        for (size_t row = 0; !part && row < rows[i]; row++)
            vf_add_null(joined);
    }
    return joined;
}

vf_table *table_union_schema(const vf_table *const *tables, size_t count) {
    vf_table *schema = vf_table_new();
    for (size_t t = 0; t < count; t++) {
        for (size_t i = 0; i < vf_table_width(tables[t]); i++) {
            const char *name = vf_table_name(tables[t], i);
            const vf_column *parts[] = {vf_table_find(schema, name), vf_table_column(tables[t], i)};
            if (!parts[0] || parts[0]->type != parts[1]->type)
                vf_table_set(schema, name, vf_table_role(tables[t], i),
                             vf_column_new(common_type(parts, 2)));
        }
    }
    return schema;
}

vf_table *vf_table_concat(const vf_table *const *tables, size_t count) {
    vf_auto(vf_table) schema = table_union_schema(tables, count);
    vf_table *joined = vf_table_new();
    g_autofree const vf_column **parts = g_new(const vf_column *, count);
    g_autofree size_t *rows = g_new(size_t, count);
    for (size_t i = 0; i < vf_table_width(schema); i++) {
        const char *name = vf_table_name(schema, i);
        for (size_t t = 0; t < count; t++) {
            parts[t] = vf_table_find(tables[t], name);
            rows[t] = vf_table_rows(tables[t]);
        }
        vf_table_set(joined, name, vf_table_role(schema, i), column_concat(parts, rows, count));
    }
    return joined;
}
