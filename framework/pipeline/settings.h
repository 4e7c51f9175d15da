/* Arguments converted to the types that a descriptor declares. */
#ifndef VF_PIPELINE_SETTINGS_H
#define VF_PIPELINE_SETTINGS_H

#include <vdjflow/plugin.h>

#include "pipeline/problems.h"
#include "pipeline/request.h"

typedef struct {
    char *text;      /* as given; a path is resolved */
    int64_t integer; /* also a truth value, or the position of a choice */
    double number;
} setting_value;

/* From a setting's name to a GArray of its setting_value. */
typedef GHashTable settings;

settings *settings_new(void);

/* Converts the section's arguments for these settings, and fills in defaults. */
void settings_bind(settings *values, const vf_setting *declared, const section *given,
                   problems *found);

size_t settings_count(const settings *values, const char *name);
/* A zeroed value when there is none. */
const setting_value *settings_at(const settings *values, const char *name, size_t index);

/* A path as seen from the working directory. */
char *resolve_path(const argument *given, const char *path);

/* Whether the value is a file, a folder or "-", and not a name. */
bool setting_is_path(const vf_setting *declared, const setting_value *value);

/* Appends the settings that have values, as lines of a config file, with absolute paths. */
void settings_print(GString *text, const settings *values, const vf_setting *declared);
/* The values of one setting, with commas between. */
void values_print(GString *text, const settings *values, const vf_setting *declared);
void print_quoted(GString *text, const char *string);

const char *setting_type_name(const vf_setting *declared);

#endif
