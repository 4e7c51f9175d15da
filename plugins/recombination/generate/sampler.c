/* Every row of the model has a Walker alias table, so a draw is one random number and one look-up.
 * Inserted bases are drawn in the same way, four at a time. */
#include "recombination/generate/sampler.h"

#include "lib/bases.h"

enum { NO_COLUMN = -1, WORD_BASES = 4, WORDS = 256, BLOCK = 16 };

typedef struct {
    uint32_t threshold;
    int32_t columns[2]; /* drawn from the threshold on, and below it */
} alias_slot;

struct sampler {
    const model *m;
    alias_slot *slots; /* laid out like the model */
    alias_slot *pairs; /* [v][j], whose columns are v * MAX_ALLELES + j */
    /* [first or next][previous base][word]: a threshold of 24 bits, above the other word. A word's
     * first base is its highest. */
    uint32_t words[SIDE_COUNT][2][4][WORDS];
    char spellings[SIDE_COUNT][WORDS][WORD_BASES]; /* as the read has them */
    char *
        *letters[SEGMENT_COUNT]; /* each allele between its palindromes, and then SPELLING_SLACK */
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
        slots[i] = (alias_slot){0, {p[i] > 0 ? i : likeliest, i}};
    while (small > 0 && large < width) {
        const int poor = stack[--small], rich = stack[large];
        slots[poor] = (alias_slot){(uint32_t)(MAX(0, mass[poor]) * 0x1p32), {rich, poor}};
        mass[rich] -= 1 - mass[poor];
        if (mass[rich] < 1)
            stack[small++] = stack[large++];
    }
}

static inline int draw_column(const alias_slot *slots, int width, vf_rng *rng) {
    const uint64_t bits = vf_rng_bits(rng);
    const alias_slot *slot = &slots[(bits >> 32) * (uint64_t)width >> 32];
    return slot->columns[(uint32_t)bits < slot->threshold];
}

static double chain_step(const double *chain, int previous, int base) {
    const double *row = chain + (ptrdiff_t)4 * previous, sum = row_sum(row, 4);
    return sum > 0 ? row[base] / sum : 0.25;
}

static void build_words(const double *first, const double *chain, int previous, uint32_t *words) {
    double p[WORDS], mass[WORDS];
    int stack[WORDS];
    alias_slot slots[WORDS];
    for (int word = 0; word < WORDS; word++) {
        p[word] = chain_step(first, previous, word >> 6);
        for (int shift = 4; shift >= 0; shift -= 2)
            p[word] *= chain_step(chain, word >> (shift + 2) & 3, word >> shift & 3);
    }
    build_alias(p, WORDS, slots, mass, stack);
    for (int word = 0; word < WORDS; word++)
        words[word] = (slots[word].threshold & ~0xFFU) | (uint32_t)slots[word].columns[0];
}

static void build_chains(sampler *all, side s) {
    double first[16];
    model_first_bases(all->m, side_chain(s), first);
    const double *chain = model_row(all->m, side_chain(s), 0);
    for (int previous = 0; previous < 4; previous++) {
        build_words(first, chain, previous, all->words[s][0][previous]);
        build_words(chain, chain, previous, all->words[s][1][previous]);
    }
    for (int word = 0; word < WORDS; word++)
        for (int i = 0; i < WORD_BASES; i++)
            all->spellings[s][word][s == SIDE_J ? i : WORD_BASES - 1 - i] =
                base_letter(word >> 2 * i & 3);
}

/* A deletion that its gene does not allow keeps its probability, and is drawn as NO_COLUMN. */
static void build_row(sampler *all, event which, size_t row, double *mass, int *stack) {
    const int width = all->m->shapes[which].width;
    alias_slot *slots = all->slots + model_at(all->m, which, row);
    build_alias(model_row(all->m, which, row), width, slots, mass, stack);
    for (int i = 0; i < 2 * width; i++) {
        int32_t *column = &slots[i / 2].columns[i % 2];
        if (*column != NO_COLUMN && !model_feasible(all->m, which, row, *column))
            *column = NO_COLUMN;
    }
}

static char **spell_alleles(const model *m, segment part) {
    char **all = g_new0(char *, model_count(m, part) + 1);
    for (int i = 0; i < model_count(m, part); i++) {
        const int size = model_allele(m, part, i)->length + 2 * MAX_PALINDROME;
        all[i] = g_malloc0((size_t)size + SPELLING_SLACK);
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
    *all = (sampler){m, g_new0(alias_slot, m->size), g_new0(alias_slot, pairs)};
    g_autofree double *mass = g_new(double, MAX(pairs, MAX_ALLELES));
    g_autofree int *stack = g_new(int, MAX(pairs, MAX_ALLELES));
    build_alias(joint, pairs, all->pairs, mass, stack);
    for (int i = 0; i < 2 * pairs; i++) {
        int32_t *pair = &all->pairs[i / 2].columns[i % 2];
        *pair = *pair / js * MAX_ALLELES + *pair % js;
    }
    for (event which = EVENT_D; which <= EVENT_DJ_INS; which++)
        for (size_t row = 0; row < m->shapes[which].rows; row++)
            build_row(all, which, row, mass, stack);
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

/* A value of an event. When there is none, the scenario is marked, and goes on with the lowest. */
static inline int draw(const sampler *all, event which, int row, vf_rng *rng,
                       recombination *drawn) {
    const event_shape *shape = &all->m->shapes[which];
    const int column =
        draw_column(all->slots + model_at(all->m, which, (size_t)row), shape->width, rng);
    drawn->possible &= column != NO_COLUMN;
    return shape->first + MAX(column, 0);
}

static inline void lay_out(const model *m, recombination *drawn) {
    const allele *v = model_allele(m, SEGMENT_V, drawn->alleles[SEGMENT_V]),
                 *j = model_allele(m, SEGMENT_J, drawn->alleles[SEGMENT_J]);
    drawn->insertion_starts[SIDE_V] = v->length - drawn->v_deletion;
    drawn->insertion_starts[SIDE_J] =
        drawn->insertion_starts[SIDE_V] + drawn->insertions[SIDE_V] +
        model_allele(m, SEGMENT_D, drawn->alleles[SEGMENT_D])->length - drawn->d5_deletion -
        drawn->d3_deletion;
    const int j_origin =
        drawn->insertion_starts[SIDE_J] + drawn->insertions[SIDE_J] - drawn->j_deletion;
    const bool anchored =
        v->anchor != NO_ANCHOR && j->anchor != NO_ANCHOR && j->anchor + 3 <= j->length;
    drawn->length = j_origin + j->length;
    drawn->junction_start = anchored ? v->anchor : 0;
    drawn->junction_length = anchored ? MAX(0, j_origin + j->anchor + 3 - v->anchor) : 0;
    /* OLGA's scenarios keep at least one base of each gene in the junction. */
    drawn->possible &= m->rules == RULES_IGOR || (drawn->insertion_starts[SIDE_V] > v->anchor &&
                                                  drawn->j_deletion < j->anchor + 3);
}

/* In each loop no look-up waits for another, so their cache misses overlap. */
void sampler_draw(const sampler *all, vf_rng *restrict rng, recombination *restrict drawn,
                  size_t count) {
    const model *m = all->m;
    const int vs = model_count(m, SEGMENT_V), js = model_count(m, SEGMENT_J);
    const event_shape *five = &m->shapes[EVENT_D5_DEL];
    for (recombination *own = drawn; own < drawn + count; own++) {
        const unsigned pair = (unsigned)draw_column(all->pairs, vs * js, rng);
        own->possible = true;
        own->alleles[SEGMENT_V] = (int)(pair / MAX_ALLELES);
        own->alleles[SEGMENT_J] = (int)(pair % MAX_ALLELES);
        own->insertions[SIDE_V] = draw(all, EVENT_VD_INS, 0, rng, own);
        own->insertions[SIDE_J] = draw(all, EVENT_DJ_INS, 0, rng, own);
    }
    for (recombination *own = drawn; own < drawn + count; own++) {
        const int v = own->alleles[SEGMENT_V], j = own->alleles[SEGMENT_J];
        own->alleles[SEGMENT_D] = draw(all, EVENT_D, v * js + j, rng, own);
        own->v_deletion = draw(all, EVENT_V_DEL, v, rng, own);
    }
    for (recombination *own = drawn; own < drawn + count; own++) {
        own->d5_deletion = draw(all, EVENT_D5_DEL, own->alleles[SEGMENT_D], rng, own);
        own->j_deletion = draw(all, EVENT_J_DEL, own->alleles[SEGMENT_J], rng, own);
    }
    for (recombination *own = drawn; own < drawn + count; own++)
        own->d3_deletion =
            draw(all, EVENT_D3_DEL,
                 own->alleles[SEGMENT_D] * five->width + own->d5_deletion - five->first, rng, own);
    for (recombination *own = drawn; own < drawn + count; own++)
        lay_out(m, own);
}

/* Writes `count` bases, and then more up to a whole BLOCK, away from the gene's base `last`: for V
 * from `at` on, and for J back from before it. */
static inline __attribute__((always_inline)) void
insert(const sampler *all, side s, vf_rng *restrict rng, char last, char *restrict at, int count) {
    const uint32_t *words = all->words[s][0][base_code(last)];
    for (; count > 0; count -= BLOCK) {
        uint64_t bits = 0;
#pragma GCC unroll 4
        for (int i = 0; i < BLOCK / WORD_BASES; i++) {
            bits = i % 2 ? bits >> 32 : vf_rng_bits(rng);
            const uint32_t slot = words[bits & 0xFF],
                           own = -(uint32_t)((uint32_t)(bits | 0xFF) < slot);
            const uint32_t word = (((uint32_t)bits & own) | (slot & ~own)) & 0xFF;
            memcpy(s == SIDE_V ? at : at - WORD_BASES, all->spellings[s][word], WORD_BASES);
            at += s == SIDE_V ? WORD_BASES : -WORD_BASES;
            words = all->words[s][1][word & 3];
        }
    }
}

/* Copies up to SPELLING_SLACK bytes too many, which is quicker than to stop at the right one. */
static inline void copy_over(char *to, const char *from, int count) {
    int at = 0;
    do
        memcpy(to + at, from + at, SPELLING_SLACK);
    while ((at += SPELLING_SLACK) < count);
}

void sampler_spell(const sampler *all, vf_rng *restrict rng, const recombination *drawn, int begin,
                   char *restrict letters) {
    const int v_end = drawn->insertion_starts[SIDE_V], d_start = v_end + drawn->insertions[SIDE_V];
    const int d_end = drawn->insertion_starts[SIDE_J], j_start = d_end + drawn->insertions[SIDE_J];
    const char *v = all->letters[SEGMENT_V][drawn->alleles[SEGMENT_V]] + MAX_PALINDROME;
    const char *d =
        all->letters[SEGMENT_D][drawn->alleles[SEGMENT_D]] + MAX_PALINDROME + drawn->d5_deletion;
    const char *j =
        all->letters[SEGMENT_J][drawn->alleles[SEGMENT_J]] + MAX_PALINDROME + drawn->j_deletion;
    char mirrored[BLOCK + MAX_INSERTION + SPELLING_SLACK],
        *before_j = mirrored + BLOCK + MAX_INSERTION;
    insert(all, SIDE_J, rng, *j, before_j, drawn->insertions[SIDE_J]);
    begin = MIN(begin, v_end);
    copy_over(letters + begin, v + begin, v_end - begin);
    insert(all, SIDE_V, rng, v[v_end - 1], letters + v_end, drawn->insertions[SIDE_V]);
    copy_over(letters + d_start, d, d_end - d_start);
    copy_over(letters + d_end, before_j - drawn->insertions[SIDE_J], drawn->insertions[SIDE_J]);
    copy_over(letters + j_start, j, drawn->length - j_start);
}
