/* The redundancy plugin: how well one layer's degrees predict another's.
 *
 * Q2 = 100 (1 - PRESS / TSS), where a node's leave-one-out residual is its residual over 1 - h, and
 * its leverage is h = 1 / n + (x - mean)^2 / Sxx. */
#include <glib.h>
#include <math.h>
#include <vdjflow/vdjflow.h>

enum { MOST_LAYERS = 64 };

typedef struct {
    size_t rows, count;
    double *values; /* [layer][row], less each layer's mean */
    double *scores; /* [x][y] */
} layers;

static double dot(const double *a, const double *b, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static void score_pair(void *context, vf_item item) {
    const layers *all = context;
    const double *x = all->values + item.index / all->count * all->rows,
                 *y = all->values + item.index % all->count * all->rows;
    const double sxx = dot(x, x, all->rows), total = dot(y, y, all->rows);
    const double inverse = sxx > 0 ? 1 / sxx : 0, slope = dot(x, y, all->rows) * inverse;
    double press = 0;
    for (size_t i = 0; i < all->rows; i++) {
        const double unexplained = 1 - 1 / (double)all->rows - x[i] * x[i] * inverse;
        /* The only node with another x: without it the line is flat. */
        const double residual = unexplained > 1e-12 ? (y[i] - slope * x[i]) / unexplained
                                                    : y[i] / (1 - 1 / (double)all->rows);
        press += residual * residual;
    }
    all->scores[item.index] = total > 0 && all->rows > 2 ? 100 * (1 - press / total) : NAN;
}

static bool read_layer(const vf_table *table, const char *name, double *values, vf_error *error) {
    vf_auto(vf_column) column = vf_table_require(table, name, VF_FLOAT, error);
    const size_t rows = column ? vf_table_rows(table) : 0;
    double sum = 0;
    for (size_t row = 0; row < rows; row++)
        sum += values[row] = vf_get_float(column, row);
    for (size_t row = 0; row < rows; row++)
        values[row] -= sum / (double)rows;
    return column != NULL;
}

static bool run(vf_call *call, vf_error *error) {
    const vf_table *degrees = vf_input(call, "degrees");
    char names[MOST_LAYERS][8];
    layers all = {vf_table_rows(degrees)};
    while (all.count < MOST_LAYERS &&
           g_snprintf(names[all.count], sizeof *names, "ld%zu", all.count + 1) &&
           vf_table_find(degrees, names[all.count]))
        all.count++;
    g_autofree double *values = all.values = g_new(double, all.count *all.rows + 1);
    g_autofree double *scores = all.scores = g_new(double, all.count *all.count + 1);
    for (size_t layer = 0; layer < all.count; layer++)
        if (!read_layer(degrees, names[layer], values + layer * all.rows, error))
            return false;
    vf_for(call, all.count * all.count, score_pair, &all);
    vf_table *table = vf_table_new();
    vf_column *predictors = vf_table_add(table, "predictor", VF_TEXT),
              *responses = vf_table_add(table, "response", VF_TEXT);
    for (size_t pair = 0; pair < all.count * all.count; pair++) {
        vf_add_string(predictors, names[pair / all.count]);
        vf_add_string(responses, names[pair % all.count]);
    }
    vf_add_floats(vf_table_add(table, "q2", VF_FLOAT), scores, all.count * all.count);
    vf_publish(call, "redundancy", table);
    return true;
}

const vf_plugin vdjflow_plugin = {
    .abi_version = VF_ABI_VERSION,
    .name = "redundancy",
    .summary = "How well each layer's degrees predict each other's (leave-one-out Q2)",
    .inputs =
        (const vf_input_port[]){{"degrees", "degrees", VF_PER_GROUP, .help = "from layers"}, {0}},
    .outputs =
        (const vf_output_port[]){
            {"redundancy", "redundancy", "predictor, response and q2, in percent"}, {0}},
    .run = run,
};
