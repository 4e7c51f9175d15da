/* Reading tables whose columns are not guaranteed: what is absent reads as missing. */
#ifndef REPORT_ROWS_H
#define REPORT_ROWS_H

#include <math.h>

#include "lib/columns.h"
#include "report/lib/ledger.h"

/* NULL unless the table has this column as numbers or truth values. */
const vf_column *number_column(const vf_table *table, const char *name);
/* NaN when the column is NULL or the cell is missing. True is 1. */
double number_cell(const vf_column *column, size_t row);

static inline double number_at(const vf_table *table, const char *name, size_t row) {
    return number_cell(number_column(table, name), row);
}

static inline vf_text text_at(const vf_table *table, const char *name, size_t row) {
    return text_cell(text_column(table, name), row);
}

/* A cell of any type, for a reader. The caller frees it. */
char *cell_text(const vf_table *table, const char *name, size_t row);

/* A row's keys other than size and replicate, as a name. It may be empty. The caller frees it. */
char *sample_of(const vf_table *table, size_t row);

/* "TITLE: donor1, size 1000", for a table of one key group. The caller frees it. */
char *title_for(const char *title, const vf_table *group);

typedef struct {
    size_t count; /* of the values that are not missing; with none, the others are NaN */
    double least, median, most, sum;
} column_summary;

column_summary summary_of(const vf_table *table, const char *name);

/* The rows that have a value, in its ascending order. */
vf_table *sorted_by(const vf_table *table, const char *name);
vf_table *rows_where(const vf_table *table, const char *name, vf_text value);

/* An array of tables: one for each value of a column or, with NULL, for each key group. */
GPtrArray *split_by(const vf_table *table, const char *name);

/* The rows of the largest size among those with the most samples, or all if there are no sizes. */
vf_table *at_common_size(const vf_table *table);

#endif
