/* Saved tables: TSV, and beside it a key file with what TSV cannot hold. doc/tables.md gives the
 * format. */
#include "cache/journal.h"
#include "files/files.h"
#include "tables/column.h"
#include "tables/table.h"

enum { FORMAT_VERSION = 1 };

static const char *const SECTION = "table";
static const char *const EMPTY_GROUP = "empty group ";
static const char *const ROLES[] = {"data", "key", "label"};

static char *meta_path(const char *path) { return g_strconcat(path, ".meta", NULL); }

void list_saved_table(const char *path, GPtrArray *files) {
    g_ptr_array_add(files, g_strdup(path));
    g_ptr_array_add(files, meta_path(path));
}

bool vf_table_is_saved(const char *path) {
    g_autofree char *meta = meta_path(path);
    return g_file_test(meta, G_FILE_TEST_IS_REGULAR);
}

static void set_list(GKeyFile *meta, const char *section, const char *key, const GPtrArray *list) {
    const char *const none[] = {NULL};
    g_key_file_set_string_list(meta, section, key,
                               list->len > 0 ? (const char *const *)list->pdata : none, list->len);
}

static GKeyFile *describe(const vf_table *schema, const char *kind, size_t rows) {
    GKeyFile *meta = g_key_file_new();
    g_key_file_set_integer(meta, SECTION, "format", FORMAT_VERSION);
    if (kind)
        g_key_file_set_string(meta, SECTION, "kind", kind);
    g_key_file_set_uint64(meta, SECTION, "rows", rows);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GPtrArray) types = g_ptr_array_new();
    g_autoptr(GPtrArray) roles = g_ptr_array_new();
    for (size_t i = 0; i < vf_table_width(schema); i++) {
        if (column_name_is_hidden(vf_table_name(schema, i)))
            continue;
        g_ptr_array_add(names, (void *)vf_table_name(schema, i));
        g_ptr_array_add(types, (void *)type_name(vf_table_column(schema, i)->type));
        g_ptr_array_add(roles, (void *)ROLES[vf_table_role(schema, i)]);
    }
    set_list(meta, SECTION, "columns", names);
    set_list(meta, SECTION, "types", types);
    set_list(meta, SECTION, "roles", roles);
    return meta;
}

static void describe_empty_group(GKeyFile *meta, size_t position, const vf_table *keys) {
    g_autofree char *section = g_strdup_printf("%s%zu", EMPTY_GROUP, position);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < vf_table_width(keys); i++) {
        GString *value = g_string_new(NULL);
        cell_format(value, vf_table_column(keys, i), 0);
        g_ptr_array_add(names, (void *)vf_table_name(keys, i));
        g_ptr_array_add(values, g_string_free(value, FALSE));
    }
    set_list(meta, section, "columns", names);
    set_list(meta, section, "values", values);
}

static bool save(GKeyFile *meta, const vf_table *schema, const vf_table *const *groups,
                 size_t count, const char *path, vf_error *error) {
    atomic_file file;
    if (!atomic_open(&file, path, error))
        return false;
    tsv_write(file.stream, schema, groups, count);
    g_autofree char *text = g_key_file_to_data(meta, NULL, NULL);
    g_autofree char *beside = meta_path(path);
    return atomic_close(&file, error) && vf_file_write(beside, vf_text_of(text), error);
}

bool table_save_as(const vf_table *table, const char *kind, const char *path, vf_error *error) {
    g_autoptr(GKeyFile) meta = describe(table, kind, vf_table_rows(table));
    return save(meta, table, &table, 1, path, error);
}

bool vf_table_save(const vf_table *table, const char *path, vf_error *error) {
    return table_save_as(table, NULL, path, error);
}

char *saved_kind(const char *path) {
    g_autofree char *beside = meta_path(path);
    g_autoptr(GKeyFile) meta = g_key_file_new();
    return g_key_file_load_from_file(meta, beside, G_KEY_FILE_NONE, NULL)
               ? g_key_file_get_string(meta, SECTION, "kind", NULL)
               : NULL;
}

bool dataset_save(const dataset *set, const vf_table *schema, const char *kind, const char *path,
                  vf_error *error) {
    g_autoptr(GKeyFile) meta = describe(schema, kind, dataset_rows(set));
    for (size_t i = 0; i < dataset_groups(set); i++)
        if (vf_table_rows(set->tables->pdata[i]) == 0)
            describe_empty_group(meta, i, set->keys->pdata[i]);
    return save(meta, schema, (const vf_table *const *)set->tables->pdata, dataset_groups(set),
                path, error);
}

/* The description as a table without rows. */
static vf_table *read_schema(GKeyFile *meta) {
    gsize counts[3] = {0};
    g_auto(GStrv) names = g_key_file_get_string_list(meta, SECTION, "columns", &counts[0], NULL);
    g_auto(GStrv) types = g_key_file_get_string_list(meta, SECTION, "types", &counts[1], NULL);
    g_auto(GStrv) roles = g_key_file_get_string_list(meta, SECTION, "roles", &counts[2], NULL);
    if (!names || counts[1] != counts[0] || counts[2] != counts[0])
        return NULL;
    vf_auto(vf_table) schema = vf_table_new();
    for (gsize i = 0; i < counts[0]; i++) {
        vf_type type = VF_INT;
        vf_role role = VF_DATA;
        while (type <= VF_TEXT_LIST && strcmp(types[i], type_name(type)) != 0)
            type++;
        while (role <= VF_LABEL && strcmp(roles[i], ROLES[role]) != 0)
            role++;
        if (type > VF_TEXT_LIST || role > VF_LABEL)
            return NULL;
        vf_table_set(schema, names[i], role, vf_column_new(type));
    }
    return g_steal_pointer(&schema);
}

/* Gives a text table the types and roles of the schema, for the columns that both have. */
static bool apply_schema(vf_table *table, const vf_table *schema, vf_error *error) {
    for (size_t i = 0; i < vf_table_width(schema); i++) {
        const char *name = vf_table_name(schema, i);
        if (!vf_table_find(table, name))
            continue;
        vf_column *typed = vf_table_require(table, name, vf_table_column(schema, i)->type, error);
        if (!typed)
            return false;
        vf_table_set(table, name, vf_table_role(schema, i), typed);
    }
    return true;
}

static vf_table *load(const char *path, GKeyFile *meta, vf_error *error) {
    g_autofree char *beside = meta_path(path);
    g_autoptr(GError) cause = NULL;
    journal_note(beside);
    if (!g_key_file_load_from_file(meta, beside, G_KEY_FILE_NONE, &cause)) {
        vf_error_set(error, "%s: %s", beside, cause->message);
        return NULL;
    }
    const int format = g_key_file_get_integer(meta, SECTION, "format", NULL);
    vf_auto(vf_table) schema = format == FORMAT_VERSION ? read_schema(meta) : NULL;
    if (!schema) {
        vf_error_set(error, "%s: %s", beside,
                     format > FORMAT_VERSION ? "a newer vdjflow wrote this table"
                                             : "this is not a whole description of a table");
        return NULL;
    }
    vf_auto(vf_file) file = vf_file_read(path, error);
    vf_auto(vf_table) table = file ? file_exact_table(file, error) : NULL;
    if (!table)
        return NULL;
    const uint64_t rows = g_key_file_get_uint64(meta, SECTION, "rows", NULL);
    if (vf_table_rows(table) != rows) {
        vf_error_set(error,
                     "%s has %zu rows, but was saved with %" G_GUINT64_FORMAT "; if you edited "
                     "it, correct `rows` in %s",
                     path, vf_table_rows(table), rows, beside);
        return NULL;
    }
    return apply_schema(table, schema, error) ? g_steal_pointer(&table) : NULL;
}

vf_table *vf_table_load(const char *path, vf_error *error) {
    g_autoptr(GKeyFile) meta = g_key_file_new();
    return load(path, meta, error);
}

static bool add_empty_group(dataset *set, GKeyFile *meta, const char *section,
                            const vf_table *table, vf_error *error) {
    g_auto(GStrv) names = g_key_file_get_string_list(meta, section, "columns", NULL, NULL);
    g_auto(GStrv) values = g_key_file_get_string_list(meta, section, "values", NULL, NULL);
    vf_auto(vf_table) keys = vf_table_new();
    for (size_t i = 0; names && values && names[i] && values[i]; i++)
        vf_add_string(vf_table_add(keys, names[i], VF_TEXT), values[i]);
    vf_auto(vf_table) empty = vf_table_take(table, NULL, 0);
    return apply_schema(keys, table, error) && dataset_add(set, keys, empty, error);
}

dataset *dataset_load(const char *path, char **kind, vf_error *error) {
    g_autoptr(GKeyFile) meta = g_key_file_new();
    vf_auto(vf_table) table = load(path, meta, error);
    vf_auto(vf_table) no_keys = vf_table_new();
    g_autoptr(dataset) filled = dataset_new();
    if (!table || !dataset_add(filled, no_keys, table, error))
        return NULL;
    dataset_settle(filled);
    /* Empty groups go back to their places among the others. */
    g_autoptr(dataset) set = dataset_new();
    for (size_t position = 0, next = 0;; position++) {
        g_autofree char *section = g_strdup_printf("%s%zu", EMPTY_GROUP, position);
        if (g_key_file_has_group(meta, section)) {
            if (!add_empty_group(set, meta, section, table, error))
                return NULL;
        } else if (next == dataset_groups(filled)) {
            break;
        } else if (!dataset_add(set, filled->keys->pdata[next], filled->tables->pdata[next],
                                error)) {
            return NULL;
        } else {
            next++;
        }
    }
    dataset_settle(set);
    *kind = g_key_file_get_string(meta, SECTION, "kind", NULL);
    return g_steal_pointer(&set);
}
