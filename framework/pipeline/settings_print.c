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
        g_autofree char *brief = g_strdup_printf("%.15g", value->number);
        const size_t start = text->len;
        g_string_append_printf(text, "%.*g", g_ascii_strtod(brief, NULL) == value->number ? 15 : 17,
                               value->number);
        g_string_append(text, strpbrk(text->str + start, ".e") ? "" : ".0");
    } else if (declared->type == VF_SETTING_BOOL) {
        g_string_append(text, value->integer ? "true" : "false");
    } else {
        g_autofree char *path =
            setting_is_path(declared, value) ? absolute_path(value->text) : NULL;
        print_quoted(text, path ? path : value->text);
    }
}

void settings_print(GString *text, const settings *values, const vf_setting *declared) {
    FOR_EACH_NAMED (setting, declared) {
        const size_t count = settings_count(values, setting->name);
        if (count == 0 && !setting->fallback)
            continue;
        g_string_append_printf(text, "    %s = %s", setting->name, count != 1 ? "(" : "");
        for (size_t i = 0; i < count; i++) {
            g_string_append(text, i > 0 ? ", " : "");
            print_value(text, setting, settings_at(values, setting->name, i));
        }
        g_string_append(text, count != 1 ? ");\n" : ";\n");
    }
}
