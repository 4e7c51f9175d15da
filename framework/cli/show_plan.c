/* A plan as text, for --dry-run, and as DOT. */
#include <stdio.h>

#include "cache/records.h"
#include "cli/cli.h"
#include "pipeline/run.h"

static const char *table_name(const source *from) {
    return from->producer->plugin->outputs[from->output].name;
}

void print_plan(const plan *made, const run_constants *constants) {
    records_assess(made, constants);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < made->steps->len; i++) {
        const step *one = made->steps->pdata[i];
        if (one->implicit)
            continue;
        if (one->state.current)
            g_string_append_printf(text, "# %s would be reused.\n", one->given->name);
        else if (made->output)
            g_string_append_printf(text, "# %s would run, because %s.\n", one->given->name,
                                   one->state.reason);
        step_print(text, one);
    }
    printf("%s# The plan is sound. Results would go to %s.\n", text->str,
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
