/* A plan as text, for --dry-run, and as DOT. */
#include <stdio.h>

#include "cli/cli.h"

static const char *table_name(const source *from) {
    return from->producer->plugin->outputs[from->output].name;
}

static void print_step(const step *one) {
    printf("%s: %s\n", one->given->name, one->plugin->name);
    for (size_t port = 0; port < one->input_count; port++) {
        for (guint i = 0; i < one->sources[port]->len; i++) {
            const source *from = step_source(one, port, i);
            printf("    %s = ", one->plugin->inputs[port].name);
            if (from->producer)
                printf("@%s.%s\n", from->producer->given->name, table_name(from));
            else
                puts(from->path);
        }
    }
    FOR_EACH_NAMED (setting, one->plugin->settings)
        for (size_t i = 0; i < settings_count(one->values, setting->name); i++)
            printf("    %s = %s\n", setting->name,
                   settings_at(one->values, setting->name, i)->text);
}

void print_plan(const plan *made) {
    for (guint i = 0; i < made->steps->len; i++)
        print_step(made->steps->pdata[i]);
    printf("The plan is sound. Results would go to %s.\n",
           made->output ? made->output : "standard output");
}

static char *dot_escape(const char *text) {
    GString *escaped = g_string_new(text);
    g_string_replace(escaped, "\\", "\\\\", 0);
    g_string_replace(escaped, "\"", "\\\"", 0);
    g_string_replace(escaped, "&", "&amp;", 0);
    return g_string_free(escaped, FALSE);
}

void print_graph(const plan *made) {
    puts("digraph vdjflow {\n    node [shape=box];");
    for (guint i = 0; i < made->steps->len; i++) {
        const step *one = made->steps->pdata[i];
        const char *name = one->given->name;
        printf("    \"%s\" [label=\"%s\\n%s\"];\n", name, name, one->plugin->name);
        for (size_t port = 0; port < one->input_count; port++) {
            for (guint k = 0; k < one->sources[port]->len; k++) {
                const source *from = step_source(one, port, k);
                g_autofree char *origin =
                    dot_escape(from->producer ? from->producer->given->name : from->path);
                printf("    \"%s\" -> \"%s\" [label=\"%s\"];\n", origin, name,
                       from->producer ? table_name(from) : one->plugin->inputs[port].name);
            }
        }
    }
    puts("}");
}
