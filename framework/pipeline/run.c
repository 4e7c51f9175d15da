/* Runs the steps in order, and writes their tables. */
#include "pipeline/run.h"

#include <unistd.h>

#include "cache/journal.h"
#include "cache/records.h"
#include "cache/workspace.h"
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

const char *simd_level_name(vf_simd_level level) {
    static const char *const names[] = {"baseline", "avx2", "avx512"};
    return names[level];
}

static bool choose_simd_level(vf_simd_level *level, vf_error *error) {
    const vf_simd_level best = best_simd_level();
    const char *forced = g_getenv("VDJFLOW_SIMD");
    *level = best;
    if (!forced || !*forced)
        return true;
    for (*level = VF_SIMD_BASELINE; *level <= best; (*level)++)
        if (g_ascii_strcasecmp(forced, simd_level_name(*level)) == 0)
            return true;
    return vf_fail(error,
                   "VDJFLOW_SIMD is '%s'; the levels are baseline, avx2 and avx512, and "
                   "this CPU goes up to %s",
                   forced, simd_level_name(best));
}

bool run_prepare(const plan *made, run_constants *constants, vf_error *error) {
    if (!ranks_agree(choose_simd_level(&constants->simd, error), error))
        return false;
    constants->simd = (vf_simd_level)ranks_minimum((int)constants->simd);
    constants->seed = settings_at(made->globals, "seed", 0)->integer;
    if (made->output)
        constants->library = digest_path(library_file());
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

static void report_step(const step *one, double seconds) {
    const step_state *state = &one->state;
    g_autoptr(GString) text = g_string_new(NULL);
    if (state->calls > 0 && state->reused_calls == state->calls)
        g_string_append(text, "reused");
    else
        g_string_append_printf(text, "done in %.2f s", seconds);
    if (state->reused_calls > 0 && state->reused_calls < state->calls)
        g_string_append_printf(text, ", with %zu of %zu groups reused", state->reused_calls,
                               state->calls);
    for (size_t i = 0; i < one->output_count; i++)
        g_string_append_printf(text, "%s%s %zu",
                               i > 0 ? ", " : " (rows: ", one->plugin->outputs[i].name,
                               dataset_rows(one->outputs[i].data));
    g_string_append_c(text, ')');
    if (state->reused_calls < state->calls && state->current)
        g_string_append(text, "; it is unchanged, but a later step needs tables that were quicker "
                              "to make than to store");
    else if (state->reused_calls < state->calls && *state->reason &&
             strcmp(state->reason, NO_EARLIER_RESULT) != 0)
        g_string_append_printf(text, "; it ran because %s", state->reason);
    message_print("%s: %s", one->given->name, text->str);
}

static void release_unneeded(step *one) {
    for (size_t i = 0; i < one->output_count; i++)
        if (one->outputs[i].consumers == 0)
            g_clear_pointer(&one->outputs[i].data, dataset_free);
}

static void release_tables(step *one) {
    release_unneeded(one);
    FOR_EACH_SOURCE (from, one) {
        if (from->producer) {
            from->producer->outputs[from->output].consumers--;
            release_unneeded(from->producer);
        }
    }
}

/* getrusage() would count the process that started this one. */
static double peak_megabytes(void) {
    g_autofree char *status = NULL;
    g_file_get_contents("/proc/self/status", &status, NULL, NULL);
    const char *line = status ? strstr(status, "VmHWM:") : NULL;
    return line ? g_ascii_strtod(line + strlen("VmHWM:"), NULL) / 1024 : 0;
}

/* On rank 0, for a step that was not current. */
static bool save_step(const plan *made, step *one, const run_constants *constants,
                      const GPtrArray *read, gint64 start, vf_error *error) {
    g_autoptr(GPtrArray) written = g_ptr_array_new_with_free_func(g_free);
    const bool ok = output_write(made, one, written, error);
    one->state.peak_mb = peak_megabytes();
    one->state.seconds = seconds_since(start);
    for (size_t i = 0; i < one->output_count; i++)
        one->state.rows += dataset_rows(one->outputs[i].data);
    return ok && (!made->output || record_write(made, one, constants, read, written, error));
}

static bool run_step(const plan *made, step *one, const run_constants *constants, vf_error *error) {
    const gint64 start = g_get_monotonic_time();
    if (made->output)
        journal_start();
    const bool ok = step_execute(made, one, constants, error);
    g_autoptr(GPtrArray) read = made->output ? journal_finish() : NULL;
    const bool saves = ranks_self() == 0 && !one->state.current;
    if (!ok || !ranks_agree(!saves || save_step(made, one, constants, read, start, error), error))
        return vf_fail_at(error, "%s", one->given->name);
    if (ranks_self() == 0 && !one->implicit)
        report_step(one, seconds_since(start));
    return true;
}

/* On rank 0. */
static bool open_output(const plan *made, const run_constants *constants, vf_error *error) {
    if (made->output && !workspace_lock(made->output, error))
        return false;
    records_assess(made, constants);
    return !made->output ||
           (workspace_retire(made, error) && provenance_write_config(made, constants, error));
}

static void share_state(step *one) {
    g_autoptr(GBytes) own = g_bytes_new(&one->state, sizeof one->state);
    g_autoptr(GBytes) shared = ranks_broadcast(own, 0);
    memcpy(&one->state, g_bytes_get_data(shared, NULL), sizeof one->state);
}

bool run_plan(plan *made, const run_constants *constants, vf_error *error) {
    const bool leads = ranks_self() == 0;
    bool ok = ranks_agree(!leads || open_output(made, constants, error), error) &&
              (!made->reads_stdin || share_stdin(error));
    const bool records = ok && leads && made->output;
    pool_configure(thread_count(made));
    for (guint i = 0; ok && i < made->steps->len; i++) {
        step *one = made->steps->pdata[i];
        share_state(one);
        if (one->state.needed)
            ok = run_step(made, one, constants, error);
        else if (leads && !one->implicit)
            message_print("%s: reused", one->given->name);
        one->state.finished = ok;
        release_tables(one);
    }
    pool_stop();
    file_set_stdin(NULL);
    vf_error later;
    return (!records || provenance_write_tables(made, ok ? error : &later)) && ok;
}
