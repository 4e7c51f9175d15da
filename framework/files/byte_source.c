#include "files/byte_source.h"

#include <errno.h>
#include <glib.h>

enum { GZIP_FIRST_BYTE = 0x1F, GZIP_WINDOW_BITS = 16 + MAX_WBITS };

bool byte_source_open(byte_source *in, const char *path) {
    *in = (byte_source){strcmp(path, "-") == 0 ? stdin : fopen(path, "rb")};
    if (!in->file)
        return false;
    in->packed = ungetc(getc(in->file), in->file) == GZIP_FIRST_BYTE;
    if (in->packed && inflateInit2(&in->stream, GZIP_WINDOW_BITS) != Z_OK)
        in->problem = "zlib cannot start";
    return true;
}

void byte_source_close(byte_source *in) {
    if (in->packed)
        inflateEnd(&in->stream);
    if (in->file != stdin)
        fclose(in->file);
}

static size_t read_file(byte_source *in, void *out, size_t size) {
    const size_t got = fread(out, 1, size, in->file);
    if (ferror(in->file))
        in->problem = g_strerror(errno);
    return got;
}

/* Returns false at the end of the file. Members follow each other, and zeros may pad them. */
static bool inflate_some(byte_source *in) {
    z_stream *stream = &in->stream;
    if (stream->avail_in == 0) {
        stream->next_in = in->input;
        stream->avail_in = (unsigned)read_file(in, in->input, sizeof in->input);
    }
    if (in->problem || (!in->in_member && stream->avail_in == 0))
        return false;
    if (!in->in_member && *stream->next_in == 0) {
        stream->next_in++;
        stream->avail_in--;
        return true;
    }
    const int status = inflate(stream, Z_NO_FLUSH);
    in->in_member = status != Z_STREAM_END;
    if (status == Z_STREAM_END)
        inflateReset(stream);
    else if (status != Z_OK)
        in->problem = status == Z_BUF_ERROR ? "the gzip data ends early; the file is truncated"
                                            : "the gzip data is damaged";
    return true;
}

size_t byte_source_read(byte_source *in, char *out, unsigned size) {
    if (!in->packed)
        return read_file(in, out, size);
    in->stream.next_out = (unsigned char *)out;
    in->stream.avail_out = size;
    while (in->stream.avail_out > 0 && !in->problem && inflate_some(in))
        continue;
    return size - in->stream.avail_out;
}
