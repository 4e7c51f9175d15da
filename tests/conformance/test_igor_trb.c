/* The engine on IGoR's 300 real TRB reads, against its likelihoods and its EM step. */
#include "lib/columns.h"
#include "recombination/lib/estimate.h"
#include "recombination/model/igor.h"
#include "support/models.h"
#include "support/plain_engine.h"
#include "support/testing.h"

static char *cell(const vf_table *table, const char *name, size_t row) {
    const vf_text text = text_cell(text_column(table, name), row);
    return g_strndup(text.data, text.size);
}

static double number(const vf_table *table, const char *name, size_t row) {
    double value = NAN;
    vf_text_to_float(text_cell(text_column(table, name), row), &value);
    return value;
}

/* The column of an allele, a number or a base in an event's table. */
static int column_of(const model *m, event which, const char *value) {
    if (which >= EVENT_VD_CHAIN)
        return (int)(strchr("ACGT", *value) - "ACGT");
    if (which > EVENT_D)
        return (int)g_ascii_strtoll(value, NULL, 10) - m->shapes[which].first;
    int index = 0;
    while (strcmp(model_allele(m, event_segment(which), index)->name, value) != 0)
        index++;
    return index;
}

static void place(const model *m, const vf_table *placements, size_t index, plain_read *read) {
    for (size_t row = 0; row < vf_table_rows(placements); row++) {
        if (number(placements, "seq_index", row) != (double)index)
            continue;
        g_autofree char *name = cell(placements, "allele", row);
        const side s = name[3] == 'V' ? SIDE_V : SIDE_J;
        read->placements[s][read->counts[s]++] =
            (plain_placement){column_of(m, s == SIDE_V ? EVENT_V : EVENT_J, name),
                              (int)number(placements, "offset", row)};
    }
}

/* Sets *reads to the expected count of the parameter's row. */
static double parameter(const model *m, const double *counts, const vf_table *step, size_t row,
                        double *reads) {
    g_autofree char *nickname = cell(step, "event", row);
    g_autofree char *given = cell(step, "given", row);
    g_autofree char *value = cell(step, "value", row);
    g_auto(GStrv) conditions = g_strsplit_set(given, ",;", -1);
    event which = 0;
    while (strcmp(igor_event_of(which, true)->nickname, nickname) != 0)
        which++;
    int at = which >= EVENT_VD_CHAIN ? column_of(m, which, given) : 0;
    for (size_t i = 0; event_parents(which)[i] != EVENT_COUNT; i++) {
        const event parent = event_parents(which)[i];
        at = at * m->shapes[parent].width + column_of(m, parent, conditions[i]);
    }
    *reads = row_sum(counts + model_at(m, which, (size_t)at), (size_t)m->shapes[which].width);
    return model_row(m, which, (size_t)at)[column_of(m, which, value)];
}

/* IGoR charges nothing for the bases beyond a J's end. So each J placement is evaluated over its
 * own span, and counted by its part of the total. */
static double evaluate(const model *m, engine_worker *w, const plain_read *read, double total,
                       double *counts) {
    double sum = 0;
    for (int j = 0; read->counts[SIDE_V] > 0 && j < read->counts[SIDE_J]; j++) {
        plain_read one = *read;
        alignment aligned;
        one.counts[SIDE_J] = 1;
        one.placements[SIDE_J][0] = read->placements[SIDE_J][j];
        plain_to_alignment(m, &one, &aligned);
        const double part = exp(engine_likelihood(w, &aligned));
        if (counts)
            engine_count(w, part / total, counts);
        sum += part;
    }
    return sum;
}

static void check_level(const vf_table *reads, const vf_table *placements, const vf_table *step,
                        vf_simd_level level) {
    g_autoptr(model) m = installed_model("igor:human_TRB");
    g_autoptr(engine) e = engine_new(m, level);
    g_autoptr(engine_worker) w = engine_worker_new(e);
    g_autofree double *counts = g_new0(double, counts_width(m));
    const double *totals = counts + m->size;
    double errors = 0, rates = 0;
    for (size_t row = 0; row < vf_table_rows(reads); row++) {
        g_autofree char *letters = cell(reads, "sequence", row);
        plain_read read = {letters, (int)strlen(letters)};
        place(m, placements, (size_t)number(reads, "seq_index", row), &read);
        const double exact = number(reads, "likelihood_exact", row);
        const double likelihood = evaluate(m, w, &read, 0, NULL);
        assert_near(likelihood, exact, 0.01 * exact);
        errors += exact > 0 ? fabs(likelihood / exact - 1) : 0;
        const double wrong = totals[TOTAL_MISMATCHES], known = totals[TOTAL_TEMPLATED];
        if (exact > 0)
            evaluate(m, w, &read, likelihood, counts);
        engine_flush(w, counts);
        rates +=
            exact > 0 ? (totals[TOTAL_MISMATCHES] - wrong) / (totals[TOTAL_TEMPLATED] - known) : 0;
    }
    print_message("%.0f reads: mean error %.2g\n", totals[TOTAL_WEIGHT],
                  errors / totals[TOTAL_WEIGHT]);
    assert_true(totals[TOTAL_WEIGHT] >= 297);
    assert_true(errors / totals[TOTAL_WEIGHT] < 1e-4);

    const size_t last = vf_table_rows(step) - 1;
    /* IGoR averages m / g over scenarios, and we have only the mean of each. */
    assert_near(rates / totals[TOTAL_WEIGHT] / number(step, "p_alld", last), 1, 0.01);
    g_autoptr(estimator) maximise = estimator_new(m);
    estimator_update(maximise, counts, 0);
    /* A conditional that less than one read informs is compared as a count. IGoR misses 7% of read
     * 90, which moves five entries by up to that much of a read. */
    int moved = 0;
    for (size_t row = 0; row < last; row++) {
        double support = 0;
        const double gap =
            fabs(parameter(m, counts, step, row, &support) - number(step, "p_alld", row));
        if (gap * MIN(1, support) > 1e-3) {
            assert_near(gap * support, 0, 0.07);
            moved++;
        }
    }
    assert_true(moved <= 5);
}

static void likelihoods_and_one_em_step_match(void **state) {
    (void)state;
    vf_auto(vf_table) reads = shared_table("reference/igor_trb/reads.tsv");
    vf_auto(vf_table) placements = shared_table("reference/igor_trb/vj_placements.tsv");
    vf_auto(vf_table) step = shared_table("reference/igor_trb/em1.tsv");
    assert_int_equal(vf_table_rows(reads), 300);
    FOR_EACH_LEVEL (level)
        check_level(reads, placements, step, level);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(likelihoods_and_one_em_step_match)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
