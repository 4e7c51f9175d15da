/* Runs the steps in order, and writes their tables. */
#include "pipeline/run.h"

#include <unistd.h>

#include "files/files.h"
#include "parallel/pool.h"
#include "parallel/ranks.h"
#include "pipeline/messages.h"

vf_simd_level best_simd_level(void) {
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi2"))
        return VF_SIMD_BASELINE;
    return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") &&
                   __builtin_cpu_supports("avx512dq")
               ? VF_SIMD_AVX512
               : VF_SIMD_AVX2;
#else
    return VF_SIMD_BASELINE;
#endif
}

static bool choose_simd_level(vf_simd_level *level, vf_error *error) {
    static const char *const names[] = {"baseline", "avx2", "avx512"};
    const vf_simd_level best = best_simd_level();
    const char *forced = g_getenv("VDJFLOW_SIMD");
    *level = best;
    if (!forced || !*forced)
        return true;
    for (*level = VF_SIMD_BASELINE; *level <= best; (*level)++)
        if (g_ascii_strcasecmp(forced, names[*level]) == 0)
            return true;
    return vf_fail(error,
                   "VDJFLOW_SIMD is '%s'; the levels are baseline, avx2 and avx512, and "
                   "this CPU goes up to %s",
                   forced, names[best]);
}

bool run_prepare(const plan *made, run_constants *constants, vf_error *error) {
    if (!ranks_agree(choose_simd_level(&constants->simd, error), error))
        return false;
    constants->simd = (vf_simd_level)ranks_minimum((int)constants->simd);
    constants->seed = settings_at(made->globals, "seed", 0)->integer;
    return true;
}

static size_t thread_count(const plan *made) {
    const size_t asked = (size_t)settings_at(made->globals, "threads", 0)->integer;
    /* Ranks that are not bound to CPUs of their own divide the machine. */
    const size_t fair_share = MAX(1, (size_t)sysconf(_SC_NPROCESSORS_ONLN) / ranks_on_node());
    return asked > 0 ? asked : MIN(pool_available_cpus(), fair_share);
}

static bool share_stdin(vf_error *error) {
    const bool reader = ranks_self() == 0;
    g_autoptr(GBytes) own = reader ? file_read_bytes("-", error) : NULL;
    if (!ranks_agree(!reader || own, error))
        return false;
    g_autoptr(GBytes) shared = ranks_broadcast(own, 0);
    file_set_stdin(shared);
    return true;
}

static void report_step(const step *one, gint64 start) {
    g_autoptr(GString) tables = g_string_new(NULL);
    for (size_t i = 0; i < one->output_count; i++)
        g_string_append_printf(tables, "%s%s %zu", i > 0 ? ", " : "", one->plugin->outputs[i].name,
                               dataset_rows(one->outputs[i].data));
    message_print("%s: done in %.2f s (rows: %s)", one->given->name,
                  (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC, tables->str);
}

static void release_unneeded(step *one) {
    for (size_t i = 0; i < one->output_count; i++)
        if (one->outputs[i].consumers == 0)
            g_clear_pointer(&one->outputs[i].data, dataset_free);
}

static bool run_step(const plan *made, step *one, const run_constants *constants, vf_error *error) {
    const gint64 start = g_get_monotonic_time();
    if (!step_execute(made, one, constants, error) ||
        !ranks_agree(ranks_self() != 0 || output_write(made, one, error), error))
        return vf_fail_at(error, "%s", one->given->name);
    if (ranks_self() == 0 && !one->implicit)
        report_step(one, start);
    release_unneeded(one);
    for (size_t port = 0; port < one->input_count; port++) {
        for (guint i = 0; i < one->sources[port]->len; i++) {
            const source *from = step_source(one, port, i);
            if (from->producer) {
                from->producer->outputs[from->output].consumers--;
                release_unneeded(from->producer);
            }
        }
    }
    return true;
}

bool run_plan(plan *made, const run_constants *constants, vf_error *error) {
    const bool has_folder = made->output && ranks_self() == 0;
    bool ok = ranks_agree(!has_folder || folder_make(made->output, error), error) &&
              (!made->reads_stdin || share_stdin(error));
    pool_configure(thread_count(made));
    for (guint i = 0; ok && i < made->steps->len; i++)
        ok = run_step(made, made->steps->pdata[i], constants, error);
    pool_stop();
    file_set_stdin(NULL);
    return ok;
}
