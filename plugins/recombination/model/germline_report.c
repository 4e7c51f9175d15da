#include "recombination/model/germline_report.h"

#include "lib/columns.h"
#include "recombination/model/anchors.h"

germline_report report_start(void) {
    germline_report report = {.table = vf_table_new()};
    report.segments = vf_table_add(report.table, "segment", VF_TEXT);
    report.alleles = vf_table_add(report.table, "allele", VF_TEXT);
    report.functions = vf_table_add(report.table, "function", VF_TEXT);
    report.anchors = vf_table_add(report.table, "anchor", VF_INT);
    report.kept = vf_table_add(report.table, "kept", VF_BOOL);
    report.reasons = vf_table_add(report.table, "reason", VF_TEXT);
    return report;
}

void report_clear(germline_report *report) { vf_table_unref(report->table); }

static void add(germline_report *report, segment part, const allele *gene, bool kept,
                const char *reason) {
    vf_add_text(report->segments, (vf_text){&"VDJ?"[part], 1});
    vf_add_string(report->alleles, gene->name);
    vf_add_string(report->functions, gene->function);
    add_int_if(report->anchors, gene->anchor != NO_ANCHOR, gene->anchor);
    vf_add_bool(report->kept, kept);
    vf_add_string(report->reasons, reason);
}

void report_excluded(germline_report *report, segment part, const allele *gene,
                     const char *reason) {
    add(report, part, gene, false, reason);
}

void report_kept(germline_report *report, const model *m) {
    for (segment part = 0; part < SEGMENT_COUNT; part++)
        for (int i = 0; i < model_count(m, part) && model_allele(m, part, i)->length > 0; i++)
            add(report, part, model_allele(m, part, i), true,
                anchor_fault(model_allele(m, part, i), part));
}

void report_log(const germline_report *report, const vf_call *call, const char *source) {
    const size_t rows = vf_table_rows(report->table);
    g_autofree uint32_t *kinds = g_new(uint32_t, rows);
    const size_t count =
        vf_number_distinct((const vf_column *[]){report->kept, report->reasons}, 2, kinds);
    for (size_t kind = 0; kind < count; kind++) {
        g_autoptr(GString) names = g_string_new(NULL);
        size_t found = 0, last = 0;
        for (size_t row = 0; row < rows; row++) {
            if (kinds[row] != kind)
                continue;
            last = row;
            if (found++ < NAMES_SHOWN)
                g_string_append_printf(names, " %.*s",
                                       VF_TEXT_BRIEF(vf_get_text(report->alleles, row)));
        }
        if (!vf_is_null(report->reasons, last))
            vf_log(call, "%s: %zu %s (%.*s):%s%s", source, found,
                   vf_get_bool(report->kept, last) ? "flagged" : "left out",
                   VF_TEXT_ARGS(vf_get_text(report->reasons, last)), names->str,
                   found > NAMES_SHOWN ? " ..." : "");
    }
}
