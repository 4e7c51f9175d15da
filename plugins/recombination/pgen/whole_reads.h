/* The likelihood and Pgen estimate of reads with errors. */
#ifndef PGEN_WHOLE_READS_H
#define PGEN_WHOLE_READS_H

#include <vdjflow/call.h>

#include "recombination/lib/model.h"

/* Adds the columns to `reads`, and gives it a junction column if it has none. */
bool add_read_probabilities(const vf_call *call, model *m, vf_table *reads, vf_error *error);

#endif
