/* A request that has been checked: steps with typed settings and wired ports, in running order. */
#ifndef VF_PIPELINE_PLAN_H
#define VF_PIPELINE_PLAN_H

#include "pipeline/settings.h"
#include "registry/registry.h"
#include "tables/dataset.h"

typedef struct step step;

/* Where a port's table comes from: an output of a step, or a saved table. */
typedef struct {
    step *producer;
    size_t output;
    char *path;
    const char *where;
} source;

typedef struct {
    size_t consumers; /* steps that have yet to read it */
    bool saved;
    dataset *data; /* between its step and its last consumer */
} step_output;

struct step {
    const section *given;
    const vf_plugin *plugin;
    bool implicit; /* loads a path that was given to a port */
    settings *values;
    size_t input_count, output_count;
    GArray **sources; /* for each input port, its source array */
    step_output *outputs;
};

typedef struct {
    request *wanted;
    registry *plugins;
    settings *globals;
    char *output; /* NULL to print the first table */
    bool reads_stdin;
    GPtrArray *steps;
} plan;

extern const vf_setting GLOBAL_SETTINGS[];

/* Takes over the request. The plan can run only if no problem was added. */
plan *plan_make(request *wanted, problems *found);
void plan_free(plan *made);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(plan, plan_free)

/* Reports a plugin name that is not in the registry. */
void report_unknown_plugin(const registry *plugins, const char *where, const char *name,
                           problems *found);

/* Within plan_make(): connects every port, adding loader steps, and sorts the steps. */
void plan_wire(plan *made, problems *found);
/* Within plan_make(): adds a step for a section. */
step *plan_add_step(plan *made, const section *given, const vf_plugin *plugin, problems *found);

static inline const source *step_source(const step *owner, size_t port, size_t index) {
    return &g_array_index(owner->sources[port], source, index);
}

#endif
