#include "recombination/replicates/pools.h"

#include <stdlib.h>
#include <vdjflow/vdjflow.h>

#include "lib/bases.h"
#include "lib/columns.h"
#include "lib/loci.h"
#include "lib/tally.h"
#include "recombination/lib/aligned_reads.h"
#include "recombination/lib/clones.h"
#include "recombination/lib/model_table.h"

/* Streams below this number draw the replicates. */
static const uint64_t DEPTH_STREAM = UINT64_MAX;

typedef struct {
    const vf_call *call;
    GPtrArray *models; /* for each sample; empty without the port */
    sampling_unit unit;
    pool *pools;
} pooling;

static const model *model_of(const pooling *work, size_t sample) {
    return work->models->len > 0 ? work->models->pdata[work->models->len > 1 ? sample : 0] : NULL;
}

static void free_model(void *m) { model_free(m); }

/* One model for all, or each sample's own. */
static bool load_models(pooling *work, size_t samples, vf_error *error) {
    const size_t count = vf_input_groups(work->call, "model");
    for (size_t sample = 0; sample < (count > 1 ? samples : count); sample++) {
        const vf_text id =
            text_cell(text_column(vf_input_keys(work->call, "reads", sample), "sample_id"), 0);
        size_t own = 0;
        while (count > 1 && own < count &&
               !vf_text_equal(
                   id,
                   text_cell(text_column(vf_input_keys(work->call, "model", own), "sample_id"), 0)))
            own++;
        if (own == count || vf_table_rows(vf_input_group(work->call, "model", own)) != 1)
            return vf_fail(error, "'model' must have one model for %.*s", VF_TEXT_BRIEF(id));
        model *m = model_from_table(vf_input_group(work->call, "model", own), 0, error);
        if (!m)
            return false;
        g_ptr_array_add(work->models, m);
    }
    return true;
}

static vf_table *align_sample(void *context, vf_item item, vf_error *error) {
    const pooling *work = context;
    vf_column *cells = reads_align(work->call, vf_input_group(work->call, "reads", item.index),
                                   model_of(work, item.index), error);
    vf_table *table = cells ? vf_table_new() : NULL;
    if (table)
        vf_table_set(table, "alignment", VF_DATA, cells);
    return table;
}

/* Starts each pool with its usable rows. */
static bool list_usable(pooling *work, size_t count, vf_error *error) {
    g_autofree vf_table **aligned = g_new0(vf_table *, count);
    if (model_of(work, 0) && !vf_map(work->call, count, align_sample, work, aligned, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        pool *own = &work->pools[i];
        own->reads = vf_table_copy(vf_input_group(work->call, "reads", i));
        own->rows = g_new0(uint32_t, vf_table_rows(own->reads) + 1);
        const vf_column *cells = aligned[i] ? vf_table_column(aligned[i], 0) : NULL;
        const vf_column *statuses = vf_table_find(own->reads, "v_coverage")
                                        ? text_column(own->reads, "status")
                                        : NULL; /* annotate's */
        for (uint32_t row = 0; row < vf_table_rows(own->reads); row++)
            if (cells ? alignment_status(vf_get_text(cells, row)) == READ_USED
                      : !statuses || vf_text_is(vf_get_text(statuses, row), "ok"))
                own->rows[own->count++] = row;
        if (cells)
            reads_attach(own->reads, model_of(work, i), cells);
        vf_table_unref(aligned[i]);
    }
    return true;
}

/* Where there is no D, independent recombinations often coincide, and more so in a deeper sample.
 */
static bool merges_depend_on_depth(const pooling *work) {
    if (model_of(work, 0))
        return !model_has_d(model_of(work, 0));
    const locus_columns source = locus_columns_of(work->pools[0].reads);
    const char *locus =
        work->pools[0].count > 0 ? row_locus(&source, work->pools[0].rows[0]) : NULL;
    return locus && strstr("IGK IGL TRA TRG", locus);
}

static bool list_clones(const vf_call *call, const model *m, const vf_table *usable,
                        vf_column *units, vf_error *error) {
    vf_auto(vf_column) cells = m ? reads_align(call, usable, m, error) : NULL;
    g_autoptr(clone_set) clones =
        cells ? clones_from_alignments(usable, m, cells) : clones_from_columns(usable, error);
    for (size_t row = 0; clones && row < clones->rows; row++)
        if (clones->of_row[row] == row)
            vf_add_int(units, (int64_t)row);
    return clones != NULL;
}

static bool list_reads(const vf_table *usable, vf_column *units, vf_error *error) {
    vf_auto(vf_column) counts = NULL;
    if (!optional_column(usable, "duplicate_count", VF_INT, &counts, error))
        return false;
    for (size_t row = 0; row < vf_table_rows(usable); row++) {
        if (count_cell(counts, row) > 1000000000 - (int64_t)vf_column_rows(units))
            return vf_fail(error, "the published design takes up to a billion reads a sample");
        for (int64_t left = count_cell(counts, row); left > 0; left--)
            vf_add_int(units, (int64_t)row);
    }
    return true;
}

static bool list_junctions(const vf_table *usable, vf_column *units, vf_error *error) {
    vf_auto(vf_column) junctions = vf_table_require(usable, "junction_aa", VF_TEXT, error);
    if (!junctions)
        return false;
    g_autofree uint32_t *numbers = g_new(uint32_t, vf_table_rows(usable) + 1);
    vf_number_distinct((const vf_column *[]){junctions}, 1, numbers);
    for (size_t row = 0, next = 0; row < vf_table_rows(usable); row++) {
        const vf_text residues = vf_get_text(junctions, row);
        if (numbers[row] == next && residues.size > 0 && junction_is_open(residues_class(residues)))
            vf_add_int(units, (int64_t)row);
        next += numbers[row] == next;
    }
    return true;
}

/* The units of one sample, as places among its usable rows. */
static vf_table *list_units(void *context, vf_item item, vf_error *error) {
    const pooling *work = context;
    const pool *own = &work->pools[item.index];
    vf_auto(vf_table) usable = vf_table_take(own->reads, own->rows, own->count);
    vf_auto(vf_table) table = vf_table_new();
    vf_column *units = vf_table_add(table, "place", VF_INT);
    const bool ok = work->unit == UNIT_CLONE
                        ? list_clones(work->call, model_of(work, item.index), usable, units, error)
                    : work->unit == UNIT_READ ? list_reads(usable, units, error)
                                              : list_junctions(usable, units, error);
    return ok ? g_steal_pointer(&table) : NULL;
}

static void cut_to_equal_depth(pooling *work, size_t count) {
    size_t depth = SIZE_MAX;
    for (size_t i = 0; i < count; i++)
        depth = MIN(depth, work->pools[i].count);
    for (size_t i = 0; i < count; i++) {
        pool *own = &work->pools[i];
        vf_rng rng = vf_random_for(work->call, vf_input_keys(work->call, "reads", i), DEPTH_STREAM);
        vf_rng_sample(&rng, own->rows, own->count, depth);
        qsort(own->rows, own->count = depth, sizeof *own->rows, compare_row_numbers);
    }
}

static void finish_pool(vf_call *call, size_t index, pool *own, size_t usable,
                        const vf_table *units) {
    static const char *const outcomes[] = {"available", "not aligned", "beyond the common depth",
                                           "copy, or no junction"};
    const size_t count = vf_table_rows(units);
    uint32_t *rows = g_new(uint32_t, count + 1);
    for (size_t i = 0; i < count; i++)
        rows[i] = own->rows[vf_get_int(vf_table_column(units, 0), i)];
    const size_t tally[] = {count, vf_table_rows(own->reads) - usable, usable - own->count,
                            own->count - MIN(count, own->count)};
    vf_table *table = tally_table(outcomes, tally, G_N_ELEMENTS(tally));
    vf_table_set_group(table, vf_input_keys(call, "reads", index), 0);
    vf_publish(call, "counts", table);
    g_free(own->rows);
    own->rows = rows;
    own->count = count;
}

pool *pools_make(vf_call *call, sampling_unit unit, vf_error *error) {
    const size_t count = vf_input_groups(call, "reads");
    g_autoptr(GPtrArray) models = g_ptr_array_new_with_free_func(free_model);
    pooling work = {call, models, unit, g_new0(pool, count)};
    g_autofree size_t *usable = g_new0(size_t, count);
    g_autofree vf_table **units = g_new0(vf_table *, count);
    bool ok = load_models(&work, count, error) && list_usable(&work, count, error);
    for (size_t i = 0; ok && i < count; i++)
        usable[i] = work.pools[i].count;
    if (ok && unit == UNIT_CLONE && merges_depend_on_depth(&work))
        cut_to_equal_depth(&work, count);
    ok = ok && vf_map(call, count, list_units, &work, units, error);
    for (size_t i = 0; ok && i < count; i++) {
        finish_pool(call, i, &work.pools[i], usable[i], units[i]);
        vf_table_unref(units[i]);
    }
    if (!ok)
        pools_free(work.pools, count);
    return ok ? work.pools : NULL;
}

void pools_free(pool *pools, size_t count) {
    for (size_t i = 0; i < count; i++) {
        vf_table_unref(pools[i].reads);
        g_free(pools[i].rows);
    }
    g_free(pools);
}
