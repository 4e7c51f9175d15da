#include "pipeline/request.h"

static void clear_literal(void *item) { g_free(((literal *)item)->text); }

static void free_argument(void *item) {
    argument *gone = item;
    g_free(gone->name);
    g_free(gone->where);
    g_free(gone->folder);
    g_array_unref(gone->literals);
    g_free(gone);
}

static section *section_new(const char *name, const char *where) {
    section *made = g_new(section, 1);
    *made =
        (section){g_strdup(name), g_strdup(where), g_ptr_array_new_with_free_func(free_argument)};
    return made;
}

static void free_section(void *item) {
    section *gone = item;
    g_free(gone->name);
    g_free(gone->where);
    g_ptr_array_unref(gone->arguments);
    g_free(gone);
}

request *request_new(void) {
    request *wanted = g_new(request, 1);
    *wanted = (request){section_new("", ""), g_ptr_array_new_with_free_func(free_section)};
    return wanted;
}

void request_free(request *wanted) {
    free_section(wanted->globals);
    g_ptr_array_unref(wanted->steps);
    g_free(wanted);
}

section *request_add_step(request *wanted, const char *name, const char *where) {
    section *step = section_new(name, where);
    g_ptr_array_add(wanted->steps, step);
    return step;
}

section *request_find_step(const request *wanted, const char *name) {
    for (guint i = 0; i < wanted->steps->len; i++) {
        section *step = wanted->steps->pdata[i];
        if (strcmp(step->name, name) == 0)
            return step;
    }
    return NULL;
}

argument *section_find(const section *owner, const char *name) {
    for (guint i = 0; i < owner->arguments->len; i++) {
        argument *given = owner->arguments->pdata[i];
        if (strcmp(given->name, name) == 0)
            return given;
    }
    return NULL;
}

argument *section_set(section *owner, const char *name, const char *where, const char *folder) {
    argument *given = g_new(argument, 1);
    *given = (argument){g_strdup(name), g_strdup(where), g_strdup(folder),
                        g_array_new(FALSE, FALSE, sizeof(literal))};
    g_array_set_clear_func(given->literals, clear_literal);
    g_ptr_array_remove(owner->arguments, section_find(owner, name));
    g_ptr_array_add(owner->arguments, given);
    return given;
}

void argument_add(argument *owner, literal_type type, const char *text) {
    const literal value = {type, g_strdup(text)};
    g_array_append_val(owner->literals, value);
}

void section_override(section *owner, const char *name, const char *value, const char *flag) {
    argument *given = section_find(owner, name);
    if (!given || given->folder)
        given = section_set(owner, name, flag, NULL);
    if (*value)
        argument_add(given, LITERAL_WORD, value);
}
