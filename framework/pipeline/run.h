/* Running a plan. */
#ifndef VF_PIPELINE_RUN_H
#define VF_PIPELINE_RUN_H

#include "pipeline/call.h"

vf_simd_level best_simd_level(void);

/* Settles the seed and SIMD level. Fails on a VDJFLOW_SIMD that this machine cannot honour. */
bool run_prepare(const plan *made, run_constants *constants, vf_error *error);
bool run_plan(plan *made, const run_constants *constants, vf_error *error);

/* Makes every call of a step and sets its outputs' data. */
bool step_execute(const plan *made, step *one, const run_constants *constants, vf_error *error);

/* Writes a step's tables to the output folder or, without one, its first to standard output. */
bool output_write(const plan *made, const step *one, vf_error *error);

/* Key values, escaped and joined by underscores. Only the first keeps its own underscores, so no
 * two groups share a name. */
char *group_file_name(const vf_table *keys);

/* Writes each group to a folder of its own under `folder`, through the kind's writer. */
bool folders_write(const dataset *set, const vf_plugin *writer, const char *folder,
                   vf_error *error);

#endif
