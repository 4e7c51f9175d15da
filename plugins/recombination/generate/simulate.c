#include "recombination/generate/simulate.h"

#include <math.h>
#include <vdjflow/parallel.h>

#include "recombination/generate/read_table.h"

enum { CHUNK_ROWS = 1 << 13, BATCH = 32, MOST_FAILURES = 1000000 };

typedef struct {
    const vf_call *call;
    const simulation *how;
    size_t clones, chunk_clones;
    uint64_t stream;
    vf_column *names[SEGMENT_COUNT];
    size_t *draws; /* of each chunk that this process made */
} simulating;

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

/* The part of the recombination that its reads cover. */
static void choose_span(const simulation *how, simulated_read *read) {
    const recombination *drawn = &read->drawn;
    const int start = drawn->junction_start, length = drawn->junction_length;
    read->begin = length > 0 && how->spans[SIDE_V] >= 0 ? MAX(0, start - how->spans[SIDE_V]) : 0;
    read->end = length > 0 && how->spans[SIDE_J] >= 0
                    ? MIN(drawn->length, start + length + how->spans[SIDE_J])
                    : drawn->length;
}

static void sequence_copy(const simulation *how, vf_rng *rng, simulated_read *read) {
    const size_t length = (size_t)read->drawn.junction_length;
    read->letters = read->truth;
    if (how->error_rate > 0) {
        memcpy(read->mutated + read->begin, read->truth + read->begin,
               (size_t)(read->end - read->begin));
        read->errors = add_errors(read->mutated, read->begin, read->end, how->error_rate, rng);
        read->letters = read->mutated;
    }
    read->class = length > 0 ? JUNCTION_OUT_OF_FRAME : JUNCTION_UNANCHORED;
    if (length == 0 || length % 3 != 0)
        return;
    uint8_t codes[MAX_GENERATED];
    const char *junction = read->letters + read->drawn.junction_start;
    /* Whole vectors, with what follows the junction, are quicker than a remainder. */
    for (size_t at = 0; at < length; at += SPELLING_SLACK)
        for (size_t i = at; i < at + SPELLING_SLACK; i++)
            codes[i] = plain_base_code((uint8_t)junction[i]);
    read->class = junction_translate(codes, length, read->residues);
}

static bool frame_wanted(frame_class frame, junction_class class) {
    return frame == FRAME_PRODUCTIVE      ? class == JUNCTION_PRODUCTIVE
           : frame == FRAME_NONPRODUCTIVE ? !junction_is_open(class)
                                          : true;
}

typedef struct {
    recombination batch[BATCH];
    size_t used; /* in all batches so far */
} scenario_queue;

/* Draws until the first read of a recombination is of the frame class. */
static bool draw_clone(scenario_queue *queue, const simulation *how, vf_rng *rng,
                       simulated_read *read) {
    for (size_t failures = 0; failures < MOST_FAILURES; failures++) {
        if (queue->used % BATCH == 0)
            sampler_draw(how->source, rng, queue->batch, BATCH);
        const recombination *drawn = &queue->batch[queue->used++ % BATCH];
        if (!drawn->possible || (how->frame == FRAME_PRODUCTIVE && drawn->junction_length % 3 != 0))
            continue;
        read->drawn = *drawn;
        choose_span(how, read);
        sampler_spell(how->source, rng, drawn, read->begin, read->truth);
        sequence_copy(how, rng, read);
        if (frame_wanted(how->frame, read->class))
            return true;
    }
    return false;
}

static vf_table *simulate_chunk(void *context, vf_item item, vf_error *error) {
    const simulating *work = context;
    const simulation *how = work->how;
    const vf_range range = vf_chunk(work->clones, work->chunk_clones, item.index);
    vf_rng rng = vf_random(work->call, work->stream + item.index);
    g_autoptr(read_table) out =
        read_table_new(how, (range.end - range.begin) * (size_t)how->copies);
    simulated_read read = {0};
    scenario_queue queue = {0};
    for (size_t clone = range.begin; clone < range.end; clone++) {
        if (!draw_clone(&queue, how, &rng, &read)) {
            vf_error_set(error, "a million draws in a row gave no %s read",
                         FRAME_NAMES[how->frame]);
            return NULL;
        }
        for (int copy = 0; copy < how->copies; copy++) {
            if (copy > 0)
                sequence_copy(how, &rng, &read);
            read_table_add(out, &read, (int64_t)clone, copy);
        }
    }
    work->draws[item.index] = queue.used;
    vf_progress(work->call, "generating", range.end, work->clones);
    return read_table_finish(out, work->names);
}

static vf_table *report_draws(void *context, vf_item item, vf_error *error) {
    (void)error;
    vf_table *table = vf_table_new();
    vf_add_int(vf_table_add(table, "draws", VF_INT),
               (int64_t)((const simulating *)context)->draws[item.index]);
    return table;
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
    work.draws = g_new0(size_t, chunks);
    vf_table *reads = vf_map_concat(call, chunks, simulate_chunk, &work, error);
    vf_auto(vf_table) counts =
        reads ? vf_map_concat(call, chunks, report_draws, &work, error) : NULL;
    for (size_t i = 0; counts && i < chunks; i++)
        *draws += (size_t)vf_get_int(vf_table_column(counts, 0), i);
    for (segment part = 0; part < SEGMENT_COUNT; part++)
        vf_column_unref(work.names[part]);
    g_free(work.draws);
    return reads;
}
