/* What the framework does with files beyond the public API. */
#ifndef VF_FILES_FILES_H
#define VF_FILES_FILES_H

#include <glib.h>
#include <stdio.h>
#include <vdjflow/files.h>

#include "tables/dataset.h"

struct vf_file {
    char *name;
    GBytes *owner;
    vf_text text;
};

/* The text of a file, decompressed and checked. "-" reads the process's standard input. */
GBytes *file_read_bytes(const char *path, vf_error *error);
/* Sets what vf_file_read("-") gives. NULL forgets it. */
void file_set_stdin(GBytes *bytes);

/* How many bytes are in a range, both ends included. */
size_t count_bytes(vf_text text, uint8_t lowest, uint8_t highest);
/* Parses our own TSV, in which no row is skipped and no cell trimmed. */
vf_table *file_exact_table(const vf_file *file, vf_error *error);

bool folder_make(const char *path, vf_error *error);
/* "-" stays as it is. */
char *absolute_path(const char *path);
/* Makes the new folder if need be. */
bool file_move(const char *from, const char *to, vf_error *error);
/* Removes a file, and the folders that this leaves empty below the root. */
void file_remove(const char *root, const char *relative);
/* Removes a file or a whole folder, without following links. */
void tree_remove(const char *path);
void strings_sort(GPtrArray *strings);
/* The sorted names in a folder that end in `suffix`. */
GPtrArray *folder_list(const char *path, const char *suffix, vf_error *error);

/* A file that appears under its name only once it is whole. */
typedef struct {
    char *path, *temporary;
    FILE *stream;
} atomic_file;

bool atomic_open(atomic_file *file, const char *path, vf_error *error);
/* Renames the file into place, or removes it if any write failed. */
bool atomic_close(atomic_file *file, vf_error *error);

/* Writes the groups as one TSV table with the columns of `schema`. The caller checks ferror(). */
void tsv_write(FILE *stream, const vf_table *schema, const vf_table *const *groups, size_t count);
bool needs_guard(vf_text text);
/* Takes off the apostrophe that tsv_write() puts before what a spreadsheet would evaluate. */
static inline vf_text tsv_unguard(vf_text cell) {
    const bool guarded = cell.size > 0 && cell.data[0] == '\'' && needs_guard(cell);
    return guarded ? (vf_text){cell.data + 1, cell.size - 1} : cell;
}

/* `schema` has the columns to write when the set has no groups. */
bool dataset_save(const dataset *set, const vf_table *schema, const char *kind, const char *path,
                  vf_error *error);
/* As vf_table_save(), and records a kind. */
bool table_save_as(const vf_table *table, const char *kind, const char *path, vf_error *error);
/* The kind that a saved table records, or NULL. */
char *saved_kind(const char *path);
/* Adds the paths of the two files of a saved table. */
void list_saved_table(const char *path, GPtrArray *files);
/* Sets *kind to the kind that the file records, or NULL. */
dataset *dataset_load(const char *path, char **kind, vf_error *error);

#endif
