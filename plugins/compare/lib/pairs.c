#include "compare/lib/pairs.h"

#include <math.h>

#include "lib/columns.h"

const char *const RELATION_NAMES[] = {"data replicate", "same subject", "twin", "unrelated",
                                      "truth"};

bool same_value(const vf_table *members, const char *name, size_t a, size_t b) {
    const vf_column *column = vf_table_find(members, name);
    if (!column || vf_is_null(column, a) || vf_is_null(column, b))
        return false;
    if (vf_column_type(column) != VF_TEXT)
        return vf_column_type(column) <= VF_FLOAT &&
               vf_get_float(column, a) == vf_get_float(column, b);
    return vf_text_equal(vf_get_text(column, a), vf_get_text(column, b)) &&
           (strcmp(name, "sample_id") == 0 || !vf_text_is_missing(vf_get_text(column, a)));
}

static bool differ_in(const vf_table *members, const char *name, size_t a, size_t b) {
    return (same_value(members, name, a, a) || same_value(members, name, b, b)) &&
           !same_value(members, name, a, b);
}

relation relation_of(const vf_table *members, size_t a, size_t b) {
    const bool one_sample =
        same_value(members, "sample_id", a, b) || !vf_table_find(members, "sample_id");
    /* Models that perturb has changed in different ways are not replicates. */
    if (one_sample && (differ_in(members, "target", a, b) || differ_in(members, "factor", a, b)))
        return RELATION_UNRELATED;
    return one_sample                                ? RELATION_REPLICATE
           : same_value(members, "subject_id", a, b) ? RELATION_SAME_SUBJECT
           : same_value(members, "pair_id", a, b)    ? RELATION_TWIN
                                                     : RELATION_UNRELATED;
}

vf_table *pairs_table(const vf_table *members, const uint32_t *a, const uint32_t *b, size_t count) {
    vf_table *table = vf_table_new();
    for (size_t side = 0; side < 2; side++) {
        vf_auto(vf_table) taken = vf_table_take(members, side == 0 ? a : b, count);
        for (size_t i = 0; i < vf_table_width(taken); i++) {
            g_autofree char *name =
                g_strconcat(side == 0 ? "a_" : "b_", vf_table_name(taken, i), NULL);
            vf_table_set(table, name, VF_DATA, vf_column_ref(vf_table_column(taken, i)));
        }
    }
    vf_column *relations = vf_table_add(table, "relation", VF_TEXT);
    vf_column *batches =
        vf_table_find(members, "batch") ? vf_table_add(table, "different_batch", VF_BOOL) : NULL;
    for (size_t i = 0; i < count; i++) {
        vf_add_view(relations, vf_text_of(RELATION_NAMES[relation_of(members, a[i], b[i])]));
        if (batches)
            vf_add_bool(batches, !same_value(members, "batch", a[i], b[i]));
    }
    return table;
}

/* One member of each pair, without the prefix or the replicate. */
static vf_table *one_side(const vf_table *table, const char *prefix) {
    vf_table *members = vf_table_new();
    for (size_t i = 0; i < vf_table_width(table); i++) {
        const char *name = vf_table_name(table, i);
        if (g_str_has_prefix(name, prefix) && strcmp(name + 2, "replicate") != 0)
            vf_table_set(members, name + 2, VF_DATA, vf_column_ref(vf_table_column(table, i)));
    }
    return members;
}

static void number_samples(const vf_table *pairs, distance_list *list) {
    vf_auto(vf_table) a = one_side(pairs, "a_");
    vf_auto(vf_table) b = one_side(pairs, "b_");
    vf_auto(vf_table) both = vf_table_concat((const vf_table *[]){a, b}, 2);
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    for (size_t i = 0; i < vf_table_width(both); i++)
        g_ptr_array_add(columns, (void *)vf_table_column(both, i));
    uint32_t *numbers = list->sample[0] = g_new0(uint32_t, 2 * list->count + 1);
    list->sample[1] = numbers + list->count;
    const size_t samples =
        columns->len > 0
            ? vf_number_distinct((const vf_column *const *)columns->pdata, columns->len, numbers)
            : 0;
    g_autofree uint32_t *firsts = g_new(uint32_t, samples + 1);
    for (size_t row = vf_table_rows(both); row-- > 0;)
        firsts[numbers[row]] = (uint32_t)row;
    list->samples = vf_table_take(both, firsts, samples);
}

bool distances_read(const vf_table *table, const char *column, distance_list *list,
                    vf_error *error) {
    const vf_column *relations = text_column(table, "relation");
    g_autofree uint32_t *rows = g_new(uint32_t, vf_table_rows(table) + 1);
    for (uint32_t row = 0; row < vf_table_rows(table); row++)
        if (!vf_text_is(text_cell(relations, row), RELATION_NAMES[RELATION_TRUTH]))
            rows[list->count++] = row;
    vf_auto(vf_table) pairs = vf_table_take(table, rows, list->count);
    vf_auto(vf_column) values = vf_table_require(pairs, column, VF_FLOAT, error);
    vf_auto(vf_column) a = NULL;
    vf_auto(vf_column) b = NULL;
    if (!values || !optional_column(pairs, "a_replicate", VF_INT, &a, error) ||
        !optional_column(pairs, "b_replicate", VF_INT, &b, error))
        return false;
    number_samples(pairs, list);
    list->distance = g_new(double, list->count + 1);
    list->replicate[0] = g_new(int64_t, 2 * list->count + 1);
    list->replicate[1] = list->replicate[0] + list->count;
    for (size_t i = 0; i < list->count; i++) {
        char place[1024];
        list->distance[i] = vf_get_float(values, i);
        list->replicate[0][i] = a ? vf_get_int(a, i) : 1;
        list->replicate[1][i] = b ? vf_get_int(b, i) : 1;
        if (!isfinite(list->distance[i]))
            return vf_fail(error, "%s has no %s", vf_table_locate(pairs, i, place, sizeof place),
                           column);
    }
    return true;
}

void distances_clear(distance_list *list) {
    vf_table_unref(list->samples);
    g_free(list->sample[0]);
    g_free(list->replicate[0]);
    g_free(list->distance);
}

char *sample_name(const vf_table *samples, size_t row) {
    const vf_text id = text_cell(text_column(samples, "sample_id"), row);
    return id.size > 0 ? g_strndup(id.data, id.size) : g_strdup_printf("sample %zu", row + 1);
}
