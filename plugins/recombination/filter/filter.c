/* The filter plugin. A row that is dropped is counted under the first test that it fails. */
#include <vdjflow/vdjflow.h>

#include "lib/bases.h"
#include "lib/columns.h"
#include "lib/loci.h"
#include "lib/tally.h"
#include "recombination/filter/conditions.h"
#include "recombination/lib/clones.h"

typedef enum {
    KEEP_PRODUCTIVE,
    KEEP_NONPRODUCTIVE,
    KEEP_OUT_OF_FRAME,
    KEEP_STOP,
    KEEP_ALL
} frame_choice;
static const char *const FRAMES[] = {"productive", "nonproductive", "out_of_frame",
                                     "stop",       "all",           NULL};

typedef struct {
    const vf_call *call;
    const vf_table *reads;
    size_t rows, left;
    bool *passes;
    GPtrArray *outcomes;
    GArray *counts;
} sieve;

/* Counts the rows that the last test dropped. Takes over `reason`. */
static void account(sieve *all, char *reason) {
    size_t left = 0;
    for (size_t row = 0; row < all->rows; row++)
        left += all->passes[row];
    g_ptr_array_add(all->outcomes, reason);
    g_array_append_vals(all->counts, &(size_t){all->left - left}, 1);
    all->left = left;
}

/* From the nucleotides if there are any, else from the residues. */
static junction_class classify(vf_text bases, vf_text residues, GByteArray *codes) {
    g_byte_array_set_size(codes, (guint)bases.size);
    const ptrdiff_t length = bases_encode(bases, codes->data);
    return length > 0 ? junction_translate(codes->data, (size_t)length, NULL)
                      : residues_class(residues);
}

static bool frame_passes(frame_choice wanted, junction_class class) {
    return wanted == KEEP_PRODUCTIVE ? class == JUNCTION_PRODUCTIVE
                                     : (class == JUNCTION_OUT_OF_FRAME && wanted != KEEP_STOP) ||
                                           (class == JUNCTION_STOP && wanted != KEEP_OUT_OF_FRAME);
}

static bool sift_junctions(sieve *all, vf_error *error) {
    const frame_choice frame = (frame_choice)vf_choice(all->call, "frame");
    const bool by_length = vf_has(all->call, "min_length") || vf_has(all->call, "max_length");
    const vf_column *bases = text_column(all->reads, "junction"),
                    *residues = text_column(all->reads, "junction_aa");
    if (frame == KEEP_ALL && !by_length)
        return true;
    if (!bases && !residues)
        return vf_fail(
            error, "frame and length need a junction or junction_aa column; run annotate first");
    for (size_t row = 0; row < all->rows; row++)
        all->passes[row] &= text_cell(bases, row).size > 0 || text_cell(residues, row).size > 0;
    account(all, g_strdup("no junction"));
    g_autoptr(GByteArray) codes = g_byte_array_new();
    for (size_t row = 0; frame != KEEP_ALL && row < all->rows; row++)
        all->passes[row] &=
            frame_passes(frame, classify(text_cell(bases, row), text_cell(residues, row), codes));
    account(all, g_strdup_printf("frame not %s", FRAMES[frame]));
    const size_t least = (size_t)vf_int(all->call, "min_length");
    const size_t most =
        vf_has(all->call, "max_length") ? (size_t)vf_int(all->call, "max_length") : SIZE_MAX;
    for (size_t row = 0; by_length && row < all->rows; row++) {
        const size_t length = text_cell(bases, row).size > 0 ? text_cell(bases, row).size / 3
                                                             : text_cell(residues, row).size;
        all->passes[row] &= length >= least && length <= most;
    }
    account(all, g_strdup("junction too short or long"));
    return true;
}

static bool sift_locus(sieve *all, vf_error *error) {
    const locus_columns source = locus_columns_of(all->reads);
    if (!vf_has(all->call, "locus"))
        return true;
    if (!source.columns[0] && !source.columns[1] && !source.columns[2])
        return vf_fail(error, "'locus' needs a locus, j_call or v_call column; run annotate first");
    const char *wanted = vf_string(all->call, "locus");
    for (size_t row = 0; row < all->rows; row++) {
        const char *locus = row_locus(&source, row);
        all->passes[row] &= locus && g_ascii_strcasecmp(locus, wanted) == 0;
    }
    account(all, g_strdup_printf("locus not %s", wanted));
    return true;
}

static bool sift_by(sieve *all, const char *text, vf_error *error) {
    condition test;
    if (!condition_parse(text, &test, error) ||
        !condition_apply(&test, all->reads, all->passes, error))
        return false;
    account(all, g_strdup_printf("not %s", text));
    return true;
}

static bool sift_columns(sieve *all, vf_error *error) {
    static const char *const limits[][2] = {{"max_v_mismatches", "v_mismatches <= "},
                                            {"min_v_coverage", "v_coverage >= "}};
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        g_autofree char *text = g_strconcat(limits[i][1], vf_string(all->call, limits[i][0]), NULL);
        if (vf_has(all->call, limits[i][0]) && !sift_by(all, text, error))
            return vf_fail_at(error, "'%s' needs the annotate plugin first", limits[i][0]);
    }
    for (size_t i = 0; i < vf_count(all->call, "where"); i++)
        if (!sift_by(all, vf_string_at(all->call, "where", i), error))
            return false;
    return true;
}

static bool sift_counts(sieve *all, vf_error *error) {
    if (!vf_has(all->call, "min_count"))
        return true;
    const char *by = vf_string(all->call, "count_by");
    vf_auto(vf_table) keyed = vf_table_copy(all->reads);
    vf_auto(vf_column) counts = NULL;
    if (strcmp(by, "clone") != 0) {
        vf_column *ids = vf_table_require(all->reads, by, VF_TEXT, error);
        if (!ids)
            return false;
        vf_table_set(keyed, "clone_id", VF_DATA, ids);
    }
    g_autoptr(clone_set) clones = clones_from_columns(keyed, error);
    if (!clones || !optional_column(all->reads, "duplicate_count", VF_INT, &counts, error))
        return false;
    g_autofree double *sums = clones_abundances(clones, counts);
    const double least = vf_float(all->call, "min_count");
    for (size_t row = 0; row < all->rows; row++)
        all->passes[row] &= clones->of_row[row] != NO_CLONE && sums[clones->of_row[row]] >= least;
    account(all, g_strdup_printf("%s seen under %g times", by, least));
    return true;
}

static bool check(const vf_call *call, vf_error *error) {
    condition test;
    for (size_t i = 0; i < vf_count(call, "where"); i++)
        if (!condition_parse(vf_string_at(call, "where", i), &test, error))
            return false;
    return true;
}

static bool run(vf_call *call, vf_error *error) {
    const vf_table *reads = vf_input(call, "reads");
    const size_t rows = vf_table_rows(reads);
    g_autofree bool *passes = memset(g_malloc(rows + 1), true, rows);
    g_autoptr(GPtrArray) outcomes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) counts = g_array_new(FALSE, FALSE, sizeof(size_t));
    sieve all = {call, reads, rows, rows, passes, outcomes, counts};
    account(&all, g_strdup("kept"));
    if (!sift_locus(&all, error) || !sift_junctions(&all, error) || !sift_columns(&all, error) ||
        !sift_counts(&all, error))
        return false;
    g_array_index(counts, size_t, 0) = all.left;
    g_autofree uint32_t *kept = g_new(uint32_t, all.left + 1);
    for (size_t row = 0, filled = 0; row < rows; row++)
        if (passes[row])
            kept[filled++] = (uint32_t)row;
    const char *const *names = (const char *const *)outcomes->pdata;
    g_autofree char *summary = tally_describe(names, (const size_t *)counts->data, counts->len);
    vf_log(call, "%s", summary);
    vf_publish(call, "reads", vf_table_take(reads, kept, all.left));
    vf_publish(call, "counts", tally_table(names, (const size_t *)counts->data, counts->len));
    return true;
}

const vf_plugin vdjflow_plugin = {
    .abi_version = VF_ABI_VERSION,
    .name = "filter",
    .summary = "Keep reads by frame, length, count, locus, V mismatches or any column",
    .inputs =
        (const vf_input_port[]){{"reads", "reads", VF_PER_GROUP, .help = "the reads to filter"},
                                {0}},
    .outputs =
        (const vf_output_port[]){
            {"reads", "reads", "the rows that pass every test", .intermediate = true},
            {"counts", "counts", "the rows kept, and those dropped by each test"},
            {0}},
    .settings =
        (const vf_setting[]){
            {"frame", VF_SETTING_CHOICE, "all", .choices = FRAMES,
             .help = "nonproductive is out_of_frame or stop"},
            {"min_length", VF_SETTING_INT, .max = 1e6, .help = "of the junction, in amino acids"},
            {"max_length", VF_SETTING_INT, .max = 1e6, .help = "of the junction, in amino acids"},
            {"min_count", VF_SETTING_INT, .max = 1e15,
             .help = "duplicate_count, summed over each clone"},
            {"count_by", VF_SETTING_STRING, "clone",
             .help = "or a column to sum over, such as junction_aa"},
            {"locus", VF_SETTING_CHOICE,
             .choices =
                 (const char *const[]){"IGH", "IGK", "IGL", "TRA", "TRB", "TRG", "TRD", NULL},
             .help = "by the locus column, or else the calls"},
            {"max_v_mismatches", VF_SETTING_INT, .max = 1e6,
             .help = "3 leaves out hypermutated reads"},
            {"min_v_coverage", VF_SETTING_INT, .max = 1e6, .help = "bases of V before its Cys"},
            {"where", VF_SETTING_STRING, .list = true,
             .help = "conditions that must all hold, such as umi_count>=2, c_call!=IGHG1 or "
                     "v_call~IGHV1-; a bar separates alternatives"},
            {0}},
    .check = check,
    .run = run,
};
