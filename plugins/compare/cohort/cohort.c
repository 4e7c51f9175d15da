/* The cohort plugin: the structure of the distances among many samples, at each size. */
#include <math.h>
#include <vdjflow/vdjflow.h>

#include "compare/cohort/associations.h"
#include "compare/cohort/linkage.h"
#include "compare/lib/pairs.h"
#include "lib/columns.h"

enum { MOST_SAMPLES = 20000 };

/* Square matrices over the samples. */
typedef struct {
    vf_call *call;
    const vf_table *samples;
    size_t count;
    double *distances;   /* the mean over replicates; the diagonal is that within a sample */
    double *differences; /* of V alleles, or NULL */
} cohort;

static void cohort_clear(cohort *all) {
    g_free(all->distances);
    g_free(all->differences);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(cohort, cohort_clear)

static bool average(cohort *all, const distance_list *list, vf_error *error) {
    const size_t count = all->count;
    g_autofree double *numbers = g_new0(double, count *count);
    all->distances = g_new0(double, count *count);
    for (size_t row = 0; row < 2 * list->count; row++) {
        const size_t pair = row < list->count ? row : row - list->count,
                     cell = list->sample[0][row] * count + list->sample[row < list->count][pair];
        all->distances[cell] += list->distance[pair];
        numbers[cell]++;
    }
    for (size_t cell = 0; cell < count * count; cell++) {
        if (numbers[cell] == 0 && cell % (count + 1) != 0)
            return vf_fail(error, "some pairs of samples have no distance");
        all->distances[cell] = numbers[cell] > 0 ? all->distances[cell] / numbers[cell] : NAN;
    }
    return true;
}

/* The V alleles that a sample keeps. */
static GHashTable *alleles_of(const cohort *all, size_t sample) {
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const vf_text id = text_cell(text_column(all->samples, "sample_id"), sample);
    for (size_t group = 0; group < vf_input_groups(all->call, "alleles"); group++) {
        const vf_table *table = vf_input_group(all->call, "alleles", group);
        const vf_column *ids = text_column(table, "sample_id"),
                        *segments = text_column(table, "segment");
        size_t unused = 0;
        vf_auto(vf_column) kept = vf_column_cast(vf_table_find(table, "kept"), VF_BOOL, &unused);
        for (size_t row = 0; kept && row < vf_table_rows(table); row++) {
            const vf_text name = text_cell(text_column(table, "allele"), row);
            if (vf_text_equal(text_cell(ids, row), id) && vf_get_bool(kept, row) &&
                !vf_text_is(text_cell(segments, row), "J"))
                g_hash_table_add(names, g_strndup(name.data, name.size));
        }
    }
    return names;
}

static void free_names(void *names) { g_hash_table_unref(names); }

/* The number of alleles that only one sample of a pair has. */
static bool count_differences(cohort *all, vf_error *error) {
    g_autoptr(GPtrArray) sets = g_ptr_array_new_with_free_func(free_names);
    all->differences = g_new0(double, all->count * all->count);
    for (size_t a = 0; a < all->count; a++) {
        GHashTable *own = alleles_of(all, a);
        g_ptr_array_add(sets, own);
        g_autofree char *name = sample_name(all->samples, a);
        if (g_hash_table_size(own) == 0)
            return vf_fail(error, "'alleles' has none for %s", name);
        g_autoptr(GList) names = g_hash_table_get_keys(own);
        for (size_t b = 0; b < a; b++) {
            guint shared = 0;
            for (const GList *one = names; one; one = one->next)
                shared += g_hash_table_contains(sets->pdata[b], one->data) != FALSE;
            all->differences[a * all->count + b] = all->differences[b * all->count + a] =
                g_hash_table_size(own) + g_hash_table_size(sets->pdata[b]) - 2 * shared;
        }
    }
    return true;
}

static void publish_tree(const cohort *all, const char *measure, size_t *order) {
    g_auto(GStrv) names = g_new0(char *, all->count + 1);
    for (size_t i = 0; i < all->count; i++)
        names[i] = sample_name(all->samples, i);
    double height = 0;
    g_autofree char *newick = single_linkage(all->distances, names, all->count, order, &height);
    vf_table *table = vf_table_new();
    vf_add_string(vf_table_add(table, "measure", VF_TEXT), measure);
    vf_add_int(vf_table_add(table, "samples", VF_INT), (int64_t)all->count);
    vf_add_float(vf_table_add(table, "height", VF_FLOAT), height);
    vf_add_string(vf_table_add(table, "newick", VF_TEXT), newick);
    vf_publish(all->call, "tree", table);
}

/* Each pair once, and each sample with itself, in the tree's order. Then the same by relation. */
static void publish_pairs(const cohort *all, const size_t *order) {
    g_autoptr(GArray) a = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) b = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    vf_column *distances = vf_column_new(VF_FLOAT), *differences = vf_column_new(VF_INT);
    double sums[RELATION_COUNT] = {0};
    int64_t counts[RELATION_COUNT] = {0};
    for (size_t i = 0; i < all->count; i++) {
        for (size_t k = i; k < all->count; k++) {
            const size_t cell = order[i] * all->count + order[k];
            const relation kin = relation_of(all->samples, order[i], order[k]);
            g_array_append_vals(a, &(uint32_t){(uint32_t)order[i]}, 1);
            g_array_append_vals(b, &(uint32_t){(uint32_t)order[k]}, 1);
            vf_add_float(distances, all->distances[cell]);
            add_int_if(differences, all->differences,
                       all->differences ? (int64_t)all->differences[cell] : 0);
            sums[kin] += isnan(all->distances[cell]) ? 0 : all->distances[cell];
            counts[kin] += !isnan(all->distances[cell]);
        }
    }
    vf_table *table =
        pairs_table(all->samples, (const uint32_t *)a->data, (const uint32_t *)b->data, a->len);
    vf_table_set(table, "distance", VF_DATA, distances);
    vf_table_set(table, "allele_differences", VF_DATA, differences);
    vf_publish(all->call, "pairs", table);
    for (relation kin = 0; kin < RELATION_COUNT; kin++) {
        if (counts[kin] == 0)
            continue;
        vf_table *row = vf_table_new();
        vf_add_string(vf_table_add(row, "relation", VF_TEXT), RELATION_NAMES[kin]);
        vf_add_int(vf_table_add(row, "pairs", VF_INT), counts[kin]);
        vf_add_float(vf_table_add(row, "mean_distance", VF_FLOAT), sums[kin] / (double)counts[kin]);
        vf_publish(all->call, "relations", row);
    }
}

/* A matrix over subjects: the mean over the pairs of their samples. */
static double *by_subject(const cohort *all, const size_t *subjects, size_t count,
                          const double *values) {
    double *means = g_new0(double, count *count);
    g_autofree double *numbers = g_new0(double, count *count);
    for (size_t cell = 0; cell < all->count * all->count; cell++) {
        const size_t a = subjects[cell / all->count], b = subjects[cell % all->count];
        if (a != b)
            means[a * count + b] +=
                (values[cell] - means[a * count + b]) / ++numbers[a * count + b];
    }
    return means;
}

static void publish_test(const cohort *all, const char *output, size_t subjects,
                         const char *const *names, const double *values) {
    vf_table *row = vf_table_new();
    vf_add_int(vf_table_add(row, "subjects", VF_INT), (int64_t)subjects);
    row_add_floats(row, names, values);
    vf_publish(all->call, output, row);
}

static void publish_associations(const cohort *all) {
    g_autofree size_t *subjects = g_new(size_t, all->count);
    g_autofree double *kinship = g_new0(double, all->count * all->count);
    size_t count = 0;
    for (size_t a = 0; a < all->count; a++) {
        size_t first = 0;
        while (first < a && !same_value(all->samples, "subject_id", a, first))
            first++;
        subjects[a] = first < a ? subjects[first] : count++;
        for (size_t b = 0; b < all->count; b++)
            kinship[a * all->count + b] = relation_of(all->samples, a, b) == RELATION_TWIN;
    }
    g_autofree double *distances = by_subject(all, subjects, count, all->distances);
    g_autofree double *twins = by_subject(all, subjects, count, kinship);
    const size_t draws = (size_t)vf_int(all->call, "permutations");
    vf_rng rng = vf_random(all->call, 0);
    double twin_pairs = 0, unrelated = 0;
    for (size_t cell = 0; cell < count * count; cell++) {
        twin_pairs += twins[cell] / 2;
        unrelated += (1 - twins[cell]) * distances[cell] / 2;
    }
    unrelated /= (double)(count * (count - 1)) / 2 - twin_pairs;
    if (twin_pairs > 0) {
        const association found = twin_test(distances, twins, count, draws, &rng);
        publish_test(all, "twins", count,
                     (const char *const[]){"twin_pairs", "mean_twin", "mean_unrelated", "ratio",
                                           "p_value", NULL},
                     (const double[]){twin_pairs, found.statistic, unrelated,
                                      found.statistic / unrelated, found.p_value});
    }
    if (all->differences) {
        g_autofree double *differences = by_subject(all, subjects, count, all->differences);
        const association found = mantel_test(distances, differences, count, draws, &rng);
        publish_test(all, "correlation", count, (const char *const[]){"spearman", "p_value", NULL},
                     (const double[]){found.statistic, found.p_value});
    }
}

static bool run(vf_call *call, vf_error *error) {
    const vf_table *table = vf_input(call, "distances");
    const vf_column *normalized = vf_table_find(table, "jsd_normalized");
    const char *measure = normalized && vf_table_rows(table) > 0 && !vf_is_null(normalized, 0)
                              ? "jsd_normalized"
                              : "jsd";
    g_auto(distance_list) list = {0};
    if (!distances_read(table, measure, &list, error))
        return false;
    g_auto(cohort) all = {call, list.samples, vf_table_rows(list.samples)};
    if (all.count == 0 || all.count > MOST_SAMPLES)
        return vf_fail(error, "a cohort needs from 1 to %d samples, and there are %zu",
                       MOST_SAMPLES, all.count);
    if (!average(&all, &list, error) ||
        (vf_has(call, "alleles") && !count_differences(&all, error)))
        return false;
    g_autofree size_t *order = g_new(size_t, all.count);
    publish_tree(&all, measure, order);
    publish_pairs(&all, order);
    publish_associations(&all);
    return true;
}

const vf_plugin vdjflow_plugin = {
    .abi_version = VF_ABI_VERSION,
    .name = "cohort",
    .summary = "Cluster a cohort, and relate its distances to twins and to allele differences",
    .inputs =
        (const vf_input_port[]){
            {"distances", "distances", VF_PER_GROUP,
             .help = "jsd_normalized is used if it is there, and else jsd"},
            {"alleles", "alleles", VF_WHOLE, .optional = true, .help = "from restrict_alleles"},
            {0}},
    .outputs =
        (const vf_output_port[]){
            {"tree", "tree", "the single-linkage tree, in Newick's format"},
            {"pairs", "sample_pairs",
             "mean distance and differing V alleles of each pair, in the tree's order"},
            {"relations", "relations",
             "mean distance by relation; replicates and same-subject pairs are the floor"},
            {"twins", "twin_test", "twins (pair_id) against unrelated subjects"},
            {"correlation", "correlation", "Spearman's, of distance with allele differences"},
            {0}},
    .settings = (const vf_setting[]){{"permutations", VF_SETTING_INT, "9999", .min = 1, .max = 1e8,
                                      .help = "of subjects, for the p-values"},
                                     {0}},
    .kinds = (const vf_kind[]){{"twin_test", (const char *const[]){"mean_twin", "mean_unrelated",
                                                                   "p_value", NULL}},
                               {"correlation", (const char *const[]){"spearman", "p_value", NULL}},
                               {0}},
    .run = run,
};
