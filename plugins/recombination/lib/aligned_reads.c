#include "recombination/lib/aligned_reads.h"

#include <vdjflow/parallel.h>
#include <xxhash.h>

#include "lib/columns.h"
#include "lib/loci.h"
#include "recombination/lib/aligner.h"

enum { CHUNK_ROWS = 1024, CALLS_SHOWN = 8 };

static const char *const COLUMN_PREFIX = ".alignment ";

static char *column_name(const model *m) {
    uint64_t hash = 0;
    for (side s = 0; s < SIDE_COUNT; s++) {
        const int longest_deletion = model_highest(m, side_deletion(s));
        hash = XXH64(&longest_deletion, sizeof longest_deletion, hash);
        for (int i = 0; i < model_count(m, side_segment(s)); i++) {
            const allele *gene = model_allele(m, side_segment(s), i);
            hash = XXH64(gene->name, strlen(gene->name), hash + (uint64_t)gene->anchor);
            hash = XXH64(gene->sequence, (size_t)gene->length, hash);
        }
    }
    return g_strdup_printf("%s%016" G_GINT64_MODIFIER "x", COLUMN_PREFIX, hash);
}

void reads_attach(vf_table *reads, const model *m, const vf_column *alignments) {
    for (size_t i = vf_table_width(reads); i-- > 0;)
        if (g_str_has_prefix(vf_table_name(reads, i), COLUMN_PREFIX))
            vf_table_remove(reads, vf_table_name(reads, i));
    g_autofree char *name = column_name(m);
    vf_table_set(reads, name, VF_DATA, vf_column_ref(alignments));
}

typedef struct {
    const vf_call *call;
    const aligner *genes;
    const vf_column *sequences, *junctions, *v_calls, *j_calls;
    const char *locus;
    locus_columns loci;
    const uint32_t *rows;
    size_t count;
    GPtrArray *scratch; /* per worker, made on first use */
} aligning;

static vf_table *align_chunk(void *context, vf_item item, vf_error *error) {
    (void)error;
    const aligning *work = context;
    if (!work->scratch->pdata[item.worker])
        work->scratch->pdata[item.worker] = aligner_scratch_new();
    vf_table *result = vf_table_new();
    vf_column *cells = vf_table_add(result, "alignment", VF_TEXT);
    const vf_range range = vf_chunk(work->count, CHUNK_ROWS, item.index);
    vf_column_reserve(cells, range.end - range.begin);
    for (size_t i = range.begin; i < range.end; i++) {
        const size_t row = work->rows[i];
        const read_fields fields = {text_cell(work->sequences, row),
                                    text_cell(work->junctions, row), text_cell(work->v_calls, row),
                                    text_cell(work->j_calls, row)};
        alignment read;
        if (loci_agree(work->locus, row_locus(&work->loci, row)))
            aligner_align(work->genes, work->scratch->pdata[item.worker], &fields, &read);
        else
            read.head = (alignment_head){.status = READ_OTHER_LOCUS};
        alignment_pack(&read, vf_add_blank(cells, alignment_size(&read)));
    }
    vf_progress(work->call, "aligning", range.end, work->count);
    return result;
}

/* Names the calls of the rows that have this status, in order of appearance. */
static void log_unknown(const vf_call *call, const vf_column *alignments, const vf_column *calls,
                        read_status status) {
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t row = 0; calls && row < vf_column_rows(calls); row++)
        if (alignment_status(vf_get_text(alignments, row)) == status)
            g_array_append_val(rows, row);
    if (rows->len == 0)
        return;
    vf_auto(vf_column) unknown = vf_column_take(calls, (const uint32_t *)rows->data, rows->len);
    g_autofree uint32_t *numbers = g_new(uint32_t, rows->len);
    const size_t count = vf_number_distinct((const vf_column *[]){unknown}, 1, numbers);
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t kind = 0; kind < MIN(count, CALLS_SHOWN); kind++) {
        size_t found = 0, last = 0;
        for (size_t i = 0; i < rows->len; i++) {
            found += numbers[i] == kind;
            last = numbers[i] == kind ? i : last;
        }
        g_string_append_printf(names, " %.*s (%zu)", VF_TEXT_BRIEF(vf_get_text(unknown, last)),
                               found);
    }
    vf_log(call,
           "the model lacks these called genes, or their anchors (rows):%s%s. To use them, start "
           "from germline FASTA that has them, with pseudogenes = true if need be",
           names->str, count > CALLS_SHOWN ? " ..." : "");
}

static bool is_complete(const vf_column *cells) {
    for (size_t row = 0; cells && row < vf_column_rows(cells); row++)
        if (vf_is_null(cells, row))
            return false;
    return cells != NULL;
}

vf_column *reads_align(const vf_call *call, const vf_table *reads, const model *m,
                       vf_error *error) {
    g_autofree char *name = column_name(m);
    if (is_complete(text_column(reads, name)))
        return vf_column_ref(text_column(reads, name));
    const size_t rows = vf_table_rows(reads);
    if (rows == 0)
        return vf_column_new(VF_TEXT);
    aligning work = {call,
                     NULL,
                     text_column(reads, "sequence"),
                     text_column(reads, "junction"),
                     text_column(reads, "v_call"),
                     text_column(reads, "j_call"),
                     model_locus(m),
                     locus_columns_of(reads)};
    if (!work.sequences && !work.junctions) {
        vf_error_set(error, "the reads need nucleotides, in a sequence or junction column");
        return NULL;
    }
    const vf_column *all[] = {work.sequences, work.junctions, work.v_calls, work.j_calls,
                              work.loci.columns[0]};
    size_t present = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        if (all[i])
            all[present++] = all[i];
    g_autofree uint32_t *numbers = g_new(uint32_t, rows);
    work.count = vf_number_distinct(all, present, numbers);
    g_autofree uint32_t *firsts = g_new(uint32_t, work.count);
    for (size_t row = rows; row-- > 0;)
        firsts[numbers[row]] = (uint32_t)row;
    g_autoptr(aligner) genes = aligner_new(m, vf_simd(call));
    g_autoptr(GPtrArray) scratch = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(scratch, (gint)vf_workers(call));
    work.genes = genes;
    work.rows = firsts;
    work.scratch = scratch;
    vf_auto(vf_table) distinct =
        vf_map_concat(call, vf_chunks(work.count, CHUNK_ROWS), align_chunk, &work, error);
    if (!distinct)
        return NULL;
    vf_column *alignments = vf_column_take(vf_table_column(distinct, 0), numbers, rows);
    log_unknown(call, alignments, work.v_calls, READ_UNKNOWN_V);
    log_unknown(call, alignments, work.j_calls, READ_UNKNOWN_J);
    return alignments;
}
