#include "recombination/filter/conditions.h"

#include <glib.h>

bool condition_parse(const char *text, condition *parsed, vf_error *error) {
    static const struct {
        const char *sign;
        comparison how;
    } signs[] = {{"!=", IS_NOT}, {"<=", AT_MOST}, {">=", AT_LEAST}, {"==", IS},
                 {"=", IS},      {"~", HOLDS},    {"<", BELOW},     {">", ABOVE}};
    const size_t at = strcspn(text, "=!<>~");
    for (size_t i = 0; at > 0 && i < G_N_ELEMENTS(signs); i++) {
        if (!g_str_has_prefix(text + at, signs[i].sign))
            continue;
        *parsed = (condition){vf_text_trim((vf_text){text, at}),
                              vf_text_trim(vf_text_of(text + at + strlen(signs[i].sign))),
                              signs[i].how, 0};
        return parsed->how < AT_MOST || vf_text_to_float(parsed->values, &parsed->number) ||
               vf_fail(error, "'%s' must compare with a number", text);
    }
    return vf_fail(error, "'%s' must be a column, one of = != ~ < <= > >=, and a value", text);
}

/* Text matches whatever its case, and numbers and truth values however they are spelt. */
static bool same_value(vf_text cell, vf_text value) {
    double a = 0, b = 0;
    bool p = false, q = false;
    return (cell.size == value.size &&
            g_ascii_strncasecmp(cell.data, value.data, cell.size) == 0) ||
           (vf_text_to_float(value, &b) && vf_text_to_float(cell, &a) && a == b) ||
           (vf_text_to_bool(value, &q) && vf_text_to_bool(cell, &p) && p == q);
}

static bool matches(const condition *test, vf_text cell) {
    vf_text rest = test->values;
    for (vf_text value; vf_text_split(&rest, '|', &value);) {
        value = vf_text_trim(value);
        if (test->how == HOLDS ? memmem(cell.data, cell.size, value.data, value.size) != NULL
                               : same_value(cell, value))
            return test->how != IS_NOT;
    }
    return test->how == IS_NOT;
}

static bool compares(const condition *test, double value) {
    return test->how == AT_MOST    ? value <= test->number
           : test->how == AT_LEAST ? value >= test->number
           : test->how == BELOW    ? value < test->number
                                   : value > test->number;
}

bool condition_apply(const condition *test, const vf_table *table, bool *passes, vf_error *error) {
    g_autofree char *name = g_strndup(test->column.data, test->column.size);
    const bool numeric = test->how >= AT_MOST;
    vf_auto(vf_column) column = vf_table_require(table, name, numeric ? VF_FLOAT : VF_TEXT, error);
    for (size_t row = 0; column && row < vf_table_rows(table); row++)
        passes[row] = passes[row] && (numeric ? compares(test, vf_get_float(column, row))
                                              : matches(test, vf_get_text(column, row)));
    return column != NULL;
}
