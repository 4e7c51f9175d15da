/* Aligning a table of reads. */
#ifndef ALIGNED_READS_H
#define ALIGNED_READS_H

#include <vdjflow/call.h>

#include "recombination/lib/alignment.h"

/* A packed alignment per row. Equal rows are aligned once, and rows that carry alignments to the
 * same genes from an earlier step are not aligned again. */
vf_column *reads_align(const vf_call *call, const vf_table *reads, const model *m, vf_error *error);

/* Hands alignments on with the reads, in a hidden column named after the genes' hash. */
void reads_attach(vf_table *reads, const model *m, const vf_column *alignments);

#endif
