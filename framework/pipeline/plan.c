/* Checks a request's names and settings against the plugins' descriptors. */
#include "pipeline/plan.h"

#include "pipeline/call.h"

enum { MAX_THREADS = 4096 };

const vf_setting GLOBAL_SETTINGS[] = {
    {"output", VF_SETTING_STRING, .help = "the folder for results"},
    {"seed", VF_SETTING_INT, "1", .help = "fixes every random choice"},
    {"threads", VF_SETTING_INT, .min = 1, .max = MAX_THREADS,
     .help = "per process; by default, the CPUs that it may use"},
    {"plugin_path", VF_SETTING_PATH, .list = true, .help = "more folders to load plugins from"},
    {0}};

static const vf_setting STEP_SETTINGS[] = {
    {"plugin", VF_SETTING_STRING, .help = "the plugin to run"},
    {"save", VF_SETTING_BOOL, .help = "whether to write this step's tables"},
    {0}};

static void report_unknown_names(const section *given, const vf_setting *own,
                                 const vf_plugin *plugin, problems *found) {
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    FOR_EACH_NAMED (port, plugin ? plugin->inputs : NULL)
        g_ptr_array_add(known, (void *)port->name);
    FOR_EACH_NAMED (setting, plugin ? plugin->settings : NULL)
        g_ptr_array_add(known, (void *)setting->name);
    FOR_EACH_NAMED (setting, own)
        g_ptr_array_add(known, (void *)setting->name);
    g_autofree char *what = g_strconcat(plugin ? plugin->name : "top-level", " setting", NULL);
    if (!plugin)
        g_ptr_array_add(known, (void *)"steps");
    for (guint i = 0; i < given->arguments->len; i++) {
        const argument *one = given->arguments->pdata[i];
        if (!g_ptr_array_find_with_equal_func(known, one->name, g_str_equal, NULL))
            problems_unknown(found, one->where, what, one->name, known);
    }
}

void report_unknown_plugin(const registry *plugins, const char *where, const char *name,
                           problems *found) {
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (guint i = 0; i < plugins->plugins->len; i++)
        g_ptr_array_add(known, (void *)registry_at(plugins, i)->plugin->name);
    problems_unknown(found, where, "plugin", name, known);
}

static void clear_source(void *item) { g_free(((source *)item)->path); }

static size_t stdin_uses(const step *one) {
    size_t uses = 0;
    FOR_EACH_NAMED (setting, one->plugin->settings)
        for (size_t i = 0; i < settings_count(one->values, setting->name); i++)
            uses += setting_is_path(setting, settings_at(one->values, setting->name, i)) &&
                    strcmp(settings_at(one->values, setting->name, i)->text, "-") == 0;
    return uses;
}

step *plan_add_step(plan *made, const section *given, const vf_plugin *plugin, problems *found) {
    step *added = g_new0(step, 1);
    g_ptr_array_add(made->steps, added);
    *added = (step){.given = given, .plugin = plugin, .values = settings_new()};
    FOR_EACH_NAMED (port, plugin->inputs)
        added->input_count++;
    FOR_EACH_NAMED (port, plugin->outputs)
        added->output_count++;
    added->outputs = g_new0(step_output, added->output_count);
    added->disconnected = g_new0(bool, added->input_count);
    added->sources = g_new(GArray *, added->input_count);
    for (size_t i = 0; i < added->input_count; i++) {
        added->sources[i] = g_array_new(FALSE, FALSE, sizeof(source));
        g_array_set_clear_func(added->sources[i], clear_source);
    }
    const size_t before = problems_count(found);
    report_unknown_names(given, STEP_SETTINGS, plugin, found);
    settings_bind(added->values, STEP_SETTINGS, given, found);
    settings_bind(added->values, plugin->settings, given, found);
    vf_error error;
    if (plugin->check && problems_count(found) == before &&
        !plugin->check(&(vf_call){.step = added}, &error))
        added->objection = g_strdup(error.message);
    return added;
}

static void free_step(void *item) {
    step *gone = item;
    for (size_t i = 0; i < gone->input_count; i++)
        g_array_unref(gone->sources[i]);
    for (size_t i = 0; i < gone->output_count; i++)
        dataset_free(gone->outputs[i].data);
    g_hash_table_unref(gone->values);
    g_free(gone->disconnected);
    g_free(gone->objection);
    g_free(gone->sources);
    g_free(gone->outputs);
    g_free(gone);
}

static void bind_globals(plan *made, problems *found) {
    const section *given = made->wanted->globals;
    report_unknown_names(given, GLOBAL_SETTINGS, NULL, found);
    settings_bind(made->globals, GLOBAL_SETTINGS, given, found);
    const char *output = settings_at(made->globals, "output", 0)->text;
    const argument *named = section_find(given, "output");
    made->output = output ? resolve_path(named, output) : NULL;
    if (output && (!*output || g_file_test(made->output, G_FILE_TEST_IS_REGULAR)))
        problems_add(found, named->where, "'output' must be a folder, and \"%s\" is not", output);
    g_autoptr(GPtrArray) folders = g_ptr_array_new();
    for (size_t i = 0; i <= settings_count(made->globals, "plugin_path"); i++)
        g_ptr_array_add(folders, settings_at(made->globals, "plugin_path", i)->text);
    made->plugins = registry_load((const char *const *)folders->pdata);
}

static void choose_saved_outputs(step *one) {
    const bool stated = settings_count(one->values, "save") > 0;
    for (size_t i = 0; i < one->output_count; i++)
        one->outputs[i].saved = stated ? settings_at(one->values, "save", 0)->integer
                                       : !one->implicit && !(one->plugin->outputs[i].intermediate &&
                                                             one->outputs[i].consumers > 0);
}

plan *plan_make(request *wanted, problems *found) {
    plan *made = g_new(plan, 1);
    *made = (plan){.wanted = wanted,
                   .globals = settings_new(),
                   .steps = g_ptr_array_new_with_free_func(free_step)};
    bind_globals(made, found);
    for (guint i = 0; i < wanted->steps->len; i++) {
        const section *given = wanted->steps->pdata[i];
        const argument *named = section_find(given, "plugin");
        const char *name = named && named->literals->len > 0 ? argument_at(named, 0)->text : NULL;
        const vf_plugin *plugin = name ? registry_find(made->plugins, name) : NULL;
        if (plugin)
            plan_add_step(made, given, plugin, found);
        else if (name)
            report_unknown_plugin(made->plugins, named->where, name, found);
        else
            problems_add(found, given->where, "the step '%s' needs plugin = \"NAME\"", given->name);
    }
    plan_wire(made, found);
    plan_prune(made);
    for (guint i = 0; i < made->steps->len; i++) {
        step *one = made->steps->pdata[i];
        if (one->objection)
            problems_add(found, one->given->where, "%s", one->objection);
        made->reads_stdin |= stdin_uses(one) > 0;
        choose_saved_outputs(one);
    }
    return made;
}

void plan_free(plan *made) {
    g_ptr_array_unref(made->steps);
    g_hash_table_unref(made->globals);
    g_free(made->output);
    registry_free(made->plugins);
    request_free(made->wanted);
    g_free(made);
}
