/* Pairs within distance 1 or 2, by hashing what is left of each string after deletions. */
#ifndef NETWORK_DELETIONS_H
#define NETWORK_DELETIONS_H

#include <vdjflow/call.h>

#include "network/lib/strings.h"

enum { MAX_DELETIONS = 2 };

/* How many hashes the search would make. */
double deletions_work(const string_set *set, int limit);

/* Adds tables of packed edges to `found`. An edge may come more than once. */
bool deletions_search(const vf_call *call, const string_set *set, metric kind, int limit,
                      GPtrArray *found, vf_error *error);

#endif
