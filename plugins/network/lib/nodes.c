#include "network/lib/nodes.h"

#include "lib/bases.h"
#include "lib/columns.h"
#include "lib/gene_names.h"
#include "lib/loci.h"
#include "lib/tally.h"
#include "network/lib/pages.h"

typedef enum { SAME_V, SAME_J, SAME_LENGTH } same_choice;
typedef enum {
    ROW_NODE,
    ROW_REPEAT,
    ROW_EMPTY,
    ROW_STOP,
    ROW_FRAMESHIFT,
    ROW_NO_GENE,
    ROW_OUTCOMES
} row_outcome;
static const char *const OUTCOMES[] = {"nodes",       "repeats of a node", "empty",
                                       "with a stop", "with a frameshift", "without a gene call"};

static bool wants_same(const vf_call *call, same_choice what) {
    for (size_t i = 0; i < vf_count(call, "same"); i++)
        if (vf_choice_at(call, "same", i) == (int)what)
            return true;
    return false;
}

bool nodes_check(const vf_call *call, vf_error *error) {
    return vf_has(call, "reads") != vf_has(call, "pooled") ||
           vf_fail(error, "give 'reads', or else 'pooled'");
}

/* The rows that can be nodes. */
typedef struct {
    const vf_table *reads;
    const vf_column *texts;
    size_t second_set; /* the first row of `against` */
    GArray *rows;
    vf_column *strata, *sides; /* a hash of the genes and length; NULL when not needed */
    size_t tally[ROW_OUTCOMES];
} candidates;

static void candidates_clear(candidates *all) {
    g_array_unref(all->rows);
    vf_column_unref(all->strata);
    vf_column_unref(all->sides);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(candidates, candidates_clear)

static bool hash_genes(const vf_column *const genes[2], size_t row, uint64_t *hash) {
    for (size_t i = 0; i < 2; i++) {
        if (genes[i] && vf_is_null(genes[i], row))
            return false;
        *hash = 3 * *hash + (genes[i] ? (uint64_t)vf_get_int(genes[i], row) : 0);
    }
    return true;
}

static bool list_candidates(candidates *all, const vf_call *call, vf_error *error) {
    static const char *const call_columns[] = {"v_call", "j_call"};
    const vf_column *calls[2] = {NULL};
    for (same_choice what = SAME_V; what <= SAME_J; what++) {
        calls[what] = wants_same(call, what) ? text_column(all->reads, call_columns[what]) : NULL;
        if (wants_same(call, what) && !calls[what])
            return vf_fail(error, "'same' needs a %s column; run annotate first",
                           call_columns[what]);
    }
    vf_auto(vf_column) v_genes = calls[SAME_V] ? gene_hashes(calls[SAME_V]) : NULL;
    vf_auto(vf_column) j_genes = calls[SAME_J] ? gene_hashes(calls[SAME_J]) : NULL;
    const vf_column *genes[] = {v_genes, j_genes};
    const bool residues = g_str_has_suffix(vf_string(call, "column"), "_aa"),
               by_length = wants_same(call, SAME_LENGTH);
    uint32_t *rows =
        (uint32_t *)g_array_set_size(all->rows, (guint)vf_table_rows(all->reads))->data;
    guint kept = 0;
    for (uint32_t row = 0; row < all->rows->len; row++) {
        const vf_text text = vf_get_text(all->texts, row);
        const junction_class class = residues ? residues_class(text) : JUNCTION_PRODUCTIVE;
        uint64_t stratum = by_length ? (uint64_t)g_utf8_strlen(text.data, (gssize)text.size) : 0;
        if (text.size == 0 || !junction_is_open(class) ||
            (all->strata && !hash_genes(genes, row, &stratum))) {
            all->tally[text.size == 0                   ? ROW_EMPTY
                       : class == JUNCTION_STOP         ? ROW_STOP
                       : class == JUNCTION_OUT_OF_FRAME ? ROW_FRAMESHIFT
                                                        : ROW_NO_GENE]++;
            continue;
        }
        rows[kept++] = row;
        if (all->strata)
            vf_add_int(all->strata, (int64_t)stratum);
        if (all->sides)
            vf_add_bool(all->sides, row >= all->second_set);
    }
    g_array_set_size(all->rows, kept);
    return true;
}

/* `rows` must ascend, so that taking as many as there are is taking all. */
static vf_column *take_rows(const vf_column *column, const uint32_t *rows, size_t count) {
    return count == vf_column_rows(column) ? vf_column_ref(column)
                                           : vf_column_take(column, rows, count);
}

/* How many samples hold each node. */
static vf_column *count_samples(const vf_column *ids, const candidates *all,
                                const uint32_t *numbers, size_t count) {
    g_autofree size_t *latest = g_new0(size_t, count + 1);
    g_autofree int64_t *samples = g_new0(int64_t, count + 1);
    const uint32_t *rows = (const uint32_t *)all->rows->data;
    for (size_t i = 0, sample = 1; i < all->rows->len; i++) {
        sample += i > 0 && !vf_text_equal(vf_get_text(ids, rows[i]), vf_get_text(ids, rows[i - 1]));
        samples[numbers[i]] += latest[numbers[i]] != sample;
        latest[numbers[i]] = sample;
    }
    vf_column *column = vf_column_new(VF_INT);
    vf_add_ints(column, samples, count);
    return column;
}

static bool sum_counts(vf_table *nodes, const candidates *all, const uint32_t *numbers,
                       size_t count, vf_error *error) {
    vf_auto(vf_column) counts = NULL;
    if (!optional_column(all->reads, "duplicate_count", VF_INT, &counts, error))
        return false;
    if (!counts && count == all->rows->len) {
        vf_table_set_int(nodes, "duplicate_count", VF_DATA, 1);
        return true;
    }
    g_autofree int64_t *sums = large_array(count + 1, sizeof *sums);
    for (guint i = 0; i < all->rows->len; i++)
        if (__builtin_add_overflow(sums[numbers[i]],
                                   count_cell(counts, g_array_index(all->rows, uint32_t, i)),
                                   &sums[numbers[i]]))
            return vf_fail(error, "duplicate_count sums to more than 64 bits hold");
    vf_add_ints(vf_table_add(nodes, "duplicate_count", VF_INT), sums, count);
    return true;
}

static bool describe_nodes(node_set *nodes, const vf_call *call, const candidates *all,
                           const uint32_t *numbers, const uint32_t *first_rows, size_t count,
                           vf_error *error) {
    vf_column *ids = vf_table_add(nodes->table, "node", VF_INT);
    vf_column_reserve(ids, count);
    for (size_t node = 0; node < count; node++)
        vf_add_int(ids, (int64_t)node);
    vf_table_set(nodes->table, vf_string(call, "column"), VF_DATA,
                 take_rows(all->texts, first_rows, count));
    if (!sum_counts(nodes->table, all, numbers, count, error))
        return false;
    static const char *const calls[] = {"v_call", "j_call"};
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++)
        if (text_column(all->reads, calls[i]))
            vf_table_set(nodes->table, calls[i], VF_DATA,
                         take_rows(text_column(all->reads, calls[i]), first_rows, count));
    if (vf_has(call, "pooled") && text_column(all->reads, "sample_id"))
        vf_table_set(nodes->table, "samples", VF_DATA,
                     count_samples(text_column(all->reads, "sample_id"), all, numbers, count));
    vf_column *sets = all->sides ? vf_table_add(nodes->table, "set", VF_TEXT) : NULL;
    for (size_t node = 0; sets && node < count; node++) {
        vf_add_view(sets, vf_text_of(first_rows[node] < all->second_set ? "reads" : "against"));
        nodes->strings.split += first_rows[node] < all->second_set;
    }
    return true;
}

static bool number_nodes(node_set *nodes, const vf_call *call, candidates *all, vf_error *error) {
    const size_t rows = all->rows->len;
    vf_auto(vf_column) texts = take_rows(all->texts, (const uint32_t *)all->rows->data, rows);
    const vf_column *identity[] = {texts, all->strata ? all->strata : all->sides, all->sides};
    g_autofree uint32_t *numbers = g_new(uint32_t, rows + 1);
    const size_t count =
        vf_number_distinct(identity, 1 + (all->strata != NULL) + (all->sides != NULL), numbers);
    g_autofree uint32_t *firsts = g_new0(uint32_t, count + 1);
    for (size_t i = rows; i-- > 0;)
        firsts[numbers[i]] = (uint32_t)i;
    if (all->strata) {
        vf_auto(vf_column) strata = vf_column_take(all->strata, firsts, count);
        nodes->strings.strata = nodes->strata = g_new(uint32_t, count + 1);
        vf_number_distinct((const vf_column *[]){strata}, 1, nodes->strata);
    }
    for (size_t node = 0; node < count; node++)
        firsts[node] = g_array_index(all->rows, uint32_t, firsts[node]);
    all->tally[ROW_NODE] = count;
    all->tally[ROW_REPEAT] = rows - count;
    size_t bad = 0;
    char place[1024];
    if (!describe_nodes(nodes, call, all, numbers, firsts, count, error))
        return false;
    /* With no node in the first set, a split of 0 would mean no split. */
    if (all->sides && nodes->strings.split == 0)
        nodes->strings.split = count;
    return strings_encode(&nodes->strings, vf_table_column(nodes->table, 1), &bad, error) ||
           vf_fail_at(error, "%s", vf_table_locate(all->reads, firsts[bad], place, sizeof place));
}

bool nodes_make(node_set *nodes, vf_call *call, vf_error *error) {
    *nodes = (node_set){vf_table_new(), .kind = (metric)vf_choice(call, "metric")};
    const vf_table *sets[] = {vf_input(call, vf_has(call, "pooled") ? "pooled" : "reads"),
                              vf_input(call, "against")};
    const char *column = vf_string(call, "column");
    for (size_t i = 0; i < 2 && sets[i]; i++)
        if (!vf_table_find(sets[i], column))
            return vf_fail(error,
                           "the reads have no column '%s'; run annotate first, or set 'column'",
                           column);
    vf_auto(vf_table) reads = vf_table_concat(sets, sets[1] ? 2 : 1);
    vf_auto(vf_column) texts = vf_table_require(reads, column, VF_TEXT, error);
    g_auto(candidates) all = {reads,
                              texts,
                              vf_table_rows(sets[0]),
                              g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                              vf_has(call, "same") ? vf_column_new(VF_INT) : NULL,
                              sets[1] ? vf_column_new(VF_BOOL) : NULL};
    if (!texts || !require_one_locus(reads, error) || !list_candidates(&all, call, error) ||
        !number_nodes(nodes, call, &all, error))
        return false;
    g_autofree char *account = tally_describe(OUTCOMES, all.tally, ROW_OUTCOMES);
    vf_log(call, "%s", account);
    vf_publish(call, "counts", tally_table(OUTCOMES, all.tally, ROW_OUTCOMES));
    return true;
}

void nodes_clear(node_set *nodes) {
    vf_table_unref(nodes->table);
    strings_clear(&nodes->strings);
    g_free(nodes->strata);
}
