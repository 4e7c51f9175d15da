/* Folders, and files that appear in them whole or not at all. */
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glib/gstdio.h>

#include "files/files.h"

bool folder_make(const char *path, vf_error *error) {
    return g_mkdir_with_parents(path, 0777) == 0 ||
           vf_fail(error, "cannot make the folder %s: %s", path, g_strerror(errno));
}

static int compare_strings(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void strings_sort(GPtrArray *strings) { g_ptr_array_sort(strings, compare_strings); }

char *absolute_path(const char *path) {
    if (strcmp(path, "-") == 0)
        return g_strdup(path);
    g_autofree char *real = realpath(path, NULL);
    return g_canonicalize_filename(real ? real : path, NULL);
}

bool file_move(const char *from, const char *to, vf_error *error) {
    g_autofree char *parent = g_path_get_dirname(to);
    return folder_make(parent, error) &&
           (g_rename(from, to) == 0 ||
            vf_fail(error, "cannot write %s: %s", to, g_strerror(errno)));
}

void file_remove(const char *root, const char *relative) {
    g_autofree char *path = g_strconcat(root, "/", relative, NULL);
    g_unlink(path);
    for (char *slash; (slash = strrchr(path + strlen(root) + 1, '/'));) {
        *slash = '\0';
        g_rmdir(path);
    }
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

void tree_remove(const char *path) { nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS); }

GPtrArray *folder_list(const char *path, const char *suffix, vf_error *error) {
    g_autoptr(GError) cause = NULL;
    g_autoptr(GDir) listing = g_dir_open(path, 0, &cause);
    if (!listing) {
        vf_error_set(error, "%s", cause->message);
        return NULL;
    }
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(listing));)
        if (g_str_has_suffix(name, suffix))
            g_ptr_array_add(names, g_strdup(name));
    strings_sort(names);
    return names;
}

bool atomic_open(atomic_file *file, const char *path, vf_error *error) {
    g_autofree char *folder = g_path_get_dirname(path);
    if (!folder_make(folder, error))
        return false;
    g_autofree char *temporary = g_build_filename(folder, ".vdjflow-XXXXXX", NULL);
    const int descriptor = g_mkstemp_full(temporary, O_WRONLY, 0666);
    FILE *stream = descriptor >= 0 ? fdopen(descriptor, "w") : NULL;
    if (!stream)
        return vf_fail(error, "cannot write %s: %s", path, g_strerror(errno));
    *file = (atomic_file){g_strdup(path), g_steal_pointer(&temporary), stream};
    return true;
}

bool atomic_close(atomic_file *file, vf_error *error) {
    const bool written = fflush(file->stream) == 0 && !ferror(file->stream);
    const bool ok =
        fclose(file->stream) == 0 && written && rename(file->temporary, file->path) == 0;
    if (!ok) {
        vf_error_set(error, "cannot write %s: %s", file->path, g_strerror(errno));
        g_unlink(file->temporary);
    }
    g_free(file->path);
    g_free(file->temporary);
    return ok;
}

bool vf_file_write(const char *path, vf_text content, vf_error *error) {
    atomic_file file;
    if (!atomic_open(&file, path, error))
        return false;
    fwrite(content.data, 1, content.size, file.stream);
    return atomic_close(&file, error);
}
