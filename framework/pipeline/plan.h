/* A request that has been checked: steps with typed settings and wired ports, in running order. */
#ifndef VF_PIPELINE_PLAN_H
#define VF_PIPELINE_PLAN_H

#include "cache/digest.h"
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

#define NO_EARLIER_RESULT "it has no earlier result"

/* Plain data, which rank 0 settles and sends to the others. An empty digest is none. */
typedef struct {
    bool current; /* its results in the output folder are those that it would make */
    bool needed;  /* it is not current, or a step that is needed reads from it */
    bool finished;
    char reason[512];   /* why it is not current */
    digest paths;       /* of the files that it names */
    digest recipe;      /* of all that its calls depend on but their tables */
    digest fingerprint; /* of all that it depends on, through the steps before it */
    size_t calls, reused_calls, rows;
    double seconds, peak_mb;
} step_state;

struct step {
    const section *given;
    const vf_plugin *plugin;
    bool implicit; /* loads a path that was given to a port */
    settings *values;
    size_t input_count, output_count;
    bool *disconnected; /* for each input port */
    char *objection;    /* of the plugin's check() */
    bool unwanted;      /* it served only disconnected ports */
    GArray **sources;   /* for each input port, its source array */
    step_output *outputs;
    step_state state;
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
/* Within plan_make(): empties the disconnected ports, and removes the steps that served only them.
 */
void plan_prune(plan *made);
/* Within plan_make(): adds a step for a section. */
step *plan_add_step(plan *made, const section *given, const vf_plugin *plugin, problems *found);

static inline const source *step_source(const step *owner, size_t port, size_t index) {
    return &g_array_index(owner->sources[port], source, index);
}

/* The source after `index` others, over all ports. NULL past the last. */
static inline const source *step_source_at(const step *owner, size_t index) {
    for (size_t port = 0; port < owner->input_count; index -= owner->sources[port++]->len)
        if (index < owner->sources[port]->len)
            return step_source(owner, port, index);
    return NULL;
}

#define FOR_EACH_SOURCE(from, owner)                                                               \
    for (size_t at = 0; step_source_at(owner, at); at++)                                           \
        for (const source *(from) = step_source_at(owner, at); (from); (from) = NULL)

static inline bool port_is_grouped(const vf_input_port *port) {
    return port->mode == VF_PER_GROUP || port->mode == VF_CROSSED;
}

#endif
