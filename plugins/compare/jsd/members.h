/* The models that jsd compares, on common axes. */
#ifndef JSD_MEMBERS_H
#define JSD_MEMBERS_H

#include <vdjflow/call.h>

#include "compare/jsd/divergence.h"

typedef struct {
    const vf_call *call;
    size_t count, fitted; /* the groups of `models` come first, then those of `truth` */
    vf_table *keys;       /* a row for each */
    model **outlines;     /* without their probabilities */
    model_space space;
    profile *profiles;
    double (*entropies)[EVENT_COUNT];
    unsigned *frames; /* a bit for each frame class that a fit may be compared with */
} members;

bool members_load(members *all, const vf_call *call, vf_error *error);
void members_clear(members *all);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(members, members_clear)

/* A member's keys, and its row of a `models` table. */
const vf_table *member_keys(const members *all, size_t index);
model *member_model(const members *all, size_t index, vf_error *error);

/* Fails when a distance between the two would measure something other than recombination. */
bool members_comparable(const members *all, size_t a, size_t b, vf_error *error);

/* The `entropy` row of a member, and its `parameters` against a true model. */
vf_table *member_entropy(const members *all, size_t index);
vf_table *member_errors(const members *all, size_t index, size_t truth, vf_error *error);

#endif
