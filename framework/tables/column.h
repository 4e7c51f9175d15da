/* The layout of a column, for the framework's own loops. */
#ifndef VF_TABLES_COLUMN_H
#define VF_TABLES_COLUMN_H

#include <glib.h>
#include <vdjflow/table.h>

/* A column is plain, or coded: then row i is row codes[i] of a plain dictionary. */
struct vf_column {
    gatomicrefcount references;
    vf_type type;
    size_t rows;

    size_t capacity;
    union {
        uint8_t *bytes;
        int64_t *ints;
        double *floats;
        bool *bools;
        vf_text *texts;
        size_t *list_ends;
    };
    uint8_t *validity; /* a set bit per present cell; NULL while all are */
    vf_column *items;  /* of lists */
    GPtrArray *owners; /* the GBytes that texts point into */
    char *arena;       /* the unused end of the newest owner */
    size_t arena_left, arena_size;

    vf_column *dictionary;
    GBytes *code_owner;
    const uint32_t *codes; /* NULL when every row is `constant` */
    uint32_t constant;
};

/* The plain column that holds a cell, with *row changed to its place there. */
static inline const vf_column *column_resolve(const vf_column *column, size_t *row) {
    if (!column->dictionary)
        return column;
    *row = column->codes ? column->codes[*row] : column->constant;
    return column->dictionary;
}

static inline bool column_present(const vf_column *plain, size_t row) {
    return !plain->validity || (plain->validity[row / 8] >> (row % 8) & 1);
}

static inline bool column_is_constant(const vf_column *column) {
    return column->rows <= 1 || (column->dictionary && !column->codes);
}

/* As column_is_constant(), but by its cells, however they are stored. */
bool column_has_one_value(const vf_column *column);

static inline bool type_is_list(vf_type type) { return type >= VF_INT_LIST; }

size_t type_cell_size(vf_type type);
const char *type_name(vf_type type);

void column_keep(vf_column *column, GBytes *owner);

/* Rows of `column` by the uint32_t numbers in `rows`, which the result shares if it can. */
vf_column *column_take(const vf_column *column, GBytes *rows);

/* Adds all of a plain column of the same type, which is not a list. Text is not copied. */
void column_append_plain(vf_column *column, const vf_column *part);

/* A cell as it is written: numbers read back exactly, and list items are joined by commas. */
void cell_format(GString *out, const vf_column *column, size_t row);

#endif
