/* A table of any tool, given AIRR's columns. Its own columns stay. */
#ifndef READ_MAPPING_H
#define READ_MAPPING_H

#include <glib.h>
#include <vdjflow/files.h>

/* `columns` holds the user's "AIRR_NAME=FILE_NAME" pairs, and ends with NULL. */
bool columns_check(const char *const *columns, vf_error *error);
bool mapping_recognises(const vf_file *file, const char *const *columns);

/* Appends the tool's name, and the count column, to `notes`. */
vf_table *mapping_read(const vf_file *file, const char *const *columns, GString *notes,
                       vf_error *error);

#endif
