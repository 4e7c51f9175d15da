/* Jensen-Shannon divergences between the six joint distributions of models. */
#ifndef JSD_DIVERGENCE_H
#define JSD_DIVERGENCE_H

#include "compare/jsd/space.h"

enum { TERM_COUNT = 6, V_TERMS = 2 };

/* The first V_TERMS are those of "V only". */
extern const event TERM_EVENTS[TERM_COUNT];
extern const char *const TERM_NAMES[TERM_COUNT];

/* One model's terms, without the cells that are zero. */
typedef struct {
    uint32_t *cells;        /* places in the space's layout, ascending */
    double *values, *parts; /* p, and p log p */
    size_t ends[TERM_COUNT];
} profile;

profile profile_make(const model *axes, const double *joints);
void profile_clear(profile *one);

/* In natural logarithms. */
void profile_divergences(const profile *a, const profile *b, double terms[TERM_COUNT]);

/* The entropy, in bits, of each event given its parents. A chain's is that of all the bases that it
 * inserts. They sum to the entropy of a scenario. */
void event_entropies(const model *axes, const double *joints, const model *m,
                     double bits[EVENT_COUNT]);

#endif
