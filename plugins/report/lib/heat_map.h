/* A matrix of named rows and columns, in viridis. */
#ifndef REPORT_HEAT_MAP_H
#define REPORT_HEAT_MAP_H

#include "report/lib/svg.h"

typedef struct {
    const char *title, *row_label, *column_label, *value_label;
    double low, high; /* the ends of the colours; those of the values when both are 0 */
    bool symmetric;   /* rows and columns are the same names, and each pair is given once */
    bool tree;        /* symmetric distances in single-linkage order: draw the tree above */
} heat_style;

typedef struct heat_map heat_map;

heat_map *heat_map_new(heat_style style);
void heat_map_free(heat_map *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(heat_map, heat_map_free)

/* Names keep the order in which they first come. A cell shows the mean of its finite values, and
 * neighbours share a cell when there are too many to draw. */
void heat_map_add(heat_map *map, vf_text row, vf_text column, double value);

/* The document, or NULL when there is nothing to draw. */
char *heat_map_svg(const heat_map *map);

#endif
