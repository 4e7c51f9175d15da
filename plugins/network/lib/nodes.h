/* A network's nodes: the distinct strings of some reads, in order of first appearance. */
#ifndef NETWORK_NODES_H
#define NETWORK_NODES_H

#include <vdjflow/call.h>

#include "network/lib/strings.h"

/* The ports and settings that network and layers share. */
#define NODE_PORTS                                                                                 \
    {"reads", "reads", VF_PER_GROUP, .optional = true, .help = "a network for each sample"},       \
        {"pooled", "reads", VF_WHOLE, .optional = true,                                            \
         .help = "in place of reads: one network of all these samples"},                           \
    {                                                                                              \
        "against", "reads", VF_WHOLE,                                                              \
            .optional = true, .help = "a second set: only pairs between the two sets count"        \
    }

#define NODE_SETTINGS                                                                              \
    {"column", VF_SETTING_STRING, "junction_aa", .help = "the text to compare, such as junction"}, \
        {"metric", VF_SETTING_CHOICE, "levenshtein",                                               \
         .choices = (const char *const[]){"levenshtein", "hamming", NULL},                         \
         .help = "Hamming distance pairs only strings of one length"},                             \
    {                                                                                              \
        "same", VF_SETTING_CHOICE, .list = true,                                                   \
                                   .choices = (const char *const[]){"v", "j", "length", NULL},     \
                                   .help = "compare only within one V gene, J gene or length"      \
    }

typedef struct {
    vf_table *table; /* node, the string, duplicate_count and the first row's calls */
    string_set strings;
    uint32_t *strata;
    metric kind;
} node_set;

bool nodes_check(const vf_call *call, vf_error *error);

/* Also publishes `counts`: the rows that became nodes, joined one, or were left out. */
bool nodes_make(node_set *nodes, vf_call *call, vf_error *error);
void nodes_clear(node_set *nodes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(node_set, nodes_clear)

#endif
