#include "tables/dataset.h"

#include "tables/column.h"
#include "tables/joiner.h"
#include "tables/table.h"

dataset *dataset_new(void) {
    dataset *set = g_new(dataset, 1);
    set->keys = table_array_new();
    set->tables = table_array_new();
    set->places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    set->growing = g_hash_table_new(NULL, NULL);
    return set;
}

void dataset_settle(dataset *set) {
    GHashTableIter at;
    g_hash_table_iter_init(&at, set->growing);
    for (void *place, *parts; g_hash_table_iter_next(&at, &place, &parts);
         g_hash_table_iter_remove(&at)) {
        vf_table_unref(set->tables->pdata[GPOINTER_TO_SIZE(place)]);
        set->tables->pdata[GPOINTER_TO_SIZE(place)] = joiner_finish(parts);
    }
}

void dataset_free(dataset *set) {
    if (!set)
        return;
    dataset_settle(set);
    g_hash_table_unref(set->growing);
    g_ptr_array_unref(set->keys);
    g_ptr_array_unref(set->tables);
    g_hash_table_unref(set->places);
    g_free(set);
}

size_t dataset_rows(const dataset *set) {
    size_t rows = 0;
    for (size_t i = 0; i < dataset_groups(set); i++)
        rows += vf_table_rows(set->tables->pdata[i]);
    return rows;
}

static const vf_column *find_key(const vf_table *table, const char *name) {
    for (size_t i = 0; i < vf_table_width(table); i++)
        if (vf_table_role(table, i) == VF_KEY && strcmp(vf_table_name(table, i), name) == 0)
            return vf_table_column(table, i);
    return NULL;
}

char *keys_identity(const vf_table *keys, const vf_table *names) {
    GString *identity = g_string_new(NULL);
    for (size_t i = 0; i < vf_table_width(names); i++) {
        const char *name = vf_table_name(names, i);
        const vf_column *key = vf_table_role(names, i) == VF_KEY ? find_key(keys, name) : NULL;
        if (!key)
            continue;
        const size_t start = identity->len;
        cell_format(identity, key, 0);
        g_string_append_printf(identity, ":%zu:%s;", identity->len - start, name);
    }
    return g_string_free(identity, FALSE);
}

static bool keys_within(const vf_table *a, const vf_table *b) {
    for (size_t i = 0; i < vf_table_width(a); i++)
        if (vf_table_role(a, i) == VF_KEY && !find_key(b, vf_table_name(a, i)))
            return false;
    return true;
}

static bool add_group(dataset *set, const vf_table *keys, const vf_table *rows, vf_error *error) {
    const vf_table *first = dataset_groups(set) > 0 ? set->keys->pdata[0] : keys;
    if (!keys_within(first, keys) || !keys_within(keys, first))
        return vf_fail(error, "its groups have different key columns");
    g_autofree char *identity = keys_identity(keys, first);
    const size_t place = GPOINTER_TO_SIZE(g_hash_table_lookup(set->places, identity));
    if (place > 0) {
        joiner *parts = g_hash_table_lookup(set->growing, GSIZE_TO_POINTER(place - 1));
        if (!parts) {
            joiner_add(parts = joiner_new(0), set->tables->pdata[place - 1]);
            g_hash_table_insert(set->growing, GSIZE_TO_POINTER(place - 1), parts);
        }
        joiner_add(parts, rows);
        return true;
    }
    g_ptr_array_add(set->keys, vf_table_ref(keys));
    g_ptr_array_add(set->tables, vf_table_ref(rows));
    g_hash_table_insert(set->places, g_steal_pointer(&identity),
                        GSIZE_TO_POINTER(dataset_groups(set)));
    return true;
}

/* Adds rows that agree in their own keys, with the group's columns in front of the data. */
static bool add_part(dataset *set, const vf_table *context, const vf_table *part, vf_error *error) {
    const size_t rows = vf_table_rows(part);
    vf_auto(vf_table) own = rows > 0 ? table_group_keys(part, 0) : vf_table_new();
    vf_auto(vf_table) keys = vf_table_new();
    vf_auto(vf_table) full = vf_table_new();
    const vf_table *sources[] = {context, own};
    for (vf_role role = VF_KEY; role <= VF_LABEL; role++) {
        for (size_t s = 0; s < G_N_ELEMENTS(sources); s++) {
            for (size_t i = 0; i < vf_table_width(sources[s]); i++) {
                const char *name = vf_table_name(sources[s], i);
                const vf_column *value = vf_table_column(sources[s], i);
                if (vf_table_role(sources[s], i) != role ||
                    (role == VF_LABEL && find_key(keys, name)))
                    continue;
                vf_table_set(keys, name, role, vf_column_ref(value));
                vf_table_set(full, name, role, vf_column_repeat(value, 0, rows));
            }
        }
    }
    for (size_t i = 0; i < vf_table_width(part); i++) {
        const char *name = vf_table_name(part, i);
        if (vf_table_role(part, i) != VF_DATA)
            continue;
        if (find_key(keys, name))
            return vf_fail(error, "its column '%s' has the name of a key", name);
        vf_table_remove(keys, name);
        vf_table_set(full, name, VF_DATA, vf_column_ref(vf_table_column(part, i)));
    }
    return add_group(set, keys, full, error);
}

static bool add_split(dataset *set, const vf_table *context, const vf_table *table,
                      const GPtrArray *keys, vf_error *error) {
    const size_t rows = vf_table_rows(table);
    g_autofree uint32_t *groups = g_new(uint32_t, rows);
    const size_t count =
        vf_number_distinct((const vf_column *const *)keys->pdata, keys->len, groups);
    g_autofree size_t *ends = g_new0(size_t, count + 1);
    for (size_t row = 0; row < rows; row++)
        ends[groups[row] + 1]++;
    for (size_t group = 1; group < count; group++)
        ends[group] += ends[group - 1];
    g_autofree uint32_t *order = g_new(uint32_t, rows);
    for (size_t row = 0; row < rows; row++)
        order[ends[groups[row]]++] = (uint32_t)row;
    for (size_t group = 0, begin = 0; group < count; begin = ends[group++]) {
        vf_auto(vf_table) part = vf_table_take(table, order + begin, ends[group] - begin);
        if (!add_part(set, context, part, error))
            return false;
    }
    return true;
}

bool dataset_add(dataset *set, const vf_table *context, const vf_table *table, vf_error *error) {
    const size_t rows = vf_table_rows(table);
    if (rows > VF_MAX_ROWS)
        return vf_fail(error, "it has %zu rows; the limit is %u", rows, VF_MAX_ROWS);
    g_autoptr(GPtrArray) varying = g_ptr_array_new();
    for (size_t i = 0; i < vf_table_width(table); i++) {
        const vf_column *column = vf_table_column(table, i);
        if (column->rows != rows)
            return vf_fail(error, "its column '%s' has %zu rows, and its first column %zu",
                           vf_table_name(table, i), column->rows, rows);
        if (vf_table_role(table, i) != VF_KEY)
            continue;
        if (rows == 0 && !find_key(context, vf_table_name(table, i)))
            return true; /* no row, so no value for the new key, and no group */
        if (!column_has_one_value(column))
            g_ptr_array_add(varying, (void *)column);
    }
    return varying->len > 0 ? add_split(set, context, table, varying, error)
                            : add_part(set, context, table, error);
}

bool dataset_merge(dataset *set, const dataset *other, vf_error *error) {
    for (size_t i = 0; i < dataset_groups(other); i++) {
        const size_t before = dataset_groups(set);
        char group[256];
        if (!add_group(set, other->keys->pdata[i], other->tables->pdata[i], error))
            return false;
        if (dataset_groups(set) == before)
            return vf_fail(error, "two of its tables have the same keys (%s)",
                           vf_table_describe(other->keys->pdata[i], 0, group, sizeof group));
    }
    return true;
}
