/* Networks: their size, cores, robustness, redundancy and picture. */
#include "report/lib/heat_map.h"
#include "report/report/figures.h"

enum { PICTURE = 380, MARGIN = 10, MOST_EDGES = 12000, MOST_PICTURES = 3, SPOT = 4 };
/* With more nodes and edges than this, they are drawn smaller and paler. */
enum { CROWD = 1000 };

void report_network_summary(page *out, const source *from) {
    const vf_table *table = from->table;
    const double largest = summary_of(table, "largest_component_fraction").median;
    g_autofree char *component =
        isnan(largest) ? g_strdup("")
                       : g_strdup_printf(", and its largest component holds %s of the nodes",
                                         percent_text(largest).text);
    page_finding(out, from, "The %snetwork has %s nodes and %s edges%s.",
                 vf_table_rows(table) > 1 ? "median " : "",
                 number_text(round(summary_of(table, "nodes").median)).text,
                 number_text(round(summary_of(table, "edges").median)).text, component);
    page_table(out, from, "Each network", table,
               (const char *const[]){"sample_id", "Sample", "size", "Size", "nodes", "Nodes",
                                     "edges", "Edges", "mean_degree", "Mean degree", "max_degree",
                                     "Highest degree", "largest_component", "Largest component",
                                     "max_core", "Deepest core", "assortativity", "Assortativity",
                                     NULL});
}

void report_cores(page *out, const source *from) {
    g_autoptr(chart) plot =
        chart_new((chart_style){"Core profile", {"Coreness", SCALE_WHOLE}, {"Nodes", SCALE_LOG}});
    chart_add_samples(plot, from->table, "coreness", "nodes");
    page_chart(
        out, from, "cores", plot,
        "A node has coreness k if it stays when nodes with under k neighbours are peeled away, "
        "but not k + 1.");
}

static void draw_fractions(page *out, const source *from, const char *measure, const char *label) {
    vf_auto(vf_table) random = rows_where(from->table, "removal", vf_text_of("fraction"));
    vf_auto(vf_table) intact = rows_where(from->table, "removal", vf_text_of("none"));
    if (vf_table_rows(random) == 0)
        return;
    vf_auto(vf_table) both = vf_table_concat((const vf_table *[]){intact, random}, 2);
    g_autoptr(chart) plot = chart_new((chart_style){"Robustness to random removal",
                                                    {"Nodes removed (%)", SCALE_FROM_ZERO},
                                                    {label, SCALE_FROM_ZERO}});
    for (size_t row = 0; row < vf_table_rows(both); row++) {
        g_autofree char *sample = sample_of(both, row);
        chart_add(plot, sample, round(100 * number_at(both, "fraction", row)),
                  number_at(both, measure, row));
    }
    page_chart(out, from, "random_removal", plot, "What is left of each network.");
}

/* Returns the median of the measure. */
static double add_removal(chart *plot, const vf_table *table, const char *measure,
                          const char *removal, const char *label) {
    vf_auto(vf_table) rows = rows_where(table, "removal", vf_text_of(removal));
    for (size_t row = 0; row < vf_table_rows(rows); row++) {
        g_autofree char *sample = sample_of(rows, row);
        chart_add(plot, sample, chart_place(plot, vf_text_of(label)),
                  number_at(rows, measure, row));
    }
    return round(summary_of(rows, measure).median);
}

void report_removals(page *out, const source *from) {
    const bool components = number_column(from->table, "largest_component") != NULL;
    const char *measure = components ? "largest_component" : "edges";
    const char *label = components ? "Nodes in the largest component" : "Edges";
    g_autoptr(chart) plot = chart_new((chart_style){"Robustness to removing public clones",
                                                    {"Clones removed", SCALE_NAMES},
                                                    {label, SCALE_FROM_ZERO},
                                                    MARK_BARS});
    add_removal(plot, from->table, measure, "none", "none");
    const double without_public = add_removal(plot, from->table, measure, "public", "public");
    const double without_random = add_removal(plot, from->table, measure, "random", "random");
    add_removal(plot, from->table, measure, "degree_matched", "same degrees");
    if (!isnan(without_public)) {
        page_chart(out, from, "robustness", plot,
                   "Each control removes as many clones as are public.");
        page_finding(
            out, from,
            "Removing the public clones leaves a median of %s %s; removing as many at random "
            "leaves %s.",
            number_text(without_public).text,
            components ? "nodes in the largest component" : "edges",
            number_text(without_random).text);
    }
    draw_fractions(out, from, measure, label);
}

void report_redundancy(page *out, const source *from) {
    g_autoptr(heat_map) map = heat_map_new((heat_style){
        "Redundancy between layers", "Predicting layer", "Predicted layer", "Q² (%)", .high = 100});
    for (size_t row = 0; row < vf_table_rows(from->table); row++)
        heat_map_add(map, text_at(from->table, "predictor", row),
                     text_at(from->table, "response", row), number_at(from->table, "q2", row));
    page_figure(out, from, "redundancy", heat_map_svg(map),
                "How well the degrees at one distance predict those at another, as the mean over "
                "networks. Values below zero have the colour of zero.");
}

/* Takes a layout's coordinates to pixels within the picture, keeping its proportions. */
typedef struct {
    const vf_column *columns[4]; /* x, y, to_x, to_y */
    double centres[2], scale;
} projection;

static projection projection_of(const vf_table *drawing) {
    const column_summary x = summary_of(drawing, "x"), y = summary_of(drawing, "y");
    const double span = fmax(x.most - x.least, y.most - y.least);
    return (projection){{number_column(drawing, "x"), number_column(drawing, "y"),
                         number_column(drawing, "to_x"), number_column(drawing, "to_y")},
                        {(x.least + x.most) / 2, (y.least + y.most) / 2},
                        span > 0 ? (PICTURE - 1) / span : 1};
}

static double projected(const projection *view, size_t column, size_t row) {
    const double offset = number_cell(view->columns[column], row) - view->centres[column % 2];
    return fmin(fmax(PICTURE / 2.0 + view->scale * offset, 0), PICTURE - 0.5);
}

static void draw_edges(GString *svg, const projection *view, const vf_table *drawing,
                       size_t stride) {
    const vf_column *degrees = number_column(drawing, "degree");
    g_string_append_printf(svg, "<path fill='none' stroke='%s' stroke-width='.8' d='",
                           vf_table_rows(drawing) > CROWD ? "#d8d8d8" : "#a0a0a0");
    for (size_t row = 0, edge = 0; row < vf_table_rows(drawing); row++)
        if (isnan(number_cell(degrees, row)) && edge++ % stride == 0)
            g_string_append_printf(svg, "M%.1f %.1fL%.1f %.1f", projected(view, 0, row),
                                   projected(view, 1, row), projected(view, 2, row),
                                   projected(view, 3, row));
    g_string_append(svg, "'/>\n");
}

/* Of the nodes that fall on one spot, only that of the highest degree is drawn. */
static void draw_nodes(GString *svg, const projection *view, const vf_table *drawing,
                       column_summary range) {
    enum { SPOTS = PICTURE / SPOT };
    const vf_column *degrees = number_column(drawing, "degree");
    g_autofree size_t *shown = g_new0(size_t, (size_t)SPOTS * SPOTS); /* a row plus one */
    for (size_t row = 0; row < vf_table_rows(drawing); row++) {
        size_t *spot = &shown[(size_t)(projected(view, 1, row) / SPOT) * SPOTS +
                              (size_t)(projected(view, 0, row) / SPOT)];
        if (number_cell(degrees, row) > (*spot ? number_cell(degrees, *spot - 1) : -1))
            *spot = row + 1;
    }
    for (size_t spot = 0; spot < (size_t)SPOTS * SPOTS; spot++) {
        if (!shown[spot])
            continue;
        const size_t row = shown[spot] - 1;
        g_string_append_printf(svg, "<circle cx='%.1f' cy='%.1f' r='%d' fill='%s'/>",
                               projected(view, 0, row), projected(view, 1, row),
                               vf_table_rows(drawing) > CROWD ? 2 : 4,
                               viridis(number_cell(degrees, row) / fmax(range.most, 1)).text);
    }
}

static void draw_picture(page *out, const source *from, const vf_table *drawing) {
    const column_summary degrees = summary_of(drawing, "degree");
    const size_t edges = vf_table_rows(drawing) - degrees.count, stride = 1 + edges / MOST_EDGES;
    const projection view = projection_of(drawing);
    g_autofree char *title = title_for("Network", drawing);
    GString *svg = svg_open(NARROW_FIGURE, TITLE_HEIGHT + PICTURE + 2 * MARGIN, title);
    g_string_append_printf(svg, "<g transform='translate(%d %d)'>", MARGIN, TITLE_HEIGHT + MARGIN);
    draw_edges(svg, &view, drawing, stride);
    draw_nodes(svg, &view, drawing, degrees);
    g_string_append(svg, "</g>");
    svg_colour_bar(svg, PICTURE + 2 * MARGIN, TITLE_HEIGHT + MARGIN, 0, fmax(degrees.most, 1),
                   "Degree");
    g_autofree char *caption =
        g_strdup_printf("The part that was laid out: %s nodes and %s edges%s.",
                        number_text((double)degrees.count).text, number_text((double)edges).text,
                        stride > 1 ? ", of which a regular sample is drawn" : "");
    page_figure(out, from, "network", svg_close(svg), caption);
}

void report_drawing(page *out, const source *from) {
    g_autoptr(GPtrArray) networks = split_by(from->table, NULL);
    for (guint i = 0; i < MIN(networks->len, MOST_PICTURES); i++)
        draw_picture(out, from, networks->pdata[i]);
}
