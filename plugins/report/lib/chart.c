#include "report/lib/chart.h"

#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum { MOST_ORDERED = 24, MOST_POINTS = 300, MOST_DOTTED = 15, NAMES_IN_NARROW = 16 };
enum { PLOT_HEIGHT = 220, LEFT = 76, RIGHT = 24, LEGEND_ROW = 17 };

typedef struct {
    size_t series;
    double x, low, y, high;
} point;

struct chart {
    chart_style style;
    ledger *series, *places;
    GArray *points;
};

/* Limits and ticks are in decades on a log scale. */
typedef struct {
    axis_scale scale;
    double low, high, step;
    double start, end; /* the pixels of low and high */
} axis;

chart *chart_new(chart_style style) {
    chart *plot = g_new(chart, 1);
    *plot = (chart){style, ledger_new(), ledger_new(), g_array_new(FALSE, FALSE, sizeof(point))};
    return plot;
}

void chart_free(chart *plot) {
    ledger_free(plot->series);
    ledger_free(plot->places);
    g_array_unref(plot->points);
    g_free(plot);
}

double chart_place(chart *plot, vf_text name) { return (double)ledger_add(plot->places, name, 0); }

void chart_add_range(chart *plot, const char *series, double x, double low, double y, double high) {
    if (!isfinite(x + low + y + high))
        return;
    const point added = {ledger_add(plot->series, vf_text_of(series), 0), x, low, y, high};
    g_array_append_val(plot->points, added);
}

void chart_add(chart *plot, const char *series, double x, double y) {
    chart_add_range(plot, series, x, y, y, y);
}

/* ---- From observations to marks ---- */

static void pool_series(chart *plot) {
    g_autofree char *name =
        g_strdup_printf("all %s together", number_text((double)ledger_size(plot->series)).text);
    ledger_free(plot->series);
    plot->series = ledger_new();
    ledger_add(plot->series, vf_text_of(name), 0);
    for (guint i = 0; i < plot->points->len; i++)
        g_array_index(plot->points, point, i).series = 0;
}

static int by_series_and_x(const void *a, const void *b) {
    const point *left = a, *right = b;
    return left->series != right->series ? (left->series < right->series ? -1 : 1)
                                         : (left->x > right->x) - (left->x < right->x);
}

static point merge_points(const point *points, size_t count) {
    g_autofree double *lows = g_new(double, 3 * count);
    double *middles = lows + count, *highs = middles + count;
    for (size_t i = 0; i < count; i++) {
        lows[i] = points[i].low;
        middles[i] = points[i].y;
        highs[i] = points[i].high;
    }
    gsl_sort(lows, 1, count);
    gsl_sort(highs, 1, count);
    return (point){points->series, points->x,
                   gsl_stats_quantile_from_sorted_data(lows, 1, count, 0.05),
                   gsl_stats_median(middles, 1, count),
                   gsl_stats_quantile_from_sorted_data(highs, 1, count, 0.95)};
}

/* Leaves one point for each series and x, in order. Returns whether any were merged. */
static bool summarise(chart *plot) {
    if (ledger_size(plot->series) > (plot->style.ordered ? MOST_ORDERED : DISTINCT_COLOURS))
        pool_series(plot);
    g_array_sort(plot->points, by_series_and_x);
    point *points = (point *)plot->points->data;
    guint kept = 0;
    bool merged = false;
    for (guint begin = 0, end = 0; begin < plot->points->len; begin = end) {
        while (end < plot->points->len && by_series_and_x(&points[begin], &points[end]) == 0)
            end++;
        const point one = merge_points(&points[begin], end - begin);
        merged |= end - begin > 1;
        if ((plot->style.x.scale != SCALE_LOG || one.x > 0) &&
            (plot->style.y.scale != SCALE_LOG || one.y > 0))
            points[kept++] = one;
    }
    g_array_set_size(plot->points, kept);
    return merged;
}

/* ---- Axes ---- */

static double scaled(const axis *a, double value) {
    return a->scale == SCALE_LOG ? log10(value) : value;
}

static void include(axis *a, double value) {
    if (isfinite(scaled(a, value))) {
        a->low = fmin(a->low, scaled(a, value));
        a->high = fmax(a->high, scaled(a, value));
    }
}

static double round_step(double least) {
    const double unit = pow(10, floor(log10(least))), factor = least / unit;
    return unit * (factor <= 1 ? 1 : factor <= 2 ? 2 : factor <= 5 ? 5 : 10);
}

/* Widens the limits to round numbers. */
static void choose_ticks(axis *a) {
    if (a->scale == SCALE_FROM_ZERO)
        include(a, 0);
    if (a->high - a->low <= 1e-9 * fmax(1, fabs(a->high))) {
        a->low -= a->scale == SCALE_FROM_ZERO ? 0 : 0.5;
        a->high += a->scale == SCALE_LOG ? 0 : 0.5;
    }
    a->step = round_step(a->high / 7 - a->low / 7);
    if (a->scale == SCALE_LOG || a->scale == SCALE_WHOLE)
        a->step = fmax(a->step, 1);
    const double unit = a->scale == SCALE_LOG || a->scale == SCALE_WHOLE ? 1 : a->step;
    a->low = unit * floor(a->low / unit + 1e-9);
    a->high = fmax(unit * ceil(a->high / unit - 1e-9), a->low + unit);
}

static double pixel(const axis *a, double value) {
    const double part = (scaled(a, value) - a->low) / (a->high - a->low);
    return a->start + fmin(fmax(part, 0), 1) * (a->end - a->start);
}

static void draw_tick(GString *svg, const axis *along, const axis *across, double value,
                      bool upright) {
    short_text label = number_text(value);
    if (along->scale == SCALE_LOG && (along->low < -4 || along->high > 6) &&
        along->high - along->low > 2 && value != 1)
        g_snprintf(label.text, sizeof label.text, "1e%.0f", log10(value));
    const double at = pixel(along, value);
    if (upright) {
        svg_line(svg, across->start, at, across->end, at, "#e4e4e4");
        svg_text(svg, across->start - 6, at, TEXT_END, label.text);
    } else {
        svg_line(svg, at, across->start, at, across->end, "#e4e4e4");
        svg_text(svg, at, across->start + 13, TEXT_MIDDLE, label.text);
    }
}

static void draw_ticks(GString *svg, const axis *along, const axis *across, bool upright) {
    const int64_t last = (int64_t)floor(along->high / along->step + 1e-6);
    const bool logarithmic = along->scale == SCALE_LOG;
    for (int64_t i = (int64_t)ceil(along->low / along->step - 1e-6); i <= last; i++) {
        const double at = (double)i * along->step;
        draw_tick(svg, along, across, logarithmic ? pow(10, at) : at, upright);
        if (logarithmic && along->high - along->low <= 2 && i < last) {
            draw_tick(svg, along, across, 2 * pow(10, at), upright);
            draw_tick(svg, along, across, 5 * pow(10, at), upright);
        }
    }
}

/* ---- Marks ---- */

typedef struct {
    const chart *plot;
    GString *svg;
    axis x, y;
} canvas;

static short_text series_colour(const chart *plot, size_t series) {
    const size_t count = ledger_size(plot->series);
    return count > DISTINCT_COLOURS ? viridis(0.92 * (double)series / (double)(count - 1))
                                    : distinct_colour(series);
}

static void add_vertex(const canvas *on, double x, double y) {
    g_string_append_printf(on->svg, "%.1f,%.1f ", pixel(&on->x, x), pixel(&on->y, y));
}

static void draw_line(const canvas *on, const point *points, size_t count, const char *colour) {
    const bool crowded = ledger_size(on->plot->series) > DISTINCT_COLOURS;
    g_string_append_printf(on->svg, "<polygon fill='%s' opacity='%s' points='", colour,
                           crowded ? ".08" : ".22");
    for (size_t i = 0; i < count; i++)
        add_vertex(on, points[i].x, points[i].high);
    for (size_t i = count; i-- > 0;)
        add_vertex(on, points[i].x, points[i].low);
    g_string_append_printf(
        on->svg, "'/><polyline fill='none' stroke='%s' stroke-width='1.6' points='", colour);
    for (size_t i = 0; i < count; i++)
        add_vertex(on, points[i].x, points[i].y);
    g_string_append(on->svg, "'/>\n");
}

/* A bar or a dot. On an axis of names the series stand side by side. */
static void draw_point(const canvas *on, const point *one, bool whisker, const char *colour) {
    const double count = (double)ledger_size(on->plot->series);
    const double slot =
        on->x.scale == SCALE_NAMES
            ? fmin(28, 0.8 * (on->x.end - on->x.start) / (on->x.high - on->x.low) / count)
            : 0;
    const double x = pixel(&on->x, one->x) + slot * ((double)one->series - (count - 1) / 2);
    const double y = pixel(&on->y, one->y), base = pixel(&on->y, 0);
    const bool bar = on->plot->style.mark == MARK_BARS;
    if (bar)
        svg_box(on->svg, x - slot / 2, fmin(y, base), slot, fabs(base - y), colour);
    else
        g_string_append_printf(on->svg, "<circle cx='%.1f' cy='%.1f' r='3' fill='%s'/>", x, y,
                               colour);
    if (whisker && one->high > one->low)
        svg_line(on->svg, x, pixel(&on->y, one->low), x, pixel(&on->y, one->high),
                 bar ? "#000" : colour);
}

/* Keeps MOST_POINTS at even steps, with the first and the last. */
static size_t thin(point *points, size_t count) {
    for (size_t i = 0; count > MOST_POINTS && i < MOST_POINTS; i++)
        points[i] = points[i * (count - 1) / (MOST_POINTS - 1)];
    return MIN(count, MOST_POINTS);
}

static void draw_series(const canvas *on, const point *points, size_t count) {
    const short_text colour = series_colour(on->plot, points->series);
    const chart_mark mark = on->plot->style.mark;
    const bool line = mark == MARK_LINES || (mark == MARK_FITS && points->series > 0);
    if (line)
        draw_line(on, points, count, colour.text);
    for (size_t i = 0; i < count && (!line || (mark == MARK_LINES && count <= MOST_DOTTED)); i++)
        draw_point(on, &points[i], !line || count == 1, colour.text);
}

/* Returns where it ends. With no document it only measures. */
static double draw_legend(GString *svg, const chart *plot, double width) {
    double x = LEFT, y = TITLE_HEIGHT + 4;
    for (size_t i = 0; i < ledger_size(plot->series); i++) {
        const char *name = ledger_name(plot->series, i);
        if (x > LEFT && x + 14 + name_width(name) > width) {
            x = LEFT;
            y += LEGEND_ROW;
        }
        if (svg && *name) {
            svg_box(svg, x, y - 5, 10, 10, series_colour(plot, i).text);
            svg_name(svg, x + 14, y, TEXT_START, name);
        }
        x += 26 + name_width(name);
    }
    return y + LEGEND_ROW;
}

static void fit_axes(canvas *on) {
    for (guint i = 0; i < on->plot->points->len; i++) {
        const point *one = &g_array_index(on->plot->points, point, i);
        include(&on->x, one->x);
        include(&on->y, one->low);
        include(&on->y, one->y);
        include(&on->y, one->high);
    }
    if (on->plot->style.y.reaches > 0)
        include(&on->y, on->plot->style.y.reaches);
    choose_ticks(&on->y);
    if (on->x.scale == SCALE_NAMES) {
        on->x.low = -0.5;
        on->x.high = (double)ledger_size(on->plot->places) - 0.5;
    } else {
        choose_ticks(&on->x);
    }
}

/* Opens the document with its legend and axes. */
static canvas draw_frame(const chart *plot) {
    const chart_style *style = &plot->style;
    const size_t names = ledger_size(plot->places);
    const double width = names > NAMES_IN_NARROW ? WIDE_FIGURE : NARROW_FIGURE;
    const double top = draw_legend(NULL, plot, width), bottom = top + PLOT_HEIGHT;
    const bool turned = widest_name(plot->places) * (double)names > width - LEFT - RIGHT;
    const double height = bottom + 36 + (turned ? widest_name(plot->places) : FONT_SIZE);
    canvas on = {plot,
                 svg_open(width, height, style->title),
                 {style->x.scale, INFINITY, -INFINITY, .start = LEFT, .end = width - RIGHT},
                 {style->y.scale, INFINITY, -INFINITY, .start = bottom, .end = top}};
    fit_axes(&on);
    draw_legend(on.svg, plot, width);
    draw_ticks(on.svg, &on.y, &on.x, true);
    if (on.x.scale != SCALE_NAMES)
        draw_ticks(on.svg, &on.x, &on.y, false);
    for (size_t i = 0; i < names; i++)
        svg_name(on.svg, pixel(&on.x, (double)i), bottom + (turned ? 6 : 13),
                 turned ? TEXT_UP_END : TEXT_MIDDLE, ledger_name(plot->places, i));
    svg_line(on.svg, LEFT, bottom, on.x.end, bottom, "#555");
    svg_line(on.svg, LEFT, bottom, LEFT, top, "#555");
    svg_text(on.svg, (LEFT + on.x.end) / 2, height - 14, TEXT_MIDDLE, style->x.label);
    svg_text(on.svg, 10, (top + bottom) / 2, TEXT_UP_MIDDLE, style->y.label);
    return on;
}

char *chart_svg(chart *plot, bool *merged) {
    *merged = summarise(plot);
    if (plot->points->len == 0)
        return NULL;
    const canvas on = draw_frame(plot);
    point *points = (point *)plot->points->data;
    for (guint begin = 0, end = 0; begin < plot->points->len; begin = end) {
        while (end < plot->points->len && points[end].series == points[begin].series)
            end++;
        draw_series(&on, &points[begin], thin(&points[begin], end - begin));
    }
    return svg_close(on.svg);
}
