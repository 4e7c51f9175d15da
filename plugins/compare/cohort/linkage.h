/* Single-linkage clustering. */
#ifndef COHORT_LINKAGE_H
#define COHORT_LINKAGE_H

#include <stddef.h>

/* The tree of a full distance matrix, in Newick's format with quoted names. Leaves are at depth
 * `height`, the distance of the last merge. order[] gets the leaves from left to right. */
char *single_linkage(const double *distances, char *const *names, size_t count, size_t *order,
                     double *height);

#endif
