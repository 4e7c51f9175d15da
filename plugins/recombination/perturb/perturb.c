/* The perturb plugin: multiplies some entries of a model's table, and rescales their rows. */
#include <stdlib.h>
#include <vdjflow/vdjflow.h>

#include "recombination/lib/genes.h"
#include "recombination/lib/model_table.h"

/* Marks the columns of an event that a word names: genes, a length or a base. */
static bool name_columns(const model *m, event which, vf_text word, bool *named, vf_error *error) {
    const event_shape *shape = &m->shapes[which];
    if (which <= EVENT_D && !vf_text_is(word, "*")) {
        g_autoptr(gene_lookup) names = gene_lookup_new(m, event_segment(which));
        return gene_lookup_find(names, word, named) >= CALLS_WIDENED ||
               vf_fail(error, "the model has no %s gene '%.*s'", EVENT_NAMES[which],
                       VF_TEXT_BRIEF(word));
    }
    bool any = false;
    for (int column = 0; column < shape->width; column++) {
        char name[32];
        named[column] =
            vf_text_is(word, "*") || vf_text_is(word, model_value_name(m, which, column, name));
        any |= named[column];
    }
    return any || vf_fail(error, "%s has no value '%.*s'", EVENT_NAMES[which], VF_TEXT_BRIEF(word));
}

/* An entry is its conditions and then its value, with spaces between: "IGHV1-2 IGHJ4". */
static bool mark_entry(const model *m, event which, const char *entry, bool *marked,
                       vf_error *error) {
    const event *parents = event_parents(which);
    const bool chain = which >= EVENT_VD_CHAIN;
    const size_t conditions = chain                       ? 1
                              : parents[0] == EVENT_COUNT ? 0
                              : parents[1] == EVENT_COUNT ? 1
                                                          : 2;
    g_auto(GStrv) words = g_regex_split_simple("\\s+", entry, 0, 0);
    if (g_strv_length(words) != conditions + 1)
        return vf_fail(error,
                       "an entry of %s is %zu word%s: its conditions, then its value, or * for "
                       "any; '%s' is not",
                       EVENT_NAMES[which], conditions + 1, conditions > 0 ? "s" : "", entry);
    bool named[3][MAX_ALLELES];
    for (size_t i = 0; i <= conditions; i++)
        if (!name_columns(m, i < conditions && !chain ? parents[i] : which, vf_text_of(words[i]),
                          named[i], error))
            return false;
    const size_t width = (size_t)m->shapes[which].width;
    for (size_t row = 0; row < m->shapes[which].rows; row++) {
        bool wanted = true;
        for (size_t i = 0; i < conditions; i++)
            wanted &= named[i][chain ? (int)row : model_row_parent(m, which, row, i)];
        for (size_t column = 0; wanted && column < width; column++)
            marked[row * width + column] |= named[conditions][column];
    }
    return true;
}

/* Marks the entries with the highest joint probability. */
static void mark_top(const model *m, event which, int64_t count, bool *marked) {
    const size_t width = (size_t)m->shapes[which].width, size = m->shapes[which].rows * width;
    g_autofree double *weights = model_row_weights(m, which);
    for (; count > 0; count--) {
        size_t best = 0;
        double most = 0;
        for (size_t i = 0; i < size; i++) {
            const double joint = weights[i / width] * model_row(m, which, 0)[i];
            if (!marked[i] && joint > most) {
                most = joint;
                best = i;
            }
        }
        marked[best] |= most > 0;
    }
}

static vf_table *apply(model *m, event which, const bool *marked, double factor) {
    vf_table *changes = vf_table_new();
    vf_column *events = vf_table_add(changes, "event", VF_TEXT),
              *givens = vf_table_add(changes, "given", VF_TEXT);
    vf_column *values = vf_table_add(changes, "value", VF_TEXT);
    vf_column *before = vf_table_add(changes, "before", VF_FLOAT),
              *after = vf_table_add(changes, "after", VF_FLOAT);
    const size_t width = (size_t)m->shapes[which].width;
    for (size_t row = 0; row < m->shapes[which].rows; row++, marked += width) {
        double *p = model_row(m, which, row);
        if (!memchr(marked, true, width))
            continue;
        g_autofree char *given = model_row_name(m, which, row);
        for (size_t column = 0; column < width; column++) {
            char name[32];
            if (!marked[column])
                continue;
            vf_add_string(events, EVENT_NAMES[which]);
            vf_add_string(givens, given);
            vf_add_string(values, model_value_name(m, which, (int)column, name));
            vf_add_float(before, p[column]);
            p[column] *= factor;
        }
        row_normalise(p, width);
        for (size_t column = 0; column < width; column++)
            if (marked[column])
                vf_add_float(after, p[column]);
    }
    return changes;
}

/* `target` keys the results when there are several. */
static void publish_factors(vf_call *call, const model *m, const bool *marked, const char *target) {
    for (size_t i = 0; i < vf_count(call, "factor"); i++) {
        g_autoptr(model) changed = model_copy(m);
        vf_table *changes =
            apply(changed, (event)vf_choice(call, "event"), marked, vf_float_at(call, "factor", i));
        changed->read_count = 0;
        vf_table *tables[] = {model_to_table(changed), changes};
        for (size_t t = 0; t < G_N_ELEMENTS(tables); t++) {
            vf_auto(vf_column) factor = vf_column_new(VF_FLOAT);
            vf_add_float(factor, vf_float_at(call, "factor", i));
            if (target)
                vf_table_set_text(tables[t], "target", VF_KEY, vf_text_of(target));
            if (vf_count(call, "factor") > 1)
                vf_table_set(tables[t], "factor", VF_KEY,
                             vf_column_repeat(factor, 0, vf_table_rows(tables[t])));
            vf_publish(call, t == 0 ? "models" : "changes", tables[t]);
        }
    }
}

static bool check(const vf_call *call, vf_error *error) {
    return vf_has(call, "entries") != vf_has(call, "top") ||
           vf_fail(error, "give either 'entries' or 'top'");
}

static bool run(vf_call *call, vf_error *error) {
    g_autoptr(model) m = model_from_port(call, "model", error);
    const event which = (event)vf_choice(call, "event");
    if (!m)
        return false;
    if (m->rules == RULES_OLGA && model_has_d(m) && (which == EVENT_J || which == EVENT_D))
        return vf_fail(
            error,
            "under OLGA's rules J and D do not depend on V; load the model with rules = \"igor\"");
    const char *setting = vf_has(call, "top") ? "top" : "entries";
    const size_t count = vf_count(call, setting),
                 size = m->shapes[which].rows * (size_t)m->shapes[which].width;
    const bool apart = count > 1 && (vf_has(call, "top") || vf_bool(call, "separately"));
    g_autofree bool *marked = g_new0(bool, size);
    for (size_t i = 0; i < count; i++) {
        const char *value = vf_string_at(call, setting, i);
        if (vf_has(call, "top"))
            mark_top(m, which, vf_int_at(call, "top", i), marked);
        else if (!mark_entry(m, which, value, marked, error))
            return false;
        if (!apart)
            continue;
        g_autofree char *target = g_strconcat(vf_has(call, "top") ? "top " : "", value, NULL);
        publish_factors(call, m, marked, target);
        memset(marked, 0, size * sizeof *marked);
    }
    if (!apart)
        publish_factors(call, m, marked, NULL);
    return true;
}

const vf_plugin vdjflow_plugin = {
    .abi_version = VF_ABI_VERSION,
    .name = "perturb",
    .summary = "Multiply named or most-used probabilities of a model, and rescale",
    .inputs =
        (const vf_input_port[]){{"model", "models", VF_PER_GROUP, .help = "the model to change"},
                                {0}},
    .outputs =
        (const vf_output_port[]){
            {"models", "models", "keyed by target and factor when there are several"},
            {"changes", "changes", "each entry that was multiplied, before and after"},
            {0}},
    .settings =
        (const vf_setting[]){
            {"event", VF_SETTING_CHOICE, .required = true, .choices = EVENT_NAMES,
             .help = "the table to change"},
            {"entries", VF_SETTING_STRING, .list = true,
             .help = "conditions and then value, with * for any: \"IGHV1-2\" for v, \"IGHV1-2 "
                     "IGHJ4\" for j, \"* 0\" for v_deletion"},
            {"top", VF_SETTING_INT, .list = true, .min = 1, .max = 10000,
             .help = "in place of entries: this many with the highest joint probability; a model "
                     "for each number"},
            {"separately", VF_SETTING_BOOL, "false", .help = "a model for each of the entries"},
            {"factor", VF_SETTING_FLOAT, .required = true, .list = true, .max = 1e12,
             .help = "a model for each"},
            {0}},
    .check = check,
    .run = run,
};
