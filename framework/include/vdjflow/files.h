/* Text files and delimited tables. Every error names the file, and the line if there is one. */
#ifndef VDJFLOW_FILES_H
#define VDJFLOW_FILES_H

#include <vdjflow/table.h>

#define VF_MAX_LINE_BYTES (64u << 20)
#define VF_MAX_COLUMNS 10000u

typedef struct vf_file vf_file;

/* Reads a whole UTF-8 file, plain or gzip. "-" is standard input, if a setting named it. */
VF_API vf_file *vf_file_read(const char *path, vf_error *error);
VF_API void vf_file_free(vf_file *file);
static inline void vf_file_cleanup(vf_file **file) { vf_file_free(*file); }

/* The name to use in messages. */
VF_API const char *vf_file_name(const vf_file *file);
/* Keeps the file's text alive for vf_add_view(). */
VF_API void vf_column_share_file(vf_column *column, const vf_file *file);

typedef struct {
    vf_text rest;
    vf_text line;  /* without its line ending */
    size_t number; /* of `line`, from 1 */
} vf_lines;

/* for (vf_lines at = vf_file_lines(file); vf_next_line(&at);) ... */
VF_API vf_lines vf_file_lines(const vf_file *file);
VF_API bool vf_next_line(vf_lines *lines);
/* At least as many as are still to come, for vf_column_reserve(). */
VF_API size_t vf_lines_left(const vf_lines *lines);

/* Whether one of the first 100 lines, split at tabs, commas or semicolons, holds one of these
 * NULL-terminated column names. Case, and spaces for underscores, are ignored. */
VF_API bool vf_file_has_header(const vf_file *file, const char *const *names);

/* Parses delimited text into text columns, with `.file` and `.line` for vf_table_locate(). The
 * header is the line that vf_file_has_header() finds, and those names get the spelling given here;
 * with NULL it is the first line. Blank rows are skipped, and unquoted cells are trimmed. */
VF_API vf_table *vf_file_table(const vf_file *file, const char *const *names, vf_error *error);

/* Adds `.file`, and takes over `lines` as `.line`, in a table parsed some other way. */
VF_API void vf_table_set_origin(vf_table *table, const vf_file *file, vf_column *lines);

/* Writes a file through a temporary one and a rename, making its folder if need be. */
VF_API bool vf_file_write(const char *path, vf_text content, vf_error *error);

/* Writes PATH as TSV, and PATH.meta with the format version and the columns' types and roles. */
VF_API bool vf_table_save(const vf_table *table, const char *path, vf_error *error);
/* Whether PATH.meta exists. */
VF_API bool vf_table_is_saved(const char *path);
/* Reads a table that a run or vf_table_save() wrote. */
VF_API vf_table *vf_table_load(const char *path, vf_error *error);

/* Lists, in its `folder` and `file` columns, what a run put in a folder STEP.TABLE/. */
#define VF_FOLDER_INDEX "index.tsv"

#endif
