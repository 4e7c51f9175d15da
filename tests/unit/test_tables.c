/* Seeded random tables survive saving, the wire, and any change of layout. */
#include <math.h>
#include <stdlib.h>

#include "cache/digest.h"
#include "files/files.h"
#include "support/testing.h"
#include "tables/column.h"
#include "tables/joiner.h"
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

static void assert_same_text(const vf_column *a, size_t row, const vf_column *b, size_t other) {
    g_autoptr(GString) x = g_string_new(NULL), y = g_string_new(NULL);
    cell_format(x, a, row);
    cell_format(y, b, other);
    assert_string_equal(x->str, y->str);
}

static void assert_same(const vf_table *a, const vf_table *b) {
    assert_int_equal(vf_table_rows(a), vf_table_rows(b));
    for (size_t i = 0; i < vf_table_width(a); i++) {
        const vf_column *left = vf_table_column(a, i);
        const vf_column *right = vf_table_find(b, vf_table_name(a, i));
        assert_int_equal(vf_column_type(left), vf_column_type(right));
        for (size_t row = 0; row < vf_table_rows(a); row++) {
            assert_same_text(left, row, right, row);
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

static void assert_as_the_library(double value) {
    char own[VF_NUMBER_BYTES], plain[VF_NUMBER_BYTES];
    *vf_format_float(own, value) = '\0';
    g_snprintf(plain, sizeof plain, "%.15g", value);
    if (strtod(plain, NULL) != value)
        g_snprintf(plain, sizeof plain, "%.17g", value);
    assert_string_equal(own, plain);
    double again = 0;
    assert_true(vf_text_to_float(vf_text_of(own), &again) && again == value);
}

static void numbers_are_written_and_read_as_the_c_library_does(void **state) {
    (void)state;
    vf_rng rng = test_rng(1);
    for (int round = 0; round < 100000; round++) {
        const int power =
            round % 2 ? (int)vf_rng_below(&rng, 40) - 25 : (int)vf_rng_below(&rng, 630) - 342;
        char text[64];
        const uint64_t digits =
            round % 50 == 0 ? 1 : 1 + (vf_rng_bits(&rng) >> (1 + vf_rng_below(&rng, 63)));
        g_snprintf(text, sizeof text, "%s%" G_GUINT64_FORMAT "e%d", round % 3 ? "" : "-", digits,
                   power);
        double value = 0;
        assert_true(vf_text_to_float(vf_text_of(text), &value) && value == strtod(text, NULL));
        if (value != 0) {
            assert_as_the_library(value);
            assert_as_the_library(nextafter(value, fabs(value) > 1e-300 ? 0 : value));
        }
        assert_as_the_library(ldexp(1, round % 2090 - 1070));
    }
}

/* Parts that differ in their columns, types and dictionaries. */
static vf_table *random_part(vf_rng *rng, const vf_table *source) {
    uint32_t rows[20];
    const size_t count = vf_rng_below(rng, G_N_ELEMENTS(rows));
    for (size_t i = 0; i < count; i++)
        rows[i] = (uint32_t)vf_rng_below(rng, vf_table_rows(source));
    vf_table *part =
        vf_rng_below(rng, 4) > 0 ? vf_table_take(source, rows, count) : random_table(rng);
    if (vf_rng_below(rng, 5) == 0)
        vf_table_remove(part, vf_table_name(part, vf_rng_below(rng, vf_table_width(part))));
    if (vf_rng_below(rng, 9) == 0)
        vf_table_set_text(part, "bool", VF_DATA, vf_text_of("perhaps"));
    return part;
}

static void joined_tables_hold_every_cell_of_their_parts(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 10 * ROUNDS; seed++) {
        vf_rng rng = test_rng(seed);
        vf_auto(vf_table) source = random_table(&rng);
        g_autoptr(GPtrArray) parts = table_array_new();
        joiner *all = joiner_new(vf_rng_below(&rng, 100));
        while (parts->len < 2 + seed % 4) {
            g_ptr_array_add(parts, random_part(&rng, source));
            joiner_add(all, parts->pdata[parts->len - 1]);
        }
        vf_auto(vf_table) joined = joiner_finish(all);
        for (size_t i = 0; i < vf_table_width(joined); i++) {
            const vf_column *column = vf_table_column(joined, i);
            size_t at = 0;
            for (guint p = 0; p < parts->len; p++) {
                const vf_column *own = vf_table_find(parts->pdata[p], vf_table_name(joined, i));
                for (size_t row = 0; row < vf_table_rows(parts->pdata[p]); row++, at++) {
                    assert_int_equal(vf_is_null(column, at), !own || vf_is_null(own, row));
                    if (own)
                        assert_same_text(own, row, column, at);
                }
            }
            assert_int_equal(at, vf_column_rows(column));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(saved_tables_read_back_exactly),
        cmocka_unit_test(numbers_are_written_and_read_as_the_c_library_does),
        cmocka_unit_test(joined_tables_hold_every_cell_of_their_parts),
        cmocka_unit_test(layout_changes_neither_cells_nor_digest)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
