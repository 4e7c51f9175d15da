#include "tables/joiner.h"

#include "tables/column.h"
#include "tables/table.h"

/* A column stays coded for as long as its parts share one dictionary. */
typedef struct {
    char *name;
    vf_role role;
    size_t rows;
    vf_column *cells; /* empty while it is coded */
    vf_column *dictionary;
    uint32_t *codes;
} strand;

struct joiner {
    GPtrArray *strands;
    GHashTable *by_name;
    size_t rows, room;
};

static vf_type common_type(vf_type a, vf_type b) {
    return a == b ? a : a <= VF_FLOAT && b <= VF_FLOAT ? VF_FLOAT : VF_TEXT;
}

static void append_cells(vf_column *joined, const vf_column *given) {
    size_t unused = 0;
    vf_auto(vf_column) part = vf_column_cast(given, joined->type, &unused);
    vf_column_share(joined, part);
    if (!part->dictionary && !type_is_list(part->type)) {
        column_append_plain(joined, part);
        return;
    }
    for (size_t row = 0; row < part->rows; row++) {
        if (part->type == VF_TEXT && !vf_is_null(part, row))
            vf_add_view(joined, vf_get_text(part, row));
        else
            vf_add_cell(joined, part, row);
    }
}

static vf_column *take_column(strand *own) {
    vf_auto(vf_column) cells = g_steal_pointer(&own->cells);
    vf_auto(vf_column) dictionary = g_steal_pointer(&own->dictionary);
    if (!dictionary)
        return g_steal_pointer(&cells);
    g_autoptr(GBytes) codes =
        g_bytes_new_take(g_steal_pointer(&own->codes), own->rows * sizeof(uint32_t));
    return column_take(dictionary, codes);
}

/* Readies a strand for plain cells, with missing values for the parts that lacked its column. */
static void make_plain(const joiner *all, strand *own, vf_type type) {
    if (own->dictionary || own->cells->type != type) {
        vf_auto(vf_column) so_far = take_column(own);
        own->cells = vf_column_new(type);
        append_cells(own->cells, so_far);
    }
    vf_column_reserve(own->cells, all->room);
    for (; own->rows < all->rows; own->rows++)
        vf_add_null(own->cells);
}

static void append_codes(const joiner *all, strand *own, const vf_column *part) {
    if (!own->dictionary)
        own->dictionary = vf_column_ref(part->dictionary);
    own->codes = g_renew(uint32_t, own->codes, all->room + 1);
    vf_advise_huge_pages(own->codes, all->room * sizeof *own->codes);
    for (size_t row = 0; row < part->rows; row++)
        own->codes[own->rows + row] = part->codes ? part->codes[row] : part->constant;
}

static void append(const joiner *all, strand *own, const vf_column *part) {
    const vf_type type = common_type(own->cells->type, part->type);
    if (type == own->cells->type && part->rows == 0)
        return;
    if (part->dictionary && type == part->type && type == own->cells->type &&
        own->rows == all->rows && (own->rows == 0 || own->dictionary == part->dictionary)) {
        append_codes(all, own, part);
    } else {
        make_plain(all, own, type);
        append_cells(own->cells, part);
    }
    own->rows += part->rows;
}

joiner *joiner_new(size_t rows) {
    joiner *all = g_new(joiner, 1);
    *all = (joiner){g_ptr_array_new_with_free_func(g_free),
                    g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), .room = rows};
    return all;
}

void joiner_add(joiner *all, const vf_table *part) {
    if (all->rows + vf_table_rows(part) > all->room)
        all->room = MAX(all->rows + vf_table_rows(part), 2 * all->room);
    for (size_t i = 0; i < vf_table_width(part); i++) {
        const vf_column *column = vf_table_column(part, i);
        strand *own = g_hash_table_lookup(all->by_name, vf_table_name(part, i));
        if (!own) {
            own = g_new(strand, 1);
            *own = (strand){g_strdup(vf_table_name(part, i)), vf_table_role(part, i),
                            .cells = vf_column_new(column->type)};
            g_ptr_array_add(all->strands, own);
            g_hash_table_insert(all->by_name, own->name, own);
        }
        append(all, own, column);
    }
    all->rows += vf_table_rows(part);
}

vf_table *joiner_finish(joiner *all) {
    vf_table *joined = vf_table_new();
    for (guint i = 0; i < all->strands->len; i++) {
        strand *own = all->strands->pdata[i];
        if (own->rows < all->rows)
            make_plain(all, own, own->cells->type);
        vf_table_set(joined, own->name, own->role, take_column(own));
    }
    g_ptr_array_unref(all->strands);
    g_hash_table_unref(all->by_name);
    g_free(all);
    return joined;
}

vf_table *table_union_schema(const vf_table *const *tables, size_t count) {
    joiner *all = joiner_new(0);
    for (size_t i = 0; i < count; i++) {
        vf_auto(vf_table) empty = vf_table_take(tables[i], NULL, 0);
        joiner_add(all, empty);
    }
    return joiner_finish(all);
}

vf_table *vf_table_concat(const vf_table *const *tables, size_t count) {
    if (count == 1)
        return vf_table_copy(tables[0]);
    size_t rows = 0;
    for (size_t i = 0; i < count; i++)
        rows += vf_table_rows(tables[i]);
    /* With the final types known first, no cell is cast twice. */
    vf_auto(vf_table) schema = table_union_schema(tables, count);
    joiner *all = joiner_new(rows);
    joiner_add(all, schema);
    for (size_t i = 0; i < count; i++)
        joiner_add(all, tables[i]);
    return joiner_finish(all);
}
