/* A config file to a request, through libconfig. */
#include <libconfig.h>

#include "pipeline/config_text.h"
#include "pipeline/request.h"

enum { MAX_STEPS = 1000 };

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(config_t, config_destroy)

static char *locate(const config_text *text, size_t line) {
    const config_origin origin = config_text_origin(text, line);
    return g_strdup_printf("%s:%zu", origin.file, origin.line);
}

static bool add_literal(argument *given, const config_setting_t *value) {
    char number[VF_NUMBER_BYTES];
    switch (config_setting_type(value)) {
    case CONFIG_TYPE_STRING:
        argument_add(given, LITERAL_STRING, config_setting_get_string(value));
        return true;
    case CONFIG_TYPE_BOOL:
        argument_add(given, LITERAL_BOOL, config_setting_get_bool(value) ? "true" : "false");
        return true;
    case CONFIG_TYPE_INT64:
        g_snprintf(number, sizeof number, "%lld", config_setting_get_int64(value));
        break;
    case CONFIG_TYPE_FLOAT:
        *vf_format_float(number, config_setting_get_float(value)) = '\0';
        break;
    default:
        return false;
    }
    argument_add(given, LITERAL_NUMBER, number);
    return true;
}

static bool add_argument(const config_text *text, section *owner, const config_setting_t *setting,
                         vf_error *error) {
    const unsigned line = config_setting_source_line(setting);
    g_autofree char *where = locate(text, line);
    g_autofree char *folder = g_path_get_dirname(config_text_origin(text, line).file);
    argument *given = section_set(owner, config_setting_name(setting), where, folder);
    const bool list = config_setting_is_list(setting);
    for (int i = 0; i < (list ? config_setting_length(setting) : 1); i++)
        if (!add_literal(given, list ? config_setting_get_elem(setting, (unsigned)i) : setting))
            return vf_fail(error, "%s: '%s' must be a value or a list of values%s", where,
                           given->name, *owner->name ? "" : "; steps go inside steps = { ... }");
    return true;
}

static bool add_steps(const config_text *text, request *wanted, const config_setting_t *steps,
                      vf_error *error) {
    g_autofree char *start = locate(text, config_setting_source_line(steps));
    if (!config_setting_is_group(steps) || config_setting_length(steps) > MAX_STEPS)
        return vf_fail(error, "%s: 'steps' must be a group of up to %d steps: { name = { ... }; }",
                       start, MAX_STEPS);
    for (int i = 0; i < config_setting_length(steps); i++) {
        const config_setting_t *step = config_setting_get_elem(steps, (unsigned)i);
        g_autofree char *where = locate(text, config_setting_source_line(step));
        if (!config_setting_is_group(step))
            return vf_fail(error, "%s: the step '%s' must be a group: { plugin = \"...\"; }", where,
                           config_setting_name(step));
        section *owner = request_add_step(wanted, config_setting_name(step), where);
        for (int k = 0; k < config_setting_length(step); k++)
            if (!add_argument(text, owner, config_setting_get_elem(step, (unsigned)k), error))
                return false;
    }
    return true;
}

request *request_from_config(const char *path, vf_error *error) {
    g_autoptr(config_text) text = config_text_read(path, error);
    if (!text)
        return NULL;
    g_auto(config_t) config;
    config_init(&config);
    if (!config_read_string(&config, text->text->str)) {
        g_autofree char *where = locate(text, (size_t)config_error_line(&config));
        vf_error_set(error, "%s: %s", where, config_error_text(&config));
        return NULL;
    }
    g_autoptr(request) wanted = request_new();
    const config_setting_t *root = config_root_setting(&config);
    for (int i = 0; i < config_setting_length(root); i++) {
        const config_setting_t *setting = config_setting_get_elem(root, (unsigned)i);
        if (!(strcmp(config_setting_name(setting), "steps") == 0
                  ? add_steps(text, wanted, setting, error)
                  : add_argument(text, wanted->globals, setting, error)))
            return NULL;
    }
    if (wanted->steps->len == 0) {
        vf_error_set(error, "%s:1: there are no steps: steps = { name = { plugin = \"...\"; }; };",
                     path);
        return NULL;
    }
    return g_steal_pointer(&wanted);
}
