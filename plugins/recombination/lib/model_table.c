#include "recombination/lib/model_table.h"

#include <math.h>
#include <vdjflow/call.h>

#include "lib/columns.h"

const vf_kind MODEL_KINDS[] = {
    {"models", (const char *const[]){"rules", "error_rate", "v_alleles", "j_alleles", "p_v", NULL}},
    {0}};

typedef struct {
    char text[40];
} column_name;

static column_name segment_column(segment part, const char *suffix) {
    column_name name;
    g_snprintf(name.text, sizeof name.text, "%c_%s", "vdj"[part], suffix);
    return name;
}

static column_name event_column(const char *prefix, event which) {
    column_name name;
    g_snprintf(name.text, sizeof name.text, "%s_%s", prefix, EVENT_NAMES[which]);
    return name;
}

void model_write_facts(const model *m, vf_table *table) {
    vf_add_string(vf_table_add(table, "rules", VF_TEXT), RULES_NAMES[m->rules]);
    vf_add_string(vf_table_add(table, "frame_class", VF_TEXT), FRAME_NAMES[m->frame]);
    add_int_if(vf_table_add(table, "read_count", VF_INT), m->read_count > 0, m->read_count);
    add_int_if(vf_table_add(table, "v_span", VF_INT), m->v_span >= 0, m->v_span);
    add_int_if(vf_table_add(table, "j_span", VF_INT), m->j_span >= 0, m->j_span);
}

static void write_alleles(const model *m, segment part, vf_table *table) {
    vf_column *names = vf_table_add(table, segment_column(part, "alleles").text, VF_TEXT_LIST);
    vf_column *bases = vf_table_add(table, segment_column(part, "sequences").text, VF_TEXT_LIST);
    vf_column *functions =
        vf_table_add(table, segment_column(part, "functions").text, VF_TEXT_LIST);
    vf_column *anchors = vf_table_add(table, segment_column(part, "anchors").text, VF_INT_LIST);
    for (int i = 0; i < model_count(m, part) && (part != SEGMENT_D || model_has_d(m)); i++) {
        const allele *gene = model_allele(m, part, i);
        vf_add_string(vf_list_items(names), gene->name);
        vf_add_string(vf_list_items(bases), gene->sequence);
        vf_add_string(vf_list_items(functions), gene->function);
        vf_add_int(vf_list_items(anchors), gene->anchor);
    }
    vf_list_end(names);
    vf_list_end(bases);
    vf_list_end(functions);
    vf_list_end(anchors);
}

vf_table *model_to_table(const model *m) {
    vf_table *table = vf_table_new();
    vf_add_string(vf_table_add(table, "locus", VF_TEXT), model_locus(m));
    model_write_facts(m, table);
    vf_add_float(vf_table_add(table, "error_rate", VF_FLOAT), m->error_rate);
    for (segment part = 0; part < SEGMENT_COUNT; part++)
        write_alleles(m, part, table);
    for (event which = EVENT_V_DEL; which <= EVENT_DJ_INS; which++) {
        vf_add_int(vf_table_add(table, event_column("min", which).text, VF_INT),
                   m->shapes[which].first);
        vf_add_int(vf_table_add(table, event_column("max", which).text, VF_INT),
                   model_highest(m, which));
    }
    for (event which = 0; which < EVENT_COUNT; which++) {
        vf_column *list = vf_table_add(table, event_column("p", which).text, VF_FLOAT_LIST);
        vf_add_floats(vf_list_items(list), model_row(m, which, 0),
                      m->shapes[which].rows * (size_t)m->shapes[which].width);
        vf_list_end(list);
    }
    return table;
}

/* Reads cells of one row. After a failure it gives empty values and keeps the first error. */
typedef struct {
    vf_table *row; /* takes the typed columns, to keep them alive */
    bool ok;
    vf_error *error;
} cell_reader;

static cell_reader reader_start(const vf_table *table, size_t row, vf_error *error) {
    return (cell_reader){vf_table_take(table, &(uint32_t){(uint32_t)row}, 1), true, error};
}

static void reader_clear(cell_reader *in) { vf_table_unref(in->row); }
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(cell_reader, reader_clear)

static const vf_column *cell(cell_reader *in, const char *name, vf_type type) {
    vf_column *column = in->ok ? vf_table_require(in->row, name, type, in->error) : NULL;
    in->ok = column != NULL;
    if (column)
        vf_table_set(in->row, name, VF_DATA, column);
    return column;
}

static int64_t int_cell(cell_reader *in, const char *name, int64_t missing) {
    const vf_column *column = cell(in, name, VF_INT);
    return column && !vf_is_null(column, 0) ? vf_get_int(column, 0) : missing;
}

/* Kept far from overflow; model_allocate() has the real limits. */
static int small(int64_t value) { return (int)CLAMP(value, -1000000, 1000000); }

static vf_list list_cell(cell_reader *in, const char *name, vf_type type) {
    const vf_column *column = cell(in, name, type);
    return column ? vf_get_list(column, 0) : (vf_list){0};
}

static int choice_cell(cell_reader *in, const char *name, const char *const *choices) {
    const vf_column *column = cell(in, name, VF_TEXT);
    for (int i = 0; column && choices[i]; i++)
        if (vf_text_is(vf_get_text(column, 0), choices[i]))
            return i;
    if (column)
        in->ok = vf_fail(in->error, "'%.*s' is not a model's %s",
                         VF_TEXT_BRIEF(vf_get_text(column, 0)), name);
    return 0;
}

bool model_read_facts(model *m, const vf_table *table, size_t row, vf_error *error) {
    g_auto(cell_reader) in = reader_start(table, row, error);
    m->rules = (model_rules)choice_cell(&in, "rules", RULES_NAMES);
    m->frame = (frame_class)choice_cell(&in, "frame_class", FRAME_NAMES);
    m->read_count = int_cell(&in, "read_count", 0);
    m->v_span = small(int_cell(&in, "v_span", -1));
    m->j_span = small(int_cell(&in, "j_span", -1));
    return in.ok;
}

static char *item_string(vf_list list, size_t index) {
    const vf_text text =
        index < list.count ? vf_get_text(list.items, list.first + index) : vf_text_of("");
    return g_strndup(text.data, text.size);
}

static void read_alleles(cell_reader *in, model *m, segment part) {
    const vf_list names = list_cell(in, segment_column(part, "alleles").text, VF_TEXT_LIST);
    const vf_list bases = list_cell(in, segment_column(part, "sequences").text, VF_TEXT_LIST);
    const vf_list functions = list_cell(in, segment_column(part, "functions").text, VF_TEXT_LIST);
    const vf_list anchors = list_cell(in, segment_column(part, "anchors").text, VF_INT_LIST);
    if (in->ok && (bases.count != names.count || anchors.count != names.count))
        in->ok = vf_fail(in->error, "its lists of %c alleles differ in length", "VDJ"[part]);
    for (size_t i = 0; in->ok && i < names.count; i++) {
        g_autofree char *name = item_string(names, i);
        g_autofree char *sequence = item_string(bases, i);
        g_autofree char *function = item_string(functions, i);
        model_add_allele(m, part,
                         &(allele){name, sequence, function,
                                   .anchor = small(vf_get_int(anchors.items, anchors.first + i))});
    }
}

static bool is_probability(double value) { return value >= 0 && value <= 1.001; }

static void read_probabilities(cell_reader *in, model *m, event which) {
    const column_name name = event_column("p", which);
    const vf_list list = list_cell(in, name.text, VF_FLOAT_LIST);
    const size_t size = m->shapes[which].rows * (size_t)m->shapes[which].width;
    if (in->ok && list.count != size)
        in->ok = vf_fail(in->error, "%s has %zu numbers, not %zu", name.text, list.count, size);
    if (!in->ok)
        return;
    double *p = memcpy(model_row(m, which, 0), vf_list_floats(list), size * sizeof *p);
    for (size_t i = 0; in->ok && i < size; i++)
        if (!is_probability(p[i]))
            in->ok = vf_fail(in->error, "%s holds %g, which is no probability", name.text, p[i]);
}

model *model_from_table(const vf_table *table, size_t row, vf_error *error) {
    g_autoptr(model) m = model_new();
    g_auto(cell_reader) in = reader_start(table, row, error);
    in.ok = model_read_facts(m, table, row, error);
    for (segment part = 0; part < SEGMENT_COUNT; part++)
        read_alleles(&in, m, part);
    for (event which = EVENT_V_DEL; which <= EVENT_DJ_INS; which++) {
        const int lowest = small(int_cell(&in, event_column("min", which).text, 0));
        model_set_range(m, which, lowest, small(int_cell(&in, event_column("max", which).text, 0)));
    }
    in.ok = in.ok && model_allocate(m, error);
    for (event which = 0; which < EVENT_COUNT; which++)
        read_probabilities(&in, m, which);
    const vf_column *rate = cell(&in, "error_rate", VF_FLOAT);
    m->error_rate = rate ? vf_get_float(rate, 0) : 0;
    if (in.ok && !is_probability(m->error_rate))
        in.ok = vf_fail(error, "its error_rate is no probability");
    if (in.ok)
        return g_steal_pointer(&m);
    char place[1024];
    vf_error_prefix(error, "the model in %s", vf_table_locate(table, row, place, sizeof place));
    return NULL;
}

model *model_from_port(const vf_call *call, const char *port, vf_error *error) {
    const vf_table *table = vf_input(call, port);
    if (vf_table_rows(table) == 1)
        return model_from_table(table, 0, error);
    vf_error_set(error, "'%s' must be one model here, not %zu", port, vf_table_rows(table));
    return NULL;
}
