/* Pgen of a nucleotide junction without a D. Every base is known, so a gene fits up to its first
 * mismatch, and an insertion's weight is one product. */
#include <math.h>

#include "recombination/pgen/tables.h"

/* A V that keeps t bases ends in slot t + BARE_SLOTS - 1, or with none in that of the base before
 * its anchor. */
enum { BARE_SLOTS = 4, SLOTS = MAX_JUNCTION_PART + BARE_SLOTS };

typedef struct {
    const junction_part *part;
    int fewest, most; /* bases that it may keep */
} fitting_gene;

typedef struct {
    const calculator *all;
    uint8_t bases[3 * MAX_CODONS];
    int length;
    int counts[SIDE_COUNT];
    fitting_gene genes[SIDE_COUNT][MAX_ALLELES];
    int first_lane, lanes;
    int most[SIDE_COUNT];
    /* [end][bases that J keeps]: the chain over an insertion, without its first base */
    double chains[MAX_JUNCTION_PART + 1][MAX_JUNCTION_PART + 1];
    bool ready[SLOTS];
} base_sum;

/* Returns whether any gene keeps a base. */
static bool list_genes(base_sum *run, side s, const bool *allowed, int fewest) {
    const side_model *own = &run->all->sides[s];
    const int from = s == SIDE_V ? 0 : run->length - 1, step = s == SIDE_V ? 1 : -1;
    run->counts[s] = run->most[s] = 0;
    FOR_EACH_PART (part, own, allowed) {
        int most = 0;
        while (most < MIN(part->length, run->length) &&
               part->codes[most] == run->bases[from + step * most])
            most++;
        while (most >= fewest && part->ends[most] == 0)
            most--;
        if (most >= fewest)
            run->genes[s][run->counts[s]++] = (fitting_gene){part, fewest, most};
        run->most[s] = MAX(run->most[s], most);
    }
    return run->most[s] > 0;
}

static inline double chain_step(const base_sum *run, int at) {
    return run->all->sides[SIDE_V].chain[4 * run->bases[at - 1] + run->bases[at]];
}

/* An insertion that starts a base earlier has one more factor. */
static void multiply_chains(base_sum *run) {
    const int last = run->most[SIDE_V], kept = run->most[SIDE_J] + 1, length = run->length;
    double product = 1;
    for (int i = 0; i < kept; i++)
        run->chains[last][i] = 1;
    for (int at = last + 1; at < length; at++) {
        product *= chain_step(run, at);
        run->chains[last][MIN(length - at - 1, kept - 1)] = product;
    }
    for (int end = last - 1; end >= 0; end--) {
        const double step = end + 1 < length ? chain_step(run, end + 1) : 1;
        for (int i = 0; i < kept; i++)
            run->chains[end][i] = step * run->chains[end + 1][i];
        if (length - end - 1 < kept)
            run->chains[end][length - end - 1] = 1;
    }
}

/* For each J, the weight of all that follows a V which ends at `end` with the base `last`. */
static void weigh_rest(const base_sum *run, int end, uint8_t last, double *by_lane) {
    const side_model *own = &run->all->sides[SIDE_V];
    const int room = run->length - end, fewest = room - own->longest_insertions[end % 3];
    const double first = room > 0 ? own->first[4 * last + run->bases[end]] : 0;
    if (run->counts[SIDE_J] < run->lanes)
        memset(by_lane, 0, (size_t)run->lanes * sizeof *by_lane);
    for (const fitting_gene *j = run->genes[SIDE_J]; j < run->genes[SIDE_J] + run->counts[SIDE_J];
         j++) {
        double weight = 0;
#pragma omp simd reduction(+ : weight)
        for (int kept = MAX(fewest, j->fewest); kept <= MIN(j->most, room - 1); kept++)
            weight += j->part->ends[kept] * run->chains[end][kept] * own->lengths[room - kept];
        by_lane[j->part->allele - run->first_lane] =
            first * weight +
            (room >= j->fewest && room <= j->most ? j->part->ends[room] * own->lengths[0] : 0);
    }
}

static double sum_v(base_sum *run, const fitting_gene *v, double *rests) {
    const double *joint =
        run->all->joints + (ptrdiff_t)v->part->allele * run->all->j_lanes + run->first_lane;
    double total = 0;
    for (int end = 0; end <= v->most; end++) {
        if (v->part->ends[end] == 0)
            continue;
        const uint8_t last = end > 0 ? run->bases[end - 1] : v->part->before & 3;
        const int slot = end > 0 ? end + BARE_SLOTS - 1 : last;
        double *rest = rests + (ptrdiff_t)slot * run->lanes;
        if (!run->ready[slot])
            weigh_rest(run, end, last, rest);
        run->ready[slot] = true;
        double sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int lane = 0; lane < run->lanes; lane++)
            sum += joint[lane] * rest[lane];
        total += ldexp(1, PGEN_SCALE) * v->part->ends[end] * sum;
    }
    return total;
}

pgen_sum sum_known_bases(const calculator *all, const pattern *junction,
                         const bool *const allowed[SIDE_COUNT], scratch *room) {
    base_sum *run =
        scratch_reserve(room, sizeof *run + (size_t)all->j_lanes * SLOTS * sizeof(double));
    run->all = all;
    for (int codon = 0; codon < junction->count; codon++)
        for (int i = 0; i < 3; i++)
            run->bases[3 * codon + i] = __builtin_ctzll(junction->codons[codon]) >> (4 - 2 * i) & 3;
    run->length = 3 * junction->count - junction->padding;
    pgen_sum sum = {0};
    sum.fits[SIDE_V] = list_genes(run, SIDE_V, allowed[SIDE_V], 0);
    sum.fits[SIDE_J] = list_genes(run, SIDE_J, allowed[SIDE_J], junction->padding > 0);
    if (run->counts[SIDE_J] == 0)
        return sum;
    const fitting_gene *js = run->genes[SIDE_J];
    run->first_lane = js[0].part->allele;
    run->lanes = js[run->counts[SIDE_J] - 1].part->allele + 1 - run->first_lane;
    multiply_chains(run);
    memset(run->ready, 0, sizeof run->ready);
    for (int i = 0; i < run->counts[SIDE_V]; i++)
        sum.value += sum_v(run, &run->genes[SIDE_V][i], (double *)(run + 1));
    return sum;
}
