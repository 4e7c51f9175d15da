/* Eigenvector and authority scores for a graph of many components. */
#ifndef NETWORK_SPECTRAL_H
#define NETWORK_SPECTRAL_H

#include <vdjflow/call.h>

#include "network/lib/graph.h"

/* Each is the projection of a vector of ones on the leading eigenspace, of A and of A'A, scaled to
 * a maximum of 1. That is one answer even when components tie. Without edges all scores are 0. */
bool spectral_scores(const vf_call *call, const graph *g, double *eigenvector, double *authority,
                     double *eigenvalue, vf_error *error);

#endif
