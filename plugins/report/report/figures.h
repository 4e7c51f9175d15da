/* What the report makes of each kind of table: findings, figures and tables. */
#ifndef REPORT_FIGURES_H
#define REPORT_FIGURES_H

#include "report/report/page.h"

typedef void reporter(page *out, const source *from);

/* comparisons.c */
reporter report_tests, report_distances, report_sample_pairs, report_twins, report_correlation,
    report_diversity;
/* models.c */
reporter report_models, report_convergence, report_alleles, report_parameters;
/* pgen.c */
reporter report_pgen, report_pgen_percentiles, report_pgen_ratios;
/* degrees.c */
reporter report_nodes, report_degree_distribution, report_degree_fits;
/* networks.c */
reporter report_network_summary, report_cores, report_removals, report_redundancy, report_drawing;

/* counts.c: all the `counts` tables together. */
void report_counts(page *out, const vf_table *run);
/* pipeline.c: the table of vf_steps(). */
void report_pipeline(page *out, const vf_table *steps);

/* Adds each row as an observation, in the series of its sample. */
static inline void chart_add_samples(chart *plot, const vf_table *table, const char *x,
                                     const char *y) {
    for (size_t row = 0; row < vf_table_rows(table); row++) {
        g_autofree char *sample = sample_of(table, row);
        chart_add(plot, sample, number_at(table, x, row), number_at(table, y, row));
    }
}

static inline short_text percent_text(double part) {
    short_text out;
    g_snprintf(out.text, sizeof out.text, "%s%%", number_text(100 * part).text);
    return out;
}

/* " at 3,000 clones per model", or nothing for a table without sizes. */
static inline short_text size_text(const vf_table *table) {
    short_text out = {""};
    if (number_column(table, "size"))
        g_snprintf(out.text, sizeof out.text, " at %s clones per model",
                   number_text(number_at(table, "size", 0)).text);
    return out;
}

#endif
