/* Errors, text views and the macros that the other headers use. */
#ifndef VDJFLOW_BASE_H
#define VDJFLOW_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
#define VF_API extern "C" __attribute__((visibility("default")))
#else
#define VF_API extern __attribute__((visibility("default")))
#endif

#define VF_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

/* `vf_auto(vf_table) t = ...;` releases t when it leaves scope. Also for vf_column and vf_file. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a type */
#define vf_auto(type) __attribute__((cleanup(type##_cleanup))) type *

/* A function that can fail takes one of these last, and returns false or NULL after filling it. */
typedef struct {
    char message[4096];
} vf_error;

VF_API void vf_error_set(vf_error *error, const char *format, ...) VF_PRINTF(2, 3);

/* Puts "PLACE: " in front of the message. */
VF_API void vf_error_prefix(vf_error *error, const char *format, ...) VF_PRINTF(2, 3);

static inline bool vf_failure(void) { return false; }

/* Both are false: `return vf_fail(error, "%s is empty", path);` */
#define vf_fail(...) (vf_error_set(__VA_ARGS__), vf_failure())
#define vf_fail_at(...) (vf_error_prefix(__VA_ARGS__), vf_failure())

/* Spares a large block most of its page faults, where the system leaves that choice to programs.
 * Returns `memory`. */
VF_API void *vf_advise_huge_pages(void *memory, size_t size);

/* Borrowed bytes. They do not end in NUL. */
typedef struct {
    const char *data;
    size_t size;
} vf_text;

/* The arguments for "%.*s"; the second form cuts long text short, for messages. */
#define VF_TEXT_ARGS(text) (int)(text).size, (text).data
#define VF_TEXT_BRIEF(text) (int)((text).size < 60 ? (text).size : 60), (text).data

static inline vf_text vf_text_of(const char *string) {
    const vf_text text = {string, strlen(string)};
    return text;
}

static inline bool vf_text_equal(vf_text a, vf_text b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

/* Whether the text is this word, ignoring ASCII case. */
VF_API bool vf_text_is(vf_text text, const char *word);

VF_API vf_text vf_text_trim(vf_text text);

/* Moves the text before the next separator from *rest to *field. False once all is taken. */
VF_API bool vf_text_split(vf_text *rest, char separator, vf_text *field);

/* Empty, NA, N/A, None, null or nan, in any case. */
VF_API bool vf_text_is_missing(vf_text text);

/* Each takes the whole text or nothing. An integer may be spelt 41019.0 or 1e6; a truth value
 * T, true, yes or 1, and F, false, no or 0, in any case. */
VF_API bool vf_text_to_int(vf_text text, int64_t *value);
VF_API bool vf_text_to_float(vf_text text, double *value);
VF_API bool vf_text_to_bool(vf_text text, bool *value);

/* Writes a number as tables have it, with 15 digits if those read back exactly and else 17, and
 * returns its end. It adds no NUL, and may use all of VF_NUMBER_BYTES. */
#define VF_NUMBER_BYTES 48
VF_API char *vf_format_float(char *out, double value);

#endif
