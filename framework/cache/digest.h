/* 128-bit hashes of text, tables and files. */
#ifndef VF_CACHE_DIGEST_H
#define VF_CACHE_DIGEST_H

#include <glib.h>
#include <vdjflow/table.h>

typedef struct {
    char hex[33];
} digest;

digest digest_bytes(const void *data, size_t size);

static inline digest digest_string(const GString *text) {
    return digest_bytes(text->str, text->len);
}

/* Depends on names, roles, types and cells, and not on how the columns are laid out. */
digest digest_table(const vf_table *table);

/* A file's content, or the names, sizes and times of what a folder holds. Empty for what cannot be
 * read twice, such as a pipe. */
digest digest_path(const char *path);

/* A file's size and time of change, or "" when it does not exist. */
char *file_stamp(const char *path);

#endif
