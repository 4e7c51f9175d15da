#include "pipeline/config_text.h"

#include <errno.h>

#include "files/files.h"

enum { MAX_BYTES = 4 << 20, MAX_NESTING = 16, MAX_INCLUDE_DEPTH = 8, MAX_FILES = 256 };

typedef struct {
    config_text *out;
    size_t nesting, include_depth, files;
    char last;         /* the last character of the last token */
    size_t last_comma; /* its place in the output, if that was a comma */
} scan_state;

typedef struct {
    scan_state *state;
    const char *at; /* NUL-terminated */
    config_origin origin;
} scanner;

static bool scan_file(scan_state *state, const char *path, vf_error *error);

static bool reject(const scanner *in, const char *cause, vf_error *error) {
    return vf_fail(error, "%s:%zu: %s", in->origin.file, in->origin.line, cause);
}

static void start_line(const scanner *in) {
    config_text *out = in->state->out;
    if (out->origins->len > 0)
        g_string_append_c(out->text, '\n');
    g_array_append_val(out->origins, in->origin);
}

static void skip_to(scanner *in, const char *end) {
    g_string_append_c(in->state->out->text, ' ');
    for (; in->at < end; in->at++) {
        if (*in->at == '\n') {
            in->origin.line++;
            start_line(in);
        }
    }
}

static void copy(scanner *in, size_t size) {
    g_string_append_len(in->state->out->text, in->at, (gssize)size);
    in->at += size;
    in->state->last = in->at[-1];
}

static bool scan_string(scanner *in, vf_error *error) {
    if (in->state->last == '"')
        return reject(in, "two strings follow each other; put a comma between them", error);
    size_t size = 1;
    for (; in->at[size] != '"'; size++) {
        size += in->at[size] == '\\' && in->at[size + 1] != '\0';
        if (in->at[size] == '\0' || in->at[size] == '\n')
            return reject(in, "a double quote is not closed on its line", error);
    }
    copy(in, size + 1);
    return true;
}

/* Names, numbers and truth values. */
static bool scan_word(scanner *in, vf_error *error) {
    size_t size = 0;
    while (g_ascii_isalnum(in->at[size]) || (in->at[size] && strchr("_-+.*", in->at[size])))
        size++;
    const char *digits = in->at + (*in->at == '-' || *in->at == '+');
    const bool hexadecimal = g_ascii_strncasecmp(digits, "0x", 2) == 0;
    char *end = NULL;
    errno = 0;
    const long long value = g_ascii_strtoll(in->at, &end, hexadecimal ? 16 : 10);
    if (end == in->at || end + strspn(end, "L") != in->at + size) {
        copy(in, size);
        return true;
    }
    if (errno == ERANGE)
        return reject(in, "this integer does not fit in 64 bits", error);
    g_string_append_printf(in->state->out->text, "%lldL", value);
    in->at += size;
    in->state->last = 'L';
    return true;
}

static bool scan_include(scanner *in, vf_error *error) {
    const char *name = in->at + strlen("@include");
    name += strspn(name, " \t");
    const size_t size = *name == '"' ? strcspn(++name, "\"\n") : 0;
    if (size == 0 || name[size] != '"')
        return reject(in, "@include needs a file name in double quotes", error);
    if (in->state->include_depth == MAX_INCLUDE_DEPTH)
        return reject(in, "@include is nested more than 8 deep", error);
    g_autofree char *file = g_strndup(name, size);
    g_autofree char *folder = g_path_get_dirname(in->origin.file);
    g_autofree char *path =
        g_path_is_absolute(file) ? g_strdup(file) : g_build_filename(folder, file, NULL);
    in->state->include_depth++;
    if (!scan_file(in->state, path, error))
        return vf_fail_at(error, "%s:%zu", in->origin.file, in->origin.line);
    in->state->include_depth--;
    in->at = name + size + 1;
    start_line(in);
    return true;
}

static bool scan_punctuation(scanner *in, vf_error *error) {
    scan_state *state = in->state;
    GString *text = state->out->text;
    const char mark = *in->at;
    if (!strchr("{}[]()=:;,", mark)) {
        g_autofree char *cause =
            g_strdup_printf("unexpected '%.*s'; paths and other text go in straight double quotes",
                            (int)(g_utf8_next_char(in->at) - in->at), in->at);
        return reject(in, cause, error);
    }
    if (strchr("{[(", mark) && ++state->nesting > MAX_NESTING)
        return reject(in, "brackets are nested more than 16 deep", error);
    if (strchr("}])", mark) && state->nesting > 0)
        state->nesting--;
    if (strchr("])", mark) && state->last == ',')
        text->str[state->last_comma] = ' ';
    state->last_comma = text->len;
    copy(in, 1);
    g_strdelimit(text->str + text->len - 1, "[", '(');
    g_strdelimit(text->str + text->len - 1, "]", ')');
    return true;
}

static bool scan_token(scanner *in, vf_error *error) {
    if (g_ascii_isspace(*in->at)) {
        skip_to(in, in->at + 1);
    } else if (*in->at == '#' || strncmp(in->at, "//", 2) == 0) {
        skip_to(in, in->at + strcspn(in->at, "\n"));
    } else if (strncmp(in->at, "/*", 2) == 0) {
        const char *end = strstr(in->at + 2, "*/");
        if (!end)
            return reject(in, "this /* comment is never closed", error);
        skip_to(in, end + 2);
    } else if (*in->at == '"') {
        return scan_string(in, error);
    } else if (strncmp(in->at, "@include", strlen("@include")) == 0) {
        return scan_include(in, error);
    } else if (g_ascii_isalnum(*in->at) || strchr("_-+.*", *in->at)) {
        return scan_word(in, error);
    } else {
        return scan_punctuation(in, error);
    }
    return true;
}

static bool scan_file(scan_state *state, const char *path, vf_error *error) {
    vf_auto(vf_file) file = vf_file_read(path, error);
    if (!file)
        return false;
    if (state->out->text->len + file->text.size > MAX_BYTES || ++state->files > MAX_FILES)
        return vf_fail(error, "%s: a config is limited to 4 MB in 256 files", path);
    g_autofree char *text = g_strndup(file->text.data, file->text.size);
    scanner in = {state, text, {g_string_chunk_insert(state->out->names, path), 1}};
    start_line(&in);
    while (*in.at)
        if (!scan_token(&in, error))
            return false;
    return true;
}

config_text *config_text_read(const char *path, vf_error *error) {
    g_autoptr(config_text) config = g_new(config_text, 1);
    *config = (config_text){g_string_new(NULL), g_array_new(FALSE, FALSE, sizeof(config_origin)),
                            g_string_chunk_new(256)};
    scan_state state = {.out = config};
    return scan_file(&state, path, error) ? g_steal_pointer(&config) : NULL;
}

void config_text_free(config_text *config) {
    g_string_free(config->text, TRUE);
    g_array_unref(config->origins);
    g_string_chunk_free(config->names);
    g_free(config);
}

config_origin config_text_origin(const config_text *config, size_t line) {
    return g_array_index(config->origins, config_origin, CLAMP(line, 1, config->origins->len) - 1);
}
