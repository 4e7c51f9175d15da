/* Generation probabilities, and how much they vary across models. */
#include "report/report/figures.h"

/* A double's smallest power of ten is above minus this. */
enum { DECADES = 325 };

static const char *const CLASSES[] = {"low", "medium", "high"};

static size_t decade_of(double pgen) { return (size_t)lround(fmax(0, -log10(pgen))); }

static void add_histogram(chart *plot, const vf_table *group, const char *name,
                          column_summary range) {
    const vf_column *values = number_column(group, name);
    double counts[DECADES] = {0}, total = 0;
    for (size_t row = 0; row < vf_table_rows(group); row++) {
        if (number_cell(values, row) > 0) {
            counts[decade_of(number_cell(values, row))]++;
            total++;
        }
    }
    g_autofree char *sample = sample_of(group, 0);
    for (size_t decade = decade_of(range.most); decade <= decade_of(range.least); decade++)
        chart_add(plot, sample, -(double)decade, 100 * counts[decade] / total);
}

static vf_table *possible_rows(const vf_table *table, const char *name) {
    const vf_column *values = number_column(table, name);
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t row = 0; row < vf_table_rows(table); row++)
        if (number_cell(values, row) > 0)
            g_array_append_val(rows, row);
    return vf_table_take(table, (const uint32_t *)rows->data, rows->len);
}

void report_pgen(page *out, const source *from) {
    const bool residues = summary_of(from->table, "pgen_aa").most > 0;
    const char *name = residues ? "pgen_aa" : "pgen_nt";
    vf_auto(vf_table) possible = possible_rows(from->table, name);
    const column_summary range = summary_of(possible, name);
    if (range.count == 0)
        return;
    page_finding(out, from, "The median Pgen of the %s junctions that can be generated is %s.",
                 residues ? "amino-acid" : "nucleotide", number_text(range.median).text);
    g_autoptr(chart) plot = chart_new((chart_style){
        "Distribution of Pgen", {"log10 Pgen", SCALE_WHOLE}, {"Junctions (%)", SCALE_FROM_ZERO}});
    g_autoptr(GPtrArray) groups = split_by(possible, NULL);
    for (guint i = 0; i < groups->len; i++)
        add_histogram(plot, groups->pdata[i], name, range);
    page_chart(out, from, "pgen", plot, "By model, of the junctions with a Pgen above zero.");
}

/* A percentile as a multiple of the median, in bins of two decades. */
static void add_band(chart *plot, const vf_table *junctions, const char *series,
                     const char *column) {
    const vf_column *medians = number_column(junctions, "pgen_p50");
    const vf_column *values = number_column(junctions, column);
    for (size_t row = 0; row < vf_table_rows(junctions); row++)
        chart_add(plot, series, 2 * round(log10(number_cell(medians, row)) / 2),
                  number_cell(values, row) / number_cell(medians, row));
}

void report_pgen_percentiles(page *out, const source *from) {
    vf_auto(vf_table) junctions = sorted_by(from->table, "pgen_p50");
    g_autoptr(chart) ranked =
        chart_new((chart_style){"Pgen across models",
                                {"Junctions, ranked by median Pgen", SCALE_WHOLE},
                                {"Pgen", SCALE_LOG}});
    for (size_t row = 0; row < vf_table_rows(junctions); row++)
        chart_add_range(ranked, "", (double)row + 1, number_at(junctions, "pgen_p5", row),
                        number_at(junctions, "pgen_p50", row),
                        number_at(junctions, "pgen_p95", row));
    page_chart(
        out, from, "pgen_bands", ranked,
        "Each junction's median over the models, with a band from the 5th to the 95th percentile.");
    g_autoptr(chart) relative =
        chart_new((chart_style){"Spread of Pgen around its median",
                                {"log10 median Pgen", SCALE_WHOLE},
                                {"Pgen as a multiple of the median", SCALE_LOG}});
    add_band(relative, junctions, "95th percentile of the models", "pgen_p95");
    add_band(relative, junctions, "5th percentile", "pgen_p5");
    page_chart(out, from, "pgen_spread", relative, "Junctions of similar Pgen are taken together.");
    const column_summary ratios = summary_of(junctions, "max_ratio");
    if (ratios.most > 1)
        page_finding(
            out, from,
            "Across models, the highest Pgen of a typical junction is %s times its lowest.",
            number_text(ratios.median).text);
}

void report_pgen_ratios(page *out, const source *from) {
    g_autoptr(chart) plot = chart_new((chart_style){"Pgen ratios between pairs of models",
                                                    {"Class of Pgen", SCALE_NAMES},
                                                    {"Larger Pgen over smaller", SCALE_LOG},
                                                    MARK_POINTS});
    for (size_t i = 0; i < G_N_ELEMENTS(CLASSES); i++) {
        vf_auto(vf_table) rows = rows_where(from->table, "class", vf_text_of(CLASSES[i]));
        for (size_t row = 0; row < vf_table_rows(rows); row++) {
            g_autofree char *relation = cell_text(rows, "relation", row);
            chart_add_range(plot, relation, chart_place(plot, vf_text_of(CLASSES[i])),
                            number_at(rows, "ratio_p5", row), number_at(rows, "ratio_p50", row),
                            number_at(rows, "ratio_p95", row));
        }
    }
    page_chart(out, from, "pgen_ratios", plot,
               "Low is a Pgen under 1e-16, and high one from 1e-8. Dots are median ratios, and "
               "whiskers run from the 5th to the 95th percentile.");
}
