/* Tables: named columns with roles. */
#include "tables/table.h"

#include "tables/column.h"

typedef struct {
    char *name;
    vf_role role;
    vf_column *column;
} field;

struct vf_table {
    gatomicrefcount references;
    GArray *fields;
};

static field *field_at(const vf_table *table, size_t index) {
    return &g_array_index(table->fields, field, index);
}

static void clear_field(void *item) {
    field *gone = item;
    g_free(gone->name);
    vf_column_unref(gone->column);
}

static field *find_field(const vf_table *table, const char *name) {
    for (size_t i = 0; i < table->fields->len; i++)
        if (strcmp(field_at(table, i)->name, name) == 0)
            return field_at(table, i);
    return NULL;
}

vf_table *vf_table_new(void) {
    vf_table *table = g_new(vf_table, 1);
    g_atomic_ref_count_init(&table->references);
    table->fields = g_array_new(FALSE, FALSE, sizeof(field));
    g_array_set_clear_func(table->fields, clear_field);
    return table;
}

vf_table *vf_table_ref(const vf_table *table) {
    vf_table *shared = (vf_table *)table;
    g_atomic_ref_count_inc(&shared->references);
    return shared;
}

void vf_table_unref(vf_table *table) {
    if (!table || !g_atomic_ref_count_dec(&table->references))
        return;
    g_array_unref(table->fields);
    g_free(table);
}

static void release_table(void *table) { vf_table_unref(table); }

GPtrArray *table_array_new(void) { return g_ptr_array_new_with_free_func(release_table); }

void vf_table_set(vf_table *table, const char *name, vf_role role, vf_column *column) {
    const field added = {g_strdup(name), role, column};
    field *old = find_field(table, name);
    if (old) {
        clear_field(old);
        *old = added;
    } else {
        g_array_append_val(table->fields, added);
    }
}

vf_column *vf_table_add(vf_table *table, const char *name, vf_type type) {
    vf_column *column = vf_column_new(type);
    vf_table_set(table, name, VF_DATA, column);
    return column;
}

void vf_table_set_int(vf_table *table, const char *name, vf_role role, int64_t value) {
    vf_auto(vf_column) cell = vf_column_new(VF_INT);
    vf_add_int(cell, value);
    vf_table_set(table, name, role, vf_column_repeat(cell, 0, vf_table_rows(table)));
}

void vf_table_set_text(vf_table *table, const char *name, vf_role role, vf_text value) {
    vf_auto(vf_column) cell = vf_column_new(VF_TEXT);
    vf_add_text(cell, value);
    vf_table_set(table, name, role, vf_column_repeat(cell, 0, vf_table_rows(table)));
}

vf_table *table_group_keys(const vf_table *table, size_t row) {
    vf_table *keys = vf_table_new();
    for (size_t i = 0; i < vf_table_width(table); i++) {
        const field *source = field_at(table, i);
        if (source->role == VF_DATA)
            continue;
        vf_column *cell = vf_column_new(source->column->type);
        vf_add_cell(cell, source->column, row);
        vf_table_set(keys, source->name, source->role, cell);
    }
    return keys;
}

void vf_table_set_group(vf_table *table, const vf_table *source, size_t row) {
    vf_auto(vf_table) keys = table_group_keys(source, row);
    const size_t rows = vf_table_rows(table);
    for (size_t i = 0; i < vf_table_width(keys); i++) {
        const field *key = field_at(keys, i);
        vf_table_set(table, key->name, key->role, vf_column_repeat(key->column, 0, rows));
    }
}

void vf_table_remove(vf_table *table, const char *name) {
    const field *gone = find_field(table, name);
    if (gone)
        g_array_remove_index(table->fields, (guint)(gone - field_at(table, 0)));
}

size_t vf_table_rows(const vf_table *table) {
    return table->fields->len > 0 ? field_at(table, 0)->column->rows : 0;
}

size_t vf_table_width(const vf_table *table) { return table->fields->len; }

const char *vf_table_name(const vf_table *table, size_t index) {
    return field_at(table, index)->name;
}

vf_role vf_table_role(const vf_table *table, size_t index) { return field_at(table, index)->role; }

const vf_column *vf_table_column(const vf_table *table, size_t index) {
    return field_at(table, index)->column;
}

const vf_column *vf_table_find(const vf_table *table, const char *name) {
    const field *found = find_field(table, name);
    return found ? found->column : NULL;
}

vf_column *vf_table_require(const vf_table *table, const char *name, vf_type type,
                            vf_error *error) {
    const vf_column *column = vf_table_find(table, name);
    if (!column) {
        vf_error_set(error, "there is no column '%s'", name);
        return NULL;
    }
    size_t row = 0;
    vf_column *cast = vf_column_cast(column, type, &row);
    if (!cast) {
        char place[1024];
        g_autoptr(GString) value = g_string_new(NULL);
        cell_format(value, column, row);
        vf_error_set(error, "%s: '%.60s' in column '%s' is not a valid %s",
                     vf_table_locate(table, row, place, sizeof place), value->str, name,
                     type_name(type));
    }
    return cast;
}

vf_table *vf_table_copy(const vf_table *table) {
    vf_table *copy = vf_table_new();
    for (size_t i = 0; i < vf_table_width(table); i++) {
        const field *source = field_at(table, i);
        const field shared = {g_strdup(source->name), source->role, vf_column_ref(source->column)};
        g_array_append_val(copy->fields, shared);
    }
    return copy;
}

vf_table *vf_table_take(const vf_table *table, const uint32_t *rows, size_t count) {
    g_autoptr(GBytes) wanted = g_bytes_new(rows, count * sizeof *rows);
    vf_table *taken = vf_table_copy(table);
    const uint32_t *last_codes = NULL;
    GBytes *last_composed = NULL;
    for (size_t i = 0; i < vf_table_width(taken); i++) {
        vf_column **slot = &field_at(taken, i)->column;
        vf_auto(vf_column) source = *slot;
        /* Columns that were taken together have the same codes, and go on sharing them. */
        const bool repeated = last_composed && source->codes == last_codes;
        *slot =
            repeated ? column_take(source->dictionary, last_composed) : column_take(source, wanted);
        if (source->codes) {
            last_codes = source->codes;
            last_composed = (*slot)->code_owner;
        }
    }
    return taken;
}

const char *vf_table_describe(const vf_table *table, size_t row, char *buffer, size_t size) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < vf_table_width(table); i++) {
        const field *key = field_at(table, i);
        if (key->role != VF_KEY)
            continue;
        if (text->len > 0)
            g_string_append(text, ", ");
        if (key->column->type != VF_TEXT)
            g_string_append_printf(text, "%s ", key->name);
        cell_format(text, key->column, row);
    }
    g_strlcpy(buffer, text->str, size);
    return buffer;
}

const char *vf_table_locate(const vf_table *table, size_t row, char *buffer, size_t size) {
    const vf_column *file = vf_table_find(table, ".file");
    const vf_column *line = vf_table_find(table, ".line");
    if (file && line && !vf_is_null(line, row))
        g_snprintf(buffer, size, "%.*s:%lld", VF_TEXT_ARGS(vf_get_text(file, row)),
                   (long long)vf_get_int(line, row));
    else
        g_snprintf(buffer, size, "row %zu", row + 1);
    return buffer;
}
