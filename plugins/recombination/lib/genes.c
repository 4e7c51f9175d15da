#include "recombination/lib/genes.h"

#include "lib/gene_names.h"

typedef enum { LEVEL_ALLELE, LEVEL_GENE, LEVEL_FAMILY, LEVEL_COUNT } name_level;

struct gene_lookup {
    int count;
    GHashTable *names[LEVEL_COUNT]; /* from a key to a GArray of allele numbers */
};

typedef struct {
    char text[MAX_GENE_NAME + 3];
} name_key;

/* Upper case without slashes, as TRAV14/DV4 is also written TRAV14DV4. */
static name_key key_of(vf_text name) {
    name_key key;
    size_t size = 0;
    for (size_t i = 0; i < name.size && size < MAX_GENE_NAME; i++)
        if (name.data[i] != '/')
            key.text[size++] = g_ascii_toupper(name.data[i]);
    key.text[size] = '\0';
    return key;
}

static void enter(GHashTable *names, const char *key, int index) {
    GArray *alleles = g_hash_table_lookup(names, key);
    if (!alleles) {
        alleles = g_array_new(FALSE, FALSE, sizeof(int));
        g_hash_table_insert(names, g_strdup(key), alleles);
    }
    g_array_append_val(alleles, index);
}

gene_lookup *gene_lookup_new(const model *m, segment part) {
    gene_lookup *lookup = g_new(gene_lookup, 1);
    lookup->count = model_count(m, part);
    for (name_level level = 0; level < LEVEL_COUNT; level++)
        lookup->names[level] =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    for (int i = 0; i < lookup->count; i++) {
        const char *name = model_allele(m, part, i)->name;
        const vf_text family = {name, strcspn(name, "-/*")};
        name_key gene = key_of(gene_of(name));
        enter(lookup->names[LEVEL_ALLELE], key_of(vf_text_of(name)).text, i);
        enter(lookup->names[LEVEL_GENE], gene.text, i);
        enter(lookup->names[LEVEL_FAMILY], key_of(family).text, i);
        /* Adaptive numbers a family's only gene 1. */
        if (!strchr(gene.text, '-')) {
            gene = key_of(family);
            g_strlcat(gene.text, "-1", sizeof gene.text);
            enter(lookup->names[LEVEL_FAMILY], gene.text, i);
        }
    }
    return lookup;
}

void gene_lookup_free(gene_lookup *lookup) {
    if (!lookup)
        return;
    for (name_level level = 0; level < LEVEL_COUNT; level++)
        g_hash_table_unref(lookup->names[level]);
    g_free(lookup);
}

calls_match gene_lookup_find(const gene_lookup *lookup, vf_text calls, bool *chosen) {
    memset(chosen, 0, (size_t)lookup->count * sizeof *chosen);
    calls_match match = CALLS_NONE;
    for (gene_name name; gene_name_next(&calls, &name);) {
        const GArray *alleles = NULL;
        name_level level = 0;
        for (; !alleles && level < LEVEL_COUNT; level++) {
            const vf_text text = {name.allele,
                                  level == LEVEL_ALLELE ? strlen(name.allele) : name.gene_size};
            alleles = g_hash_table_lookup(lookup->names[level], key_of(text).text);
        }
        for (guint i = 0; alleles && i < alleles->len; i++)
            chosen[g_array_index(alleles, int, i)] = true;
        const bool widened = level > LEVEL_ALLELE + 1 && name_has_allele(&name);
        match = MAX(match, !alleles ? CALLS_UNKNOWN : widened ? CALLS_WIDENED : CALLS_FOUND);
    }
    return match;
}

bool gene_lookup_has(const gene_lookup *lookup, const char *allele_name) {
    return g_hash_table_contains(lookup->names[LEVEL_ALLELE], key_of(vf_text_of(allele_name)).text);
}

/* Union-find over gene names, in which the first name in sorted order is the root. */
static char *root_of(GHashTable *parents, char *gene) {
    for (char *parent; strcmp(parent = g_hash_table_lookup(parents, gene), gene) != 0;)
        gene = parent;
    return gene;
}

static void unite(GHashTable *parents, char *a, char *b) {
    a = root_of(parents, a);
    b = root_of(parents, b);
    const bool a_first = strcmp(a, b) < 0;
    g_hash_table_insert(parents, a_first ? b : a, a_first ? a : b);
}

GHashTable *gene_groups(const model *const *models, size_t count, segment part) {
    g_autoptr(GStringChunk) names = g_string_chunk_new(4096);
    g_autoptr(GHashTable) parents = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) owners = g_hash_table_new(g_str_hash, g_str_equal); /* of sequences */
    for (size_t k = 0; k < count; k++) {
        for (int i = 0; i < model_count(models[k], part); i++) {
            const allele *one = model_allele(models[k], part, i);
            char *gene =
                g_string_chunk_insert_len(names, one->name, (gssize)gene_of(one->name).size);
            if (!g_hash_table_contains(parents, gene))
                g_hash_table_insert(parents, gene, gene);
            const int size = part == SEGMENT_V && one->anchor != NO_ANCHOR
                                 ? MIN(one->anchor + 3, one->length)
                                 : one->length;
            char *sequence = g_string_chunk_insert_len(names, one->sequence, size);
            char *owner = g_hash_table_lookup(owners, sequence);
            if (owner)
                unite(parents, gene, owner);
            else
                g_hash_table_insert(owners, sequence, gene);
        }
    }
    GHashTable *groups = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    GHashTableIter all;
    g_hash_table_iter_init(&all, parents);
    for (void *gene = NULL; g_hash_table_iter_next(&all, &gene, NULL);)
        g_hash_table_insert(groups, g_strdup(gene), g_strdup(root_of(parents, gene)));
    return groups;
}

int *gene_group_numbers(const model *m, segment part) {
    g_autoptr(GHashTable) groups = gene_groups(&m, 1, part);
    g_autoptr(GHashTable) firsts = g_hash_table_new(g_str_hash, g_str_equal);
    int *numbers = g_new(int, model_count(m, part));
    for (int i = 0; i < model_count(m, part); i++) {
        const char *name = model_allele(m, part, i)->name;
        g_autofree char *gene = g_strndup(name, gene_of(name).size);
        char *group = g_hash_table_lookup(groups, gene);
        if (!g_hash_table_contains(firsts, group))
            g_hash_table_insert(firsts, group, GINT_TO_POINTER(i));
        numbers[i] = GPOINTER_TO_INT(g_hash_table_lookup(firsts, group));
    }
    return numbers;
}
