#include "report/lib/heat_map.h"

#include <math.h>

enum { MOST_CELLS_ACROSS = 110, SHADES = 48, LONGEST_SIDE = 780, TREE_HEIGHT = 70 };
enum { LARGEST_CELL = 56, CELL_WITH_NUMBER = 36, SHORTEST_SIDE = 240, STEM = 8 };

typedef struct {
    size_t row, column;
    double value;
} entry;

struct heat_map {
    heat_style style;
    ledger *rows, *columns;
    GArray *entries;
};

/* One direction of the drawn grid. */
typedef struct {
    const ledger *names;
    size_t per_cell, cells;
    double start, cell, font; /* in pixels */
} side;

typedef struct {
    side down, across;
    double *means; /* [row][column]; NaN where there is no value */
    double low, high;
} grid;

heat_map *heat_map_new(heat_style style) {
    heat_map *map = g_new(heat_map, 1);
    *map = (heat_map){style, ledger_new(), ledger_new(), g_array_new(FALSE, FALSE, sizeof(entry))};
    return map;
}

void heat_map_free(heat_map *map) {
    ledger_free(map->rows);
    ledger_free(map->columns);
    g_array_unref(map->entries);
    g_free(map);
}

void heat_map_add(heat_map *map, vf_text row, vf_text column, double value) {
    const size_t down = ledger_add(map->rows, row, 0);
    const size_t across = ledger_add(map->style.symmetric ? map->rows : map->columns, column, 0);
    if (!isfinite(value))
        return;
    const entry both[] = {{down, across, value}, {across, down, value}};
    g_array_append_vals(map->entries, both, map->style.symmetric ? 2 : 1);
}

static side side_of(const ledger *names) {
    side s = {names, 1 + (ledger_size(names) - 1) / MOST_CELLS_ACROSS};
    s.cells = 1 + (ledger_size(names) - 1) / s.per_cell;
    const double cells = (double)s.cells;
    s.cell = fmin(fmin(LARGEST_CELL, LONGEST_SIDE / cells), fmax(22, SHORTEST_SIDE / cells));
    s.font = fmin(FONT_SIZE, s.cell);
    return s;
}

static double length_of(const side *s) { return (double)s->cells * s->cell; }
static double centre_of(const side *s, size_t cell) {
    return s->start + ((double)cell + 0.5) * s->cell;
}
static double room_for_names(const side *s) {
    return widest_name(s->names) * s->font / FONT_SIZE + 30;
}

static void average(const heat_map *map, grid *g) {
    const size_t size = g->down.cells * g->across.cells;
    g_autofree double *counts = g_new0(double, size);
    g->means = g_new0(double, size);
    for (guint i = 0; i < map->entries->len; i++) {
        const entry *one = &g_array_index(map->entries, entry, i);
        const size_t cell =
            one->row / g->down.per_cell * g->across.cells + one->column / g->across.per_cell;
        g->means[cell] += one->value;
        counts[cell]++;
    }
    const bool given = map->style.high > map->style.low;
    g->low = given ? map->style.low : INFINITY;
    g->high = given ? map->style.high : -INFINITY;
    for (size_t cell = 0; cell < size; cell++) {
        g->means[cell] = counts[cell] > 0 ? g->means[cell] / counts[cell] : NAN;
        g->low = given ? g->low : fmin(g->low, g->means[cell]);
        g->high = given ? g->high : fmax(g->high, g->means[cell]);
    }
}

static int shade_of(const grid *g, size_t cell) {
    const double part = g->high > g->low ? (g->means[cell] - g->low) / (g->high - g->low) : 0.5;
    return isnan(g->means[cell]) ? -1 : (int)lround(fmin(fmax(part, 0), 1) * SHADES);
}

/* One path for each shade is a quarter of the size of a rectangle for each cell. */
static void draw_cells(GString *svg, const grid *g) {
    const size_t width = g->across.cells, size = width * g->down.cells;
    svg_box(svg, g->across.start, g->down.start, length_of(&g->across), length_of(&g->down),
            "#eee");
    g_string_append_printf(
        svg, "<g shape-rendering='crispEdges' transform='translate(%.1f %.1f) scale(%.3f %.3f)'>",
        g->across.start, g->down.start, g->across.cell, g->down.cell);
    for (int shade = 0; shade <= SHADES; shade++) {
        g_string_append_printf(svg, "<path fill='%s' d='", viridis((double)shade / SHADES).text);
        for (size_t cell = 0; cell < size; cell++)
            if (shade_of(g, cell) == shade)
                g_string_append_printf(svg, "M%zu %zuh1v1h-1z", cell % width, cell / width);
        g_string_append(svg, "'/>\n");
    }
    g_string_append(svg, "</g>");
    for (size_t cell = 0; g->across.cell >= CELL_WITH_NUMBER && cell < size; cell++) {
        if (isnan(g->means[cell]) || g->down.cell < FONT_SIZE)
            continue;
        g_string_append_printf(svg, "<g fill='%s'>",
                               2 * shade_of(g, cell) < SHADES ? "#fff" : "#000");
        svg_text(svg, centre_of(&g->across, cell % width), centre_of(&g->down, cell / width),
                 TEXT_MIDDLE, number_text(g->means[cell]).text);
        g_string_append(svg, "</g>");
    }
}

static void draw_names(GString *svg, const side *s, double edge, text_placement placement) {
    g_string_append_printf(svg, "<g font-size='%.1f'>", s->font);
    for (size_t cell = 0; cell < s->cells; cell++) {
        const double at = centre_of(s, cell);
        svg_name(svg, placement == TEXT_END ? edge : at, placement == TEXT_END ? at : edge,
                 placement, ledger_name(s->names, cell * s->per_cell));
    }
    g_string_append(svg, "</g>");
}

/* In single-linkage order, leaves i and i + 1 join at the least distance across that gap. */
static double join_height(const grid *g, size_t gap) {
    double least = INFINITY;
    for (size_t a = 0; a <= gap; a++)
        for (size_t b = gap + 1; b < g->across.cells; b++)
            least = fmin(least, g->means[a * g->across.cells + b]);
    return isfinite(least) ? least : 0;
}

/* Joins clusters from the lowest gap up. Each cluster is recorded at both of its ends. */
static void draw_tree(GString *svg, const grid *g) {
    typedef struct {
        size_t first, last;
        double x, y;
    } cluster;
    const size_t leaves = g->across.cells;
    const double base = g->down.start - 2;
    cluster clusters[MOST_CELLS_ACROSS] = {{0}};
    double heights[MOST_CELLS_ACROSS], tallest = 0, lowest = INFINITY;
    for (size_t i = 0; i < leaves; i++) {
        clusters[i] = (cluster){i, i, centre_of(&g->across, i), base};
        heights[i] = i + 1 < leaves ? join_height(g, i) : INFINITY;
        tallest = i + 1 < leaves ? fmax(tallest, heights[i]) : tallest;
        lowest = fmin(lowest, heights[i]);
    }
    for (size_t joins = 1; joins < leaves; joins++) {
        size_t gap = 0;
        for (size_t i = 1; i + 1 < leaves; i++)
            gap = heights[i] < heights[gap] ? i : gap;
        const cluster left = clusters[gap], right = clusters[gap + 1];
        const double part = tallest > lowest ? (heights[gap] - lowest) / (tallest - lowest) : 1;
        const double y = base - STEM - (TREE_HEIGHT - 2 * STEM) * part;
        g_string_append_printf(svg,
                               "<path d='M%.1f %.1fV%.1fH%.1fV%.1f' fill='none' stroke='#555'/>",
                               left.x, left.y, y, right.x, right.y);
        clusters[left.first] = clusters[right.last] =
            (cluster){left.first, right.last, (left.x + right.x) / 2, y};
        heights[gap] = INFINITY;
    }
}

char *heat_map_svg(const heat_map *map) {
    if (map->entries->len == 0)
        return NULL;
    const heat_style *style = &map->style;
    grid g = {side_of(map->rows), side_of(style->symmetric ? map->rows : map->columns)};
    average(map, &g);
    g.across.start = room_for_names(&g.down);
    g.down.start = TITLE_HEIGHT + 8 + (style->tree ? TREE_HEIGHT : 0);
    const double right = g.across.start + length_of(&g.across);
    const double bottom = g.down.start + length_of(&g.down);
    const double names_end = bottom + room_for_names(&g.across);
    GString *svg = svg_open(fmax(NARROW_FIGURE, right + COLOUR_BAR_WIDTH),
                            fmax(names_end, g.down.start + COLOUR_BAR_HEIGHT + 10), style->title);
    draw_cells(svg, &g);
    draw_names(svg, &g.down, g.across.start - 4, TEXT_END);
    draw_names(svg, &g.across, bottom + 4, TEXT_UP_END);
    if (style->tree)
        draw_tree(svg, &g);
    svg_text(svg, 10, (g.down.start + bottom) / 2, TEXT_UP_MIDDLE, style->row_label);
    svg_text(svg, (g.across.start + right) / 2, names_end - 10, TEXT_MIDDLE, style->column_label);
    svg_colour_bar(svg, right, g.down.start, g.low, g.high, style->value_label);
    g_free(g.means);
    return svg_close(svg);
}
