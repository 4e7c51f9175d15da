/* The engine against plain sums. */
#include "recombination/lib/aligner.h"
#include "recombination/lib/estimate.h"
#include "support/models.h"
#include "support/plain_engine.h"
#include "support/testing.h"

/* Every allele where the true one lies, on a read that may be cut short and may hold Ns. */
static void place_all(const model *m, const recombination *drawn, char *letters, vf_rng *rng,
                      plain_read *read) {
    const int cut = (int)vf_rng_below(rng, 3) * 13, j_cut = (int)vf_rng_below(rng, 2) * 20;
    const int length = drawn->length - cut - j_cut;
    letters[cut + length] = '\0';
    for (uint64_t unknown = vf_rng_below(rng, 2) * vf_rng_below(rng, 6); unknown > 0; unknown--)
        letters[cut + (int)vf_rng_below(rng, (uint64_t)length)] = 'N';
    *read = (plain_read){letters + cut, length};
    for (side s = 0; s < SIDE_COUNT; s++) {
        const int count = read->counts[s] = model_count(m, side_segment(s));
        const int truth = drawn->alleles[side_segment(s)];
        const int offset =
            s == SIDE_V ? 0 : drawn->length - model_allele(m, SEGMENT_J, truth)->length;
        for (int i = 0; i < count; i++)
            read->placements[s][i] = (plain_placement){(truth + i) % count, offset - cut};
    }
}

enum { READS = 30 };

static void check_engine(const model *m, const engine *e, const alignment *reads,
                         const double *likelihoods, const double *expected, double tolerance) {
    g_autoptr(engine_worker) w = engine_worker_new(e);
    g_autofree double *counts = g_new0(double, counts_width(m));
    for (int i = 0; i < READS; i++) {
        assert_near(exp(engine_likelihood(w, &reads[i])), likelihoods[i],
                    tolerance * likelihoods[i]);
        engine_count(w, 2, counts);
    }
    engine_flush(w, counts);
    for (size_t i = 0; i < counts_width(m); i++)
        if (i < m->size || i >= m->size + TOTAL_TEMPLATED)
            assert_near(counts[i] / 2, expected[i], tolerance * (1 + expected[i]));
}

static void check_small_model(bool has_d, model_rules rules, uint64_t seed) {
    vf_rng rng = test_rng(seed);
    g_autoptr(model) m = small_model(&rng, has_d, rules);
    g_autoptr(sampler) source = whole_sampler(m);
    g_autofree double *expected = g_new0(double, counts_width(m));
    g_autofree alignment *reads = g_new(alignment, READS);
    double likelihoods[READS];
    for (int i = 0; i < READS; i++) {
        recombination drawn;
        plain_read read;
        double best = 0;
        g_autofree char *letters = draw_read(source, &rng, m->error_rate, &drawn);
        place_all(m, &drawn, letters, &rng, &read);
        plain_to_alignment(m, &read, &reads[i]);
        likelihoods[i] = plain_enumerate(m, &read, expected, &best);
        assert_near(plain_likelihood(m, &read), likelihoods[i], 1e-10 * likelihoods[i]);
    }
    FOR_EACH_LEVEL (level) {
        g_autoptr(engine) e = engine_new(m, level);
        check_engine(m, e, reads, likelihoods, expected, 1e-3);
        engine_stop_pruning(e);
        check_engine(m, e, reads, likelihoods, expected, 3e-6);
    }
}

static void likelihoods_and_counts_equal_enumeration(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 8; seed++)
        check_small_model(seed % 4 != 0, seed < 4 ? RULES_IGOR : RULES_OLGA, seed);
}

/* Pruning may leave a mean error under 1e-4, and at most 1 read in 1,000 off by 1%. */
static void check_pruning(const model *truth, const model *m, double error_rate, int count) {
    const char *more = g_getenv("VDJFLOW_TEST_SCALE");
    count *= more ? (int)g_ascii_strtoll(more, NULL, 10) : 1;
    vf_rng rng = test_rng(7);
    g_autoptr(sampler) source = whole_sampler(truth);
    g_autoptr(aligner) genes = aligner_new(m, test_best_level());
    g_autofree aligner_scratch *scratch = aligner_scratch_new();
    g_autoptr(engine) e = engine_new(m, test_best_level());
    g_autoptr(engine_worker) w = engine_worker_new(e);
    double errors = 0, worst = 0;
    int compared = 0, far_off = 0;
    for (int i = 0; i < count; i++) {
        recombination drawn;
        alignment aligned;
        plain_read read;
        g_autofree char *letters = draw_read(source, &rng, error_rate, &drawn);
        aligner_align(genes, scratch, &(read_fields){vf_text_of(letters)}, &aligned);
        assert_int_equal(aligned.head.status, READ_USED);
        if (aligned.head.repaired)
            continue;
        plain_from_alignment(m, letters, &aligned, &read);
        const double error =
            fabs(exp(engine_likelihood(w, &aligned) - log(plain_likelihood(m, &read))) - 1);
        errors += error;
        worst = MAX(worst, error);
        far_off += error > 0.01;
        compared++;
    }
    print_message("%d reads: mean error %.2g, worst %.2g\n", compared, errors / compared, worst);
    assert_true(compared > count * 9 / 10);
    assert_true(errors / compared < 1e-4);
    assert_true(far_off <= compared / 1000);
}

static void pruning_is_within_limits_on_igh(void **state) {
    (void)state;
    g_autoptr(model) truth = installed_model("igor:human_IGH");
    g_autoptr(model) m = model_copy(truth);
    check_pruning(truth, m, m->error_rate, 60);
    m->error_rate = 0.04;
    check_pruning(truth, m, m->error_rate, 30);
    m->error_rate = truth->error_rate;
    model_make_flat(m);
    check_pruning(truth, m, m->error_rate, 20);
}

static void pruning_is_within_limits_on_t_cell_loci(void **state) {
    (void)state;
    static const char *const names[] = {"igor:human_TRB", "igor:human_TRA"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(model) m = installed_model(names[i]);
        check_pruning(m, m, m->error_rate, 100);
    }
}

static void a_prior_keeps_unseen_pairs_and_zero_does_not(void **state) {
    (void)state;
    vf_rng rng = test_rng(1);
    g_autoptr(model) m = small_model(&rng, true, RULES_IGOR);
    g_autoptr(estimator) step = estimator_new(m);
    g_autofree double *counts = g_new0(double, counts_width(m));
    counts[model_at(m, EVENT_J, 0)] = counts[model_at(m, EVENT_J, 0) + 1] =
        counts[model_at(m, EVENT_J, 1)] = 10;
    estimator_update(step, counts, 1);
    assert_near(model_row(m, EVENT_J, 1)[1], (10 + 1.0 / 3) / 31 / 11, 1e-12);
    for (size_t row = 0; row < m->shapes[EVENT_J_DEL].rows; row++)
        assert_near(row_sum(model_row(m, EVENT_J_DEL, row), (size_t)m->shapes[EVENT_J_DEL].width),
                    1, 1e-12);
    estimator_update(step, counts, 0);
    assert_near(model_row(m, EVENT_J, 1)[1], 0, 0);
    assert_near(model_row(m, EVENT_J, 0)[1], 0.5, 0);
    assert_near(row_sum(model_row(m, EVENT_J, 2), 3), 0, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(likelihoods_and_counts_equal_enumeration),
        cmocka_unit_test(pruning_is_within_limits_on_igh),
        cmocka_unit_test(pruning_is_within_limits_on_t_cell_loci),
        cmocka_unit_test(a_prior_keeps_unseen_pairs_and_zero_does_not)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
