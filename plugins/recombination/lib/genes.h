/* Finding a model's alleles by name, and grouping them. */
#ifndef GENES_H
#define GENES_H

#include "recombination/lib/model.h"

/* From the calls that a user or a tool gives to the alleles that they mean. */
typedef struct gene_lookup gene_lookup;

gene_lookup *gene_lookup_new(const model *m, segment part);
void gene_lookup_free(gene_lookup *lookup);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gene_lookup, gene_lookup_free)

typedef enum {
    CALLS_NONE,    /* the text names nothing */
    CALLS_UNKNOWN, /* it names only what the model lacks */
    CALLS_WIDENED, /* it names only alleles that the model lacks, of genes that it has */
    CALLS_FOUND    /* at least one name is known */
} calls_match;

/* Sets chosen[i] for each allele that the calls mean, and clears the rest. A name is an allele, a
 * gene or a family. An allele that the model lacks stands for the alleles of its gene. */
calls_match gene_lookup_find(const gene_lookup *lookup, vf_text calls, bool *chosen);

/* Whether an allele of exactly this name exists. */
bool gene_lookup_has(const gene_lookup *lookup, const char *allele_name);

/* Genes that share an allele's sequence (a V's up to its Cys) cannot be told apart by reads, and
 * form one group. Returns a table from each gene of these models to the first name in its group. */
GHashTable *gene_groups(const model *const *models, size_t count, segment part);

/* A number for each allele, the same within a group. The caller frees it. */
int *gene_group_numbers(const model *m, segment part);

#endif
