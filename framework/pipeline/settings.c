#include "pipeline/settings.h"

#include <math.h>

#include "registry/registry.h"

static void clear_value(void *item) { g_free(((setting_value *)item)->text); }

settings *settings_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
}

size_t settings_count(const settings *values, const char *name) {
    const GArray *list = g_hash_table_lookup((settings *)values, name);
    return list ? list->len : 0;
}

const setting_value *settings_at(const settings *values, const char *name, size_t index) {
    static const setting_value none = {0};
    const GArray *list = g_hash_table_lookup((settings *)values, name);
    return list && index < list->len ? &g_array_index(list, setting_value, index) : &none;
}

const char *setting_type_name(const vf_setting *declared) {
    static const char *const names[] = {"an integer", "a number", "true or false",   "text",
                                        "a choice",   "a path",   "a path or a name"};
    return names[declared->type];
}

char *resolve_path(const argument *given, const char *path) {
    if (strncmp(path, "~/", 2) == 0)
        return g_build_filename(g_get_home_dir(), path + 2, NULL);
    if (!given->folder || strcmp(given->folder, ".") == 0 || g_path_is_absolute(path) ||
        strcmp(path, "-") == 0)
        return g_strdup(path);
    return g_build_filename(given->folder, path, NULL);
}

static bool convert_path(const vf_setting *declared, const argument *given, setting_value *value,
                         problems *found) {
    g_autofree char *path = resolve_path(given, value->text);
    if (strcmp(path, "-") == 0 || (*value->text && g_file_test(path, G_FILE_TEST_EXISTS))) {
        g_free(value->text);
        value->text = g_steal_pointer(&path);
        return true;
    }
    if (declared->type == VF_SETTING_SOURCE && g_uri_peek_scheme(value->text))
        return true;
    const bool explained = declared->type == VF_SETTING_SOURCE && declared->help;
    problems_add(found, given->where, "'%s': there is no file or folder %s%s%s", declared->name,
                 path, explained ? "; give " : "", explained ? declared->help : "");
    return false;
}

static bool convert_choice(const vf_setting *declared, const argument *given, setting_value *value,
                           problems *found) {
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (value->integer = 0; declared->choices[value->integer]; value->integer++) {
        if (g_ascii_strcasecmp(declared->choices[value->integer], value->text) == 0)
            return true;
        g_ptr_array_add(known, (void *)declared->choices[value->integer]);
    }
    problems_unknown(found, given->where, declared->name, value->text, known);
    return false;
}

static bool has_type(const vf_setting *declared, literal_type type, setting_value *value) {
    const vf_text text = vf_text_of(value->text);
    bool truth = false;
    switch (declared->type) {
    case VF_SETTING_INT:
    case VF_SETTING_FLOAT:
        return (type == LITERAL_WORD || type == LITERAL_NUMBER) &&
               vf_text_to_float(text, &value->number) && isfinite(value->number) &&
               (declared->type == VF_SETTING_FLOAT || vf_text_to_int(text, &value->integer));
    case VF_SETTING_BOOL:
        if (type == LITERAL_STRING || type == LITERAL_NUMBER || !vf_text_to_bool(text, &truth))
            return false;
        value->integer = truth;
        return true;
    case VF_SETTING_STRING:
    case VF_SETTING_CHOICE:
        return true;
    default:
        return type == LITERAL_WORD || type == LITERAL_STRING;
    }
}

static bool convert(const vf_setting *declared, const argument *given, literal_type type,
                    setting_value *value, problems *found) {
    if (type == LITERAL_FLAG && declared->type != VF_SETTING_BOOL) {
        problems_add(found, given->where, "%s must follow", setting_type_name(declared));
        return false;
    }
    if (!has_type(declared, type, value)) {
        const char *quote = type == LITERAL_STRING ? "\"" : "";
        problems_add(found, given->where, "'%s' must be %s, not %s%s%s", declared->name,
                     setting_type_name(declared), quote, value->text, quote);
        return false;
    }
    if (declared->type == VF_SETTING_CHOICE)
        return convert_choice(declared, given, value, found);
    if (declared->type == VF_SETTING_PATH || declared->type == VF_SETTING_SOURCE)
        return convert_path(declared, given, value, found);
    if (declared->type <= VF_SETTING_FLOAT && (declared->min != 0 || declared->max != 0) &&
        (value->number < declared->min || value->number > declared->max)) {
        problems_add(found, given->where, "'%s' must be from %.15g to %.15g, not %s",
                     declared->name, declared->min, declared->max, value->text);
        return false;
    }
    return true;
}

/* On the command line, a list of numbers or choices may also be one word with commas. */
static void add_values(GArray *list, const vf_setting *declared, const argument *given,
                       const literal *word, problems *found) {
    const bool splits = declared->list && word->type == LITERAL_WORD &&
                        (declared->type <= VF_SETTING_FLOAT || declared->type == VF_SETTING_CHOICE);
    vf_text rest = vf_text_of(word->text);
    for (vf_text part; vf_text_split(&rest, splits ? ',' : '\0', &part);) {
        setting_value value = {.text = g_strndup(part.data, part.size)};
        if (convert(declared, given, word->type, &value, found))
            g_array_append_val(list, value);
        else
            g_free(value.text);
    }
}

void settings_bind(settings *values, const vf_setting *declared, const section *given,
                   problems *found) {
    FOR_EACH_NAMED (setting, declared) {
        GArray *list = g_array_new(FALSE, FALSE, sizeof(setting_value));
        g_array_set_clear_func(list, clear_value);
        g_hash_table_insert(values, (void *)setting->name, list);
        const argument *own = section_find(given, setting->name);
        const size_t count = own ? own->literals->len : 0;
        if (count > 1 && !setting->list)
            problems_add(found, own->where, "'%s' takes one value, not %zu", setting->name, count);
        else if (count == 0 && setting->required)
            problems_add(found, given->where, "'%s' needs the setting '%s'", given->name,
                         setting->name);
        else if (count == 0 && setting->fallback)
            add_values(list, setting, &(argument){.where = given->where},
                       &(literal){LITERAL_WORD, (char *)setting->fallback}, found);
        else
            for (size_t i = 0; i < count; i++)
                add_values(list, setting, own, argument_at(own, i), found);
    }
}
