#include "recombination/model/catalog.h"

#include <glib.h>
#include <glob.h>

/* Each model's folder, below its tool's folder of models. */
static const struct {
    const char *name, *folder;
} MODELS[] = {{"igor:human_IGH", "human/bcr_heavy"},
              {"igor:human_IGK", "human/IGK"},
              {"igor:human_IGL", "human/IGL"},
              {"igor:human_TRA", "human/tcr_alpha"},
              {"igor:human_TRB", "human/tcr_beta"},
              {"igor:human_TRB_naive_1", "human/tcr_beta/supplementary_models/naive_1"},
              {"igor:human_TRB_naive_4", "human/tcr_beta/supplementary_models/naive_4"},
              {"igor:mouse_TRB", "mouse/tcr_beta"},
              {"olga:human_IGH", "human_B_heavy"},
              {"olga:human_IGK", "human_B_kappa"},
              {"olga:human_IGL", "human_B_lambda"},
              {"olga:human_TRA", "human_T_alpha"},
              {"olga:human_TRB", "human_T_beta"},
              {"olga:mouse_IGH", "mouse_B_heavy"},
              {"olga:mouse_IGK", "mouse_B_kappa"},
              {"olga:mouse_IGL", "mouse_B_lambda"},
              {"olga:mouse_TRA", "mouse_T_alpha"},
              {"olga:mouse_TRB", "mouse_T_beta"}};

/* Below an entry of VDJFLOW_MODEL_PATH or an installation prefix. */
static const char *const IGOR_PLACES[] = {"",  "igor", "models", "igor/models", "share/igor/models",
                                          NULL};
static const char *const OLGA_PLACES[] = {"",
                                          "olga",
                                          "default_models",
                                          "olga/default_models",
                                          "lib/python3*/*-packages/olga/default_models",
                                          NULL};

static char *find_below(const char *root, const char *const *places, const char *folder) {
    g_autoptr(GString) quoted = g_string_new(NULL);
    for (const char *at = root; *at; at++)
        g_string_append_printf(quoted, strchr("*?[\\", *at) ? "\\%c" : "%c", *at);
    for (; *root && *places; places++) {
        g_autofree char *pattern = g_build_filename(quoted->str, *places, folder, NULL);
        glob_t found = {0};
        char *path = glob(pattern, 0, NULL, &found) == 0 ? g_strdup(found.gl_pathv[0]) : NULL;
        globfree(&found);
        if (path)
            return path;
    }
    return NULL;
}

static const char *environment(const char *name) { return g_getenv(name) ? g_getenv(name) : ""; }

static char *find_folder(const char *name, const char *folder, vf_error *error) {
    const bool igor = g_str_has_prefix(name, "igor:");
    g_autofree char *path =
        g_strdup_printf("%s:%s:%s:%s/.local:/usr/local:/usr", environment("VDJFLOW_MODEL_PATH"),
                        environment("VIRTUAL_ENV"), environment("CONDA_PREFIX"), g_get_home_dir());
    g_auto(GStrv) roots = g_strsplit(path, ":", -1);
    for (char **root = roots; *root; root++) {
        char *found = find_below(*root, igor ? IGOR_PLACES : OLGA_PLACES, folder);
        if (found)
            return found;
    }
    vf_error_set(error,
                 "%s is not installed. Get it with `%s`, or set VDJFLOW_MODEL_PATH to the "
                 "folder that holds %s",
                 name, igor ? "apt install igor" : "pip install olga", folder);
    return NULL;
}

char *catalog_find(const char *name, vf_error *error) {
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(MODELS); i++) {
        if (g_ascii_strcasecmp(name, MODELS[i].name) == 0)
            return find_folder(MODELS[i].name, MODELS[i].folder, error);
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "", MODELS[i].name);
    }
    vf_error_set(error, "there is no model named '%s'; the names are %s", name, names->str);
    return NULL;
}
