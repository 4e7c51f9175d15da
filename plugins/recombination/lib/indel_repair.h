/* Undoes indels in a V, so that the rest of the aligner and the engine need no gaps. */
#ifndef INDEL_REPAIR_H
#define INDEL_REPAIR_H

#include "recombination/lib/gene_scan.h"

/* Aligns the read locally to the gene, near the diagonal on which the gene's pivot is at `pivot`,
 * with gaps before the pivot only. `repaired` gets the read from the start of that alignment on,
 * without its inserted bases and with unknown ones for those deleted. It is not packed. From the
 * junction on, the two reads end alike. */
void indel_repair(const oriented_gene *gene, const oriented_read *read, int pivot,
                  oriented_read *repaired);

#endif
