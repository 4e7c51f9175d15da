/* What all figures share: the frame, text, numbers and colours. Lengths are in pixels. */
#ifndef REPORT_SVG_H
#define REPORT_SVG_H

#include <glib.h>

#include "report/lib/ledger.h"

enum { FONT_SIZE = 12, TITLE_HEIGHT = 32, NARROW_FIGURE = 500, WIDE_FIGURE = 1020 };
enum { DISTINCT_COLOURS = 7 };

typedef enum { TEXT_START, TEXT_MIDDLE, TEXT_END, TEXT_UP_MIDDLE, TEXT_UP_END } text_placement;

typedef struct {
    char text[40];
} short_text;

/* Starts a document, which svg_close() ends and returns for the caller to free. */
GString *svg_open(double width, double height, const char *title);
char *svg_close(GString *svg);

/* Any text is safe. It is centred on y, or on x when it runs upwards. */
void svg_text(GString *svg, double x, double y, text_placement placement, const char *text);
/* A user's name with its middle cut out if it is long. The caller frees it. */
char *name_shortened(const char *name);
/* svg_text() of a shortened name. */
void svg_name(GString *svg, double x, double y, text_placement placement, const char *name);
/* Estimates, at FONT_SIZE, for what svg_name() draws. */
double name_width(const char *name);
double widest_name(const ledger *names);

void svg_line(GString *svg, double x, double y, double to_x, double to_y, const char *colour);
void svg_box(GString *svg, double x, double y, double width, double height, const char *colour);
/* The viridis scale, upright, labelled with its ends and its middle. */
void svg_colour_bar(GString *svg, double x, double y, double low, double high, const char *label);
enum { COLOUR_BAR_WIDTH = 90, COLOUR_BAR_HEIGHT = 160 };

/* Okabe and Ito's colours, for an index below DISTINCT_COLOURS. */
short_text distinct_colour(size_t index);
/* For a part from 0 to 1. */
short_text viridis(double part);

/* Whole numbers in full with commas, and others to three digits. */
short_text number_text(double value);

#endif
