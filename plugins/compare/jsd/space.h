/* Common axes for models that differ in their alleles or ranges. Genes are matched by name and
 * lengths by value, and what a model lacks has probability 0. */
#ifndef JSD_SPACE_H
#define JSD_SPACE_H

#include "recombination/lib/model.h"

typedef enum { LEVEL_GENE, LEVEL_ALLELE } gene_level;

typedef struct {
    /* Has no alleles of its own but their names; its shapes lay out the joint distributions. */
    model *axes;
    GHashTable *places[SEGMENT_COUNT]; /* from an allele's name to its place on the axis */
} model_space;

/* Needs only the models' alleles and shapes. At gene level, an axis has a place for each group of
 * genes that reads cannot tell apart. */
bool space_make(model_space *space, const model *const *models, size_t count, gene_level level,
                vf_error *error);
void space_clear(model_space *space);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(model_space, space_clear)

/* Each event's joint distribution with its parents, laid out like `axes`. A chain's rows stay as
 * they are. The caller frees it. */
double *space_project(const model_space *space, const model *m);

#endif
