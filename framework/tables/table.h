/* What the framework does with tables beyond the public API. */
#ifndef VF_TABLES_TABLE_H
#define VF_TABLES_TABLE_H

#include <glib.h>
#include <vdjflow/table.h>

/* An array that owns its tables. */
GPtrArray *table_array_new(void);

/* A table without rows that has every column of these tables, as vf_table_concat() types it. */
vf_table *table_union_schema(const vf_table *const *tables, size_t count);

/* One row's keys and labels, as a table of one row (or of no columns). */
vf_table *table_group_keys(const vf_table *table, size_t row);

static inline bool column_name_is_hidden(const char *name) { return name[0] == '.'; }

/* A table as bytes for another rank of the same build. */
void table_encode(GString *out, const vf_table *table);
/* Decodes the table at *offset and moves past it. Its text points into `bytes`. */
vf_table *table_decode(GBytes *bytes, size_t *offset);

void wire_put_size(GString *out, size_t value);
void wire_put_text(GString *out, vf_text text);
size_t wire_get_size(GBytes *bytes, size_t *offset);
vf_text wire_get_text(GBytes *bytes, size_t *offset);

#endif
