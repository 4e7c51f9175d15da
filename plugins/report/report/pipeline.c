/* The DAG: a row for each step in running order, arcs from its inputs, and a bar for its time. */
#include "report/report/figures.h"

enum { ROW = 22, TOP = TITLE_HEIGHT + 34, DOTS = 130, NAMES = DOTS + 12, PLUGINS = 380 };
enum { ROWS_END = 600, MEMORY_END = 700, BARS = 730, LONGEST_BAR = 190 };

static double row_y(size_t row) { return TOP + ROW * (double)row; }

static void draw_arcs(GString *svg, const vf_table *steps, size_t row) {
    const vf_list inputs = vf_get_list(vf_table_find(steps, "inputs"), row);
    for (size_t i = 0; i < inputs.count; i++) {
        for (size_t before = 0; before < row; before++) {
            if (!vf_text_equal(text_at(steps, "step", before),
                               vf_get_text(inputs.items, inputs.first + i)))
                continue;
            const double reach =
                DOTS - 160 * sqrt((double)(row - before) / (double)vf_table_rows(steps));
            g_string_append_printf(
                svg, "<path d='M%d %.0fC%.0f %.0f %.0f %.0f %d %.0f' fill='none' stroke='%s'/>",
                DOTS, row_y(before), reach, row_y(before), reach, row_y(row), DOTS, row_y(row),
                distinct_colour(before % DISTINCT_COLOURS).text);
        }
    }
}

static void draw_step(GString *svg, const vf_table *steps, size_t row, double slowest) {
    g_autofree char *name = cell_text(steps, "step", row),
                    *plugin = cell_text(steps, "plugin", row);
    const double y = row_y(row), seconds = number_at(steps, "seconds", row);
    const double bar = slowest > 0 ? LONGEST_BAR * seconds / slowest : 0;
    g_autofree char *time =
        g_strdup_printf("%.2f s%s", seconds, number_at(steps, "reused", row) > 0 ? ", reused" : "");
    g_string_append_printf(svg, "<circle cx='%d' cy='%.0f' r='4' fill='%s'/>", DOTS, y,
                           distinct_colour(row % DISTINCT_COLOURS).text);
    svg_name(svg, NAMES, y, TEXT_START, name);
    svg_name(svg, PLUGINS, y, TEXT_START, plugin);
    svg_text(svg, ROWS_END, y, TEXT_END, number_text(number_at(steps, "rows", row)).text);
    svg_text(svg, MEMORY_END, y, TEXT_END,
             number_text(round(number_at(steps, "peak_mb", row))).text);
    svg_box(svg, BARS, y - 6, bar, 12, distinct_colour(0).text);
    svg_text(svg, BARS + bar + 6, y, TEXT_START, time);
    svg_line(svg, NAMES, y - ROW / 2.0, WIDE_FIGURE, y - ROW / 2.0, "#e4e4e4");
}

void report_pipeline(page *out, const vf_table *steps) {
    const size_t count = vf_table_rows(steps);
    if (count == 0)
        return;
    GString *svg = svg_open(WIDE_FIGURE, row_y(count), "Steps and timings");
    g_string_append(svg, "<g font-weight='bold'>");
    svg_text(svg, NAMES, TOP - ROW, TEXT_START, "Step");
    svg_text(svg, PLUGINS, TOP - ROW, TEXT_START, "Plugin");
    svg_text(svg, ROWS_END, TOP - ROW, TEXT_END, "Rows out");
    svg_text(svg, MEMORY_END, TOP - ROW, TEXT_END, "Peak MB");
    svg_text(svg, BARS, TOP - ROW, TEXT_START, "Time");
    g_string_append(svg, "</g>");
    for (size_t row = 0; row < count; row++)
        draw_arcs(svg, steps, row);
    const double slowest = summary_of(steps, "seconds").most;
    for (size_t row = 0; row < count; row++)
        draw_step(svg, steps, row, slowest);
    page_figure(
        out, NULL, "pipeline", svg_close(svg),
        "An arc, in the colour of the step above, leads down to a step that reads its tables.");
}
