/* Prepares a model for the kernel. */
#include "recombination/pgen/tables.h"

void codon_step_make(const side_model *own, side s, codon_set codons, codon_step *step) {
    *step = (codon_step){.codons = codons};
    for (codon_set rest = codons; rest; rest &= rest - 1) {
        const int codon = __builtin_ctzll(rest);
        const int a = s == SIDE_V ? codon >> 4 : codon & 3, b = codon >> 2 & 3,
                  c = s == SIDE_V ? codon & 3 : codon >> 4;
        step->next[0] |= 1 << a;
        step->next[1 + a] |= 1 << b;
        step->next[5 + 4 * a + b] |= 1 << c;
        step->leave[a][c] += own->chain[4 * a + b];
        step->finish[a][c] += own->chain[4 * a + b] * own->chain[4 * b + c];
        for (int last = 0; last < 4; last++)
            step->enter[last][a] = own->chain[4 * last + a];
    }
}

static void cache_step(side_model *own, side s, codon_set codons) {
    size_t slot = step_slot(codons);
    while (own->steps[slot].codons && own->steps[slot].codons != codons)
        slot = (slot + 1) % CACHED_STEPS;
    if (codons)
        codon_step_make(own, s, codons, &own->steps[slot]);
}

/* OLGA's scenarios keep a base of the gene in the junction; IGoR's may lose them all. */
static bool make_part(const model *m, side s, const oriented_gene *gene, int index,
                      junction_part *part) {
    const event which = side_deletion(s);
    const allele *source = model_allele(m, side_segment(s), index);
    const int whole = gene->length - gene->pivot;
    if (source->anchor == NO_ANCHOR || !model_allele_usable(m, source) ||
        whole + MAX_PALINDROME > MAX_JUNCTION_PART)
        return false;
    /* OLGA mirrors no more than the junction holds, and still counts deletions from the end. */
    const int palindrome =
        MIN(-m->shapes[which].first, m->rules == RULES_OLGA ? whole : MAX_PALINDROME);
    *part = (junction_part){index, whole + palindrome,
                            .before = gene->pivot > 0 ? gene->codes[gene->pivot - 1] : 0};
    memcpy(part->codes, gene->codes + gene->pivot, (size_t)part->length);
    for (int column = 0;
         column < m->shapes[which].width && part->length - column >= (m->rules == RULES_OLGA);
         column++)
        if (model_feasible(m, which, (size_t)index, column))
            part->ends[part->length - column] = model_row(m, which, (size_t)index)[column];
    return true;
}

/* OLGA steps through an insertion by codons. From a codon boundary it stops a base short of a
 * longest insertion of 3n + 1 bases. */
static void limit_insertions(const model *m, side s, side_model *own) {
    int longest = model_highest(m, side_insertion(s));
    while (longest > 0 && own->lengths[longest] == 0)
        longest--;
    for (int phase = 0; phase < 3; phase++)
        own->longest_insertions[phase] =
            longest - (m->rules == RULES_OLGA && phase == 0 && longest % 3 == 1);
}

static void prepare_side(calculator *all, side s) {
    const model *m = all->m;
    side_model *own = &all->sides[s];
    const int count = model_count(m, side_segment(s));
    g_autofree oriented_gene *genes = orient_genes(m, s);
    own->parts = g_new(junction_part, count);
    own->alleles = count;
    own->part_of = g_new(int, count + 1);
    for (int i = 0; i < count; i++) {
        own->part_of[i] = own->count;
        if (!make_part(m, s, &genes[i], i, &own->parts[own->count]))
            continue;
        own->longest = MAX(own->longest, own->parts[own->count].length);
        own->count++;
    }
    own->part_of[count] = own->count;
    own->lengths = model_row(m, side_insertion(s), 0);
    limit_insertions(m, s, own);
    memcpy(own->chain, model_row(m, side_chain(s), 0), sizeof own->chain);
    model_first_bases(m, side_chain(s), own->first);
    for (unsigned codon = 0; codon < 64; codon++)
        cache_step(own, s, (codon_set)1 << codon);
    for (int letter = '*'; letter <= 'Z'; letter++)
        cache_step(own, s, residue_codons((char)letter));
}

typedef struct {
    uint32_t node;
    d_entry entry;
} loose_entry;

static int compare_entries(const void *left, const void *right) {
    const loose_entry *a = left, *b = right;
    return a->node != b->node
               ? (a->node < b->node ? -1 : 1)
               : (a->entry.offset > b->entry.offset) - (a->entry.offset < b->entry.offset);
}

static uint32_t descend(GArray *nodes, uint32_t node, uint8_t base) {
    d_node *parent = &g_array_index(nodes, d_node, node);
    if (parent->branches >> base & 1)
        return parent->children[base];
    parent->branches |= 1 << base;
    parent->children[base] = nodes->len;
    return g_array_set_size(nodes, nodes->len + 1)->len - 1;
}

/* The segments that start at one 5' deletion, shortest first. */
static void add_segments(const calculator *all, size_t row, GArray *nodes, GArray *entries) {
    const model *m = all->m;
    const event_shape *five = &m->shapes[EVENT_D5_DEL], *three = &m->shapes[EVENT_D3_DEL];
    const int d = (int)row / five->width, deleted = five->first + (int)row % five->width;
    const allele *gene = model_allele(m, SEGMENT_D, d);
    uint8_t codes[MAX_D_LENGTH + 2 * MAX_PALINDROME];
    allele_extended(gene, codes);
    uint32_t node = 0;
    for (int column = three->width - 1, depth = 0; column >= 0; column--) {
        const double weight =
            model_row(m, EVENT_D5_DEL, 0)[row] * model_row(m, EVENT_D3_DEL, row)[column];
        if (weight == 0 || !model_feasible(m, EVENT_D3_DEL, row, column))
            continue;
        for (; depth < gene->length - deleted - three->first - column; depth++)
            node = descend(nodes, node, codes[MAX_PALINDROME + deleted + depth]);
        g_array_append_vals(entries, &(loose_entry){node, {(uint32_t)(d * all->j_lanes), weight}},
                            1);
    }
}

static void build_trie(calculator *all) {
    GArray *nodes = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(d_node)), 1);
    g_autoptr(GArray) loose = g_array_new(FALSE, FALSE, sizeof(loose_entry));
    for (size_t row = 0; row < all->m->shapes[EVENT_D3_DEL].rows; row++)
        add_segments(all, row, nodes, loose);
    g_array_sort(loose, compare_entries);
    all->nodes = (d_node *)g_array_free(nodes, FALSE);
    all->entries = g_new0(d_entry, loose->len + 1);
    uint32_t filled = 0;
    for (const loose_entry *one = (const loose_entry *)loose->data, *end = one + loose->len;
         one < end; one++) {
        d_node *node = &all->nodes[one->node];
        if (node->end > 0 && all->entries[filled - 1].offset == one->entry.offset) {
            all->entries[filled - 1].weight += one->entry.weight;
            continue;
        }
        node->first = node->end > 0 ? node->first : filled;
        all->entries[filled++] = one->entry;
        node->end = filled;
    }
}

static void join_genes(calculator *all) {
    const model *m = all->m;
    const size_t js = m->alleles[SEGMENT_J]->len, ds = (size_t)all->d_count,
                 lanes = (size_t)all->j_lanes;
    all->coupled = model_depends_on_v(m) || !model_has_d(m);
    const size_t vs = all->coupled ? m->alleles[SEGMENT_V]->len : 1;
    all->joints = g_new0(double, vs *ds *lanes);
    for (size_t pair = 0; pair < vs * js; pair++)
        for (size_t d = 0; d < ds; d++)
            all->joints[(pair / js * ds + d) * lanes + pair % js] =
                (all->coupled ? model_row(m, EVENT_V, 0)[pair / js] : 1) *
                model_row(m, EVENT_J, 0)[pair] * model_row(m, EVENT_D, pair)[d];
}

calculator *calculator_new(const model *m, vf_simd_level level) {
    calculator *all = g_new0(calculator, 1);
    all->m = m;
    all->sum = VF_SIMD_PICK(pgen_kernel, level);
    all->d_count = model_count(m, SEGMENT_D);
    all->j_lanes = round_up(model_count(m, SEGMENT_J), DOUBLE_LANES);
    for (side s = 0; s < SIDE_COUNT; s++)
        prepare_side(all, s);
    build_trie(all);
    join_genes(all);
    return all;
}

void calculator_free(calculator *all) {
    for (side s = 0; s < SIDE_COUNT; s++) {
        g_free(all->sides[s].parts);
        g_free(all->sides[s].part_of);
    }
    g_free(all->nodes);
    g_free(all->entries);
    g_free(all->joints);
    g_free(all);
}

bool calculator_uses(const calculator *all, side s, int allele_index) {
    return all->sides[s].part_of[allele_index + 1] > all->sides[s].part_of[allele_index];
}

pgen_sum calculator_sum(const calculator *all, const pattern *junction,
                        const bool *const allowed[SIDE_COUNT], scratch *room) {
    bool known = !model_has_d(all->m);
    for (int i = 0; known && i < junction->count; i++)
        known = junction->codons[i] && !(junction->codons[i] & (junction->codons[i] - 1));
    return (known ? sum_known_bases : all->sum)(all, junction, allowed, room);
}
