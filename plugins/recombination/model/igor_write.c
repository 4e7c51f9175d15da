/* Writes a model in the files of IGoR and OLGA. IGoR reads the marginals by position, so the
 * tables go in the order of its event queue, which igor_event's priorities fix. */
#include "recombination/model/igor.h"

static int event_size(const model *m, event which) {
    return which >= EVENT_VD_CHAIN ? 16 : m->shapes[which].width;
}

static void put_number(GString *out, double value) {
    char text[VF_NUMBER_BYTES];
    g_string_append_len(out, text, vf_format_float(text, value) - text);
}

static void put_values(GString *out, const model *m, event which) {
    for (int i = 0; i < m->shapes[which].width; i++) {
        char buffer[32];
        g_string_append_printf(out, "%%%s;", model_value_name(m, which, i, buffer));
        if (which <= EVENT_D)
            g_string_append_printf(out, "%s;", model_allele(m, event_segment(which), i)->sequence);
        g_string_append_printf(out, "%d\n", i);
    }
}

static void put_long_name(GString *out, const model *m, event which) {
    const igor_event *known = igor_event_of(which, model_has_d(m));
    g_string_append_printf(out, "%s_%s_%s_prio%d_size%d", known->type, known->genes, known->side,
                           known->priority, event_size(m, which));
}

static void put_parms(GString *out, const model *m) {
    g_string_append(out, "@Event_list\n");
    for (event which = 0; which < EVENT_COUNT; which++) {
        const igor_event *known = igor_event_of(which, model_has_d(m));
        if (!known)
            continue;
        g_string_append_printf(out, "#%s;%s;%s;%d;%s\n", known->type, known->genes, known->side,
                               known->priority, known->nickname);
        put_values(out, m, which);
    }
    g_string_append(out, "@Edges\n");
    for (event which = 0; which < EVENT_COUNT; which++) {
        for (const event *parent = event_parents(which);
             igor_event_of(which, model_has_d(m)) && *parent != EVENT_COUNT; parent++) {
            g_string_append_c(out, '%');
            put_long_name(out, m, *parent);
            g_string_append_c(out, ';');
            put_long_name(out, m, which);
            g_string_append_c(out, '\n');
        }
    }
    g_string_append(out, "@ErrorRate\n#SingleErrorRate\n");
    put_number(out, m->error_rate);
    g_string_append_c(out, '\n');
}

static void put_condition(GString *out, const model *m, event which, size_t row) {
    const event *parents = event_parents(which);
    g_string_append_c(out, '#');
    for (size_t i = 0; parents[i] != EVENT_COUNT; i++)
        g_string_append_printf(out, "%s[%s,%d]", i > 0 ? "," : "",
                               igor_event_of(parents[i], true)->nickname,
                               model_row_parent(m, which, row, i));
    g_string_append_c(out, '\n');
}

static void put_table(GString *out, const model *m, event which, const char *nickname) {
    const size_t size = (size_t)event_size(m, which);
    g_string_append_printf(out, "@%s\n$Dim[", nickname);
    for (const event *parent = event_parents(which); *parent != EVENT_COUNT; parent++)
        g_string_append_printf(out, "%d,", m->shapes[*parent].width);
    g_string_append_printf(out, "%zu]\n", size);
    for (size_t row = 0; row < (which >= EVENT_VD_CHAIN ? 1 : m->shapes[which].rows); row++) {
        put_condition(out, m, which, row);
        for (size_t i = 0; i < size; i++) {
            g_string_append_c(out, i == 0 ? '%' : ',');
            put_number(out, model_row(m, which, row)[i]);
        }
        g_string_append_c(out, '\n');
    }
}

/* Writes the text and empties it. */
static bool flush(GString *out, const char *folder, const char *name, vf_error *error) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    const bool ok = vf_file_write(path, (vf_text){out->str, out->len}, error);
    g_string_truncate(out, 0);
    return ok;
}

/* OLGA wants anchors with commas and functions; IGoR wants them with semicolons, and FASTA. */
static bool write_germline(const model *m, segment part, const char *folder, vf_error *error) {
    g_autoptr(GString) fasta = g_string_new(NULL);
    g_autoptr(GString) for_olga = g_string_new("gene,anchor_index,function\n");
    g_autoptr(GString) for_igor = g_string_new("gene;anchor_index\n");
    for (int i = 0; i < model_count(m, part); i++) {
        const allele *gene = model_allele(m, part, i);
        g_string_append_printf(fasta, ">%s\n%s\n", gene->name, gene->sequence);
        /* OLGA passes over an anchor of -1, so such a row can keep the allele's function. */
        if (gene->anchor != NO_ANCHOR || *gene->function)
            g_string_append_printf(for_olga, "%s,%d,%s\n", gene->name, gene->anchor,
                                   gene->function);
        if (gene->anchor != NO_ANCHOR)
            g_string_append_printf(for_igor, "%s;%d\n", gene->name, gene->anchor);
    }
    g_autofree char *genome = g_build_filename(folder, "ref_genome", NULL);
    g_autofree char *sequences = g_strdup_printf("genomic%cs.fasta", "VDJ"[part]);
    g_autofree char *anchors = g_strdup_printf("%c_gene_CDR3_anchors.csv", "VDJ"[part]);
    return flush(fasta, genome, sequences, error) &&
           (part == SEGMENT_D ||
            (flush(for_olga, folder, anchors, error) && flush(for_igor, genome, anchors, error)));
}

bool igor_write(const model *m, const char *folder, vf_error *error) {
    static const char *const spellings[] = {"model_parms.txt", "model_params.txt"};
    g_autoptr(GString) out = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        put_parms(out, m);
        if (!flush(out, folder, spellings[i], error))
            return false;
    }
    for (event which = 0; which < EVENT_COUNT; which++)
        if (igor_event_of(which, model_has_d(m)))
            put_table(out, m, which, igor_event_of(which, model_has_d(m))->nickname);
    return flush(out, folder, "model_marginals.txt", error) &&
           write_germline(m, SEGMENT_V, folder, error) &&
           write_germline(m, SEGMENT_J, folder, error) &&
           (!model_has_d(m) || write_germline(m, SEGMENT_D, folder, error));
}
