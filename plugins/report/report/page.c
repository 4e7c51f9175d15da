#include "report/report/page.h"

#include "lib/markup.h"

/* Longer tables start folded. */
enum { MOST_OPEN_ROWS = 12, MOST_ROWS = 200 };

static const char HEAD[] =
    "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'>\n"
    "<meta name='viewport' content='width=device-width,initial-scale=1'>\n"
    "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; "
    "style-src 'unsafe-inline'\">\n<title>vdjflow report</title>\n<style>\n"
    "body{font:16px/1.45 Helvetica,Arial,sans-serif;color:#222;background:#fff;"
    "max-width:1030px;margin:24px auto;padding:0 16px}\n"
    "h2{width:100%;margin:24px 0 0;border-bottom:1px solid #ccc}\n"
    "main{display:flex;flex-wrap:wrap;gap:18px 24px}\n"
    "li{margin:4px 0;overflow-wrap:anywhere}\n"
    "figure{margin:0;max-width:100%;break-inside:avoid}\n"
    "svg{max-width:100%;height:auto;display:block}\n"
    "figcaption{width:0;min-width:100%;font-size:13px;color:#444;overflow-wrap:anywhere}\n"
    "small{color:#666;font-size:13px;font-weight:normal}\n"
    "details{width:100%;overflow-x:auto;font-size:14px}summary{font-weight:bold;cursor:pointer}\n"
    "table{border-collapse:collapse;margin-top:4px}\n"
    "th,td{padding:3px 10px;text-align:left;border-bottom:1px solid #e4e4e4}\n"
    ".number{text-align:right}\n"
    "</style></head><body>\n<h1>vdjflow report</h1>\n";

struct page {
    GArray *sources;
    GString *findings, *body;
    const char *heading, *written_heading;
    ledger *names; /* how often each figure has been drawn */
    GPtrArray *file_names, *figures;
};

static void source_clear(void *data) {
    const source *one = data;
    g_free(one->step);
    g_free(one->kind);
}

page *page_new(void) {
    page *out = g_new(page, 1);
    *out = (page){.sources = g_array_new(FALSE, FALSE, sizeof(source)),
                  .findings = g_string_new(NULL),
                  .body = g_string_new(NULL),
                  .names = ledger_new(),
                  .file_names = g_ptr_array_new_with_free_func(g_free),
                  .figures = g_ptr_array_new_with_free_func(g_free)};
    g_array_set_clear_func(out->sources, source_clear);
    return out;
}

void page_free(page *out) {
    g_array_unref(out->sources);
    g_string_free(out->findings, TRUE);
    g_string_free(out->body, TRUE);
    ledger_free(out->names);
    g_ptr_array_unref(out->file_names);
    g_ptr_array_unref(out->figures);
    g_free(out);
}

void page_add_source(page *out, vf_text step, vf_text kind, const vf_table *table) {
    const source added = {g_strdup_printf("%.*s", VF_TEXT_ARGS(step)),
                          g_strdup_printf("%.*s", VF_TEXT_ARGS(kind)), table};
    g_array_append_val(out->sources, added);
}

const source *page_source(const page *out, size_t index) {
    return index < out->sources->len ? &g_array_index(out->sources, source, index) : NULL;
}

const source *page_find(const page *out, const char *kind, const char *step) {
    for (size_t i = 0; page_source(out, i); i++) {
        const source *one = page_source(out, i);
        if (g_str_equal(one->kind, kind) && (!step || g_str_equal(one->step, step)))
            return one;
    }
    return NULL;
}

static void add_credited(GString *html, const char *text, const source *from) {
    markup_append(html, vf_text_of(text));
    if (!from || !*from->step)
        return;
    g_string_append(html, " <small>[");
    markup_append(html, vf_text_of(from->step));
    g_string_append(html, "]</small>");
}

void page_finding(page *out, const source *from, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *sentence = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_string_append(out->findings, "<li>");
    add_credited(out->findings, sentence, from);
    g_string_append(out->findings, "</li>\n");
}

void page_section(page *out, const char *heading) { out->heading = heading; }

static GString *body_in_section(page *out) {
    if (g_strcmp0(out->heading, out->written_heading) != 0) {
        g_string_append(out->body, "<h2>");
        markup_append(out->body, vf_text_of(out->heading));
        g_string_append(out->body, "</h2>\n");
    }
    out->written_heading = out->heading;
    return out->body;
}

void page_figure(page *out, const source *from, const char *name, char *svg, const char *caption) {
    if (!svg)
        return;
    const double number = ledger_total(out->names, ledger_add(out->names, vf_text_of(name), 1));
    g_autofree char *id = number > 1 ? g_strdup_printf("%s_%.0f", name, number) : g_strdup(name);
    g_ptr_array_add(out->file_names, g_strdup_printf("figures/%s.svg", id));
    g_ptr_array_add(out->figures, svg);
    GString *html = body_in_section(out);
    g_string_append_printf(html, "<figure id='%s'>%s<figcaption>", id, svg);
    add_credited(html, caption, from);
    g_string_append(html, "</figcaption></figure>\n");
}

void page_chart(page *out, const source *from, const char *name, chart *plot, const char *caption) {
    bool merged = false;
    char *svg = chart_svg(plot, &merged);
    g_autofree char *explained =
        g_strconcat(caption, merged ? " Medians, with the 5th to 95th percentile." : "", NULL);
    page_figure(out, from, name, svg, explained);
}

/* Row SIZE_MAX is the headings. */
static void add_row(GString *html, const vf_table *table, const char *const *columns, size_t row) {
    const char *tag = row == SIZE_MAX ? "th" : "td";
    g_string_append(html, "<tr>");
    for (; *columns; columns += 2) {
        if (!vf_table_find(table, *columns))
            continue;
        g_autofree char *text =
            row == SIZE_MAX ? g_strdup(columns[1]) : cell_text(table, *columns, row);
        g_string_append_printf(html, "<%s%s>", tag,
                               number_column(table, *columns) ? " class='number'" : "");
        markup_append(html, vf_text_of(text));
        g_string_append_printf(html, "</%s>", tag);
    }
    g_string_append(html, "</tr>\n");
}

void page_table(page *out, const source *from, const char *title, const vf_table *table,
                const char *const *columns) {
    const size_t rows = vf_table_rows(table);
    if (rows == 0)
        return;
    GString *html = body_in_section(out);
    g_string_append_printf(html, "<details%s><summary>", rows <= MOST_OPEN_ROWS ? " open" : "");
    add_credited(html, title, from);
    if (rows > MOST_ROWS)
        g_string_append_printf(html, " <small>the first %d of %s rows</small>", MOST_ROWS,
                               number_text((double)rows).text);
    g_string_append(html, "</summary><table>\n");
    add_row(html, table, columns, SIZE_MAX);
    for (size_t row = 0; row < MIN(rows, MOST_ROWS); row++)
        add_row(html, table, columns, row);
    g_string_append(html, "</table></details>\n");
}

vf_table *page_files(const page *out) {
    g_autofree char *html = g_strconcat(
        HEAD, "<h2>Findings</h2>\n<ul id='findings'>\n",
        out->findings->len > 0 ? out->findings->str
                               : "<li>These tables hold no test or summary to state.</li>\n",
        "</ul>\n<small>A name in brackets is the step whose tables hold the "
        "numbers.</small>\n<main>\n",
        out->body->str, "</main></body></html>\n", NULL);
    vf_table *files = vf_table_new();
    vf_column *names = vf_table_add(files, "name", VF_TEXT);
    vf_column *contents = vf_table_add(files, "content", VF_TEXT);
    vf_add_string(names, "html");
    vf_add_string(contents, html);
    for (guint i = 0; i < out->figures->len; i++) {
        vf_add_string(names, out->file_names->pdata[i]);
        vf_add_string(contents, out->figures->pdata[i]);
    }
    return files;
}
