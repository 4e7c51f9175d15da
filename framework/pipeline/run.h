/* Running a plan. */
#ifndef VF_PIPELINE_RUN_H
#define VF_PIPELINE_RUN_H

#include "pipeline/call.h"

vf_simd_level best_simd_level(void);
const char *simd_level_name(vf_simd_level level);

static inline double seconds_since(gint64 start) {
    return (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
}

/* Settles the seed and SIMD level. Fails on a VDJFLOW_SIMD that this machine cannot honour. */
bool run_prepare(const plan *made, run_constants *constants, vf_error *error);
bool run_plan(plan *made, const run_constants *constants, vf_error *error);

/* Fills a place in `ports` for each input. */
bool ports_gather(const plan *made, const step *one, port_table *ports, vf_error *error);
/* Whether the table has the columns that its kind requires. */
bool check_kind(const plan *made, const char *kind, const vf_table *table, vf_error *error);

/* Appends a step as a config file would have it, with every default. */
void step_print(GString *text, const step *one);
vf_table *finished_steps(const plan *made);
bool provenance_write_config(const plan *made, const run_constants *constants, vf_error *error);
bool provenance_write_tables(const plan *made, vf_error *error);

/* Makes every call of a step and sets its outputs' data. */
bool step_execute(const plan *made, step *one, const run_constants *constants, vf_error *error);

/* Writes a step's tables to the output folder or, without one, its first to standard output. Adds
 * the files' paths to `written`. */
bool output_write(const plan *made, const step *one, GPtrArray *written, vf_error *error);

/* Key values, escaped and joined by underscores. Only the first keeps its own underscores, so no
 * two groups share a name. */
char *group_file_name(const vf_table *keys);

/* Writes each group to a folder of its own under `folder`, through the kind's writer. */
bool folders_write(const dataset *set, const vf_plugin *writer, const char *folder,
                   GPtrArray *written, vf_error *error);

#endif
