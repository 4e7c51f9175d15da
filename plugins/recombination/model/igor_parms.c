/* Reads model_parms.txt, and the anchor files that go with it. */
#include "lib/columns.h"
#include "lib/gene_names.h"
#include "recombination/model/igor.h"

static const igor_event VDJ_EVENTS[EVENT_COUNT] = {
    {"GeneChoice", "V_gene", "Undefined_side", 11, "v_choice"},
    {"GeneChoice", "J_gene", "Undefined_side", 10, "j_choice"},
    {"GeneChoice", "D_gene", "Undefined_side", 9, "d_gene"},
    {"Deletion", "V_gene", "Three_prime", 8, "v_3_del"},
    {"Deletion", "D_gene", "Five_prime", 7, "d_5_del"},
    {"Deletion", "D_gene", "Three_prime", 6, "d_3_del"},
    {"Deletion", "J_gene", "Five_prime", 5, "j_5_del"},
    {"Insertion", "VD_genes", "Undefined_side", 4, "vd_ins"},
    {"Insertion", "DJ_gene", "Undefined_side", 3, "dj_ins"},
    {"DinucMarkov", "VD_genes", "Undefined_side", 2, "vd_dinucl"},
    {"DinucMarkov", "DJ_gene", "Undefined_side", 1, "dj_dinucl"}};

const igor_event *igor_event_of(event which, bool has_d) {
    static const igor_event insertion = {"Insertion", "VJ_gene", "Undefined_side", 4, "vj_ins"};
    static const igor_event chain = {"DinucMarkov", "VJ_gene", "Undefined_side", 2, "vj_dinucl"};
    if (has_d || !strchr(VDJ_EVENTS[which].genes, 'D'))
        return &VDJ_EVENTS[which];
    return which == EVENT_VD_INS ? &insertion : which == EVENT_VD_CHAIN ? &chain : NULL;
}

void igor_layout_clear(igor_layout *layout) {
    for (event which = 0; which < EVENT_COUNT; which++) {
        g_free(layout->nicknames[which]);
        g_clear_pointer(&layout->columns[which], g_array_unref);
    }
}

enum { MAX_FIELDS = 5 };

typedef struct {
    vf_text at[MAX_FIELDS];
    size_t count;
} fields;

/* The fields of a line, after its first character. */
static fields split_fields(vf_text line) {
    fields all = {0};
    vf_text rest = {line.data + 1, line.size - 1};
    for (vf_text field; all.count < MAX_FIELDS && vf_text_split(&rest, ';', &field);)
        all.at[all.count++] = vf_text_trim(field);
    return all;
}

typedef enum { SECTION_NONE, SECTION_EVENTS, SECTION_EDGES, SECTION_ERRORS } parms_section;

typedef struct {
    parms_section section;
    event current;
    GArray *rows[EVENT_COUNT]; /* fields, by the index that ends each row */
    bool has_rate;
    model *m;
    igor_layout *layout;
} parms_reader;

static void parms_reader_clear(parms_reader *in) {
    for (event which = 0; which < EVENT_COUNT; which++)
        g_clear_pointer(&in->rows[which], g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(parms_reader, parms_reader_clear)

/* The files disagree on "_gene" and "_genes", so only what comes before counts. */
static bool names_event(const fields *line, const igor_event *known) {
    const size_t stem = known ? strcspn(known->genes, "_") + 1 : 0;
    return known && vf_text_is(line->at[0], known->type) && line->at[1].size > stem &&
           strncmp(line->at[1].data, known->genes, stem) == 0 &&
           vf_text_is(line->at[2], known->side);
}

static bool start_event(parms_reader *in, const fields *line, vf_error *error) {
    for (event which = 0; line->count >= 4 && which < EVENT_COUNT; which++) {
        const igor_event *known = igor_event_of(which, true);
        if (!names_event(line, known))
            known = igor_event_of(which, false);
        if (!names_event(line, known))
            continue;
        if (in->rows[which])
            return vf_fail(error, "the event %s is listed twice", known->nickname);
        in->current = which;
        in->rows[which] = g_array_new(FALSE, TRUE, sizeof(fields));
        in->layout->nicknames[which] = line->at[4].size > 0
                                           ? g_strndup(line->at[4].data, line->at[4].size)
                                           : g_strdup(known->nickname);
        return true;
    }
    return vf_fail(error, "this is not an event of a V(D)J model");
}

static bool add_row(parms_reader *in, const fields *line, vf_error *error) {
    if (in->current == EVENT_COUNT)
        return vf_fail(error, "a row comes before any event");
    const size_t wanted = in->current <= EVENT_D ? 3 : 2;
    const bool numeric = in->current > EVENT_D && in->current <= EVENT_DJ_INS;
    int64_t index = 0, value = 0;
    if (line->count != wanted || !vf_text_to_int(line->at[wanted - 1], &index) || index < 0 ||
        index >= MAX_ALLELES ||
        (numeric && (!vf_text_to_int(line->at[0], &value) || value < -1000 || value > 1000)))
        return vf_fail(error, "a row of %s must be %%%s;INDEX", in->layout->nicknames[in->current],
                       wanted == 3 ? "NAME;SEQUENCE" : "VALUE");
    GArray *rows = in->rows[in->current];
    g_array_set_size(rows, MAX(rows->len, (guint)index + 1));
    if (g_array_index(rows, fields, index).count > 0)
        return vf_fail(error, "the index %d is used twice", (int)index);
    g_array_index(rows, fields, index) = *line;
    return true;
}

static bool read_error_line(parms_reader *in, vf_text line, vf_error *error) {
    if (line.data[0] == '#') {
        in->layout->hypermutation = !vf_text_is(line, "#SingleErrorRate");
        return true;
    }
    if (in->has_rate)
        return true;
    in->has_rate = true;
    return (vf_text_to_float(line, &in->m->error_rate) && in->m->error_rate >= 0 &&
            in->m->error_rate < 1) ||
           vf_fail(error, "the error rate must be a number from 0 to 1");
}

static bool read_line(parms_reader *in, vf_text line, vf_error *error) {
    static const char *const titles[] = {"", "@Event_list", "@Edges", "@ErrorRate"};
    for (parms_section section = SECTION_EVENTS; section <= SECTION_ERRORS; section++) {
        if (vf_text_is(line, titles[section])) {
            in->section = section;
            return true;
        }
    }
    /* Dependencies come from the marginals, since the edges of OLGA's IGH models lack some. */
    if (in->section == SECTION_EDGES)
        return true;
    if (in->section == SECTION_ERRORS)
        return read_error_line(in, line, error);
    const fields split = split_fields(line);
    if (in->section == SECTION_NONE || !strchr("#%", line.data[0]))
        return vf_fail(error, "'%.*s' does not belong in an IGoR parameter file",
                       VF_TEXT_BRIEF(line));
    return line.data[0] == '#' ? start_event(in, &split, error) : add_row(in, &split, error);
}

/* A name may be a whole IMGT header, whose fourth field is the allele's function. */
static void add_allele(model *m, segment part, const fields *row) {
    gene_name name = {"", 0};
    vf_text rest = row->at[0];
    gene_name_next(&rest, &name);
    g_autofree char *header = g_strndup(row->at[0].data, row->at[0].size);
    g_auto(GStrv) parts = g_strsplit(header, "|", 5);
    g_autofree char *sequence = g_ascii_strup(row->at[1].data, (gssize)row->at[1].size);
    model_add_allele(m, part,
                     &(allele){name.allele, sequence, g_strv_length(parts) == 5 ? parts[3] : "",
                               .anchor = NO_ANCHOR});
}

static bool finish_event(parms_reader *in, event which, vf_error *error) {
    const GArray *rows = in->rows[which];
    GArray *columns = in->layout->columns[which] = g_array_new(FALSE, FALSE, sizeof(int));
    int lowest = 0, highest = 0;
    for (guint i = 0; i < rows->len; i++) {
        const fields *row = &g_array_index(rows, fields, i);
        int64_t value = i;
        if (row->count == 0)
            return vf_fail(error, "%s has no row of index %u", in->layout->nicknames[which], i);
        if (which <= EVENT_D)
            add_allele(in->m, event_segment(which), row);
        else if (which <= EVENT_DJ_INS)
            vf_text_to_int(row->at[0], &value);
        const int column = (int)value;
        for (guint k = 0; which > EVENT_D && k < i; k++)
            if (g_array_index(columns, int, k) == column)
                return vf_fail(error, "%s lists the value %d twice", in->layout->nicknames[which],
                               column);
        g_array_append_val(columns, column);
        lowest = MIN(lowest, column);
        highest = MAX(highest, column);
    }
    for (guint i = 0; i < columns->len; i++)
        g_array_index(columns, int, i) -= lowest;
    model_set_range(in->m, which, lowest, highest);
    return true;
}

static bool finish(parms_reader *in, vf_error *error) {
    const bool has_d = in->rows[EVENT_D] != NULL;
    for (event which = 0; which < EVENT_COUNT; which++) {
        const igor_event *known = igor_event_of(which, has_d);
        if (known && (!in->rows[which] || in->rows[which]->len == 0))
            return vf_fail(error, "the event %s is missing", known->nickname);
        if (!known && in->rows[which])
            return vf_fail(error, "%s needs D genes", in->layout->nicknames[which]);
        if (known && !finish_event(in, which, error))
            return false;
    }
    return (in->has_rate || vf_fail(error, "the file ends before its @ErrorRate")) &&
           model_allocate(in->m, error);
}

model *igor_read_parms(const vf_file *file, igor_layout *layout, vf_error *error) {
    g_autoptr(model) m = model_new();
    g_auto(parms_reader) in = {.current = EVENT_COUNT, .m = m, .layout = layout};
    vf_lines at = vf_file_lines(file);
    bool ok = true;
    while (ok && vf_next_line(&at)) {
        const vf_text line = vf_text_trim(at.line);
        ok = line.size == 0 || read_line(&in, line, error);
    }
    if (ok && finish(&in, error))
        return g_steal_pointer(&m);
    vf_error_prefix(error, "%s:%zu", vf_file_name(file), at.number);
    return NULL;
}

bool igor_read_anchors(const vf_file *file, model *m, segment part, vf_error *error) {
    static const char *const names[] = {"gene", "anchor_index", "function", NULL};
    vf_auto(vf_table) table = vf_file_table(file, names, error);
    if (!table)
        return false;
    for (size_t row = 0; row < vf_table_rows(table); row++) {
        vf_text call = text_cell(text_column(table, "gene"), row);
        const vf_text function = text_cell(text_column(table, "function"), row);
        gene_name name = {"", 0};
        int64_t anchor = 0;
        char place[1024];
        if (!gene_name_next(&call, &name) ||
            !vf_text_to_int(text_cell(text_column(table, "anchor_index"), row), &anchor))
            return vf_fail(error, "%s: the gene '%s' has no whole number as its anchor_index",
                           vf_table_locate(table, row, place, sizeof place), name.allele);
        for (int i = 0; i < model_count(m, part); i++) {
            allele *gene = &g_array_index(m->alleles[part], allele, i);
            if (strcmp(gene->name, name.allele) != 0)
                continue;
            gene->anchor = anchor >= 0 && anchor <= gene->length ? (int)anchor : NO_ANCHOR;
            if (function.size > 0)
                gene->function =
                    g_string_chunk_insert_len(m->strings, function.data, (gssize)function.size);
        }
    }
    return true;
}
