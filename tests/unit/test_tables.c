/* Seeded random tables survive saving, the wire, and any change of layout. */
#include <math.h>

#include "cache/digest.h"
#include "files/files.h"
#include "support/testing.h"
#include "tables/column.h"
#include "tables/table.h"

enum { ROUNDS = 40, MOST_ROWS = 700 };

static vf_table *random_table(vf_rng *rng) {
    static const char *const texts[] = {"a",         "=1+1",       "'=x",   "-5",
                                        "tab\there", "\"quoted\"", " pad ", "two\nlines",
                                        "NA",        "\xC3\xA9",   "#x",    "'"};
    vf_table *table = vf_table_new();
    vf_column *ints = vf_table_add(table, "int", VF_INT);
    vf_column *floats = vf_table_add(table, "float", VF_FLOAT);
    vf_column *bools = vf_table_add(table, "bool", VF_BOOL);
    vf_column *words = vf_table_add(table, "text", VF_TEXT);
    vf_column *lists = vf_table_add(table, "list", VF_FLOAT_LIST);
    for (uint64_t rows = 1 + vf_rng_below(rng, MOST_ROWS); rows > 0; rows--) {
        if (vf_rng_below(rng, 5) == 0)
            vf_add_null(ints);
        else
            vf_add_int(ints, (int64_t)vf_rng_bits(rng) >> vf_rng_below(rng, 64));
        vf_add_float(floats, ldexp(vf_rng_uniform(rng) - 0.5, (int)vf_rng_below(rng, 2000) - 1000));
        vf_add_bool(bools, vf_rng_below(rng, 2));
        vf_add_string(words, texts[vf_rng_below(rng, G_N_ELEMENTS(texts))]);
        for (uint64_t items = 1 + vf_rng_below(rng, 3); items > 0; items--)
            vf_add_float(vf_list_items(lists), vf_rng_uniform(rng));
        vf_list_end(lists);
    }
    return table;
}

static void assert_same(const vf_table *a, const vf_table *b) {
    assert_int_equal(vf_table_rows(a), vf_table_rows(b));
    for (size_t i = 0; i < vf_table_width(a); i++) {
        const vf_column *left = vf_table_column(a, i);
        const vf_column *right = vf_table_find(b, vf_table_name(a, i));
        assert_int_equal(vf_column_type(left), vf_column_type(right));
        for (size_t row = 0; row < vf_table_rows(a); row++) {
            g_autoptr(GString) x = g_string_new(NULL), y = g_string_new(NULL);
            cell_format(x, left, row);
            cell_format(y, right, row);
            assert_string_equal(x->str, y->str);
            assert_int_equal(vf_is_null(left, row), vf_is_null(right, row));
            if (vf_column_type(left) == VF_FLOAT)
                assert_true(vf_get_float(left, row) == vf_get_float(right, row));
        }
    }
}

static void saved_tables_read_back_exactly(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        vf_rng rng = test_rng(seed);
        vf_auto(vf_table) table = random_table(&rng);
        vf_error error;
        assert_ok(vf_table_save(table, "table.tsv", &error), error);
        vf_auto(vf_table) loaded = vf_table_load("table.tsv", &error);
        assert_ok(loaded, error);
        assert_same(table, loaded);
    }
}

static void layout_changes_neither_cells_nor_digest(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        vf_rng rng = test_rng(seed);
        vf_auto(vf_table) table = random_table(&rng);
        uint32_t rows[MOST_ROWS];
        const size_t count = 1 + vf_rng_below(&rng, MOST_ROWS);
        for (size_t i = 0; i < count; i++)
            rows[i] = (uint32_t)vf_rng_below(&rng, vf_table_rows(table));
        vf_auto(vf_table) coded = vf_table_take(table, rows, count);
        vf_table_set_int(coded, "size", VF_KEY, 7);
        GString *wire = g_string_new(NULL);
        table_encode(wire, coded);
        g_autoptr(GBytes) bytes = g_string_free_to_bytes(wire);
        vf_auto(vf_table) decoded = table_decode(bytes, &(size_t){0});
        assert_same(coded, decoded);

        vf_auto(vf_table) plain = vf_table_new();
        for (size_t i = 0; i < vf_table_width(coded); i++) {
            vf_column *column = vf_column_new(vf_column_type(vf_table_column(coded, i)));
            for (size_t row = 0; row < count; row++)
                vf_add_cell(column, vf_table_column(coded, i), row);
            vf_table_set(plain, vf_table_name(coded, i), vf_table_role(coded, i), column);
        }
        const digest expected = digest_table(plain);
        assert_string_equal(expected.hex, digest_table(coded).hex);
        assert_string_equal(expected.hex, digest_table(decoded).hex);
        vf_table_set_int(plain, "size", VF_KEY, 8);
        assert_string_not_equal(expected.hex, digest_table(plain).hex);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(saved_tables_read_back_exactly),
                                       cmocka_unit_test(layout_changes_neither_cells_nor_digest)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
