/* Every row of the model has a Walker alias table, so a draw is one random number and one look-up.
 */
#include "recombination/generate/sampler.h"

#include "lib/bases.h"

enum { NO_COLUMN = -1 };

typedef struct {
    uint32_t threshold; /* the slot's own column is drawn below this */
    int32_t alias;
} alias_slot;

struct sampler {
    const model *m;
    alias_slot *slots;                    /* laid out like the model */
    alias_slot *pairs;                    /* [v][j] */
    uint32_t chains[SIDE_COUNT][2][4][4]; /* [first or next][previous]: cumulative, of 2^31 */
    char **letters[SEGMENT_COUNT];        /* each allele between its palindromes */
};

/* Vose's method. Zeros are never drawn, and a row of zeros gives NO_COLUMN. */
static void build_alias(const double *p, int width, alias_slot *slots, double *mass, int *stack) {
    const double sum = row_sum(p, (size_t)width);
    int small = 0, large = width, likeliest = NO_COLUMN;
    for (int i = 0; sum > 0 && i < width; i++) {
        mass[i] = p[i] * width / sum;
        stack[mass[i] < 1 ? small++ : --large] = i;
        likeliest = likeliest == NO_COLUMN || p[i] > p[likeliest] ? i : likeliest;
    }
    for (int i = 0; i < width; i++)
        slots[i] = (alias_slot){0, p[i] > 0 ? i : likeliest};
    while (small > 0 && large < width) {
        const int poor = stack[--small], rich = stack[large];
        slots[poor] = (alias_slot){(uint32_t)(MAX(0, mass[poor]) * 0x1p32), rich};
        mass[rich] -= 1 - mass[poor];
        if (mass[rich] < 1)
            stack[small++] = stack[large++];
    }
}

static inline int draw_column(const alias_slot *slots, int width, vf_rng *rng) {
    const uint64_t bits = vf_rng_bits(rng);
    const int column = (int)((bits >> 32) * (uint64_t)width >> 32);
    const alias_slot slot = slots[column];
    return (uint32_t)bits < slot.threshold ? column : slot.alias;
}

static inline int draw(const sampler *all, event which, int row, vf_rng *rng) {
    return draw_column(all->slots + model_at(all->m, which, (size_t)row),
                       all->m->shapes[which].width, rng);
}

static void build_chains(sampler *all, side s) {
    double first[16];
    model_first_bases(all->m, side_chain(s), first);
    const double *tables[] = {first, model_row(all->m, side_chain(s), 0)};
    for (size_t which = 0; which < 2; which++) {
        for (size_t previous = 0; previous < 4; previous++) {
            const double *p = tables[which] + 4 * previous;
            const double sum = row_sum(p, 4);
            for (size_t base = 0; base < 4; base++)
                all->chains[s][which][previous][base] =
                    (uint32_t)(0x1p31 *
                               (sum > 0 ? row_sum(p, base + 1) / sum : (double)(base + 1) / 4));
        }
    }
}

static char **spell_alleles(const model *m, segment part) {
    char **all = g_new0(char *, model_count(m, part) + 1);
    for (int i = 0; i < model_count(m, part); i++) {
        const int size = model_allele(m, part, i)->length + 2 * MAX_PALINDROME;
        all[i] = g_malloc((size_t)size);
        allele_extended(model_allele(m, part, i), (uint8_t *)all[i]);
        for (int at = 0; at < size; at++)
            all[i][at] = base_letter((uint8_t)all[i][at]);
    }
    return all;
}

sampler *sampler_new(const model *m, const bool *const allowed[SIDE_COUNT], vf_error *error) {
    const int js = model_count(m, SEGMENT_J), pairs = model_count(m, SEGMENT_V) * js;
    g_autofree double *joint = g_new(double, pairs);
    for (int pair = 0; pair < pairs; pair++)
        joint[pair] = allowed[SIDE_V][pair / js] && allowed[SIDE_J][pair % js]
                          ? model_row(m, EVENT_V, 0)[pair / js] * model_row(m, EVENT_J, 0)[pair]
                          : 0;
    if (row_sum(joint, (size_t)pairs) == 0) {
        vf_error_set(error, "the model gives no probability to these V and J genes");
        return NULL;
    }
    sampler *all = g_new(sampler, 1);
    *all = (sampler){m, g_new(alias_slot, m->size), g_new(alias_slot, pairs)};
    g_autofree double *mass = g_new(double, MAX(pairs, MAX_ALLELES));
    g_autofree int *stack = g_new(int, MAX(pairs, MAX_ALLELES));
    build_alias(joint, pairs, all->pairs, mass, stack);
    for (event which = EVENT_D; which <= EVENT_DJ_INS; which++)
        for (size_t row = 0; row < m->shapes[which].rows; row++)
            build_alias(model_row(m, which, row), m->shapes[which].width,
                        all->slots + model_at(m, which, row), mass, stack);
    for (side s = 0; s < SIDE_COUNT; s++)
        build_chains(all, s);
    for (segment part = 0; part < SEGMENT_COUNT; part++)
        all->letters[part] = spell_alleles(m, part);
    return all;
}

void sampler_free(sampler *all) {
    for (segment part = 0; part < SEGMENT_COUNT; part++)
        g_strfreev(all->letters[part]);
    g_free(all->slots);
    g_free(all->pairs);
    g_free(all);
}

static inline bool draw_value(const sampler *all, event which, int row, vf_rng *rng, int *value) {
    const int column = draw(all, which, row, rng);
    *value = all->m->shapes[which].first + column;
    return column != NO_COLUMN &&
           (which > EVENT_J_DEL || model_feasible(all->m, which, (size_t)row, column));
}

bool sampler_draw(const sampler *all, vf_rng *rng, recombination *drawn) {
    const model *m = all->m;
    const int js = model_count(m, SEGMENT_J);
    const int pair = draw_column(all->pairs, model_count(m, SEGMENT_V) * js, rng);
    const int v = pair / js, j = pair % js, d = draw(all, EVENT_D, pair, rng);
    const event_shape *five = &m->shapes[EVENT_D5_DEL];
    *drawn = (recombination){{v, d, j}};
    if (d == NO_COLUMN || !draw_value(all, EVENT_V_DEL, v, rng, &drawn->v_deletion) ||
        !draw_value(all, EVENT_J_DEL, j, rng, &drawn->j_deletion) ||
        !draw_value(all, EVENT_D5_DEL, d, rng, &drawn->d5_deletion) ||
        !draw_value(all, EVENT_D3_DEL, d * five->width + drawn->d5_deletion - five->first, rng,
                    &drawn->d3_deletion) ||
        !draw_value(all, EVENT_VD_INS, 0, rng, &drawn->insertions[SIDE_V]) ||
        !draw_value(all, EVENT_DJ_INS, 0, rng, &drawn->insertions[SIDE_J]))
        return false;
    const allele *v_gene = model_allele(m, SEGMENT_V, v), *j_gene = model_allele(m, SEGMENT_J, j);
    drawn->insertion_starts[SIDE_V] = v_gene->length - drawn->v_deletion;
    drawn->insertion_starts[SIDE_J] = drawn->insertion_starts[SIDE_V] + drawn->insertions[SIDE_V] +
                                      model_allele(m, SEGMENT_D, d)->length - drawn->d5_deletion -
                                      drawn->d3_deletion;
    const int j_origin =
        drawn->insertion_starts[SIDE_J] + drawn->insertions[SIDE_J] - drawn->j_deletion;
    drawn->length = j_origin + j_gene->length;
    if (v_gene->anchor != NO_ANCHOR && j_gene->anchor != NO_ANCHOR &&
        j_gene->anchor + 3 <= j_gene->length) {
        drawn->junction_start = v_gene->anchor;
        drawn->junction_length = MAX(0, j_origin + j_gene->anchor + 3 - v_gene->anchor);
    }
    /* OLGA's scenarios keep at least one base of each gene in the junction. */
    return m->rules == RULES_IGOR || (drawn->insertion_starts[SIDE_V] > v_gene->anchor &&
                                      drawn->j_deletion < j_gene->anchor + 3);
}

/* Writes `count` bases, stepping away from the gene's last base at `from`. */
static void insert(const sampler *all, side s, vf_rng *rng, char *from, int count) {
    uint8_t base = base_code(*from);
    uint64_t bits = 0;
    for (int i = 0; i < count; i++) {
        bits = i % 2 ? bits >> 32 : vf_rng_bits(rng);
        const uint32_t *cumulative = all->chains[s][i > 0][base];
        const uint32_t point = (uint32_t)bits >> 1;
        base = (uint8_t)((point >= cumulative[0]) + (point >= cumulative[1]) +
                         (point >= cumulative[2]));
        from += s == SIDE_V ? 1 : -1;
        *from = base_letter(base);
    }
}

void sampler_spell(const sampler *all, vf_rng *rng, const recombination *drawn, char *letters) {
    const int v_end = drawn->insertion_starts[SIDE_V], d_start = v_end + drawn->insertions[SIDE_V];
    const int d_end = drawn->insertion_starts[SIDE_J], j_start = d_end + drawn->insertions[SIDE_J];
    memcpy(letters, all->letters[SEGMENT_V][drawn->alleles[SEGMENT_V]] + MAX_PALINDROME,
           (size_t)v_end);
    memcpy(letters + d_start,
           all->letters[SEGMENT_D][drawn->alleles[SEGMENT_D]] + MAX_PALINDROME + drawn->d5_deletion,
           (size_t)(d_end - d_start));
    memcpy(letters + j_start,
           all->letters[SEGMENT_J][drawn->alleles[SEGMENT_J]] + MAX_PALINDROME + drawn->j_deletion,
           (size_t)(drawn->length - j_start));
    insert(all, SIDE_V, rng, letters + v_end - 1, drawn->insertions[SIDE_V]);
    insert(all, SIDE_J, rng, letters + j_start, drawn->insertions[SIDE_J]);
}
