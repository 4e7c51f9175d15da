/* What each sample has to draw from. */
#ifndef REPLICATES_POOLS_H
#define REPLICATES_POOLS_H

#include <vdjflow/call.h>

typedef enum {
    UNIT_CLONE,   /* a read for each recombination */
    UNIT_READ,    /* each row, duplicate_count times */
    UNIT_JUNCTION /* a row for each distinct junction_aa: a network's nodes */
} sampling_unit;

typedef struct {
    vf_table *reads; /* the sample, with alignments if there is a model */
    uint32_t *rows;
    size_t count;
} pool;

/* A pool for each group of the port `reads`, and a table `counts` of the rows left out. */
pool *pools_make(vf_call *call, sampling_unit unit, vf_error *error);
void pools_free(pool *pools, size_t count);

#endif
