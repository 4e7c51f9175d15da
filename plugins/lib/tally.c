#include "lib/tally.h"

#include <glib.h>

const vf_kind TALLY_KIND[] = {{"counts", (const char *const[]){"outcome", "rows", NULL}}, {0}};

char *tally_describe(const char *const *outcomes, const size_t *rows, size_t count) {
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < count; i++)
        if (rows[i] > 0)
            g_string_append_printf(text, "%s%zu %s", text->len > 0 ? ", " : "", rows[i],
                                   outcomes[i]);
    if (text->len == 0)
        g_string_append(text, "no rows");
    return g_string_free(text, FALSE);
}

vf_table *tally_table(const char *const *outcomes, const size_t *rows, size_t count) {
    vf_table *table = vf_table_new();
    vf_column *names = vf_table_add(table, "outcome", VF_TEXT);
    vf_column *numbers = vf_table_add(table, "rows", VF_INT);
    for (size_t i = 0; i < count; i++) {
        if (rows[i] > 0) {
            vf_add_string(names, outcomes[i]);
            vf_add_int(numbers, (int64_t)rows[i]);
        }
    }
    return table;
}
