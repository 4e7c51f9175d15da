/* An entry is the tables as ranks exchange them, followed by their digest. Its key covers the
 * library's binary, so no other build reads it. */
#include "cache/entries.h"

#include <glib/gstdio.h>

#include "files/files.h"
#include "tables/column.h"
#include "tables/table.h"

/* Storing takes about a tenth of the time that it saves, at most. */
static const double BYTES_PER_SECOND = 50e6;
static const double ALWAYS_STORED_BYTES = 1 << 20;

bool entry_load(const char *folder, const digest *key, GPtrArray *tables) {
    g_autofree char *path = g_build_filename(folder, key->hex, NULL);
    char *data = NULL;
    size_t size = 0;
    if (!g_file_get_contents(path, &data, &size, NULL))
        return false;
    g_autoptr(GBytes) bytes = g_bytes_new_take(data, size);
    if (size < sizeof(digest))
        return false;
    size -= sizeof(digest);
    const digest check = digest_bytes(data, size);
    if (memcmp(check.hex, data + size, sizeof check.hex) != 0)
        return false;
    for (size_t offset = 0; offset < size;)
        g_ptr_array_add(tables, table_decode(bytes, &offset));
    return true;
}

/* From the middle row. */
static double estimate_bytes(const vf_table *table) {
    const size_t rows = vf_table_rows(table);
    size_t row_bytes = 0;
    for (size_t i = 0; rows > 0 && i < vf_table_width(table); i++) {
        const vf_column *column = vf_table_column(table, i);
        if (!column_is_constant(column))
            row_bytes += 8 + (column->type == VF_TEXT ? vf_get_text(column, rows / 2).size : 0);
    }
    return (double)rows * (double)row_bytes;
}

bool entry_store(const char *folder, const digest *key, const GPtrArray *tables, double seconds,
                 vf_error *error) {
    double bytes = 0;
    for (guint i = 0; i < tables->len; i++)
        bytes += estimate_bytes(tables->pdata[i]);
    if (bytes > ALWAYS_STORED_BYTES + seconds * BYTES_PER_SECOND)
        return true;
    g_autoptr(GString) out = g_string_new(NULL);
    for (guint i = 0; i < tables->len; i++)
        table_encode(out, tables->pdata[i]);
    const digest check = digest_string(out);
    g_string_append_len(out, check.hex, sizeof check.hex);
    g_autofree char *path = g_build_filename(folder, key->hex, NULL);
    return vf_file_write(path, (vf_text){out->str, out->len}, error);
}

void entries_keep(const char *folder, const digest *keys, size_t count) {
    g_autoptr(GHashTable) kept = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < count; i++)
        g_hash_table_add(kept, (void *)keys[i].hex);
    vf_error ignored;
    g_autoptr(GPtrArray) names = folder_list(folder, "", &ignored);
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        if (!g_hash_table_contains(kept, names->pdata[i]))
            g_unlink(path);
    }
}
