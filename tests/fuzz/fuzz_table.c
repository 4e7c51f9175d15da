/* Delimited text, as reads and as a sample sheet; with a second file, as a saved table. */
#include <vdjflow/files.h>

#include "harness.h"
#include "io/read/samples.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    vf_text input = {(const char *)data, size};
    vf_error error = {""};
    next_file(&input, "table");
    next_file(&input, "table.meta");
    if (vf_table_is_saved("table")) {
        vf_table *saved = vf_table_load("table", &error);
        if (saved)
            check_table(saved);
        else
            check_refusal(&error);
        return 0;
    }
    const bool mapped = memmem(data, size, "CDR3b", strlen("CDR3b")) != NULL;
    check_reads("table", (const char *const[]){mapped ? "junction_aa=CDR3b" : NULL, NULL});
    g_autoptr(GPtrArray) samples = samples_from_sheet("table", &error);
    if (!samples)
        check_refusal(&error);
    return 0;
}
