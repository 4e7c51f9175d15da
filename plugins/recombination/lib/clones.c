/* Reads of one V, J and junction length form a bucket. Within it, from the most abundant junction
 * down, each joins the first founder within the mismatches that errors explain, or founds a clone.
 * Founders are found by the pigeonhole principle: with k mismatches, one of k + 1 interleaved parts
 * of the junction is equal. */
#include "recombination/lib/clones.h"

#include <math.h>
#include <stdlib.h>
#include <xxhash.h>

#include "lib/bases.h"
#include "lib/columns.h"
#include "lib/gene_names.h"
#include "recombination/lib/alignment.h"
#include "recombination/lib/genes.h"

enum { MOST_MISMATCHES = 5, PARTS = MOST_MISMATCHES + 1, USUAL_V_LENGTH = 285 };

/* Two copies may differ by as many bases as they do this often or more. */
static const double COPY_TAIL = 0.01;
/* A read's own V mismatches count against this many bases at the sample's rate. */
static const double PRIOR_BASES = 100;

/* What is known of each row that has no clone_id. */
typedef struct {
    GArray *rows;            /* uint32_t */
    GArray *covered, *wrong; /* int: V bases and mismatches */
    vf_column *buckets;      /* a hash of V and J */
    vf_column *junctions;    /* base codes */
} evidence;

static evidence evidence_start(void) {
    return (evidence){
        g_array_new(FALSE, FALSE, sizeof(uint32_t)), g_array_new(FALSE, FALSE, sizeof(int)),
        g_array_new(FALSE, FALSE, sizeof(int)), vf_column_new(VF_INT), vf_column_new(VF_TEXT)};
}

static void evidence_clear(evidence *all) {
    g_array_unref(all->rows);
    g_array_unref(all->covered);
    g_array_unref(all->wrong);
    vf_column_unref(all->buckets);
    vf_column_unref(all->junctions);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(evidence, evidence_clear)

static void evidence_add(evidence *all, size_t row, uint64_t genes, int covered, int wrong) {
    g_array_append_vals(all->rows, &(uint32_t){(uint32_t)row}, 1);
    g_array_append_val(all->covered, covered);
    g_array_append_val(all->wrong, wrong);
    vf_add_int(all->buckets, (int64_t)genes);
}

/* The rate of the cleaner reads: hypermutated ones must not loosen the rule for the rest. */
static double sample_error_rate(const evidence *all) {
    enum { STEPS = 200 }; /* of a thousandth */
    double reads[STEPS + 1] = {0}, covered[STEPS + 1] = {0}, wrong[STEPS + 1] = {0};
    for (guint i = 0; i < all->rows->len; i++) {
        const int bases = g_array_index(all->covered, int, i),
                  errors = g_array_index(all->wrong, int, i);
        const int step = bases > 0 ? (int)MIN(STEPS, 1000.0 * errors / bases) : 0;
        reads[step]++;
        covered[step] += bases;
        wrong[step] += errors;
    }
    int median = 0;
    for (double seen = reads[0]; 2 * seen < all->rows->len; seen += reads[median])
        median++;
    const size_t steps = (size_t)MIN(STEPS, 3 * median + 20) + 1;
    return row_sum(wrong, steps) / MAX(1, row_sum(covered, steps));
}

/* A distinct junction of a bucket. */
typedef struct {
    uint64_t bucket;
    uint32_t first, copies; /* among the evidence */
    float errors;           /* expected in it */
    vf_text codes;
} variant;

static int compare_variants(const void *left, const void *right) {
    const variant *a = left, *b = right;
    if (a->bucket != b->bucket)
        return a->bucket < b->bucket ? -1 : 1;
    if (a->codes.size != b->codes.size)
        return a->codes.size < b->codes.size ? -1 : 1;
    if (a->copies != b->copies)
        return a->copies > b->copies ? -1 : 1;
    return a->first < b->first ? -1 : 1;
}

/* The Poisson quantile of the mismatches between two copies. */
static int tolerance(double errors) {
    double term = exp(-errors), tail = 1 - term;
    int mismatches = 0;
    for (; tail > COPY_TAIL && mismatches < MOST_MISMATCHES; tail -= term)
        term *= errors / ++mismatches;
    return mismatches;
}

static bool are_copies(const variant *a, const variant *b) {
    int wrong = 0;
    for (size_t i = 0; i < a->codes.size; i++)
        wrong += (a->codes.data[i] != b->codes.data[i]) &
                 ((a->codes.data[i] | b->codes.data[i]) < BASE_UNKNOWN);
    return wrong <= MOST_MISMATCHES && wrong <= tolerance(a->errors + b->errors);
}

static uint32_t hash_part(vf_text codes, size_t part, size_t parts) {
    uint64_t hash = part;
    for (size_t i = part; i < codes.size; i += parts)
        hash = hash * 5 + (uint8_t)codes.data[i];
    return (uint32_t)(hash * 0x9E3779B97F4A7C15U >> 32);
}

/* Sets founders[v->first] to the `first` of the founder of each variant of one bucket. */
static void cluster_bucket(const variant *bucket, size_t count, uint32_t *founders) {
    float most_errors = 0;
    for (size_t i = 0; i < count; i++)
        most_errors = MAX(most_errors, bucket[i].errors);
    const size_t parts = (size_t)tolerance(2 * most_errors) + 1;
    if (count == 1 || most_errors == 0)
        return;
    const size_t mask = ((size_t)1 << g_bit_storage(count * parts)) - 1;
    /* Chains of (founder * parts + part + 1), newest first. */
    g_autofree size_t *heads = g_new0(size_t, mask + 1 + count * parts);
    size_t *links = heads + mask + 1;
    for (size_t i = 0; i < count; i++) {
        size_t slots[PARTS], best = i;
        for (size_t part = 0; part < parts; part++) {
            slots[part] = hash_part(bucket[i].codes, part, parts) & mask;
            for (size_t link = heads[slots[part]]; link; link = links[link - 1])
                if ((link - 1) / parts < best &&
                    are_copies(&bucket[i], &bucket[(link - 1) / parts]))
                    best = (link - 1) / parts;
        }
        founders[bucket[i].first] = bucket[best].first;
        for (size_t part = 0; best == i && part < parts; part++) {
            links[i * parts + part] = heads[slots[part]];
            heads[slots[part]] = i * parts + part + 1;
        }
    }
}

static float expected_errors(const evidence *all, guint i, double sample_rate) {
    const vf_text codes = vf_get_text(all->junctions, i);
    const double rate = (g_array_index(all->wrong, int, i) + PRIOR_BASES * sample_rate) /
                        (g_array_index(all->covered, int, i) + PRIOR_BASES);
    return (float)(MAX(rate, sample_rate) * (double)codes.size);
}

static void cluster(const evidence *all, uint32_t *of_row) {
    const guint size = all->rows->len;
    if (size == 0)
        return;
    g_autofree uint32_t *numbers = g_new(uint32_t, size);
    const size_t count =
        vf_number_distinct((const vf_column *[]){all->buckets, all->junctions}, 2, numbers);
    g_autofree variant *variants = g_new0(variant, count);
    g_autofree uint32_t *founders = g_new(uint32_t, size);
    const double rate = sample_error_rate(all);
    bool any_errors = false;
    for (guint i = 0; i < size; i++) {
        variant *own = &variants[numbers[i]];
        if (own->copies++ == 0)
            *own = (variant){(uint64_t)vf_get_int(all->buckets, i), i, 1,
                             expected_errors(all, i, rate), vf_get_text(all->junctions, i)};
        any_errors |= own->errors > 0;
        founders[i] = numbers[i] = own->first;
    }
    /* Without errors, only equal junctions are copies. */
    if (any_errors)
        qsort(variants, count, sizeof *variants, compare_variants);
    for (size_t begin = 0, end = 0; any_errors && begin < count; begin = end) {
        while (end < count && variants[end].bucket == variants[begin].bucket &&
               variants[end].codes.size == variants[begin].codes.size)
            end++;
        cluster_bucket(variants + begin, end - begin, founders);
    }
    for (guint i = 0; i < size; i++)
        of_row[g_array_index(all->rows, uint32_t, i)] =
            g_array_index(all->rows, uint32_t, founders[numbers[i]]);
}

/* Gives the rows that have a clone_id their clones, and marks the others NO_CLONE. */
static clone_set *clones_by_id(const vf_table *reads, const vf_column *alignments) {
    clone_set *clones = g_new0(clone_set, 1);
    const size_t rows = clones->rows = vf_table_rows(reads);
    clones->of_row = g_new(uint32_t, rows + 1);
    const vf_column *ids = vf_table_find(reads, "clone_id");
    const size_t count = ids ? vf_number_distinct(&ids, 1, clones->of_row) : 0;
    g_autofree uint32_t *firsts = g_new(uint32_t, count + 1);
    memset(firsts, 0xFF, count * sizeof *firsts);
    for (size_t row = 0; row < rows; row++) {
        const bool counts =
            ids && !vf_is_null(ids, row) &&
            (!alignments || alignment_status(vf_get_text(alignments, row)) == READ_USED);
        if (counts && firsts[clones->of_row[row]] == NO_CLONE)
            firsts[clones->of_row[row]] = (uint32_t)row;
        clones->of_row[row] = counts ? firsts[clones->of_row[row]] : NO_CLONE;
    }
    return clones;
}

static clone_set *finish(clone_set *clones, const evidence *all) {
    cluster(all, clones->of_row);
    for (size_t row = 0; row < clones->rows; row++)
        clones->count += clones->of_row[row] == row;
    return clones;
}

clone_set *clones_from_alignments(const vf_table *reads, const model *m,
                                  const vf_column *alignments) {
    clone_set *clones = clones_by_id(reads, alignments);
    g_auto(evidence) all = evidence_start();
    g_autofree int *v_groups = gene_group_numbers(m, SEGMENT_V);
    g_autofree int *j_groups = gene_group_numbers(m, SEGMENT_J);
    for (size_t row = 0; row < clones->rows; row++) {
        if (clones->of_row[row] != NO_CLONE)
            continue;
        alignment read;
        alignment_unpack(vf_get_text(alignments, row), &read);
        if (read.head.status != READ_USED)
            continue;
        const int genes = v_groups[read.placements[SIDE_V][0].allele] * MAX_ALLELES +
                          j_groups[read.placements[SIDE_J][0].allele];
        evidence_add(&all, row, (uint64_t)genes, read.head.v_covered, read.head.v_mismatches);
        alignment_junction(
            &read, (uint8_t *)vf_add_blank(all.junctions, (size_t)junction_length(&read.head)));
    }
    return finish(clones, &all);
}

clone_set *clones_from_columns(const vf_table *reads, vf_error *error) {
    vf_auto(vf_column) mismatches = NULL;
    if (!optional_column(reads, "v_mismatches", VF_INT, &mismatches, error))
        return NULL;
    const vf_column *texts[] = {text_column(reads, "junction"), text_column(reads, "sequence"),
                                text_column(reads, "junction_aa")};
    const vf_column *v_calls = text_column(reads, "v_call"),
                    *j_calls = text_column(reads, "j_call");
    vf_auto(vf_column) v_genes = v_calls ? gene_hashes(v_calls) : NULL;
    vf_auto(vf_column) j_genes = j_calls ? gene_hashes(j_calls) : NULL;
    clone_set *clones = clones_by_id(reads, NULL);
    g_auto(evidence) all = evidence_start();
    for (size_t row = 0; row < clones->rows; row++) {
        size_t source = 0;
        while (source < G_N_ELEMENTS(texts) && text_cell(texts[source], row).size == 0)
            source++;
        if (clones->of_row[row] != NO_CLONE || source == G_N_ELEMENTS(texts))
            continue;
        const vf_text text = text_cell(texts[source], row);
        const uint64_t genes = (v_genes ? 3 * (uint64_t)vf_get_int(v_genes, row) : 0) +
                               (j_genes ? (uint64_t)vf_get_int(j_genes, row) : 0);
        const bool measured = source == 0 && mismatches && !vf_is_null(mismatches, row);
        /* Anything but a junction has a bucket to itself, and so joins only its equals. */
        evidence_add(&all, row, source == 0 ? genes : XXH64(text.data, text.size, genes),
                     measured ? USUAL_V_LENGTH : 0,
                     measured ? (int)CLAMP(vf_get_int(mismatches, row), 0, USUAL_V_LENGTH) : 0);
        char *codes = vf_add_blank(all.junctions, source == 0 ? text.size : 0);
        for (size_t i = 0; source == 0 && i < text.size; i++)
            codes[i] = (char)MIN(base_code(text.data[i]), BASE_UNKNOWN);
    }
    return finish(clones, &all);
}

double *clones_abundances(const clone_set *clones, const vf_column *counts) {
    double *sums = g_new0(double, clones->rows + 1);
    for (size_t row = 0; row < clones->rows; row++)
        if (clones->of_row[row] != NO_CLONE)
            sums[clones->of_row[row]] += (double)count_cell(counts, row);
    return sums;
}

void clone_set_free(clone_set *clones) {
    if (clones)
        g_free(clones->of_row);
    g_free(clones);
}
