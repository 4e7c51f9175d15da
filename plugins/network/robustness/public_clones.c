#include "network/robustness/public_clones.h"

#include <glib.h>

/* The column that a setting names or, without it, the first of the usual ones that exists. */
static bool choose_column(const vf_call *call, const char *setting, const char *const *usual,
                          const vf_column **column, vf_error *error) {
    const vf_table *nodes = vf_input(call, "nodes");
    if (vf_has(call, setting)) {
        *column = vf_table_find(nodes, vf_string(call, setting));
        return *column || vf_fail(error, "the nodes have no column '%s'", vf_string(call, setting));
    }
    for (*column = NULL; !*column && *usual; usual++)
        *column = vf_table_find(nodes, *usual);
    return true;
}

bool *public_clones(const vf_call *call, vf_error *error) {
    const vf_table *nodes = vf_input(call, "nodes");
    const vf_column *clone = NULL, *cohort = NULL, *subject = NULL;
    if (!choose_column(call, "column", (const char *const[]){"junction_aa", "junction", NULL},
                       &clone, error) ||
        !choose_column(call, "cohort", (const char *const[]){"cohort", NULL}, &cohort, error) ||
        !choose_column(call, "subject", (const char *const[]){"subject_id", "sample_id", NULL},
                       &subject, error))
        return NULL;
    const size_t rows = vf_table_rows(nodes);
    bool *shared = g_new0(bool, rows + 1);
    if (!clone || !subject)
        return shared;
    /* Subsamples share clones only with those of the same size and replicate. */
    const vf_column *scope[] = {clone, cohort, vf_table_find(nodes, "size"),
                                vf_table_find(nodes, "replicate")};
    size_t used = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(scope); i++)
        if (scope[i])
            scope[used++] = scope[i];
    g_autofree uint32_t *clones = g_new(uint32_t, rows + 1);
    g_autofree uint32_t *subjects = g_new(uint32_t, rows + 1);
    const size_t count = vf_number_distinct(scope, used, clones);
    vf_number_distinct(&subject, 1, subjects);
    g_autofree uint32_t *owners =
        g_new0(uint32_t, count + 1); /* a subject plus one, or UINT32_MAX for several */
    for (size_t row = 0; row < rows; row++)
        owners[clones[row]] = owners[clones[row]] == 0 || owners[clones[row]] == subjects[row] + 1
                                  ? subjects[row] + 1
                                  : UINT32_MAX;
    for (size_t row = 0; row < rows; row++)
        shared[row] = owners[clones[row]] == UINT32_MAX;
    return shared;
}
