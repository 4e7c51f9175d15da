/* Joins tables end to end as they come, so that each can be freed at once. */
#ifndef VF_TABLES_JOINER_H
#define VF_TABLES_JOINER_H

#include <glib.h>
#include <vdjflow/table.h>

typedef struct joiner joiner;

/* `rows` is the room to make, and may be a guess. */
joiner *joiner_new(size_t rows);
/* Columns are matched as vf_table_concat() says. */
void joiner_add(joiner *all, const vf_table *part);
/* Frees the joiner. */
vf_table *joiner_finish(joiner *all);

#endif
