/* The `germline` table: a row for each allele that was read, kept or not. */
#ifndef MODEL_GERMLINE_REPORT_H
#define MODEL_GERMLINE_REPORT_H

#include <vdjflow/call.h>

#include "recombination/lib/model.h"

/* How many names a line of the log lists. */
enum { NAMES_SHOWN = 4 };

typedef struct {
    vf_table *table;
    vf_column *segments, *alleles, *functions, *anchors, *kept, *reasons;
} germline_report;

germline_report report_start(void);
void report_clear(germline_report *report);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(germline_report, report_clear)

void report_excluded(germline_report *report, segment part, const allele *gene, const char *reason);
/* Adds the model's alleles, each with any fault of its anchor. */
void report_kept(germline_report *report, const model *m);

/* A line for each reason, with its count and the first few alleles. */
void report_log(const germline_report *report, const vf_call *call, const char *source);

#endif
