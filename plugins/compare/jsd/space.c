#include "compare/jsd/space.h"

#include "lib/gene_names.h"
#include "recombination/lib/genes.h"

static int compare_names(const void *a, const void *b) { return strcmp(a, b); }

static void make_axis(model_space *space, const model *const *models, size_t count,
                      gene_level level, segment part) {
    g_autoptr(GHashTable) groups = gene_groups(models, count, part);
    g_autoptr(GHashTable) labels = g_hash_table_new(g_str_hash, g_str_equal); /* of each allele */
    for (size_t k = 0; k < count; k++) {
        for (int i = 0; i < model_count(models[k], part); i++) {
            const char *name = model_allele(models[k], part, i)->name;
            g_autofree char *gene = g_strndup(name, gene_of(name).size);
            g_hash_table_insert(labels, (void *)name,
                                level == LEVEL_GENE ? g_hash_table_lookup(groups, gene)
                                                    : (void *)name);
        }
    }
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal); /* of each label */
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_values(labels), compare_names);
    for (const GList *label = sorted; label; label = label->next) {
        if (g_hash_table_contains(places, label->data))
            continue;
        g_hash_table_insert(places, label->data, GINT_TO_POINTER(model_count(space->axes, part)));
        model_add_allele(space->axes, part, &(allele){label->data, "N", "", .anchor = NO_ANCHOR});
    }
    space->places[part] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GHashTableIter all;
    g_hash_table_iter_init(&all, labels);
    for (void *name = NULL, *label = NULL; g_hash_table_iter_next(&all, &name, &label);)
        g_hash_table_insert(space->places[part], g_strdup(name),
                            g_hash_table_lookup(places, label));
}

bool space_make(model_space *space, const model *const *models, size_t count, gene_level level,
                vf_error *error) {
    space->axes = model_new();
    for (segment part = 0; part < SEGMENT_COUNT; part++)
        make_axis(space, models, count, level, part);
    for (event which = EVENT_V_DEL; which <= EVENT_DJ_INS; which++) {
        int lowest = 0, highest = 0;
        for (size_t k = 0; k < count; k++) {
            lowest = MIN(lowest, models[k]->shapes[which].first);
            highest = MAX(highest, model_highest(models[k], which));
        }
        model_set_range(space->axes, which, lowest, highest);
    }
    return model_allocate(space->axes, error);
}

void space_clear(model_space *space) {
    model_free(space->axes);
    for (segment part = 0; part < SEGMENT_COUNT; part++)
        g_clear_pointer(&space->places[part], g_hash_table_unref);
}

/* The place on the common axis of each of an event's columns. */
static int *map_columns(const model_space *space, const model *m, event which) {
    int *places = g_new(int, m->shapes[which].width);
    for (int i = 0; i < m->shapes[which].width; i++)
        places[i] = which <= EVENT_D
                        ? GPOINTER_TO_INT(
                              g_hash_table_lookup(space->places[event_segment(which)],
                                                  model_allele(m, event_segment(which), i)->name))
                        : m->shapes[which].first + i - space->axes->shapes[which].first;
    return places;
}

double *space_project(const model_space *space, const model *m) {
    const model *axes = space->axes;
    double *joints = g_new0(double, axes->size);
    int *maps[EVENT_COUNT];
    for (event which = 0; which < EVENT_COUNT; which++)
        maps[which] = map_columns(space, m, which);
    for (event which = 0; which < EVENT_COUNT; which++) {
        const event *parents = event_parents(which);
        g_autofree double *weights = model_row_weights(m, which);
        for (size_t row = 0; row < m->shapes[which].rows; row++) {
            size_t place = parents[0] == EVENT_COUNT ? row : 0;
            for (size_t i = 0; parents[i] != EVENT_COUNT; i++)
                place = place * (size_t)axes->shapes[parents[i]].width +
                        (size_t)maps[parents[i]][model_row_parent(m, which, row, i)];
            double *joint = joints + model_at(axes, which, place);
            const double *p = model_row(m, which, row);
            for (int column = 0; column < m->shapes[which].width; column++)
                joint[maps[which][column]] += weights[row] * p[column];
        }
        if (which < EVENT_VD_CHAIN)
            row_normalise(joints + model_at(axes, which, 0),
                          axes->shapes[which].rows * (size_t)axes->shapes[which].width);
    }
    for (event which = 0; which < EVENT_COUNT; which++)
        g_free(maps[which]);
    return joints;
}
