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
