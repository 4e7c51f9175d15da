/* The faults of a request, collected so that the user sees them all at once. */
#ifndef VF_PIPELINE_PROBLEMS_H
#define VF_PIPELINE_PROBLEMS_H

#include <glib.h>
#include <vdjflow/base.h>

typedef struct {
    GPtrArray *messages;
} problems;

problems *problems_new(void);
void problems_free(problems *found);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(problems, problems_free)

static inline size_t problems_count(const problems *found) { return found->messages->len; }

void problems_add(problems *found, const char *where, const char *format, ...) VF_PRINTF(3, 4);

/* Reports an unknown name, with the closest of `known` or, if none is close, all of them. */
void problems_unknown(problems *found, const char *where, const char *what, const char *name,
                      const GPtrArray *known);

#endif
