/* The jsd plugin: distances between models, in pairs of one size and against a true model. */
#include <math.h>
#include <vdjflow/vdjflow.h>

#include "compare/jsd/members.h"
#include "compare/lib/pairs.h"
#include "lib/columns.h"
#include "recombination/lib/model_table.h"

typedef enum { TERMS_ALL, TERMS_V_ONLY, TERMS_V_AGNOSTIC } term_choice;

enum { CHUNK_PAIRS = 256, MOST_PAIRS = 200000000 };

typedef struct {
    const members *all;
    GArray *a, *b; /* uint32_t */
} pairing;

static void pairing_clear(pairing *pairs) {
    g_array_unref(pairs->a);
    g_array_unref(pairs->b);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(pairing, pairing_clear)

static double distance_of(const double terms[TERM_COUNT], term_choice choice) {
    return sqrt(choice == TERMS_V_AGNOSTIC
                    ? row_sum(terms + V_TERMS, TERM_COUNT - V_TERMS)
                    : row_sum(terms, choice == TERMS_ALL ? TERM_COUNT : V_TERMS));
}

/* Whether two members agree in those keys of `names` that the first one has. */
static bool agree_in(const members *all, const vf_table *names, size_t a, size_t b) {
    for (size_t i = 0; i < vf_table_width(names); i++)
        if (vf_table_role(names, i) == VF_KEY &&
            vf_table_find(member_keys(all, a), vf_table_name(names, i)) &&
            !same_value(all->keys, vf_table_name(names, i), a, b))
            return false;
    return true;
}

static bool add_pair(pairing *pairs, uint32_t a, uint32_t b, vf_error *error) {
    g_array_append_val(pairs->a, a);
    g_array_append_val(pairs->b, b);
    return pairs->a->len <= MOST_PAIRS ? members_comparable(pairs->all, a, b, error)
                                       : vf_fail(error, "that is more than %d pairs", MOST_PAIRS);
}

/* The pairs among the members of one size, and each of those with its true model. */
static bool list_pairs(pairing *pairs, const uint32_t *group, size_t count, vf_error *error) {
    const members *all = pairs->all;
    const vf_table *truth_keys = all->count > all->fitted ? member_keys(all, all->fitted) : NULL;
    for (size_t i = 0; i < count; i++)
        for (size_t k = i + 1; k < count; k++)
            if ((!truth_keys || agree_in(all, truth_keys, group[i], group[k])) &&
                !add_pair(pairs, group[i], group[k], error))
                return false;
    for (size_t i = 0; truth_keys && i < count; i++) {
        size_t matches = 0;
        for (uint32_t truth = (uint32_t)all->fitted; truth < all->count; truth++)
            if (agree_in(all, truth_keys, group[i], truth) &&
                (matches++ > 0 || !add_pair(pairs, group[i], truth, error)))
                return matches > 1 && vf_fail(error, "'truth' has several models for one fit");
        char name[256];
        if (matches == 0)
            return vf_fail(error, "'truth' has no model for %s",
                           vf_table_describe(member_keys(all, group[i]), 0, name, sizeof name));
    }
    return true;
}

static vf_table *measure_chunk(void *context, vf_item item, vf_error *error) {
    (void)error;
    const pairing *pairs = context;
    const members *all = pairs->all;
    vf_table *table = vf_table_new();
    vf_column *distances = vf_table_add(table, "jsd", VF_FLOAT), *columns[TERM_COUNT];
    for (size_t term = 0; term < TERM_COUNT; term++)
        columns[term] = vf_table_add(table, TERM_NAMES[term], VF_FLOAT);
    const vf_range range = vf_chunk(pairs->a->len, CHUNK_PAIRS, item.index);
    for (size_t i = range.begin; i < range.end; i++) {
        double terms[TERM_COUNT];
        profile_divergences(&all->profiles[g_array_index(pairs->a, uint32_t, i)],
                            &all->profiles[g_array_index(pairs->b, uint32_t, i)], terms);
        vf_add_float(distances, distance_of(terms, (term_choice)vf_choice(all->call, "terms")));
        for (size_t term = 0; term < TERM_COUNT; term++)
            vf_add_float(columns[term], terms[term]);
    }
    vf_progress(all->call, "pairs", range.end, pairs->a->len);
    return table;
}

static double size_of(const vf_table *keys, double otherwise) {
    const vf_column *size = vf_table_find(keys, "size");
    return size && vf_column_type(size) == VF_INT ? vf_get_float(size, 0) : otherwise;
}

/* The mean distance, by the same terms, between the baseline's replicates of this size. */
static bool baseline_mean(const vf_call *call, double size, double *mean, vf_error *error) {
    double sum = 0, count = 0;
    for (size_t group = 0; group < vf_input_groups(call, "baseline"); group++) {
        const vf_table *table = vf_input_group(call, "baseline", group);
        if (!(fabs(size_of(vf_input_keys(call, "baseline", group), NAN) - size) <= 0.05 * size))
            continue;
        g_autofree double *terms = g_new(double, TERM_COUNT *vf_table_rows(table) + 1);
        for (size_t term = 0; term < TERM_COUNT; term++) {
            vf_auto(vf_column) column = vf_table_require(table, TERM_NAMES[term], VF_FLOAT, error);
            if (!column)
                return false;
            for (size_t row = 0; row < vf_table_rows(table); row++)
                terms[row * TERM_COUNT + term] = vf_get_float(column, row);
        }
        for (size_t row = 0; row < vf_table_rows(table); row++) {
            const bool counts = !vf_text_is(text_cell(text_column(table, "relation"), row),
                                            RELATION_NAMES[RELATION_TRUTH]);
            sum += counts *
                   distance_of(terms + row * TERM_COUNT, (term_choice)vf_choice(call, "terms"));
            count += counts;
        }
    }
    *mean = count > 0 ? sum / count : NAN;
    return count > 0 || !vf_has(call, "baseline") ||
           vf_fail(error, "'baseline' has no distances of size %.0f", size);
}

static vf_table *describe_pairs(const pairing *pairs) {
    const members *all = pairs->all;
    vf_auto(vf_table) keys = vf_table_copy(all->keys);
    vf_table_remove(keys, "size");
    vf_table *table = pairs_table(keys, (const uint32_t *)pairs->a->data,
                                  (const uint32_t *)pairs->b->data, pairs->a->len);
    vf_auto(vf_column) kinship = vf_column_ref(vf_table_find(table, "relation"));
    vf_column *relations = vf_table_add(table, "relation", VF_TEXT);
    for (guint i = 0; i < pairs->a->len; i++)
        vf_add_view(relations, g_array_index(pairs->b, uint32_t, i) < all->fitted
                                   ? vf_get_text(kinship, i)
                                   : vf_text_of(RELATION_NAMES[RELATION_TRUTH]));
    return table;
}

static bool compare_group(vf_call *call, const members *all, const uint32_t *group, size_t count,
                          vf_error *error) {
    g_auto(pairing) pairs = {all, g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                             g_array_new(FALSE, FALSE, sizeof(uint32_t))};
    const double size = size_of(member_keys(all, group[0]), NAN);
    double mean = NAN;
    if (!list_pairs(&pairs, group, count, error) ||
        (pairs.a->len > 0 &&
         !baseline_mean(call, isnan(size) ? (double)all->outlines[group[0]]->read_count : size,
                        &mean, error)))
        return false;
    vf_auto(vf_table) measured = vf_map_concat(call, MAX(1, vf_chunks(pairs.a->len, CHUNK_PAIRS)),
                                               measure_chunk, &pairs, error);
    vf_table *table = describe_pairs(&pairs);
    vf_table_set(table, "jsd", VF_DATA, vf_column_ref(vf_table_column(measured, 0)));
    vf_column *normalized = vf_table_add(table, "jsd_normalized", VF_FLOAT);
    for (guint i = 0; i < pairs.a->len; i++)
        vf_add_float(normalized, vf_get_float(vf_table_column(measured, 0), i) / mean);
    for (size_t term = 0; term < TERM_COUNT; term++)
        vf_table_set(table, TERM_NAMES[term], VF_DATA,
                     vf_column_ref(vf_table_column(measured, term + 1)));
    if (!isnan(size))
        vf_table_set_int(table, "size", VF_KEY, (int64_t)size);
    vf_publish(call, "distances", table);
    for (guint i = 0; i < pairs.a->len; i++)
        if (g_array_index(pairs.b, uint32_t, i) >= all->fitted)
            vf_publish(call, "parameters",
                       member_errors(all, g_array_index(pairs.a, uint32_t, i),
                                     g_array_index(pairs.b, uint32_t, i), error));
    return true;
}

static bool run(vf_call *call, vf_error *error) {
    g_auto(members) all = {0};
    if (!members_load(&all, call, error))
        return false;
    if (all.count < 2)
        vf_log(call, "there is only one model, and so no distance");
    g_autofree uint32_t *sizes = g_new0(uint32_t, all.count);
    g_autofree uint32_t *group = g_new(uint32_t, all.count);
    const vf_column *size =
        vf_table_find(member_keys(&all, 0), "size") ? vf_table_find(all.keys, "size") : NULL;
    const size_t groups = size ? vf_number_distinct(&size, 1, sizes) : 1;
    for (size_t number = 0; number < groups; number++) {
        size_t count = 0;
        for (uint32_t i = 0; i < all.fitted; i++)
            if (sizes[i] == number)
                group[count++] = i;
        if (count > 0 && !compare_group(call, &all, group, count, error))
            return false;
    }
    for (size_t i = 0; i < all.fitted; i++)
        vf_publish(call, "entropy", member_entropy(&all, i));
    return true;
}

const vf_plugin vdjflow_plugin = {
    .abi_version = VF_ABI_VERSION,
    .name = "jsd",
    .summary = "Jensen-Shannon distances between recombination models",
    .inputs =
        (const vf_input_port[]){
            {"models", "models", VF_WHOLE,
             .help = "fitted at equal depth; they are paired within each size"},
            {"truth", "models", VF_WHOLE, .optional = true,
             .help = "the model that each fit should have found"},
            {"baseline", "distances", VF_WHOLE, .optional = true,
             .help = "between synthetic replicates, keyed by size, for jsd_normalized"},
            {0}},
    .outputs =
        (const vf_output_port[]){
            {"distances", "distances", "relation, jsd, jsd_normalized, and each term's divergence"},
            {"entropy", "entropy", "of each model's scenarios and events, in bits"},
            {"parameters", "parameters",
             "with truth: each probability's true value, estimate and error"},
            {0}},
    .settings =
        (const vf_setting[]){
            {"terms", VF_SETTING_CHOICE, "all",
             .choices = (const char *const[]){"all", "v_only", "v_agnostic", NULL},
             .help = "v_only is gene choice and V deletion; v_agnostic is the other four"},
            {"level", VF_SETTING_CHOICE, "gene",
             .choices = (const char *const[]){"gene", "allele", NULL},
             .help = "gene sums alleles, and joins genes that reads cannot tell apart"},
            {"events", VF_SETTING_CHOICE, .list = true, .choices = EVENT_NAMES,
             .help = "the tables to list in parameters; by default, all"},
            {0}},
    .kinds =
        (const vf_kind[]){{"distances", (const char *const[]){"jsd", NULL}},
                          {"parameters", (const char *const[]){"event", "given", "value", "truth",
                                                               "estimate", "error", NULL}},
                          {0}},
    .run = run,
};
