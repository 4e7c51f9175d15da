/* `vdjflow init`: the recipes that were installed with the program. */
#include "cli/cli.h"
#include "files/files.h"
#include "pipeline/messages.h"

/* RECIPES_FROM_LIBRARY leads from the library's folder to the recipes'. */
static char *recipe_folder(void) {
    g_autofree char *home = library_folder();
    char *uninstalled = g_build_filename(home, "recipes", NULL);
    if (g_file_test(uninstalled, G_FILE_TEST_IS_DIR))
        return uninstalled;
    g_free(uninstalled);
    return g_canonicalize_filename(RECIPES_FROM_LIBRARY, home);
}

static bool copy_recipe(const char *folder, const char *name, vf_error *error) {
    g_autofree char *file_name = g_strconcat(name, ".cfg", NULL);
    g_autofree char *path = g_build_filename(folder, file_name, NULL);
    if (g_file_test(file_name, G_FILE_TEST_EXISTS))
        return vf_fail(error, "%s exists already", file_name);
    vf_auto(vf_file) recipe = vf_file_read(path, error);
    if (!recipe || !vf_file_write(file_name, recipe->text, error))
        return false;
    message_print("Wrote %s. Edit it, then: vdjflow run %s", file_name, file_name);
    return true;
}

void init_recipe(const char *name, problems *found) {
    g_autofree char *folder = recipe_folder();
    vf_error error;
    g_autoptr(GPtrArray) known = folder_list(folder, ".cfg", &error);
    if (!known) {
        problems_add(found, "recipes", "%s", error.message);
        return;
    }
    for (guint i = 0; i < known->len; i++) {
        *strrchr(known->pdata[i], '.') = '\0';
        if (!name)
            puts(known->pdata[i]);
    }
    if (!name)
        return;
    g_autofree char *stem =
        g_strndup(name, strlen(name) - (g_str_has_suffix(name, ".cfg") ? 4 : 0));
    if (!g_ptr_array_find_with_equal_func(known, stem, g_str_equal, NULL))
        problems_unknown(found, "", "recipe", stem, known);
    else if (!copy_recipe(folder, stem, &error))
        problems_add(found, "", "%s", error.message);
}
