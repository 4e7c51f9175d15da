/* The locus of a row of reads. */
#ifndef LOCI_H
#define LOCI_H

#include <vdjflow/table.h>

typedef struct {
    const vf_column *columns[3]; /* locus, j_call and v_call, where the table has them */
} locus_columns;

locus_columns locus_columns_of(const vf_table *reads);

/* "IGH" and the like, from the first of those columns that says; NULL if none does. */
const char *row_locus(const locus_columns *source, size_t row);

/* One that is NULL or empty agrees with any, and TRA with TRD, which shares its V genes. */
bool loci_agree(const char *a, const char *b);

/* Fails, with the counts, when the rows' loci do not agree. */
bool require_one_locus(const vf_table *reads, vf_error *error);

#endif
