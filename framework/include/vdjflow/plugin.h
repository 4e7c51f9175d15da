/* The descriptor that a plugin exports. Checking, help and the command line all come from it.
 * Each array ends with an entry whose name is NULL, and a NULL array is empty. */
#ifndef VDJFLOW_PLUGIN_H
#define VDJFLOW_PLUGIN_H

#include <vdjflow/table.h>

/* The host loads only plugins built for its own ABI version. */
#define VF_ABI_VERSION 1u

typedef struct vf_call vf_call;

/* A kind of table. Whatever is published as this kind must have these columns. */
typedef struct {
    const char *name;
    const char *const *columns; /* NULL-terminated */
} vf_kind;

/* The one kind that the host knows. Each row has text `name` and `content`, and is written as the
 * file STEP.NAME or, with keys, STEP.KEY.NAME. Standard output gets the first row's content. */
#define VF_KIND_FILES "files"

typedef enum {
    /* A call per key group, with the group of each other input that shares its key values. The
     * host adds the group's keys and labels to what the call publishes. */
    VF_PER_GROUP,
    /* Every call sees all the groups. */
    VF_WHOLE,
    /* Every group meets every group of the other inputs. Its keys get "PORT_" in front. */
    VF_CROSSED,
    /* Takes any number of tables, of any kinds; a bare "@step" is all of that step's tables but the
     * intermediate ones. Each counts as one group, whose keys are `step`, `table` and `kind`. */
    VF_LISTED
} vf_port_mode;

typedef struct {
    const char *name;
    const char *kind; /* NULL takes any table */
    vf_port_mode mode;
    bool optional;
    const char *help;
} vf_input_port;

typedef struct {
    const char *name;
    const char *kind;
    const char *help;
    /* A bulky table: not written when another step consumes it, unless `save = true`. */
    bool intermediate;
} vf_output_port;

typedef enum {
    VF_SETTING_INT,
    VF_SETTING_FLOAT,
    VF_SETTING_BOOL,
    VF_SETTING_STRING,
    VF_SETTING_CHOICE,
    VF_SETTING_PATH,  /* must exist, or be "-"; the host resolves it against the config file */
    VF_SETTING_SOURCE /* a path, or a name such as "olga:human_TRB", which is passed as it is */
} vf_setting_type;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the first three go by position */
typedef struct {
    const char *name;
    vf_setting_type type;
    const char *fallback; /* the default, as typed on a command line; NULL for none */
    bool required;
    bool list;
    double min, max;            /* inclusive; no limits when both are 0 */
    const char *const *choices; /* NULL-terminated */
    const char *help;
} vf_setting;

typedef struct {
    uint32_t abi_version;
    const char *name;
    const char *summary;
    const vf_input_port *inputs;
    const vf_output_port *outputs;
    const vf_setting *settings;
    const vf_kind *kinds;

    /* Optional. Rejects settings that do not go together, before any step runs. It may read
     * settings and ask vf_has(), but has no tables. */
    bool (*check)(const vf_call *call, vf_error *error);

    /* Does the work. Calls for different groups run at once, on any thread or rank, so it keeps no
     * global state. It never prints or exits. `call` and its inputs live until it returns. */
    bool (*run)(vf_call *call, vf_error *error);

    /* Optional. Makes this plugin the loader of its first output's kind: a path given to a port
     * of that kind becomes the value of this setting. */
    const char *loader_setting;

    /* Optional. Makes this plugin the writer of its first output's kind, in place of TSV. It
     * fills an empty folder with one key group, and may run on any thread. */
    bool (*write)(const vf_table *group, const char *folder, vf_error *error);

    /* For a plugin that uses vf_steps(): it runs again whenever a step before it does. */
    bool always_runs;
} vf_plugin;

/* The one symbol that a plugin defines. */
VF_API const vf_plugin vdjflow_plugin;

#endif
