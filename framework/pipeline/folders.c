/* Tables that a plugin writes as a folder per group. The groups are written to a staging folder
 * and then moved into place. An index lists the groups' files, for the kind's loader. */
#include <errno.h>
#include <xxhash.h>

#include "files/files.h"
#include "parallel/pool.h"
#include "pipeline/run.h"
#include "tables/column.h"
#include "tables/table.h"

enum { LONGEST_FOLDER_NAME = 200 };

static void append_escaped(GString *name, const GString *value, bool keep_underscores) {
    for (size_t i = 0; i < value->len; i++) {
        const char c = value->str[i];
        if (g_ascii_isalnum(c) || (uint8_t)c >= 0x80 || (c == '_' && keep_underscores) ||
            ((c == '.' || c == '-') && name->len > 0))
            g_string_append_c(name, c);
        else
            g_string_append_printf(name, "%%%02X", c);
    }
}

char *group_file_name(const vf_table *keys) {
    GString *name = g_string_new(NULL);
    size_t count = 0;
    for (size_t i = 0; i < vf_table_width(keys); i++) {
        if (vf_table_role(keys, i) != VF_KEY)
            continue;
        g_autoptr(GString) value = g_string_new(NULL);
        cell_format(value, vf_table_column(keys, i), 0);
        if (count++ > 0)
            g_string_append_c(name, '_');
        append_escaped(name, value, count == 1);
    }
    if (name->len > LONGEST_FOLDER_NAME || g_str_has_prefix(name->str, VF_FOLDER_INDEX) ||
        (name->len == 0 && count > 0)) {
        const guint64 hash = XXH64(name->str, name->len, 0);
        const char *cut = name->str + MIN(name->len, LONGEST_FOLDER_NAME);
        g_utf8_validate_len(name->str, (gsize)(cut - name->str), &cut);
        g_string_truncate(name, (gsize)(cut - name->str));
        g_string_append_printf(name, "~%016" G_GINT64_MODIFIER "x", hash);
    }
    return g_string_free(name, FALSE);
}

/* Adds the files below root/relative, as paths from the root. */
static void list_files(const char *root, const char *relative, GPtrArray *files) {
    g_autofree char *folder = g_build_filename(root, relative, NULL);
    vf_error ignored;
    g_autoptr(GPtrArray) names = folder_list(folder, "", &ignored);
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *inner = g_build_filename(relative, names->pdata[i], NULL);
        g_autofree char *path = g_build_filename(root, inner, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_DIR))
            list_files(root, inner, files);
        else
            g_ptr_array_add(files, g_steal_pointer(&inner));
    }
}

typedef struct {
    const dataset *set;
    const vf_plugin *writer;
    const char *staging;
    vf_error **errors;
} staging_work;

static void stage_group(void *context, vf_item item) {
    const staging_work *work = context;
    g_autofree char *name = group_file_name(work->set->keys->pdata[item.index]);
    g_autofree char *folder = g_build_filename(work->staging, name, NULL);
    vf_error error;
    if (!folder_make(folder, &error) ||
        !work->writer->write(work->set->tables->pdata[item.index], folder, &error))
        work->errors[item.index] = g_memdup2(&error, sizeof error);
}

static bool stage(const dataset *set, const vf_plugin *writer, const char *staging,
                  vf_error *error) {
    g_autoptr(GPtrArray) errors = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(errors, (gint)dataset_groups(set));
    pool_for(errors->len, stage_group,
             &(staging_work){set, writer, staging, (vf_error **)errors->pdata});
    for (guint i = 0; i < errors->len; i++)
        if (errors->pdata[i])
            return vf_fail(error, "%s", ((const vf_error *)errors->pdata[i])->message);
    return true;
}

static bool move_group(const char *staging, const char *name, const char *folder, vf_table *index,
                       GPtrArray *written, vf_error *error) {
    g_autofree char *root = g_build_filename(staging, name, NULL);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    list_files(root, "", files);
    vf_column *folders = vf_table_add(index, "folder", VF_TEXT);
    vf_column *names = vf_table_add(index, "file", VF_TEXT);
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *from = g_build_filename(root, files->pdata[i], NULL);
        char *to = g_build_filename(folder, name, files->pdata[i], NULL);
        g_ptr_array_add(written, to);
        if (!file_move(from, to, error))
            return false;
        vf_add_string(folders, name);
        vf_add_string(names, files->pdata[i]);
    }
    return true;
}

static bool commit(const dataset *set, const char *kind, const char *staging, const char *folder,
                   GPtrArray *written, vf_error *error) {
    g_autoptr(GPtrArray) parts = table_array_new();
    for (size_t i = 0; i < dataset_groups(set); i++) {
        g_autofree char *name = group_file_name(set->keys->pdata[i]);
        g_ptr_array_add(parts, vf_table_new());
        if (!move_group(staging, name, folder, parts->pdata[i], written, error))
            return false;
    }
    vf_auto(vf_table) index = vf_table_concat((const vf_table *const *)parts->pdata, parts->len);
    g_autofree char *index_path = g_build_filename(folder, VF_FOLDER_INDEX, NULL);
    list_saved_table(index_path, written);
    return table_save_as(index, kind, index_path, error);
}

bool folders_write(const dataset *set, const vf_plugin *writer, const char *folder,
                   GPtrArray *written, vf_error *error) {
    g_autofree char *parent = g_path_get_dirname(folder);
    g_autofree char *staging = g_build_filename(parent, ".vdjflow-XXXXXX", NULL);
    if (!g_mkdtemp(staging))
        return vf_fail(error, "cannot write in %s: %s", parent, g_strerror(errno));
    const bool ok = stage(set, writer, staging, error) &&
                    commit(set, writer->outputs[0].kind, staging, folder, written, error);
    tree_remove(staging);
    return ok;
}
