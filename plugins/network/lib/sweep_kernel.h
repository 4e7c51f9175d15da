/* What sweep.c hands to its kernel. */
#ifndef NETWORK_SWEEP_KERNEL_H
#define NETWORK_SWEEP_KERNEL_H

#include <vdjflow/simd.h>

#include "lib/scratch.h"
#include "network/lib/strings.h"

/* Strings of one stratum, side and length, in lexical order. They are places begin .. end - 1. */
typedef struct {
    uint32_t begin, end, stratum;
    int length;
    bool second_side;
    const uint8_t *codes; /* `length` for each */
} shelf;

typedef struct {
    metric kind;
    int limit, symbols;
    bool two_sided;
    shelf *shelves; /* by stratum, then length, then side */
    size_t shelf_count;
    uint32_t *strings; /* at each place */
    uint16_t *shared;  /* the symbols that a string shares with the one before it */
    uint32_t *skips;   /* the next place on the shelf that shares fewer */
    uint8_t *codes;
} library;

/* Up to `lanes` strings of a shelf. They meet the earlier strings of their stratum. */
typedef struct {
    uint32_t shelf, begin, end;
} block;

typedef struct {
    uint32_t lanes;
    void (*edges)(const library *all, const block *targets, scratch *room, vf_column *edges);
    /* degrees[place * limit + distance - 1] */
    void (*degrees)(const library *all, const block *targets, scratch *room, double *degrees);
} sweep_kernel;

VF_SIMD_DECLARE(const sweep_kernel, sweep_kernel);

#endif
