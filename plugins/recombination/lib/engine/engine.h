/* A read's likelihood and expected event counts, summed over all its scenarios.
 *
 * No scenario is enumerated. Each V, with its deletion and the VD insertion, folds into a vector
 * F over the places s where D may start, and each J likewise into B over the places e where it may
 * end (flanks.c). With W_d(s,e) the weight of D allele d on the read's bases s to e:
 *
 *   L = sum over v, j, d of  P(v,j,d)  sum over s <= e of  F_v(s) W_d(s,e) B_j(e)
 *
 * Segments of up to SHORT_SEGMENT bases come from a table by k-mer (short_segments.c), and the few
 * longer ones that matter are found by a bound (long_segments.c). All weights are odds against
 * random bases, 4 for each known base, which keeps them in the range of a float. */
#ifndef ENGINE_H
#define ENGINE_H

#include <vdjflow/call.h>

#include "recombination/lib/alignment.h"

/* Expected counts are laid out like a model's probabilities, and these follow them. */
typedef enum {
    TOTAL_WEIGHT, /* of the reads that have a scenario */
    TOTAL_LOG_LIKELIHOOD,
    TOTAL_TEMPLATED, /* known bases that came from a gene */
    TOTAL_MISMATCHES,
    TOTAL_COUNT
} count_total;

static inline size_t counts_width(const model *m) { return m->size + TOTAL_COUNT; }

/* Tables made from a model, which must outlive them. Threads share it. */
typedef struct engine engine;
/* One thread's working space. */
typedef struct engine_worker engine_worker;

engine *engine_new(const model *m, vf_simd_level level);
/* Takes up new probabilities of the same model. */
void engine_refresh(engine *e);
/* Sums every scenario from now on, at many times the cost. */
void engine_stop_pruning(engine *e);
void engine_free(engine *e);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(engine, engine_free)

engine_worker *engine_worker_new(const engine *e);
void engine_worker_free(engine_worker *w);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(engine_worker, engine_worker_free)

/* The natural logarithm of the read's likelihood; minus infinity when no scenario gives it. */
double engine_likelihood(engine_worker *w, const alignment *read);

/* The likeliest scenario. Positions count from the V edge of the read's window. */
typedef struct {
    int placements[SIDE_COUNT]; /* among the read's */
    int d;
    int v_deletion, d5_deletion, d3_deletion, j_deletion;
    int v_end, d_start, d_end, j_start;
    double posterior;
} scenario;

/* Of the read that was just evaluated, which must have one. Call it before engine_count(). */
scenario engine_best_scenario(const engine_worker *w);

/* The logarithm of IGoR's Pgen estimate, for the read that was just evaluated, which must have a
 * scenario. It counts the read too, in an array for the purpose. */
double engine_read_pgen(engine_worker *w, double *counts);

/* Adds weight times the expected counts of the read that was just evaluated, if it has a scenario.
 * Some are held back in the worker until engine_flush() with the same array. */
void engine_count(engine_worker *w, double weight, double *counts);
void engine_flush(engine_worker *w, double *counts);

#endif
