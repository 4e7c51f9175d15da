/* Prepares a config file's text for libconfig, whose scanner misreads some input in silence.
 *
 * An unclosed comment or string, strings with no comma between them and integers beyond 64 bits
 * become errors. Integers get the L suffix, arrays become lists (which may mix types), trailing
 * commas and comments go, and @include is expanded relative to the including file. */
#ifndef VF_PIPELINE_CONFIG_TEXT_H
#define VF_PIPELINE_CONFIG_TEXT_H

#include <glib.h>
#include <vdjflow/base.h>

typedef struct {
    const char *file;
    size_t line;
} config_origin;

typedef struct {
    GString *text;
    GArray *origins; /* config_origin, for each line of the text */
    GStringChunk *names;
} config_text;

config_text *config_text_read(const char *path, vf_error *error);
void config_text_free(config_text *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(config_text, config_text_free)

/* Where a line of the prepared text, counted from 1, came from. */
config_origin config_text_origin(const config_text *config, size_t line);

#endif
