/* The M step: probabilities from expected counts. */
#ifndef ESTIMATE_H
#define ESTIMATE_H

#include "recombination/lib/model.h"

/* Holds which entries of a model are feasible, which does not change from step to step. */
typedef struct estimator estimator;

estimator *estimator_new(model *m);
void estimator_free(estimator *step);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(estimator, estimator_free)

/* Gives every feasible entry a little probability, so that reads can contradict a zero. */
void estimator_lift_zeros(const estimator *step);

/* Each row becomes (counts + prior * marginal) / (sum + prior), where the marginal pools the rows
 * of its table. `counts` is laid out as engine.h says. */
void estimator_update(const estimator *step, const double *counts, double prior);

#endif
