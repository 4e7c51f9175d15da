#include "recombination/lib/estimate.h"

#include "recombination/lib/engine/engine.h"

/* The part of each row of a starting model that is spread evenly. */
static const double START_SPREAD = 1e-4;
static const double LEAST_START_ERROR_RATE = 1e-4;
static const double LEAST_ERROR_RATE = 1e-12;
/* Anything higher would make a match no likelier than a mismatch. */
static const double MOST_ERROR_RATE = 0.5;

struct estimator {
    model *m;
    uint8_t *feasible;
};

estimator *estimator_new(model *m) {
    estimator *step = g_new(estimator, 1);
    *step = (estimator){m, g_malloc(m->size)};
    memset(step->feasible, 1, m->size);
    for (event which = EVENT_V_DEL; which <= EVENT_J_DEL; which++)
        for (size_t row = 0; row < m->shapes[which].rows; row++)
            for (int column = 0; column < m->shapes[which].width; column++)
                step->feasible[model_at(m, which, row) + (size_t)column] =
                    model_feasible(m, which, row, column);
    return step;
}

void estimator_free(estimator *step) {
    g_free(step->feasible);
    g_free(step);
}

/* The rows of a table pooled, with `spread` more shared evenly, as a distribution. */
static void pool_rows(const model *m, event which, const double *values, double spread,
                      double *pooled) {
    const size_t width = (size_t)m->shapes[which].width;
    for (size_t i = 0; i < width; i++)
        pooled[i] = spread / (double)width;
    for (size_t row = 0; m->shapes[which].rows > 1 && row < m->shapes[which].rows; row++)
        for (size_t i = 0; i < width; i++)
            pooled[i] += values[model_at(m, which, row) + i];
    row_normalise(pooled, width);
}

/* Sets a row to values + weight * (the feasible part of a distribution), normalised. */
static void blend_row(const estimator *step, size_t at, size_t width, const double *values,
                      const double *towards, double weight) {
    const uint8_t *feasible = step->feasible + at;
    double *p = step->m->p + at;
    double allowed = 0, own = 0;
    for (size_t i = 0; i < width; i++) {
        allowed += feasible[i] * towards[i];
        own += feasible[i] * values[at + i];
    }
    weight = allowed > 0 ? weight : 0;
    const double own_factor = own + weight > 0 ? 1 / (own + weight) : 0;
    const double factor = weight > 0 ? weight * own_factor / allowed : 0;
    for (size_t i = 0; i < width; i++)
        p[i] = feasible[i] * (values[at + i] * own_factor + towards[i] * factor);
}

void estimator_lift_zeros(const estimator *step) {
    model *m = step->m;
    double pooled[MAX_ALLELES], even[MAX_ALLELES];
    for (event which = 0; which < EVENT_COUNT; which++) {
        const size_t width = (size_t)m->shapes[which].width;
        pool_rows(m, which, m->p, 1, pooled);
        for (size_t i = 0; i < width; i++)
            even[i] = 1;
        for (size_t row = 0; row < m->shapes[which].rows; row++) {
            const bool empty = row_sum(model_row(m, which, row), width) == 0;
            blend_row(step, model_at(m, which, row), width, m->p, empty ? pooled : even,
                      START_SPREAD);
        }
    }
    m->error_rate = CLAMP(m->error_rate, LEAST_START_ERROR_RATE, MOST_ERROR_RATE);
    model_apply_rules(m);
}

/* Under OLGA's rules J and D do not depend on V, so every V gets the counts of all. */
static double *share_among_v(const model *m, const double *counts) {
    double *shared = g_memdup2(counts, m->size * sizeof *counts);
    const size_t vs = m->alleles[SEGMENT_V]->len;
    for (event which = EVENT_J; which <= EVENT_D; which++) {
        const size_t block = m->shapes[which].rows / vs * (size_t)m->shapes[which].width;
        double *first = shared + model_at(m, which, 0);
        for (size_t i = block; i < vs * block; i++)
            first[i % block] += first[i];
        for (size_t v = 1; v < vs; v++)
            memcpy(first + v * block, first, block * sizeof *first);
    }
    return shared;
}

void estimator_update(const estimator *step, const double *counts, double prior) {
    model *m = step->m;
    const double *totals = counts + m->size;
    g_autofree double *shared =
        m->rules == RULES_OLGA && model_has_d(m) ? share_among_v(m, counts) : NULL;
    double pooled[MAX_ALLELES];
    for (event which = 0; which < EVENT_COUNT; which++) {
        pool_rows(m, which, counts, 1, pooled);
        for (size_t row = 0; row < m->shapes[which].rows; row++)
            blend_row(step, model_at(m, which, row), (size_t)m->shapes[which].width,
                      shared ? shared : counts, pooled, prior);
    }
    if (totals[TOTAL_TEMPLATED] > 0)
        m->error_rate = CLAMP(totals[TOTAL_MISMATCHES] / totals[TOTAL_TEMPLATED], LEAST_ERROR_RATE,
                              MOST_ERROR_RATE);
}
