/* The exact generation probability of a junction pattern, in double precision. */
#ifndef PGEN_CALCULATOR_H
#define PGEN_CALCULATOR_H

#include <vdjflow/call.h>

#include "lib/scratch.h"
#include "recombination/lib/alignment.h"
#include "recombination/pgen/pattern.h"

/* Results are multiplied by 2^PGEN_SCALE, which keeps the longest junctions from underflowing. */
enum { PGEN_SCALE = 600 };

/* Tables made from a model, which must outlive them. Threads share it. */
typedef struct calculator calculator;

calculator *calculator_new(const model *m, vf_simd_level level);
void calculator_free(calculator *all);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(calculator, calculator_free)

/* Whether junctions can come from an allele: it needs an anchor, and the model's rules must allow
 * it. */
bool calculator_uses(const calculator *all, side s, int allele_index);

typedef struct {
    double value;
    bool fits[SIDE_COUNT]; /* some allowed gene can start, or end, the junction */
} pgen_sum;

/* allowed[side] marks alleles, or is NULL for all. The value is joint with those genes. */
pgen_sum calculator_sum(const calculator *all, const pattern *junction,
                        const bool *const allowed[SIDE_COUNT], scratch *room);

#endif
