/* FASTA and FASTQ files. */
#ifndef FASTA_H
#define FASTA_H

#include <vdjflow/files.h>

/* '>' for FASTA, '@' for FASTQ, and 0 for anything else. */
char fasta_marker(const vf_file *file);

/* A table of `header` (without its marker) and `sequence`, with each record's line. Sequences may
 * be wrapped. Qualities are checked for length and left out. */
vf_table *fasta_table(const vf_file *file, vf_error *error);

#endif
