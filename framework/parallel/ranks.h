/* The processes of a run. Without a launcher, or without MPI, there is one. Only the main thread
 * calls the functions that communicate, and every rank calls them in the same order. */
#ifndef VF_PARALLEL_RANKS_H
#define VF_PARALLEL_RANKS_H

#include <glib.h>
#include <vdjflow/parallel.h>

/* How many ranks mpirun or srun says it started. */
uint64_t ranks_launched(void);

/* Fails when a build without MPI is started as one of several ranks. */
bool ranks_start(vf_error *error);
void ranks_stop(void);

size_t ranks_count(void);
size_t ranks_self(void);
/* How many ranks share this machine. */
size_t ranks_on_node(void);

/* Everyone gets the bytes of rank `root`; the others' `bytes` are ignored and may be NULL. */
GBytes *ranks_broadcast(GBytes *bytes, size_t root);
int ranks_minimum(int value);
int ranks_total(int value);
/* Whether all ranks succeeded. If not, all get the error of the lowest that failed. */
bool ranks_agree(bool ok, vf_error *error);

/* Whether a parallel call made here and now is divided among ranks. */
bool ranks_divide(size_t count);
/* The items of such a sum that belong to a rank. */
vf_range ranks_share(size_t count, size_t rank);

#endif
