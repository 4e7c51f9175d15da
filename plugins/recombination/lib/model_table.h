/* A model as a row of a `models` table. doc/tables.md lists the columns. */
#ifndef MODEL_TABLE_H
#define MODEL_TABLE_H

#include <vdjflow/plugin.h>

#include "recombination/lib/model.h"

extern const vf_kind MODEL_KINDS[];

vf_table *model_to_table(const model *m);
model *model_from_table(const vf_table *table, size_t row, vf_error *error);

/* The one model that a call has on a port. */
model *model_from_port(const vf_call *call, const char *port, vf_error *error);

/* The columns of model_to_table() that IGoR's and OLGA's files cannot hold. */
void model_write_facts(const model *m, vf_table *table);
bool model_read_facts(model *m, const vf_table *table, size_t row, vf_error *error);

#endif
