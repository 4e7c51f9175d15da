/* Models and reads for tests. */
#ifndef TEST_MODELS_H
#define TEST_MODELS_H

#include "recombination/generate/sampler.h"

/* A small model with random genes and probabilities, two of whose V alleles nearly match. */
model *small_model(vf_rng *rng, bool has_d, model_rules rules);

/* Skips the test when the model is not installed. */
model *installed_model(const char *name);

/* Draws from all of a model's usable alleles. */
sampler *whole_sampler(const model *m);

/* A generated read, with errors, as a string that the caller frees. */
char *draw_read(const sampler *source, vf_rng *rng, double error_rate, recombination *drawn);

#endif
