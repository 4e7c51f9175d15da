/* The tables of other tools, and the AIRR column that each of their columns stands for. */
#ifndef READ_DIALECTS_H
#define READ_DIALECTS_H

#include <stdbool.h>

typedef enum {
    FIELD_SEQUENCE,
    FIELD_JUNCTION,
    FIELD_JUNCTION_AA, /* a table needs one of these, or calls */
    FIELD_V_CALL,
    FIELD_D_CALL,
    FIELD_J_CALL,
    FIELD_C_CALL,
    FIELD_COUNT,
    FIELD_ID,
    FIELD_CLONE,
    FIELD_CELL,
    FIELD_LOCUS,
    FIELD_PRODUCTIVE,
    FIELD_JUNCTION_START,
    FIELD_JUNCTION_LENGTH, /* in the sequence, from 0 */
    FIELD_CDR3,            /* a junction if it has the anchors, of bases or of residues */
    FIELDS
} field;

/* For those up to FIELD_PRODUCTIVE. */
extern const char *const AIRR_NAMES[];

/* What follows the columns' names where a row holds two chains. Ends with NULL. */
extern const char *const CHAIN_SUFFIXES[];

typedef struct {
    const char *name;
    /* Columns in order of preference, with bars between. A call is taken from the first that has
     * one in each row, and GENE*ALLELE joins two columns. Other fields take the first column with
     * any value. */
    const char *sources[FIELDS];
    bool scored_calls; /* MiXCR's hits: the best-scoring ones are the call, and *00 is no allele */
    bool fractional_counts; /* counts may have been rescaled, and are rounded */
} dialect;

/* AIRR comes first. Ends with a NULL name. */
extern const dialect DIALECTS[];

#endif
