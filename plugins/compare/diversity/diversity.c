/* The diversity plugin. Hill's number of order q is (sum of p^q)^(1 / (1 - q)) over clones. */
#include <math.h>
#include <vdjflow/vdjflow.h>

#include "lib/columns.h"
#include "lib/loci.h"
#include "recombination/lib/clones.h"

/* Frequencies are taken relative to the largest, so that high orders do not underflow. */
static double hill_number(const double *sizes, size_t count, double order) {
    const double total = row_sum(sizes, count);
    double largest = 0, sum = 0;
    for (size_t i = 0; i < count; i++)
        largest = MAX(largest, sizes[i]);
    /* Most clones have the size of the one before, which is 1. */
    for (size_t begin = 0, end = 0; begin < count; begin = end) {
        while (end < count && sizes[end] == sizes[begin])
            end++;
        const double share = sizes[begin] / total;
        sum += (double)(end - begin) *
               (order == 1 ? -share * log(share) : pow(sizes[begin] / largest, order));
    }
    const double number =
        exp(order == 1 ? sum : (log(sum) + order * log(largest / total)) / (1 - order));
    /* Rounding must not take it out of its range. */
    return order == 0 ? (double)count : CLAMP(number, 1, (double)count);
}

static bool run(vf_call *call, vf_error *error) {
    const vf_table *reads = vf_input(call, "reads");
    vf_auto(vf_column) counts = NULL;
    g_autoptr(clone_set) clones =
        require_one_locus(reads, error) ? clones_from_columns(reads, error) : NULL;
    if (!clones || !optional_column(reads, "duplicate_count", VF_INT, &counts, error))
        return false;
    g_autofree double *sizes = clones_abundances(clones, counts);
    size_t count = 0, left_out = 0;
    for (size_t row = 0; row < clones->rows; row++) {
        left_out += clones->of_row[row] == NO_CLONE;
        if (sizes[row] > 0)
            sizes[count++] = sizes[row];
    }
    if (left_out > 0)
        vf_log(call, "%zu rows have no sequence or clone_id, and are left out", left_out);
    vf_table *table = vf_table_new();
    vf_column *orders = vf_table_add(table, "order", VF_FLOAT);
    vf_column *diversities = vf_table_add(table, "diversity", VF_FLOAT);
    vf_column *evenness = vf_table_add(table, "evenness", VF_FLOAT);
    for (size_t i = 0; i < vf_count(call, "orders"); i++) {
        const double diversity =
            count > 0 ? hill_number(sizes, count, vf_float_at(call, "orders", i)) : NAN;
        vf_add_float(orders, vf_float_at(call, "orders", i));
        vf_add_float(diversities, diversity);
        vf_add_float(evenness, diversity / (double)count);
    }
    vf_publish(call, "diversity", table);
    return true;
}

const vf_plugin vdjflow_plugin = {
    .abi_version = VF_ABI_VERSION,
    .name = "diversity",
    .summary = "Hill diversity and evenness profiles of each sample's clones",
    .inputs = (const vf_input_port[]){{"reads", "reads", VF_PER_GROUP,
                                       .help = "a clone's size is its summed duplicate_count"},
                                      {0}},
    .outputs =
        (const vf_output_port[]){
            {"diversity", "diversity",
             "order, diversity, and evenness: diversity over the number of clones"},
            {0}},
    .settings = (const vf_setting[]){{"orders", VF_SETTING_FLOAT, "0,0.5,1,1.5,2,3,4,5,6,8,10",
                                      .list = true, .max = 1000,
                                      .help = "0 is richness, 1 is Shannon's and 2 is Simpson's"},
                                     {0}},
    .run = run,
};
