#include "io/read/chains.h"

#include "io/read/dialects.h"

void chains_add_names(GPtrArray *names, size_t count) {
    for (const char *const *suffix = CHAIN_SUFFIXES; *suffix; suffix++)
        for (size_t i = 0; i < count; i++)
            g_ptr_array_add(names, g_strconcat(AIRR_NAMES[i], *suffix, NULL));
}

static const char *suffix_of(const char *name) {
    g_autofree char *plain = g_strdelimit(g_ascii_strdown(name, -1), " ", '_');
    const char *const *suffix = CHAIN_SUFFIXES;
    while (*suffix && !g_str_has_suffix(plain + (*plain != '\0'), *suffix))
        suffix++;
    return *suffix;
}

static bool has_chain(const vf_table *pairs, const char *suffix) {
    for (field which = 0; which <= FIELD_JUNCTION_AA; which++) {
        g_autofree char *name = g_strconcat(AIRR_NAMES[which], suffix, NULL);
        if (vf_table_find(pairs, name))
            return true;
    }
    return false;
}

/* A column that ends like a chain which the table lacks, or whose stem is taken, keeps its name. */
static vf_table *one_chain(const vf_table *pairs, const char *suffix) {
    vf_table *chain = vf_table_new();
    for (size_t i = 0; i < vf_table_width(pairs); i++) {
        const char *name = vf_table_name(pairs, i), *own = suffix_of(name);
        g_autofree char *stem = g_strndup(name, strlen(name) - (own ? strlen(own) : 0));
        const bool shared = !own || !has_chain(pairs, own) || vf_table_find(pairs, stem);
        if (shared || own == suffix)
            vf_table_set(chain, shared ? name : stem, VF_DATA,
                         vf_column_ref(vf_table_column(pairs, i)));
    }
    if (!vf_table_find(chain, "cell_id")) {
        vf_auto(vf_column) numbers = vf_column_new(VF_INT);
        for (size_t row = 0; row < vf_table_rows(pairs); row++)
            vf_add_int(numbers, (int64_t)row + 1);
        size_t unused = 0;
        vf_table_set(chain, "cell_id", VF_DATA, vf_column_cast(numbers, VF_TEXT, &unused));
    }
    return chain;
}

vf_table *chains_unstack(const vf_table *pairs) {
    g_autoptr(GPtrArray) chains = g_ptr_array_new_with_free_func((GDestroyNotify)vf_table_unref);
    for (const char *const *suffix = CHAIN_SUFFIXES; *suffix; suffix++)
        if (has_chain(pairs, *suffix))
            g_ptr_array_add(chains, one_chain(pairs, *suffix));
    return chains->len > 0 ? vf_table_concat((const vf_table *const *)chains->pdata, chains->len)
                           : NULL;
}
