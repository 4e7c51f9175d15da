#include "report/report/rows.h"

#include <gsl/gsl_statistics_double.h>

#include "report/lib/svg.h"

const vf_column *number_column(const vf_table *table, const char *name) {
    const vf_column *column = vf_table_find(table, name);
    return column && vf_column_type(column) <= VF_BOOL ? column : NULL;
}

double number_cell(const vf_column *column, size_t row) {
    if (!column || vf_is_null(column, row))
        return NAN;
    return vf_column_type(column) == VF_BOOL ? vf_get_bool(column, row) : vf_get_float(column, row);
}

char *cell_text(const vf_table *table, const char *name, size_t row) {
    const vf_column *numbers = number_column(table, name);
    if (!numbers) {
        const vf_text text = text_at(table, name, row);
        return g_strndup(text.size > 0 ? text.data : "", text.size);
    }
    if (vf_column_type(numbers) == VF_BOOL && !vf_is_null(numbers, row))
        return g_strdup(vf_get_bool(numbers, row) ? "yes" : "no");
    return g_strdup(number_text(number_cell(numbers, row)).text);
}

char *sample_of(const vf_table *table, size_t row) {
    GString *name = g_string_new(NULL);
    for (size_t i = 0; i < vf_table_width(table); i++) {
        const char *key = vf_table_name(table, i);
        if (vf_table_role(table, i) != VF_KEY || g_str_equal(key, "size") ||
            g_str_equal(key, "replicate"))
            continue;
        g_autofree char *value = cell_text(table, key, row);
        const bool named = number_column(table, key) != NULL;
        g_string_append_printf(name, "%s%s%s%s", name->len > 0 ? ", " : "", named ? key : "",
                               named ? " " : "", value);
    }
    return g_string_free(name, FALSE);
}

char *title_for(const char *title, const vf_table *group) {
    char keys[256];
    g_autofree char *name = name_shortened(vf_table_describe(group, 0, keys, sizeof keys));
    return g_strconcat(title, *name ? ": " : "", name, NULL);
}

column_summary summary_of(const vf_table *table, const char *name) {
    const vf_column *column = number_column(table, name);
    g_autofree double *values = g_new(double, vf_table_rows(table) + 1);
    column_summary all = {0, NAN, NAN, NAN, 0};
    for (size_t row = 0; row < vf_table_rows(table); row++) {
        const double value = number_cell(column, row);
        if (isnan(value))
            continue;
        values[all.count++] = value;
        all.least = fmin(all.least, value);
        all.most = fmax(all.most, value);
        all.sum += value;
    }
    all.median = all.count > 0 ? gsl_stats_median(values, 1, all.count) : NAN;
    all.sum = all.count > 0 ? all.sum : NAN;
    return all;
}

static GArray *row_list_new(void) { return g_array_new(FALSE, FALSE, sizeof(uint32_t)); }

static vf_table *take_rows(const vf_table *table, const GArray *rows) {
    return vf_table_take(table, (const uint32_t *)rows->data, rows->len);
}

static int by_value(const void *a, const void *b, void *column) {
    const double left = number_cell(column, *(const uint32_t *)a);
    const double right = number_cell(column, *(const uint32_t *)b);
    return (left > right) - (left < right);
}

vf_table *sorted_by(const vf_table *table, const char *name) {
    const vf_column *column = number_column(table, name);
    g_autoptr(GArray) rows = row_list_new();
    for (uint32_t row = 0; row < vf_table_rows(table); row++)
        if (!isnan(number_cell(column, row)))
            g_array_append_val(rows, row);
    g_array_sort_with_data(rows, by_value, (void *)column);
    return take_rows(table, rows);
}

vf_table *rows_where(const vf_table *table, const char *name, vf_text value) {
    const vf_column *column = text_column(table, name);
    g_autoptr(GArray) rows = row_list_new();
    for (uint32_t row = 0; row < vf_table_rows(table); row++)
        if (vf_text_equal(text_cell(column, row), value))
            g_array_append_val(rows, row);
    return take_rows(table, rows);
}

GPtrArray *split_by(const vf_table *table, const char *name) {
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    for (size_t i = 0; i < vf_table_width(table); i++)
        if (name ? g_str_equal(vf_table_name(table, i), name) : vf_table_role(table, i) == VF_KEY)
            g_ptr_array_add(columns, (void *)vf_table_column(table, i));
    const size_t rows = vf_table_rows(table);
    g_autofree uint32_t *numbers = g_new0(uint32_t, rows + 1);
    const size_t count =
        columns->len > 0
            ? vf_number_distinct((const vf_column *const *)columns->pdata, columns->len, numbers)
            : rows > 0;
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    while (lists->len < count)
        g_ptr_array_add(lists, row_list_new());
    for (uint32_t row = 0; row < rows; row++)
        g_array_append_val(lists->pdata[numbers[row]], row);
    GPtrArray *parts = table_list_new();
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(parts,
                        count == 1 ? vf_table_ref(table) : take_rows(table, lists->pdata[i]));
    return parts;
}

static size_t count_samples(const vf_table *table) {
    const vf_column *ids = vf_table_find(table, "sample_id");
    ids = ids ? ids : vf_table_find(table, "a_sample_id");
    g_autofree uint32_t *numbers = g_new(uint32_t, vf_table_rows(table) + 1);
    return ids ? vf_number_distinct(&ids, 1, numbers) : 1;
}

vf_table *at_common_size(const vf_table *table) {
    g_autoptr(GPtrArray) sizes = split_by(table, "size");
    const vf_table *best = table;
    size_t most = 0;
    for (guint i = 0; i < sizes->len; i++) {
        const vf_table *part = sizes->pdata[i];
        const size_t samples = count_samples(part);
        if (samples > most ||
            (samples == most && number_at(part, "size", 0) > number_at(best, "size", 0))) {
            best = part;
            most = samples;
        }
    }
    return vf_table_ref(best);
}
