/* What each step last did in an output folder, and from that, which steps must run. */
#ifndef VF_CACHE_RECORDS_H
#define VF_CACHE_RECORDS_H

#include "pipeline/call.h"

/* Sets every step's `state`. It changes nothing on disk. */
void records_assess(const plan *made, const run_constants *constants);

/* Records a step that has run. `read` is from journal_finish(), and `written` holds paths. */
bool record_write(const plan *made, step *one, const run_constants *constants,
                  const GPtrArray *read, const GPtrArray *written, vf_error *error);

/* NULL when the step has no record. */
GKeyFile *record_load(const char *output, const char *step_name);

typedef enum {
    RECORD_READ,   /* lines of "DIGEST ABSOLUTE_PATH" */
    RECORD_WRITTEN /* lines of "STAMP/RELATIVE_PATH" */
} record_files;

GStrv record_list(GKeyFile *record, record_files which);

/* The relative path of a RECORD_WRITTEN line, and whether the file is still as it was written. */
const char *written_name(const char *line);
bool written_is_intact(const char *output, const char *line);

/* Every file or folder that a step's settings and ports name, as absolute paths, or "-". */
GPtrArray *step_paths(const step *one);

#endif
