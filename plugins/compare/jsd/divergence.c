/* JSD(p, q) = H((p + q) / 2) - (H(p) + H(q)) / 2. One kernel gives all three, so equal models are
 * at distance exactly 0. */
#include "compare/jsd/divergence.h"

#include <math.h>

const event TERM_EVENTS[] = {EVENT_D,      EVENT_V_DEL,  EVENT_J_DEL,
                             EVENT_D3_DEL, EVENT_VD_INS, EVENT_DJ_INS};
const char *const TERM_NAMES[] = {"jsd_genes",      "jsd_v_deletion",   "jsd_j_deletion",
                                  "jsd_d_deletion", "jsd_vd_insertion", "jsd_dj_insertion"};

/* Smaller cells change no sum, and could become denormal numbers, which are slow. */
static const double LEAST_CELL = 1e-100;

static double term_entropy(const profile *a, const profile *b, size_t term) {
    const size_t begin = a->starts[term];
    return a->entropy(a->cells + begin, b->cells + begin, a->starts[term + 1] - begin);
}

profile profile_make(const model *axes, const double *joints, vf_simd_level level) {
    profile one = {VF_SIMD_PICK(mixture_entropy, level), g_new(double, axes->size)};
    for (size_t term = 0, filled = 0; term < TERM_COUNT; term++) {
        const event which = TERM_EVENTS[term];
        for (size_t i = model_at(axes, which, 0);
             i < model_at(axes, which, axes->shapes[which].rows); i++)
            one.cells[filled++] = joints[i] > LEAST_CELL ? joints[i] : 0;
        one.starts[term + 1] = filled;
        one.entropies[term] = term_entropy(&one, &one, term);
    }
    return one;
}

void profile_clear(profile *one) { g_free(one->cells); }

void profile_divergences(const profile *a, const profile *b, double terms[TERM_COUNT]) {
    for (size_t term = 0; term < TERM_COUNT; term++)
        terms[term] =
            fmax(0, term_entropy(a, b, term) - (a->entropies[term] + b->entropies[term]) / 2);
}

/* The sum over cells of -p log2(p / total). */
static double row_bits(const double *p, size_t width) {
    const double total = row_sum(p, width);
    double bits = 0;
    for (size_t i = 0; i < width; i++)
        bits -= p[i] > 0 ? p[i] * log2(p[i] / total) : 0;
    return bits;
}

/* The chain is taken as stationary, since the gene's last base matters for a base or two. */
static double chain_bits(const model *m, event chain) {
    const event lengths = chain == EVENT_VD_CHAIN ? EVENT_VD_INS : EVENT_DJ_INS;
    model stationary = *m;
    stationary.rules = RULES_OLGA;
    double first[16], per_base = 0, bits = 0;
    model_first_bases(&stationary, chain, first);
    for (size_t base = 0; base < 4; base++)
        per_base += first[base] * row_bits(model_row(m, chain, base), 4);
    for (int length = 1; length < m->shapes[lengths].width; length++)
        bits += model_row(m, lengths, 0)[length] *
                (m->rules == RULES_OLGA ? row_bits(first, 4) + (length - 1) * per_base
                                        : length * per_base);
    return bits;
}

void event_entropies(const model *axes, const double *joints, const model *m,
                     double bits[EVENT_COUNT]) {
    for (event which = 0; which < EVENT_COUNT; which++) {
        bits[which] = which >= EVENT_VD_CHAIN ? chain_bits(m, which) : 0;
        for (size_t row = 0; which < EVENT_VD_CHAIN && row < axes->shapes[which].rows; row++)
            bits[which] +=
                row_bits(joints + model_at(axes, which, row), (size_t)axes->shapes[which].width);
    }
}
