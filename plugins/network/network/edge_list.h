/* Packed edges, from wherever they were found, to an `edges` table. */
#ifndef NETWORK_EDGE_LIST_H
#define NETWORK_EDGE_LIST_H

#include <glib.h>
#include <vdjflow/call.h>

/* Each edge once, by source and then target. Empties `found`. `nodes` is the column of node
 * numbers, and degrees[] gets each node's. */
vf_table *edges_table(const vf_call *call, GPtrArray *found, const vf_column *nodes,
                      uint32_t *degrees);

#endif
