/* Building and reading columns. */
#include "tables/column.h"

#include <math.h>

enum { SMALLEST_ARENA = 64, DOUBLED_ARENA = 8 << 10, LARGEST_ARENA = 4 << 20 };

size_t type_cell_size(vf_type type) {
    return type == VF_BOOL ? sizeof(bool) : type == VF_TEXT ? sizeof(vf_text) : sizeof(int64_t);
}

const char *type_name(vf_type type) {
    static const char *const names[] = {"integer",      "number",      "boolean",  "text",
                                        "integer list", "number list", "text list"};
    return names[type];
}

static vf_column *allocate(vf_type type) {
    vf_column *column = g_new0(vf_column, 1);
    g_atomic_ref_count_init(&column->references);
    column->type = type;
    return column;
}

vf_column *vf_column_new(vf_type type) {
    vf_column *column = allocate(type);
    if (type_is_list(type))
        column->items = allocate(type == VF_INT_LIST     ? VF_INT
                                 : type == VF_FLOAT_LIST ? VF_FLOAT
                                                         : VF_TEXT);
    return column;
}

vf_column *vf_column_ref(const vf_column *column) {
    vf_column *shared = (vf_column *)column;
    g_atomic_ref_count_inc(&shared->references);
    return shared;
}

void vf_column_unref(vf_column *column) {
    if (!column || !g_atomic_ref_count_dec(&column->references))
        return;
    g_free(column->bytes);
    g_free(column->validity);
    vf_column_unref(column->items);
    vf_column_unref(column->dictionary);
    g_clear_pointer(&column->owners, g_ptr_array_unref);
    g_bytes_unref(column->code_owner);
    g_free(column);
}

static void grow_validity(vf_column *column, size_t old_bytes) {
    const size_t bytes = column->capacity / 8 + 1;
    column->validity = g_realloc(column->validity, bytes);
    memset(column->validity + old_bytes, 0xFF, bytes - old_bytes);
}

void vf_column_reserve(vf_column *column, size_t rows) {
    if (rows <= column->capacity)
        return;
    const size_t old_bytes = column->capacity / 8 + 1;
    column->capacity = rows;
    column->bytes = g_realloc_n(column->bytes, rows, type_cell_size(column->type));
    vf_advise_huge_pages(column->bytes, rows * type_cell_size(column->type));
    if (column->validity)
        grow_validity(column, old_bytes);
}

/* Adds rows and returns the first. It may move the cells, so call it before indexing them. */
static inline size_t extend(vf_column *column, size_t count) {
    if (column->rows + count > column->capacity)
        vf_column_reserve(column, MAX(column->rows + count, 2 * column->capacity));
    column->rows += count;
    return column->rows - count;
}

static void mark_missing(vf_column *column, size_t row) {
    if (!column->validity)
        grow_validity(column, 0);
    column->validity[row / 8] &= (uint8_t) ~(1U << row % 8);
}

void vf_add_null(vf_column *column) {
    const size_t row = extend(column, 1);
    if (type_is_list(column->type))
        column->list_ends[row] = column->items->rows;
    else if (column->type == VF_TEXT)
        column->texts[row] = (vf_text){"", 0};
    else if (column->type == VF_FLOAT)
        column->floats[row] = NAN;
    else if (column->type == VF_INT)
        column->ints[row] = 0;
    else
        column->bools[row] = false;
    mark_missing(column, row);
}

void column_append_plain(vf_column *column, const vf_column *part) {
    const size_t first = extend(column, part->rows), size = type_cell_size(part->type);
    if (part->rows > 0)
        memcpy(column->bytes + first * size, part->bytes, part->rows * size);
    if (!part->validity)
        return;
    if (!column->validity)
        grow_validity(column, 0);
    for (size_t row = 0; row < part->rows; row += 8) {
        const unsigned missing = ~part->validity[row / 8] & ((1U << MIN(8, part->rows - row)) - 1);
        uint8_t *to = &column->validity[(first + row) / 8];
        to[0] &= (uint8_t) ~(missing << first % 8);
        if (missing << first % 8 >> 8)
            to[1] &= (uint8_t) ~(missing << first % 8 >> 8);
    }
}

void vf_add_int(vf_column *column, int64_t value) {
    g_assert(column->type == VF_INT);
    const size_t row = extend(column, 1);
    column->ints[row] = value;
}

void vf_add_ints(vf_column *column, const int64_t *values, size_t count) {
    g_assert(column->type == VF_INT);
    const size_t first = extend(column, count);
    if (count > 0)
        memcpy(column->ints + first, values, count * sizeof *values);
}

void vf_add_bool(vf_column *column, bool value) {
    g_assert(column->type == VF_BOOL);
    const size_t row = extend(column, 1);
    column->bools[row] = value;
}

void vf_add_floats(vf_column *column, const double *values, size_t count) {
    g_assert(column->type == VF_FLOAT);
    const size_t first = extend(column, count);
    for (size_t i = 0; i < count; i++) {
        column->floats[first + i] = values[i];
        if (isnan(values[i]))
            mark_missing(column, first + i);
    }
}

void vf_add_float(vf_column *column, double value) { vf_add_floats(column, &value, 1); }

void vf_add_view(vf_column *column, vf_text text) {
    g_assert(column->type == VF_TEXT);
    const size_t row = extend(column, 1);
    column->texts[row] = text.data ? text : (vf_text){"", 0};
}

static void release_owner(void *owner) { g_bytes_unref(owner); }

void column_keep(vf_column *column, GBytes *owner) {
    if (!column->owners)
        column->owners = g_ptr_array_new_with_free_func(release_owner);
    g_ptr_array_add(column->owners, g_bytes_ref(owner));
}

void vf_column_share(vf_column *column, const vf_column *owner) {
    const GPtrArray *owners = (owner->dictionary ? owner->dictionary : owner)->owners;
    for (guint i = 0; owners && i < owners->len; i++)
        column_keep(column, owners->pdata[i]);
}

char *vf_add_blank(vf_column *column, size_t size) {
    if (!column->arena || size > column->arena_left) {
        /* The last arena's unused end is real memory on huge pages, so large ones grow slowly. */
        const size_t last = column->arena_size;
        column->arena_size =
            CLAMP(last + (last < DOUBLED_ARENA ? last : last / 8), SMALLEST_ARENA, LARGEST_ARENA);
        column->arena_left = MAX(size, column->arena_size);
        column->arena = g_malloc(column->arena_left);
        vf_advise_huge_pages(column->arena, column->arena_left);
        g_autoptr(GBytes) owner = g_bytes_new_take(column->arena, column->arena_left);
        column_keep(column, owner);
    }
    char *blank = column->arena;
    column->arena += size;
    column->arena_left -= size;
    vf_add_view(column, (vf_text){blank, size});
    return blank;
}

void vf_add_text(vf_column *column, vf_text text) {
    char *blank = vf_add_blank(column, text.size);
    if (text.size > 0)
        memcpy(blank, text.data, text.size);
}

void vf_add_string(vf_column *column, const char *string) {
    if (string)
        vf_add_text(column, vf_text_of(string));
    else
        vf_add_null(column);
}

vf_column *vf_list_items(vf_column *column) { return column->items; }

void vf_list_end(vf_column *column) {
    const size_t row = extend(column, 1);
    column->list_ends[row] = column->items->rows;
}

void vf_add_cell(vf_column *column, const vf_column *source, size_t row) {
    if (vf_is_null(source, row)) {
        vf_add_null(column);
    } else if (column->type == VF_INT) {
        vf_add_int(column, vf_get_int(source, row));
    } else if (column->type == VF_FLOAT) {
        vf_add_float(column, vf_get_float(source, row));
    } else if (column->type == VF_BOOL) {
        vf_add_bool(column, vf_get_bool(source, row));
    } else if (column->type == VF_TEXT) {
        vf_add_text(column, vf_get_text(source, row));
    } else {
        const vf_list list = vf_get_list(source, row);
        for (size_t i = 0; i < list.count; i++)
            vf_add_cell(column->items, list.items, list.first + i);
        vf_list_end(column);
    }
}

static vf_column *coded(const vf_column *values, size_t rows) {
    vf_column *column = allocate(values->type);
    column->rows = rows;
    column->dictionary = vf_column_ref(values->dictionary ? values->dictionary : values);
    return column;
}

vf_column *vf_column_repeat(const vf_column *values, size_t row, size_t rows) {
    vf_column *column = coded(values, rows);
    column_resolve(values, &row);
    column->constant = (uint32_t)row;
    return column;
}

vf_column *column_take(const vf_column *column, GBytes *rows) {
    const size_t count = g_bytes_get_size(rows) / sizeof(uint32_t);
    if (count == 0)
        return vf_column_new(column->type);
    if (column_is_constant(column))
        return vf_column_repeat(column, 0, count);
    vf_column *taken = coded(column, count);
    if (column->dictionary) {
        const uint32_t *wanted = g_bytes_get_data(rows, NULL);
        uint32_t *codes = g_new(uint32_t, count);
        for (size_t i = 0; i < count; i++)
            codes[i] = column->codes[wanted[i]];
        taken->code_owner = g_bytes_new_take(codes, count * sizeof *codes);
    } else {
        taken->code_owner = g_bytes_ref(rows);
    }
    taken->codes = g_bytes_get_data(taken->code_owner, NULL);
    return taken;
}

vf_column *vf_column_take(const vf_column *values, const uint32_t *codes, size_t rows) {
    g_autoptr(GBytes) owned = g_bytes_new(codes, rows * sizeof *codes);
    return column_take(values, owned);
}

vf_type vf_column_type(const vf_column *column) { return column->type; }

size_t vf_column_rows(const vf_column *column) { return column->rows; }

bool vf_is_null(const vf_column *column, size_t row) {
    column = column_resolve(column, &row);
    return !column_present(column, row);
}

int64_t vf_get_int(const vf_column *column, size_t row) {
    g_assert(column->type == VF_INT);
    column = column_resolve(column, &row);
    return column->ints[row];
}

double vf_get_float(const vf_column *column, size_t row) {
    if (column->type == VF_INT)
        return vf_is_null(column, row) ? NAN : (double)vf_get_int(column, row);
    g_assert(column->type == VF_FLOAT);
    column = column_resolve(column, &row);
    return column->floats[row];
}

bool vf_get_bool(const vf_column *column, size_t row) {
    g_assert(column->type == VF_BOOL);
    column = column_resolve(column, &row);
    return column->bools[row];
}

vf_text vf_get_text(const vf_column *column, size_t row) {
    g_assert(column->type == VF_TEXT);
    column = column_resolve(column, &row);
    return column->texts[row];
}

vf_list vf_get_list(const vf_column *column, size_t row) {
    g_assert(type_is_list(column->type));
    column = column_resolve(column, &row);
    const size_t first = row > 0 ? column->list_ends[row - 1] : 0;
    return (vf_list){column->items, first, column->list_ends[row] - first};
}

const int64_t *vf_column_ints(const vf_column *column) {
    g_assert(column->type == VF_INT);
    return column->ints;
}

const double *vf_list_floats(vf_list list) {
    g_assert(list.items->type == VF_FLOAT);
    return list.count > 0 ? list.items->floats + list.first : NULL;
}
