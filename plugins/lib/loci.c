#include "lib/loci.h"

#include <glib.h>

#include "lib/columns.h"
#include "lib/gene_names.h"
#include "lib/tally.h"

locus_columns locus_columns_of(const vf_table *reads) {
    return (locus_columns){
        {text_column(reads, "locus"), text_column(reads, "j_call"), text_column(reads, "v_call")}};
}

const char *row_locus(const locus_columns *source, size_t row) {
    for (size_t i = 0; i < G_N_ELEMENTS(source->columns); i++) {
        vf_text cell = text_cell(source->columns[i], row);
        gene_name name;
        const char *locus = cell.size >= 3 ? gene_locus(cell.data) : NULL;
        if (!locus && gene_name_next(&cell, &name))
            locus = gene_locus(name.allele);
        if (locus)
            return locus;
    }
    return NULL;
}

bool loci_agree(const char *a, const char *b) {
    return !a || !b || !*a || !*b || strcmp(a, b) == 0 ||
           (strstr("TRA TRD", a) && strstr("TRA TRD", b));
}

bool require_one_locus(const vf_table *reads, vf_error *error) {
    enum { MOST_LOCI = 8 };
    const locus_columns source = locus_columns_of(reads);
    const char *loci[MOST_LOCI] = {0};
    size_t rows[MOST_LOCI] = {0}, found = 0;
    const bool stated = source.columns[0] || source.columns[1] || source.columns[2];
    for (size_t row = 0; stated && row < vf_table_rows(reads); row++) {
        const char *locus = row_locus(&source, row);
        size_t i = 0;
        while (i < found && loci[i] != locus)
            i++;
        if (locus) {
            loci[i] = locus;
            rows[i]++;
            found = MAX(found, i + 1);
        }
    }
    if (found <= 1 || (found == 2 && loci_agree(loci[0], loci[1])))
        return true;
    g_autofree char *account = tally_describe(loci, rows, found);
    return vf_fail(error,
                   "the reads are of several loci (%s); keep one with the filter plugin's "
                   "'locus' setting",
                   account);
}
