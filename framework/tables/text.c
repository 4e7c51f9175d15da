/* Error messages, and text views. */
#include <glib.h>
#include <stdarg.h>
#include <vdjflow/base.h>

void vf_error_set(vf_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void vf_error_prefix(vf_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *place = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *cause = g_strdup(error->message);
    vf_error_set(error, "%s: %s", place, cause);
}

bool vf_text_is(vf_text text, const char *word) {
    return text.size == strlen(word) &&
           (text.size == 0 || g_ascii_strncasecmp(text.data, word, text.size) == 0);
}

vf_text vf_text_trim(vf_text text) {
    while (text.size > 0 && g_ascii_isspace(text.data[0])) {
        text.data++;
        text.size--;
    }
    while (text.size > 0 && g_ascii_isspace(text.data[text.size - 1]))
        text.size--;
    return text;
}

bool vf_text_split(vf_text *rest, char separator, vf_text *field) {
    if (!rest->data)
        return false;
    const char *end = memchr(rest->data, separator, rest->size);
    *field = (vf_text){rest->data, end ? (size_t)(end - rest->data) : rest->size};
    *rest = end ? (vf_text){end + 1, rest->size - field->size - 1} : (vf_text){NULL, 0};
    return true;
}

bool vf_text_is_missing(vf_text text) {
    if (text.size > 4)
        return false;
    return text.size == 0 || vf_text_is(text, "NA") || vf_text_is(text, "N/A") ||
           vf_text_is(text, "None") || vf_text_is(text, "null") || vf_text_is(text, "nan");
}

bool vf_text_to_bool(vf_text text, bool *value) {
    static const char *const words[] = {"F", "T", "false", "true", "no", "yes", "0", "1"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (vf_text_is(text, words[i])) {
            *value = i % 2;
            return true;
        }
    }
    return false;
}
