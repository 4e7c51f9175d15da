/* The power law's goodness of fit. */
#ifndef NETWORK_BOOTSTRAP_H
#define NETWORK_BOOTSTRAP_H

#include <vdjflow/call.h>

#include "network/lib/tails.h"

/* The share of simulations that fit worse than the data; NaN without a fit or simulations. It uses
 * the random streams from `stream` on, one for each. */
double bootstrap_p_value(const vf_call *call, const GArray *bins, const tail_fit *power_law,
                         bool fixed_xmin, size_t simulations, uint64_t stream);

#endif
