/* A model's alleles and the shape of its tables. */
#include "recombination/lib/model.h"

#include "lib/bases.h"
#include "lib/gene_names.h"

const char *const RULES_NAMES[] = {"igor", "olga", NULL};
const char *const FRAME_NAMES[] = {"unknown", "all", "productive", "nonproductive", NULL};

const char *const EVENT_NAMES[] = {"v",
                                   "j",
                                   "d",
                                   "v_deletion",
                                   "d5_deletion",
                                   "d3_deletion",
                                   "j_deletion",
                                   "vd_insertion",
                                   "dj_insertion",
                                   "vd_chain",
                                   "dj_chain",
                                   NULL};

const event *event_parents(event which) {
    static const event parents[][3] = {[EVENT_V] = {EVENT_COUNT},
                                       [EVENT_J] = {EVENT_V, EVENT_COUNT},
                                       [EVENT_D] = {EVENT_V, EVENT_J, EVENT_COUNT},
                                       [EVENT_V_DEL] = {EVENT_V, EVENT_COUNT},
                                       [EVENT_D5_DEL] = {EVENT_D, EVENT_COUNT},
                                       [EVENT_D3_DEL] = {EVENT_D, EVENT_D5_DEL, EVENT_COUNT},
                                       [EVENT_J_DEL] = {EVENT_J, EVENT_COUNT}};
    return parents[which <= EVENT_J_DEL ? which : EVENT_V];
}

int model_row_parent(const model *m, event which, size_t row, size_t parent) {
    const event *parents = event_parents(which);
    if (parents[parent + 1] != EVENT_COUNT)
        return (int)row / m->shapes[parents[parent + 1]].width;
    return (int)row % m->shapes[parents[parent]].width;
}

const char *model_value_name(const model *m, event which, int column, char buffer[32]) {
    if (which <= EVENT_D)
        return model_allele(m, event_segment(which), column)->name;
    if (which >= EVENT_VD_CHAIN)
        g_snprintf(buffer, 32, "%c", base_letter((uint8_t)column));
    else
        g_snprintf(buffer, 32, "%d", m->shapes[which].first + column);
    return buffer;
}

char *model_row_name(const model *m, event which, size_t row) {
    char buffer[32];
    GString *name =
        g_string_new(which >= EVENT_VD_CHAIN ? model_value_name(m, which, (int)row, buffer) : "");
    const event *parents = event_parents(which);
    for (size_t i = 0; parents[i] != EVENT_COUNT; i++)
        g_string_append_printf(
            name, "%s%s", i > 0 ? " " : "",
            model_value_name(m, parents[i], model_row_parent(m, which, row, i), buffer));
    return g_string_free(name, FALSE);
}

model *model_new(void) {
    model *m = g_new0(model, 1);
    for (segment part = 0; part < SEGMENT_COUNT; part++)
        m->alleles[part] = g_array_new(FALSE, FALSE, sizeof(allele));
    for (event which = 0; which < EVENT_COUNT; which++)
        m->shapes[which].width = 1;
    m->strings = g_string_chunk_new(1 << 14);
    m->v_span = m->j_span = -1;
    return m;
}

void model_free(model *m) {
    if (!m)
        return;
    for (segment part = 0; part < SEGMENT_COUNT; part++)
        g_array_unref(m->alleles[part]);
    g_string_chunk_free(m->strings);
    g_free(m->p);
    g_free(m);
}

void model_add_allele(model *m, segment part, const allele *gene) {
    const allele own = {g_string_chunk_insert(m->strings, gene->name),
                        g_string_chunk_insert(m->strings, gene->sequence),
                        g_string_chunk_insert(m->strings, gene->function),
                        (int)strnlen(gene->sequence, INT_MAX), gene->anchor};
    g_array_append_val(m->alleles[part], own);
}

model *model_copy(const model *m) {
    model *copy = model_new();
    const model empty = *copy;
    *copy = *m;
    memcpy(copy->alleles, empty.alleles, sizeof empty.alleles);
    copy->strings = empty.strings;
    copy->p = g_memdup2(m->p, m->size * sizeof *m->p);
    for (segment part = 0; part < SEGMENT_COUNT; part++)
        for (int i = 0; i < model_count(m, part); i++)
            model_add_allele(copy, part, model_allele(m, part, i));
    return copy;
}

void model_set_range(model *m, event which, int lowest, int highest) {
    m->shapes[which].first = lowest;
    m->shapes[which].width = highest - lowest + 1;
}

static bool check_alleles(const model *m, segment part, vf_error *error) {
    const int count = model_count(m, part);
    if (count == 0 || count > MAX_ALLELES)
        return vf_fail(error, "the model has %d %c alleles; it needs from 1 to %d", count,
                       "VDJ"[part], MAX_ALLELES);
    const int longest = part == SEGMENT_D ? MAX_D_LENGTH : MAX_GENE_LENGTH;
    for (int i = 0; i < count; i++) {
        const allele *gene = model_allele(m, part, i);
        if (gene->length > longest || (gene->length == 0 && (part != SEGMENT_D || count > 1)))
            return vf_fail(error, "%s has %d bases; a %c allele needs from 1 to %d", gene->name,
                           gene->length, "VDJ"[part], longest);
        for (int at = 0; at < gene->length; at++)
            if (base_code(gene->sequence[at]) > BASE_UNKNOWN)
                return vf_fail(error, "base %d of %s is not a nucleotide", at + 1, gene->name);
        if (gene->anchor < NO_ANCHOR || gene->anchor > gene->length)
            return vf_fail(error, "the anchor of %s is outside it", gene->name);
    }
    return true;
}

static bool check_ranges(const model *m, vf_error *error) {
    for (event which = EVENT_V_DEL; which <= EVENT_DJ_INS; which++) {
        const bool insertion = which >= EVENT_VD_INS;
        const int lowest = insertion ? 0 : -MAX_PALINDROME;
        const int highest = insertion ? MAX_INSERTION : MAX_DELETION;
        const event_shape *shape = &m->shapes[which];
        if (shape->first < lowest || shape->first > 0 || model_highest(m, which) < 0 ||
            model_highest(m, which) > highest)
            return vf_fail(error, "%s must include 0 and lie from %d to %d",
                           insertion ? "insertion lengths" : "deletions", lowest, highest);
    }
    return true;
}

bool model_allocate(model *m, vf_error *error) {
    if (model_count(m, SEGMENT_D) == 0)
        model_add_allele(m, SEGMENT_D, &(allele){"", "", "", 0, NO_ANCHOR});
    for (segment part = 0; part < SEGMENT_COUNT; part++)
        if (!check_alleles(m, part, error))
            return false;
    if (!check_ranges(m, error))
        return false;
    const size_t v = m->alleles[SEGMENT_V]->len;
    const size_t d = m->alleles[SEGMENT_D]->len;
    const size_t j = m->alleles[SEGMENT_J]->len;
    const size_t d5 = (size_t)m->shapes[EVENT_D5_DEL].width;
    const size_t rows[EVENT_COUNT] = {1, v, v * j, v, d, d * d5, j, 1, 1, 4, 4};
    m->shapes[EVENT_V].width = (int)v;
    m->shapes[EVENT_J].width = (int)j;
    m->shapes[EVENT_D].width = (int)d;
    m->shapes[EVENT_VD_CHAIN].width = m->shapes[EVENT_DJ_CHAIN].width = 4;
    m->size = 0;
    for (event which = 0; which < EVENT_COUNT; which++) {
        m->shapes[which].rows = rows[which];
        m->shapes[which].start = m->size;
        m->size += rows[which] * (size_t)m->shapes[which].width;
    }
    if (m->size > MAX_PARAMETERS)
        return vf_fail(error, "the model has %zu parameters; the limit is %d", m->size,
                       MAX_PARAMETERS);
    m->p = g_new0(double, m->size);
    return true;
}

/* One end's deletion may eat into the other's palindrome. OLGA adds both palindromes to the whole
 * gene and then slices. IGoR trims the 5' end first, and needs enough left to mirror at the 3'. */
static bool d_feasible(const model *m, int length, int five, int three) {
    if (five + three > length || -five > length || -three > length)
        return false;
    return m->rules == RULES_OLGA || length - five >= MAX(0, -three);
}

bool model_feasible(const model *m, event which, size_t row, int column) {
    const int value = m->shapes[which].first + column;
    const event_shape *five = &m->shapes[EVENT_D5_DEL];
    switch (which) {
    case EVENT_V_DEL:
    case EVENT_J_DEL: {
        const int length =
            model_allele(m, which == EVENT_V_DEL ? SEGMENT_V : SEGMENT_J, (int)row)->length;
        return value < length && -value <= length;
    }
    case EVENT_D5_DEL:
        return d_feasible(m, model_allele(m, SEGMENT_D, (int)row)->length, value,
                          m->rules == RULES_OLGA && value > 0 ? m->shapes[EVENT_D3_DEL].first : 0);
    case EVENT_D3_DEL:
        return d_feasible(m, model_allele(m, SEGMENT_D, (int)row / five->width)->length,
                          five->first + (int)row % five->width, value);
    default:
        return true;
    }
}

bool model_allele_usable(const model *m, const allele *gene) {
    return m->rules == RULES_IGOR || (gene->anchor > 0 && (strcmp(gene->function, "F") == 0 ||
                                                           strcmp(gene->function, "(F)") == 0));
}

const char *model_locus(const model *m) {
    const char *locus = gene_locus(model_allele(m, SEGMENT_J, 0)->name);
    return locus ? locus : "";
}

void allele_extended(const allele *gene, uint8_t *codes) {
    uint8_t *own = codes + MAX_PALINDROME;
    for (int i = 0; i < gene->length; i++)
        own[i] = base_resolve(gene->sequence[i]);
    for (int i = 0; i < MAX_PALINDROME; i++) {
        own[-1 - i] = i < gene->length ? 3 - own[i] : 0;
        own[gene->length + i] = i < gene->length ? 3 - own[gene->length - 1 - i] : 0;
    }
}
