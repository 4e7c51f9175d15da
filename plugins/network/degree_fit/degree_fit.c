/* The degree_fit plugin: which distribution the degrees of a network, or of each layer, follow. */
#include <gsl/gsl_cdf.h>
#include <math.h>
#include <vdjflow/vdjflow.h>

#include "lib/columns.h"
#include "network/lib/bootstrap.h"

static const double PLAUSIBLE_P = 0.1;
enum { STREAM_BITS = 32 };

static vf_table *row_for(const char *layer) {
    vf_table *row = vf_table_new();
    vf_add_string(vf_table_add(row, "layer", VF_TEXT), layer);
    return row;
}

static void add_whole(vf_table *row, const char *name, double value) {
    add_int_if(vf_table_add(row, name, VF_INT), !isnan(value), isnan(value) ? 0 : (int64_t)value);
}

static void publish_fit(vf_call *call, const char *layer, tail_model model, const tail_fit *fit,
                        double nodes, double p, tail_model favoured) {
    vf_table *row = row_for(layer);
    vf_add_string(vf_table_add(row, "model", VF_TEXT), TAIL_NAMES[model]);
    add_whole(row, "n", nodes);
    add_whole(row, "xmin", fit->xmin);
    vf_add_float(vf_table_add(row, "parameter", VF_FLOAT), fit->parameter);
    vf_add_float(vf_table_add(row, "ks", VF_FLOAT), fit->ks);
    add_whole(row, "tail", fit->tail);
    vf_add_float(vf_table_add(row, "log_likelihood", VF_FLOAT), fit->log_likelihood);
    vf_add_float(vf_table_add(row, "bootstrap_p", VF_FLOAT), p);
    vf_column *plausible = vf_table_add(row, "plausible", VF_BOOL);
    if (isnan(p))
        vf_add_null(plausible);
    else
        vf_add_bool(plausible, p >= PLAUSIBLE_P);
    vf_add_string(vf_table_add(row, "favoured", VF_TEXT), TAIL_NAMES[favoured]);
    vf_publish(call, "fits", row);
}

static void publish_comparisons(vf_call *call, const char *layer, const tail_contest *contest) {
    for (tail_model a = 0; a < TAIL_MODELS; a++) {
        for (tail_model b = a + 1; b < TAIL_MODELS; b++) {
            vf_table *row = row_for(layer);
            add_whole(row, "xmin", contest->fits[a].xmin);
            add_whole(row, "tail", contest->fits[a].tail);
            vf_add_string(vf_table_add(row, "first", VF_TEXT), TAIL_NAMES[a]);
            vf_add_string(vf_table_add(row, "second", VF_TEXT), TAIL_NAMES[b]);
            row_add_floats(
                row,
                (const char *const[]){"first_parameter", "second_parameter", "log_likelihood_ratio",
                                      "vuong", "p_value", NULL},
                (const double[]){contest->fits[a].parameter, contest->fits[b].parameter,
                                 contest->fits[a].log_likelihood - contest->fits[b].log_likelihood,
                                 contest->vuong[a][b],
                                 2 * gsl_cdf_ugaussian_Q(fabs(contest->vuong[a][b]))});
            vf_publish(call, "comparisons", row);
        }
    }
}

/* Returns the number of nodes with neighbours. */
static double publish_distribution(vf_call *call, const char *layer, const GArray *bins,
                                   size_t rows) {
    vf_table *table = vf_table_new();
    vf_column *layers = vf_table_add(table, "layer", VF_TEXT),
              *degrees = vf_table_add(table, "degree", VF_INT);
    vf_column *counts = vf_table_add(table, "nodes", VF_INT);
    double linked = 0;
    for (guint i = 0; i < bins->len; i++)
        linked += g_array_index(bins, degree_bin, i).count;
    for (guint i = 0; i <= bins->len; i++) {
        const degree_bin bin =
            i > 0 ? g_array_index(bins, degree_bin, i - 1) : (degree_bin){0, (double)rows - linked};
        vf_add_string(layers, layer);
        vf_add_int(degrees, (int64_t)bin.value);
        vf_add_int(counts, (int64_t)bin.count);
    }
    vf_publish(call, "distribution", table);
    return linked;
}

static bool fit_layer(vf_call *call, const vf_table *table, const char *layer, uint64_t number,
                      vf_error *error) {
    vf_auto(vf_column) column = vf_table_require(table, layer, VF_INT, error);
    if (!column)
        return false;
    const size_t rows = vf_table_rows(table);
    g_autofree double *degrees = g_new(double, rows + 1);
    for (size_t row = 0; row < rows; row++) {
        char place[1024];
        degrees[row] = vf_get_float(column, row);
        if (!(degrees[row] >= 0))
            return vf_fail(error, "%s: %s must be a count",
                           vf_table_locate(table, row, place, sizeof place), layer);
    }
    g_autoptr(GArray) bins = degree_histogram(degrees, rows);
    const double linked = publish_distribution(call, layer, bins, rows);
    const tail_fit power_law = fit_tail(bins, TAIL_POWER_LAW, vf_float(call, "xmin"));
    const tail_contest contest = compare_tails(bins, power_law.xmin);
    const double p = bootstrap_p_value(call, bins, &power_law, vf_has(call, "xmin"),
                                       (size_t)vf_int(call, "simulations"), number << STREAM_BITS);
    publish_fit(call, layer, TAIL_POWER_LAW, &power_law, linked, p, contest.favoured);
    for (tail_model model = TAIL_EXPONENTIAL; model < TAIL_MODELS; model++) {
        const tail_fit fit = fit_tail(bins, model, vf_float(call, "xmin"));
        publish_fit(call, layer, model, &fit, linked, NAN, contest.favoured);
    }
    publish_comparisons(call, layer, &contest);
    return true;
}

static bool check(const vf_call *call, vf_error *error) {
    return vf_has(call, "nodes") != vf_has(call, "degrees") ||
           vf_fail(error, "give either 'nodes' or 'degrees'");
}

static bool run(vf_call *call, vf_error *error) {
    if (vf_has(call, "nodes"))
        return fit_layer(call, vf_input(call, "nodes"), "degree", 0, error);
    for (unsigned layer = 1;; layer++) {
        g_autofree char *name = g_strdup_printf("ld%u", layer);
        if (!vf_table_find(vf_input(call, "degrees"), name))
            return true;
        if (!fit_layer(call, vf_input(call, "degrees"), name, layer, error))
            return false;
    }
}

const vf_plugin vdjflow_plugin = {
    .abi_version = VF_ABI_VERSION,
    .name = "degree_fit",
    .summary = "Fit power-law, exponential and Poisson tails to degree distributions",
    .inputs = (const vf_input_port[]){{"nodes", "nodes", VF_PER_GROUP, .optional = true,
                                       .help = "with a degree column"},
                                      {"degrees", "degrees", VF_PER_GROUP, .optional = true,
                                       .help = "in place of nodes: every layer is fitted"},
                                      {0}},
    .outputs =
        (const vf_output_port[]){
            {"fits", "degree_fits",
             "each model at its own xmin, with the power law's bootstrap_p and the favoured model"},
            {"comparisons", "degree_comparisons",
             "Vuong's test at the power law's xmin; a positive statistic favours the first"},
            {"distribution", "degree_distribution", "how many nodes have each degree"},
            {0}},
    .settings =
        (const vf_setting[]){
            {"simulations", VF_SETTING_INT, "100", .max = 1e7,
             .help = "for bootstrap_p; 0 for none"},
            {"xmin", VF_SETTING_INT, .min = 1, .max = 1e9,
             .help = "the first degree of the tail; by default, the one that fits best"},
            {0}},
    .check = check,
    .run = run,
};
