/* The check that a loaded model's rows are distributions. */
#ifndef MODEL_ROW_SUMS_H
#define MODEL_ROW_SUMS_H

#include <vdjflow/call.h>

#include "recombination/lib/model.h"

/* Rescales the rows that do not sum to 1, and names them in the log, as it does rows of zeros that
 * the model can reach. `exact` is for files that we wrote, which have no rounding to undo. */
void rows_normalise(const vf_call *call, const char *path, model *m, bool exact);

#endif
