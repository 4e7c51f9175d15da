#include "recombination/generate/read_table.h"

typedef enum {
    SEQUENCE_ID,
    SEQUENCE,
    JUNCTION,
    JUNCTION_AA,
    PRODUCTIVE,
    V_CALL,
    D_CALL,
    J_CALL,
    CLONE_ID,
    V_DELETION,
    D5_DELETION,
    D3_DELETION,
    J_DELETION,
    VD_INSERTION,
    DJ_INSERTION,
    ERRORS,
    FIELD_COUNT
} field;

static const struct {
    const char *name;
    vf_type type;
} FIELDS[FIELD_COUNT] = {
    {"sequence_id", VF_INT},  {"sequence", VF_TEXT},     {"junction", VF_TEXT},
    {"junction_aa", VF_TEXT}, {"productive", VF_BOOL},   {"v_call", VF_TEXT},
    {"d_call", VF_TEXT},      {"j_call", VF_TEXT},       {"clone_id", VF_INT},
    {"v_deletion", VF_INT},   {"d5_deletion", VF_INT},   {"d3_deletion", VF_INT},
    {"j_deletion", VF_INT},   {"vd_insertion", VF_TEXT}, {"dj_insertion", VF_TEXT},
    {"errors", VF_INT}};

struct read_table {
    const simulation *how;
    vf_table *table;
    size_t rows;
    vf_column *columns[FIELD_COUNT]; /* NULL for those that are left out */
    int64_t *numbers[FIELD_COUNT];   /* the cells of integer columns, until the end */
    uint32_t *alleles[SEGMENT_COUNT];
};

static bool is_wanted(const simulation *how, field which) {
    if (how->junctions_only)
        return (which >= JUNCTION && which <= J_CALL) || (which == CLONE_ID && how->copies > 1);
    return model_has_d(how->m) ||
           (which != D5_DELETION && which != D3_DELETION && which != DJ_INSERTION);
}

read_table *read_table_new(const simulation *how, size_t rows) {
    read_table *out = g_new(read_table, 1);
    *out = (read_table){how, vf_table_new()};
    for (field which = 0; which < FIELD_COUNT; which++) {
        if (FIELDS[which].type == VF_INT)
            out->numbers[which] = g_new(int64_t, rows);
        if (!is_wanted(how, which))
            continue;
        out->columns[which] = vf_table_add(
            out->table,
            which == VD_INSERTION && !model_has_d(how->m) ? "vj_insertion" : FIELDS[which].name,
            FIELDS[which].type);
        vf_column_reserve(out->columns[which], rows);
    }
    for (segment part = 0; part < SEGMENT_COUNT; part++)
        out->alleles[part] = g_new(uint32_t, rows);
    return out;
}

/* Returns where the sequence column holds the junction. */
static const char *add_scenario(const read_table *out, const simulated_read *read) {
    const recombination *drawn = &read->drawn;
    const size_t size = (size_t)(read->end - read->begin);
    const char *sequence =
        memcpy(vf_add_blank(out->columns[SEQUENCE], size), read->letters + read->begin, size);
    out->numbers[V_DELETION][out->rows] = drawn->v_deletion;
    out->numbers[D5_DELETION][out->rows] = drawn->d5_deletion;
    out->numbers[D3_DELETION][out->rows] = drawn->d3_deletion;
    out->numbers[J_DELETION][out->rows] = drawn->j_deletion;
    out->numbers[ERRORS][out->rows] = read->errors;
    for (side s = 0; s < SIDE_COUNT && out->columns[VD_INSERTION + s]; s++) {
        const int start = drawn->insertion_starts[s], length = drawn->insertions[s];
        if (read->errors == 0 && start >= read->begin && start + length <= read->end)
            vf_add_view(out->columns[VD_INSERTION + s],
                        (vf_text){sequence + start - read->begin, (size_t)length});
        else
            vf_add_text(out->columns[VD_INSERTION + s],
                        (vf_text){read->truth + start, (size_t)length});
    }
    return sequence + drawn->junction_start - read->begin;
}

void read_table_add(read_table *out, const simulated_read *read, int64_t clone, int copy) {
    const size_t length = (size_t)read->drawn.junction_length;
    const char *held = out->how->junctions_only ? NULL : add_scenario(out, read);
    if (length == 0)
        vf_add_null(out->columns[JUNCTION]);
    else if (held)
        vf_add_view(out->columns[JUNCTION], (vf_text){held, length});
    else
        vf_add_text(out->columns[JUNCTION],
                    (vf_text){read->letters + read->drawn.junction_start, length});
    if (length > 0 && read->class != JUNCTION_OUT_OF_FRAME)
        vf_add_text(out->columns[JUNCTION_AA], (vf_text){read->residues, length / 3});
    else
        vf_add_null(out->columns[JUNCTION_AA]);
    vf_add_bool(out->columns[PRODUCTIVE], read->class == JUNCTION_PRODUCTIVE);
    for (segment part = 0; part < SEGMENT_COUNT; part++)
        out->alleles[part][out->rows] = (uint32_t)read->drawn.alleles[part];
    out->numbers[SEQUENCE_ID][out->rows] = clone * out->how->copies + copy + 1;
    out->numbers[CLONE_ID][out->rows++] = clone + 1;
}

vf_table *read_table_finish(read_table *out, vf_column *const *names) {
    for (field which = 0; which < FIELD_COUNT; which++) {
        if (out->columns[which] && out->numbers[which])
            vf_add_ints(out->columns[which], out->numbers[which], out->rows);
        else if (out->columns[which] && out->columns[SEQUENCE] &&
                 (which == JUNCTION || which >= VD_INSERTION))
            vf_column_share(out->columns[which], out->columns[SEQUENCE]);
    }
    for (segment part = 0; part < SEGMENT_COUNT; part++)
        vf_table_set(out->table, FIELDS[V_CALL + part].name, VF_DATA,
                     vf_column_take(names[part], out->alleles[part], out->rows));
    return vf_table_ref(out->table);
}

void read_table_free(read_table *out) {
    vf_table_unref(out->table);
    for (field which = 0; which < FIELD_COUNT; which++)
        g_free(out->numbers[which]);
    for (segment part = 0; part < SEGMENT_COUNT; part++)
        g_free(out->alleles[part]);
    g_free(out);
}
