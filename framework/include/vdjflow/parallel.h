/* Parallel work. These calls may nest; only the outermost vf_map() or vf_sum() crosses ranks, and
 * one with a single item passes the ranks inward.
 *
 * Every rank runs the code around these calls, so it must take the same path on each. An item may
 * run in another process: it hands back only its result. In one of the two calls and for a given
 * count, item i runs in the same process every time, so it can keep state for later rounds in slot
 * i of an array.
 *
 * Cut work into items by its size alone, never by vf_workers(). Results are then the same on any
 * number of threads and ranks. When items fail, the error is that of the lowest. */
#ifndef VDJFLOW_PARALLEL_H
#define VDJFLOW_PARALLEL_H

#include <vdjflow/plugin.h>

typedef struct {
    size_t index;
    size_t worker; /* below vf_workers(); no two items of one loop hold it at once */
} vf_item;

VF_API size_t vf_workers(const vf_call *call);

/* A loop on this process's threads. Under MPI every rank that reaches it runs all of it. */
typedef void (*vf_loop_fn)(void *context, vf_item item);
VF_API void vf_for(const vf_call *call, size_t count, vf_loop_fn body, void *context);

/* Each item returns a table, or NULL on failure. On success the caller owns results[0 .. count). */
typedef vf_table *(*vf_map_fn)(void *context, vf_item item, vf_error *error);
VF_API bool vf_map(const vf_call *call, size_t count, vf_map_fn body, void *context,
                   vf_table **results, vf_error *error);

/* vf_map(), with the results joined in order. */
VF_API vf_table *vf_map_concat(const vf_call *call, size_t count, vf_map_fn body, void *context,
                               vf_error *error);

/* Each item adds to `width` zeroed numbers. total[] gets their sum, taken in a fixed order. */
typedef void (*vf_sum_fn)(void *context, vf_item item, double *terms);
VF_API void vf_sum(const vf_call *call, size_t count, vf_sum_fn body, void *context, size_t width,
                   double *total);

/* Rows begin .. end - 1. */
typedef struct {
    size_t begin, end;
} vf_range;

static inline size_t vf_chunks(size_t rows, size_t chunk_rows) {
    return (rows + chunk_rows - 1) / chunk_rows;
}

static inline vf_range vf_chunk(size_t rows, size_t chunk_rows, size_t index) {
    const size_t end = (index + 1) * chunk_rows;
    const vf_range range = {index * chunk_rows, end < rows ? end : rows};
    return range;
}

#endif
