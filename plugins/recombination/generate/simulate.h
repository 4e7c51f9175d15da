/* Tables of generated reads. */
#ifndef GENERATE_SIMULATE_H
#define GENERATE_SIMULATE_H

#include <vdjflow/call.h>

#include "recombination/generate/sampler.h"

typedef struct {
    const model *m;
    const sampler *source;
    frame_class frame;
    double error_rate;
    int copies;            /* reads per clone */
    int spans[SIDE_COUNT]; /* bases to keep on each side of the junction; -1 for all */
    bool junctions_only;
} simulation;

/* `clones` recombinations, from streams that `stream` starts. Adds the number drawn to *draws. */
vf_table *simulate(const vf_call *call, const simulation *how, size_t clones, uint64_t stream,
                   size_t *draws, vf_error *error);

#endif
