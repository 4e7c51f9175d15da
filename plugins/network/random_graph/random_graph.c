/* The random_graph plugin: networks of known families, to compare repertoires with. */
#include <vdjflow/vdjflow.h>

#include "network/lib/backend.h"

static const char *const FAMILIES[] = {"erdos_renyi", "exponential", "barabasi_albert", NULL};

static vf_table *nodes_of(const vf_table *edges, int64_t count) {
    g_autofree int64_t *degrees = g_new0(int64_t, count + 1);
    for (size_t side = 0; side < 2; side++)
        for (size_t row = 0; row < vf_table_rows(edges); row++)
            degrees[vf_get_int(vf_table_column(edges, side), row)]++;
    vf_table *nodes = vf_table_new();
    vf_column *numbers = vf_table_add(nodes, "node", VF_INT);
    for (int64_t node = 0; node < count; node++)
        vf_add_int(numbers, node);
    vf_add_ints(vf_table_add(nodes, "degree", VF_INT), degrees, (size_t)count);
    return nodes;
}

static bool check(const vf_call *call, vf_error *error) {
    const bool several = vf_count(call, "family") > 1 || vf_has(call, "replicates");
    return (vf_float(call, "size") * vf_float(call, "mean_degree") <= 2e9 ||
            vf_fail(error, "that is more than a billion edges")) &&
           (!several || vf_float(call, "size") * vf_float(call, "mean_degree") >= 2 ||
            vf_fail(error, "several graphs need an edge each"));
}

static bool run(vf_call *call, vf_error *error) {
    const int64_t size = vf_int(call, "size"), replicates = MAX(1, vf_int(call, "replicates"));
    for (int64_t i = 0; i < replicates * (int64_t)vf_count(call, "family"); i++) {
        const graph_family family =
            (graph_family)vf_choice_at(call, "family", (size_t)(i / replicates));
        vf_rng rng = vf_random(call, (uint64_t)(i % replicates) * G_N_ELEMENTS(FAMILIES) + family);
        vf_table *edges = backend_random_graph(call, family, size, vf_float(call, "mean_degree"),
                                               vf_rng_bits(&rng), error);
        if (!edges)
            return false;
        vf_table *tables[] = {nodes_of(edges, size), edges};
        for (size_t t = 0; t < G_N_ELEMENTS(tables); t++) {
            if (vf_count(call, "family") > 1)
                vf_table_set_text(tables[t], "family", VF_KEY, vf_text_of(FAMILIES[family]));
            if (vf_has(call, "replicates"))
                vf_table_set_int(tables[t], "replicate", VF_KEY, i % replicates + 1);
            vf_publish(call, t == 0 ? "nodes" : "edges", tables[t]);
        }
    }
    return true;
}

const vf_plugin vdjflow_plugin = {
    .abi_version = VF_ABI_VERSION,
    .name = "random_graph",
    .summary = "Make Erdos-Renyi, exponential or Barabasi-Albert networks",
    .outputs = (const vf_output_port[]){{"nodes", "nodes", "node and degree"},
                                        {"edges", "edges", "source and target"},
                                        {0}},
    .settings =
        (const vf_setting[]){
            {"family", VF_SETTING_CHOICE, .required = true, .list = true, .choices = FAMILIES,
             .help = "exponential grows by uniform attachment; several are keyed by family"},
            {"size", VF_SETTING_INT, .required = true, .min = 1, .max = 1e9,
             .help = "the number of nodes"},
            {"mean_degree", VF_SETTING_FLOAT, "4", .max = 1e6,
             .help = "a growing family adds half this many edges with each node, rounded, and at "
                     "least one"},
            {"replicates", VF_SETTING_INT, .min = 1, .max = 100000,
             .help = "independent graphs, keyed by replicate"},
            {0}},
    .check = check,
    .run = run,
};
