#include "recombination/restrict_alleles/census.h"

#include "lib/bases.h"
#include "lib/columns.h"
#include "lib/gene_names.h"
#include "recombination/lib/aligned_reads.h"
#include "recombination/lib/clones.h"
#include "recombination/lib/gene_scan.h"
#include "recombination/lib/genes.h"

enum { SHARING_ROUNDS = 20, FEWEST_FOR_NOVEL = 10 };

static int trimmed_length(const oriented_gene *gene) { return MIN(gene->length, gene->pivot + 3); }

allele_classes classes_make(const model *m, side s) {
    allele_classes all = {m, model_count(m, side_segment(s)),
                          g_new(int, model_count(m, side_segment(s))),
                          gene_group_numbers(m, side_segment(s)), orient_genes(m, s)};
    for (int i = 0; i < all.count; i++) {
        const int size = trimmed_length(&all.genes[i]);
        int first = 0;
        while (all.groups[first] != all.groups[i] || trimmed_length(&all.genes[first]) != size ||
               memcmp(all.genes[first].codes, all.genes[i].codes, (size_t)size) != 0)
            first++;
        all.classes[i] = first;
    }
    return all;
}

void classes_clear(allele_classes *all) {
    g_free(all->classes);
    g_free(all->groups);
    g_free(all->genes);
}

/* Each read's best classes: their number, then the classes. */
typedef GArray tie_list;

static void add_ties(tie_list *ties, const allele_classes *all, const int *alleles, int count) {
    const guint head = ties->len;
    g_array_append_vals(ties, &(int){0}, 1);
    for (int i = 0; i < count; i++) {
        guint at = head + 1;
        while (at < ties->len && g_array_index(ties, int, at) != all->classes[alleles[i]])
            at++;
        if (at == ties->len)
            g_array_append_val(ties, all->classes[alleles[i]]);
    }
    g_array_index(ties, int, head) = (int)(ties->len - head - 1);
}

/* Tied classes share a read in proportion to their counts, starting from equal shares. */
static double *share_ties(const tie_list *ties, int classes) {
    double *counts = g_new(double, classes);
    for (int i = 0; i < classes; i++)
        counts[i] = 1;
    for (int round = 0; round < SHARING_ROUNDS; round++) {
        g_autofree double *before = counts;
        counts = g_new0(double, classes);
        for (guint at = 0; at < ties->len; at += 1 + (guint)g_array_index(ties, int, at)) {
            const int *tied = &g_array_index(ties, int, at);
            double sum = 0;
            for (int i = 1; i <= tied[0]; i++)
                sum += before[tied[i]];
            for (int i = 1; i <= tied[0]; i++)
                counts[tied[i]] += before[tied[i]] / sum;
        }
    }
    return counts;
}

/* Returns the first of the best placements. */
static const placement *add_aligned(tie_list *ties, const allele_classes *all,
                                    const alignment *read, side s) {
    int alleles[MAX_PLACEMENTS], count = 0, best = INT_MIN;
    const placement *first = read->placements[s];
    for (const placement *where = read->placements[s];
         where < read->placements[s] + read->head.counts[s]; where++) {
        const oriented_gene *gene = &all->genes[where->allele];
        const base_tally tally =
            placement_tally(read, s, where, gene, where->end - gene->length + trimmed_length(gene));
        const int score = MATCH_SCORE * tally.known - MISMATCH_COST * tally.wrong;
        if (score > best) {
            best = score;
            count = 0;
            first = where;
        }
        if (score == best)
            alleles[count++] = where->allele;
    }
    add_ties(ties, all, alleles, count);
    return first;
}

/* The bases that reads show at each position of each V class: [class][position][base]. */
typedef uint32_t base_profile[MAX_GENE_LENGTH][BASE_UNKNOWN + 1];

static void add_to_profile(base_profile *profiles, const allele_classes *all, const alignment *read,
                           const placement *where, vf_text sequence) {
    uint8_t codes[MAX_READ_LENGTH];
    const int length =
        read->head.repaired || read->head.bare ? 0 : (int)bases_encode(sequence, codes);
    if (read->head.reversed)
        bases_reverse_complement(codes, (size_t)length);
    const oriented_gene *gene = &all->genes[where->allele];
    const int origin = read->head.offset + where->end - gene->length;
    for (int at = MAX(0, -origin); at < MIN(gene->pivot, length - origin); at++)
        profiles[all->classes[where->allele]][at][codes[origin + at]]++;
}

static char *describe_novel(base_profile profile, const oriented_gene *gene) {
    GString *changes = g_string_new(NULL);
    for (int at = 0; at < gene->pivot; at++) {
        const uint32_t *seen = profile[at];
        const uint32_t reads = seen[0] + seen[1] + seen[2] + seen[3];
        for (uint8_t base = 0; reads >= FEWEST_FOR_NOVEL && base < 4; base++)
            if (base != gene->codes[at] && 2 * seen[base] > reads)
                g_string_append_printf(changes, "%s%c%d%c", changes->len > 0 ? "," : "",
                                       base_letter(gene->codes[at]), at + 1, base_letter(base));
    }
    return g_string_free(changes, changes->len == 0);
}

static bool tie_alignments(const vf_call *call, const vf_table *reads, const allele_classes *sides,
                           tie_list **ties, census *v_result, vf_error *error) {
    vf_auto(vf_column) cells = reads_align(call, reads, sides->m, error);
    if (!cells)
        return false;
    g_autoptr(clone_set) clones = clones_from_alignments(reads, sides->m, cells);
    g_autofree base_profile *profiles = g_new0(base_profile, sides[SIDE_V].count);
    for (size_t row = 0; row < clones->rows; row++) {
        if (clones->of_row[row] != row)
            continue;
        alignment read;
        alignment_unpack(vf_get_text(cells, row), &read);
        add_to_profile(profiles, &sides[SIDE_V], &read,
                       add_aligned(ties[SIDE_V], &sides[SIDE_V], &read, SIDE_V),
                       text_cell(text_column(reads, "sequence"), row));
        add_aligned(ties[SIDE_J], &sides[SIDE_J], &read, SIDE_J);
    }
    for (int i = 0; i < sides[SIDE_V].count; i++)
        v_result->novel[i] = describe_novel(profiles[i], &sides[SIDE_V].genes[i]);
    return true;
}

/* An allele that the germline lacks is noted, and its reads are shared within its gene. */
static void tie_calls(const vf_column *calls, const clone_set *clones, const allele_classes *all,
                      side s, tie_list *ties, GHashTable *unknown) {
    g_autoptr(gene_lookup) names = gene_lookup_new(all->m, side_segment(s));
    for (size_t row = 0; row < clones->rows; row++) {
        if (clones->of_row[row] != row && clones->of_row[row] != NO_CLONE)
            continue;
        bool chosen[MAX_ALLELES];
        int alleles[MAX_ALLELES], count = 0;
        vf_text text = text_cell(calls, row);
        const calls_match match = gene_lookup_find(names, text, chosen);
        for (gene_name name; gene_name_next(&text, &name);) {
            if (match == CALLS_UNKNOWN ||
                (name_has_allele(&name) && !gene_lookup_has(names, name.allele)))
                g_hash_table_insert(
                    unknown, g_strdup(name.allele),
                    GSIZE_TO_POINTER(GPOINTER_TO_SIZE(g_hash_table_lookup(unknown, name.allele)) +
                                     1));
        }
        for (int i = 0; i < all->count; i++)
            if (chosen[i])
                alleles[count++] = i;
        add_ties(ties, all, alleles, count);
    }
}

bool census_take(const vf_call *call, const vf_table *reads, const allele_classes sides[SIDE_COUNT],
                 bool from_calls, census result[SIDE_COUNT], vf_error *error) {
    g_autoptr(GArray) v_ties = g_array_new(FALSE, FALSE, sizeof(int));
    g_autoptr(GArray) j_ties = g_array_new(FALSE, FALSE, sizeof(int));
    tie_list *ties[SIDE_COUNT] = {v_ties, j_ties};
    for (side s = 0; s < SIDE_COUNT; s++)
        result[s] =
            (census){NULL, g_new0(char *, sides[s].count),
                     g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), sides[s].count};
    g_autoptr(clone_set) clones = from_calls ? clones_from_columns(reads, error) : NULL;
    if (from_calls ? !clones : !tie_alignments(call, reads, sides, ties, &result[SIDE_V], error))
        return false;
    for (side s = 0; s < SIDE_COUNT; s++) {
        if (from_calls)
            tie_calls(text_column(reads, s == SIDE_V ? "v_call" : "j_call"), clones, &sides[s], s,
                      ties[s], result[s].unknown);
        result[s].counts = share_ties(ties[s], sides[s].count);
    }
    return true;
}

void census_clear(census *result) {
    for (int i = 0; i < result->count; i++)
        g_free(result->novel[i]);
    g_free(result->novel);
    g_free(result->counts);
    g_clear_pointer(&result->unknown, g_hash_table_unref);
}
