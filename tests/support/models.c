#include "support/models.h"

#include "lib/bases.h"
#include "recombination/model/catalog.h"
#include "recombination/model/model_folder.h"
#include "support/testing.h"

static void add_random_allele(model *m, segment part, int length, vf_rng *rng) {
    const int index = model_count(m, part);
    g_autofree char *name = g_strdup_printf("TRB%c%d*01", "VDJ"[part], index + 1);
    g_autofree char *sequence = g_malloc0((size_t)length + 1);
    for (int i = 0; i < length; i++)
        sequence[i] = base_letter((uint8_t)vf_rng_below(rng, 4));
    if (part != SEGMENT_D && index == 1) {
        memcpy(sequence, model_allele(m, part, 0)->sequence, (size_t)length);
        sequence[length / 2] = sequence[length / 2] == 'A' ? 'C' : 'A';
    }
    const int anchor = part == SEGMENT_V ? length - 7 : part == SEGMENT_J ? 5 : NO_ANCHOR;
    for (int i = 0; part != SEGMENT_D && i < 3; i++)
        sequence[anchor + i] = (part == SEGMENT_V ? "TGT" : "TTC")[i];
    model_add_allele(m, part, &(allele){name, sequence, "F", .anchor = anchor});
}

model *small_model(vf_rng *rng, bool has_d, model_rules rules) {
    model *m = model_new();
    for (int i = 0; i < 3; i++) {
        add_random_allele(m, SEGMENT_V, 30, rng);
        add_random_allele(m, SEGMENT_J, 24, rng);
        if (has_d)
            add_random_allele(m, SEGMENT_D, 3 + 6 * i, rng);
    }
    model_set_range(m, EVENT_V_DEL, -2, 4);
    model_set_range(m, EVENT_J_DEL, -1, 3);
    model_set_range(m, EVENT_VD_INS, 0, 5);
    if (has_d) {
        model_set_range(m, EVENT_D5_DEL, -2, 5);
        model_set_range(m, EVENT_D3_DEL, -3, 6);
        model_set_range(m, EVENT_DJ_INS, 0, 4);
    }
    vf_error error;
    assert_ok(model_allocate(m, &error), error);
    m->rules = rules;
    m->error_rate = 0.02;
    model_make_flat(m);
    for (size_t i = 0; i < m->size; i++)
        m->p[i] *= 0.1 + vf_rng_uniform(rng);
    for (event which = 0; which < EVENT_COUNT; which++)
        for (size_t row = 0; row < m->shapes[which].rows; row++)
            row_normalise(model_row(m, which, row), (size_t)m->shapes[which].width);
    model_apply_rules(m);
    return m;
}

model *installed_model(const char *name) {
    vf_error error;
    char *folder = catalog_find(name, &error);
    if (!folder)
        skip();
    g_autofree char *parms = folder_find_parms(folder);
    g_free(folder);
    vf_auto(vf_table) saved = NULL;
    model *m = folder_load(test_call(VF_SIMD_BASELINE), parms, NULL, &saved, &error);
    assert_ok(m, error);
    return m;
}

sampler *whole_sampler(const model *m) {
    bool usable[SIDE_COUNT][MAX_ALLELES];
    for (side s = 0; s < SIDE_COUNT; s++)
        for (int i = 0; i < model_count(m, side_segment(s)); i++)
            usable[s][i] = model_allele_usable(m, model_allele(m, side_segment(s), i));
    vf_error error;
    sampler *source = sampler_new(m, (const bool *[]){usable[SIDE_V], usable[SIDE_J]}, &error);
    assert_ok(source, error);
    return source;
}

char *draw_read(const sampler *source, vf_rng *rng, double error_rate, recombination *drawn) {
    do
        sampler_draw(source, rng, drawn, 1);
    while (!drawn->possible);
    char letters[MAX_GENERATED];
    sampler_spell(source, rng, drawn, 0, letters);
    char *read = g_strndup(letters, (size_t)drawn->length);
    for (int i = 0; i < drawn->length; i++)
        if (vf_rng_uniform(rng) < error_rate)
            read[i] = base_letter((base_code(read[i]) + 1 + vf_rng_below(rng, 3)) & 3);
    return read;
}
