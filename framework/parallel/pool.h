/* The process's threads. Loops may nest: an idle thread helps the newest loop that has work. */
#ifndef VF_PARALLEL_POOL_H
#define VF_PARALLEL_POOL_H

#include <vdjflow/parallel.h>

/* The CPUs that this process may use. */
size_t pool_available_cpus(void);

/* Threads start with the first loop that can use them. Until then there is one worker. */
void pool_configure(size_t workers);
void pool_stop(void);
size_t pool_workers(void);

/* Items start in order of index. */
void pool_for(size_t count, vf_loop_fn body, void *context);

/* Whether this thread is running an item of some loop. */
bool pool_in_loop(void);

#endif
