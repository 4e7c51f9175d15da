/* All pairs, a block of strings of one length at a time. */
#ifndef NETWORK_SWEEP_H
#define NETWORK_SWEEP_H

#include <vdjflow/call.h>

#include "network/lib/strings.h"

/* Adds tables of packed edges to `found`, each edge once. */
bool sweep_edges(const vf_call *call, const string_set *set, metric kind, int limit,
                 GPtrArray *found, vf_error *error);

/* Adds to columns[d - 1] each string's number of neighbours at distance exactly d. */
void sweep_degrees(const vf_call *call, const string_set *set, metric kind, int limit,
                   vf_column *const *columns);

#endif
