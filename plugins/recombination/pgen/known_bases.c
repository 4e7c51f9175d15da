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
    bool ready[SLOTS];
} base_sum;

/* Returns whether any gene keeps a base. */
static bool list_genes(base_sum *run, side s, const bool *allowed, int fewest) {
    const side_model *own = &run->all->sides[s];
    const int from = s == SIDE_V ? 0 : run->length - 1, step = s == SIDE_V ? 1 : -1;
    bool fits = false;
    run->counts[s] = 0;
    for (const junction_part *part = own->parts; part < own->parts + own->count; part++) {
        if (allowed && !allowed[part->allele])
            continue;
        int most = 0;
        while (most < MIN(part->length, run->length) &&
               part->codes[most] == run->bases[from + step * most])
            most++;
        while (most >= fewest && part->ends[most] == 0)
            most--;
        if (most >= fewest)
            run->genes[s][run->counts[s]++] = (fitting_gene){part, fewest, most};
        fits |= most > 0;
    }
    return fits;
}

/* For each J, the weight of all that follows a V which ends at `end` with the base `last`. */
static void weigh_rest(const base_sum *run, int end, uint8_t last, double *by_lane) {
    const side_model *own = &run->all->sides[SIDE_V];
    const int reach = MIN(run->length, end + own->longest_insertions[end % 3]);
    double by_kept[3 * MAX_CODONS + 1], chain = 1;
    for (int cut = end; cut <= reach; cut++) {
        by_kept[run->length - cut] = chain * own->lengths[cut - end];
        if (cut < reach)
            chain *= (cut == end ? own->first : own->chain)[4 * last + run->bases[cut]];
        last = cut < reach ? run->bases[cut] : last;
    }
    memset(by_lane, 0, (size_t)run->lanes * sizeof *by_lane);
    for (int i = 0; i < run->counts[SIDE_J]; i++) {
        const fitting_gene *j = &run->genes[SIDE_J][i];
        double weight = 0;
        for (int cut = MAX(end, run->length - j->most); cut <= MIN(reach, run->length - j->fewest);
             cut++)
            weight += j->part->ends[run->length - cut] * by_kept[run->length - cut];
        by_lane[j->part->allele - run->first_lane] = weight;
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
        double sums[DOUBLE_LANES] = {0};
        for (int lane = 0; lane < run->lanes; lane += DOUBLE_LANES)
            for (int i = 0; i < DOUBLE_LANES; i++)
                sums[i] += joint[lane + i] * rest[lane + i];
        total += ldexp(1, PGEN_SCALE) * v->part->ends[end] * doubles_sum(DOUBLES_AT(sums));
    }
    return total;
}

pgen_sum sum_known_bases(const calculator *all, const pattern *junction,
                         const bool *const allowed[SIDE_COUNT], scratch *room) {
    base_sum *run =
        scratch_reserve(room, sizeof *run + (size_t)all->j_lanes * SLOTS * sizeof(double));
    run->all = all;
    for (int at = 0; at < 3 * junction->count; at++)
        run->bases[at] = __builtin_ctzll(junction->codons[at / 3]) >> (4 - 2 * (at % 3)) & 3;
    run->length = 3 * junction->count - junction->padding;
    pgen_sum sum = {0};
    sum.fits[SIDE_V] = list_genes(run, SIDE_V, allowed[SIDE_V], 0);
    sum.fits[SIDE_J] = list_genes(run, SIDE_J, allowed[SIDE_J], junction->padding > 0);
    if (run->counts[SIDE_J] == 0)
        return sum;
    const fitting_gene *js = run->genes[SIDE_J];
    run->first_lane = js[0].part->allele / DOUBLE_LANES * DOUBLE_LANES;
    run->lanes =
        round_up(js[run->counts[SIDE_J] - 1].part->allele + 1, DOUBLE_LANES) - run->first_lane;
    memset(run->ready, 0, sizeof run->ready);
    for (int i = 0; i < run->counts[SIDE_V]; i++)
        sum.value += sum_v(run, &run->genes[SIDE_V][i], (double *)(run + 1));
    return sum;
}
