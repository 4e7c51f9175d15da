/* Seeded random streams (xoshiro256++). */
#ifndef VDJFLOW_RANDOM_H
#define VDJFLOW_RANDOM_H

#include <vdjflow/plugin.h>

typedef struct {
    uint64_t state[4];
} vf_rng;

/* A stream fixed by the run's seed, the step's name, the call's key values and `stream`. Give each
 * parallel item its own number, and results will not depend on threads or ranks. */
VF_API vf_rng vf_random(const vf_call *call, uint64_t stream);
/* The same for one group of a VF_WHOLE port, given by its vf_input_keys(). */
VF_API vf_rng vf_random_for(const vf_call *call, const vf_table *keys, uint64_t stream);

static inline uint64_t vf_rng_bits(vf_rng *rng) {
    uint64_t *s = rng->state;
    const uint64_t sum = s[0] + s[3];
    const uint64_t result = ((sum << 23) | (sum >> 41)) + s[0];
    const uint64_t shifted = s[1] << 17;
    s[2] ^= s[0];
    s[3] ^= s[1];
    s[1] ^= s[2];
    s[0] ^= s[3];
    s[2] ^= shifted;
    s[3] = (s[3] << 45) | (s[3] >> 19);
    return result;
}

/* In [0, 1). */
static inline double vf_rng_uniform(vf_rng *rng) {
    return (double)(vf_rng_bits(rng) >> 11) / 9007199254740992.0;
}

/* In [0, count). */
static inline uint64_t vf_rng_below(vf_rng *rng, uint64_t count) {
    __extension__ typedef unsigned __int128 wide;
    return (uint64_t)(((wide)vf_rng_bits(rng) * count) >> 64);
}

/* Moves a uniform sample of `take` of the values to the front, in random order. */
static inline void vf_rng_sample(vf_rng *rng, uint32_t *values, size_t count, size_t take) {
    for (size_t i = 0; i < take; i++) {
        const size_t other = i + vf_rng_below(rng, count - i);
        const uint32_t value = values[other];
        values[other] = values[i];
        values[i] = value;
    }
}

#endif
