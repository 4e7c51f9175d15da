/* Charts of series on two axes. A chart takes any number of observations and draws a bounded
 * number of marks: those that share a series and an x become their median with a range from the
 * 5th to the 95th percentile, and series that outnumber the colours become one. */
#ifndef REPORT_CHART_H
#define REPORT_CHART_H

#include "report/lib/svg.h"

typedef enum { SCALE_LINEAR, SCALE_FROM_ZERO, SCALE_WHOLE, SCALE_LOG, SCALE_NAMES } axis_scale;

typedef struct {
    const char *label;
    axis_scale scale; /* SCALE_NAMES is for x only */
    double reaches;   /* a value that y must cover, or 0 for none */
} axis_style;

typedef enum {
    MARK_LINES,  /* with a band for the range */
    MARK_POINTS, /* with whiskers */
    MARK_BARS,   /* with whiskers; for SCALE_NAMES */
    MARK_FITS    /* points for the first series, and lines for the others */
} chart_mark;

typedef struct {
    const char *title;
    axis_style x, y;
    chart_mark mark;
    bool ordered; /* the series are steps of one quantity: shade them, and keep more apart */
} chart_style;

typedef struct chart chart;

/* The style's strings must outlive the chart. */
chart *chart_new(chart_style style);
void chart_free(chart *plot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(chart, chart_free)

/* The x of a name, on SCALE_NAMES. */
double chart_place(chart *plot, vf_text name);

/* Observations that are not finite are ignored. */
void chart_add(chart *plot, const char *series, double x, double y);
void chart_add_range(chart *plot, const char *series, double x, double low, double y, double high);

/* The document, or NULL when there is nothing to draw. Sets whether observations were merged. */
char *chart_svg(chart *plot, bool *merged);

#endif
