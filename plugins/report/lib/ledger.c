#include "report/lib/ledger.h"

typedef struct {
    char *name;
    size_t position;
    double total;
} entry;

struct ledger {
    GPtrArray *entries;
    GHashTable *by_name;
};

ledger *ledger_new(void) {
    ledger *names = g_new(ledger, 1);
    *names = (ledger){g_ptr_array_new_with_free_func(g_free),
                      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return names;
}

void ledger_free(ledger *names) {
    g_ptr_array_unref(names->entries);
    g_hash_table_unref(names->by_name);
    g_free(names);
}

static char *string_of(vf_text text) { return g_strndup(text.size ? text.data : "", text.size); }

size_t ledger_add(ledger *names, vf_text name, double amount) {
    g_autofree char *key = string_of(name);
    entry *found = g_hash_table_lookup(names->by_name, key);
    if (!found) {
        found = g_new(entry, 1);
        *found = (entry){g_steal_pointer(&key), names->entries->len, 0};
        g_ptr_array_add(names->entries, found);
        g_hash_table_insert(names->by_name, found->name, found);
    }
    found->total += amount;
    return found->position;
}

size_t ledger_size(const ledger *names) { return names->entries->len; }

const char *ledger_name(const ledger *names, size_t position) {
    return ((const entry *)names->entries->pdata[position])->name;
}

double ledger_total(const ledger *names, size_t position) {
    return ((const entry *)names->entries->pdata[position])->total;
}

double ledger_total_of(const ledger *names, vf_text name) {
    g_autofree char *key = string_of(name);
    const entry *found = g_hash_table_lookup(names->by_name, key);
    return found ? found->total : 0;
}

static int larger_first(const void *a, const void *b) {
    const entry *left = *(const entry *const *)a, *right = *(const entry *const *)b;
    return (left->total < right->total) - (left->total > right->total);
}

ledger *ledger_largest(const ledger *names, size_t most) {
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    g_ptr_array_extend(sorted, names->entries, NULL, NULL);
    g_ptr_array_sort(sorted, larger_first);
    ledger *largest = ledger_new();
    for (size_t i = 0; i < MIN(most, sorted->len); i++) {
        const entry *one = sorted->pdata[i];
        ledger_add(largest, vf_text_of(one->name), one->total);
    }
    return largest;
}
