/* The wilcoxon plugin: two-sided rank-sum tests between groups, as R's wilcox.test makes them. */
#include <glib.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <vdjflow/vdjflow.h>

#include "lib/columns.h"
#include "lib/statistics.h"

enum { EXACT_BELOW = 50, MOST_GROUPS = 1000 };

/* P(W <= w) without ties. ways[k][u] counts the arrangements of k values of the first group with
 * sum u. */
static double exact_tail(size_t m, size_t n, size_t w) {
    g_autofree double *ways = g_new0(double, (m + 1) * (w + 1));
    double all = 1, reaching = 0;
    for (size_t k = 0; k <= m; k++)
        ways[k * (w + 1)] = 1;
    for (size_t added = 1; added <= n; added++)
        for (size_t k = 1; k <= m; k++)
            for (size_t u = added; u <= w; u++)
                ways[k * (w + 1) + u] += ways[(k - 1) * (w + 1) + u - added];
    for (size_t k = 1; k <= m; k++)
        all *= (double)(n + k) / (double)k;
    for (size_t u = 0; u <= w; u++)
        reaching += ways[m * (w + 1) + u];
    return reaching / all;
}

static void add_test(vf_table *row, GArray *a, GArray *b) {
    const double m = a->len, n = b->len;
    g_autoptr(GArray) both = g_array_append_vals(g_array_copy(a), b->data, b->len);
    g_autofree double *ranks = g_new(double, both->len + 1);
    const double ties = mean_ranks((const double *)both->data, both->len, ranks);
    double w = -m * (m + 1) / 2;
    for (guint i = 0; i < a->len; i++)
        w += ranks[i];
    const bool exact = ties == 0 && m < EXACT_BELOW && n < EXACT_BELOW;
    const double gap = fabs(w - m * n / 2),
                 spread = sqrt(m * n / 12 * (m + n + 1 - ties / ((m + n) * (m + n - 1))));
    const double p = exact        ? 2 * exact_tail(a->len, b->len, (size_t)(m * n / 2 - gap))
                     : spread > 0 ? 2 * gsl_cdf_ugaussian_Q(fmax(0, gap - 0.5) / spread)
                                  : NAN;
    vf_add_int(vf_table_add(row, "a_subjects", VF_INT), a->len);
    vf_add_int(vf_table_add(row, "b_subjects", VF_INT), b->len);
    row_add_floats(row, (const char *const[]){"a_median", "b_median", "w", "p_value", NULL},
                   (const double[]){gsl_stats_median((double *)both->data, 1, a->len),
                                    gsl_stats_median((double *)both->data + a->len, 1, b->len), w,
                                    p > 1 ? 1 : p});
    vf_add_bool(vf_table_add(row, "exact", VF_BOOL), exact);
}

/* Rows are numbered by their stratum, by that and their group, and by those and their subject. */
typedef enum { BY_STRATUM, BY_GROUP, BY_SUBJECT, LEVELS } level;

typedef struct {
    const vf_call *call;
    const vf_table *table;
    uint32_t *numbers[LEVELS], *firsts[LEVELS];
    size_t counts[LEVELS];
} grouping;

static void grouping_clear(grouping *all) {
    for (level at = 0; at < LEVELS; at++) {
        g_free(all->numbers[at]);
        g_free(all->firsts[at]);
    }
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(grouping, grouping_clear)

static const char *group_column(const vf_call *call) {
    return vf_has(call, "group") ? vf_string(call, "group") : "cohort";
}

static const char *subject_column(const grouping *all) {
    return vf_has(all->call, "subject")              ? vf_string(all->call, "subject")
           : vf_table_find(all->table, "subject_id") ? "subject_id"
           : vf_table_find(all->table, "sample_id")  ? "sample_id"
                                                     : NULL;
}

static bool add_column(const grouping *all, GPtrArray *columns, const char *name, vf_error *error) {
    g_ptr_array_add(columns, (void *)vf_table_find(all->table, name));
    return vf_table_find(all->table, name) || vf_fail(error, "there is no column '%s'", name);
}

static bool number_rows(grouping *all, vf_error *error) {
    const size_t rows = vf_table_rows(all->table);
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    for (size_t i = 0; i < vf_count(all->call, "by"); i++)
        if (!add_column(all, columns, vf_string_at(all->call, "by", i), error))
            return false;
    for (level at = 0; at < LEVELS; at++) {
        const char *name = at == BY_GROUP     ? group_column(all->call)
                           : at == BY_SUBJECT ? subject_column(all)
                                              : NULL;
        if (name && !add_column(all, columns, name, error))
            return false;
        uint32_t *numbers = all->numbers[at] = g_new0(uint32_t, rows + 1);
        all->counts[at] = columns->len > 0
                              ? vf_number_distinct((const vf_column *const *)columns->pdata,
                                                   columns->len, numbers)
                              : 1;
        for (uint32_t row = 0; at == BY_SUBJECT && !name && row < rows; row++)
            all->counts[at] = 1 + (numbers[row] = row);
        all->firsts[at] = g_new0(uint32_t, all->counts[at] + 1);
        for (size_t row = rows; row-- > 0;)
            all->firsts[at][numbers[row]] = (uint32_t)row;
    }
    return all->counts[BY_GROUP] <= MOST_GROUPS * all->counts[BY_STRATUM] ||
           vf_fail(error, "there are more than %d groups", MOST_GROUPS);
}

/* For each group, the means of its subjects. */
static GPtrArray *subject_means(const grouping *all, const char *name, const vf_column *values) {
    const vf_column *groups = vf_table_find(all->table, group_column(all->call));
    g_autofree double *sums = g_new0(double, 2 * all->counts[BY_SUBJECT] + 1);
    double *counts = sums + all->counts[BY_SUBJECT];
    size_t missing = 0;
    for (size_t row = 0; row < vf_table_rows(all->table); row++) {
        const bool known = !vf_is_null(values, row) && !vf_is_null(groups, row);
        missing += !known;
        sums[all->numbers[BY_SUBJECT][row]] += known ? vf_get_float(values, row) : 0;
        counts[all->numbers[BY_SUBJECT][row]] += known;
    }
    if (missing > 0)
        vf_log(all->call, "%zu rows have no %s or no group, and are left out", missing, name);
    GPtrArray *means = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t group = 0; group < all->counts[BY_GROUP]; group++)
        g_ptr_array_add(means, g_array_new(FALSE, FALSE, sizeof(double)));
    for (size_t subject = 0; subject < all->counts[BY_SUBJECT]; subject++)
        if (counts[subject] > 0)
            g_array_append_vals(
                means->pdata[all->numbers[BY_GROUP][all->firsts[BY_SUBJECT][subject]]],
                &(double){sums[subject] / counts[subject]}, 1);
    return means;
}

static void copy_cell(vf_table *row, const char *as, const grouping *all, const char *name,
                      uint32_t from) {
    vf_table_set(row, as, VF_DATA, vf_column_repeat(vf_table_find(all->table, name), from, 1));
}

static bool test_column(const grouping *all, const char *name, GPtrArray *rows, vf_error *error) {
    vf_auto(vf_column) values = vf_table_require(all->table, name, VF_FLOAT, error);
    g_autoptr(GPtrArray) means = values ? subject_means(all, name, values) : NULL;
    for (size_t pair = 0, groups = all->counts[BY_GROUP]; means && pair < groups * groups; pair++) {
        GArray *a = means->pdata[pair / groups], *b = means->pdata[pair % groups];
        const uint32_t a_row = all->firsts[BY_GROUP][pair / groups],
                       b_row = all->firsts[BY_GROUP][pair % groups];
        if (a_row >= b_row || all->numbers[BY_STRATUM][a_row] != all->numbers[BY_STRATUM][b_row] ||
            a->len == 0 || b->len == 0)
            continue;
        vf_table *row = vf_table_new();
        for (size_t i = 0; i < vf_count(all->call, "by"); i++)
            copy_cell(row, vf_string_at(all->call, "by", i), all, vf_string_at(all->call, "by", i),
                      a_row);
        vf_add_string(vf_table_add(row, "value", VF_TEXT), name);
        copy_cell(row, "a_group", all, group_column(all->call), a_row);
        copy_cell(row, "b_group", all, group_column(all->call), b_row);
        add_test(row, a, b);
        g_ptr_array_add(rows, row);
    }
    return values != NULL;
}

static bool run(vf_call *call, vf_error *error) {
    g_auto(grouping) all = {call, vf_input(call, "table")};
    g_autoptr(GPtrArray) rows = table_list_new();
    if (!vf_has(call, "group") && !vf_table_find(all.table, group_column(call))) {
        vf_log(call, "there is no cohort column and 'group' is not set, so there is no test");
        return true;
    }
    if (!number_rows(&all, error))
        return false;
    for (size_t i = 0; i < vf_count(call, "value"); i++)
        if (!test_column(&all, vf_string_at(call, "value", i), rows, error))
            return false;
    if (rows->len == 0) {
        vf_log(call, "no two groups of '%s' have values, so there is no test", group_column(call));
        return true;
    }
    vf_table *tests = vf_table_concat((const vf_table *const *)rows->pdata, rows->len);
    add_adjusted_p_values(tests, (adjustment)vf_choice(call, "adjust"));
    vf_publish(call, "tests", tests);
    return true;
}

const vf_plugin vdjflow_plugin = {
    .abi_version = VF_ABI_VERSION,
    .name = "wilcoxon",
    .summary = "Rank-sum tests of any column between groups of subjects",
    .inputs =
        (const vf_input_port[]){{"table", NULL, VF_WHOLE, .help = "such as centrality's summary"},
                                {0}},
    .outputs =
        (const vf_output_port[]){
            {"tests", "tests", "a row per value and pair of groups: w, p_value and p_adjusted"},
            {0}},
    .settings =
        (const vf_setting[]){
            {"value", VF_SETTING_STRING, .required = true, .list = true,
             .help = "the columns to compare"},
            {"group", VF_SETTING_STRING,
             .help = "the column of groups; by default cohort, if there is one"},
            {"subject", VF_SETTING_STRING,
             .help =
                 "a subject's rows are averaged; by default subject_id, or sample_id, or each row"},
            {"by", VF_SETTING_STRING, .list = true,
             .help = "test within each value of these columns"},
            {"adjust", VF_SETTING_CHOICE, "bonferroni", .choices = ADJUSTMENT_NAMES,
             .help = "over all the tests; bh is Benjamini-Hochberg"},
            {0}},
    .run = run,
};
