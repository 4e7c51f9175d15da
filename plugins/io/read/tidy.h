/* Brings the values of AIRR's columns to one spelling. */
#ifndef READ_TIDY_H
#define READ_TIDY_H

#include <glib.h>
#include <vdjflow/table.h>

#include "io/read/dialects.h"

/* Sequences become upper case without gaps, calls IMGT's names, counts integers, and NA and the
 * like missing. A junction without a translation gets one. */
bool reads_tidy(vf_table *reads, const dialect *own, GString *notes, vf_error *error);

/* vf_text_is_missing(), or MiXCR's or Adaptive's words for the same. */
bool is_absent(vf_text cell);

/* These two judge a column by its first cells. */
bool holds_bases(const vf_column *sequences);
bool starts_with_cys(const vf_column *sequences);

#endif
