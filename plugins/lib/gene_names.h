/* Gene calls as tools write them, brought to IMGT's spelling. */
#ifndef GENE_NAMES_H
#define GENE_NAMES_H

#include <vdjflow/table.h>

enum { MAX_GENE_NAME = 95 };

typedef struct {
    char allele[MAX_GENE_NAME + 1]; /* "IGHV1-2*02", or just the gene or family */
    size_t gene_size;               /* of the part before the star */
} gene_name;

/* Takes the next name from a cell such as "Homsap IGHV1-2*02 F, or Homsap IGHV1-2*04 F",
 * "IGHV3-23*00(2121.9)", "TCRBJ01-05*01" or a whole IMGT header. False when none is left; missing
 * and "unresolved" calls are passed over. */
bool gene_name_next(vf_text *calls, gene_name *name);

/* For each row, a hash of its first gene; missing where there is no call. */
vf_column *gene_hashes(const vf_column *calls);

/* Whether a cell is one of the tools' words for no call. */
bool call_is_absent(vf_text call);

/* Adaptive joins two genes that it cannot tell apart, as in TCRBV12-03/12-04. For such a name this
 * leaves the first in *name and puts the second in *twin, both without an allele. */
bool gene_name_untie(gene_name *name, gene_name *twin);

/* MiXCR's *00 means any allele. */
static inline bool name_has_allele(const gene_name *name) {
    return name->allele[name->gene_size] && strcmp(name->allele + name->gene_size, "*00") != 0;
}

/* The part of an allele's name before the star. */
vf_text gene_of(const char *allele);

/* For a name such as IGHV1-2, its locus ("IGH") and its segment ('V'); otherwise NULL and 0. */
const char *gene_locus(const char *name);
char gene_segment(const char *name);

#endif
