/* Degree distributions, as the share of linked nodes that have at least each degree. */
#include <gsl/gsl_sf_gamma.h>
#include <gsl/gsl_sf_zeta.h>

#include "report/report/figures.h"

enum { MOST_FITTED_FIGURES = 3 };

/* Every whole number at first, and then even steps on a log axis that land on the highest. */
static uint64_t next_degree(uint64_t degree, double highest) {
    return MAX(degree + 1, MIN(degree + 1 + degree / 8, (uint64_t)highest));
}

static double nodes_from(const vf_table *distribution, double least) {
    const vf_column *degrees = number_column(distribution, "degree");
    const vf_column *nodes = number_column(distribution, "nodes");
    double sum = 0;
    for (size_t row = 0; row < vf_table_rows(distribution); row++)
        sum += number_cell(degrees, row) >= least ? number_cell(nodes, row) : 0;
    return sum;
}

static double highest_degree(const vf_table *distribution) {
    return fmin(fmax(summary_of(distribution, "degree").most, 0), VF_MAX_ROWS);
}

static void add_observed(chart *plot, const char *series, const vf_table *distribution,
                         double highest) {
    const double linked = nodes_from(distribution, 1);
    for (uint64_t degree = 1; (double)degree <= highest; degree = next_degree(degree, highest))
        chart_add(plot, series, (double)degree, nodes_from(distribution, (double)degree) / linked);
}

static chart *degree_chart(const char *title, chart_mark mark, bool ordered) {
    return chart_new((chart_style){title,
                                   {"Degree", SCALE_LOG},
                                   {"Share with at least this degree", SCALE_LOG},
                                   mark,
                                   ordered});
}

static void draw_distributions(page *out, const source *from, const vf_table *table) {
    g_autoptr(GPtrArray) layers = split_by(table, "layer");
    g_autoptr(chart) plot = degree_chart("Degree distribution", MARK_LINES, layers->len > 1);
    for (guint i = 0; i < layers->len; i++) {
        g_autoptr(GPtrArray) networks = split_by(layers->pdata[i], NULL);
        const double highest = highest_degree(layers->pdata[i]);
        for (guint k = 0; k < networks->len; k++) {
            const vf_table *one = networks->pdata[k];
            g_autofree char *series =
                layers->len > 1 ? cell_text(one, "layer", 0) : sample_of(one, 0);
            add_observed(plot, series, one, highest);
        }
    }
    page_chart(out, from, "degrees", plot, "Among the nodes that have a neighbour.");
}

void report_degree_distribution(page *out, const source *from) {
    draw_distributions(out, from, from->table);
}

/* A row for each network and degree, with the number of its nodes. */
static vf_table *count_degrees(const vf_table *nodes) {
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    for (size_t i = 0; i < vf_table_width(nodes); i++)
        if (vf_table_role(nodes, i) == VF_KEY || g_str_equal(vf_table_name(nodes, i), "degree"))
            g_ptr_array_add(columns, (void *)vf_table_column(nodes, i));
    g_autofree uint32_t *numbers = g_new(uint32_t, vf_table_rows(nodes));
    const size_t count =
        vf_number_distinct((const vf_column *const *)columns->pdata, columns->len, numbers);
    g_autofree uint32_t *examples = g_new(uint32_t, count);
    g_autofree int64_t *totals = g_new0(int64_t, count);
    for (uint32_t row = 0; row < vf_table_rows(nodes); row++) {
        examples[numbers[row]] = row;
        totals[numbers[row]]++;
    }
    vf_table *distribution = vf_table_take(nodes, examples, count);
    vf_add_ints(vf_table_add(distribution, "nodes", VF_INT), totals, count);
    return distribution;
}

/* Nodes stand in for the summary and the distribution that other steps would give. */
void report_nodes(page *out, const source *from) {
    const bool summarised = page_find(out, "network_summary", NULL) != NULL;
    const bool counted = page_find(out, "degree_distribution", NULL) != NULL;
    if ((summarised && counted) || from != page_find(out, "nodes", NULL) ||
        !number_column(from->table, "degree"))
        return;
    vf_auto(vf_table) distribution = count_degrees(from->table);
    if (!summarised)
        page_finding(out, from, "%s of %s nodes have a neighbour, and the highest degree is %s.",
                     number_text(nodes_from(distribution, 1)).text,
                     number_text(nodes_from(distribution, 0)).text,
                     number_text(highest_degree(distribution)).text);
    if (!counted)
        draw_distributions(out, from, distribution);
}

/* The unnormalised mass of a fitted model from a degree on. */
static double mass_from(vf_text model, double parameter, double xmin, double degree) {
    return vf_text_is(model, "power_law")     ? gsl_sf_hzeta(parameter, degree)
           : vf_text_is(model, "exponential") ? exp(-parameter * (degree - xmin))
                                              : gsl_sf_gamma_inc_P(degree, parameter);
}

static void add_fit(chart *plot, const vf_table *fits, size_t row, double highest) {
    const vf_text model = text_at(fits, "model", row);
    const double xmin = number_at(fits, "xmin", row), parameter = number_at(fits, "parameter", row);
    const double linked = number_at(fits, "n", row), tail = number_at(fits, "tail", row);
    if (!(xmin >= 1 && xmin <= highest && parameter > 0))
        return;
    g_autofree char *series = g_strdelimit(cell_text(fits, "model", row), "_", ' ');
    for (uint64_t degree = (uint64_t)xmin; (double)degree <= highest;
         degree = next_degree(degree, highest)) {
        const double nodes = tail * mass_from(model, parameter, xmin, (double)degree) /
                             mass_from(model, parameter, xmin, xmin);
        if (nodes >= 0.1)
            chart_add(plot, series, (double)degree, nodes / linked);
    }
}

static void draw_fits(page *out, const source *from, const vf_table *fits,
                      const vf_table *distribution) {
    if (summary_of(fits, "parameter").count == 0)
        return;
    g_autofree char *title = title_for("Degree fits", fits);
    g_autoptr(chart) plot = degree_chart(title, MARK_FITS, false);
    const double highest = highest_degree(distribution);
    add_observed(plot, "observed", distribution, highest);
    for (size_t row = 0; row < vf_table_rows(fits); row++)
        add_fit(plot, fits, row, highest);
    page_chart(out, from, "degree_fits", plot,
               "Each model starts at the degree from which it fits best.");
}

static GPtrArray *networks_of_layer(const vf_table *table, vf_text layer) {
    vf_auto(vf_table) rows = rows_where(table, "layer", layer);
    return split_by(rows, NULL);
}

void report_degree_fits(page *out, const source *from) {
    const vf_text layer = text_at(from->table, "layer", 0);
    vf_auto(vf_table) laws = rows_where(from->table, "model", vf_text_of("power_law"));
    vf_auto(vf_table) first = rows_where(laws, "layer", layer);
    const column_summary plausible = summary_of(first, "plausible");
    const char *where = vf_text_is(layer, "ld1") ? " at distance 1" : "";
    vf_auto(vf_table) favoured = rows_where(first, "favoured", vf_text_of("power_law"));
    if (vf_table_rows(first) == 1 && plausible.count == 1)
        page_finding(out, from,
                     "A power law is %s for the degrees%s (exponent %s, bootstrap p = %s). It is "
                     "%s over the exponential and Poisson fits.",
                     plausible.sum > 0 ? "plausible" : "not plausible", where,
                     number_text(number_at(first, "parameter", 0)).text,
                     number_text(number_at(first, "bootstrap_p", 0)).text,
                     vf_table_rows(favoured) > 0 ? "favoured" : "not favoured");
    else if (plausible.count > 0)
        page_finding(out, from,
                     "A power law is plausible for the degrees of %s of %s networks%s, and "
                     "favoured over the exponential and Poisson fits in %s. The median exponent "
                     "is %s.",
                     number_text(plausible.sum).text, number_text((double)plausible.count).text,
                     where, number_text((double)vf_table_rows(favoured)).text,
                     number_text(summary_of(first, "parameter").median).text);
    const source *observed = page_find(out, "degree_distribution", from->step);
    if (observed) {
        g_autoptr(GPtrArray) fits = networks_of_layer(from->table, layer);
        g_autoptr(GPtrArray) counts = networks_of_layer(observed->table, layer);
        for (guint i = 0; fits->len == counts->len && i < MIN(fits->len, MOST_FITTED_FIGURES); i++)
            draw_fits(out, from, fits->pdata[i], counts->pdata[i]);
    }
    page_table(out, from, "Power-law fits", laws,
               (const char *const[]){"sample_id", "Sample", "size", "Size", "layer", "Layer",
                                     "parameter", "Exponent", "xmin", "From degree", "tail",
                                     "Nodes in the tail", "bootstrap_p", "Bootstrap p", "plausible",
                                     "Plausible", "favoured", "Favoured model", NULL});
}
