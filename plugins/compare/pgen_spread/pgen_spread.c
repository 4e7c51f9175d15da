/* The pgen_spread plugin: how much each junction's Pgen varies across models. */
#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <vdjflow/vdjflow.h>

#include "compare/lib/pairs.h"
#include "lib/columns.h"

typedef enum { CLASS_LOW, CLASS_MEDIUM, CLASS_HIGH, CLASS_COUNT } pgen_class;
static const char *const CLASS_NAMES[] = {"low", "medium", "high", NULL};
static const double CLASS_LIMITS[] = {1e-16, 1e-8};

static const double QUANTILES[] = {0.05, 0.25, 0.5, 0.75, 0.95};
enum { QUANTILE_COUNT = 5 };

/* Ratios are counted by their logarithm, in bins of 0.5%. */
enum {
    BINS_PER_DECADE = 500,
    DECADES = 30,
    BINS = BINS_PER_DECADE * DECADES,
    MOST_CELLS = 1 << 30
};

typedef struct {
    const vf_call *call;
    vf_table *models, *junctions; /* a row for each */
    size_t model_count, junction_count;
    double *values; /* [junction][model] */
    uint8_t *classes;
    uint8_t *relations; /* [model][model] */
    uint32_t *strata;   /* of each junction, by the `by` columns */
    size_t stratum_count;
} spread;

static void spread_clear(spread *all) {
    vf_table_unref(all->models);
    vf_table_unref(all->junctions);
    g_free(all->values);
    g_free(all->classes);
    g_free(all->relations);
    g_free(all->strata);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(spread, spread_clear)

/* Numbers the distinct rows of a table, and returns them. With no columns all rows are alike. */
static vf_table *distinct_rows(const vf_table *table, size_t rows, uint32_t *numbers,
                               size_t *count) {
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    for (size_t i = 0; i < vf_table_width(table); i++)
        g_ptr_array_add(columns, (void *)vf_table_column(table, i));
    memset(numbers, 0, rows * sizeof *numbers);
    *count = columns->len > 0 ? vf_number_distinct((const vf_column *const *)columns->pdata,
                                                   columns->len, numbers)
                              : rows > 0;
    g_autofree uint32_t *firsts = g_new(uint32_t, *count + 1);
    for (size_t row = rows; row-- > 0;)
        firsts[numbers[row]] = (uint32_t)row;
    return vf_table_take(table, firsts, *count);
}

static bool add_by_columns(const vf_call *call, const vf_table *from, vf_table *to,
                           vf_error *error) {
    for (size_t i = 0; i < vf_count(call, "by"); i++) {
        const char *name = vf_string_at(call, "by", i);
        if (!vf_table_find(from, name))
            return vf_fail(error, "there is no column '%s'", name);
        vf_table_set(to, name, VF_DATA, vf_column_ref(vf_table_find(from, name)));
    }
    return true;
}

static bool gather(spread *all, vf_error *error) {
    static const char *const identity[] = {"sample_id", "junction_aa", "junction", "sequence",
                                           "v_call",    "j_call",      NULL};
    const vf_table *table = vf_input(all->call, "pgen");
    const size_t rows = vf_table_rows(table);
    vf_auto(vf_column) values =
        vf_table_require(table, vf_string(all->call, "value"), VF_FLOAT, error);
    vf_auto(vf_table) models = vf_table_new();
    vf_auto(vf_table) junctions = vf_table_new();
    if (!values || !add_by_columns(all->call, table, junctions, error))
        return false;
    for (size_t i = 0; i < vf_table_width(table); i++) {
        const char *name = vf_table_name(table, i);
        if (g_str_has_prefix(name, "model_") || g_strv_contains(identity, name))
            vf_table_set(name[0] == 'm' ? models : junctions,
                         name + (name[0] == 'm' ? strlen("model_") : 0), VF_DATA,
                         vf_column_ref(vf_table_column(table, i)));
    }
    g_autofree uint32_t *numbers = g_new(uint32_t, 2 * rows + 1);
    all->models = distinct_rows(models, rows, numbers, &all->model_count);
    all->junctions = distinct_rows(junctions, rows, numbers + rows, &all->junction_count);
    if (all->model_count * MAX(all->model_count, all->junction_count) > MOST_CELLS)
        return vf_fail(error, "%zu junctions under %zu models are more than the limit of %d values",
                       all->junction_count, all->model_count, MOST_CELLS);
    all->values = g_new(double, all->model_count * all->junction_count + 1);
    for (size_t i = 0; i < all->model_count * all->junction_count; i++)
        all->values[i] = NAN;
    for (size_t row = 0; row < rows; row++)
        all->values[numbers[rows + row] * all->model_count + numbers[row]] =
            vf_get_float(values, row);
    return true;
}

static void add_quantile_columns(vf_table *table, const char *prefix, vf_column **columns) {
    for (size_t q = 0; q < QUANTILE_COUNT; q++) {
        g_autofree char *name = g_strdup_printf("%s_p%.0f", prefix, 100 * QUANTILES[q]);
        columns[q] = vf_table_add(table, name, VF_FLOAT);
    }
}

/* Over the models that give a junction more than zero. */
static vf_table *percentiles(spread *all) {
    vf_table *table = vf_table_copy(all->junctions);
    vf_column *models = vf_table_add(table, "models", VF_INT),
              *zeros = vf_table_add(table, "zeros", VF_INT), *columns[QUANTILE_COUNT];
    add_quantile_columns(table, "pgen", columns);
    vf_column *ratios = vf_table_add(table, "max_ratio", VF_FLOAT),
              *classes = vf_table_add(table, "class", VF_TEXT);
    g_autofree double *sorted = g_new(double, all->model_count + 1);
    all->classes = g_malloc(all->junction_count + 1);
    for (size_t junction = 0; junction < all->junction_count; junction++) {
        size_t count = 0, zero = 0;
        for (size_t m = 0; m < all->model_count; m++) {
            sorted[count] = all->values[junction * all->model_count + m];
            zero += sorted[count] == 0;
            count += sorted[count] > 0;
        }
        gsl_sort(sorted, 1, count);
        vf_add_int(models, (int64_t)count);
        vf_add_int(zeros, (int64_t)zero);
        for (size_t q = 0; q < QUANTILE_COUNT; q++)
            vf_add_float(columns[q], count > 0 ? gsl_stats_quantile_from_sorted_data(
                                                     sorted, 1, count, QUANTILES[q])
                                               : NAN);
        const double median = vf_get_float(columns[QUANTILE_COUNT / 2], junction);
        all->classes[junction] =
            (uint8_t)(count > 0 ? (median >= CLASS_LIMITS[0]) + (median >= CLASS_LIMITS[1])
                                : CLASS_COUNT);
        vf_add_float(ratios, count > 0 ? sorted[count - 1] / sorted[0] : NAN);
        vf_add_string(classes, CLASS_NAMES[all->classes[junction]]);
    }
    return table;
}

typedef struct {
    int64_t bins[BINS + 1];
    int64_t with_zero;
} ratio_counts;

static int64_t count_pairs(const ratio_counts *counts) {
    int64_t pairs = 0;
    for (size_t bin = 0; bin <= BINS; bin++)
        pairs += counts->bins[bin];
    return pairs;
}

static void count_ratios(const spread *all, size_t junction, double *logs,
                         ratio_counts *by_relation) {
    const size_t count = all->model_count;
    for (size_t m = 0; m < count; m++)
        logs[m] = BINS_PER_DECADE * log10(all->values[junction * count + m]);
    for (size_t a = 0; a < count; a++) {
        for (size_t b = a + 1; b < count; b++) {
            ratio_counts *own = &by_relation[all->relations[a * count + b]];
            const double gap = fabs(logs[a] - logs[b]);
            if (isfinite(gap))
                own->bins[(int)MIN(BINS, gap + 0.5)]++;
            else
                own->with_zero += isinf(logs[a]) || isinf(logs[b]);
        }
    }
}

static vf_table *ratio_row(const spread *all, size_t junction, int64_t junctions, relation kin,
                           const ratio_counts *counts) {
    vf_error unused;
    vf_auto(vf_table) example = vf_table_take(all->junctions, &(uint32_t){(uint32_t)junction}, 1);
    const int64_t pairs = count_pairs(counts);
    vf_table *row = vf_table_new();
    add_by_columns(all->call, example, row, &unused);
    vf_add_string(vf_table_add(row, "class", VF_TEXT), CLASS_NAMES[all->classes[junction]]);
    vf_add_string(vf_table_add(row, "relation", VF_TEXT), RELATION_NAMES[kin]);
    vf_add_int(vf_table_add(row, "junctions", VF_INT), junctions);
    vf_add_int(vf_table_add(row, "pairs", VF_INT), pairs);
    vf_add_int(vf_table_add(row, "pairs_with_zero", VF_INT), counts->with_zero);
    vf_column *columns[QUANTILE_COUNT];
    add_quantile_columns(row, "ratio", columns);
    int64_t seen = counts->bins[0];
    for (size_t q = 0, bin = 0; q < QUANTILE_COUNT; q++) {
        while ((double)seen < QUANTILES[q] * (double)pairs)
            seen += counts->bins[++bin];
        vf_add_float(columns[q],
                     pairs > 0 ? round(1000 * pow(10, (double)bin / BINS_PER_DECADE)) / 1000 : NAN);
    }
    return row;
}

/* The rows of one stratum and class. */
static vf_table *summarise_ratios(void *context, vf_item item, vf_error *error) {
    (void)error;
    const spread *all = context;
    g_autofree ratio_counts *counts = g_new0(ratio_counts, RELATION_COUNT);
    g_autofree double *logs = g_new(double, all->model_count + 1);
    int64_t junctions = 0;
    size_t last = 0;
    for (size_t junction = 0; junction < all->junction_count; junction++) {
        if (all->strata[junction] == item.index / CLASS_COUNT &&
            all->classes[junction] == item.index % CLASS_COUNT) {
            count_ratios(all, last = junction, logs, counts);
            junctions++;
        }
    }
    g_autoptr(GPtrArray) rows = table_list_new();
    for (relation kin = 0; kin < RELATION_COUNT; kin++)
        if (count_pairs(&counts[kin]) + counts[kin].with_zero > 0)
            g_ptr_array_add(rows, ratio_row(all, last, junctions, kin, &counts[kin]));
    return vf_table_concat((const vf_table *const *)rows->pdata, rows->len);
}

static bool run(vf_call *call, vf_error *error) {
    g_auto(spread) all = {call};
    if (!gather(&all, error))
        return false;
    vf_publish(call, "percentiles", percentiles(&all));
    all.relations = g_malloc(all.model_count * all.model_count + 1);
    for (size_t pair = 0; pair < all.model_count * all.model_count; pair++)
        all.relations[pair] =
            (uint8_t)relation_of(all.models, pair / all.model_count, pair % all.model_count);
    vf_auto(vf_table) by = vf_table_new();
    add_by_columns(call, all.junctions, by, error);
    all.strata = g_new(uint32_t, all.junction_count + 1);
    vf_table_unref(distinct_rows(by, all.junction_count, all.strata, &all.stratum_count));
    vf_auto(vf_table) ratios =
        vf_map_concat(call, all.stratum_count * CLASS_COUNT, summarise_ratios, &all, error);
    if (vf_table_rows(ratios) > 0)
        vf_publish(call, "ratios", g_steal_pointer(&ratios));
    return true;
}

const vf_plugin vdjflow_plugin = {
    .abi_version = VF_ABI_VERSION,
    .name = "pgen_spread",
    .summary = "Percentiles and pairwise ratios of Pgen across models",
    .inputs =
        (const vf_input_port[]){
            {"pgen", "pgen", VF_WHOLE, .help = "the same junctions under many models"}, {0}},
    .outputs =
        (const vf_output_port[]){{"percentiles", "pgen_percentiles",
                                  "for each junction, over the models that give it more than 0; "
                                  "class is by the median: low under 1e-16, high from 1e-8"},
                                 {"ratios", "pgen_ratios",
                                  "the larger Pgen over the smaller, to 0.5%, by class and the "
                                  "models' relation; data replicates are the noise floor"},
                                 {0}},
    .settings =
        (const vf_setting[]){{"by", VF_SETTING_STRING, .list = true,
                              .help = "columns to summarise the ratios by, such as antigen"},
                             {"value", VF_SETTING_STRING, "pgen_aa",
                              .help = "the column to compare, such as pgen_nt"},
                             {0}},
    .kinds =
        (const vf_kind[]){
            {"pgen_ratios", (const char *const[]){"class", "relation", "ratio_p50", NULL}}, {0}},
    .run = run,
};
