#include "recombination/restrict_alleles/genotype.h"

#include "lib/columns.h"
#include "lib/gene_names.h"
#include "recombination/lib/genes.h"

vf_table *genotype_read(const char *path, vf_error *error) {
    static const char *const names[] = {
        "allele", "alleles", "genotyped_alleles", "gene", "sample_id", "kept", NULL};
    vf_auto(vf_file) file = vf_file_read(path, error);
    vf_auto(vf_table) table = file ? vf_file_table(file, names, error) : NULL;
    for (size_t i = 1; table && i <= 2; i++)
        if (vf_table_find(table, names[i]))
            vf_table_set(table, "allele", VF_DATA, vf_column_ref(vf_table_find(table, names[i])));
    if (table && !vf_table_find(table, "allele")) {
        vf_error_set(error, "%s:1: a genotype needs an allele column", path);
        return NULL;
    }
    return g_steal_pointer(&table);
}

static void mark_name(const gene_lookup *names, const char *name, int count, bool *listed,
                      bool *found) {
    bool chosen[MAX_ALLELES];
    if (!gene_lookup_has(names, name))
        return;
    gene_lookup_find(names, vf_text_of(name), chosen);
    for (int i = 0; i < count; i++)
        listed[i] |= chosen[i];
    *found = true;
}

bool genotype_mark(const vf_table *rows, const model *m, bool listed[SIDE_COUNT][MAX_ALLELES],
                   vf_error *error) {
    g_autoptr(gene_lookup) v_names = gene_lookup_new(m, SEGMENT_V);
    g_autoptr(gene_lookup) j_names = gene_lookup_new(m, SEGMENT_J);
    g_autoptr(GString) missing = g_string_new(NULL);
    for (size_t row = 0; row < vf_table_rows(rows); row++) {
        vf_text cell = text_cell(text_column(rows, "allele"), row);
        bool kept = true;
        vf_text_to_bool(text_cell(text_column(rows, "kept"), row), &kept);
        for (gene_name name; kept && gene_name_next(&cell, &name);) {
            const vf_text gene =
                text_cell(strchr(name.allele, '*') ? NULL : text_column(rows, "gene"), row);
            g_autofree char *full =
                g_strdup_printf("%.*s%s%s%s", VF_TEXT_BRIEF(gene), gene.size > 0 ? "*" : "",
                                strlen(name.allele) == 1 ? "0" : "", name.allele);
            bool found = gene_segment(full) == 'D';
            char place[1024];
            mark_name(v_names, full, model_count(m, SEGMENT_V), listed[SIDE_V], &found);
            mark_name(j_names, full, model_count(m, SEGMENT_J), listed[SIDE_J], &found);
            if (!found)
                g_string_append_printf(missing, "\n%s: %s",
                                       vf_table_locate(rows, row, place, sizeof place), full);
        }
    }
    return missing->len == 0 ||
           vf_fail(error,
                   "the model lacks these alleles; add them to its germline FASTA, "
                   "or take them out of the genotype:%s",
                   missing->str);
}
