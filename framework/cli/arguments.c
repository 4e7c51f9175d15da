/* Command lines to requests. A plugin's flags are known only once it is loaded, so flags are
 * collected here by their form and checked with the plan, as a config file's settings are. */
#include "cli/cli.h"

typedef struct {
    char *flag;        /* as typed, without its value */
    char *name;        /* as a config file spells it */
    const char *value; /* NULL when none follows */
} option;

static void option_clear(option *gone) {
    g_free(gone->flag);
    g_free(gone->name);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(option, option_clear)

static bool is_flag(const char *word) { return g_str_has_prefix(word, "--"); }

/* Reads `--name value`, `--name=value` or a bare `--name`, and moves past it. */
static option take_option(char *const **words) {
    const char *word = *(*words)++;
    const size_t size = strcspn(word, "=");
    option taken = {g_strndup(word, size), g_strndup(word + 2, size - 2), NULL};
    g_strdelimit(taken.name, "-", '_');
    if (word[size] == '=')
        taken.value = word + size + 1;
    else if (**words && !is_flag(**words) && strcmp(taken.name, "dry_run") != 0)
        taken.value = *(*words)++;
    return taken;
}

/* Handles the flags that every pipeline takes. False for any other. */
static bool take_global(request *wanted, const option *taken, bool *dry_run, problems *found) {
    if (strcmp(taken->name, "dry_run") == 0) {
        *dry_run = true;
        return true;
    }
    FOR_EACH_NAMED (setting, GLOBAL_SETTINGS) {
        if (strcmp(setting->name, taken->name) != 0)
            continue;
        if (taken->value && *taken->value)
            section_override(wanted->globals, taken->name, taken->value, taken->flag);
        else
            problems_add(found, taken->flag, "a value must follow");
        return true;
    }
    return false;
}

static void take_set(request *wanted, const char *change, problems *found) {
    g_auto(GStrv) sides = g_strsplit(change ? change : "", "=", 2);
    g_auto(GStrv) names = g_strsplit(sides[0] ? sides[0] : "", ".", 2);
    if (g_strv_length(sides) != 2 || g_strv_length(names) != 2) {
        problems_add(found, "--set", "STEP.SETTING=VALUE must follow");
        return;
    }
    g_autofree char *where = g_strconcat("--set ", sides[0], NULL);
    section *owner = request_find_step(wanted, names[0]);
    if (owner) {
        section_override(owner, g_strdelimit(names[1], "-", '_'), sides[1], where);
        return;
    }
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (guint i = 0; i < wanted->steps->len; i++)
        g_ptr_array_add(known, ((section *)wanted->steps->pdata[i])->name);
    problems_unknown(found, where, "step", names[0], known);
}

static const char *find_config(char *const *words, problems *found) {
    const char *path = NULL;
    while (*words) {
        if (is_flag(*words)) {
            G_GNUC_UNUSED g_auto(option) skipped = take_option(&words);
        } else if (path) {
            problems_add(found, *words++, "only one config file can be run");
        } else {
            path = *words++;
        }
    }
    if (!path)
        problems_add(found, "", "name a config file; `vdjflow init` lists the recipes");
    return path;
}

request *parse_run(char *const *words, bool *dry_run, problems *found) {
    const char *path = find_config(words, found);
    vf_error error;
    g_autoptr(request) wanted = path ? request_from_config(path, &error) : NULL;
    if (path && !wanted)
        problems_add(found, "", "%s", error.message);
    while (wanted && *words) {
        if (!is_flag(*words)) {
            words++;
            continue;
        }
        g_auto(option) taken = take_option(&words);
        if (strcmp(taken.name, "set") == 0)
            take_set(wanted, taken.value, found);
        else if (!take_global(wanted, &taken, dry_run, found))
            problems_add(found, taken.flag, "unknown flag; `vdjflow help` lists them");
    }
    if (wanted && !section_find(wanted->globals, "output"))
        section_override(wanted->globals, "output", "results", "--output");
    return problems_count(found) == 0 ? g_steal_pointer(&wanted) : NULL;
}

request *parse_step(const char *plugin, char *const *words, bool *dry_run, problems *found) {
    g_autoptr(request) wanted = request_new();
    wanted->one_step = true;
    section *only = request_add_step(wanted, plugin, "");
    section_override(only, "plugin", plugin, "");
    while (*words) {
        if (!is_flag(*words)) {
            problems_add(found, *words++, "a --SETTING must come first; see `vdjflow help %s`",
                         plugin);
            continue;
        }
        g_auto(option) taken = take_option(&words);
        if (take_global(wanted, &taken, dry_run, found))
            continue;
        if (!taken.value) {
            argument_add(section_set(only, taken.name, taken.flag, NULL), LITERAL_FLAG, "true");
            continue;
        }
        section_override(only, taken.name, taken.value, taken.flag);
        while (*words && !is_flag(*words)) /* as from `--files *.tsv` */
            section_override(only, taken.name, *words++, taken.flag);
    }
    return problems_count(found) == 0 ? g_steal_pointer(&wanted) : NULL;
}
