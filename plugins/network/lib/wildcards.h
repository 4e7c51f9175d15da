/* Pairs within distance 1 or 2, by hashing the strings with wildcards in place of the edits. */
#ifndef NETWORK_WILDCARDS_H
#define NETWORK_WILDCARDS_H

#include <vdjflow/call.h>

#include "network/lib/strings.h"

enum { MAX_WILDCARDS = 2 };

/* Adds tables of packed edges to `found`. A pair may come more than once, and its distance is the
 * least that it comes with. */
bool wildcards_search(const vf_call *call, const string_set *set, metric kind, int limit,
                      GPtrArray *found, vf_error *error);

#endif
