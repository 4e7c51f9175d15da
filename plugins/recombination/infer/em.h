/* Expectation-maximisation over aligned reads. */
#ifndef INFER_EM_H
#define INFER_EM_H

#include <vdjflow/call.h>

#include "recombination/lib/model.h"

typedef struct {
    const vf_column *alignments;
    const uint32_t *rows; /* the reads to fit */
    size_t count;
    const vf_column *weights; /* duplicate_count, or NULL for 1 each */
} em_reads;

typedef struct {
    int iterations; /* 0 to stop by `tolerance` */
    double tolerance, prior;
} em_options;

/* Fits the model in place, and returns the `fit` table. impossible[i] is set when rows[i] has no
 * scenario. If no read has one, the model's read_count is 0. *support is as support.h says, at the
 * last iteration. */
vf_table *em_fit(const vf_call *call, model *m, const em_reads *reads, const em_options *options,
                 bool *impossible, vf_table **support);

#endif
