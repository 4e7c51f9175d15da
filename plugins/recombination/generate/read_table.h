/* The columns of generated reads. */
#ifndef GENERATE_READ_TABLE_H
#define GENERATE_READ_TABLE_H

#include "lib/bases.h"
#include "recombination/generate/simulate.h"

/* One read of a recombination. */
typedef struct {
    recombination drawn;
    int begin, end, errors;
    junction_class class;
    const char *letters; /* one of the next two */
    char truth[MAX_GENERATED], mutated[MAX_GENERATED];
    char residues[MAX_GENERATED / 3];
} simulated_read;

typedef struct read_table read_table;

read_table *read_table_new(const simulation *how, size_t rows);
/* `clone` and `copy` count from 0. */
void read_table_add(read_table *out, const simulated_read *read, int64_t clone, int copy);
/* names[segment] has each allele's name. */
vf_table *read_table_finish(read_table *out, vf_column *const *names);
void read_table_free(read_table *out);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(read_table, read_table_free)

#endif
