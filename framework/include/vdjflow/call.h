/* What the host gives to one call of a plugin. All of it may be used from any thread, except
 * vf_publish(). Names must be ones that the descriptor declares. */
#ifndef VDJFLOW_CALL_H
#define VDJFLOW_CALL_H

#include <vdjflow/plugin.h>

/* Whether a setting has a value, given or default, or a port is connected. */
VF_API bool vf_has(const vf_call *call, const char *name);
/* In check() only: says that these settings have no use for an optional port. Steps that served
 * only that port are then neither checked nor run. */
VF_API void vf_disconnect(const vf_call *call, const char *port);
/* How many values a setting has. */
VF_API size_t vf_count(const vf_call *call, const char *name);

/* A setting without a value reads as 0, false or NULL. */
VF_API int64_t vf_int_at(const vf_call *call, const char *name, size_t index);
VF_API double vf_float_at(const vf_call *call, const char *name, size_t index);
VF_API const char *vf_string_at(const vf_call *call, const char *name, size_t index);
/* The value's position in `choices`. */
VF_API int vf_choice_at(const vf_call *call, const char *name, size_t index);

VF_API int64_t vf_int(const vf_call *call, const char *name);
VF_API double vf_float(const vf_call *call, const char *name);
VF_API bool vf_bool(const vf_call *call, const char *name);
VF_API const char *vf_string(const vf_call *call, const char *name);
VF_API int vf_choice(const vf_call *call, const char *name);

/* This call's table on a port, keys and labels included. NULL for an unconnected port. */
VF_API const vf_table *vf_input(const vf_call *call, const char *port);
/* The same rows a key group at a time, which spares a VF_WHOLE port the joining of its groups. */
VF_API size_t vf_input_groups(const vf_call *call, const char *port);
VF_API const vf_table *vf_input_group(const vf_call *call, const char *port, size_t index);
/* One row with a group's keys and labels. A group with no rows still has it. */
VF_API const vf_table *vf_input_keys(const vf_call *call, const char *port, size_t index);

/* A new table of the steps that have finished, in order: step, plugin, inputs (the steps that it
 * reads), seconds, rows, peak_mb (of the process so far) and reused. */
VF_API vf_table *vf_steps(const vf_call *call);

/* Takes over `table` as rows of an output. Call it from run()'s own thread, any number of times.
 * Key columns of the table's own split it into further groups. */
VF_API void vf_publish(vf_call *call, const char *output, vf_table *table);

/* One line on standard error, after the step's name and the group's keys. */
VF_API void vf_log(const vf_call *call, const char *format, ...) VF_PRINTF(2, 3);
/* Shown with the time left, on a terminal only. Cheap enough for a call per work item. */
VF_API void vf_progress(const vf_call *call, const char *task, size_t done, size_t total);

/* One lock for the whole process, for libraries that are not thread-safe. Do not start parallel
 * work while holding it. */
VF_API void vf_lock(const vf_call *call);
VF_API void vf_unlock(const vf_call *call);

typedef enum { VF_SIMD_BASELINE, VF_SIMD_AVX2, VF_SIMD_AVX512 } vf_simd_level;

/* The best level that every rank has, or the one that VDJFLOW_SIMD names. */
VF_API vf_simd_level vf_simd(const vf_call *call);

#endif
