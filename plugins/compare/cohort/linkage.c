/* The merges of single linkage are the edges of a minimum spanning tree, in ascending order. */
#include "compare/cohort/linkage.h"

#include <glib.h>
#include <gsl/gsl_sort.h>
#include <math.h>
#include <stdint.h>

/* Prim's algorithm: each point but the first gets its link, and that link's length. */
static void span(const double *distances, size_t count, size_t *links, double *lengths) {
    g_autofree gboolean *joined = g_new0(gboolean, count);
    for (size_t i = 0; i < count; i++)
        lengths[i] = INFINITY;
    for (size_t newest = 0, step = 1; step < count; step++) {
        joined[newest] = TRUE;
        size_t nearest = count;
        for (size_t i = 0; i < count; i++) {
            if (joined[i])
                continue;
            if (distances[newest * count + i] < lengths[i]) {
                lengths[i] = distances[newest * count + i];
                links[i] = newest;
            }
            nearest = nearest == count || lengths[i] < lengths[nearest] ? i : nearest;
        }
        newest = nearest;
    }
}

/* A cluster is kept at its first leaf. Its leaves form a list from left to right. */
typedef struct {
    GString *text;
    double height;
    size_t first, next, last;
} leaf;

static void merge(leaf *leaves, size_t a, size_t b, double height) {
    leaf *left = &leaves[a], *right = &leaves[b];
    g_string_append_printf(g_string_prepend_c(left->text, '('), ":%.6g,%s:%.6g)",
                           height - left->height, right->text->str, height - right->height);
    g_string_free(right->text, TRUE);
    leaves[left->last].next = b;
    left->last = right->last;
    left->height = height;
    for (size_t i = b; i != SIZE_MAX; i = leaves[i].next)
        leaves[i].first = a;
}

char *single_linkage(const double *distances, char *const *names, size_t count, size_t *order,
                     double *height) {
    g_autofree size_t *links = g_new0(size_t, count);
    g_autofree double *lengths = g_new(double, count);
    g_autofree leaf *leaves = g_new0(leaf, count);
    span(distances, count, links, lengths);
    for (size_t i = 0; i < count; i++) {
        leaves[i] = (leaf){g_string_new(names[i]), 0, i, SIZE_MAX, i};
        g_string_replace(leaves[i].text, "'", "''", 0);
        g_string_append_c(g_string_prepend_c(leaves[i].text, '\''), '\'');
    }
    gsl_sort_index(order, lengths, 1, count);
    for (size_t step = 0; step + 1 < count; step++) {
        const size_t a = leaves[order[step]].first, b = leaves[links[order[step]]].first;
        merge(leaves, MIN(a, b), MAX(a, b), lengths[order[step]]);
    }
    for (size_t i = 0, place = 0; i != SIZE_MAX; i = leaves[i].next)
        order[place++] = i;
    *height = leaves[0].height;
    return g_string_free(g_string_append_c(leaves[0].text, ';'), FALSE);
}
