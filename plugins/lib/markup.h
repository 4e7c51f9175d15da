/* Users' text inside XML, SVG or HTML. */
#ifndef MARKUP_H
#define MARKUP_H

#include <glib.h>
#include <vdjflow/base.h>

/* XML 1.0 cannot hold most control characters even as references, so they become spaces. */
static inline void markup_append(GString *out, vf_text text) {
    size_t plain = 0;
    while (plain < text.size && g_ascii_isprint(text.data[plain]) &&
           !strchr("&<>'\"", text.data[plain]))
        plain++;
    if (plain == text.size) {
        g_string_append_len(out, text.data, (gssize)plain);
        return;
    }
    g_autofree char *valid = g_utf8_make_valid(text.data, (gssize)text.size);
    for (char *at = valid; *at; at++)
        if (g_ascii_iscntrl(*at) && *at != '\t' && *at != '\n')
            *at = ' ';
    g_autofree char *escaped = g_markup_escape_text(valid, -1);
    g_string_append(out, escaped);
}

#endif
