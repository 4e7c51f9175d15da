#include "cache/workspace.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>

#include "cache/records.h"
#include "files/files.h"
#include "pipeline/messages.h"

char *workspace_path(const char *output, workspace_part part, const char *step_name) {
    static const char *const names[] = {"cache", "steps", "lock"};
    return g_build_filename(output, ".vdjflow", names[part], step_name, NULL);
}

bool workspace_lock(const char *output, vf_error *error) {
    g_autofree char *records = workspace_path(output, WORKSPACE_RECORDS, NULL);
    g_autofree char *path = workspace_path(output, WORKSPACE_LOCK, NULL);
    if (!folder_make(output, error) || !folder_make(records, error))
        return false;
    const int lock = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (lock < 0)
        return vf_fail(error, "cannot write %s: %s", path, g_strerror(errno));
    /* Some cluster file systems have no locks, which is no reason to refuse. */
    return flock(lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK ||
           vf_fail(error, "another run is using %s; wait for it, or give another --output", output);
}

/* Whether the plan reads this file, its description, or a folder that holds it. */
static bool is_input(const GPtrArray *inputs, const char *root, const char *name) {
    g_autofree char *path = g_build_filename(root, name, NULL);
    for (guint i = 0; i < inputs->len; i++)
        if (strlen(inputs->pdata[i]) > strlen(root) && g_str_has_prefix(path, inputs->pdata[i]))
            return true;
    return false;
}

static bool retire_step(const char *output, const char *step_name, bool replaced,
                        const GPtrArray *inputs, vf_error *error) {
    g_autoptr(GKeyFile) record = record_load(output, step_name);
    g_auto(GStrv) written = record ? record_list(record, RECORD_WRITTEN) : g_new0(char *, 1);
    g_autofree char *root = absolute_path(output);
    for (size_t i = 0; written[i]; i++)
        if (is_input(inputs, root, written_name(written[i])))
            return true;
    for (size_t i = 0; written[i]; i++) {
        const char *name = written_name(written[i]);
        g_autofree char *from = g_build_filename(output, name, NULL);
        g_autofree char *to = g_build_filename(output, "superseded", name, NULL);
        if (strstr(written[i], "/../") || !g_file_test(from, G_FILE_TEST_IS_REGULAR))
            continue;
        /* A result that the user has edited is theirs, and is kept too. */
        if (!(replaced && written_is_intact(output, written[i])) && !file_move(from, to, error))
            return false;
        file_remove(output, name);
    }
    if (!replaced && written[0])
        message_print("%s is not in this config; its results are now in %s/superseded", step_name,
                      output);
    g_autofree char *path = workspace_path(output, WORKSPACE_RECORDS, step_name);
    g_unlink(path);
    return true;
}

/* What a killed run was writing. */
static void remove_temporaries(const char *output) {
    vf_error ignored;
    g_autoptr(GPtrArray) names = folder_list(output, "", &ignored);
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *path = g_build_filename(output, names->pdata[i], NULL);
        if (g_pattern_match_simple(".vdjflow-??????", names->pdata[i]))
            tree_remove(path);
    }
}

bool workspace_retire(const plan *made, vf_error *error) {
    remove_temporaries(made->output);
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) steps = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < made->steps->len; i++) {
        step *one = made->steps->pdata[i];
        g_ptr_array_extend_and_steal(inputs, step_paths(one));
        g_hash_table_insert(steps, one->given->name, one);
    }
    g_autofree char *folder = workspace_path(made->output, WORKSPACE_RECORDS, NULL);
    g_autoptr(GPtrArray) names = folder_list(folder, "", error);
    for (guint i = 0; names && i < names->len; i++) {
        const step *one = g_hash_table_lookup(steps, names->pdata[i]);
        if ((one ? !one->state.current : !made->wanted->one_step) &&
            !retire_step(made->output, names->pdata[i], one != NULL, inputs, error))
            return false;
    }
    return names != NULL;
}

bool workspace_clean(const char *output, vf_error *error) {
    g_autofree char *records = workspace_path(output, WORKSPACE_RECORDS, NULL);
    if (!g_file_test(records, G_FILE_TEST_IS_DIR))
        return vf_fail(error, "%s is not the output folder of a run", output);
    if (!workspace_lock(output, error))
        return false;
    g_autofree char *cache = workspace_path(output, WORKSPACE_CACHE, NULL);
    tree_remove(cache);
    return !g_file_test(cache, G_FILE_TEST_EXISTS) || vf_fail(error, "cannot remove %s", cache);
}
