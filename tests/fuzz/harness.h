/* What the libFuzzer targets share. The readers take paths, so each input becomes files in the
 * working directory. */
#ifndef FUZZ_HARNESS_H
#define FUZZ_HARNESS_H

#include <vdjflow/table.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Moves the input up to the next form feed into a file. Once none is left it removes the file. */
void next_file(vf_text *input, const char *path);

/* A refusal must say something. */
void check_refusal(const vf_error *error);

/* Formats every cell, which makes ASan check the text that columns borrow. Takes over the table. */
void check_table(vf_table *table);

/* Reads a file as the read plugin does, and checks the table or the refusal. */
void check_reads(const char *path, const char *const *columns);

#endif
