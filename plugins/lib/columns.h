/* Small helpers for reading and building tables. */
#ifndef COLUMNS_H
#define COLUMNS_H

#include <glib.h>
#include <vdjflow/table.h>

/* NULL unless the table has this column as text. */
static inline const vf_column *text_column(const vf_table *table, const char *name) {
    const vf_column *column = vf_table_find(table, name);
    return column && vf_column_type(column) == VF_TEXT ? column : NULL;
}

/* Empty when the column is NULL. */
static inline vf_text text_cell(const vf_column *column, size_t row) {
    return column ? vf_get_text(column, row) : (vf_text){"", 0};
}

/* Sets *column to a new reference, or to NULL when the table lacks the column. */
static inline bool optional_column(const vf_table *table, const char *name, vf_type type,
                                   vf_column **column, vf_error *error) {
    const bool present = vf_table_find(table, name) != NULL;
    *column = present ? vf_table_require(table, name, type, error) : NULL;
    return !present || *column;
}

static inline void add_int_if(vf_column *column, bool known, int64_t value) {
    if (known)
        vf_add_int(column, value);
    else
        vf_add_null(column);
}

/* Gives a table of one row a number for each of the NULL-terminated names. */
static inline void row_add_floats(vf_table *row, const char *const *names, const double *values) {
    for (size_t i = 0; names[i]; i++)
        vf_add_float(vf_table_add(row, names[i], VF_FLOAT), values[i]);
}

/* A column's values in order of first appearance, and the number of each row's. Whatever is worked
 * out for the values goes back to the rows through distinct_spread(). */
typedef struct {
    vf_column *values;
    uint32_t *numbers;
    size_t count, rows;
} distinct_cells;

static inline distinct_cells distinct_of(const vf_column *column) {
    distinct_cells all = {.rows = vf_column_rows(column),
                          .numbers = g_new(uint32_t, vf_column_rows(column) + 1)};
    all.count = vf_number_distinct(&column, 1, all.numbers);
    g_autofree uint32_t *firsts = g_new(uint32_t, all.count + 1);
    for (size_t row = all.rows; row-- > 0;)
        firsts[all.numbers[row]] = (uint32_t)row;
    all.values = vf_column_take(column, firsts, all.count);
    return all;
}

static inline vf_column *distinct_spread(const distinct_cells *all, const vf_column *results) {
    return vf_column_take(results, all->numbers, all->rows);
}

static inline void distinct_clear(distinct_cells *all) {
    vf_column_unref(all->values);
    g_free(all->numbers);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(distinct_cells, distinct_clear)

static inline int compare_row_numbers(const void *a, const void *b) {
    const uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

static inline void table_list_release(void *table) { vf_table_unref(table); }

/* An array that owns its tables. */
static inline GPtrArray *table_list_new(void) {
    return g_ptr_array_new_with_free_func(table_list_release);
}

/* A row's duplicate_count, which is 1 when it is not given. */
static inline int64_t count_cell(const vf_column *counts, size_t row) {
    return counts && !vf_is_null(counts, row) ? vf_get_int(counts, row) : 1;
}

#endif
