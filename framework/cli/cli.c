/* Dispatches the commands, and turns their outcomes into messages and an exit status. */
#include "cli/cli.h"

#include <stdio.h>

#include "cache/workspace.h"
#include "config.h"
#include "parallel/ranks.h"
#include "pipeline/messages.h"
#include "pipeline/run.h"
#include "tables/memory.h"

static void print_all(const char *label, const GPtrArray *messages) {
    for (guint i = 0; ranks_self() == 0 && i < messages->len; i++)
        message_print("vdjflow: %s: %s", label, (const char *)messages->pdata[i]);
}

static registry *load_plugins(void) {
    registry *plugins = registry_load(NULL);
    print_all("warning", plugins->failures);
    return plugins;
}

static void help(const char *topic, problems *found) {
    if (!topic) {
        print_usage();
        return;
    }
    g_autoptr(registry) plugins = load_plugins();
    const vf_plugin *plugin = registry_find(plugins, topic);
    if (plugin)
        print_plugin_help(plugin);
    else if (strcmp(topic, "--markdown") == 0)
        print_reference(plugins);
    else
        report_unknown_plugin(plugins, "", topic, found);
}

static void clean(char *const *words, problems *found) {
    const char *folder = words[g_strcmp0(words[0], "--output") == 0];
    vf_error error;
    if (!workspace_clean(folder ? folder : "results", &error))
        problems_add(found, "", "%s", error.message);
}

typedef enum { ACTION_RUN, ACTION_DRY_RUN, ACTION_GRAPH } action;

static exit_status carry_out(request *wanted, action what, problems *found) {
    if (!wanted)
        return STATUS_USAGE;
    g_autoptr(plan) made = plan_make(wanted, found);
    print_all("warning", made->plugins->failures);
    /* Ranks may see different files, so one's problem stops them all. */
    vf_error error = {"another rank could not load the same config, plugins or files"};
    run_constants constants = {0};
    if (!ranks_agree(problems_count(found) == 0, &error) ||
        !run_prepare(made, &constants, &error)) {
        if (problems_count(found) == 0)
            problems_add(found, "", "%s", error.message);
        return STATUS_USAGE;
    }
    if (what == ACTION_RUN && !run_plan(made, &constants, &error)) {
        problems_add(found, "", "%s", error.message);
        return STATUS_FAILED;
    }
    if (what == ACTION_GRAPH && ranks_self() == 0)
        print_graph(made);
    if (what == ACTION_DRY_RUN && ranks_self() == 0)
        print_plan(made, &constants);
    return STATUS_OK;
}

static bool asks_for_help(char *const *words) {
    const char *const *all = (const char *const *)words;
    return g_strv_contains(all, "--help") || g_strv_contains(all, "-h");
}

static exit_status dispatch(const char *command, char *const *words, problems *found) {
    static const char *const own[] = {"run",        "graph",  "init", "plugins", "clean",
                                      "new-plugin", "--help", "-h",   NULL};
    const bool graph = strcmp(command, "graph") == 0;
    bool dry_run = false;
    if (strcmp(command, "--version") == 0) {
        printf("vdjflow %s\n", PACKAGE_VERSION);
    } else if (strcmp(command, "help") == 0) {
        help(words[0], found);
    } else if (asks_for_help(words - 1)) {
        help(g_strv_contains(own, command) ? NULL : command, found);
    } else if (strcmp(command, "plugins") == 0) {
        g_autoptr(registry) plugins = load_plugins();
        print_plugins(plugins);
    } else if (strcmp(command, "init") == 0) {
        init_recipe(words[0], found);
    } else if (strcmp(command, "new-plugin") == 0) {
        new_plugin(words[0], found);
    } else if (strcmp(command, "clean") == 0) {
        clean(words, found);
    } else {
        request *wanted = graph || strcmp(command, "run") == 0
                              ? parse_run(words, &dry_run, found)
                              : parse_step(command, words, &dry_run, found);
        return carry_out(wanted,
                         graph     ? ACTION_GRAPH
                         : dry_run ? ACTION_DRY_RUN
                                   : ACTION_RUN,
                         found);
    }
    return problems_count(found) > 0 ? STATUS_USAGE : STATUS_OK;
}

int vf_main(int argc, char **argv) {
    vf_error error;
    if (argc < 2) {
        print_usage();
        return STATUS_USAGE;
    }
    memory_prepare_heap();
    /* MPI may load the system's C++ runtime, so plugins that bring a newer one must come first. */
    if (ranks_launched() > 1)
        registry_free(registry_load(NULL));
    if (!ranks_start(&error)) {
        message_print("vdjflow: error: %s", error.message);
        return STATUS_USAGE;
    }
    g_autoptr(problems) found = problems_new();
    const exit_status status = dispatch(argv[1], argv + 2, found);
    print_all("error", found->messages);
    ranks_stop();
    return fflush(stdout) == 0 ? (int)status : STATUS_FAILED;
}
