/* FASTA, FASTQ and bare lists, plain or gzip. */
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    next_file(&(vf_text){(const char *)data, size}, "sequences");
    check_reads("sequences", (const char *const[]){NULL});
    return 0;
}
