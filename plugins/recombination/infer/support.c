#include "recombination/infer/support.h"

#include "lib/tally.h"

static const char *const SEGMENT_NAMES[SEGMENT_COUNT] = {"V", "D", "J"};

vf_table *support_table(const model *m, const double *counts) {
    static const event deletions[SEGMENT_COUNT] = {EVENT_V_DEL, EVENT_D5_DEL, EVENT_J_DEL};
    vf_table *table = vf_table_new();
    vf_column *segments = vf_table_add(table, "segment", VF_TEXT);
    vf_column *alleles = vf_table_add(table, "allele", VF_TEXT);
    vf_column *reads = vf_table_add(table, "reads", VF_FLOAT);
    vf_column *thin = vf_table_add(table, "thin", VF_BOOL);
    for (segment part = 0; part < SEGMENT_COUNT; part++) {
        const event which = deletions[part];
        for (int i = 0; i < model_count(m, part) && model_allele(m, part, i)->length > 0; i++) {
            const double expected =
                row_sum(counts + model_at(m, which, (size_t)i), (size_t)m->shapes[which].width);
            vf_add_string(segments, SEGMENT_NAMES[part]);
            vf_add_string(alleles, model_allele(m, part, i)->name);
            vf_add_float(reads, expected);
            vf_add_bool(thin, expected < THIN_SUPPORT);
        }
    }
    return table;
}

char *support_describe(const vf_table *support) {
    const vf_column *segments = vf_table_find(support, "segment");
    const vf_column *thin = vf_table_find(support, "thin");
    size_t tally[SEGMENT_COUNT] = {0}, total = 0;
    for (size_t row = 0; row < vf_table_rows(support); row++) {
        total += vf_get_bool(thin, row);
        for (segment part = 0; part < SEGMENT_COUNT; part++)
            tally[part] += vf_get_bool(thin, row) &&
                           vf_text_is(vf_get_text(segments, row), SEGMENT_NAMES[part]);
    }
    return total > 0 ? tally_describe(SEGMENT_NAMES, tally, SEGMENT_COUNT) : NULL;
}
