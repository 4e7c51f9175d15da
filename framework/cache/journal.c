#include "cache/journal.h"

#include <pthread.h>

#include "cache/digest.h"
#include "files/files.h"
#include "parallel/ranks.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static GString *entries; /* each ends in NUL */

void journal_start(void) { entries = g_string_new(NULL); }

void journal_note(const char *path) {
    if (!entries || strcmp(path, "-") == 0)
        return;
    g_autofree char *absolute = absolute_path(path);
    const digest content = digest_path(path);
    pthread_mutex_lock(&lock);
    g_string_append_printf(entries, "%s %s", content.hex, absolute);
    g_string_append_c(entries, '\0');
    pthread_mutex_unlock(&lock);
}

bool journal_is_empty(void) {
    pthread_mutex_lock(&lock);
    const bool empty = !entries || entries->len == 0;
    pthread_mutex_unlock(&lock);
    return empty;
}

GPtrArray *journal_finish(void) {
    g_autoptr(GBytes) own = g_string_free_to_bytes(g_steal_pointer(&entries));
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t rank = 0; rank < ranks_count(); rank++) {
        g_autoptr(GBytes) bytes = ranks_broadcast(own, rank);
        size_t size = 0;
        const char *text = g_bytes_get_data(bytes, &size);
        for (size_t at = 0; at < size; at += strlen(text + at) + 1) {
            if (g_hash_table_contains(seen, text + at))
                continue;
            g_ptr_array_add(lines, g_strdup(text + at));
            g_hash_table_add(seen, lines->pdata[lines->len - 1]);
        }
    }
    strings_sort(lines);
    return lines;
}
