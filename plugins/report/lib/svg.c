#include "report/lib/svg.h"

#include <math.h>

#include "lib/markup.h"

enum { LONGEST_NAME = 32 };

GString *svg_open(double width, double height, const char *title) {
    GString *svg = g_string_new(NULL);
    g_string_printf(svg,
                    "<svg xmlns='http://www.w3.org/2000/svg' width='%.0f' height='%.0f' "
                    "viewBox='0 0 %.0f %.0f' role='img' font-family='Helvetica,Arial,sans-serif' "
                    "font-size='%d' fill='#222'><title>",
                    width, height, width, height, FONT_SIZE);
    markup_append(svg, vf_text_of(title));
    g_string_append(svg, "</title>");
    svg_box(svg, 0, 0, width, height, "#fff");
    g_string_append(svg, "<g font-size='14' font-weight='bold'>");
    svg_text(svg, 2, 14, TEXT_START, title);
    return g_string_append(svg, "</g>\n");
}

char *svg_close(GString *svg) { return g_string_free(g_string_append(svg, "</svg>\n"), FALSE); }

void svg_text(GString *svg, double x, double y, text_placement placement, const char *text) {
    static const char *const anchors[] = {"start", "middle", "end", "middle", "end"};
    g_string_append_printf(svg, "<text x='%.1f' y='%.1f' dy='.35em' text-anchor='%s'", x, y,
                           anchors[placement]);
    if (placement >= TEXT_UP_MIDDLE)
        g_string_append_printf(svg, " transform='rotate(-90 %.1f %.1f)'", x, y);
    g_string_append_c(svg, '>');
    markup_append(svg, vf_text_of(text));
    g_string_append(svg, "</text>\n");
}

char *name_shortened(const char *name) {
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    const long length = g_utf8_strlen(valid, -1), kept = LONGEST_NAME / 2 - 1;
    if (length <= LONGEST_NAME)
        return g_steal_pointer(&valid);
    g_autofree char *head = g_utf8_substring(valid, 0, kept);
    return g_strconcat(head, "…", g_utf8_offset_to_pointer(valid, length - kept), NULL);
}

void svg_name(GString *svg, double x, double y, text_placement placement, const char *name) {
    g_autofree char *text = name_shortened(name);
    svg_text(svg, x, y, placement, text);
}

double name_width(const char *name) {
    g_autofree char *text = name_shortened(name);
    double width = 0;
    for (const char *at = text; *at; at = g_utf8_next_char(at))
        width += g_unichar_iswide(g_utf8_get_char(at)) ? 1 : g_ascii_isupper(*at) ? 0.72 : 0.56;
    return width * FONT_SIZE;
}

double widest_name(const ledger *names) {
    double widest = 0;
    for (size_t i = 0; i < ledger_size(names); i++)
        widest = fmax(widest, name_width(ledger_name(names, i)));
    return widest;
}

void svg_line(GString *svg, double x, double y, double to_x, double to_y, const char *colour) {
    g_string_append_printf(svg, "<path d='M%.1f %.1fL%.1f %.1f' stroke='%s'/>", x, y, to_x, to_y,
                           colour);
}

void svg_box(GString *svg, double x, double y, double width, double height, const char *colour) {
    g_string_append_printf(svg, "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' fill='%s'/>", x,
                           y, width, height, colour);
}

void svg_colour_bar(GString *svg, double x, double y, double low, double high, const char *label) {
    enum { BAND = 5 };
    for (int down = 0; down < COLOUR_BAR_HEIGHT; down += BAND)
        svg_box(svg, x + 26, y + down, 12, BAND + 0.5,
                viridis(1 - (double)down / (COLOUR_BAR_HEIGHT - BAND)).text);
    for (int half = 0; half <= 2; half++)
        svg_text(svg, x + 42, y + half * COLOUR_BAR_HEIGHT / 2.0, TEXT_START,
                 number_text(high - half * (high - low) / 2).text);
    svg_text(svg, x + 16, y + COLOUR_BAR_HEIGHT / 2.0, TEXT_UP_MIDDLE, label);
}

short_text distinct_colour(size_t index) {
    static const short_text colours[DISTINCT_COLOURS] = {
        {"#0072b2"}, {"#e69f00"}, {"#009e73"}, {"#cc79a7"}, {"#56b4e9"}, {"#d55e00"}, {"#000000"}};
    return colours[index];
}

short_text viridis(double part) {
    static const uint8_t stops[][3] = {{68, 1, 84},    {71, 45, 123},  {59, 82, 139},
                                       {44, 114, 142}, {33, 145, 140}, {40, 174, 128},
                                       {94, 201, 98},  {173, 220, 48}, {253, 231, 37}};
    const size_t last = G_N_ELEMENTS(stops) - 1;
    const double place = fmin(fmax(part, 0), 1) * (double)last;
    const size_t below = MIN((size_t)place, last - 1);
    short_text colour = {"#"};
    for (size_t i = 0; i < 3; i++) {
        const double from = stops[below][i], to = stops[below + 1][i];
        g_snprintf(colour.text + 1 + 2 * i, 3, "%02x",
                   (unsigned)lround(from + (to - from) * (place - (double)below)));
    }
    return colour;
}

short_text number_text(double value) {
    short_text out = {"–"};
    if (fabs(value) >= 999.5 && fabs(value) < 1e15) {
        char digits[20];
        const int count = g_snprintf(digits, sizeof digits, "%.0f", value);
        char *to = out.text;
        for (int i = 0; i <= count; i++) {
            if (i > (value < 0) && i < count && (count - i) % 3 == 0)
                *to++ = ',';
            *to++ = digits[i];
        }
    } else if (!isnan(value)) {
        g_ascii_formatd(out.text, sizeof out.text, "%.3g", value);
    }
    return out;
}
