/* The layers plugin: each node's neighbours at every exact distance, without keeping the edges. */
#include <vdjflow/vdjflow.h>

#include "network/lib/nodes.h"
#include "network/lib/sweep.h"

static bool run(vf_call *call, vf_error *error) {
    g_auto(node_set) nodes = {0};
    if (!nodes_make(&nodes, call, error))
        return false;
    const int limit = (int)vf_int(call, "max_distance");
    vf_column *columns[MAX_DISTANCE];
    for (int d = 1; d <= limit; d++) {
        g_autofree char *name = g_strdup_printf("ld%d", d);
        columns[d - 1] = vf_table_add(nodes.table, name, VF_INT);
    }
    sweep_degrees(call, &nodes.strings, nodes.kind, limit, columns);
    vf_publish(call, "degrees", vf_table_ref(nodes.table));
    return true;
}

const vf_plugin vdjflow_plugin = {
    .abi_version = VF_ABI_VERSION,
    .name = "layers",
    .summary = "Count each junction's neighbours at every exact distance",
    .inputs = (const vf_input_port[]){NODE_PORTS, {0}},
    .outputs =
        (const vf_output_port[]){{"degrees", "degrees", "a row per node, with ld1, ld2 and so on"},
                                 {"counts", "counts", "what became of every row"},
                                 {0}},
    .settings = (const vf_setting[]){{"max_distance", VF_SETTING_INT, "12", .min = 1,
                                      .max = MAX_DISTANCE, .help = "the last layer"},
                                     NODE_SETTINGS,
                                     {0}},
    .kinds = (const vf_kind[]){{"degrees", (const char *const[]){"ld1", NULL}}, {0}},
    .check = nodes_check,
    .run = run,
};
