#include "registry/registry.h"

#include <dlfcn.h>

#include "files/files.h"

bool is_identifier(const char *name) {
    return name && g_ascii_islower(name[0]) &&
           name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")] == '\0';
}

/* Ports and settings share one namespace with the host's own names. */
static bool claim_name(GHashTable *taken, const char *name, vf_error *error) {
    static const char *const reserved[] = {"plugin", "save", "output", "threads",
                                           "seed",   "help", NULL};
    if (!is_identifier(name) || g_strv_contains(reserved, name) ||
        !g_hash_table_add(taken, (void *)name))
        return vf_fail(error, "'%s' cannot name a port or setting: it is taken, or not lower case",
                       name);
    return true;
}

static bool check_descriptor(const vf_plugin *plugin, vf_error *error) {
    if (plugin->abi_version != VF_ABI_VERSION)
        return vf_fail(error, "it was built for plugin ABI %u and this host has %u; rebuild it",
                       plugin->abi_version, VF_ABI_VERSION);
    if (!is_identifier(plugin->name) || !plugin->summary || !plugin->run || !plugin->outputs ||
        !plugin->outputs[0].name)
        return vf_fail(error, "its descriptor needs a lower-case name, a summary, an output and a "
                              "run function");
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH_NAMED (port, plugin->inputs)
        if (!claim_name(taken, port->name, error))
            return false;
    FOR_EACH_NAMED (setting, plugin->settings) {
        if (!claim_name(taken, setting->name, error))
            return false;
        if (setting->type == VF_SETTING_CHOICE && !setting->choices)
            return vf_fail(error, "its setting '%s' has no choices", setting->name);
    }
    FOR_EACH_NAMED (port, plugin->outputs)
        if (!is_identifier(port->name) || !port->kind)
            return vf_fail(error, "its output '%s' needs a lower-case name and a kind", port->name);
    return true;
}

static bool load_file(registry *all, const char *file, vf_error *error) {
    void *handle = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (!handle)
        return vf_fail(error, "%s", dlerror());
    const vf_plugin *plugin = dlsym(handle, "vdjflow_plugin");
    if (!plugin)
        return vf_fail(error, "it does not export the symbol vdjflow_plugin");
    if (!check_descriptor(plugin, error))
        return false;
    for (guint i = 0; i < all->plugins->len; i++) {
        const registered *other = registry_at(all, i);
        if (other->plugin == plugin)
            return true; /* the same file, by another path */
        if (strcmp(other->plugin->name, plugin->name) == 0)
            return vf_fail(error, "the name '%s' is taken by %s", plugin->name, other->file);
    }
    const registered entry = {plugin, g_strdup(file)};
    g_array_append_val(all->plugins, entry);
    return true;
}

static void scan(registry *all, const char *folder) {
    vf_error error;
    g_autoptr(GPtrArray) names = folder_list(folder, ".so", &error);
    if (!names)
        g_ptr_array_add(all->failures, g_strdup_printf("plugin folder: %s", error.message));
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *file = g_build_filename(folder, names->pdata[i], NULL);
        if (!load_file(all, file, &error))
            g_ptr_array_add(all->failures,
                            g_strdup_printf("%s is not loaded: %s", file, error.message));
    }
}

const char *library_file(void) {
    static const char marker = 0;
    Dl_info library = {0};
    dladdr(&marker, &library);
    return library.dli_fname;
}

char *library_folder(void) {
    g_autofree char *file = g_canonicalize_filename(library_file(), NULL);
    return g_path_get_dirname(file);
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const registered *)a)->plugin->name, ((const registered *)b)->plugin->name);
}

registry *registry_load(const char *const *folders) {
    registry *all = g_new(registry, 1);
    all->plugins = g_array_new(FALSE, FALSE, sizeof(registered));
    all->failures = g_ptr_array_new_with_free_func(g_free);
    const char *variable = g_getenv("VDJFLOW_PLUGIN_PATH");
    g_auto(GStrv) listed = g_strsplit(variable ? variable : "", ":", -1);
    for (char **folder = listed; *folder; folder++)
        if (**folder) /* an empty entry must not mean the working directory */
            scan(all, *folder);
    for (; folders && *folders; folders++)
        scan(all, *folders);
    g_autofree char *home = library_folder();
    g_autofree char *installed = g_build_filename(home, "vdjflow-plugins", NULL);
    scan(all, installed);
    g_array_sort(all->plugins, compare_names);
    return all;
}

void registry_free(registry *all) {
    for (guint i = 0; i < all->plugins->len; i++)
        g_free(registry_at(all, i)->file);
    g_array_unref(all->plugins);
    g_ptr_array_unref(all->failures);
    g_free(all);
}

const vf_plugin *registry_find(const registry *all, const char *name) {
    for (guint i = 0; i < all->plugins->len; i++)
        if (strcmp(registry_at(all, i)->plugin->name, name) == 0)
            return registry_at(all, i)->plugin;
    return NULL;
}

const char *registry_file(const registry *all, const vf_plugin *plugin) {
    for (guint i = 0; i < all->plugins->len; i++)
        if (registry_at(all, i)->plugin == plugin)
            return registry_at(all, i)->file;
    return NULL;
}

const vf_kind *registry_kind(const registry *all, const char *kind) {
    for (guint i = 0; i < all->plugins->len; i++)
        FOR_EACH_NAMED (declared, registry_at(all, i)->plugin->kinds)
            if (strcmp(declared->name, kind) == 0)
                return declared;
    return NULL;
}

static const vf_plugin *find_handler(const registry *all, const char *kind, bool writer) {
    for (guint i = 0; kind && i < all->plugins->len; i++) {
        const vf_plugin *plugin = registry_at(all, i)->plugin;
        if ((writer ? plugin->write != NULL : plugin->loader_setting != NULL) &&
            strcmp(plugin->outputs[0].kind, kind) == 0)
            return plugin;
    }
    return NULL;
}

const vf_plugin *registry_loader(const registry *all, const char *kind) {
    return find_handler(all, kind, false);
}

const vf_plugin *registry_writer(const registry *all, const char *kind) {
    return find_handler(all, kind, true);
}
