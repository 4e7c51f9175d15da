/* The ttest plugin: for each pair of samples, distances between them against those within. */
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sf_gamma.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <vdjflow/vdjflow.h>

#include "compare/lib/pairs.h"
#include "compare/ttest/permutation.h"
#include "lib/columns.h"
#include "lib/statistics.h"

typedef enum { METHOD_AUTO, METHOD_PERMUTATION, METHOD_STUDENT, METHOD_WELCH } test_method;
static const char *const METHODS[] = {"auto", "permutation", "student", "welch", NULL};

enum { MOST_MODELS = 30000, FEWEST_DRAWS = 100000, DRAWS_PER_TEST = 1000, LOGGED_PAIRS = 10 };

/* The distances as a matrix over the replicates of all samples. */
typedef struct {
    const vf_call *call;
    const vf_table *samples;
    size_t *starts;  /* of each sample's replicates, and one more */
    int64_t *lowest; /* each sample's first replicate number */
    double *matrix;
    test_method method;
    bool published;
    GArray *a, *b; /* the pairs of samples */
} testing;

static void testing_clear(testing *work) {
    g_free(work->starts);
    g_free(work->lowest);
    g_free(work->matrix);
    g_array_unref(work->a);
    g_array_unref(work->b);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(testing, testing_clear)

static size_t replicates_of(const testing *work, size_t sample) {
    return work->starts[sample + 1] - work->starts[sample];
}

static double *cell(const testing *work, size_t a, size_t i, size_t b, size_t k) {
    return &work->matrix[(work->starts[a] + i) * work->starts[vf_table_rows(work->samples)] +
                         work->starts[b] + k];
}

static bool fill_matrix(testing *work, const distance_list *list, vf_error *error) {
    const size_t samples = vf_table_rows(list->samples);
    work->starts = g_new0(size_t, samples + 1);
    work->lowest = g_new0(int64_t, samples);
    g_autofree int64_t *highest = g_new0(int64_t, samples);
    for (size_t i = 0; i < 2 * list->count; i++) {
        const uint32_t sample = list->sample[0][i];
        const int64_t replicate = list->replicate[0][i];
        if (replicate < 1 || replicate > MOST_MODELS)
            return vf_fail(error, "replicates must be numbered from 1 to %d", MOST_MODELS);
        work->lowest[sample] =
            highest[sample] > 0 ? MIN(work->lowest[sample], replicate) : replicate;
        highest[sample] = MAX(highest[sample], replicate);
    }
    for (size_t i = 0; i < samples; i++)
        work->starts[i + 1] = work->starts[i] + (size_t)(highest[i] - work->lowest[i] + 1);
    const size_t models = work->starts[samples];
    if (models > MOST_MODELS)
        return vf_fail(error, "there are %zu models of one size; the limit is %d", models,
                       MOST_MODELS);
    work->matrix = g_new(double, models *models);
    for (size_t i = 0; i < models * models; i++)
        work->matrix[i] = i % (models + 1) == 0 ? 0 : NAN;
    for (size_t row = 0; row < list->count; row++) {
        const size_t a = list->sample[0][row],
                     i = (size_t)(list->replicate[0][row] - work->lowest[a]);
        const size_t b = list->sample[1][row],
                     k = (size_t)(list->replicate[1][row] - work->lowest[b]);
        *cell(work, a, i, b, k) = *cell(work, b, k, a, i) = list->distance[row];
    }
    return true;
}

/* All the blocks of both samples. Returns their matrix. */
static double *gather_blocks(const testing *work, size_t a, size_t b, GArray *within,
                             GArray *between) {
    const size_t first = replicates_of(work, a), total = first + replicates_of(work, b);
    double *distances = g_new(double, total *total);
    for (size_t i = 0; i < total; i++) {
        for (size_t k = 0; k < total; k++) {
            distances[i * total + k] = *cell(work, i < first ? a : b, i < first ? i : i - first,
                                             k < first ? a : b, k < first ? k : k - first);
            if (k > i)
                g_array_append_val((i < first) == (k < first) ? within : between,
                                   distances[i * total + k]);
        }
    }
    return distances;
}

/* The pairs that the replicates plugin lays out: the smaller sample is the one that was halved. */
static void gather_published(const testing *work, size_t a, size_t b, GArray *within,
                             GArray *between) {
    const vf_column *sizes = vf_table_find(work->samples, "sample_size");
    const bool swap =
        work->lowest[a] > 1 || (work->lowest[b] == 1 && sizes && vf_column_type(sizes) == VF_INT &&
                                vf_get_int(sizes, b) < vf_get_int(sizes, a));
    const size_t halved = swap ? b : a, other = swap ? a : b,
                 pairs = replicates_of(work, halved) / 3;
    const size_t offset = work->lowest[other] == 1 ? pairs : 0;
    for (size_t i = 0; i < pairs && offset + i < replicates_of(work, other); i++) {
        g_array_append_vals(within, cell(work, halved, i, halved, 2 * pairs + i), 1);
        g_array_append_vals(between, cell(work, halved, pairs + i, other, offset + i), 1);
    }
}

typedef struct {
    double count, mean, variance;
} moments;

static moments moments_of(const GArray *values) {
    const double *data = (const double *)values->data;
    return (moments){values->len, gsl_stats_mean(data, 1, values->len),
                     gsl_stats_variance(data, 1, values->len)};
}

static vf_table *test_pair(void *context, vf_item item, vf_error *error) {
    const testing *work = context;
    const size_t a = g_array_index(work->a, uint32_t, item.index),
                 b = g_array_index(work->b, uint32_t, item.index);
    g_autoptr(GArray) inside = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GArray) across = g_array_new(FALSE, FALSE, sizeof(double));
    g_autofree double *blocks = work->published ? NULL : gather_blocks(work, a, b, inside, across);
    if (work->published)
        gather_published(work, a, b, inside, across);
    const moments w = moments_of(inside), x = moments_of(across);
    if (inside->len < 2 || across->len < 2 || isnan(w.mean + x.mean)) {
        vf_error_set(error, "a test needs all the distances among several replicates of each "
                            "sample; put the replicates plugin before infer");
        return NULL;
    }
    const double pooled =
        ((w.count - 1) * w.variance + (x.count - 1) * x.variance) / (w.count + x.count - 2);
    const double u = w.variance / w.count, v = x.variance / x.count;
    const bool welch = work->method == METHOD_WELCH;
    const double t = (x.mean - w.mean) / sqrt(welch ? u + v : pooled * (1 / w.count + 1 / x.count));
    const double freedom = welch
                               ? (u + v) * (u + v) / (u * u / (w.count - 1) + v * v / (x.count - 1))
                               : w.count + x.count - 2;
    vf_rng rng = vf_random(work->call, item.index);
    const double p =
        blocks && work->method == METHOD_PERMUTATION
            ? permutation_p_value(blocks, replicates_of(work, a) + replicates_of(work, b),
                                  replicates_of(work, a),
                                  MAX(FEWEST_DRAWS, DRAWS_PER_TEST * (size_t)work->a->len), &rng)
            : gsl_cdf_tdist_Q(t, freedom);
    static const char *const names[] = {"mean_within", "mean_between", "ratio", "effect_size",
                                        "t",           "p_value",      NULL};
    const double values[] = {w.mean, x.mean, x.mean / w.mean, (x.mean - w.mean) / sqrt(pooled),
                             t,      p};
    vf_table *row = vf_table_new();
    row_add_floats(row, names, values);
    vf_progress(work->call, "pairs", item.index + 1, work->a->len);
    return row;
}

static bool choose_method(testing *work, vf_error *error) {
    const vf_text design = text_cell(text_column(work->samples, "design"), 0);
    work->published = vf_text_is(design, "published");
    work->method = (test_method)vf_choice(work->call, "method");
    if (work->method == METHOD_AUTO)
        work->method = work->published ? METHOD_WELCH : METHOD_PERMUTATION;
    if (work->method != METHOD_PERMUTATION)
        return true;
    if (work->published || vf_text_is(design, "subsample"))
        return vf_fail(
            error,
            "subsamples overlap, so they cannot be permuted; give replicates design = \"blocks\"");
    for (guint i = 0; i < work->a->len; i++) {
        const unsigned a = (unsigned)replicates_of(work, g_array_index(work->a, uint32_t, i));
        const unsigned b = (unsigned)replicates_of(work, g_array_index(work->b, uint32_t, i));
        const double least = (a == b ? 2 : 1) * exp(-gsl_sf_lnchoose(a + b, a)) *
                             (vf_choice(work->call, "adjust") == ADJUST_NONE ? 1 : work->a->len);
        if (least >= vf_float(work->call, "alpha"))
            return vf_fail(error,
                           "with %u and %u replicates no adjusted p-value can fall below %g; let "
                           "replicates cut "
                           "12 or more blocks, which needs 300 clones a sample",
                           a, b, vf_float(work->call, "alpha"));
    }
    return true;
}

static vf_table *conclude(const testing *work, const vf_table *results) {
    const size_t count = work->a->len;
    vf_table *tests = pairs_table(work->samples, (const uint32_t *)work->a->data,
                                  (const uint32_t *)work->b->data, count);
    for (size_t i = 0; i < vf_table_width(results); i++)
        vf_table_set(tests, vf_table_name(results, i), VF_DATA,
                     vf_column_ref(vf_table_column(results, i)));
    add_adjusted_p_values(tests, (adjustment)vf_choice(work->call, "adjust"));
    vf_column *verdicts = vf_table_add(tests, "different", VF_BOOL);
    size_t different = 0;
    for (size_t i = 0; i < count; i++) {
        const double p = vf_get_float(vf_table_find(tests, "p_adjusted"), i);
        const bool differs = p < vf_float(work->call, "alpha");
        const vf_column *batches = vf_table_find(tests, "different_batch");
        g_autofree char *a = sample_name(work->samples, g_array_index(work->a, uint32_t, i));
        g_autofree char *b = sample_name(work->samples, g_array_index(work->b, uint32_t, i));
        vf_add_bool(verdicts, differs);
        different += differs;
        if (count <= LOGGED_PAIRS)
            vf_log(work->call, "%s and %s: %s (adjusted p %.2g, distance %.3f times that within)%s",
                   a, b, differs ? "different" : "no difference found", p,
                   vf_get_float(vf_table_find(tests, "ratio"), i),
                   batches && vf_get_bool(batches, i) ? "; they are from different batches" : "");
    }
    if (count > LOGGED_PAIRS)
        vf_log(work->call, "%zu of %zu pairs differ", different, count);
    vf_table_set_text(tests, "method", VF_DATA, vf_text_of(METHODS[work->method]));
    return tests;
}

static bool run(vf_call *call, vf_error *error) {
    g_auto(distance_list) list = {0};
    if (!distances_read(vf_input(call, "distances"), "jsd", &list, error))
        return false;
    const size_t samples = vf_table_rows(list.samples);
    if (samples == 1 && vf_table_find(vf_input_keys(call, "distances", 0), "size")) {
        vf_log(call, "only one sample reaches this size, so there is no test");
        return true;
    }
    if (samples < 2)
        return vf_fail(error, "a test needs two samples or more");
    g_auto(testing) work = {call, list.samples, .a = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                            .b = g_array_new(FALSE, FALSE, sizeof(uint32_t))};
    if (!fill_matrix(&work, &list, error))
        return false;
    for (uint32_t a = 0; a < samples; a++) {
        for (uint32_t b = a + 1; b < samples; b++) {
            g_array_append_val(work.a, a);
            g_array_append_val(work.b, b);
        }
    }
    vf_auto(vf_table) results = choose_method(&work, error)
                                    ? vf_map_concat(call, work.a->len, test_pair, &work, error)
                                    : NULL;
    if (results)
        vf_publish(call, "tests", conclude(&work, results));
    return results != NULL;
}

const vf_plugin vdjflow_plugin = {
    .abi_version = VF_ABI_VERSION,
    .name = "ttest",
    .summary = "Test whether samples differ, by distances between and within their replicates",
    .inputs = (const vf_input_port[]){{"distances", "distances", VF_PER_GROUP,
                                       .help = "between the models of replicates"},
                                      {0}},
    .outputs =
        (const vf_output_port[]){
            {"tests", "tests",
             "a row per pair of samples: effect_size, t, p_value, p_adjusted, different"},
            {0}},
    .settings =
        (const vf_setting[]){
            {"method", VF_SETTING_CHOICE, "auto", .choices = METHODS,
             .help =
                 "auto permutes blocks, and takes Welch's one-sided tail for the published design"},
            {"adjust", VF_SETTING_CHOICE, "bonferroni", .choices = ADJUSTMENT_NAMES,
             .help = "for the pairs of one size; bh is Benjamini-Hochberg"},
            {"alpha", VF_SETTING_FLOAT, "0.01", .max = 1,
             .help = "samples are called different below this adjusted p-value"},
            {0}},
    .kinds =
        (const vf_kind[]){{"tests", (const char *const[]){"p_value", "p_adjusted", NULL}}, {0}},
    .run = run,
};
