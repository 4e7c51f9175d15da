/* The host's side of a plugin call. */
#ifndef VF_PIPELINE_CALL_H
#define VF_PIPELINE_CALL_H

#include <pthread.h>
#include <vdjflow/call.h>

#include "pipeline/plan.h"

/* What is the same for every call of a run. */
typedef struct {
    int64_t seed;
    vf_simd_level simd;
    digest library; /* of libvdjflow, when there is an output folder */
} run_constants;

/* A port's table, for all the calls of a step. */
typedef struct {
    dataset *data; /* NULL when the port is unconnected */
    pthread_mutex_t lock;
    vf_table *joined; /* of a VF_WHOLE port, once a call asks for it */
} port_table;

/* One call of a step. */
typedef struct {
    vf_table *keys; /* one row of keys and labels */
    size_t *groups; /* for each grouped port, the group that the call gets */
} assignment;

/* During check(), only `step` is set. */
struct vf_call {
    const plan *made;
    const step *step;
    const run_constants *constants;
    port_table *ports;
    const assignment *work;
    bool quiet;           /* another rank makes the same call and speaks for it */
    GPtrArray *published; /* tables, each with its output's number in `outputs` */
    GArray *outputs;
    const char *misnamed; /* an output that the descriptor lacks */
};

/* Matches the groups of a step's inputs. Returns an array of assignment. */
GArray *assign_groups(const step *one, const port_table *ports, vf_error *error);

#endif
