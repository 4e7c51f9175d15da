/* Numbering the distinct rows of some columns, with an open-addressing hash table. */
#include "tables/column.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { BATCH = 32 };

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

size_t vf_number_distinct(const vf_column *const *columns, size_t count, uint32_t *numbers) {
    const size_t rows = columns[0]->rows;
    const size_t mask = ((size_t)1 << g_bit_storage(rows + rows / 2)) - 1;
    g_autofree slot *slots = g_new0(slot, mask + 1);
    size_t distinct = 0;
    for (size_t first = 0; first < rows; first += BATCH) {
        const size_t end = MIN(rows, first + BATCH);
        uint64_t hashes[BATCH];
        for (size_t row = first; row < end; row++) {
            hashes[row - first] = hash_row(columns, count, row);
            __builtin_prefetch(&slots[hashes[row - first] & mask]);
        }
        for (size_t row = first; row < end; row++) {
            const uint32_t tag = (uint32_t)(hashes[row - first] >> 32);
            size_t at = hashes[row - first] & mask;
            while (slots[at].row_plus_one &&
                   (slots[at].tag != tag ||
                    !same_rows(columns, count, slots[at].row_plus_one - 1, row)))
                at = (at + 1) & mask;
            if (slots[at].row_plus_one) {
                numbers[row] = numbers[slots[at].row_plus_one - 1];
            } else {
                slots[at] = (slot){tag, (uint32_t)row + 1};
                numbers[row] = (uint32_t)distinct++;
            }
        }
    }
    return distinct;
}
