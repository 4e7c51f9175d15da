/* igraph can write both formats, but only from a copy of every attribute, and its GML is not ASCII,
 * which NetworkX requires. */
#include "network/export_graph/formats.h"

#include <math.h>
#include <vdjflow/parallel.h>

#include "lib/markup.h"

enum { CHUNK_ROWS = 2048, CHUNKS_AT_ONCE = 64 };

typedef struct {
    const char *name;
    vf_column *cells; /* a list is text */
    vf_type type;
    char *opening; /* what the format puts before each value */
} attribute;

static void clear_attribute(void *item) {
    vf_column_unref(((attribute *)item)->cells);
    g_free(((attribute *)item)->opening);
}

static GArray *attributes_of(const vf_table *table, bool with_labels) {
    static const char *const structure[] = {"node", "source", "target", NULL};
    GArray *all = g_array_new(FALSE, FALSE, sizeof(attribute));
    g_array_set_clear_func(all, clear_attribute);
    for (size_t i = 0; i < vf_table_width(table); i++) {
        const char *name = vf_table_name(table, i);
        size_t unused = 0;
        if (name[0] == '.' || g_strv_contains(structure, name) ||
            (!with_labels && vf_table_role(table, i) != VF_DATA))
            continue;
        const vf_type type = MIN(vf_column_type(vf_table_column(table, i)), VF_TEXT);
        const attribute one = {name, vf_column_cast(vf_table_column(table, i), type, &unused),
                               type};
        g_array_append_val(all, one);
    }
    return all;
}

static bool has_value(const attribute *one, size_t row) {
    return !vf_is_null(one->cells, row) &&
           (one->type != VF_FLOAT || isfinite(vf_get_float(one->cells, row)));
}

static void put_number(GString *out, const char *before, const vf_column *column, size_t row) {
    char text[VF_NUMBER_BYTES];
    const double value = vf_get_float(column, row);
    g_string_append(out, before);
    if (vf_column_type(column) == VF_INT && fabs(value) >= 1e15)
        g_string_append_printf(out, "%" G_GINT64_FORMAT, vf_get_int(column, row));
    else
        g_string_append_len(out, text, vf_format_float(text, value) - text);
}

/* How a format spells a node or an edge: `starts` go before its one or two numbers. */
typedef struct {
    const char *starts[2], *columns[2], *middle, *end;
    void (*put_value)(GString *out, const attribute *one, size_t row);
} element;

typedef struct {
    const element *form;
    const vf_table *table;
    const GArray *attributes;
    GString **pieces;
    size_t first; /* chunk */
} writing;

static void write_chunk(void *context, vf_item item) {
    const writing *work = context;
    const element *form = work->form;
    const vf_column *numbers[] = {vf_table_find(work->table, form->columns[0]),
                                  form->columns[1] ? vf_table_find(work->table, form->columns[1])
                                                   : NULL};
    const vf_range range =
        vf_chunk(vf_table_rows(work->table), CHUNK_ROWS, work->first + item.index);
    GString *out = work->pieces[item.index] = g_string_new(NULL);
    for (size_t row = range.begin; row < range.end; row++) {
        for (size_t i = 0; i < 2 && numbers[i]; i++)
            put_number(out, form->starts[i], numbers[i], row);
        g_string_append(out, form->middle);
        for (guint i = 0; i < work->attributes->len; i++)
            if (has_value(&g_array_index(work->attributes, attribute, i), row))
                form->put_value(out, &g_array_index(work->attributes, attribute, i), row);
        g_string_append(out, form->end);
    }
}

static void write_elements(const vf_call *call, GString *out, const element *form,
                           const vf_table *table, const GArray *attributes) {
    GString *pieces[CHUNKS_AT_ONCE];
    const size_t chunks = vf_chunks(vf_table_rows(table), CHUNK_ROWS);
    for (writing work = {form, table, attributes, pieces}; work.first < chunks;
         work.first += CHUNKS_AT_ONCE) {
        const size_t count = MIN(CHUNKS_AT_ONCE, chunks - work.first);
        vf_for(call, count, write_chunk, &work);
        for (size_t i = 0; i < count; i++) {
            g_string_append_len(out, pieces[i]->str, (gssize)pieces[i]->len);
            vf_advise_huge_pages(out->str, out->allocated_len);
            g_string_free(pieces[i], TRUE);
        }
    }
}

static void graphml_keys(GString *out, GArray *all, const char *owner) {
    static const char *const types[] = {
        [VF_INT] = "long", [VF_FLOAT] = "double", [VF_BOOL] = "boolean", [VF_TEXT] = "string"};
    for (guint i = 0; i < all->len; i++) {
        attribute *one = &g_array_index(all, attribute, i);
        one->opening = g_strdup_printf("<data key=\"%c%u\">", owner[0], i);
        g_string_append_printf(out, "  <key id=\"%c%u\" for=\"%s\" attr.name=\"", owner[0], i,
                               owner);
        markup_append(out, vf_text_of(one->name));
        g_string_append_printf(out, "\" attr.type=\"%s\"/>\n", types[one->type]);
    }
}

static void graphml_value(GString *out, const attribute *one, size_t row) {
    if (one->type <= VF_FLOAT)
        put_number(out, one->opening, one->cells, row);
    else
        markup_append(g_string_append(out, one->opening),
                      one->type == VF_TEXT
                          ? vf_get_text(one->cells, row)
                          : vf_text_of(vf_get_bool(one->cells, row) ? "true" : "false"));
    g_string_append(out, "</data>");
}

void write_graphml(const vf_call *call, GString *out, const vf_table *nodes,
                   const vf_table *edges) {
    static const element node = {{"    <node id=\"n"}, {"node"}, "\">", "</node>\n", graphml_value};
    static const element edge = {{"    <edge source=\"n", "\" target=\"n"},
                                 {"source", "target"},
                                 "\">",
                                 "</edge>\n",
                                 graphml_value};
    g_autoptr(GArray) of_nodes = attributes_of(nodes, true);
    g_autoptr(GArray) of_edges = attributes_of(edges, false);
    g_string_append(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<graphml "
                         "xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n");
    graphml_keys(out, of_nodes, "node");
    graphml_keys(out, of_edges, "edge");
    g_string_append(out, "  <graph edgedefault=\"undirected\">\n");
    write_elements(call, out, &node, nodes, of_nodes);
    write_elements(call, out, &edge, edges, of_edges);
    g_string_append(out, "  </graph>\n</graphml>\n");
}

/* A key is letters, digits and underscores, starts with a letter, and is not one of the format's
 * own. */
static void gml_keys(GArray *all) {
    for (guint i = 0; i < all->len; i++) {
        attribute *one = &g_array_index(all, attribute, i);
        g_autofree char *plain =
            g_strcanon(g_strdup(one->name), G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_", '_');
        const bool fits = g_ascii_isalpha(*one->name) && strcmp(plain, one->name) == 0 &&
                          strcmp(one->name, "id") != 0 && strcmp(one->name, "label") != 0;
        one->opening =
            fits ? g_strdup_printf(" %s ", plain) : g_strdup_printf(" column%u_%s ", i + 1, plain);
    }
}

static void gml_string(GString *out, vf_text text) {
    g_string_append_c(out, '"');
    for (const char *at = text.data; at < text.data + text.size; at = g_utf8_next_char(at)) {
        if (*at == '"' || *at == '&')
            g_string_append(out, *at == '"' ? "&quot;" : "&amp;");
        else if (g_ascii_isprint(*at))
            g_string_append_c(out, *at);
        else
            g_string_append_printf(out, "&#%u;", g_utf8_get_char(at));
    }
    g_string_append_c(out, '"');
}

static void gml_value(GString *out, const attribute *one, size_t row) {
    if (one->type == VF_INT)
        put_number(out, one->opening, one->cells, row);
    else if (one->type == VF_FLOAT)
        g_string_append_printf(out, "%s%.16E", one->opening, vf_get_float(one->cells, row));
    else if (one->type == VF_BOOL)
        g_string_append_c(g_string_append(out, one->opening),
                          vf_get_bool(one->cells, row) ? '1' : '0');
    else
        gml_string(g_string_append(out, one->opening), vf_get_text(one->cells, row));
}

void write_gml(const vf_call *call, GString *out, const vf_table *nodes, const vf_table *edges) {
    static const element node = {
        {"  node [ id ", " label \"n"}, {"node", "node"}, "\"", " ]\n", gml_value};
    static const element edge = {
        {"  edge [ source ", " target "}, {"source", "target"}, "", " ]\n", gml_value};
    g_autoptr(GArray) of_nodes = attributes_of(nodes, true);
    g_autoptr(GArray) of_edges = attributes_of(edges, false);
    gml_keys(of_nodes);
    gml_keys(of_edges);
    g_string_append(out, "graph [\n  directed 0\n");
    write_elements(call, out, &node, nodes, of_nodes);
    write_elements(call, out, &edge, edges, of_edges);
    g_string_append(out, "]\n");
}
