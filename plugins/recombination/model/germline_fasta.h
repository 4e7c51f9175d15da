/* A flat model from germline FASTA files, as IMGT and OGRDB publish them. */
#ifndef MODEL_GERMLINE_FASTA_H
#define MODEL_GERMLINE_FASTA_H

#include "recombination/model/germline_report.h"

typedef struct {
    const char *path;
    segment part; /* SEGMENT_COUNT to go by each allele's name */
} germline_file;

/* Alleles that are left out go in the report. */
model *germline_model(const germline_file *files, size_t count, bool keep_pseudogenes,
                      germline_report *report, vf_error *error);

/* The FASTA files in a folder, sorted. */
GPtrArray *germline_files_in(const char *folder);

#endif
