#include "harness.h"

#include <unistd.h>
#include <vdjflow/call.h>

#include "files/files.h"
#include "io/read/formats.h"
#include "lib/loci.h"

/* The targets run without a host, so they supply its log. */
void vf_log(const vf_call *call, const char *format, ...) {
    (void)call;
    va_list arguments;
    va_start(arguments, format);
    g_free(g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void next_file(vf_text *input, const char *path) {
    vf_text content;
    unlink(path);
    if (vf_text_split(input, '\f', &content))
        g_assert_true(g_file_set_contents_full(path, content.data, (gssize)content.size,
                                               G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

void check_refusal(const vf_error *error) { g_assert_true(error->message[0] != '\0'); }

void check_table(vf_table *table) {
    for (size_t i = 0; i < vf_table_width(table); i++)
        g_assert_cmpuint(vf_column_rows(vf_table_column(table, i)), ==, vf_table_rows(table));
    FILE *sink = fopen("/dev/null", "w");
    g_assert_nonnull(sink);
    tsv_write(sink, table, (const vf_table *const[]){table}, 1);
    fclose(sink);
    vf_table_unref(table);
}

void check_reads(const char *path, const char *const *columns) {
    vf_error error = {""};
    g_autoptr(GString) notes = g_string_new(NULL);
    vf_table *reads = reads_parse(path, columns, notes, &error);
    if (!reads || !require_one_locus(reads, &error))
        check_refusal(&error);
    if (reads)
        check_table(reads);
}
