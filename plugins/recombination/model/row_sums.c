#include "recombination/model/row_sums.h"

#include <math.h>

#include "recombination/model/germline_report.h"
#include "recombination/model/igor.h"

static const double SUM_TOLERANCE = 1e-3;

typedef struct {
    size_t count;
    size_t first[NAMES_SHOWN];
} row_list;

static void add_row(row_list *rows, size_t row) {
    if (rows->count < NAMES_SHOWN)
        rows->first[rows->count] = row;
    rows->count++;
}

static void log_rows(const vf_call *call, const char *path, const model *m, event which,
                     const row_list *rows, const char *fault) {
    if (rows->count == 0)
        return;
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < MIN(rows->count, NAMES_SHOWN); i++) {
        g_autofree char *name = model_row_name(m, which, rows->first[i]);
        if (*name)
            g_string_append_printf(names, "%s%s", i == 0 ? ": " : ", ", g_strchomp(name));
    }
    vf_log(call, "%s: %s has %zu %s %s%s%s", path, igor_event_of(which, model_has_d(m))->nickname,
           rows->count, rows->count == 1 ? "row" : "rows", fault, names->str,
           rows->count > NAMES_SHOWN ? " ..." : "");
}

/* IGoR writes six digits and normalises each row as it loads; OLGA only the chains' rows. */
static row_list normalise_event(model *m, event which, bool exact) {
    const size_t width = (size_t)m->shapes[which].width;
    row_list off = {0};
    for (size_t row = 0; row < m->shapes[which].rows; row++) {
        double *p = model_row(m, which, row);
        const double sum = row_sum(p, width);
        const bool wrong = sum > 0 && fabs(sum - 1) > SUM_TOLERANCE;
        if (wrong)
            add_row(&off, row);
        if (wrong || (!exact && (m->rules == RULES_IGOR || which >= EVENT_VD_CHAIN)))
            row_normalise(p, width);
    }
    return off;
}

static row_list find_dead_ends(const model *m, event which) {
    g_autofree double *weights = model_row_weights(m, which);
    row_list empty = {0};
    for (size_t row = 0; row < m->shapes[which].rows; row++)
        if (weights[row] > 0 &&
            row_sum(model_row(m, which, row), (size_t)m->shapes[which].width) == 0)
            add_row(&empty, row);
    return empty;
}

void rows_normalise(const vf_call *call, const char *path, model *m, bool exact) {
    for (event which = 0; which < EVENT_COUNT; which++) {
        if (!igor_event_of(which, model_has_d(m)))
            continue;
        const row_list off = normalise_event(m, which, exact);
        const row_list empty = find_dead_ends(m, which);
        log_rows(call, path, m, which, &off, "that did not sum to 1, now rescaled");
        log_rows(call, path, m, which, &empty, "of zeros in use, where every read scores 0");
    }
}
