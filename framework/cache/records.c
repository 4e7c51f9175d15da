#include "cache/records.h"

#include "cache/workspace.h"
#include "files/files.h"

static const char *const SECTION = "step";
static const char *const LISTS[] = {"read", "written"};

/* What a step's results depend on, apart from the files that it turns out to read. */
typedef enum { PART_BINARIES, PART_SEED, PART_SETTINGS, PART_SAVED, PART_INPUTS, PART_COUNT } part;

static const struct {
    const char *key, *reason;
} PARTS[PART_COUNT] = {
    {"binaries", "the program, the plugin, the SIMD level or a VDJFLOW_ variable changed"},
    {"seed", "the seed changed"},
    {"settings", "its settings changed"},
    {"saved", "other tables are to be saved"},
    {"inputs", "its inputs changed"}};

static char *record_path(const char *output, const char *step_name) {
    return workspace_path(output, WORKSPACE_RECORDS, step_name);
}

GKeyFile *record_load(const char *output, const char *step_name) {
    g_autofree char *path = record_path(output, step_name);
    g_autoptr(GKeyFile) record = g_key_file_new();
    return g_key_file_load_from_file(record, path, G_KEY_FILE_NONE, NULL) ? g_steal_pointer(&record)
                                                                          : NULL;
}

/* Lines are escaped as in a URI, because a key file holds only UTF-8. */
GStrv record_list(GKeyFile *record, record_files which) {
    g_auto(GStrv) escaped = g_key_file_get_string_list(record, SECTION, LISTS[which], NULL, NULL);
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    for (size_t i = 0; escaped && escaped[i]; i++) {
        g_autofree char *line = g_uri_unescape_string(escaped[i], NULL);
        g_strv_builder_add(lines, line && strchr(line, '/') ? line : " /");
    }
    return g_strv_builder_end(lines);
}

static void set_list(GKeyFile *record, record_files which, const GPtrArray *lines) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < lines->len; i++) {
        g_string_append_uri_escaped(text, lines->pdata[i], "/", FALSE);
        g_string_append_c(text, ';');
    }
    g_key_file_set_value(record, SECTION, LISTS[which], text->str);
}

const char *written_name(const char *line) { return strchr(line, '/') + 1; }

bool written_is_intact(const char *output, const char *line) {
    g_autofree char *path = g_build_filename(output, written_name(line), NULL);
    g_autofree char *stamp = file_stamp(path);
    return !strstr(line, "/../") &&
           vf_text_equal(vf_text_of(stamp), (vf_text){line, strcspn(line, "/")});
}

GPtrArray *step_paths(const step *one) {
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH_NAMED (setting, one->plugin->settings) {
        for (size_t i = 0; i < settings_count(one->values, setting->name); i++) {
            const setting_value *value = settings_at(one->values, setting->name, i);
            if (setting_is_path(setting, value))
                g_ptr_array_add(paths, absolute_path(value->text));
        }
    }
    FOR_EACH_SOURCE (from, one)
        if (from->path)
            g_ptr_array_add(paths, absolute_path(from->path));
    return paths;
}

static void describe_binaries(const plan *made, const step *one, const run_constants *constants,
                              GString *text) {
    g_string_append_printf(text, "%s %s %d", constants->library.hex,
                           digest_path(registry_file(made->plugins, one->plugin)).hex,
                           (int)constants->simd);
    g_auto(GStrv) variables = g_get_environ();
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    for (size_t i = 0; variables[i]; i++)
        if (g_str_has_prefix(variables[i], "VDJFLOW_"))
            g_ptr_array_add(own, variables[i]);
    strings_sort(own);
    for (guint i = 0; i < own->len; i++)
        g_string_append_printf(text, " %s", (const char *)own->pdata[i]);
}

static void describe_part(const plan *made, const step *one, const run_constants *constants,
                          part which, GString *text) {
    if (which == PART_BINARIES)
        describe_binaries(made, one, constants, text);
    if (which == PART_SEED)
        g_string_append_printf(text, "%" G_GINT64_FORMAT, constants->seed);
    if (which == PART_SETTINGS)
        settings_print(text, one->values, one->plugin->settings);
    for (size_t i = 0; which == PART_SAVED && i < one->output_count; i++)
        g_string_append_c(text, one->outputs[i].saved ? 'y' : 'n');
    if (which != PART_INPUTS)
        return;
    g_string_append(text, one->state.paths.hex);
    for (size_t port = 0; port < one->input_count; port++) {
        for (guint i = 0; i < one->sources[port]->len; i++) {
            const source *from = step_source(one, port, i);
            g_string_append_printf(text, " %zu %zu %s", port, from->output,
                                   from->producer ? from->producer->state.fingerprint.hex : "");
        }
    }
}

static GKeyFile *describe(const plan *made, const step *one, const run_constants *constants) {
    GKeyFile *record = g_key_file_new();
    for (part which = 0; which < PART_COUNT; which++) {
        g_autoptr(GString) text = g_string_new(NULL);
        describe_part(made, one, constants, which, text);
        g_key_file_set_value(record, SECTION, PARTS[which].key, digest_string(text).hex);
    }
    return record;
}

/* A digest of the first `count` parts, and of `more`. */
static digest combine(GKeyFile *record, part count, const char *more) {
    g_autoptr(GString) text = g_string_new(more);
    for (part which = 0; which < count; which++) {
        g_autofree char *value = g_key_file_get_value(record, SECTION, PARTS[which].key, NULL);
        g_string_append(text, value);
    }
    return digest_string(text);
}

static digest fingerprint(GKeyFile *record) {
    g_autofree char *read = g_key_file_get_value(record, SECTION, LISTS[RECORD_READ], NULL);
    return combine(record, PART_COUNT, read);
}

static char *changed_file(const char *output, GKeyFile *old) {
    g_auto(GStrv) read = record_list(old, RECORD_READ);
    for (size_t i = 0; read[i]; i++) {
        const char *path = strchr(read[i], '/');
        if (read[i][0] == ' ' || !g_str_has_prefix(read[i], digest_path(path).hex) ||
            !g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_strdup_printf("%s changed", path);
    }
    g_auto(GStrv) written = record_list(old, RECORD_WRITTEN);
    for (size_t i = 0; written[i]; i++)
        if (!written_is_intact(output, written[i]))
            return g_strdup_printf("%s is missing or was changed", written_name(written[i]));
    return NULL;
}

/* NULL when the step's results are current. */
static char *find_reason(const plan *made, const step *one, GKeyFile *now, GKeyFile *old) {
    g_autofree char *entries = workspace_path(made->output, WORKSPACE_CACHE, one->given->name);
    if (!old || !g_key_file_has_key(old, SECTION, "peak_mb", NULL) ||
        !g_file_test(entries, G_FILE_TEST_IS_DIR))
        return g_strdup(NO_EARLIER_RESULT);
    if (!*one->state.paths.hex)
        return g_strdup("it reads a pipe");
    FOR_EACH_SOURCE (from, one)
        if (from->producer && !from->producer->state.current)
            return g_strdup_printf("it reads from %s", from->producer->given->name);
    for (part which = 0; which < PART_COUNT; which++) {
        g_autofree char *before = g_key_file_get_value(old, SECTION, PARTS[which].key, NULL);
        g_autofree char *after = g_key_file_get_value(now, SECTION, PARTS[which].key, NULL);
        if (g_strcmp0(before, after) != 0)
            return g_strdup(PARTS[which].reason);
    }
    return changed_file(made->output, old);
}

/* Empty if any is a pipe. */
static digest digest_paths(const step *one) {
    g_autoptr(GPtrArray) paths = step_paths(one);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < paths->len; i++) {
        const digest content = digest_path(paths->pdata[i]);
        if (!*content.hex)
            return content;
        g_string_append(text, content.hex);
    }
    return digest_string(text);
}

static void assess(const plan *made, step *one, const run_constants *constants, bool any_runs) {
    step_state *state = &one->state;
    state->paths = digest_paths(one);
    g_autoptr(GKeyFile) now = describe(made, one, constants);
    g_autoptr(GKeyFile) old = record_load(made->output, one->given->name);
    g_autofree char *reason = find_reason(made, one, now, old);
    if (!reason && any_runs && one->plugin->always_runs)
        reason = g_strdup("it describes the steps before it");
    g_strlcpy(state->reason, reason ? reason : "", sizeof state->reason);
    state->current = !reason;
    if (*state->paths.hex && !one->plugin->always_runs)
        state->recipe = combine(now, PART_SAVED, state->paths.hex);
    if (reason)
        return;
    state->fingerprint = fingerprint(old);
    state->seconds = g_key_file_get_double(old, SECTION, "seconds", NULL);
    state->rows = g_key_file_get_uint64(old, SECTION, "rows", NULL);
    state->peak_mb = g_key_file_get_double(old, SECTION, "peak_mb", NULL);
}

void records_assess(const plan *made, const run_constants *constants) {
    bool any_runs = false;
    for (guint i = 0; made->output && i < made->steps->len; i++) {
        step *one = made->steps->pdata[i];
        assess(made, one, constants, any_runs);
        any_runs |= !one->state.current;
    }
    for (guint i = made->steps->len; i-- > 0;) {
        step *one = made->steps->pdata[i];
        one->state.needed |= !one->state.current;
        FOR_EACH_SOURCE (from, one)
            if (from->producer)
                from->producer->state.needed |= one->state.needed;
    }
}

bool record_write(const plan *made, step *one, const run_constants *constants,
                  const GPtrArray *read, const GPtrArray *written, vf_error *error) {
    g_autoptr(GKeyFile) record = describe(made, one, constants);
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < written->len; i++) {
        const char *name = (const char *)written->pdata[i] + strlen(made->output);
        g_autofree char *stamp = file_stamp(written->pdata[i]);
        g_ptr_array_add(lines, g_strconcat(stamp, "/", name + strspn(name, "/"), NULL));
    }
    set_list(record, RECORD_READ, read);
    set_list(record, RECORD_WRITTEN, lines);
    one->state.fingerprint = fingerprint(record);
    g_key_file_set_double(record, SECTION, "seconds", one->state.seconds);
    g_key_file_set_uint64(record, SECTION, "rows", one->state.rows);
    g_key_file_set_double(record, SECTION, "peak_mb", one->state.peak_mb);
    g_autofree char *text = g_key_file_to_data(record, NULL, NULL);
    g_autofree char *path = record_path(made->output, one->given->name);
    g_autofree char *entries = workspace_path(made->output, WORKSPACE_CACHE, one->given->name);
    return folder_make(entries, error) && vf_file_write(path, vf_text_of(text), error);
}
