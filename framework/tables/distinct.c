/* Numbering the distinct rows of some columns, with an open-addressing hash table. */
#include "tables/column.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { BATCH = 32, FEW_VALUES = 4096 };

typedef struct {
    uint32_t tag;
    uint32_t row_plus_one;
} slot;

/* The bytes that make a cell's value. A list is known by its place alone. */
static vf_text cell_bytes(const vf_column *column, size_t row) {
    column = column_resolve(column, &row);
    if (!column_present(column, row))
        return (vf_text){"", 0};
    if (column->type == VF_TEXT)
        return column->texts[row];
    const size_t size = type_cell_size(column->type);
    return (vf_text){(const char *)column->bytes + row * size, size};
}

static uint64_t hash_row(const vf_column *const *columns, size_t count, size_t row) {
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++) {
        const vf_text bytes = cell_bytes(columns[i], row);
        hash = XXH3_64bits_withSeed(bytes.data, bytes.size, hash);
    }
    return hash;
}

static bool same_rows(const vf_column *const *columns, size_t count, size_t a, size_t b) {
    for (size_t i = 0; i < count; i++)
        if (!vf_text_equal(cell_bytes(columns[i], a), cell_bytes(columns[i], b)))
            return false;
    return true;
}

typedef struct {
    slot *slots;
    size_t size;
} slot_table;

static inline size_t home_of(slot_table table, uint32_t tag) {
    return (size_t)tag * table.size >> 32;
}

static slot_table enlarge(slot_table old, size_t rows) {
    const size_t size = MIN(rows + rows / 2 + 1, UINT32_MAX);
    const slot_table table = {vf_advise_huge_pages(g_new0(slot, size), size * sizeof(slot)), size};
    for (size_t i = 0; old.slots && i < old.size; i++) {
        size_t at = home_of(table, old.slots[i].tag);
        while (old.slots[i].row_plus_one && table.slots[at].row_plus_one)
            at = at + 1 < table.size ? at + 1 : 0;
        if (old.slots[i].row_plus_one)
            table.slots[at] = old.slots[i];
    }
    g_free(old.slots);
    return table;
}

/* The table starts small, since most columns hold few values. */
static size_t number_by_hashing(const vf_column *const *columns, size_t count, uint32_t *numbers) {
    const size_t rows = columns[0]->rows;
    size_t distinct = 0, room = MIN(rows, FEW_VALUES);
    slot_table table = enlarge((slot_table){0}, 2 * room);
    for (size_t first = 0; first < rows; first += BATCH) {
        const size_t end = MIN(rows, first + BATCH);
        if (room < rows && distinct + BATCH > room)
            table = enlarge(table, room = rows);
        uint32_t tags[BATCH];
        for (size_t row = first; row < end; row++) {
            tags[row - first] = (uint32_t)(hash_row(columns, count, row) >> 32);
            __builtin_prefetch(&table.slots[home_of(table, tags[row - first])]);
        }
        for (size_t row = first; row < end; row++) {
            const uint32_t tag = tags[row - first];
            slot *at = &table.slots[home_of(table, tag)];
            while (at->row_plus_one &&
                   (at->tag != tag || !same_rows(columns, count, at->row_plus_one - 1, row)))
                at = at + 1 < table.slots + table.size ? at + 1 : table.slots;
            if (at->row_plus_one) {
                numbers[row] = numbers[at->row_plus_one - 1];
            } else {
                *at = (slot){tag, (uint32_t)row + 1};
                numbers[row] = (uint32_t)distinct++;
            }
        }
    }
    g_free(table.slots);
    return distinct;
}

/* Only the dictionary is hashed. */
static size_t number_by_codes(const vf_column *column, uint32_t *numbers) {
    g_autofree uint32_t *values = g_new(uint32_t, column->dictionary->rows);
    const size_t count = number_by_hashing((const vf_column *[]){column->dictionary}, 1, values);
    g_autofree uint32_t *numbers_plus_one = g_new0(uint32_t, count + 1);
    uint32_t distinct = 0;
    for (size_t row = 0; row < column->rows; row++) {
        uint32_t *own = &numbers_plus_one[values[column->codes[row]]];
        *own = *own ? *own : ++distinct;
        numbers[row] = *own - 1;
    }
    return distinct;
}

bool column_has_one_value(const vf_column *column) {
    if (column_is_constant(column))
        return true;
    const vf_text first = cell_bytes(column, 0);
    size_t row = 1;
    while (row < column->rows && vf_text_equal(cell_bytes(column, row), first))
        row++;
    return row == column->rows;
}

size_t vf_number_distinct(const vf_column *const *columns, size_t count, uint32_t *numbers) {
    return count == 1 && columns[0]->codes && columns[0]->dictionary->rows < columns[0]->rows
               ? number_by_codes(columns[0], numbers)
               : number_by_hashing(columns, count, numbers);
}
