/* The replicates plugin: samples of equal size. doc/comparing.md explains the designs. */
#include <glib.h>
#include <math.h>
#include <vdjflow/vdjflow.h>

#include "recombination/replicates/pools.h"

typedef enum { DESIGN_BLOCKS, DESIGN_SUBSAMPLE, DESIGN_PUBLISHED, DESIGN_POOLED } design;
static const char *const DESIGNS[] = {"blocks", "subsample", "published", "pooled", NULL};

enum { FEWEST_BLOCKS = 12, SMALLEST_BLOCK = 25, PUBLISHED_PAIRS = 30 };

typedef struct {
    vf_call *call;
    design kind;
    const pool *pools;
    size_t samples;
    size_t smallest, largest; /* numbers of pools */
    size_t count;             /* replicates of each size */
} drawing;

/* Enough that the least permutation p-value, times the number of pairs, is well below 0.01. */
static size_t blocks_needed(size_t samples) {
    const double pairs = (double)samples * (double)(samples - 1) / 2;
    unsigned blocks = FEWEST_BLOCKS;
    while (pairs * 2 * pow(tgamma(blocks + 1), 2) / tgamma(2 * blocks + 1) > 0.005)
        blocks++;
    return blocks;
}

static size_t needed(const drawing *work, size_t size) {
    return work->kind == DESIGN_BLOCKS      ? size * work->count
           : work->kind == DESIGN_PUBLISHED ? 2 * size
                                            : size;
}

static vf_table *keyed(const drawing *work, vf_table *table, size_t size, size_t replicate) {
    vf_table_set_int(table, "size", VF_KEY, (int64_t)size);
    vf_table_set_int(table, "replicate", VF_KEY, (int64_t)replicate);
    vf_table_set_text(table, "design", VF_LABEL, vf_text_of(DESIGNS[work->kind]));
    return table;
}

/* The paper counts reads, so each one drawn is a clone of its own. */
static vf_table *as_single_reads(vf_table *table) {
    const size_t rows = vf_table_rows(table);
    vf_column *ids = vf_table_add(table, "clone_id", VF_INT);
    for (size_t row = 0; row < rows; row++)
        vf_add_int(ids, (int64_t)row + 1);
    vf_table_set_int(table, "duplicate_count", VF_DATA, 1);
    return table;
}

/* Replicates 1 to n come from one half, for distances within the sample, and so do n + 1 to 2n, for
 * distances to other samples. 2n + 1 to 3n come from the other half. The largest sample is never
 * the one that is halved. */
static void draw_published(const drawing *work, size_t sample, size_t size, uint32_t *rows,
                           vf_rng *rng) {
    const pool *own = &work->pools[sample];
    const size_t half = MAX(size, work->pools[work->smallest].count / 2);
    vf_rng_sample(rng, rows, own->count, 2 * half);
    for (size_t i = 0; i < 3 * work->count; i++) {
        if (sample == work->largest && work->samples > 1 && i / work->count != 1)
            continue;
        uint32_t *part = i / work->count < 2 ? rows : rows + half;
        vf_rng_sample(rng, part, half, size);
        vf_table *table =
            keyed(work, as_single_reads(vf_table_take(own->reads, part, size)), size, i + 1);
        vf_table_set_int(table, "sample_size", VF_LABEL, (int64_t)own->count);
        vf_publish(work->call, "reads", table);
    }
}

static void draw(const drawing *work, size_t sample, size_t size) {
    const pool *own = &work->pools[sample];
    g_autofree uint32_t *rows = g_memdup2(own->rows, own->count * sizeof *rows);
    vf_rng rng = vf_random_for(work->call, vf_input_keys(work->call, "reads", sample), size);
    if (work->kind == DESIGN_PUBLISHED) {
        draw_published(work, sample, size, rows, &rng);
        return;
    }
    for (size_t i = 0; i < work->count; i++) {
        const size_t first = work->kind == DESIGN_BLOCKS ? i * size : 0;
        vf_rng_sample(&rng, rows + first, own->count - first, size);
        vf_publish(work->call, "reads",
                   keyed(work, vf_table_take(own->reads, rows + first, size), size, i + 1));
    }
}

/* One sample without keys, with an equal part from each. */
static void draw_pooled(const drawing *work, size_t size) {
    g_autofree vf_table **parts = g_new(vf_table *, work->samples);
    for (size_t i = 0; i < work->samples; i++) {
        const pool *own = &work->pools[i];
        const vf_table *keys = vf_input_keys(work->call, "reads", i);
        const size_t take = MIN(own->count, size / work->samples + (i < size % work->samples));
        vf_rng rng = vf_random_for(work->call, keys, size);
        vf_rng_sample(&rng, own->rows, own->count, take);
        parts[i] = vf_table_take(own->reads, own->rows, take);
        for (size_t k = 0; k < vf_table_width(keys); k++)
            vf_table_remove(parts[i], vf_table_name(keys, k));
    }
    vf_publish(work->call, "reads",
               as_single_reads(vf_table_concat((const vf_table *const *)parts, work->samples)));
    for (size_t i = 0; i < work->samples; i++)
        vf_table_unref(parts[i]);
}

static bool draw_size(const drawing *work, size_t size) {
    bool any = false;
    for (size_t i = 0; i < work->samples; i++) {
        const vf_table *keys = vf_input_keys(work->call, "reads", i);
        const size_t available = work->pools[i].count;
        const bool enough = available >= needed(work, size);
        char name[256];
        if (enough)
            draw(work, i, size);
        else
            vf_log(work->call, "%s: size %zu is skipped; it needs %zu and there are %zu",
                   vf_table_describe(keys, 0, name, sizeof name), size, needed(work, size),
                   available);
        vf_table *row = vf_table_new();
        vf_add_int(vf_table_add(row, "available", VF_INT), (int64_t)available);
        vf_add_int(vf_table_add(row, "needed", VF_INT), (int64_t)needed(work, size));
        vf_add_string(vf_table_add(row, "status", VF_TEXT),
                      enough ? "ok" : "skipped: too few reads");
        vf_table_set_group(row, keys, 0);
        vf_table_set_int(row, "size", VF_KEY, (int64_t)size);
        vf_publish(work->call, "sizes", row);
        any |= enough;
    }
    return any;
}

static bool too_few(const drawing *work, size_t sample, size_t size, vf_error *error) {
    char name[256];
    return vf_fail(
        error, "%s has %zu usable %s, and %zu are needed for %s of %zu",
        vf_table_describe(vf_input_keys(work->call, "reads", sample), 0, name, sizeof name),
        work->pools[sample].count, work->kind == DESIGN_PUBLISHED ? "reads" : "clones",
        needed(work, size), work->kind == DESIGN_BLOCKS ? "blocks" : "subsamples", size);
}

static bool draw_all(drawing *work, vf_error *error) {
    const vf_call *call = work->call;
    for (size_t i = 0; i < work->samples; i++) {
        work->smallest =
            work->pools[i].count < work->pools[work->smallest].count ? i : work->smallest;
        work->largest =
            work->pools[i].count >= work->pools[work->largest].count ? i : work->largest;
    }
    const size_t least = work->kind == DESIGN_BLOCKS ? SMALLEST_BLOCK : 1;
    /* The published design cannot use a whole half, or its subsamples would be all the same. */
    const size_t usual =
        work->pools[work->smallest].count / needed(work, work->kind == DESIGN_PUBLISHED ? 2 : 1);
    if (!vf_has(call, "sizes") && usual < least)
        return too_few(work, work->smallest, least, error);
    if (work->kind == DESIGN_POOLED) {
        draw_pooled(work, vf_has(call, "sizes") ? (size_t)vf_int(call, "sizes") : usual);
        return true;
    }
    if (!vf_has(call, "sizes"))
        return draw_size(work, usual);
    bool any = false;
    size_t lowest = SIZE_MAX;
    for (size_t i = 0; i < vf_count(call, "sizes"); i++) {
        lowest = MIN(lowest, (size_t)vf_int_at(call, "sizes", i));
        any |= draw_size(work, (size_t)vf_int_at(call, "sizes", i));
    }
    return any || too_few(work, work->largest, lowest, error);
}

static bool check(const vf_call *call, vf_error *error) {
    for (size_t i = 0; i < vf_count(call, "sizes"); i++)
        for (size_t k = 0; k < i; k++)
            if (vf_int_at(call, "sizes", k) == vf_int_at(call, "sizes", i))
                return vf_fail(error, "'sizes' holds %s twice", vf_string_at(call, "sizes", i));
    return vf_choice(call, "design") != DESIGN_POOLED || vf_count(call, "sizes") <= 1 ||
           vf_fail(error, "the pooled design takes one size");
}

static bool run(vf_call *call, vf_error *error) {
    drawing work = {call, (design)vf_choice(call, "design"),
                    .samples = vf_input_groups(call, "reads")};
    if (work.samples == 0)
        return vf_fail(error, "there are no reads");
    if (vf_table_find(vf_input_keys(call, "reads", 0), "design"))
        return vf_fail(error, "these reads are replicates already");
    work.count = vf_has(call, "count")           ? (size_t)vf_int(call, "count")
                 : work.kind == DESIGN_BLOCKS    ? blocks_needed(work.samples)
                 : work.kind == DESIGN_PUBLISHED ? PUBLISHED_PAIRS
                                                 : 1;
    pool *pools = pools_make(call,
                             work.kind == DESIGN_PUBLISHED ? UNIT_READ
                             : vf_choice(call, "unit")     ? UNIT_JUNCTION
                                                           : UNIT_CLONE,
                             error);
    if (!pools)
        return false;
    work.pools = pools;
    const bool ok = draw_all(&work, error);
    pools_free(pools, work.samples);
    return ok;
}

const vf_plugin vdjflow_plugin = {
    .abi_version = VF_ABI_VERSION,
    .name = "replicates",
    .summary = "Cut samples into disjoint blocks, or subsample them to equal depth",
    .inputs =
        (const vf_input_port[]){{"reads", "reads", VF_WHOLE, .help = "all the samples"},
                                {"model", "models", VF_WHOLE, .optional = true,
                                 .help = "the model that infer will start from: clones are then "
                                         "found as it finds them, and each read is aligned once"},
                                {0}},
    .outputs =
        (const vf_output_port[]){
            {"reads", "reads", "a read per clone, keyed also by size and replicate",
             .intermediate = true},
            {"sizes", "sizes", "whether each sample reached each size"},
            {"counts", "counts", "the rows that were available, and why the others were not"},
            {0}},
    .settings =
        (const vf_setting[]){
            {"design", VF_SETTING_CHOICE, "blocks", .choices = DESIGNS,
             .help = "disjoint blocks for ttest; independent subsamples; the paper's procedure; or "
                     "one sample with an equal part of each"},
            {"sizes", VF_SETTING_INT, .list = true, .min = 1, .max = 1e9,
             .help =
                 "clones in each replicate; by default, the most that the smallest sample allows"},
            {"count", VF_SETTING_INT, .min = 1, .max = 100000,
             .help = "replicates of each size; by default 12 or more blocks, 1 subsample, or 30 "
                     "published pairs"},
            {"unit", VF_SETTING_CHOICE, "clone",
             .choices = (const char *const[]){"clone", "junction_aa", NULL},
             .help = "what sizes count; junction_aa gives networks equal numbers of nodes"},
            {0}},
    .check = check,
    .run = run,
};
