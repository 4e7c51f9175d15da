#include "io/read/samples.h"

#include <vdjflow/files.h>

#include "lib/columns.h"

static const char *const SHEET_COLUMNS[] = {"sample_id", "filename", "subject_id", "pair_id",
                                            "batch",     "cohort",   NULL};

static void free_sample(void *item) {
    sample *gone = item;
    g_free(gone->path);
    vf_table_unref(gone->keys);
    g_free(gone);
}

typedef struct {
    GPtrArray *samples;
    GHashTable *places; /* where each sample_id was first given */
    GString *faults;
} roster;

static roster roster_start(void) {
    return (roster){g_ptr_array_new_with_free_func(free_sample),
                    g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                    g_string_new(NULL)};
}

static GPtrArray *roster_finish(roster *list, vf_error *error) {
    if (list->faults->len > 0) {
        vf_error_set(error, "%s", list->faults->str + 1);
        g_clear_pointer(&list->samples, g_ptr_array_unref);
    }
    g_hash_table_unref(list->places);
    g_string_free(list->faults, TRUE);
    return list->samples;
}

static sample *roster_add(roster *list, vf_text id, const char *path, const char *place) {
    g_autofree char *name = g_strndup(id.data, id.size);
    const char *earlier = g_hash_table_lookup(list->places, name);
    if (earlier)
        g_string_append_printf(list->faults, "\n%s: the sample_id '%s' is also that of %s", place,
                               name, earlier);
    else
        g_hash_table_insert(list->places, g_steal_pointer(&name), g_strdup(place));
    vf_column *key = vf_column_new(VF_TEXT);
    vf_add_text(key, id);
    sample *added = g_new(sample, 1);
    *added = (sample){g_strdup(path), vf_table_new(), false};
    vf_table_set(added->keys, "sample_id", VF_KEY, key);
    g_ptr_array_add(list->samples, added);
    return added;
}

/* The file's name less .gz and the extension before it. */
static char *name_of_file(const char *path) {
    char *name = strcmp(path, "-") == 0 ? g_strdup("stdin") : g_path_get_basename(path);
    for (bool compressed = true; compressed;) {
        char *dot = strrchr(name, '.');
        if (!dot || dot == name || !g_ascii_isalpha(dot[1]))
            break;
        compressed = g_ascii_strcasecmp(dot, ".gz") == 0;
        *dot = '\0';
    }
    char *valid = g_utf8_make_valid(name, -1);
    g_free(name);
    return valid;
}

GPtrArray *samples_from_files(const GPtrArray *paths, vf_error *error) {
    roster list = roster_start();
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *name = name_of_file(paths->pdata[i]);
        roster_add(&list, vf_text_of(name), paths->pdata[i], paths->pdata[i]);
    }
    return roster_finish(&list, error);
}

static void add_labels(sample *owner, const vf_table *sheet, size_t row) {
    for (size_t i = 0; i < vf_table_width(sheet); i++) {
        const char *name = vf_table_name(sheet, i);
        if (name[0] == '.' || strcmp(name, "sample_id") == 0 || strcmp(name, "filename") == 0)
            continue;
        vf_table_set(owner->keys, name, VF_LABEL,
                     vf_column_repeat(vf_table_column(sheet, i), row, 1));
    }
}

static void add_sheet_row(roster *list, const vf_table *sheet, size_t row, const char *folder) {
    char place[1024];
    vf_table_locate(sheet, row, place, sizeof place);
    const vf_text id = text_cell(text_column(sheet, "sample_id"), row);
    const vf_text cell = text_cell(text_column(sheet, "filename"), row);
    if (id.size == 0 || cell.size == 0) {
        g_string_append_printf(list->faults, "\n%s: the row has no %s", place,
                               id.size == 0 ? "sample_id" : "filename");
        return;
    }
    g_autofree char *name = g_strndup(cell.data, cell.size);
    g_autofree char *path =
        g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        g_string_append_printf(list->faults, "\n%s: there is no file %s", place, path);
    sample *added = roster_add(list, id, path, place);
    added->listed = true;
    add_labels(added, sheet, row);
}

GPtrArray *samples_from_sheet(const char *path, vf_error *error) {
    vf_auto(vf_file) file = vf_file_read(path, error);
    vf_auto(vf_table) sheet = file ? vf_file_table(file, SHEET_COLUMNS, error) : NULL;
    if (!sheet)
        return NULL;
    if (!vf_table_find(sheet, "sample_id") || !vf_table_find(sheet, "filename") ||
        vf_table_rows(sheet) == 0) {
        vf_error_set(error,
                     "%s:1: a sample sheet needs the columns sample_id and filename, and a "
                     "row per sample",
                     path);
        return NULL;
    }
    g_autofree char *folder = g_path_get_dirname(path);
    roster list = roster_start();
    for (size_t row = 0; row < vf_table_rows(sheet); row++)
        add_sheet_row(&list, sheet, row, folder);
    return roster_finish(&list, error);
}

static bool varies(const vf_column *ids) {
    for (size_t row = 1; ids && row < vf_column_rows(ids); row++)
        if (!vf_text_equal(vf_get_text(ids, row), vf_get_text(ids, 0)))
            return true;
    return false;
}

void sample_mark(const sample *owner, vf_table *reads) {
    const vf_column *ids = text_column(reads, "sample_id");
    if (!owner->listed && varies(ids)) {
        vf_table_set(reads, "sample_id", VF_KEY, vf_column_ref(ids));
        return;
    }
    for (size_t i = 0; i < vf_table_width(owner->keys); i++) {
        const char *name = vf_table_name(owner->keys, i);
        const vf_column *own = vf_table_find(reads, name);
        g_autofree char *aside = g_strconcat("file_", name, NULL);
        if (own)
            vf_table_set(reads, aside, VF_DATA, vf_column_ref(own));
    }
    vf_table_set_group(reads, owner->keys, 0);
}
