/* Tables with a cell's two chains side by side, as in OAS's paired files. */
#ifndef READ_CHAINS_H
#define READ_CHAINS_H

#include <glib.h>
#include <vdjflow/table.h>

/* Adds AIRR's first `count` names with each chain's suffix, such as junction_aa_heavy. */
void chains_add_names(GPtrArray *names, size_t count);

/* A row for each chain, without the suffixes, and with its row's number as cell_id if that is
 * absent. NULL when no chain has a sequence or a junction. */
vf_table *chains_unstack(const vf_table *pairs);

#endif
