/* Pgen against a list of every scenario, and against the generator. */
#include "lib/bases.h"
#include "recombination/pgen/calculator.h"
#include "support/models.h"
#include "support/testing.h"

enum { LONGEST = 96 };

/* What is left of a gene, in the coding direction. */
typedef struct {
    uint8_t codes[MAX_GENE_LENGTH + 2 * MAX_PALINDROME];
    int begin, end;
} piece;

static piece cut(const model *m, segment part, int index, int five, int three) {
    const allele *gene = model_allele(m, part, index);
    piece left = {.begin = MAX_PALINDROME + five, .end = MAX_PALINDROME + gene->length - three};
    allele_extended(gene, left.codes);
    return left;
}

static bool lies_at(const piece *one, const uint8_t *codes) {
    return memcmp(one->codes + one->begin, codes, (size_t)(one->end - one->begin)) == 0;
}

/* `count` bases inserted after `last`, away from a gene that has `kept` bases in the junction. */
static double insertion(const model *m, side s, const uint8_t *last, int count, int kept) {
    const int step = s == SIDE_V ? 1 : -1, longest = model_highest(m, side_insertion(s));
    if (count > longest ||
        (m->rules == RULES_OLGA && count == longest && longest % 3 == 1 && kept % 3 == 0))
        return 0;
    double first[16], p = model_row(m, side_insertion(s), 0)[count];
    model_first_bases(m, side_chain(s), first);
    for (int i = 0; i < count; i++, last += step)
        p *= (i == 0 ? first : model_row(m, side_chain(s), 0))[4 * last[0] + last[step]];
    return p;
}

typedef struct {
    uint8_t codes[LONGEST];
    int length;
} junction;

/* All the ways to fill the junction from `begin` to `end` with one D and two insertions. */
static double middle(const model *m, const junction *whole, int d, int begin, int end) {
    const event_shape *five = &m->shapes[EVENT_D5_DEL], *three = &m->shapes[EVENT_D3_DEL];
    double sum = 0;
    for (int a = 0; a < five->width; a++) {
        const size_t row = (size_t)d * (size_t)five->width + (size_t)a;
        for (int b = 0; b < three->width; b++) {
            const double p =
                model_row(m, EVENT_D5_DEL, 0)[row] * model_row(m, EVENT_D3_DEL, row)[b];
            const piece own = cut(m, SEGMENT_D, d, five->first + a, three->first + b);
            const int size = own.end - own.begin;
            for (int at = begin; p > 0 && at + size <= end; at++)
                if (lies_at(&own, whole->codes + at))
                    sum += p * insertion(m, SIDE_V, whole->codes + begin - 1, at - begin, begin) *
                           insertion(m, SIDE_J, whole->codes + end, end - at - size,
                                     whole->length - end);
        }
    }
    return sum;
}

static double enumerate(const model *m, const junction *whole, int v, int j) {
    const allele *j_gene = model_allele(m, SEGMENT_J, j);
    const size_t pair = (size_t)v * (size_t)model_count(m, SEGMENT_J) + (size_t)j;
    double sum = 0;
    for (int a = 0; a < m->shapes[EVENT_V_DEL].width; a++) {
        for (int b = 0; b < m->shapes[EVENT_J_DEL].width; b++) {
            const piece left = cut(m, SEGMENT_V, v, model_allele(m, SEGMENT_V, v)->anchor,
                                   m->shapes[EVENT_V_DEL].first + a);
            const piece right = cut(m, SEGMENT_J, j, m->shapes[EVENT_J_DEL].first + b,
                                    j_gene->length - j_gene->anchor - 3);
            const int begin = left.end - left.begin, end = whole->length - right.end + right.begin;
            if (begin > end || !lies_at(&left, whole->codes) ||
                !lies_at(&right, whole->codes + end))
                continue;
            for (int d = 0; d < model_count(m, SEGMENT_D); d++)
                sum += model_row(m, EVENT_V_DEL, (size_t)v)[a] *
                       model_row(m, EVENT_J_DEL, (size_t)j)[b] * model_row(m, EVENT_D, pair)[d] *
                       middle(m, whole, d, begin, end);
        }
    }
    return sum * model_row(m, EVENT_V, 0)[v] * model_row(m, EVENT_J, 0)[pair];
}

static char *draw_junction(const sampler *source, vf_rng *rng) {
    recombination drawn;
    g_autofree char *read = draw_read(source, rng, 0, &drawn);
    return g_strndup(read + drawn.junction_start, (size_t)drawn.junction_length);
}

static double sum_of(const calculator *sums, const pattern *wanted, const bool *v, const bool *j) {
    static scratch room;
    return ldexp(calculator_sum(sums, wanted, (const bool *[]){v, j}, &room).value, -PGEN_SCALE);
}

static pattern of_bases(const char *letters) {
    pattern parsed;
    assert_int_equal(pattern_from_bases(vf_text_of(letters), &parsed), PATTERN_OK);
    return parsed;
}

typedef void model_check(const model *m, const calculator *sums, const sampler *source,
                         vf_rng *rng);

static void for_each_model(vf_simd_level level, model_check *check) {
    for (uint64_t seed = 0; seed < 4; seed++) {
        vf_rng rng = test_rng(seed);
        g_autoptr(model) m = small_model(&rng, seed & 1, seed & 2 ? RULES_OLGA : RULES_IGOR);
        g_autoptr(calculator) sums = calculator_new(m, level);
        g_autoptr(sampler) source = whole_sampler(m);
        check(m, sums, source, &rng);
    }
}

static void check_enumeration(const model *m, const calculator *sums, const sampler *source,
                              vf_rng *rng) {
    for (int checked = 0; checked < 40;) {
        g_autofree char *letters = draw_junction(source, rng);
        junction whole;
        whole.length = (int)bases_encode(vf_text_of(letters), whole.codes);
        if (m->rules == RULES_OLGA && whole.length % 3 != 0)
            continue;
        const pattern wanted = of_bases(letters);
        double total = 0;
        for (int v = 0; v < 3; v++) {
            for (int j = 0; j < 3; j++) {
                const bool vs[] = {v == 0, v == 1, v == 2}, js[] = {j == 0, j == 1, j == 2};
                const double expected = enumerate(m, &whole, v, j);
                assert_near(sum_of(sums, &wanted, vs, js), expected, 1e-12 * expected);
                total += expected;
            }
        }
        assert_near(sum_of(sums, &wanted, NULL, NULL), total, 1e-12 * total);
        checked += total > 0;
    }
}

static void equals_enumeration(void **state) {
    (void)state;
    FOR_EACH_LEVEL (level) {
        for_each_model(level, check_enumeration);
    }
}

/* Fixes each codon from `at` on in turn. */
static double sum_codings(const calculator *sums, pattern *wanted, int at) {
    if (at == wanted->count)
        return sum_of(sums, wanted, NULL, NULL);
    const codon_set allowed = wanted->codons[at];
    double total = 0;
    for (codon_set rest = allowed; rest; rest &= rest - 1) {
        wanted->codons[at] = rest & -rest;
        total += sum_codings(sums, wanted, at + 1);
    }
    wanted->codons[at] = allowed;
    return total;
}

static void check_codings(const model *m, const calculator *sums, const sampler *source,
                          vf_rng *rng) {
    (void)m;
    for (int checked = 0; checked < 8;) {
        g_autofree char *letters = draw_junction(source, rng);
        uint8_t codes[LONGEST];
        char residues[LONGEST / 3] = "";
        const size_t length = (size_t)bases_encode(vf_text_of(letters), codes);
        if (length > 21 || junction_translate(codes, length, residues) == JUNCTION_OUT_OF_FRAME)
            continue;
        residues[2] = checked % 2 ? 'X' : residues[2];
        pattern wanted;
        assert_int_equal(pattern_from_residues(vf_text_of(residues), &wanted), PATTERN_OK);
        const double expected = sum_codings(sums, &wanted, 0);
        assert_near(sum_of(sums, &wanted, NULL, NULL), expected, 1e-11 * expected);
        checked += expected > 0;
    }
}

static void residues_sum_their_codings(void **state) {
    (void)state;
    FOR_EACH_LEVEL (level) {
        for_each_model(level, check_codings);
    }
}

/* The junctions to count are drawn first, so that their counts have no bias. */
static void check_frequencies(const model *m, const calculator *sums, const sampler *source,
                              vf_rng *rng) {
    enum { WATCHED = 400, DRAWS = 200000 };
    g_autoptr(GHashTable) watched = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (int i = 0; i < WATCHED; i++)
        g_hash_table_replace(watched, draw_junction(source, rng), g_new0(double, 1));
    for (int i = 0; i < DRAWS; i++) {
        g_autofree char *letters = draw_junction(source, rng);
        double *count = g_hash_table_lookup(watched, letters);
        if (count)
            ++*count;
    }
    double all_seen = 0, all_expected = 0;
    g_autoptr(GList) names = g_hash_table_get_keys(watched);
    for (const GList *name = names; name; name = name->next) {
        if (m->rules == RULES_OLGA && strlen(name->data) % 3 != 0)
            continue;
        const pattern wanted = of_bases(name->data);
        const double expected = DRAWS * sum_of(sums, &wanted, NULL, NULL),
                     seen = *(const double *)g_hash_table_lookup(watched, name->data);
        assert_near(seen, expected, 5 * sqrt(expected) + 3);
        all_seen += seen;
        all_expected += expected;
    }
    assert_true(all_expected > 100);
    assert_near(all_seen, all_expected, 4 * sqrt(all_expected));
}

static void generated_frequencies_match(void **state) {
    (void)state;
    for_each_model(test_best_level(), check_frequencies);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(equals_enumeration),
                                       cmocka_unit_test(residues_sum_their_codings),
                                       cmocka_unit_test(generated_frequencies_match)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
