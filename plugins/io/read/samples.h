/* Which files to read, and as which samples. */
#ifndef READ_SAMPLES_H
#define READ_SAMPLES_H

#include <glib.h>
#include <vdjflow/table.h>

typedef struct {
    char *path;
    vf_table *keys; /* one row: sample_id and the sheet's labels */
    bool listed;    /* by a sheet */
} sample;

/* Both return an array of sample, or NULL with every fault in the one message. */
GPtrArray *samples_from_sheet(const char *path, vf_error *error);
GPtrArray *samples_from_files(const GPtrArray *paths, vf_error *error);

/* Gives the reads their sample's key and labels. A column of the file's own that has such a name is
 * kept as file_NAME, except that a sample_id which tells samples apart stays the key when no sheet
 * says otherwise. */
void sample_mark(const sample *owner, vf_table *reads);

#endif
