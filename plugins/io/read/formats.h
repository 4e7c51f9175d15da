/* One file of reads, in whichever format its content shows, as a table with AIRR's columns. */
#ifndef READ_FORMATS_H
#define READ_FORMATS_H

#include <glib.h>
#include <vdjflow/table.h>

/* `columns` is as mapping.h says. Appends the format's name to `notes`. A file with no reads is an
 * error. */
vf_table *reads_parse(const char *path, const char *const *columns, GString *notes,
                      vf_error *error);

#endif
