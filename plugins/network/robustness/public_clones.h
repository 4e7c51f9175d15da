/* Public clones: the junctions that two or more subjects of a cohort have. */
#ifndef ROBUSTNESS_PUBLIC_CLONES_H
#define ROBUSTNESS_PUBLIC_CLONES_H

#include <vdjflow/call.h>

/* A mark for each row of the port `nodes`, over all its groups in order. The caller frees it. */
bool *public_clones(const vf_call *call, vf_error *error);

#endif
