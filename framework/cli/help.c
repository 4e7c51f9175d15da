/* Help and reference pages, from the plugins' descriptors. */
#include <stdio.h>

#include "cli/cli.h"

void print_usage(void) {
    puts("Usage:\n"
         "  vdjflow run FILE [--set STEP.SETTING=VALUE]... [OPTION]...   run a config file\n"
         "  vdjflow PLUGIN [--SETTING VALUE]... [OPTION]...              run one plugin\n"
         "  vdjflow plugins         list the plugins\n"
         "  vdjflow help [PLUGIN]   show a plugin's inputs, settings and tables\n"
         "  vdjflow graph FILE      print a config file's steps for Graphviz\n"
         "  vdjflow init [RECIPE]   copy a recipe here, or list the recipes\n"
         "  vdjflow clean [DIR]     drop the cache of an output folder (default: results)\n"
         "  vdjflow new-plugin NAME write a working plugin to start from\n"
         "  vdjflow --version\n"
         "\nOptions:");
    FOR_EACH_NAMED (setting, GLOBAL_SETTINGS) {
        g_autofree char *flag = g_strdelimit(g_strdup(setting->name), "_", '-');
        printf("  --%-14s%s\n", flag, setting->help);
    }
    puts("  --dry-run       check everything and show which steps would run, and why\n"
         "\nWithout --output, one plugin prints its first table on standard output.\n"
         "Exit status: 0, 1 for a failed run, 2 for a wrong config or call.");
}

void print_plugins(const registry *plugins) {
    for (guint i = 0; i < plugins->plugins->len; i++)
        printf("%-18s%s\n", registry_at(plugins, i)->plugin->name,
               registry_at(plugins, i)->plugin->summary);
}

static char *describe_port(const vf_input_port *port) {
    static const char *const modes[] = {"per group", "whole", "crossed", "a list"};
    return g_strdup_printf("%s, %s%s", port->kind ? port->kind : "any table", modes[port->mode],
                           port->optional ? ", optional" : "");
}

static char *describe_setting(const vf_setting *setting) {
    GString *text = g_string_new(NULL);
    for (size_t i = 0; setting->choices && setting->choices[i]; i++)
        g_string_append_printf(text, "%s%s",
                               i == 0                    ? ""
                               : setting->choices[i + 1] ? ", "
                                                         : " or ",
                               setting->choices[i]);
    if (!setting->choices)
        g_string_append(text, setting_type_name(setting));
    if (setting->min != 0 || setting->max != 0)
        g_string_append_printf(text, " from %.15g to %.15g", setting->min, setting->max);
    if (setting->list)
        g_string_append(text, "; a list");
    if (setting->required)
        g_string_append(text, "; required");
    if (setting->fallback)
        g_string_append_printf(text, "; default %s", setting->fallback);
    return g_string_free(text, FALSE);
}

typedef enum { STYLE_TERMINAL, STYLE_MARKDOWN } style;

static void print_heading(style form, const char *title) {
    if (form == STYLE_MARKDOWN)
        printf("\n| %s | type | meaning |\n|---|---|---|\n", title);
    else
        printf("\n%ss:\n", title);
}

static void print_entry(style form, const char *prefix, const char *name, const char *type,
                        const char *help) {
    g_autofree char *flag = g_strdelimit(g_strdup(name), *prefix ? "_" : "-", '-');
    if (form == STYLE_MARKDOWN)
        printf("| `%s` | %s | %s |\n", name, type, help ? help : "");
    else
        printf("  %s%s (%s)\n      %s\n", prefix, flag, type, help ? help : "");
}

static void print_descriptor(const vf_plugin *plugin, style form) {
    FOR_EACH_NAMED (port, plugin->inputs) {
        g_autofree char *type = describe_port(port);
        if (port == plugin->inputs)
            print_heading(form, "Input");
        print_entry(form, "--", port->name, type, port->help);
    }
    FOR_EACH_NAMED (setting, plugin->settings) {
        g_autofree char *type = describe_setting(setting);
        if (setting == plugin->settings)
            print_heading(form, "Setting");
        print_entry(form, "--", setting->name, type, setting->help);
    }
    print_heading(form, "Table");
    FOR_EACH_NAMED (port, plugin->outputs)
        print_entry(form, "", port->name, port->kind, port->help);
}

void print_plugin_help(const vf_plugin *plugin) {
    printf("vdjflow %s: %s\n", plugin->name, plugin->summary);
    print_descriptor(plugin, STYLE_TERMINAL);
}

void print_reference(const registry *plugins) {
    puts("# Plugin reference\n\n`vdjflow help --markdown` prints this page from the plugins' "
         "descriptors.");
    for (guint i = 0; i < plugins->plugins->len; i++) {
        const vf_plugin *plugin = registry_at(plugins, i)->plugin;
        printf("\n## %s\n\n%s.\n", plugin->name, plugin->summary);
        print_descriptor(plugin, STYLE_MARKDOWN);
    }
}
