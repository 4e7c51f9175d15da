/* The files that a step reads as it runs, such as those that a sample sheet names. */
#ifndef VF_CACHE_JOURNAL_H
#define VF_CACHE_JOURNAL_H

#include <glib.h>
#include <stdbool.h>

void journal_start(void);
/* Does nothing outside a step. Any thread may call it. */
void journal_note(const char *path);
bool journal_is_empty(void);

/* Every rank calls it, and gets the files of all: sorted lines of "DIGEST ABSOLUTE_PATH". */
GPtrArray *journal_finish(void);

#endif
