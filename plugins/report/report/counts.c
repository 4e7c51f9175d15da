/* What became of the reads at each step. */
#include "report/report/figures.h"

/* How the outcomes start that mean a row went on. All others are reasons why it did not. */
static const char *const USED[] = {"used", "kept",     "available",       "nodes",
                                   "ok",   "no call:", "unknown allele:", "below 1e-308"};

static const char *const COLUMNS[] = {"step",  "Step",       "sample",  "Sample",
                                      "rows",  "Rows in",    "used",    "Used",
                                      "share", "Share used", "reasons", "Rejected or merged",
                                      NULL};

static bool is_used(const char *outcome) {
    for (size_t i = 0; i < G_N_ELEMENTS(USED); i++)
        if (g_str_has_prefix(outcome, USED[i]))
            return true;
    return false;
}

/* One row that sums a `counts` table. */
static vf_table *account_of(const vf_table *counts, const char *column, const char *name) {
    g_autoptr(ledger) outcomes = ledger_new();
    for (size_t row = 0; row < vf_table_rows(counts); row++)
        ledger_add(outcomes, text_at(counts, "outcome", row), number_at(counts, "rows", row));
    g_autoptr(ledger) sorted = ledger_largest(outcomes, SIZE_MAX);
    g_autoptr(GString) reasons = g_string_new(NULL);
    double rows = 0, used = 0;
    for (size_t i = 0; i < ledger_size(sorted); i++) {
        rows += ledger_total(sorted, i);
        if (is_used(ledger_name(sorted, i)))
            used += ledger_total(sorted, i);
        else
            g_string_append_printf(reasons, "%s%s: %s", reasons->len > 0 ? "; " : "",
                                   ledger_name(sorted, i),
                                   number_text(ledger_total(sorted, i)).text);
    }
    vf_table *account = vf_table_new();
    vf_add_string(vf_table_add(account, column, VF_TEXT), name);
    row_add_floats(account, (const char *const[]){"rows", "used", NULL},
                   (const double[]){rows, used});
    vf_add_string(vf_table_add(account, "share", VF_TEXT),
                  percent_text(floor(1000 * used / rows) / 1000).text);
    vf_add_string(vf_table_add(account, "reasons", VF_TEXT),
                  reasons->len > 0 ? reasons->str : "none");
    return account;
}

static vf_table *joined(const GPtrArray *rows) {
    return vf_table_concat((const vf_table *const *)rows->pdata, rows->len);
}

/* Adds a row for each sample that lost reads at this step. */
static void add_samples(GPtrArray *accounts, const source *from) {
    g_autoptr(GPtrArray) samples = split_by(from->table, "sample_id");
    for (guint i = 0; samples->len > 1 && i < samples->len; i++) {
        g_autofree char *name = cell_text(samples->pdata[i], "sample_id", 0);
        vf_auto(vf_table) account = account_of(samples->pdata[i], "sample", name);
        vf_add_string(vf_table_add(account, "step", VF_TEXT), from->step);
        if (number_at(account, "used", 0) < number_at(account, "rows", 0))
            g_ptr_array_add(accounts, g_steal_pointer(&account));
    }
}

/* A saved table's step is not of this run, and comes last. */
static size_t place_in_run(const vf_table *run, const source *from) {
    size_t place = 0;
    while (place < vf_table_rows(run) &&
           !vf_text_equal(text_at(run, "step", place), vf_text_of(from->step)))
        place++;
    return place;
}

void report_counts(page *out, const vf_table *run) {
    g_autoptr(GPtrArray) steps = table_list_new();
    g_autoptr(GPtrArray) samples = table_list_new();
    for (size_t place = 0; place <= vf_table_rows(run); place++) {
        for (size_t i = 0; page_source(out, i); i++) {
            const source *from = page_source(out, i);
            if (g_str_equal(from->kind, "counts") && place_in_run(run, from) == place) {
                g_ptr_array_add(steps, account_of(from->table, "step", from->step));
                add_samples(samples, from);
            }
        }
    }
    vf_auto(vf_table) by_step = joined(steps);
    vf_auto(vf_table) by_sample = joined(samples);
    page_table(out, NULL, "All samples together", by_step, COLUMNS);
    page_table(out, NULL, "Each sample, at the steps where it lost reads", by_sample, COLUMNS);
}
