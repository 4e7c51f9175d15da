/* A model cut down to some of its V and J alleles. */
#include "recombination/lib/genes.h"

/* For one segment: the old allele behind each new one, and what its probability is multiplied by.
 */
typedef struct {
    int sources[MAX_ALLELES];
    double gains[MAX_ALLELES];
    double floors[MAX_ALLELES]; /* the probability of an allele whose gene's kept ones had none */
} selection;

static void select_alleles(const model *m, segment part, const bool *kept, model *cut,
                           selection *chosen) {
    g_autofree int *groups = gene_group_numbers(m, part);
    g_autofree double *usage = model_usage(m, part);
    for (int i = 0; i < model_count(m, part); i++) {
        if (kept && !kept[i])
            continue;
        double whole = 0, left = 0, members = 0;
        for (int k = 0; k < model_count(m, part); k++) {
            const bool sibling = groups[k] == groups[i], stays = sibling && (!kept || kept[k]);
            whole += sibling * usage[k];
            left += stays * usage[k];
            members += stays;
        }
        const int index = model_count(cut, part);
        chosen->sources[index] = i;
        chosen->gains[index] = left > 0 ? whole / left : 0;
        chosen->floors[index] = left > 0 ? 0 : whole / members;
        model_add_allele(cut, part, model_allele(m, part, i));
    }
}

static void copy_table(const model *m, event which, const selection *chosen, model *cut) {
    const event *parents = event_parents(which);
    const size_t width = (size_t)cut->shapes[which].width;
    for (size_t row = 0; row < cut->shapes[which].rows; row++) {
        size_t source = parents[0] == EVENT_COUNT ? row : 0;
        for (size_t i = 0; parents[i] != EVENT_COUNT; i++) {
            const int value = model_row_parent(cut, which, row, i);
            source =
                source * (size_t)m->shapes[parents[i]].width +
                (size_t)(parents[i] <= EVENT_D ? chosen[event_segment(parents[i])].sources[value]
                                               : value);
        }
        const double *old = model_row(m, which, source);
        double *p = memcpy(model_row(cut, which, row), old, width * sizeof *p);
        if (which > EVENT_J)
            continue;
        const selection *own = &chosen[event_segment(which)];
        for (size_t i = 0; i < width; i++)
            p[i] = old[own->sources[i]] * own->gains[i] + own->floors[i];
        row_normalise(p, width);
    }
}

model *model_restrict(const model *m, const bool *v_kept, const bool *j_kept, vf_error *error) {
    g_autoptr(model) cut = model_new();
    g_autofree selection *chosen = g_new0(selection, SEGMENT_COUNT);
    const bool *kept[SEGMENT_COUNT] = {v_kept, NULL, j_kept};
    for (segment part = 0; part < SEGMENT_COUNT; part++)
        select_alleles(m, part, kept[part], cut, &chosen[part]);
    memcpy(cut->shapes, m->shapes, sizeof m->shapes);
    if (!model_allocate(cut, error))
        return NULL;
    cut->rules = m->rules;
    cut->error_rate = m->error_rate;
    cut->frame = m->frame;
    for (event which = 0; which < EVENT_COUNT; which++)
        copy_table(m, which, chosen, cut);
    return g_steal_pointer(&cut);
}
