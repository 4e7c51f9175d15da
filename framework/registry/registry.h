/* Finds and loads plugins. They are never unloaded: that crashes any that started OpenMP threads.
 */
#ifndef VF_REGISTRY_REGISTRY_H
#define VF_REGISTRY_REGISTRY_H

#include <glib.h>
#include <vdjflow/plugin.h>

typedef struct {
    const vf_plugin *plugin;
    char *file;
} registered;

typedef struct {
    GArray *plugins;     /* registered, sorted by name */
    GPtrArray *failures; /* a message for each file that was passed over */
} registry;

/* Scans VDJFLOW_PLUGIN_PATH, then `folders` (NULL-terminated, or NULL), then the install folder. */
registry *registry_load(const char *const *folders);
void registry_free(registry *all);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(registry, registry_free)

static inline const registered *registry_at(const registry *all, size_t index) {
    return &g_array_index(all->plugins, registered, index);
}

/* Whether it may name a plugin, a port or a setting. */
bool is_identifier(const char *name);

/* Each gives NULL when there is none. */
const vf_plugin *registry_find(const registry *all, const char *name);
const char *registry_file(const registry *all, const vf_plugin *plugin);
const vf_kind *registry_kind(const registry *all, const char *kind);
const vf_plugin *registry_loader(const registry *all, const char *kind);
const vf_plugin *registry_writer(const registry *all, const char *kind);

/* The folder that holds libvdjflow. Plugins and recipes are found from there, so an installation
 * can be moved. */
char *library_folder(void);
const char *library_file(void);

/* Loops over a descriptor's array, which may be NULL. */
#define FOR_EACH_NAMED(item, array)                                                                \
    for (__typeof__((array)[0]) *(item) = (array); (item) && (item)->name; (item)++)

#endif
