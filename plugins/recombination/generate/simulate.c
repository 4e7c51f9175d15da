#include "recombination/generate/simulate.h"

#include <math.h>
#include <vdjflow/parallel.h>

#include "lib/bases.h"

enum { CHUNK_ROWS = 1 << 15, MOST_FAILURES = 1000000 };

typedef struct {
    vf_table *table;
    vf_column *sequence_id, *sequence, *junction, *junction_aa, *productive, *clone_id;
    vf_column *deletions[4], *insertions[SIDE_COUNT], *errors;
    uint32_t *alleles[SEGMENT_COUNT];
} output;

typedef struct {
    const vf_call *call;
    const simulation *how;
    size_t clones, chunk_clones;
    uint64_t stream;
    vf_column *names[SEGMENT_COUNT];
} simulating;

/* One read of a recombination. */
typedef struct {
    char letters[MAX_GENERATED];
    char residues[MAX_GENERATED / 3];
    int begin, end, errors;
    junction_class class;
} copy;

static const char *const CALL_COLUMNS[] = {"v_call", "d_call", "j_call"};

static output output_start(bool has_d, size_t rows) {
    static const char *const deletions[] = {"v_deletion", "d5_deletion", "d3_deletion",
                                            "j_deletion"};
    output out = {.table = vf_table_new()};
    out.sequence_id = vf_table_add(out.table, "sequence_id", VF_INT);
    out.sequence = vf_table_add(out.table, "sequence", VF_TEXT);
    out.junction = vf_table_add(out.table, "junction", VF_TEXT);
    out.junction_aa = vf_table_add(out.table, "junction_aa", VF_TEXT);
    out.productive = vf_table_add(out.table, "productive", VF_BOOL);
    for (segment part = 0; part < SEGMENT_COUNT; part++) {
        vf_table_add(out.table, CALL_COLUMNS[part], VF_TEXT);
        out.alleles[part] = g_new(uint32_t, rows);
    }
    out.clone_id = vf_table_add(out.table, "clone_id", VF_INT);
    for (size_t i = 0; i < G_N_ELEMENTS(deletions); i++)
        if (has_d || deletions[i][0] != 'd')
            out.deletions[i] = vf_table_add(out.table, deletions[i], VF_INT);
    out.insertions[SIDE_V] =
        vf_table_add(out.table, has_d ? "vd_insertion" : "vj_insertion", VF_TEXT);
    out.insertions[SIDE_J] = has_d ? vf_table_add(out.table, "dj_insertion", VF_TEXT) : NULL;
    out.errors = vf_table_add(out.table, "errors", VF_INT);
    for (size_t i = 0; i < vf_table_width(out.table); i++)
        if (!g_str_has_suffix(vf_table_name(out.table, i), "_call"))
            vf_column_reserve((vf_column *)vf_table_column(out.table, i), rows);
    return out;
}

static void output_clear(output *out) {
    vf_table_unref(out->table);
    for (segment part = 0; part < SEGMENT_COUNT; part++)
        g_free(out->alleles[part]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(output, output_clear)

/* Substitutes bases at the error rate, skipping ahead by geometric gaps. */
static int add_errors(char *letters, int begin, int end, double rate, vf_rng *rng) {
    int errors = 0;
    for (double at = begin; rate > 0; at++, errors++) {
        at += floor(log(1 - vf_rng_uniform(rng)) / log1p(-rate));
        if (at >= end)
            break;
        char *letter = &letters[(int)at];
        *letter = base_letter((base_code(*letter) + 1 + vf_rng_below(rng, 3)) & 3);
    }
    return errors;
}

static void sequence_copy(const simulation *how, const recombination *drawn, const char *truth,
                          vf_rng *rng, copy *read) {
    const int start = drawn->junction_start, length = drawn->junction_length;
    const bool trimmed = length > 0;
    read->begin = trimmed && how->spans[SIDE_V] >= 0 ? MAX(0, start - how->spans[SIDE_V]) : 0;
    read->end = trimmed && how->spans[SIDE_J] >= 0
                    ? MIN(drawn->length, start + length + how->spans[SIDE_J])
                    : drawn->length;
    memcpy(read->letters, truth, (size_t)drawn->length);
    read->errors = add_errors(read->letters, read->begin, read->end, how->error_rate, rng);
    uint8_t codes[MAX_GENERATED];
    read->class = length > 0 ? JUNCTION_OUT_OF_FRAME : JUNCTION_UNANCHORED;
    if (length == 0 || length % 3 != 0)
        return;
    bases_encode((vf_text){read->letters + start, (size_t)length}, codes);
    read->class = junction_translate(codes, (size_t)length, read->residues);
}

static bool frame_wanted(frame_class frame, junction_class class) {
    return frame == FRAME_PRODUCTIVE      ? class == JUNCTION_PRODUCTIVE
           : frame == FRAME_NONPRODUCTIVE ? !junction_is_open(class)
                                          : true;
}

static void add_row(output *out, const recombination *drawn, const char *truth, const copy *read) {
    const size_t row = vf_column_rows(out->sequence);
    const size_t length = (size_t)drawn->junction_length;
    vf_add_text(out->sequence,
                (vf_text){read->letters + read->begin, (size_t)(read->end - read->begin)});
    if (length > 0)
        vf_add_view(out->junction, (vf_text){vf_get_text(out->sequence, row).data +
                                                 drawn->junction_start - read->begin,
                                             length});
    else
        vf_add_null(out->junction);
    if (length > 0 && read->class != JUNCTION_OUT_OF_FRAME)
        vf_add_text(out->junction_aa, (vf_text){read->residues, length / 3});
    else
        vf_add_null(out->junction_aa);
    vf_add_bool(out->productive, read->class == JUNCTION_PRODUCTIVE);
    for (segment part = 0; part < SEGMENT_COUNT; part++)
        out->alleles[part][row] = (uint32_t)drawn->alleles[part];
    const int deletions[] = {drawn->v_deletion, drawn->d5_deletion, drawn->d3_deletion,
                             drawn->j_deletion};
    for (size_t i = 0; i < G_N_ELEMENTS(deletions); i++)
        if (out->deletions[i])
            vf_add_int(out->deletions[i], deletions[i]);
    for (side s = 0; s < SIDE_COUNT && out->insertions[s]; s++)
        vf_add_text(out->insertions[s],
                    (vf_text){truth + drawn->insertion_starts[s], (size_t)drawn->insertions[s]});
    vf_add_int(out->errors, read->errors);
}

/* Draws until the first read of a recombination is of the frame class. Returns the draws, or 0. */
static size_t draw_clone(const simulation *how, vf_rng *rng, recombination *drawn, char *truth,
                         copy *read) {
    for (size_t draws = 1; draws <= MOST_FAILURES; draws++) {
        if (!sampler_draw(how->source, rng, drawn) ||
            (how->frame == FRAME_PRODUCTIVE && drawn->junction_length % 3 != 0))
            continue;
        sampler_spell(how->source, rng, drawn, truth);
        sequence_copy(how, drawn, truth, rng, read);
        if (frame_wanted(how->frame, read->class))
            return draws;
    }
    return 0;
}

static vf_table *simulate_chunk(void *context, vf_item item, vf_error *error) {
    const simulating *work = context;
    const simulation *how = work->how;
    const vf_range range = vf_chunk(work->clones, work->chunk_clones, item.index);
    const size_t rows = (range.end - range.begin) * (size_t)how->copies;
    vf_rng rng = vf_random(work->call, work->stream + item.index);
    g_auto(output) out = output_start(model_has_d(how->m), rows);
    size_t draws = 0;
    for (size_t clone = range.begin; clone < range.end; clone++) {
        recombination drawn;
        char truth[MAX_GENERATED];
        copy read;
        const size_t needed = draw_clone(how, &rng, &drawn, truth, &read);
        if (needed == 0) {
            vf_error_set(error, "a million draws in a row gave no %s read",
                         FRAME_NAMES[how->frame]);
            return NULL;
        }
        draws += needed;
        for (int k = 0; k < how->copies; k++) {
            if (k > 0)
                sequence_copy(how, &drawn, truth, &rng, &read);
            vf_add_int(out.sequence_id, (int64_t)clone * how->copies + k + 1);
            vf_add_int(out.clone_id, (int64_t)clone + 1);
            add_row(&out, &drawn, truth, &read);
        }
    }
    vf_column_share(out.junction, out.sequence);
    for (segment part = 0; part < SEGMENT_COUNT; part++)
        vf_table_set(out.table, CALL_COLUMNS[part], VF_DATA,
                     vf_column_take(work->names[part], out.alleles[part], rows));
    vf_table_set_int(out.table, ".draws", VF_DATA, (int64_t)draws);
    vf_progress(work->call, "generating", range.end, work->clones);
    return vf_table_ref(out.table);
}

vf_table *simulate(const vf_call *call, const simulation *how, size_t clones, uint64_t stream,
                   size_t *draws, vf_error *error) {
    simulating work = {call, how, clones, MAX(1, CHUNK_ROWS / (size_t)how->copies), stream};
    for (segment part = 0; part < SEGMENT_COUNT; part++) {
        work.names[part] = vf_column_new(VF_TEXT);
        for (int i = 0; i < model_count(how->m, part); i++) {
            const char *name = model_allele(how->m, part, i)->name;
            vf_add_string(work.names[part], *name ? name : NULL);
        }
    }
    const size_t chunks = vf_chunks(clones, work.chunk_clones);
    g_autofree vf_table **parts = g_new0(vf_table *, chunks);
    const bool ok = vf_map(call, chunks, simulate_chunk, &work, parts, error);
    for (size_t i = 0; ok && i < chunks; i++) {
        *draws += (size_t)vf_get_int(vf_table_find(parts[i], ".draws"), 0);
        vf_table_remove(parts[i], ".draws");
    }
    vf_table *reads = ok ? vf_table_concat((const vf_table *const *)parts, chunks) : NULL;
    for (size_t i = 0; i < chunks; i++)
        vf_table_unref(parts[i]);
    for (segment part = 0; part < SEGMENT_COUNT; part++)
        vf_column_unref(work.names[part]);
    return reads;
}
