/* What a run leaves to explain itself: its whole config, its inputs' hashes and its steps' costs.
 */
#include <math.h>

#include "cache/records.h"
#include "config.h"
#include "files/files.h"
#include "pipeline/run.h"

static void print_port(GString *text, const step *one, size_t port) {
    g_string_append_printf(text, "    %s = (", one->plugin->inputs[port].name);
    for (guint i = 0; i < one->sources[port]->len; i++) {
        const source *from = step_source(one, port, i);
        const step *producer = from->producer;
        g_string_append(text, i > 0 ? ", " : "");
        if (producer && producer->implicit) {
            FOR_EACH_NAMED (setting, producer->plugin->settings)
                if (strcmp(setting->name, producer->plugin->loader_setting) == 0)
                    values_print(text, producer->values, setting);
            continue;
        }
        g_autofree char *value = producer
                                     ? g_strdup_printf("@%s.%s", producer->given->name,
                                                       producer->plugin->outputs[from->output].name)
                                     : absolute_path(from->path);
        print_quoted(text, value);
    }
    g_string_append(text, ");\n");
}

void step_print(GString *text, const step *one) {
    g_string_append_printf(text, "  %s = {\n    plugin = \"%s\";\n", one->given->name,
                           one->plugin->name);
    for (size_t port = 0; port < one->input_count; port++)
        if (one->sources[port]->len > 0)
            print_port(text, one, port);
    settings_print(text, one->values, one->plugin->settings);
    if (settings_count(one->values, "save") > 0)
        g_string_append_printf(text, "    save = %s;\n",
                               settings_at(one->values, "save", 0)->integer ? "true" : "false");
    g_string_append(text, "  };\n");
}

static char *own_file(const plan *made, const char *ending) {
    const step *last = made->steps->len > 0 ? made->steps->pdata[made->steps->len - 1] : NULL;
    const bool named = last && made->wanted->one_step;
    return g_strconcat(made->output, "/run.", named ? last->given->name : "", named ? "." : "",
                       ending, NULL);
}

bool provenance_write_config(const plan *made, const run_constants *constants, vf_error *error) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_append_printf(text,
                           "# This run, with every default filled in.\n"
                           "# vdjflow %s, plugin ABI %u, SIMD level %s, library %s\n\n"
                           "output = \".\";\nseed = %" G_GINT64_FORMAT "L;\n",
                           PACKAGE_VERSION, VF_ABI_VERSION, simd_level_name(constants->simd),
                           constants->library.hex, constants->seed);
    FOR_EACH_NAMED (setting, GLOBAL_SETTINGS)
        if (setting->type == VF_SETTING_PATH)
            settings_print(text, made->globals, (const vf_setting[]){*setting, {0}});
    g_string_append(text, "\nsteps = {\n");
    for (guint i = 0; i < made->steps->len; i++)
        if (!((const step *)made->steps->pdata[i])->implicit)
            step_print(text, made->steps->pdata[i]);
    g_string_append(text, "};\n");
    g_autofree char *path = own_file(made, "resolved.cfg");
    return vf_file_write(path, (vf_text){text->str, text->len}, error);
}

vf_table *finished_steps(const plan *made) {
    vf_table *table = vf_table_new();
    vf_column *names = vf_table_add(table, "step", VF_TEXT);
    vf_column *plugins = vf_table_add(table, "plugin", VF_TEXT);
    vf_column *inputs = vf_table_add(table, "inputs", VF_TEXT_LIST);
    vf_column *seconds = vf_table_add(table, "seconds", VF_FLOAT);
    vf_column *rows = vf_table_add(table, "rows", VF_INT);
    vf_column *peaks = vf_table_add(table, "peak_mb", VF_FLOAT);
    vf_column *reused = vf_table_add(table, "reused", VF_BOOL);
    for (guint i = 0; i < made->steps->len; i++) {
        const step *one = made->steps->pdata[i];
        if (!one->state.finished)
            break;
        vf_add_string(names, one->given->name);
        vf_add_string(plugins, one->plugin->name);
        g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
        FOR_EACH_SOURCE (from, one)
            if (from->producer && g_hash_table_add(listed, from->producer))
                vf_add_string(vf_list_items(inputs), from->producer->given->name);
        vf_list_end(inputs);
        vf_add_float(seconds, round(one->state.seconds * 1000) / 1000);
        vf_add_int(rows, (int64_t)one->state.rows);
        vf_add_float(peaks, round(one->state.peak_mb));
        vf_add_bool(reused, one->state.current || (one->state.calls > 0 &&
                                                   one->state.reused_calls == one->state.calls));
    }
    return table;
}

static vf_table *list_inputs(const plan *made) {
    vf_table *table = vf_table_new();
    vf_column *steps = vf_table_add(table, "step", VF_TEXT);
    vf_column *files = vf_table_add(table, "file", VF_TEXT);
    vf_column *hashes = vf_table_add(table, "xxh128", VF_TEXT);
    for (guint i = 0; i < made->steps->len; i++) {
        const step *one = made->steps->pdata[i];
        const char *binary = registry_file(made->plugins, one->plugin);
        vf_add_string(steps, one->given->name);
        vf_add_string(files, binary);
        const digest content = digest_path(binary);
        vf_add_string(hashes, content.hex);
        g_autoptr(GKeyFile) record = record_load(made->output, one->given->name);
        g_auto(GStrv) read = record ? record_list(record, RECORD_READ) : NULL;
        for (size_t k = 0; read && read[k]; k++) {
            vf_add_string(steps, one->given->name);
            vf_add_string(files, strchr(read[k], '/'));
            vf_add_text(hashes, (vf_text){read[k], strcspn(read[k], " ")});
        }
    }
    return table;
}

bool provenance_write_tables(const plan *made, vf_error *error) {
    vf_auto(vf_table) steps = finished_steps(made);
    vf_auto(vf_table) inputs = list_inputs(made);
    g_autofree char *steps_path = own_file(made, "steps.tsv");
    g_autofree char *inputs_path = own_file(made, "inputs.tsv");
    return vf_table_save(steps, steps_path, error) && vf_table_save(inputs, inputs_path, error);
}
