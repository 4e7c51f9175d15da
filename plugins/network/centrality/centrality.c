/* The centrality plugin: measures of each node, and of the whole network. */
#include <vdjflow/vdjflow.h>

#include "network/lib/measures.h"

/* How many nodes have each value of a measure or, with `per_value`, how many sets of that size. */
static void publish_distribution(vf_call *call, const char *output, const vf_table *nodes,
                                 const char *name, bool per_value) {
    const vf_column *values = vf_table_find(nodes, name);
    g_autofree int64_t *counts = g_new0(int64_t, vf_table_rows(nodes) + 1);
    for (size_t row = 0; values && row < vf_table_rows(nodes); row++)
        counts[vf_get_int(values, row)]++;
    vf_table *table = vf_table_new();
    vf_column *distinct = vf_table_add(table, name, VF_INT),
              *numbers = vf_table_add(table, per_value ? "components" : "nodes", VF_INT);
    for (int64_t value = 0; value <= (int64_t)vf_table_rows(nodes); value++) {
        if (counts[value] > 0) {
            vf_add_int(distinct, value);
            vf_add_int(numbers, counts[value] / (per_value ? MAX(1, value) : 1));
        }
    }
    vf_publish(call, output, table);
}

static bool run(vf_call *call, vf_error *error) {
    const vf_table *given = vf_input(call, "nodes");
    g_autoptr(graph) g = graph_from_tables(given, vf_input(call, "edges"), error);
    vf_auto(vf_column) names = g ? vf_table_require(given, "node", VF_INT, error) : NULL;
    vf_auto(vf_table) measured = vf_table_new();
    vf_auto(vf_table) summary = vf_table_new();
    if (!names ||
        !measures_compute(
            call, g, measures_wanted(call),
            &(measure_output){measured, summary, names, (size_t)vf_int(call, "sample")}, error))
        return false;
    vf_table *nodes = vf_table_copy(given);
    for (size_t i = 0; i < vf_table_width(measured); i++)
        vf_table_set(nodes, vf_table_name(measured, i), VF_DATA,
                     vf_column_ref(vf_table_column(measured, i)));
    vf_publish(call, "nodes", nodes);
    vf_publish(call, "summary", vf_table_ref(summary));
    publish_distribution(call, "components", measured, "component_size", true);
    publish_distribution(call, "cores", measured, "coreness", false);
    return true;
}

const vf_plugin vdjflow_plugin = {
    .abi_version = VF_ABI_VERSION,
    .name = "centrality",
    .summary = "Measure each node of a network, and the network as a whole",
    .inputs =
        (const vf_input_port[]){
            {"nodes", "nodes", VF_PER_GROUP, .help = "with a node column"},
            {"edges", "edges", VF_PER_GROUP, .help = "source and target; each pair once"},
            {0}},
    .outputs =
        (const vf_output_port[]){
            {"nodes", "nodes", "the nodes, with a column per measure"},
            {"summary", "network_summary", "a row per network"},
            {"components", "component_sizes", "how many components have each size"},
            {"cores", "core_sizes", "how many nodes have each coreness"},
            {0}},
    .settings =
        (const vf_setting[]){{"measures", VF_SETTING_CHOICE, "all", .list = true,
                              .choices = MEASURE_NAMES,
                              .help = "each brings the network's measures that follow from it"},
                             {"sample", VF_SETTING_INT, .min = 1, .max = 1e9,
                              .help = "estimate closeness and betweenness from this many sources a "
                                      "component; their columns then end in _estimate"},
                             {0}},
    .run = run,
};
