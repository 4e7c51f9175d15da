/* An output folder: its lock, its cache, and the results that earlier runs left in it. */
#ifndef VF_CACHE_WORKSPACE_H
#define VF_CACHE_WORKSPACE_H

#include "pipeline/plan.h"

typedef enum { WORKSPACE_CACHE, WORKSPACE_RECORDS, WORKSPACE_LOCK } workspace_part;

/* `step_name` may be NULL. */
char *workspace_path(const char *output, workspace_part part, const char *step_name);

/* Makes the folder and holds it until the process ends. */
bool workspace_lock(const char *output, vf_error *error);

/* Removes the results that are about to be replaced, so that a failed run leaves none that are out
 * of date. Those of steps that a config file no longer has are moved to superseded/. */
bool workspace_retire(const plan *made, vf_error *error);

/* Drops the cache, and no result. */
bool workspace_clean(const char *output, vf_error *error);

#endif
