#include "recombination/restrict_alleles/selection.h"

#include <math.h>

#include "lib/columns.h"
#include "lib/gene_names.h"

/* Less than this is what the sharing of ties leaves to an allele that no read prefers. */
static const double TRACE = 0.01;

typedef struct {
    side s;
    const char *gene, *allele, *identical, *rule, *zygosity, *novel;
    double count, fraction;
    bool kept;
} verdict;

vf_table *selection_table_new(void) {
    static const char *const names[] = {"segment",   "gene",          "allele", "count",
                                        "fraction",  "kept",          "rule",   "zygosity",
                                        "identical", "possible_novel"};
    vf_table *table = vf_table_new();
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        vf_table_add(table, names[i], i == 3 || i == 4 ? VF_FLOAT : i == 5 ? VF_BOOL : VF_TEXT);
    return table;
}

static vf_column *column_of(vf_table *table, const char *name) {
    return (vf_column *)vf_table_find(table, name);
}

static void add_verdict(vf_table *table, const verdict *row) {
    vf_add_string(column_of(table, "segment"), row->s == SIDE_V ? "V" : "J");
    vf_add_text(column_of(table, "gene"), gene_of(row->gene));
    vf_add_string(column_of(table, "allele"), row->allele);
    vf_add_float(column_of(table, "count"), round(row->count * 100) / 100);
    vf_add_float(column_of(table, "fraction"), round(row->fraction * 1e4) / 1e4);
    vf_add_bool(column_of(table, "kept"), row->kept);
    vf_add_string(column_of(table, "rule"), row->rule);
    vf_add_string(column_of(table, "zygosity"), row->zygosity);
    vf_add_string(column_of(table, "identical"), row->identical);
    vf_add_string(column_of(table, "possible_novel"), row->novel);
}

static const char *name_of(const allele_classes *all, side s, int index) {
    return model_allele(all->m, side_segment(s), index)->name;
}

/* The first in sorted order, as jsd names the group. */
static const char *group_name(const allele_classes *all, side s, int group) {
    const char *first = name_of(all, s, group);
    for (int i = 0; i < all->count; i++)
        if (all->groups[i] == group && strcmp(name_of(all, s, i), first) < 0)
            first = name_of(all, s, i);
    return first;
}

static int limit_of(const allele_classes *all, side s, int group, const selection_rules *rules) {
    /* Human genes that are often duplicated, whether or not the germline names the copy. */
    static const char *const duplicated[] = {"IGHV1-69", "IGHV2-70", "IGHV3-23", "IGHV3-30"};
    g_autoptr(GHashTable) genes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int i = 0; i < all->count; i++)
        if (all->groups[i] == group)
            g_hash_table_add(genes,
                             g_strndup(name_of(all, s, i), gene_of(name_of(all, s, i)).size));
    for (size_t row = 0; rules->limits && row < vf_table_rows(rules->limits); row++) {
        vf_text cell = text_cell(text_column(rules->limits, "gene"), row);
        gene_name name;
        if (gene_name_next(&cell, &name) && g_hash_table_contains(genes, name.allele))
            return (int)CLAMP(vf_get_int(vf_table_find(rules->limits, "max_alleles"), row), 0,
                              MAX_ALLELES);
    }
    int copies = (int)g_hash_table_size(genes);
    for (size_t i = 0; i < G_N_ELEMENTS(duplicated); i++)
        copies = MAX(copies, g_hash_table_contains(genes, duplicated[i]) ? 2 : 1);
    return copies * rules->max_alleles;
}

static char *other_members(const allele_classes *all, side s, int class) {
    GString *names = g_string_new(NULL);
    for (int i = class + 1; i < all->count; i++)
        if (all->classes[i] == class)
            g_string_append_printf(names, "%s%s", names->len > 0 ? "," : "", name_of(all, s, i));
    return g_string_free(names, names->len == 0);
}

static int compare_counts(const void *a, const void *b, void *context) {
    const double *counts = context;
    const int left = *(const int *)a, right = *(const int *)b;
    return counts[left] != counts[right] ? (counts[left] < counts[right] ? 1 : -1) : left - right;
}

/* Why an allele is too rare to believe, or NULL. A gene's first allele needs only a read. */
static const char *rarity(double count, double total, guint rank, const selection_rules *rules) {
    if (count < rules->min_fraction * total && rank > 0)
        return "under min_fraction";
    return (rank > 0 ? count < rules->min_count : total < 0.5) ? "under min_count" : NULL;
}

static void select_in_group(vf_table *table, const allele_classes *all, side s, int group,
                            const census *seen, const selection_rules *rules) {
    g_autoptr(GArray) ranked = g_array_new(FALSE, FALSE, sizeof(int));
    double total = 0;
    for (int i = 0; i < all->count; i++) {
        if (all->groups[i] == group && seen->counts[i] > TRACE) {
            g_array_append_val(ranked, i);
            total += seen->counts[i];
        }
    }
    g_array_sort_with_data(ranked, compare_counts, seen->counts);
    const int limit = limit_of(all, s, group, rules);
    guint common = 0;
    while (common < ranked->len &&
           !rarity(seen->counts[g_array_index(ranked, int, common)], total, common, rules))
        common++;
    for (guint rank = 0; rank < ranked->len; rank++) {
        const int class = g_array_index(ranked, int, rank);
        const char *rare = rarity(seen->counts[class], total, rank, rules);
        g_autofree char *identical = other_members(all, s, class);
        const bool kept = !rare && (int)rank < limit;
        add_verdict(table,
                    &(verdict){s, group_name(all, s, group), name_of(all, s, class), identical,
                               rare   ? rare
                               : kept ? "among the most frequent"
                                      : "beyond max_alleles",
                               common > 2    ? "more than two"
                               : common == 2 ? "heterozygous"
                               : common == 1 ? "homozygous"
                                             : NULL,
                               seen->novel[class], seen->counts[class], seen->counts[class] / total,
                               kept});
    }
}

static int compare_names(const void *a, const void *b) { return strcmp(a, b); }

void select_by_counts(vf_table *table, const allele_classes *all, side s, const census *seen,
                      const selection_rules *rules) {
    for (int group = 0; group < all->count; group++)
        if (all->groups[group] == group)
            select_in_group(table, all, s, group, seen, rules);
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(seen->unknown), compare_names);
    for (const GList *name = names; name; name = name->next)
        add_verdict(table, &(verdict){s, name->data, name->data, .rule = "not in the germline",
                                      .count = (double)GPOINTER_TO_SIZE(
                                          g_hash_table_lookup(seen->unknown, name->data)),
                                      .fraction = NAN});
}

void select_by_genotype(vf_table *table, const allele_classes *all, side s, const bool *listed) {
    for (int i = 0; i < all->count; i++) {
        bool typed = false;
        for (int k = 0; k < all->count; k++)
            typed |= listed[k] &&
                     vf_text_equal(gene_of(name_of(all, s, k)), gene_of(name_of(all, s, i)));
        add_verdict(table, &(verdict){s, group_name(all, s, all->groups[i]), name_of(all, s, i),
                                      .rule = listed[i] ? "in the genotype"
                                              : typed   ? "not in the genotype"
                                                        : "gene not typed",
                                      .count = NAN, .fraction = NAN, .kept = listed[i] || !typed});
    }
}

void selection_mark(const vf_table *table, const allele_classes *all, side s, bool *kept) {
    const vf_column *names = vf_table_find(table, "allele"),
                    *identical = vf_table_find(table, "identical");
    for (size_t row = 0; row < vf_table_rows(table); row++) {
        for (int i = 0; vf_get_bool(vf_table_find(table, "kept"), row) && i < all->count; i++) {
            const int named = vf_is_null(identical, row) ? i : all->classes[i];
            kept[i] |= vf_text_equal(vf_get_text(names, row), vf_text_of(name_of(all, s, named)));
        }
    }
}
