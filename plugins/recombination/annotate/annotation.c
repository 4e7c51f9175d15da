#include "recombination/annotate/annotation.h"

#include "lib/bases.h"

typedef enum {
    STATUS,
    LOCUS,
    REV_COMP,
    PRODUCTIVE,
    V_CALL,
    J_CALL,
    JUNCTION,
    JUNCTION_AA,
    V_MISMATCHES,
    V_COVERAGE,
    V_REPAIRED,
    /* From here on they need the best scenario. */
    D_CALL,
    V_DELETION,
    D5_DELETION,
    D3_DELETION,
    J_DELETION,
    VD_INSERTION,
    DJ_INSERTION,
    POSTERIOR,
    NP1,
    NP2,
    JUNCTION_LENGTH,
    SEQUENCE_ALIGNMENT,
    GERMLINE_ALIGNMENT,
    V_CIGAR, /* and for each of V, D and J: its cigar, then where it is in the read and the gene */
} field;

enum { FIELDS_PER_SEGMENT = 5, FIELD_COUNT = V_CIGAR + SEGMENT_COUNT * FIELDS_PER_SEGMENT };

static const struct {
    const char *name;
    vf_type type;
} FIELDS[FIELD_COUNT] = {{"status", VF_TEXT},
                         {"locus", VF_TEXT},
                         {"rev_comp", VF_BOOL},
                         {"productive", VF_BOOL},
                         {"v_call", VF_TEXT},
                         {"j_call", VF_TEXT},
                         {"junction", VF_TEXT},
                         {"junction_aa", VF_TEXT},
                         {"v_mismatches", VF_INT},
                         {"v_coverage", VF_INT},
                         {"v_repaired", VF_BOOL},
                         {"d_call", VF_TEXT},
                         {"v_deletion", VF_INT},
                         {"d5_deletion", VF_INT},
                         {"d3_deletion", VF_INT},
                         {"j_deletion", VF_INT},
                         {"vd_insertion", VF_TEXT},
                         {"dj_insertion", VF_TEXT},
                         {"scenario_posterior", VF_FLOAT},
                         {"np1", VF_TEXT},
                         {"np2", VF_TEXT},
                         {"junction_length", VF_INT},
                         {"sequence_alignment", VF_TEXT},
                         {"germline_alignment", VF_TEXT},
                         {"v_cigar", VF_TEXT},
                         {"v_sequence_start", VF_INT},
                         {"v_sequence_end", VF_INT},
                         {"v_germline_start", VF_INT},
                         {"v_germline_end", VF_INT},
                         {"d_cigar", VF_TEXT},
                         {"d_sequence_start", VF_INT},
                         {"d_sequence_end", VF_INT},
                         {"d_germline_start", VF_INT},
                         {"d_germline_end", VF_INT},
                         {"j_cigar", VF_TEXT},
                         {"j_sequence_start", VF_INT},
                         {"j_sequence_end", VF_INT},
                         {"j_germline_start", VF_INT},
                         {"j_germline_end", VF_INT}};

struct annotation {
    const model *m;
    vf_table *table;
    size_t fields;
    vf_column *columns[FIELD_COUNT];
    oriented_gene *genes[SIDE_COUNT];
    GString *text;
    uint8_t bases[MAX_READ_LENGTH];
};

annotation *annotation_new(const model *m, bool scenarios) {
    annotation *out = g_new(annotation, 1);
    out->m = m;
    out->table = vf_table_new();
    out->fields = scenarios ? FIELD_COUNT : D_CALL;
    for (size_t i = 0; i < out->fields; i++)
        out->columns[i] = vf_table_add(
            out->table, i == VD_INSERTION && !model_has_d(m) ? "vj_insertion" : FIELDS[i].name,
            FIELDS[i].type);
    for (side s = 0; s < SIDE_COUNT; s++)
        out->genes[s] = orient_genes(m, s);
    out->text = g_string_new(NULL);
    return out;
}

vf_table *annotation_finish(annotation *out) {
    vf_table *table = out->table;
    for (side s = 0; s < SIDE_COUNT; s++)
        g_free(out->genes[s]);
    g_string_free(out->text, TRUE);
    g_free(out);
    return table;
}

static void add_built(annotation *out, field which) {
    vf_add_text(out->columns[which], (vf_text){out->text->str, out->text->len});
    g_string_truncate(out->text, 0);
}

static void add_bases(annotation *out, field which, const uint8_t *codes, int begin, int end) {
    char *restrict letters = vf_add_blank(out->columns[which], (size_t)MAX(0, end - begin));
    for (int at = begin; at < end; at++)
        letters[at - begin] = base_letter(codes[at]);
}

/* The chosen allele, and then those that fit the read as well up to the same place. */
static void add_call(annotation *out, const alignment *read, side s, int chosen, int end) {
    const placement *own = &read->placements[s][chosen];
    const base_tally fit = placement_tally(read, s, own, &out->genes[s][own->allele], end);
    g_string_append(out->text, model_allele(out->m, side_segment(s), own->allele)->name);
    for (const placement *other = read->placements[s];
         other < read->placements[s] + read->head.counts[s]; other++) {
        const base_tally tally =
            placement_tally(read, s, other, &out->genes[s][other->allele], end);
        const char *name = model_allele(out->m, side_segment(s), other->allele)->name;
        if (tally.known == fit.known && tally.wrong == fit.wrong && !strstr(out->text->str, name))
            g_string_append(g_string_append_c(out->text, ','), name);
    }
    add_built(out, s == SIDE_V ? V_CALL : J_CALL);
}

/* How far a gene matches without a break into the junction. */
static int matched_end(const annotation *out, const alignment *read, side s) {
    const placement *best = &read->placements[s][0];
    const oriented_gene *gene = &out->genes[s][best->allele];
    int end = MAX(0, read->head.pivots[s] + 3);
    const int wrong = placement_tally(read, s, best, gene, end).wrong;
    while (end < best->end && placement_tally(read, s, best, gene, end + 1).wrong == wrong)
        end++;
    return end;
}

/* Where V ends if a deletion went past its Cys: by the scenario, or else where the match is best.
 */
static int kept_end(const annotation *out, const alignment *read, const scenario *best) {
    enum { MISMATCH_COST = 4 };
    if (best)
        return best->v_end;
    const placement *own = &read->placements[SIDE_V][0];
    const oriented_gene *gene = &out->genes[SIDE_V][own->allele];
    int chosen = own->end, most = INT_MIN;
    for (int end = own->end; end >= own->end - gene->length + gene->body; end--) {
        const base_tally tally = placement_tally(read, SIDE_V, own, gene, end);
        if (tally.known - MISMATCH_COST * tally.wrong > most) {
            most = tally.known - MISMATCH_COST * tally.wrong;
            chosen = end;
        }
    }
    return chosen;
}

/* Bases that replaced the end of V are not mutations of it. */
static void add_mismatches(annotation *out, const alignment *read, const scenario *best) {
    const placement *own = &read->placements[SIDE_V][0];
    const oriented_gene *gene = &out->genes[SIDE_V][own->allele];
    const int pivot = read->head.pivots[SIDE_V];
    const base_tally whole = placement_tally(read, SIDE_V, own, gene, pivot);
    const int end = whole.wrong > own->mismatches ? kept_end(out, read, best) : pivot;
    const base_tally kept = placement_tally(read, SIDE_V, own, gene, MIN(end, pivot));
    vf_add_int(out->columns[V_MISMATCHES],
               MAX(0, read->head.v_mismatches - (whole.wrong - kept.wrong)));
    vf_add_int(out->columns[V_COVERAGE], MAX(0, read->head.v_covered - (whole.known - kept.known)));
}

static void add_junction(annotation *out, const alignment *read) {
    const int length = junction_length(&read->head);
    uint8_t codes[MAX_JUNCTION];
    char residues[MAX_JUNCTION / 3];
    alignment_junction(read, codes);
    const junction_class class = junction_translate(codes, (size_t)length, residues);
    vf_add_bool(out->columns[PRODUCTIVE], class == JUNCTION_PRODUCTIVE);
    add_bases(out, JUNCTION, codes, 0, length);
    if (class != JUNCTION_OUT_OF_FRAME)
        vf_add_text(out->columns[JUNCTION_AA], (vf_text){residues, (size_t)length / 3});
}

/* The part of a gene that lies in the read, without palindromes. */
typedef struct {
    const allele *gene;
    int begin, end; /* in the read */
    int origin;     /* of the gene's first base */
} stretch;

static stretch stretch_of(const allele *gene, int origin, int begin, int end, int read_length) {
    begin = MAX(MAX(begin, origin), 0);
    return (stretch){gene, begin, MAX(begin, MIN(MIN(end, origin + gene->length), read_length)),
                     origin};
}

static void add_stretch(annotation *out, segment part, const stretch *one, int read_length) {
    const field cigar = V_CIGAR + part * FIELDS_PER_SEGMENT;
    const int counts[] = {one->begin, one->begin - one->origin, one->end - one->begin,
                          read_length - one->end};
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        char number[VF_NUMBER_BYTES];
        if (counts[i] > 0)
            g_string_append_c(
                g_string_append_len(out->text, number, vf_format_float(number, counts[i]) - number),
                "SNMS"[i]);
    }
    add_built(out, cigar);
    const int places[] = {one->begin + 1, one->end, one->begin - one->origin + 1,
                          one->end - one->origin};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
        vf_add_int(out->columns[cigar + 1 + i], places[i]);
}

static void add_d_call(annotation *out, const stretch *d) {
    g_autofree char *bases =
        g_strndup(d->gene->sequence + d->begin - d->origin, (size_t)(d->end - d->begin));
    g_string_append(out->text, d->gene->name);
    for (int i = 0; i < model_count(out->m, SEGMENT_D); i++) {
        const allele *other = model_allele(out->m, SEGMENT_D, i);
        if (other != d->gene && strstr(other->sequence, bases))
            g_string_append(g_string_append_c(out->text, ','), other->name);
    }
    add_built(out, D_CALL);
}

/* AIRR's coordinates are on the coding strand. Those of a repaired V are not known, and stay empty.
 */
static void add_alignment(annotation *out, const alignment *read, const scenario *best,
                          vf_text sequence) {
    const int length = (int)bases_encode(sequence, out->bases), offset = read->head.offset;
    if (read->head.reversed)
        bases_reverse_complement(out->bases, (size_t)length);
    const allele *v =
        model_allele(out->m, SEGMENT_V, read->placements[SIDE_V][best->placements[SIDE_V]].allele);
    const allele *j =
        model_allele(out->m, SEGMENT_J, read->placements[SIDE_J][best->placements[SIDE_J]].allele);
    const stretch parts[SEGMENT_COUNT] = {
        stretch_of(v, offset + best->v_end + best->v_deletion - v->length, 0, offset + best->v_end,
                   length),
        stretch_of(model_allele(out->m, SEGMENT_D, best->d),
                   offset + best->d_start - best->d5_deletion, offset + best->d_start,
                   offset + best->d_end, length),
        stretch_of(j, offset + best->j_start - best->j_deletion, offset + best->j_start, length,
                   length)};
    const bool has_d = parts[SEGMENT_D].end > parts[SEGMENT_D].begin;
    for (segment part = read->head.repaired ? SEGMENT_D : SEGMENT_V; part < SEGMENT_COUNT; part++)
        if (part != SEGMENT_D || has_d)
            add_stretch(out, part, &parts[part], length);
    add_bases(out, NP1, out->bases, parts[SEGMENT_V].end,
              parts[has_d ? SEGMENT_D : SEGMENT_J].begin);
    if (has_d) {
        add_d_call(out, &parts[SEGMENT_D]);
        add_bases(out, NP2, out->bases, parts[SEGMENT_D].end, parts[SEGMENT_J].begin);
    }
    if (read->head.repaired)
        return;
    const int begin = parts[SEGMENT_V].begin, end = parts[SEGMENT_J].end;
    add_bases(out, SEQUENCE_ALIGNMENT, out->bases, begin, end);
    char *germline = memset(vf_add_blank(out->columns[GERMLINE_ALIGNMENT], (size_t)(end - begin)),
                            'N', (size_t)(end - begin));
    for (const stretch *one = parts; one < parts + SEGMENT_COUNT; one++)
        if (one->end > one->begin)
            memcpy(germline + one->begin - begin, one->gene->sequence + one->begin - one->origin,
                   (size_t)(one->end - one->begin));
}

static void add_scenario(annotation *out, const alignment *read, const scenario *best) {
    vf_add_int(out->columns[V_DELETION], best->v_deletion);
    vf_add_int(out->columns[J_DELETION], best->j_deletion);
    add_bases(out, VD_INSERTION, read->bases, best->v_end, best->d_start);
    vf_add_float(out->columns[POSTERIOR], best->posterior);
    vf_add_int(out->columns[JUNCTION_LENGTH], junction_length(&read->head));
    if (model_has_d(out->m)) {
        vf_add_int(out->columns[D5_DELETION], best->d5_deletion);
        vf_add_int(out->columns[D3_DELETION], best->d3_deletion);
        add_bases(out, DJ_INSERTION, read->bases, best->d_end, best->j_start);
    }
}

void annotation_add(annotation *out, read_status status, const alignment *read,
                    const scenario *best, vf_text sequence) {
    vf_add_view(out->columns[STATUS],
                vf_text_of(status == READ_USED ? "ok" : READ_STATUS_NAMES[status]));
    if (status == READ_USED) {
        vf_add_view(out->columns[LOCUS], vf_text_of(model_locus(out->m)));
        vf_add_bool(out->columns[REV_COMP], read->head.reversed);
        add_call(out, read, SIDE_V, best ? best->placements[SIDE_V] : 0,
                 best ? best->v_end : matched_end(out, read, SIDE_V));
        add_call(out, read, SIDE_J, best ? best->placements[SIDE_J] : 0,
                 best ? read->head.length - best->j_start : matched_end(out, read, SIDE_J));
        add_junction(out, read);
        add_mismatches(out, read, best);
        vf_add_bool(out->columns[V_REPAIRED], read->head.repaired);
    }
    if (best) {
        add_scenario(out, read, best);
        add_alignment(out, read, best, sequence);
    }
    for (size_t i = 0; i < out->fields; i++)
        if (vf_column_rows(out->columns[i]) < vf_column_rows(out->columns[STATUS]))
            vf_add_null(out->columns[i]);
}
