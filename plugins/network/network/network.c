/* The network plugin: every pair of nodes up to a distance. */
#include <math.h>
#include <unistd.h>
#include <vdjflow/vdjflow.h>

#include "lib/columns.h"
#include "network/lib/nodes.h"
#include "network/lib/pages.h"
#include "network/lib/sweep.h"
#include "network/lib/wildcards.h"
#include "network/network/edge_list.h"

enum { BYTES_PER_EDGE = 32, HITS_AT_THE_LIMIT = 100, MOST_SAMPLED_PAIRS = 20000000 };

typedef enum { SEARCH_AUTO, SEARCH_HASHING, SEARCH_SWEEP } search_choice;
static const char *const SEARCHES[] = {"auto", "hashing", "sweep", NULL};

/* The machine's memory, or the control group's share of it. */
static double memory_bytes(void) {
    const double physical = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    g_autofree char *text = NULL;
    double limit = physical;
    if (g_file_get_contents("/sys/fs/cgroup/memory.max", &text, NULL, NULL) &&
        !vf_text_to_float(vf_text_trim(vf_text_of(text)), &limit))
        limit = physical;
    return fmin(physical, limit);
}

/* Samples enough pairs to tell whether the edges would fit. */
static bool check_memory(const vf_call *call, const node_set *nodes, int limit, vf_error *error) {
    const string_set *set = &nodes->strings;
    const double bytes =
        vf_has(call, "max_memory") ? vf_float(call, "max_memory") * 1e9 : memory_bytes();
    const double most = fmin(bytes / BYTES_PER_EDGE, VF_MAX_ROWS);
    const double pairs = (double)set->count * (double)set->count / 2;
    const size_t draws =
        pairs > most ? (size_t)fmin(MOST_SAMPLED_PAIRS, 10000 + HITS_AT_THE_LIMIT * pairs / most)
                     : 0;
    vf_rng rng = vf_random(call, 0);
    double hits = 0;
    for (size_t draw = 0; draw < draws; draw++) {
        const size_t a = vf_rng_below(&rng, set->count), b = vf_rng_below(&rng, set->count);
        hits += strings_comparable(set, a, b) &&
                strings_distance(set, a, b, nodes->kind, limit) <= limit;
    }
    const double edges = draws > 0 ? hits / (double)draws * pairs : 0;
    return edges <= most ||
           vf_fail(error,
                   "a sample of pairs gives about %.2g edges, which need %.3g GB, and there are "
                   "%.3g GB (see "
                   "'max_memory'); the layers plugin counts neighbours without keeping the edges",
                   edges, edges * BYTES_PER_EDGE / 1e9, bytes / 1e9);
}

static bool check(const vf_call *call, vf_error *error) {
    if (vf_choice(call, "search") == SEARCH_HASHING && vf_int(call, "max_distance") > MAX_WILDCARDS)
        return vf_fail(error, "hashing goes up to distance %d", MAX_WILDCARDS);
    return nodes_check(call, error);
}

static bool run(vf_call *call, vf_error *error) {
    const int limit = (int)vf_int(call, "max_distance");
    g_auto(node_set) nodes = {0};
    if (!nodes_make(&nodes, call, error) || !check_memory(call, &nodes, limit, error))
        return false;
    const string_set *set = &nodes.strings;
    const bool hashing = limit <= MAX_WILDCARDS && vf_choice(call, "search") != SEARCH_SWEEP;
    g_autoptr(GPtrArray) found = table_list_new();
    if (!(hashing ? wildcards_search : sweep_edges)(call, set, nodes.kind, limit, found, error))
        return false;
    /* A degree is below the number of nodes, so their column serves as its dictionary. */
    const vf_column *ids = vf_table_find(nodes.table, "node");
    g_autofree uint32_t *degrees = large_array(set->count + 1, sizeof *degrees);
    vf_publish(call, "edges", edges_table(call, found, ids, degrees));
    vf_table_set(nodes.table, "degree", VF_DATA, vf_column_take(ids, degrees, set->count));
    vf_publish(call, "nodes", vf_table_ref(nodes.table));
    return true;
}

const vf_plugin vdjflow_plugin = {
    .abi_version = VF_ABI_VERSION,
    .name = "network",
    .summary = "Link the junctions that are within a Levenshtein or Hamming distance",
    .inputs = (const vf_input_port[]){NODE_PORTS, {0}},
    .outputs =
        (const vf_output_port[]){
            {"edges", "edges", "source, target and distance; each pair once"},
            {"nodes", "nodes",
             "node, junction_aa, duplicate_count, the first row's calls, and degree"},
            {"counts", "counts", "what became of every row"},
            {0}},
    .settings =
        (const vf_setting[]){
            {"max_distance", VF_SETTING_INT, "1", .min = 1, .max = MAX_DISTANCE,
             .help = "pairs up to this distance are linked"},
            NODE_SETTINGS,
            {"max_memory", VF_SETTING_FLOAT, .min = 1e-6, .max = 1e6,
             .help = "GB that the edges may take; by default, the machine's memory"},
            {"search", VF_SETTING_CHOICE, "auto", .choices = SEARCHES,
             .help =
                 "both give the same edges; auto is hashing up to distance 2, and sweep beyond"},
            {0}},
    .kinds = (const vf_kind[]){{"nodes", (const char *const[]){"node", NULL}},
                               {"edges", (const char *const[]){"source", "target", NULL}},
                               {0}},
    .check = check,
    .run = run,
};
