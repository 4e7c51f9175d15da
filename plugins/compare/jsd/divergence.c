/* JSD(p, q) = sum over cells of  (p log p + q log q) / 2 - m log m,  with m = (p + q) / 2.
 * A cell that only one model has gives p log(2) / 2. */
#include "compare/jsd/divergence.h"

#include <math.h>

const event TERM_EVENTS[] = {EVENT_D,      EVENT_V_DEL,  EVENT_J_DEL,
                             EVENT_D3_DEL, EVENT_VD_INS, EVENT_DJ_INS};
const char *const TERM_NAMES[] = {"jsd_genes",      "jsd_v_deletion",   "jsd_j_deletion",
                                  "jsd_d_deletion", "jsd_vd_insertion", "jsd_dj_insertion"};

profile profile_make(const model *axes, const double *joints) {
    size_t count = 0;
    for (size_t i = 0; i < axes->size; i++)
        count += joints[i] > 0;
    profile one = {
        g_new(uint32_t, count + 1), g_new(double, count + 1), g_new(double, count + 1), {0}};
    size_t filled = 0;
    for (size_t term = 0; term < TERM_COUNT; term++) {
        const event which = TERM_EVENTS[term];
        for (size_t i = model_at(axes, which, 0);
             i < model_at(axes, which, axes->shapes[which].rows); i++) {
            if (joints[i] <= 0)
                continue;
            one.cells[filled] = (uint32_t)i;
            one.values[filled] = joints[i];
            one.parts[filled++] = joints[i] * log(joints[i]);
        }
        one.ends[term] = filled;
    }
    return one;
}

void profile_clear(profile *one) {
    g_free(one->cells);
    g_free(one->values);
    g_free(one->parts);
}

void profile_divergences(const profile *a, const profile *b, double terms[TERM_COUNT]) {
    size_t i = 0, k = 0;
    for (size_t term = 0; term < TERM_COUNT; term++) {
        double shared = 0, alone = 0;
        while (i < a->ends[term] && k < b->ends[term]) {
            if (a->cells[i] != b->cells[k]) {
                alone += a->cells[i] < b->cells[k] ? a->values[i++] : b->values[k++];
                continue;
            }
            const double mean = (a->values[i] + b->values[k]) / 2;
            shared += (a->parts[i++] + b->parts[k++]) / 2 - mean * log(mean);
        }
        while (i < a->ends[term])
            alone += a->values[i++];
        while (k < b->ends[term])
            alone += b->values[k++];
        terms[term] = fmax(0, shared + alone * G_LN2 / 2);
    }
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
