/* Reading columns that a table may lack. */
#ifndef COLUMNS_H
#define COLUMNS_H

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

/* A row's duplicate_count, which is 1 when it is not given. */
static inline int64_t count_cell(const vf_column *counts, size_t row) {
    return counts && !vf_is_null(counts, row) ? vf_get_int(counts, row) : 1;
}

#endif
