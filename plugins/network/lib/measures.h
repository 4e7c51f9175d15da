/* The measures of a network, as columns. doc/networks.md defines them. */
#ifndef NETWORK_MEASURES_H
#define NETWORK_MEASURES_H

#include <vdjflow/call.h>

#include "network/lib/graph.h"

typedef enum {
    MEASURE_DEGREE,
    MEASURE_COMPONENT,
    MEASURE_NEIGHBORHOOD,
    MEASURE_CORENESS,
    MEASURE_TRANSITIVITY,
    MEASURE_ASSORTATIVITY,
    MEASURE_EIGENVECTOR,
    MEASURE_AUTHORITY,
    MEASURE_PAGERANK,
    MEASURE_CLOSENESS,
    MEASURE_HARMONIC,
    MEASURE_BETWEENNESS,
    MEASURE_DIAMETER,
    MEASURE_CLIQUE_NUMBER,
    MEASURE_MAXIMAL_CLIQUES,
    MEASURE_COUNT
} measure;

/* The measures' names, and then "all". */
extern const char *const MEASURE_NAMES[];

/* A bit for each measure that a call's `measures` setting names. */
unsigned measures_wanted(const vf_call *call);

typedef struct {
    vf_table *nodes;        /* gets a column per measure; may be NULL */
    vf_table *summary;      /* gets one row */
    const vf_column *names; /* the nodes' numbers, for the largest clique; may be NULL */
    size_t sample;
} measure_output;

bool measures_compute(const vf_call *call, const graph *g, unsigned wanted,
                      const measure_output *out, vf_error *error);

#endif
