/* Standard error: whole lines from any thread, above one line of progress on a terminal. */
#ifndef VF_PIPELINE_MESSAGES_H
#define VF_PIPELINE_MESSAGES_H

#include <vdjflow/base.h>

/* Control characters, which a user's data may hold, are shown as '?'. */
void message_print(const char *format, ...) VF_PRINTF(1, 2);

/* True on a terminal, a few times a second. */
bool progress_due(void);
void progress_show(const char *speaker, const char *task, size_t done, size_t total);

#endif
