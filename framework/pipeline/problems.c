#include "pipeline/problems.h"

enum { LONGEST_NAME = 64 };

problems *problems_new(void) {
    problems *found = g_new(problems, 1);
    found->messages = g_ptr_array_new_with_free_func(g_free);
    return found;
}

void problems_free(problems *found) {
    g_ptr_array_unref(found->messages);
    g_free(found);
}

void problems_add(problems *found, const char *where, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(found->messages, g_strconcat(where, *where ? ": " : "", cause, NULL));
}

static size_t edit_distance(const char *a, const char *b) {
    const size_t width = strnlen(b, LONGEST_NAME);
    size_t row[LONGEST_NAME + 1];
    for (size_t j = 0; j <= width; j++)
        row[j] = j;
    for (size_t i = 0; i < LONGEST_NAME && a[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= width; j++) {
            const size_t changed = diagonal + (g_ascii_tolower(a[i]) != g_ascii_tolower(b[j - 1]));
            diagonal = row[j];
            row[j] = MIN(changed, 1 + MIN(row[j], row[j - 1]));
        }
    }
    return row[width];
}

void problems_unknown(problems *found, const char *where, const char *what, const char *name,
                      const GPtrArray *known) {
    const char *closest = NULL;
    size_t least = MAX(3, strlen(name) / 3 + 1);
    g_autoptr(GString) all = g_string_new(NULL);
    for (guint i = 0; i < known->len; i++) {
        const char *candidate = known->pdata[i];
        const size_t distance = edit_distance(name, candidate);
        g_string_append_printf(all, "%s%s", i > 0 ? ", " : "", candidate);
        if (distance < least) {
            least = distance;
            closest = candidate;
        }
    }
    if (closest)
        problems_add(found, where, "unknown %s '%s'; did you mean '%s'?", what, name, closest);
    else
        problems_add(found, where, "unknown %s '%s'; the choices are: %s", what, name,
                     known->len > 0 ? all->str : "none");
}
