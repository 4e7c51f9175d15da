/* The page under construction. Every string given to it is plain text, which it escapes. */
#ifndef REPORT_PAGE_H
#define REPORT_PAGE_H

#include "report/lib/chart.h"
#include "report/report/rows.h"

/* A table given to the report. It has at least one row. */
typedef struct {
    char *step, *kind;
    const vf_table *table;
} source;

typedef struct page page;

page *page_new(void);
void page_free(page *out);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(page, page_free)

void page_add_source(page *out, vf_text step, vf_text kind, const vf_table *table);
/* NULL past the last. */
const source *page_source(const page *out, size_t index);
/* The first source of a kind, from this step or with NULL from any. NULL when there is none. */
const source *page_find(const page *out, const char *kind, const char *step);

/* A sentence at the top of the page. */
void page_finding(page *out, const source *from, const char *format, ...) VF_PRINTF(3, 4);

/* The heading appears only if something follows it. */
void page_section(page *out, const char *heading);

/* Takes over `svg`, which may be NULL for no figure. `name` is that of its file, and so never a
 * user's text. `from` may be NULL. */
void page_figure(page *out, const source *from, const char *name, char *svg, const char *caption);
void page_chart(page *out, const source *from, const char *name, chart *plot, const char *caption);

/* The first rows of a table. `columns` has pairs of name and heading, and ends with NULL. Columns
 * that the table lacks are left out. */
void page_table(page *out, const source *from, const char *title, const vf_table *table,
                const char *const *columns);

/* Rows of name and content: the page, and then each figure. */
vf_table *page_files(const page *out);

#endif
