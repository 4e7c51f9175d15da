/* Finding the conserved codons that bound a junction. */
#ifndef MODEL_ANCHORS_H
#define MODEL_ANCHORS_H

#include "recombination/lib/model.h"

/* From the residues around it, in a V or J without gaps. NO_ANCHOR when nothing fits. */
int anchor_by_motif(const char *sequence, segment part);

/* From IMGT position 104, in a V with IMGT's gaps. NO_ANCHOR unless a Cys is there. */
int anchor_by_numbering(vf_text gapped);

/* What is wrong with an allele's anchor, or NULL. */
const char *anchor_fault(const allele *gene, segment part);

#endif
