/* Reading whole text files, and walking their lines. */
#include <errno.h>
#include <sys/stat.h>

#include "cache/journal.h"
#include "files/byte_source.h"
#include "files/files.h"
#include "tables/column.h"

enum { SMALLEST_BLOCK = 1 << 15, LARGEST_BLOCK = 1 << 18, MOST_RESERVED = 1 << 30 };

static GBytes *standard_input;

void file_set_stdin(GBytes *bytes) {
    g_bytes_unref(standard_input);
    standard_input = bytes ? g_bytes_ref(bytes) : NULL;
}

static const char *display_name(const char *path) {
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

size_t count_bytes(vf_text text, uint8_t lowest, uint8_t highest) {
    enum { BLOCK = 240 }; /* whose count fits a byte, so that the loop vectorises well */
    size_t count = 0;
    for (size_t start = 0; start < text.size; start += BLOCK) {
        uint8_t part = 0;
        for (size_t i = start; i < MIN(text.size, start + BLOCK); i++)
            part += (uint8_t)(text.data[i] - lowest) <= (uint8_t)(highest - lowest);
        count += part;
    }
    return count;
}

static size_t line_at(const GString *text, size_t offset) {
    return 1 + count_bytes((vf_text){text->str, offset}, '\n', '\n');
}

static bool is_ascii(const char *data, size_t size) {
    uint8_t outside = 0;
    for (size_t i = 0; i < size; i++)
        outside |= (uint8_t)(data[i] | (data[i] - 1));
    return outside < 0x80;
}

static bool read_all(byte_source *in, const char *name, GString *text, vf_error *error) {
    size_t line_start = 0, advised = 0;
    bool ascii = true;
    for (bool more = true; more;) {
        const size_t start = text->len;
        const unsigned block = (unsigned)CLAMP(start, SMALLEST_BLOCK, LARGEST_BLOCK);
        g_string_set_size(text, start + block);
        if (text->allocated_len > advised)
            vf_advise_huge_pages(text->str, advised = text->allocated_len);
        const size_t got = byte_source_read(in, text->str + start, block);
        more = got == block;
        g_string_set_size(text, start + got);
        ascii = ascii && is_ascii(text->str + start, text->len - start);
        const char *end = memrchr(text->str + start, '\n', text->len - start);
        if (end)
            line_start = (size_t)(end - text->str);
        if (text->len - line_start > VF_MAX_LINE_BYTES)
            return vf_fail(error, "%s:%zu: the line is longer than the limit of %u MB", name,
                           line_at(text, text->len), VF_MAX_LINE_BYTES >> 20);
    }
    if (in->problem)
        return vf_fail(error, "%s:%zu: %s", name, line_at(text, text->len), in->problem);
    const char *bad = NULL;
    if (!ascii && !g_utf8_validate_len(text->str, text->len, &bad))
        return vf_fail(error, "%s:%zu: this is not UTF-8 text; save it as UTF-8, plain or gzip",
                       name, line_at(text, (size_t)(bad - text->str)));
    return true;
}

GBytes *file_read_bytes(const char *path, vf_error *error) {
    struct stat status = {0};
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        vf_error_set(error, "%s is a folder, not a file", path);
        return NULL;
    }
    byte_source in;
    if (!byte_source_open(&in, path)) {
        vf_error_set(error, "%s: %s", path, g_strerror(errno));
        return NULL;
    }
    const size_t expected = (size_t)MIN(status.st_size, MOST_RESERVED);
    g_autoptr(GString) text = g_string_sized_new(expected + MIN(expected, LARGEST_BLOCK));
    const bool ok = read_all(&in, display_name(path), text, error);
    byte_source_close(&in);
    if (!ok)
        return NULL;
    if (!memchr(text->str, '\n', text->len))
        g_strdelimit(text->str, "\r", '\n');
    const size_t size = text->len;
    return g_bytes_new_take(g_realloc(g_string_free(g_steal_pointer(&text), FALSE), size + 1),
                            size);
}

vf_file *vf_file_read(const char *path, vf_error *error) {
    journal_note(path);
    const bool piped = strcmp(path, "-") == 0 && standard_input;
    GBytes *bytes = piped ? g_bytes_ref(standard_input) : file_read_bytes(path, error);
    if (!bytes)
        return NULL;
    vf_file *file = g_new(vf_file, 1);
    *file = (vf_file){g_strdup(display_name(path)),
                      bytes,
                      {g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)}};
    if (file->text.size >= 3 && memcmp(file->text.data, "\xEF\xBB\xBF", 3) == 0)
        file->text = (vf_text){file->text.data + 3, file->text.size - 3};
    return file;
}

void vf_file_free(vf_file *file) {
    if (!file)
        return;
    g_free(file->name);
    g_bytes_unref(file->owner);
    g_free(file);
}

const char *vf_file_name(const vf_file *file) { return file->name; }

void vf_column_share_file(vf_column *column, const vf_file *file) {
    column_keep(column, file->owner);
}

vf_lines vf_file_lines(const vf_file *file) { return (vf_lines){.rest = file->text}; }

bool vf_next_line(vf_lines *lines) {
    if (lines->rest.size == 0 || !vf_text_split(&lines->rest, '\n', &lines->line))
        return false;
    while (lines->line.size > 0 && lines->line.data[lines->line.size - 1] == '\r')
        lines->line.size--;
    lines->number++;
    return true;
}

size_t vf_lines_left(const vf_lines *lines) { return 1 + count_bytes(lines->rest, '\n', '\n'); }

void vf_table_set_origin(vf_table *table, const vf_file *file, vf_column *lines) {
    vf_table_set(table, ".line", VF_DATA, lines);
    vf_table_set_text(table, ".file", VF_DATA, vf_text_of(file->name));
}
