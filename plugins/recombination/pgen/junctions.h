/* The pgen columns for rows of junctions. */
#ifndef PGEN_JUNCTIONS_H
#define PGEN_JUNCTIONS_H

#include <vdjflow/call.h>

#include "recombination/lib/model.h"

/* Either column may be NULL. Without residues, they are the translation of the bases. */
vf_table *junction_probabilities(const vf_call *call, const model *m, const vf_column *bases,
                                 const vf_column *residues, vf_error *error);

#endif
