/* The columns that annotate adds, a read at a time. */
#ifndef ANNOTATE_ANNOTATION_H
#define ANNOTATE_ANNOTATION_H

#include "recombination/lib/engine/engine.h"

typedef struct annotation annotation;

/* With `scenarios` false there are only the columns that an alignment alone gives. */
annotation *annotation_new(const model *m, bool scenarios);
/* Frees it, and returns its table. */
vf_table *annotation_finish(annotation *out);

/* `best` is NULL without scenarios, or when `status` is not READ_USED. `sequence` is the text that
 * was aligned. */
void annotation_add(annotation *out, read_status status, const alignment *read,
                    const scenario *best, vf_text sequence);

#endif
