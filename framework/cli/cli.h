/* The vdjflow command. */
#ifndef VF_CLI_CLI_H
#define VF_CLI_CLI_H

#include "pipeline/call.h"

typedef enum { STATUS_OK = 0, STATUS_FAILED = 1, STATUS_USAGE = 2 } exit_status;

/* The program, exported so that main() is all that lives outside libvdjflow. */
VF_API int vf_main(int argc, char **argv);

/* Both take the words after the command, up to a NULL. NULL when they add a problem. */
request *parse_run(char *const *words, bool *dry_run, problems *found);
request *parse_step(const char *plugin, char *const *words, bool *dry_run, problems *found);

void print_usage(void);
void print_plugins(const registry *plugins);
void print_plugin_help(const vf_plugin *plugin);
/* The reference page of all plugins, as Markdown. */
void print_reference(const registry *plugins);

void print_plan(const plan *made, const run_constants *constants);
/* The DAG in Graphviz's DOT language. */
void print_graph(const plan *made);

/* Copies a recipe to the working directory. With a NULL name, lists the recipes. */
void init_recipe(const char *name, problems *found);
/* Writes the folder NAME, with a plugin of that name, its Makefile, a config and a test. */
void new_plugin(const char *name, problems *found);

#endif
