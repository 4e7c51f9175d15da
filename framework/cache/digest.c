#include "cache/digest.h"

#include <pthread.h>
#include <sys/stat.h>
#include <xxhash.h>

#include "files/files.h"
#include "tables/column.h"

enum { FOLDER_DEPTH = 3, BLOCK_WORDS = 1024 };

digest digest_bytes(const void *data, size_t size) {
    const XXH128_hash_t hash = XXH3_128bits(data, size);
    digest result;
    g_snprintf(result.hex, sizeof result.hex, "%016llx%016llx", (unsigned long long)hash.high64,
               (unsigned long long)hash.low64);
    return result;
}

static uint64_t hash_cell(const vf_column *column, size_t row) {
    const vf_column *plain = column_resolve(column, &row);
    uint64_t hash = 0x9E3779B97F4A7C15U;
    if (!column_present(plain, row))
        return hash;
    switch (plain->type) {
    case VF_BOOL:
        return plain->bools[row];
    case VF_INT:
    case VF_FLOAT:
        memcpy(&hash, plain->bytes + row * sizeof hash, sizeof hash);
        return hash;
    case VF_TEXT:
        return XXH3_64bits(plain->texts[row].data, plain->texts[row].size);
    default:
        for (size_t i = row > 0 ? plain->list_ends[row - 1] : 0; i < plain->list_ends[row]; i++) {
            hash = (hash ^ hash_cell(plain->items, i)) * 0xD6E8FEB86659FD93U + 1;
            hash ^= hash >> 32;
        }
        return hash + 1;
    }
}

/* Hashes runs of equal cells, so that a constant column costs one cell. */
static uint64_t hash_column(const vf_column *column) {
    const size_t rows = column_is_constant(column) ? MIN(column->rows, 1) : column->rows;
    uint64_t block[BLOCK_WORDS], hash = column->rows;
    size_t used = 0;
    for (size_t row = 0; row < rows; row++) {
        const uint64_t cell = hash_cell(column, row);
        if (used > 0 && block[used - 1] == cell)
            continue;
        if (used == BLOCK_WORDS) {
            hash = XXH3_64bits_withSeed(block, sizeof block, hash);
            used = 0;
        }
        block[used++] = row;
        block[used++] = cell;
    }
    return XXH3_64bits_withSeed(block, used * sizeof *block, hash);
}

digest digest_table(const vf_table *table) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < vf_table_width(table); i++) {
        const vf_column *column = vf_table_column(table, i);
        g_string_append_printf(text, "%s\t%d %d %" G_GUINT64_FORMAT "\n", vf_table_name(table, i),
                               (int)vf_table_role(table, i), (int)column->type,
                               hash_column(column));
    }
    return digest_string(text);
}

char *file_stamp(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return g_strdup("");
    return g_strdup_printf("%lld %lld.%09ld", (long long)status.st_size,
                           (long long)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

static void list_stamps(const char *folder, int depth, GString *text) {
    vf_error ignored;
    g_autoptr(GPtrArray) names = depth > 0 ? folder_list(folder, "", &ignored) : NULL;
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        g_autofree char *stamp = file_stamp(path);
        g_string_append_printf(text, "%s %s\n", (const char *)names->pdata[i], stamp);
        list_stamps(path, depth - 1, text);
    }
}

/* Several parts of a run ask about one file, so its digest is kept for as long as it is unchanged.
 */
static digest digest_file(const char *path, const struct stat *status) {
    static GHashTable *known;
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    g_autofree char *key =
        g_strdup_printf("%llu %llu %lld %lld.%ld", (unsigned long long)status->st_dev,
                        (unsigned long long)status->st_ino, (long long)status->st_size,
                        (long long)status->st_ctim.tv_sec, status->st_ctim.tv_nsec);
    pthread_mutex_lock(&lock);
    known = known ? known : g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    const digest *earlier = g_hash_table_lookup(known, key);
    digest content = earlier ? *earlier : (digest){""};
    pthread_mutex_unlock(&lock);
    g_autoptr(GMappedFile) file = earlier ? NULL : g_mapped_file_new(path, FALSE, NULL);
    if (!file)
        return content;
    content = digest_bytes(g_mapped_file_get_contents(file), g_mapped_file_get_length(file));
    pthread_mutex_lock(&lock);
    g_hash_table_insert(known, g_steal_pointer(&key), g_memdup2(&content, sizeof content));
    pthread_mutex_unlock(&lock);
    return content;
}

digest digest_path(const char *path) {
    if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
        g_autoptr(GString) text = g_string_new(NULL);
        list_stamps(path, FOLDER_DEPTH, text);
        return digest_string(text);
    }
    struct stat status;
    const bool regular =
        strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode);
    return regular ? digest_file(path, &status) : (digest){""};
}
