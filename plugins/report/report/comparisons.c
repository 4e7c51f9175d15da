/* Tests, distances and the structure of a cohort. */
#include <float.h>

#include "report/lib/heat_map.h"
#include "report/report/figures.h"

/* Up to this many pairs get a sentence each, and up to that many a place on an axis. */
enum { MOST_STATED_PAIRS = 3, MOST_NAMED_PAIRS = 28 };

static const axis_style SIZES = {"Sample size (clones per model)", SCALE_LOG};
static const char DISTANCE[] = "Jensen-Shannon distance";
static const char NORMALIZED[] = "Distance over sampling noise";

static char *pair_name(const vf_table *pairs, size_t row) {
    return g_strdup_printf("%.*s and %.*s", VF_TEXT_ARGS(text_at(pairs, "a_sample_id", row)),
                           VF_TEXT_ARGS(text_at(pairs, "b_sample_id", row)));
}

static bool has_several_sizes(const vf_table *table) {
    const column_summary sizes = summary_of(table, "size");
    return sizes.most > sizes.least;
}

static void state_verdicts(page *out, const source *from, const vf_table *tests) {
    const size_t pairs = vf_table_rows(tests);
    for (size_t row = 0; pairs <= MOST_STATED_PAIRS && row < pairs; row++) {
        g_autofree char *pair = pair_name(tests, row);
        const bool different = number_at(tests, "different", row) > 0;
        page_finding(out, from,
                     "%s%s%s%s: the distance between them is %.2f times that within them (adjusted "
                     "p = %s).",
                     different ? "Samples " : "No difference was found between ", pair,
                     different ? " differ" : "", size_text(tests).text,
                     number_at(tests, "ratio", row),
                     number_text(number_at(tests, "p_adjusted", row)).text);
    }
    if (pairs > MOST_STATED_PAIRS)
        page_finding(out, from,
                     "%s of %s pairs of samples differ%s. In the median pair, the distance between "
                     "the samples is %.2f times that within them.",
                     number_text(summary_of(tests, "different").sum).text,
                     number_text((double)pairs).text, size_text(tests).text,
                     summary_of(tests, "ratio").median);
    if (summary_of(tests, "different_batch").sum > 0)
        page_finding(
            out, from,
            "Samples are from different batches in %s of the pairs, where a difference may "
            "come from the protocol.",
            number_text(summary_of(tests, "different_batch").sum).text);
}

static void draw_p_values(page *out, const source *from) {
    const bool by_size = has_several_sizes(from->table);
    const bool by_name = !by_size && vf_table_rows(from->table) <= MOST_NAMED_PAIRS;
    vf_auto(vf_table) tests = sorted_by(from->table, "p_adjusted");
    g_autoptr(chart) plot = chart_new(
        (chart_style){by_size ? "p-value against sample size" : "p-value of each pair",
                      by_size   ? SIZES
                      : by_name ? (axis_style){"Pair of samples", SCALE_NAMES}
                                : (axis_style){"Pairs of samples, ranked by p-value", SCALE_WHOLE},
                      {"Adjusted p-value", SCALE_LOG, .reaches = 1},
                      by_name ? MARK_POINTS : MARK_LINES});
    for (size_t row = 0; row < vf_table_rows(tests); row++) {
        g_autofree char *pair = pair_name(tests, row);
        const char *verdict =
            number_at(tests, "different", row) > 0 ? "different" : "no difference found";
        chart_add(plot, by_size ? pair : verdict,
                  by_size   ? number_at(tests, "size", row)
                  : by_name ? chart_place(plot, vf_text_of(pair))
                            : (double)row + 1,
                  fmax(number_at(tests, "p_adjusted", row), DBL_MIN));
    }
    page_chart(out, from, "p_values", plot, "Lower is stronger evidence that two samples differ.");
}

static void report_rank_sums(page *out, const source *from) {
    vf_auto(vf_table) tests = sorted_by(from->table, "p_adjusted");
    if (vf_table_rows(tests) == 0)
        return;
    g_autofree char *a = cell_text(tests, "a_group", 0), *b = cell_text(tests, "b_group", 0);
    page_finding(out, from,
                 "The lowest adjusted p-value between groups is %s, for %.*s: a median of %s in %s "
                 "and %s in %s.",
                 number_text(number_at(tests, "p_adjusted", 0)).text,
                 VF_TEXT_ARGS(text_at(tests, "value", 0)),
                 number_text(number_at(tests, "a_median", 0)).text, a,
                 number_text(number_at(tests, "b_median", 0)).text, b);
    page_table(out, from, "Rank-sum tests between groups", tests,
               (const char *const[]){"value", "Measure", "a_group", "Group", "a_median", "Median",
                                     "b_group", "Other group", "b_median", "Median", "p_adjusted",
                                     "Adjusted p", NULL});
}

void report_tests(page *out, const source *from) {
    if (vf_table_find(from->table, "a_group"))
        report_rank_sums(out, from);
    if (!vf_table_find(from->table, "different"))
        return;
    vf_auto(vf_table) tests = at_common_size(from->table);
    vf_auto(vf_table) sorted = sorted_by(tests, "p_adjusted");
    state_verdicts(out, from, tests);
    page_table(out, from, "The test of each pair", sorted,
               (const char *const[]){"a_sample_id", "Sample", "b_sample_id", "Other sample", "size",
                                     "Size", "mean_within", "Distance within", "mean_between",
                                     "Distance between", "ratio", "Ratio", "p_adjusted",
                                     "Adjusted p", "different", "Different", NULL});
    draw_p_values(out, from);
}

static void draw_matrix(page *out, const source *from, const vf_table *pairs, const char *column,
                        heat_style style) {
    style.row_label = style.column_label = "Sample";
    style.symmetric = true;
    g_autoptr(heat_map) map = heat_map_new(style);
    const vf_column *a = text_column(pairs, "a_sample_id"), *b = text_column(pairs, "b_sample_id");
    const vf_column *values = number_column(pairs, column);
    for (size_t row = 0; a && b && row < vf_table_rows(pairs); row++)
        if (!vf_is_null(a, row) && !vf_is_null(b, row))
            heat_map_add(map, vf_get_text(a, row), vf_get_text(b, row), number_cell(values, row));
    g_autofree char *caption = g_strdup_printf(
        "Means%s. The diagonal compares replicates of one sample, and is grey without them.%s",
        size_text(pairs).text,
        style.tree ? " The tree is by single linkage, drawn from its first join up." : "");
    page_figure(out, from, style.tree ? "cohort" : "distance_matrix", heat_map_svg(map), caption);
}

/* Distances to the truth are told apart by how the truth was changed. */
static char *relation_name(const vf_table *distances, size_t row) {
    const char *change = vf_table_find(distances, "a_factor") ? "a_factor" : "a_target";
    if (!vf_text_is(text_at(distances, "relation", row), "truth") ||
        !vf_table_find(distances, change))
        return cell_text(distances, "relation", row);
    g_autofree char *value = cell_text(distances, change, row);
    return g_strdup_printf("truth, %s %s", change + strlen("a_"), value);
}

void report_distances(page *out, const source *from) {
    const vf_table *table = from->table;
    const bool by_size = has_several_sizes(table);
    g_autoptr(chart) plot = chart_new(
        (chart_style){by_size ? "Distance against sample size" : "Distance between models",
                      by_size ? SIZES : (axis_style){"Relation", SCALE_NAMES},
                      {DISTANCE, SCALE_FROM_ZERO},
                      by_size ? MARK_LINES : MARK_POINTS,
                      .ordered = true});
    const vf_column *sizes = number_column(table, "size"), *values = number_column(table, "jsd");
    for (size_t row = 0; row < vf_table_rows(table); row++) {
        g_autofree char *relation = relation_name(table, row);
        chart_add(plot, by_size ? relation : "",
                  by_size ? number_cell(sizes, row) : chart_place(plot, vf_text_of(relation)),
                  number_cell(values, row));
    }
    page_chart(out, from, "distances", plot,
               "Data replicates come from one sample, so their distance is sampling noise.");
    vf_auto(vf_table) pairs = at_common_size(table);
    vf_auto(vf_table) to_truth = rows_where(pairs, "relation", vf_text_of("truth"));
    if (vf_table_rows(to_truth) > 0)
        page_finding(out, from,
                     "The median distance from a fit to the model given as truth is %s%s.",
                     number_text(summary_of(to_truth, "jsd").median).text, size_text(pairs).text);
    else if (!page_find(out, "sample_pairs", NULL))
        draw_matrix(out, from, pairs, "jsd",
                    (heat_style){"Distance between samples", .value_label = DISTANCE});
}

/* The row of a step's tree that has the size of these pairs says which distance they hold. */
static const char *measure_label(const source *trees, const vf_table *pairs) {
    for (size_t row = 0; trees && row < vf_table_rows(trees->table); row++)
        if (!islessgreater(number_at(trees->table, "size", row), number_at(pairs, "size", 0)))
            return vf_text_is(text_at(trees->table, "measure", row), "jsd") ? DISTANCE : NORMALIZED;
    return "Distance";
}

void report_sample_pairs(page *out, const source *from) {
    vf_auto(vf_table) pairs = at_common_size(from->table);
    const char *label = measure_label(page_find(out, "tree", from->step), pairs);
    draw_matrix(out, from, pairs, "distance",
                (heat_style){"The cohort, clustered", .value_label = label, .tree = true});
    g_autoptr(chart) plot =
        chart_new((chart_style){"Distance against allele differences",
                                {"V alleles that only one sample has", SCALE_WHOLE},
                                {label, SCALE_FROM_ZERO},
                                MARK_POINTS});
    g_autoptr(GArray) others = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t row = 0; row < vf_table_rows(pairs); row++) {
        g_autofree char *relation = cell_text(pairs, "relation", row);
        if (vf_text_equal(text_at(pairs, "a_sample_id", row), text_at(pairs, "b_sample_id", row)))
            continue;
        chart_add(plot, relation, number_at(pairs, "allele_differences", row),
                  number_at(pairs, "distance", row));
        g_array_append_val(others, row);
    }
    page_chart(out, from, "allele_differences", plot, "Pairs of samples.");
    vf_auto(vf_table) between = vf_table_take(pairs, (const uint32_t *)others->data, others->len);
    if (others->len > 0 && !page_find(out, "tests", NULL))
        page_finding(out, from, "The median distance between samples is %s%s%s.",
                     number_text(summary_of(between, "distance").median).text,
                     label == NORMALIZED ? " times the sampling noise" : "", size_text(pairs).text);
}

void report_twins(page *out, const source *from) {
    vf_auto(vf_table) test = at_common_size(from->table);
    page_finding(
        out, from,
        "The mean distance is %s between twins and %s between unrelated subjects%s (p = %s).",
        number_text(number_at(test, "mean_twin", 0)).text,
        number_text(number_at(test, "mean_unrelated", 0)).text, size_text(test).text,
        number_text(number_at(test, "p_value", 0)).text);
}

void report_correlation(page *out, const source *from) {
    vf_auto(vf_table) test = at_common_size(from->table);
    if (!isnan(number_at(test, "spearman", 0)))
        page_finding(out, from,
                     "Spearman's correlation of distance with the number of differing V alleles is "
                     "%s%s (p = %s).",
                     number_text(number_at(test, "spearman", 0)).text, size_text(test).text,
                     number_text(number_at(test, "p_value", 0)).text);
}

void report_diversity(page *out, const source *from) {
    g_autoptr(chart) plot = chart_new((chart_style){"Diversity profile",
                                                    {"Hill order", SCALE_FROM_ZERO},
                                                    {"Effective number of clones", SCALE_LOG}});
    chart_add_samples(plot, from->table, "order", "diversity");
    page_chart(out, from, "diversity", plot, "A steep fall means that a few clones dominate.");
}
