/* Matches key groups across a step's ports: a join on the keys that they share. */
#include "pipeline/call.h"

static void clear_assignment(void *item) {
    assignment *gone = item;
    vf_table_unref(gone->keys);
    g_free(gone->groups);
}

static GArray *assignments_new(void) {
    GArray *all = g_array_new(FALSE, FALSE, sizeof(assignment));
    g_array_set_clear_func(all, clear_assignment);
    return all;
}

static assignment extended(const assignment *so_far, const step *one, size_t port, size_t group,
                           const vf_table *keys) {
    assignment next = {vf_table_copy(so_far->keys),
                       g_memdup2(so_far->groups, one->input_count * sizeof(size_t))};
    next.groups[port] = group;
    const vf_input_port *declared = &one->plugin->inputs[port];
    for (size_t i = 0; i < vf_table_width(keys); i++) {
        g_autofree char *name = declared->mode == VF_CROSSED
                                    ? g_strconcat(declared->name, "_", vf_table_name(keys, i), NULL)
                                    : g_strdup(vf_table_name(keys, i));
        if (!vf_table_find(next.keys, name))
            vf_table_set(next.keys, name, vf_table_role(keys, i),
                         vf_column_ref(vf_table_column(keys, i)));
    }
    return next;
}

/* From the values of the keys that a set shares with `names` to the groups that have them. */
static GHashTable *index_groups(const dataset *set, const vf_table *names) {
    GHashTable *index =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    for (size_t group = 0; group < dataset_groups(set); group++) {
        g_autofree char *identity = keys_identity(set->keys->pdata[group], names);
        GArray *groups = g_hash_table_lookup(index, identity);
        if (!groups) {
            groups = g_array_new(FALSE, FALSE, sizeof(size_t));
            g_hash_table_insert(index, g_steal_pointer(&identity), groups);
        }
        g_array_append_val(groups, group);
    }
    return index;
}

/* The key columns that both tables have, in the order of the first. */
static vf_table *shared_keys(const vf_table *a, const vf_table *b) {
    vf_table *shared = vf_table_new();
    for (size_t i = 0; i < vf_table_width(a); i++)
        for (size_t k = 0; k < vf_table_width(b); k++)
            if (vf_table_role(a, i) == VF_KEY && vf_table_role(b, k) == VF_KEY &&
                strcmp(vf_table_name(a, i), vf_table_name(b, k)) == 0)
                vf_table_set(shared, vf_table_name(a, i), VF_KEY, vf_column_new(VF_TEXT));
    return shared;
}

static GArray *join(const GArray *so_far, const step *one, size_t port, const dataset *set,
                    vf_error *error) {
    g_autoptr(GArray) joined = assignments_new();
    if (so_far->len == 0)
        return g_steal_pointer(&joined);
    const vf_table *first = g_array_index(so_far, assignment, 0).keys;
    vf_auto(vf_table) shared =
        one->plugin->inputs[port].mode == VF_CROSSED || dataset_groups(set) == 0
            ? vf_table_new()
            : shared_keys(first, set->keys->pdata[0]);
    g_autoptr(GHashTable) index = index_groups(set, shared);
    for (guint i = 0; i < so_far->len; i++) {
        const assignment *partial = &g_array_index(so_far, assignment, i);
        g_autofree char *identity = keys_identity(partial->keys, shared);
        const GArray *groups = g_hash_table_lookup(index, identity);
        if (!groups) {
            char name[256];
            vf_table_describe(partial->keys, 0, name, sizeof name);
            vf_error_set(error, "the input '%s' has nothing%s%s", one->plugin->inputs[port].name,
                         *name ? " for " : " in it", name);
            return NULL;
        }
        for (guint k = 0; k < groups->len; k++) {
            const size_t group = g_array_index(groups, size_t, k);
            const assignment next = extended(partial, one, port, group, set->keys->pdata[group]);
            g_array_append_val(joined, next);
        }
    }
    return g_steal_pointer(&joined);
}

GArray *assign_groups(const step *one, const port_table *ports, vf_error *error) {
    GArray *all = assignments_new();
    const assignment start = {vf_table_new(), g_new0(size_t, one->input_count)};
    g_array_append_val(all, start);
    for (size_t port = 0; all && port < one->input_count; port++) {
        if (!ports[port].data || !port_is_grouped(&one->plugin->inputs[port]))
            continue;
        g_autoptr(GArray) so_far = all;
        all = join(so_far, one, port, ports[port].data, error);
    }
    return all;
}
