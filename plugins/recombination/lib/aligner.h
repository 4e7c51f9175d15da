/* Finds the V and J placements of a read. It needs a model's genes, not its probabilities. */
#ifndef ALIGNER_H
#define ALIGNER_H

#include <vdjflow/call.h>

#include "recombination/lib/alignment.h"

typedef struct aligner aligner;
typedef struct aligner_scratch aligner_scratch;

aligner *aligner_new(const model *m, vf_simd_level level);
void aligner_free(aligner *all);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(aligner, aligner_free)

/* One per thread. Free it with g_free(). */
aligner_scratch *aligner_scratch_new(void);

typedef struct {
    vf_text sequence;
    vf_text junction, v_call, j_call; /* used when there is no sequence, or it is the junction */
} read_fields;

void aligner_align(const aligner *all, aligner_scratch *scratch, const read_fields *fields,
                   alignment *read);

#endif
