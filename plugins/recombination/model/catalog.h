/* Models by name: "igor:human_IGH", "olga:mouse_TRB". */
#ifndef MODEL_CATALOG_H
#define MODEL_CATALOG_H

#include <vdjflow/base.h>

/* The folder of a named model, which the caller frees. It is looked for under VDJFLOW_MODEL_PATH,
 * then where the tool installs its models. */
char *catalog_find(const char *name, vf_error *error);

#endif
