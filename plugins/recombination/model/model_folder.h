/* A model's folder: ours, OLGA's, or any of IGoR's layouts. */
#ifndef MODEL_FOLDER_H
#define MODEL_FOLDER_H

#include <vdjflow/call.h>

#include "recombination/lib/model.h"

/* The parameter file that a path is or holds, or NULL. The caller frees it. */
char *folder_find_parms(const char *path);

/* Loads the model that a parameter file belongs to. `rules` overrides the model's own unless it is
 * NULL. If we saved the folder, *saved gets a row with the model's keys and labels. */
model *folder_load(const vf_call *call, const char *parms, const model_rules *rules,
                   vf_table **saved, vf_error *error);

/* The writer of the kind `models`. */
bool folder_save(const vf_table *group, const char *folder, vf_error *error);

#endif
