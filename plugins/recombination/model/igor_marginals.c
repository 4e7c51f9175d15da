/* Reads model_marginals.txt by its labels. A table may be conditioned on fewer events than ours,
 * and then a row of the file fills several of the model's. */
#include "recombination/model/igor.h"

enum { ANY = -1 };

typedef struct {
    const igor_layout *layout;
    model *m;
    event current;
    int given[EVENT_COUNT]; /* the column of each parent in the last # line, or ANY */
    bool *filled[EVENT_COUNT];
    double *row;
} marginals_reader;

static void reader_clear(marginals_reader *in) {
    for (event which = 0; which < EVENT_COUNT; which++)
        g_free(in->filled[which]);
    g_free(in->row);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(marginals_reader, reader_clear)

static event find_event(const igor_layout *layout, vf_text nickname) {
    event which = 0;
    while (which < EVENT_COUNT &&
           !(layout->nicknames[which] && vf_text_is(nickname, layout->nicknames[which])))
        which++;
    return which;
}

static bool is_parent(event which, event parent) {
    for (const event *known = event_parents(which); *known != EVENT_COUNT; known++)
        if (*known == parent)
            return true;
    return false;
}

/* "[v_choice,3],[j_choice,0]", or nothing. */
static bool read_condition(marginals_reader *in, vf_text rest, vf_error *error) {
    for (event which = 0; which < EVENT_COUNT; which++)
        in->given[which] = ANY;
    for (vf_text skipped, name, index; vf_text_split(&rest, '[', &skipped) &&
                                       vf_text_split(&rest, ',', &name) &&
                                       vf_text_split(&rest, ']', &index);) {
        const event parent = find_event(in->layout, name);
        int64_t value = 0;
        if (!is_parent(in->current, parent))
            return vf_fail(error, "%s cannot be conditioned on '%.*s'",
                           in->layout->nicknames[in->current], VF_TEXT_BRIEF(name));
        if (!vf_text_to_int(index, &value) || value < 0 ||
            value >= in->layout->columns[parent]->len)
            return vf_fail(error, "%.*s has no index '%.*s'", VF_TEXT_ARGS(name),
                           VF_TEXT_BRIEF(index));
        in->given[parent] = g_array_index(in->layout->columns[parent], int, value);
    }
    return true;
}

static void fill_rows(marginals_reader *in, const event *parents, size_t row, size_t size) {
    if (*parents == EVENT_COUNT) {
        memcpy(model_row(in->m, in->current, row), in->row, size * sizeof *in->row);
        in->filled[in->current][row] = true;
        return;
    }
    const int width = in->m->shapes[*parents].width;
    const int given = in->given[*parents];
    for (int i = MAX(given, 0); i < (given == ANY ? width : given + 1); i++)
        fill_rows(in, parents + 1, row * (size_t)width + (size_t)i, size);
}

static bool read_row(marginals_reader *in, vf_text rest, vf_error *error) {
    const GArray *columns = in->layout->columns[in->current];
    const bool chain = in->current >= EVENT_VD_CHAIN;
    const size_t wanted = chain ? 16 : columns->len;
    const size_t size = chain ? 16 : (size_t)in->m->shapes[in->current].width;
    memset(in->row, 0, size * sizeof *in->row);
    size_t count = 0;
    for (vf_text field; vf_text_split(&rest, ',', &field); count++) {
        double p = 0;
        if (!vf_text_to_float(field, &p) || p < 0 || p > 1.001)
            return vf_fail(error, "'%.*s' is not a probability", VF_TEXT_BRIEF(field));
        if (count < wanted)
            in->row[chain ? (int)count : g_array_index(columns, int, count)] = p;
    }
    if (count != wanted)
        return vf_fail(error, "the row has %zu numbers, but %s has %zu values", count,
                       in->layout->nicknames[in->current], wanted);
    fill_rows(in, event_parents(in->current), 0, size);
    return true;
}

static bool read_line(marginals_reader *in, vf_text line, vf_error *error) {
    const vf_text rest = {line.data + 1, line.size - 1};
    if (line.data[0] == '@') {
        in->current = find_event(in->layout, rest);
        return in->current == EVENT_COUNT
                   ? vf_fail(error, "the parameter file has no event '%.*s'", VF_TEXT_BRIEF(rest))
                   : read_condition(in, (vf_text){0}, error);
    }
    if (in->current == EVENT_COUNT || !strchr("$#%", line.data[0]))
        return vf_fail(error, "'%.*s' does not belong in an IGoR marginals file",
                       VF_TEXT_BRIEF(line));
    return line.data[0] == '$' ||
           (line.data[0] == '#' ? read_condition(in, rest, error) : read_row(in, rest, error));
}

static bool check_complete(const marginals_reader *in, vf_error *error) {
    for (event which = 0; which < EVENT_COUNT; which++) {
        const GArray *columns = in->layout->columns[which];
        size_t wanted = 1, found = 0;
        for (const event *parent = event_parents(which); columns && *parent != EVENT_COUNT;
             parent++)
            wanted *= in->layout->columns[*parent]->len;
        for (size_t row = 0; row < in->m->shapes[which].rows; row++)
            found += in->filled[which][row];
        if (columns && found < wanted)
            return vf_fail(error, "the file ends with %zu of the %zu rows of %s", found, wanted,
                           in->layout->nicknames[which]);
    }
    return true;
}

bool igor_read_marginals(const vf_file *file, const igor_layout *layout, model *m,
                         vf_error *error) {
    g_auto(marginals_reader) in = {layout, m, EVENT_COUNT, .row = g_new(double, MAX_ALLELES)};
    for (event which = 0; which < EVENT_COUNT; which++) {
        const event_shape *shape = &m->shapes[which];
        in.filled[which] = g_new0(bool, shape->rows);
        /* The events that a VJ model lacks are certain, or uniform. */
        for (size_t i = 0; !layout->columns[which] && i < shape->rows * (size_t)shape->width; i++)
            model_row(m, which, 0)[i] = 1.0 / shape->width;
    }
    vf_lines at = vf_file_lines(file);
    bool ok = true;
    while (ok && vf_next_line(&at)) {
        const vf_text line = vf_text_trim(at.line);
        ok = line.size == 0 || read_line(&in, line, error);
    }
    return (ok && check_complete(&in, error)) ||
           vf_fail_at(error, "%s:%zu", vf_file_name(file), at.number);
}
