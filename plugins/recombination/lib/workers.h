/* An engine with a worker for each thread, made on first use. */
#ifndef WORKERS_H
#define WORKERS_H

#include <vdjflow/parallel.h>

#include "recombination/lib/engine/engine.h"

typedef struct {
    engine *e;
    size_t count;
    engine_worker **workers;
} engine_team;

static inline engine_team team_start(const vf_call *call, const model *m) {
    return (engine_team){engine_new(m, vf_simd(call)), vf_workers(call),
                         g_new0(engine_worker *, vf_workers(call))};
}

static inline engine_worker *team_worker(const engine_team *team, vf_item item) {
    if (!team->workers[item.worker])
        team->workers[item.worker] = engine_worker_new(team->e);
    return team->workers[item.worker];
}

static inline void team_clear(engine_team *team) {
    for (size_t i = 0; i < team->count; i++)
        engine_worker_free(team->workers[i]);
    g_free(team->workers);
    g_clear_pointer(&team->e, engine_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(engine_team, team_clear)

#endif
