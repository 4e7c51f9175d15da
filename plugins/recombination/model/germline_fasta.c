#include "recombination/model/germline_fasta.h"

#include "lib/bases.h"
#include "lib/fasta.h"
#include "lib/gene_names.h"
#include "lib/loci.h"
#include "recombination/model/anchors.h"

/* The ranges of a flat model, where the genes' lengths do not set them. */
enum { FLAT_V_DELETION = 20, FLAT_VDJ_INSERTION = 60, FLAT_VJ_INSERTION = 40 };
static const double FLAT_ERROR_RATE = 0.005;

typedef struct {
    allele gene;
    segment part;
    bool partial_3, partial_5;
    const char *path;
    const char *fault;
} record;

typedef struct {
    GArray *records;
    GStringChunk *strings;
} collection;

static void collection_clear(collection *all) {
    g_array_unref(all->records);
    g_string_chunk_free(all->strings);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(collection, collection_clear)

static segment segment_named(const char *name) {
    const char letter = gene_segment(name);
    return letter ? (segment)(strchr("VDJ", letter) - "VDJ") : SEGMENT_COUNT;
}

/* Upper case without gaps, or NULL if a letter is not a base. */
static const char *clean_sequence(GStringChunk *strings, vf_text text) {
    char *clean = g_string_chunk_insert_len(strings, text.data, (gssize)text.size);
    size_t size = 0;
    for (size_t i = 0; i < text.size; i++) {
        const uint8_t code = base_code(text.data[i]);
        if (code == BASE_INVALID)
            return NULL;
        if (code != BASE_GAP)
            clean[size++] = code < 4 ? base_letter(code) : g_ascii_toupper(text.data[i]);
    }
    clean[size] = '\0';
    return clean;
}

static bool add_record(collection *all, const germline_file *file, vf_text header, vf_text bases,
                       vf_error *error) {
    g_autofree char *line = g_strndup(header.data, header.size);
    g_auto(GStrv) fields = g_strsplit(line, "|", 5);
    const bool imgt = g_strv_length(fields) == 5;
    gene_name name;
    if (!gene_name_next(&header, &name))
        return vf_fail(error, "the record has no name");
    record one = {
        .gene = {g_string_chunk_insert(all->strings, name.allele),
                 clean_sequence(all->strings, bases),
                 g_string_chunk_insert(all->strings, imgt && *fields[3] ? fields[3] : "F"),
                 .anchor = NO_ANCHOR},
        .part = segment_named(name.allele),
        .partial_3 = strstr(line, "in 3'") != NULL,
        .partial_5 = strstr(line, "in 5'") != NULL,
        .path = file->path};
    if (!one.gene.sequence)
        return vf_fail(error, "%s is not a nucleotide sequence", name.allele);
    one.gene.length = (int)strnlen(one.gene.sequence, INT_MAX);
    if (one.part == SEGMENT_COUNT && !gene_locus(name.allele))
        one.part = file->part;
    if (one.part == SEGMENT_COUNT || (file->part != SEGMENT_COUNT && one.part != file->part))
        one.fault =
            file->part == SEGMENT_COUNT ? "not a V, D or J gene" : "in another segment's file";
    if (one.part == SEGMENT_V)
        one.gene.anchor = anchor_by_numbering(bases);
    if (one.gene.anchor == NO_ANCHOR && (one.part == SEGMENT_V || one.part == SEGMENT_J))
        one.gene.anchor = anchor_by_motif(one.gene.sequence, one.part);
    g_array_append_val(all->records, one);
    return true;
}

static bool add_file(collection *all, const germline_file *file, vf_error *error) {
    vf_auto(vf_file) text = vf_file_read(file->path, error);
    vf_auto(vf_table) table = text ? fasta_table(text, error) : NULL;
    for (size_t row = 0; table && row < vf_table_rows(table); row++) {
        char place[1024];
        if (!add_record(all, file, vf_get_text(vf_table_find(table, "header"), row),
                        vf_get_text(vf_table_find(table, "sequence"), row), error))
            return vf_fail_at(error, "%s", vf_table_locate(table, row, place, sizeof place));
    }
    return table != NULL;
}

static bool fits_locus(const record *one, const char *locus) {
    const char *own = gene_locus(one->gene.name);
    return one->part == SEGMENT_V ? loci_agree(own, locus)
                                  : !own || !locus || strcmp(own, locus) == 0;
}

/* The locus of nine in ten V alleles, or NULL when their names do not say. */
static bool find_locus(const collection *all, const char **locus, vf_error *error) {
    *locus = NULL;
    size_t named = 0, most = 0;
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < all->records->len; i++) {
        const record *one = &g_array_index(all->records, record, i);
        const char *own = one->part == SEGMENT_V ? gene_locus(one->gene.name) : NULL;
        if (!own)
            continue;
        const size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, own)) + 1;
        g_hash_table_insert(counts, (void *)own, GSIZE_TO_POINTER(count));
        named++;
        if (count > most) {
            most = count;
            *locus = own;
        }
    }
    return 10 * most >= 9 * named || (*locus && strstr("TRA TRD", *locus)) ||
           vf_fail(error, "the V genes are of several loci; give the files of one");
}

static const char *reason_to_exclude(const record *one, const char *locus, bool keep_pseudogenes,
                                     GHashTable *kept) {
    const allele *gene = &one->gene;
    if (one->fault)
        return one->fault;
    if (!fits_locus(one, locus))
        return "another locus";
    if (strstr(gene->name, "/OR"))
        return "orphon, outside the locus";
    if (strchr(gene->function, 'P') && !keep_pseudogenes)
        return "pseudogene";
    if (gene->length == 0 ||
        gene->length > (one->part == SEGMENT_D ? MAX_D_LENGTH : MAX_GENE_LENGTH))
        return "empty, or longer than the limit";
    if ((one->part != SEGMENT_J && one->partial_3) || (one->part != SEGMENT_V && one->partial_5))
        return "partial at the end that recombines";
    if (one->part != SEGMENT_D && gene->anchor == NO_ANCHOR)
        return anchor_fault(gene, one->part);
    if (strpbrk(gene->name, ";,\""))
        return "its name holds a semicolon, comma or quote";
    return g_hash_table_add(kept, (void *)gene->name) ? NULL : "its name is repeated";
}

static void set_ranges(model *m) {
    const bool has_d = model_count(m, SEGMENT_D) > 0;
    int longest_d = 0, j_deletion = 18;
    for (int i = 0; i < model_count(m, SEGMENT_D); i++)
        longest_d = MAX(longest_d, model_allele(m, SEGMENT_D, i)->length);
    for (int i = 0; i < model_count(m, SEGMENT_J); i++)
        j_deletion = MAX(j_deletion, model_allele(m, SEGMENT_J, i)->anchor);
    model_set_range(m, EVENT_V_DEL, -MAX_PALINDROME, FLAT_V_DELETION);
    model_set_range(m, EVENT_J_DEL, -MAX_PALINDROME, MIN(j_deletion, MAX_DELETION));
    model_set_range(m, EVENT_VD_INS, 0, has_d ? FLAT_VDJ_INSERTION : FLAT_VJ_INSERTION);
    if (has_d) {
        model_set_range(m, EVENT_D5_DEL, -MAX_PALINDROME, longest_d);
        model_set_range(m, EVENT_D3_DEL, -MAX_PALINDROME, longest_d);
        model_set_range(m, EVENT_DJ_INS, 0, FLAT_VDJ_INSERTION);
    }
}

static bool choose_alleles(const collection *all, bool keep_pseudogenes, model *m,
                           germline_report *report, vf_error *error) {
    const char *locus = NULL;
    if (!find_locus(all, &locus, error))
        return false;
    const char *sources[SEGMENT_COUNT] = {0};
    g_autoptr(GHashTable) kept = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < all->records->len; i++) {
        const record *one = &g_array_index(all->records, record, i);
        if (!one->fault && fits_locus(one, locus)) {
            if (sources[one->part] && sources[one->part] != one->path)
                return vf_fail(error,
                               "both %s and %s hold %c genes; choose with the settings v, d and j",
                               sources[one->part], one->path, "VDJ"[one->part]);
            sources[one->part] = one->path;
        }
        const char *reason = reason_to_exclude(one, locus, keep_pseudogenes, kept);
        if (reason)
            report_excluded(report, one->part, &one->gene, reason);
        else
            model_add_allele(m, one->part, &one->gene);
    }
    return model_count(m, SEGMENT_D) > 0 || !locus || !strstr("IGH TRB TRD", locus) ||
           vf_fail(error, "the %s locus has D genes, and none were given", locus);
}

model *germline_model(const germline_file *files, size_t count, bool keep_pseudogenes,
                      germline_report *report, vf_error *error) {
    g_auto(collection) all = {g_array_new(FALSE, FALSE, sizeof(record)),
                              g_string_chunk_new(1 << 14)};
    for (size_t i = 0; i < count; i++)
        if (!add_file(&all, &files[i], error))
            return NULL;
    g_autoptr(model) m = model_new();
    if (!choose_alleles(&all, keep_pseudogenes, m, report, error))
        return NULL;
    set_ranges(m);
    if (!model_allocate(m, error))
        return NULL;
    model_make_flat(m);
    m->error_rate = FLAT_ERROR_RATE;
    return g_steal_pointer(&m);
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

GPtrArray *germline_files_in(const char *folder) {
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (g_regex_match_simple("^[^.].*\\.(fasta|fa|fna|fas)(\\.gz)?$", name, G_REGEX_CASELESS,
                                 0))
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(paths, compare_paths);
    return paths;
}
