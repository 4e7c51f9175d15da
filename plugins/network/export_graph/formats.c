/* igraph can write both formats, but only from a copy of every attribute, and its GML is not ASCII,
 * which NetworkX requires. */
#include "network/export_graph/formats.h"

#include <math.h>

#include "lib/markup.h"

/* The columns to write, each also as text. */
typedef struct {
    const vf_table *table;
    GArray *columns;
    vf_table *texts;
} attributes;

static attributes attributes_of(const vf_table *table, bool with_labels) {
    static const char *const structure[] = {"node", "source", "target", NULL};
    attributes all = {table, g_array_new(FALSE, FALSE, sizeof(size_t)), vf_table_new()};
    for (size_t i = 0; i < vf_table_width(table); i++) {
        const char *name = vf_table_name(table, i);
        size_t unused = 0;
        if (name[0] == '.' || g_strv_contains(structure, name) ||
            (!with_labels && vf_table_role(table, i) != VF_DATA))
            continue;
        g_array_append_val(all.columns, i);
        vf_table_set(all.texts, name, VF_DATA,
                     vf_column_cast(vf_table_column(table, i), VF_TEXT, &unused));
    }
    return all;
}

static void attributes_clear(attributes *all) {
    g_array_unref(all->columns);
    vf_table_unref(all->texts);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(attributes, attributes_clear)

static const vf_column *column_at(const attributes *all, size_t i) {
    return vf_table_column(all->table, g_array_index(all->columns, size_t, i));
}

static bool has_value(const vf_column *column, size_t row) {
    return !vf_is_null(column, row) &&
           (vf_column_type(column) != VF_FLOAT || isfinite(vf_get_float(column, row)));
}

static long long number(const vf_table *table, const char *name, size_t row) {
    return vf_get_int(vf_table_find(table, name), row);
}

static void graphml_keys(GString *out, const attributes *all, const char *owner) {
    for (size_t i = 0; i < all->columns->len; i++) {
        const vf_type type = vf_column_type(column_at(all, i));
        g_string_append_printf(out, "  <key id=\"%c%zu\" for=\"%s\" attr.name=\"", owner[0], i,
                               owner);
        markup_append(out, vf_text_of(vf_table_name(all->texts, i)));
        g_string_append_printf(out, "\" attr.type=\"%s\"/>\n",
                               type == VF_INT     ? "long"
                               : type == VF_FLOAT ? "double"
                               : type == VF_BOOL  ? "boolean"
                                                  : "string");
    }
}

static void graphml_data(GString *out, const attributes *all, const char *owner, size_t row) {
    for (size_t i = 0; i < all->columns->len; i++) {
        const vf_column *column = column_at(all, i);
        if (!has_value(column, row))
            continue;
        g_string_append_printf(out, "<data key=\"%c%zu\">", owner[0], i);
        markup_append(out, vf_column_type(column) == VF_BOOL
                               ? vf_text_of(vf_get_bool(column, row) ? "true" : "false")
                               : vf_get_text(vf_table_column(all->texts, i), row));
        g_string_append(out, "</data>");
    }
    g_string_append_printf(out, "</%s>\n", owner);
}

void write_graphml(GString *out, const vf_table *nodes, const vf_table *edges) {
    g_auto(attributes) of_nodes = attributes_of(nodes, true);
    g_auto(attributes) of_edges = attributes_of(edges, false);
    g_string_append(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<graphml "
                         "xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n");
    graphml_keys(out, &of_nodes, "node");
    graphml_keys(out, &of_edges, "edge");
    g_string_append(out, "  <graph edgedefault=\"undirected\">\n");
    for (size_t row = 0; row < vf_table_rows(nodes); row++) {
        g_string_append_printf(out, "    <node id=\"n%lld\">", number(nodes, "node", row));
        graphml_data(out, &of_nodes, "node", row);
    }
    for (size_t row = 0; row < vf_table_rows(edges); row++) {
        g_string_append_printf(out, "    <edge source=\"n%lld\" target=\"n%lld\">",
                               number(edges, "source", row), number(edges, "target", row));
        graphml_data(out, &of_edges, "edge", row);
    }
    g_string_append(out, "  </graph>\n</graphml>\n");
}

/* A key is letters, digits and underscores, starts with a letter, and is not one of the format's
 * own. */
static char **gml_keys(const attributes *all) {
    char **keys = g_new0(char *, all->columns->len + 1);
    for (size_t i = 0; i < all->columns->len; i++) {
        const char *name = vf_table_name(all->texts, i);
        g_autofree char *plain =
            g_strcanon(g_strdup(name), G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_", '_');
        const bool fits = g_ascii_isalpha(*name) && strcmp(plain, name) == 0 &&
                          strcmp(name, "id") != 0 && strcmp(name, "label") != 0;
        keys[i] = fits ? g_steal_pointer(&plain) : g_strdup_printf("column%zu_%s", i + 1, plain);
    }
    return keys;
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

static void gml_data(GString *out, const attributes *all, char *const *keys, size_t row) {
    for (size_t i = 0; keys[i]; i++) {
        const vf_column *column = column_at(all, i);
        const vf_text text = vf_get_text(vf_table_column(all->texts, i), row);
        if (!has_value(column, row))
            continue;
        g_string_append_printf(out, " %s ", keys[i]);
        if (vf_column_type(column) == VF_FLOAT)
            g_string_append_printf(out, "%.16E", vf_get_float(column, row));
        else if (vf_column_type(column) == VF_BOOL)
            g_string_append_c(out, vf_get_bool(column, row) ? '1' : '0');
        else if (vf_column_type(column) == VF_INT)
            g_string_append_len(out, text.data, (gssize)text.size);
        else
            gml_string(out, text);
    }
    g_string_append(out, " ]\n");
}

void write_gml(GString *out, const vf_table *nodes, const vf_table *edges) {
    g_auto(attributes) of_nodes = attributes_of(nodes, true);
    g_auto(attributes) of_edges = attributes_of(edges, false);
    g_auto(GStrv) node_keys = gml_keys(&of_nodes);
    g_auto(GStrv) edge_keys = gml_keys(&of_edges);
    g_string_append(out, "graph [\n  directed 0\n");
    for (size_t row = 0; row < vf_table_rows(nodes); row++) {
        g_string_append_printf(out, "  node [ id %lld label \"n%lld\"", number(nodes, "node", row),
                               number(nodes, "node", row));
        gml_data(out, &of_nodes, node_keys, row);
    }
    for (size_t row = 0; row < vf_table_rows(edges); row++) {
        g_string_append_printf(out, "  edge [ source %lld target %lld",
                               number(edges, "source", row), number(edges, "target", row));
        gml_data(out, &of_edges, edge_keys, row);
    }
    g_string_append(out, "]\n");
}
