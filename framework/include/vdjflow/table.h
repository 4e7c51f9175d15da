/* Columnar, reference-counted tables.
 *
 * Whoever creates a column or table fills it from one thread. Once shared or published it is
 * immutable, and any thread may read it. Text read from a column lives as long as the column. */
#ifndef VDJFLOW_TABLE_H
#define VDJFLOW_TABLE_H

#include <vdjflow/base.h>

/* Rows are numbered with 32 bits. */
#define VF_MAX_ROWS UINT32_MAX

typedef enum {
    VF_INT,
    VF_FLOAT,
    VF_BOOL,
    VF_TEXT,
    VF_INT_LIST,
    VF_FLOAT_LIST,
    VF_TEXT_LIST
} vf_type;

typedef struct vf_column vf_column;
typedef struct vf_table vf_table;

/* One cell of a list column: rows first .. first + count - 1 of items. */
typedef struct {
    const vf_column *items;
    size_t first;
    size_t count;
} vf_list;

/* ---- Building a column. The value must be of the column's type. ---- */

VF_API vf_column *vf_column_new(vf_type type);
VF_API vf_column *vf_column_ref(const vf_column *column);
VF_API void vf_column_unref(vf_column *column);
static inline void vf_column_cleanup(vf_column **column) { vf_column_unref(*column); }

/* Makes room for this many rows in all. Optional. */
VF_API void vf_column_reserve(vf_column *column, size_t rows);

VF_API void vf_add_null(vf_column *column);
VF_API void vf_add_int(vf_column *column, int64_t value);
VF_API void vf_add_ints(vf_column *column, const int64_t *values, size_t count);
VF_API void vf_add_bool(vf_column *column, bool value);
/* NaN is stored as a missing value. */
VF_API void vf_add_float(vf_column *column, double value);
VF_API void vf_add_floats(vf_column *column, const double *values, size_t count);
/* These two copy the text. A NULL string is a missing value. */
VF_API void vf_add_text(vf_column *column, vf_text text);
VF_API void vf_add_string(vf_column *column, const char *string);
/* Adds a text of `size` bytes for the caller to fill. */
VF_API char *vf_add_blank(vf_column *column, size_t size);
/* Adds text without copying it. It must be static, or belong to a column given to
 * vf_column_share() or a file given to vf_column_share_file(). */
VF_API void vf_add_view(vf_column *column, vf_text text);
/* Keeps alive the text that `owner` holds now. */
VF_API void vf_column_share(vf_column *column, const vf_column *owner);
/* Copies one cell from a column of the same type. */
VF_API void vf_add_cell(vf_column *column, const vf_column *source, size_t row);

/* A list cell is made by adding to vf_list_items() and then calling vf_list_end(). */
VF_API vf_column *vf_list_items(vf_column *column);
VF_API void vf_list_end(vf_column *column);

/* A dictionary-coded column whose row i is row codes[i] of `values`. */
VF_API vf_column *vf_column_take(const vf_column *values, const uint32_t *codes, size_t rows);

/* Row `row` of `values`, `rows` times, in constant space. */
VF_API vf_column *vf_column_repeat(const vf_column *values, size_t row, size_t rows);

/* The column as another type, by way of its text; vf_text_is_missing() cells become missing.
 * NULL, with *bad_row set, when a cell does not convert. */
VF_API vf_column *vf_column_cast(const vf_column *column, vf_type type, size_t *bad_row);

/* ---- Reading a column. A missing cell reads as 0, NaN, false or empty. ---- */

VF_API vf_type vf_column_type(const vf_column *column);
VF_API size_t vf_column_rows(const vf_column *column);
VF_API bool vf_is_null(const vf_column *column, size_t row);
VF_API int64_t vf_get_int(const vf_column *column, size_t row);
/* Reads integer columns too. */
VF_API double vf_get_float(const vf_column *column, size_t row);
VF_API bool vf_get_bool(const vf_column *column, size_t row);
VF_API vf_text vf_get_text(const vf_column *column, size_t row);
VF_API vf_list vf_get_list(const vf_column *column, size_t row);
/* All the cells of an integer column at once, or NULL if it is dictionary-coded or empty. */
VF_API const int64_t *vf_column_ints(const vf_column *column);
/* The numbers of a cell of a VF_FLOAT_LIST column. */
VF_API const double *vf_list_floats(vf_list list);

/* Gives rows that agree in all these columns one number, counting from 0 in order of first
 * appearance. `numbers` has a place per row. Returns how many there are. */
VF_API size_t vf_number_distinct(const vf_column *const *columns, size_t count, uint32_t *numbers);

/* ---- Tables. A column whose name starts with a dot is handed on but never written. ---- */

typedef enum {
    VF_DATA,
    VF_KEY,  /* the host groups rows by these */
    VF_LABEL /* describes a whole group, as a sample sheet's columns do */
} vf_role;

VF_API vf_table *vf_table_new(void);
VF_API vf_table *vf_table_ref(const vf_table *table);
VF_API void vf_table_unref(vf_table *table);
static inline void vf_table_cleanup(vf_table **table) { vf_table_unref(*table); }

/* Adds an empty data column, which the table owns, for the caller to fill. */
VF_API vf_column *vf_table_add(vf_table *table, const char *name, vf_type type);
/* Takes over `column`, and puts it in place of any column of that name, or else last. */
VF_API void vf_table_set(vf_table *table, const char *name, vf_role role, vf_column *column);
/* Sets a key or label to one value in every row. Call these once the data columns are full. */
VF_API void vf_table_set_int(vf_table *table, const char *name, vf_role role, int64_t value);
VF_API void vf_table_set_text(vf_table *table, const char *name, vf_role role, vf_text value);
/* Sets the keys and labels of one row of `source` in every row of `table`. */
VF_API void vf_table_set_group(vf_table *table, const vf_table *source, size_t row);
VF_API void vf_table_remove(vf_table *table, const char *name);

VF_API size_t vf_table_rows(const vf_table *table);
VF_API size_t vf_table_width(const vf_table *table);
VF_API const char *vf_table_name(const vf_table *table, size_t index);
VF_API vf_role vf_table_role(const vf_table *table, size_t index);
VF_API const vf_column *vf_table_column(const vf_table *table, size_t index);
/* NULL when there is no such column. */
VF_API const vf_column *vf_table_find(const vf_table *table, const char *name);
/* A new reference to the column, cast if need be. Fails when it is absent or does not convert. */
VF_API vf_column *vf_table_require(const vf_table *table, const char *name, vf_type type,
                                   vf_error *error);

/* These three return a table that the caller may add columns to. None copies text. */
VF_API vf_table *vf_table_copy(const vf_table *table);
VF_API vf_table *vf_table_take(const vf_table *table, const uint32_t *rows, size_t count);
/* Columns are matched by name: absent ones are missing values, and mixed types become text. */
VF_API vf_table *vf_table_concat(const vf_table *const *tables, size_t count);

/* Writes the key values of a row as "donor1, size 1000", for messages. */
VF_API const char *vf_table_describe(const vf_table *table, size_t row, char *buffer, size_t size);
/* Writes where a row came from: "FILE:LINE" if it was read from a file, or else "row N". */
VF_API const char *vf_table_locate(const vf_table *table, size_t row, char *buffer, size_t size);

#endif
