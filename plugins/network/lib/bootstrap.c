#include "network/lib/bootstrap.h"

#include <math.h>
#include <vdjflow/parallel.h>

typedef struct {
    const vf_call *call;
    const GArray *bins;
    const tail_fit *fit;
    bool fixed_xmin;
    uint64_t stream;
} bootstrap;

static void simulate(void *context, vf_item item, double *worse) {
    const bootstrap *work = context;
    vf_rng rng = vf_random(work->call, work->stream + item.index);
    *worse = bootstrap_distance(work->bins, work->fit, work->fixed_xmin, &rng) >= work->fit->ks;
}

double bootstrap_p_value(const vf_call *call, const GArray *bins, const tail_fit *power_law,
                         bool fixed_xmin, size_t simulations, uint64_t stream) {
    double worse = 0;
    if (isnan(power_law->ks) || simulations == 0)
        return NAN;
    vf_sum(call, simulations, simulate, &(bootstrap){call, bins, power_law, fixed_xmin, stream}, 1,
           &worse);
    return worse / (double)simulations;
}
