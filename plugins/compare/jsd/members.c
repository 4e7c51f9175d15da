#include "compare/jsd/members.h"

#include <vdjflow/parallel.h>

#include "recombination/lib/model_table.h"

/* Distances shrink with depth, so read counts must agree this closely. */
static const double DEPTH_TOLERANCE = 0.05;

const vf_table *member_keys(const members *all, size_t index) {
    return index < all->fitted ? vf_input_keys(all->call, "models", index)
                               : vf_input_keys(all->call, "truth", index - all->fitted);
}

model *member_model(const members *all, size_t index, vf_error *error) {
    const vf_table *table = index < all->fitted
                                ? vf_input_group(all->call, "models", index)
                                : vf_input_group(all->call, "truth", index - all->fitted);
    if (vf_table_rows(table) == 1)
        return model_from_table(table, 0, error);
    vf_error_set(error, "each key group must hold one model, not %zu", vf_table_rows(table));
    return NULL;
}

static void make_profile(void *context, vf_item item) {
    members *all = context;
    vf_error unused; /* the same model has loaded once */
    g_autoptr(model) m = member_model(all, item.index, &unused);
    g_autofree double *joints = space_project(&all->space, m);
    all->profiles[item.index] = profile_make(all->space.axes, joints, vf_simd(all->call));
    event_entropies(all->space.axes, joints, m, all->entropies[item.index]);
}

/* A member without keys still needs a row. */
static vf_table *join_keys(const members *all) {
    g_autofree vf_table **rows = g_new(vf_table *, all->count);
    for (size_t i = 0; i < all->count; i++) {
        rows[i] = vf_table_copy(member_keys(all, i));
        vf_add_null(vf_table_add(rows[i], ".row", VF_BOOL));
    }
    vf_table *keys = vf_table_concat((const vf_table *const *)rows, all->count);
    vf_table_remove(keys, ".row");
    for (size_t i = 0; i < all->count; i++)
        vf_table_unref(rows[i]);
    return keys;
}

/* A small replicate can fall in another frame class by chance, so each fit stands for every class
 * that its sample's replicates have. */
static unsigned *frame_classes(const members *all) {
    const vf_column *ids = vf_table_find(all->keys, "sample_id");
    const bool replicated = vf_table_find(member_keys(all, 0), "replicate") != NULL;
    g_autofree uint32_t *samples = g_new0(uint32_t, all->count);
    g_autofree unsigned *by_sample = g_new0(unsigned, all->count);
    if (ids)
        vf_number_distinct(&ids, 1, samples);
    unsigned *classes = g_new0(unsigned, all->count);
    for (size_t i = 0; i < all->fitted; i++) {
        const frame_class own = all->outlines[i]->frame;
        classes[i] = own == FRAME_UNKNOWN ? UINT_MAX : 1U << own;
        by_sample[samples[i]] |= classes[i];
    }
    for (size_t i = 0; replicated && i < all->fitted; i++)
        classes[i] = by_sample[samples[i]];
    return classes;
}

bool members_load(members *all, const vf_call *call, vf_error *error) {
    const size_t fitted = vf_input_groups(call, "models"),
                 count = fitted + vf_input_groups(call, "truth");
    *all = (members){call,
                     count,
                     fitted,
                     .outlines = g_new0(model *, count),
                     .profiles = g_new0(profile, count),
                     .entropies = g_malloc0_n(count, sizeof *all->entropies)};
    if (fitted == 0)
        return vf_fail(error, "there are no models");
    all->keys = join_keys(all);
    for (size_t i = 0; i < count; i++) {
        all->outlines[i] = member_model(all, i, error);
        if (!all->outlines[i])
            return false;
        g_clear_pointer(&all->outlines[i]->p, g_free);
    }
    all->frames = frame_classes(all);
    if (!space_make(&all->space, (const model *const *)all->outlines, count,
                    (gene_level)vf_choice(call, "level"), error))
        return false;
    vf_for(call, count, make_profile, all);
    return true;
}

void members_clear(members *all) {
    for (size_t i = 0; i < all->count; i++) {
        model_free(all->outlines[i]);
        profile_clear(&all->profiles[i]);
    }
    g_free(all->outlines);
    g_free(all->profiles);
    g_free(all->entropies);
    g_free(all->frames);
    vf_table_unref(all->keys);
    space_clear(&all->space);
}

bool members_comparable(const members *all, size_t a, size_t b, vf_error *error) {
    const model *first = all->outlines[a], *second = all->outlines[b];
    const double low = (double)MIN(first->read_count, second->read_count),
                 high = (double)MAX(first->read_count, second->read_count);
    const bool both_fitted = b < all->fitted;
    if (strcmp(model_locus(first), model_locus(second)) != 0 ||
        model_has_d(first) != model_has_d(second))
        vf_error_set(error, "they are of different loci, %s and %s", model_locus(first),
                     model_locus(second));
    else if (both_fitted && !(all->frames[a] & all->frames[b]))
        vf_error_set(
            error,
            "they were fitted to reads of different frame classes, %s and %s; keep one class with "
            "the filter plugin's 'frame'",
            FRAME_NAMES[first->frame], FRAME_NAMES[second->frame]);
    else if (both_fitted && low > 0 && high > low * (1 + DEPTH_TOLERANCE))
        vf_error_set(
            error,
            "they were fitted to %.0f and %.0f reads, and distances shrink with depth; put the "
            "replicates plugin, with design = \"subsample\", before infer",
            low, high);
    else
        return true;
    char names[2][256];
    return vf_fail_at(error, "cannot compare %s with %s",
                      vf_table_describe(member_keys(all, a), 0, names[0], sizeof names[0]),
                      both_fitted
                          ? vf_table_describe(member_keys(all, b), 0, names[1], sizeof names[1])
                          : "the truth");
}

vf_table *member_entropy(const members *all, size_t index) {
    vf_table *row = vf_table_new();
    vf_add_float(vf_table_add(row, "entropy", VF_FLOAT),
                 row_sum(all->entropies[index], EVENT_COUNT));
    for (event which = 0; which < EVENT_COUNT; which++) {
        g_autofree char *name = g_strconcat("entropy_", EVENT_NAMES[which], NULL);
        vf_add_float(vf_table_add(row, name, VF_FLOAT), all->entropies[index][which]);
    }
    vf_table_set_group(row, member_keys(all, index), 0);
    return row;
}

typedef struct {
    vf_column *events, *givens, *values, *truths, *estimates, *errors;
} error_columns;

static void add_error(const error_columns *out, const char *event_name, const char *given,
                      const char *value, double truth, double estimate) {
    vf_add_view(out->events, vf_text_of(event_name));
    vf_add_string(out->givens, given);
    vf_add_string(out->values, value);
    vf_add_float(out->truths, truth);
    vf_add_float(out->estimates, estimate);
    vf_add_float(out->errors, estimate - truth);
}

/* A condition that the truth never meets has no true value to compare with. */
static void add_event_errors(const error_columns *out, const model *axes, event which,
                             double *truths, double *estimates) {
    const size_t width = (size_t)axes->shapes[which].width;
    for (size_t row = 0; width > 1 && row < axes->shapes[which].rows; row++) {
        double *truth = truths + model_at(axes, which, row),
               *estimate = estimates + model_at(axes, which, row);
        if (row_sum(truth, width) == 0)
            continue;
        row_normalise(truth, width);
        row_normalise(estimate, width);
        g_autofree char *given = model_row_name(axes, which, row);
        for (size_t i = 0; i < width; i++) {
            char buffer[32];
            if (truth[i] > 0 || estimate[i] > 0)
                add_error(out, EVENT_NAMES[which], given,
                          model_value_name(axes, which, (int)i, buffer), truth[i], estimate[i]);
        }
    }
}

vf_table *member_errors(const members *all, size_t index, size_t truth, vf_error *error) {
    g_autoptr(model) fitted = member_model(all, index, error);
    g_autoptr(model) true_model = member_model(all, truth, error);
    g_autofree double *estimates = space_project(&all->space, fitted);
    g_autofree double *truths = space_project(&all->space, true_model);
    vf_table *table = vf_table_new();
    error_columns out;
    out.events = vf_table_add(table, "event", VF_TEXT);
    out.givens = vf_table_add(table, "given", VF_TEXT);
    out.values = vf_table_add(table, "value", VF_TEXT);
    out.truths = vf_table_add(table, "truth", VF_FLOAT);
    out.estimates = vf_table_add(table, "estimate", VF_FLOAT);
    out.errors = vf_table_add(table, "error", VF_FLOAT);
    for (event which = 0; which < EVENT_COUNT; which++) {
        bool wanted = !vf_has(all->call, "events");
        for (size_t i = 0; i < vf_count(all->call, "events"); i++)
            wanted |= vf_choice_at(all->call, "events", i) == (int)which;
        if (wanted)
            add_event_errors(&out, all->space.axes, which, truths, estimates);
    }
    if (!vf_has(all->call, "events"))
        add_error(&out, "error_rate", NULL, NULL, true_model->error_rate, fitted->error_rate);
    vf_table_set_group(table, member_keys(all, index), 0);
    return table;
}
