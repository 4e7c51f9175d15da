/* Settings back into the syntax of a config file. */
#include "files/files.h"
#include "pipeline/settings.h"
#include "registry/registry.h"

bool setting_is_path(const vf_setting *declared, const setting_value *value) {
    return declared->type == VF_SETTING_PATH ||
           (declared->type == VF_SETTING_SOURCE &&
            (strcmp(value->text, "-") == 0 || g_file_test(value->text, G_FILE_TEST_EXISTS)));
}

void print_quoted(GString *text, const char *string) {
    g_string_append_c(text, '"');
    for (const char *c = string; *c; c++) {
        if (g_ascii_iscntrl(*c))
            g_string_append_printf(text, "\\x%02X", *c);
        else
            g_string_append_printf(text, "%s%c", *c == '"' || *c == '\\' ? "\\" : "", *c);
    }
    g_string_append_c(text, '"');
}

static void print_value(GString *text, const vf_setting *declared, const setting_value *value) {
    if (declared->type == VF_SETTING_INT) {
        g_string_append_printf(text, "%" G_GINT64_FORMAT "%s", value->integer,
                               value->integer == (int32_t)value->integer ? "" : "L");
    } else if (declared->type == VF_SETTING_FLOAT) {
        char number[VF_NUMBER_BYTES];
        *vf_format_float(number, value->number) = '\0';
        g_string_append_printf(text, "%s%s", number, strpbrk(number, ".e") ? "" : ".0");
    } else if (declared->type == VF_SETTING_BOOL) {
        g_string_append(text, value->integer ? "true" : "false");
    } else {
        g_autofree char *path =
            setting_is_path(declared, value) ? absolute_path(value->text) : NULL;
        print_quoted(text, path ? path : value->text);
    }
}

void values_print(GString *text, const settings *values, const vf_setting *declared) {
    for (size_t i = 0; i < settings_count(values, declared->name); i++) {
        g_string_append(text, i > 0 ? ", " : "");
        print_value(text, declared, settings_at(values, declared->name, i));
    }
}

void settings_print(GString *text, const settings *values, const vf_setting *declared) {
    FOR_EACH_NAMED (setting, declared) {
        const size_t count = settings_count(values, setting->name);
        if (count == 0 && !setting->fallback)
            continue;
        g_string_append_printf(text, "    %s = %s", setting->name, count != 1 ? "(" : "");
        values_print(text, values, setting);
        g_string_append(text, count != 1 ? ");\n" : ";\n");
    }
}
