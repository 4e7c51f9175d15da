/* Jensen-Shannon divergences between the six joint distributions of models. */
#ifndef JSD_DIVERGENCE_H
#define JSD_DIVERGENCE_H

#include <vdjflow/call.h>

#include "compare/jsd/mixture.h"
#include "compare/jsd/space.h"

enum { TERM_COUNT = 6, V_TERMS = 2 };

/* The first V_TERMS are those of "V only". */
extern const event TERM_EVENTS[TERM_COUNT];
extern const char *const TERM_NAMES[TERM_COUNT];

/* One model's terms, end to end. */
typedef struct {
    mixture_entropy_fn *entropy;
    double *cells;
    size_t starts[TERM_COUNT + 1];
    double entropies[TERM_COUNT];
} profile;

profile profile_make(const model *axes, const double *joints, vf_simd_level level);
void profile_clear(profile *one);

/* In natural logarithms. */
void profile_divergences(const profile *a, const profile *b, double terms[TERM_COUNT]);

/* The entropy, in bits, of each event given its parents. A chain's is that of all the bases that it
 * inserts. They sum to the entropy of a scenario. */
void event_entropies(const model *axes, const double *joints, const model *m,
                     double bits[EVENT_COUNT]);

#endif
