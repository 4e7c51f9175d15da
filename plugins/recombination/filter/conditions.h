/* Conditions on a column, such as "c_call=IGHM|IGHD" or "umi_count>=2". */
#ifndef FILTER_CONDITIONS_H
#define FILTER_CONDITIONS_H

#include <vdjflow/table.h>

typedef enum { IS, IS_NOT, HOLDS, AT_MOST, AT_LEAST, BELOW, ABOVE } comparison;

typedef struct {
    vf_text column, values; /* within the text that was parsed */
    comparison how;
    double number;
} condition;

bool condition_parse(const char *text, condition *parsed, vf_error *error);

/* Clears passes[row] where the condition fails, which it does on a missing number. */
bool condition_apply(const condition *test, const vf_table *table, bool *passes, vf_error *error);

#endif
