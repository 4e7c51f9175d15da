/* What follows from a model's tables. */
#include "recombination/lib/model.h"

double row_sum(const double *row, size_t width) {
    double sum = 0;
    for (size_t i = 0; i < width; i++)
        sum += row[i];
    return sum;
}

void row_normalise(double *row, size_t width) {
    const double sum = row_sum(row, width);
    for (size_t i = 0; sum > 0 && i < width; i++)
        row[i] /= sum;
}

void model_make_flat(model *m) {
    for (event which = 0; which < EVENT_COUNT; which++) {
        const event_shape *shape = &m->shapes[which];
        for (size_t row = 0; row < shape->rows; row++) {
            double *p = model_row(m, which, row);
            for (int column = 0; column < shape->width; column++)
                p[column] = model_feasible(m, which, row, column);
            row_normalise(p, (size_t)shape->width);
        }
    }
}

/* P(J,D), as [j][d]. */
static double *joint_jd(const model *m) {
    const size_t js = m->alleles[SEGMENT_J]->len;
    const size_t ds = m->alleles[SEGMENT_D]->len;
    double *joint = g_new0(double, js *ds);
    for (size_t v = 0; v < m->alleles[SEGMENT_V]->len; v++) {
        for (size_t j = 0; j < js; j++) {
            const double pair = model_row(m, EVENT_V, 0)[v] * model_row(m, EVENT_J, v)[j];
            const double *given = model_row(m, EVENT_D, v * js + j);
            for (size_t d = 0; d < ds; d++)
                joint[j * ds + d] += pair * given[d];
        }
    }
    return joint;
}

static bool depends_on_v(const model *m, event which) {
    const size_t vs = m->alleles[SEGMENT_V]->len;
    const size_t block = m->shapes[which].rows / vs * (size_t)m->shapes[which].width;
    const double *p = model_row(m, which, 0);
    return memcmp(p, p + block, (vs - 1) * block * sizeof *p) != 0;
}

bool model_depends_on_v(const model *m) {
    return depends_on_v(m, EVENT_J) || depends_on_v(m, EVENT_D);
}

void model_apply_rules(model *m) {
    if (m->rules != RULES_OLGA || !model_has_d(m) || !model_depends_on_v(m))
        return;
    const size_t js = m->alleles[SEGMENT_J]->len;
    const size_t ds = m->alleles[SEGMENT_D]->len;
    g_autofree double *joint = joint_jd(m);
    for (size_t j = 0; j < js; j++) {
        const double usage = row_sum(joint + j * ds, ds);
        row_normalise(joint + j * ds, ds);
        for (size_t v = 0; v < m->alleles[SEGMENT_V]->len; v++) {
            model_row(m, EVENT_J, v)[j] = usage;
            memcpy(model_row(m, EVENT_D, v * js + j), joint + j * ds, ds * sizeof *joint);
        }
    }
}

double *model_usage(const model *m, segment part) {
    const size_t count = m->alleles[part]->len;
    if (part == SEGMENT_V)
        return g_memdup2(model_row(m, EVENT_V, 0), count * sizeof(double));
    const size_t ds = m->alleles[SEGMENT_D]->len;
    g_autofree double *joint = joint_jd(m);
    double *usage = g_new0(double, count);
    for (size_t j = 0; j < m->alleles[SEGMENT_J]->len; j++)
        for (size_t d = 0; d < ds; d++)
            usage[part == SEGMENT_J ? j : d] += joint[j * ds + d];
    return usage;
}

double *model_row_weights(const model *m, event which) {
    const event *parents = event_parents(which);
    if (parents[0] != EVENT_COUNT && parents[1] == EVENT_COUNT)
        return model_usage(m, event_segment(parents[0]));
    const size_t rows = m->shapes[which].rows;
    double *weights = g_new(double, rows);
    g_autofree double *outer =
        parents[0] != EVENT_COUNT ? model_usage(m, event_segment(parents[0])) : NULL;
    for (size_t row = 0; row < rows; row++)
        weights[row] =
            outer ? outer[model_row_parent(m, which, row, 0)] * model_row(m, parents[1], 0)[row]
                  : 1;
    return weights;
}

void model_first_bases(const model *m, event chain, double first[16]) {
    memcpy(first, model_row(m, chain, 0), 16 * sizeof *first);
    if (m->rules == RULES_IGOR)
        return;
    /* Every row of a high power of the lazy chain (T + I) / 2 is T's stationary distribution. */
    for (size_t i = 0; i < 16; i++)
        first[i] = (first[i] + (i % 5 == 0)) / 2;
    for (int squaring = 0; squaring < 20; squaring++) {
        double square[16] = {0};
        for (size_t i = 0; i < 16; i++)
            for (size_t k = 0; k < 4; k++)
                square[i] += first[i / 4 * 4 + k] * first[k * 4 + i % 4];
        memcpy(first, square, sizeof square);
        for (size_t row = 0; row < 4; row++)
            row_normalise(first + 4 * row, 4);
    }
}
