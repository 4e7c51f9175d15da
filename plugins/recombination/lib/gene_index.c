#include "recombination/lib/gene_index.h"

#include "lib/bases.h"

enum { V_SEED_LENGTH = 8, J_SEED_LENGTH = 6 };

static void set_base(base_word *word, int bit, uint8_t code, bool counts) {
    word->low |= (uint64_t)(code & 1) << bit;
    word->high |= (uint64_t)(code >> 1) << bit;
    word->mask |= (uint64_t)counts << bit;
}

static void pack_gene(gene_index *index, int i, const allele *source, side s) {
    const oriented_gene *gene = &index->genes[i];
    for (int at = 0; at < MAX(gene->body, gene->pivot); at++) {
        const int bit = index->frame_pivot - gene->pivot + at;
        const int word = i * index->words + bit / 64;
        const bool known =
            base_code(source->sequence[s == SIDE_V ? at : gene->length - 1 - at]) < 4;
        set_base(&index->bodies[word], bit % 64, gene->codes[at], known && at < gene->body);
        index->frameworks[word] |= (uint64_t)(known && at < gene->pivot) << bit % 64;
    }
    for (int at = gene->body; at < gene->length + MAX_PALINDROME; at++)
        set_base(&index->tails[i], at - gene->body, gene->codes[at], true);
}

typedef struct {
    uint32_t next; /* in the k-mer's list, plus one */
    int16_t distance;
} seed_link;

static void link_seeds(const gene_index *index, const oriented_gene *gene, uint32_t *heads,
                       GArray *links) {
    const int k = index->seed_length;
    uint32_t kmer = 0;
    for (int at = 0; at < gene->length; at++) {
        kmer = (kmer << 2 | gene->codes[at]) & ((1U << 2 * k) - 1);
        const seed_link added = {heads[kmer], (int16_t)(gene->pivot - (at + 1 - k))};
        uint32_t link = added.next;
        while (link && g_array_index(links, seed_link, link - 1).distance != added.distance)
            link = g_array_index(links, seed_link, link - 1).next;
        if (!link && at + 1 >= k)
            heads[kmer] = g_array_append_val(links, added)->len;
    }
}

static void index_seeds(gene_index *index) {
    const size_t kmers = (size_t)1 << 2 * index->seed_length;
    uint32_t *starts = index->seed_starts = g_new0(uint32_t, kmers + 1);
    g_autoptr(GArray) links = g_array_new(FALSE, FALSE, sizeof(seed_link));
    for (int i = 0; i < index->count; i++)
        link_seeds(index, &index->genes[i], starts, links);
    index->seed_distances = g_new(int16_t, links->len + 1);
    uint32_t filled = 0;
    for (size_t kmer = 0; kmer <= kmers; kmer++) {
        uint32_t link = starts[kmer];
        starts[kmer] = filled;
        for (; link; link = g_array_index(links, seed_link, link - 1).next)
            index->seed_distances[filled++] = g_array_index(links, seed_link, link - 1).distance;
    }
}

void gene_index_build(gene_index *index, const model *m, side s) {
    *index = (gene_index){.count = model_count(m, side_segment(s)),
                          .genes = orient_genes(m, s),
                          .seed_length = s == SIDE_V ? V_SEED_LENGTH : J_SEED_LENGTH};
    int beyond_pivot = 0;
    for (int i = 0; i < index->count; i++) {
        const oriented_gene *gene = &index->genes[i];
        index->frame_pivot = MAX(index->frame_pivot, gene->pivot);
        index->longest_reach = MAX(index->longest_reach, gene->length - gene->pivot);
        beyond_pivot = MAX(beyond_pivot, gene->body - gene->pivot);
    }
    index->words = MAX(1, (index->frame_pivot + beyond_pivot + 63) / 64);
    const size_t cells = (size_t)index->count * (size_t)index->words;
    index->anchored = g_new(bool, index->count);
    index->bodies = g_new0(base_word, cells);
    index->frameworks = g_new0(uint64_t, cells);
    index->tails = g_new0(base_word, index->count);
    for (int i = 0; i < index->count; i++) {
        const allele *source = model_allele(m, side_segment(s), i);
        index->anchored[i] = source->anchor != NO_ANCHOR;
        pack_gene(index, i, source, s);
    }
    index_seeds(index);
}

void gene_index_clear(gene_index *index) {
    g_free(index->genes);
    g_free(index->anchored);
    g_free(index->bodies);
    g_free(index->frameworks);
    g_free(index->tails);
    g_free(index->seed_starts);
    g_free(index->seed_distances);
}
