#include "recombination/pgen/junctions.h"

#include <math.h>

#include "lib/bases.h"
#include "lib/columns.h"
#include "recombination/lib/genes.h"
#include "recombination/pgen/calculator.h"

enum { CHUNK_ROWS = 256, LARGE_CHUNK_ROWS = 2048, MANY_ROWS = 1 << 16 };

/* Up to STATUS_GENE_FOR_ALLELE there is a value. A row has the status that comes last here. */
typedef enum {
    STATUS_OK,
    STATUS_NO_CALL,
    STATUS_GENE_FOR_ALLELE,
    STATUS_UNDERFLOW,
    STATUS_NO_SCENARIO,
    STATUS_NO_J,
    STATUS_NO_V,
    STATUS_NO_CYS,
    STATUS_UNUSABLE_GENE,
    STATUS_OUT_OF_FRAME,
    STATUS_UNKNOWN_GENE,
    STATUS_INVALID,
    STATUS_EMPTY
} pgen_status;

static const char *const STATUS_NAMES[] = {"ok",
                                           "no call: summed over all genes",
                                           "unknown allele: summed over its gene",
                                           "below 1e-308: see the log10 column",
                                           "no scenario within the model's limits",
                                           "no J ends so",
                                           "no V starts so",
                                           "no conserved Cys",
                                           "gene without an anchor, or not functional",
                                           "out of frame",
                                           "unknown gene",
                                           "invalid symbol",
                                           "no junction"};

typedef enum { OF_RESIDUES, OF_BASES, OF_BOTH } level_choice;

typedef struct {
    const vf_call *call;
    const calculator *sums;
    const vf_column *texts[OF_BOTH], *choices[SIDE_COUNT];
    bool wanted[OF_BOTH], neighbours, any_frame;
    size_t rows, chunk_rows;
    scratch *rooms;
    const vf_column *status_names;
} computing;

/* One row's genes. */
typedef struct {
    const bool *allowed[SIDE_COUNT];
    scratch *room;
} row_genes;

static pgen_status find_genes(const calculator *sums, const gene_lookup *names, int count,
                              vf_text calls, side s, bool *marks) {
    const calls_match match = gene_lookup_find(names, calls, marks);
    if (match == CALLS_NONE || match == CALLS_UNKNOWN)
        return match == CALLS_NONE ? STATUS_NO_CALL : STATUS_UNKNOWN_GENE;
    for (int i = 0; i < count; i++)
        if (marks[i] && calculator_uses(sums, s, i))
            return match == CALLS_WIDENED ? STATUS_GENE_FOR_ALLELE : STATUS_OK;
    return STATUS_UNUSABLE_GENE;
}

/* For each row, a status and then a mark for each allele. Each distinct call is looked up once. */
static vf_column *resolve_calls(const calculator *sums, const model *m, const vf_column *calls,
                                side s) {
    g_autoptr(gene_lookup) names = gene_lookup_new(m, side_segment(s));
    const int count = model_count(m, side_segment(s));
    g_auto(distinct_cells) all = distinct_of(calls);
    vf_auto(vf_column) choices = vf_column_new(VF_TEXT);
    for (size_t i = 0; i < all.count; i++) {
        char *choice = vf_add_blank(choices, 1 + (size_t)count);
        *choice =
            (char)find_genes(sums, names, count, vf_get_text(all.values, i), s, (bool *)choice + 1);
    }
    return distinct_spread(&all, choices);
}

static pgen_status choose_genes(const computing *work, size_t row, side s, row_genes *genes) {
    genes->allowed[s] = NULL;
    if (!work->choices[s])
        return STATUS_OK;
    const vf_text choice = vf_get_text(work->choices[s], row);
    const pgen_status status = (pgen_status)choice.data[0];
    if (status != STATUS_NO_CALL && status != STATUS_UNKNOWN_GENE)
        genes->allowed[s] = (const bool *)choice.data + 1;
    return status;
}

/* Within one substitution: each position in turn takes every residue that it does not allow. */
static pgen_sum sum_fixed(const computing *work, pattern *junction, bool neighbours,
                          const row_genes *genes) {
    pgen_sum total = calculator_sum(work->sums, junction, genes->allowed, genes->room);
    for (int i = 0; neighbours && i < junction->count; i++) {
        const codon_set own = junction->codons[i];
        junction->codons[i] = residue_codons('X') & ~own;
        if (junction->codons[i])
            total.value += calculator_sum(work->sums, junction, genes->allowed, genes->room).value;
        junction->codons[i] = own;
    }
    return total;
}

static pgen_status sum_pattern(const computing *work, pattern *junction, bool neighbours,
                               const row_genes *genes, double *value) {
    pgen_sum total = sum_fixed(work, junction, neighbours, genes);
    for (int extra = 1; extra <= junction->optional; extra++) {
        pattern longer;
        pattern_expand(junction, extra, &longer);
        total.value += sum_fixed(work, &longer, neighbours, genes).value;
    }
    *value = total.value;
    if (total.value > 0)
        return isnormal(total.value * ldexp(1, -PGEN_SCALE)) ? STATUS_OK : STATUS_UNDERFLOW;
    if (junction->count == 0 || !(junction->codons[0] & residue_codons('C')))
        return STATUS_NO_CYS;
    return !total.fits[SIDE_V] ? STATUS_NO_V
           : !total.fits[SIDE_J] || !(junction->codons[junction->count - 1] &
                                      (residue_codons('F') | residue_codons('W')))
               ? STATUS_NO_J
               : STATUS_NO_SCENARIO;
}

/* *value is scaled, and NaN when there is none. */
static pgen_status compute(const computing *work, vf_text text, level_choice level, bool translate,
                           const row_genes *genes, double *value) {
    pattern junction;
    const bool from_bases = level == OF_BASES || translate;
    const pattern_status parsed =
        from_bases ? pattern_from_bases(text, &junction) : pattern_from_residues(text, &junction);
    const bool shifted = from_bases ? text.size % 3 != 0 && (translate || !work->any_frame)
                                    : residues_class(text) == JUNCTION_OUT_OF_FRAME;
    *value = parsed == PATTERN_INVALID && (from_bases || !shifted) ? NAN : 0;
    if (isnan(*value) || shifted || parsed != PATTERN_OK)
        return isnan(*value) ? STATUS_INVALID : shifted ? STATUS_OUT_OF_FRAME : STATUS_NO_SCENARIO;
    for (int i = 0; translate && i < junction.count; i++) {
        const uint8_t codon = (uint8_t)__builtin_ctzll(junction.codons[i]);
        junction.codons[i] =
            residue_codons(codon_residue((const uint8_t[]){codon >> 4, codon >> 2 & 3, codon & 3}));
    }
    return sum_pattern(work, &junction, level == OF_RESIDUES && work->neighbours, genes, value);
}

static pgen_status compute_row(const computing *work, size_t row, row_genes *genes,
                               double values[OF_BOTH]) {
    const pgen_status v = choose_genes(work, row, SIDE_V, genes),
                      j = choose_genes(work, row, SIDE_J, genes);
    const vf_text bases = text_cell(work->texts[OF_BASES], row),
                  residues = text_cell(work->texts[OF_RESIDUES], row);
    pgen_status status = MAX(v, j);
    bool any = false;
    for (level_choice level = 0; level < OF_BOTH; level++) {
        const bool translate = level == OF_RESIDUES && residues.size == 0;
        const vf_text text = level == OF_BASES || translate ? bases : residues;
        values[level] = NAN;
        any |= work->wanted[level] && text.size > 0;
        if (work->wanted[level] && text.size > 0 && MAX(v, j) != STATUS_UNKNOWN_GENE) {
            const pgen_status own = compute(work, text, level, translate, genes, &values[level]);
            status = MAX(status, own);
        }
    }
    return any ? status : STATUS_EMPTY;
}

static vf_table *compute_chunk(void *context, vf_item item, vf_error *error) {
    (void)error;
    const computing *work = context;
    const vf_range range = vf_chunk(work->rows, work->chunk_rows, item.index);
    vf_table *table = vf_table_new();
    vf_column *values[] = {vf_table_add(table, "pgen_aa", VF_FLOAT), NULL}, *logs[OF_BOTH];
    values[OF_BASES] = vf_table_add(table, "pgen_nt", VF_FLOAT);
    vf_table_add(table, "pgen_status", VF_TEXT);
    uint32_t statuses[LARGE_CHUNK_ROWS];
    logs[OF_RESIDUES] = vf_table_add(table, "log10_pgen_aa", VF_FLOAT);
    logs[OF_BASES] = vf_table_add(table, "log10_pgen_nt", VF_FLOAT);
    row_genes genes = {.room = &work->rooms[item.worker]};
    for (size_t row = range.begin; row < range.end; row++) {
        double scaled[OF_BOTH];
        statuses[row - range.begin] = compute_row(work, row, &genes, scaled);
        for (level_choice level = 0; level < OF_BOTH; level++) {
            vf_add_float(values[level], scaled[level] * ldexp(1, -PGEN_SCALE));
            /* Ten decimals are all that the value's own rounding leaves, and are quick to write. */
            vf_add_float(logs[level],
                         scaled[level] > 0
                             ? round((log10(scaled[level]) - PGEN_SCALE * M_LN2 / M_LN10) * 1e10) /
                                   1e10
                             : NAN);
        }
    }
    vf_table_set(table, "pgen_status", VF_DATA,
                 vf_column_take(work->status_names, statuses, range.end - range.begin));
    vf_progress(work->call, "junctions", range.end, work->rows);
    return table;
}

vf_table *junction_probabilities(const vf_call *call, const model *m, const vf_column *bases,
                                 const vf_column *residues, vf_error *error) {
    const vf_table *reads = vf_input(call, "reads");
    const bool given = vf_bool(call, "given_genes");
    const vf_column *v_calls = text_column(reads, "v_call"),
                    *j_calls = text_column(reads, "j_call");
    if (given && !v_calls && !j_calls) {
        vf_error_set(error, "'given_genes' needs a v_call or j_call column");
        return NULL;
    }
    g_autoptr(calculator) sums = calculator_new(m, vf_simd(call));
    vf_auto(vf_column) v_choices =
        given && v_calls ? resolve_calls(sums, m, v_calls, SIDE_V) : NULL;
    vf_auto(vf_column) j_choices =
        given && j_calls ? resolve_calls(sums, m, j_calls, SIDE_J) : NULL;
    g_auto(scratch_set) rooms = scratch_start(call);
    const size_t rows = vf_table_rows(reads);
    vf_auto(vf_column) status_names = vf_column_new(VF_TEXT);
    for (size_t i = 0; i < G_N_ELEMENTS(STATUS_NAMES); i++)
        vf_add_string(status_names, STATUS_NAMES[i]);
    computing work = {call,
                      sums,
                      {residues, bases},
                      {v_choices, j_choices},
                      {vf_choice(call, "of") != OF_BASES, vf_choice(call, "of") != OF_RESIDUES},
                      vf_int(call, "mismatches") > 0,
                      vf_bool(call, "any_frame"),
                      rows,
                      rows > MANY_ROWS ? LARGE_CHUNK_ROWS : CHUNK_ROWS,
                      rooms.blocks,
                      status_names};
    return vf_map_concat(call, MAX(1, vf_chunks(rows, work.chunk_rows)), compute_chunk, &work,
                         error);
}
