/* A pipeline as the user wrote it, in a config file or on the command line, before any checking. */
#ifndef VF_PIPELINE_REQUEST_H
#define VF_PIPELINE_REQUEST_H

#include <glib.h>
#include <vdjflow/base.h>

typedef enum {
    LITERAL_WORD, /* from the command line, where nothing has a type */
    LITERAL_FLAG, /* a flag with no value after it, which means true */
    LITERAL_STRING,
    LITERAL_NUMBER,
    LITERAL_BOOL
} literal_type;

typedef struct {
    literal_type type;
    char *text;
} literal;

typedef struct {
    char *name;
    char *where;      /* "FILE:LINE", or the command-line flag */
    char *folder;     /* that paths are relative to; NULL for the working directory */
    GArray *literals; /* literal */
} argument;

typedef struct {
    char *name;
    char *where;
    GPtrArray *arguments;
} section;

typedef struct {
    section *globals; /* output, seed and the like */
    GPtrArray *steps; /* section */
    bool one_step;    /* a plugin was called as a command */
} request;

request *request_new(void);
void request_free(request *wanted);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(request, request_free)

section *request_add_step(request *wanted, const char *name, const char *where);
section *request_find_step(const request *wanted, const char *name);

argument *section_find(const section *owner, const char *name);
/* Adds an argument with no values, in place of any of that name. */
argument *section_set(section *owner, const char *name, const char *where, const char *folder);
void argument_add(argument *owner, literal_type type, const char *text);

static inline const literal *argument_at(const argument *owner, size_t index) {
    return &g_array_index(owner->literals, literal, index);
}

/* Adds a command-line value. The first replaces what the config file says; more make a list. */
void section_override(section *owner, const char *name, const char *value, const char *flag);

request *request_from_config(const char *path, vf_error *error);

#endif
