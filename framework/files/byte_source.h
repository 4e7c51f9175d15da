/* The bytes of a plain or gzip file. gzread() is no use here: in zlib 1.2.13 and 1.3.2, some
 * truncated files end like whole ones. */
#ifndef VF_FILES_BYTE_SOURCE_H
#define VF_FILES_BYTE_SOURCE_H

#include <stdbool.h>
#include <stdio.h>
#include <zlib.h>

typedef struct {
    FILE *file;
    const char *problem; /* why reading stopped early, or NULL */
    bool packed, in_member;
    z_stream stream;
    unsigned char input[1 << 15];
} byte_source;

/* "-" is standard input. Sets errno on failure. */
bool byte_source_open(byte_source *in, const char *path);
void byte_source_close(byte_source *in);

/* Returns fewer than `size` bytes only at the end, or with a problem. */
size_t byte_source_read(byte_source *in, char *out, unsigned size);

#endif
