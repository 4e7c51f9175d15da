/* `vdjflow init` and `vdjflow new-plugin`: copies of files that were installed with the program. */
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

/* The template is a plugin called `example`, and the word stands for nothing else in it. */
static bool copy_template(const char *name, vf_error *error) {
    if (!name || !is_identifier(name))
        return vf_fail(error,
                       "give the plugin a name of lower-case letters, digits and underscores");
    g_autoptr(registry) plugins = registry_load(NULL);
    if (registry_find(plugins, name) || g_file_test(name, G_FILE_TEST_EXISTS))
        return vf_fail(error, "there is already a plugin or a file called %s", name);
    g_autofree char *home = library_folder();
    g_autofree char *recipes = recipe_folder();
    g_autofree char *folder = g_build_filename(recipes, "plugin", NULL);
    g_autoptr(GPtrArray) files = folder_list(folder, "", error);
    for (guint i = 0; files && i < files->len; i++) {
        g_autofree char *from = g_build_filename(folder, files->pdata[i], NULL);
        vf_auto(vf_file) file = vf_file_read(from, error);
        if (!file)
            return false;
        g_autoptr(GString) text = g_string_new_len(file->text.data, (gssize)file->text.size);
        g_autoptr(GString) to = g_string_new(files->pdata[i]);
        g_string_replace(text, "example", name, 0);
        g_string_replace(text, "@libdir@", home, 0);
        g_string_replace(g_string_prepend(to, "example/"), "example", name, 0);
        if (!vf_file_write(to->str, (vf_text){text->str, text->len}, error))
            return false;
    }
    return files != NULL;
}

void new_plugin(const char *name, problems *found) {
    vf_error error;
    if (copy_template(name, &error))
        message_print("Wrote %s/. Build and test it with: make -C %s check", name, name);
    else
        problems_add(found, "", "%s", error.message);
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
