/* Pgen = sum over v, j, d of  P(v,j,d)  sum over s <= e of  F_v(s) W_d(s,e) B_j(e),
 * where F, W and B are summed over the codings that the pattern allows (see tables.h).
 *
 * What follows a gene's end depends only on its position and its last bases. So each such class of
 * ends is carried through the insertion once, and weighted by the genes that can end so. D segments
 * are walked through a trie, from each start, for all J alleles at once. */
#include <math.h>

#include "recombination/pgen/tables.h"

enum {
    END_STATES = 16,
    RIGHT_STATES = 4 + 16,
    MOST_CLASSES = (MAX_JUNCTION_PART + 3) * END_STATES
};

/* Gene ends at one position, with the same bases of the open codon and the same last base. */
typedef struct {
    int end, state;
    int reach;       /* its vectors are set from `end` to here */
    doubles *exits;  /* by position: the weight of the insertion up to there */
    double *weights; /* of V classes: a block like `joints`, or one number if not coupled */
} end_class;

typedef struct {
    const calculator *all;
    int length, padding;
    const codon_step *steps[SIDE_COUNT][MAX_CODONS + 1];
    double *free; /* the unused part of the scratch block */
    int class_count;
    end_class classes[MOST_CLASSES];
    int16_t class_of[MAX_JUNCTION_PART + 3][END_STATES]; /* plus one */
    int first_lane, lanes;                               /* the J alleles that fit */
    double *right;                                       /* [position][state][lane] */
    int first_right;
} sum_state;

static inline double *take(sum_state *run, size_t count) {
    run->free += (count + 3) / 4 * 4;
    return run->free - (count + 3) / 4 * 4;
}

static inline doubles times(doubles v, const double matrix[4][4]) {
    return (v[0] * DOUBLES_AT(matrix[0]) + v[1] * DOUBLES_AT(matrix[1])) +
           (v[2] * DOUBLES_AT(matrix[2]) + v[3] * DOUBLES_AT(matrix[3]));
}

static inline doubles ones_at(unsigned mask) {
    static const double ONES[16][4] = {{0, 0, 0, 0}, {1, 0, 0, 0}, {0, 1, 0, 0}, {1, 1, 0, 0},
                                       {0, 0, 1, 0}, {1, 0, 1, 0}, {0, 1, 1, 0}, {1, 1, 1, 0},
                                       {0, 0, 0, 1}, {1, 0, 0, 1}, {0, 1, 0, 1}, {1, 1, 0, 1},
                                       {0, 0, 1, 1}, {1, 0, 1, 1}, {0, 1, 1, 1}, {1, 1, 1, 1}};
    return DOUBLES_AT(ONES[mask]);
}

static void choose_steps(sum_state *run, const pattern *junction, side s) {
    static const codon_step BEYOND = {0};
    const side_model *own = &run->all->sides[s];
    for (int i = 0; i < junction->count; i++) {
        const codon_set codons = junction->codons[s == SIDE_V ? i : junction->count - 1 - i];
        size_t slot = step_slot(codons);
        while (own->steps[slot].codons && own->steps[slot].codons != codons)
            slot = (slot + 1) % CACHED_STEPS;
        codon_step *made = own->steps[slot].codons
                               ? NULL
                               : (codon_step *)take(run, sizeof *made / sizeof(double) + 1);
        if (made)
            codon_step_make(own, s, codons, made);
        run->steps[s][i] = made ? made : &own->steps[slot];
    }
    run->steps[s][junction->count] = &BEYOND;
}

/* The vector of a gene that ends here with no insertion. */
static inline doubles bare_exit(const codon_step *step, int phase, int state) {
    return ones_at(phase == 0 ? 1 : phase == 1 ? 1U << state : step->next[5 + state]);
}

/* Fills a class's exits. Up to the first codon boundary the first inserted base has its own odds.
 */
static void insert(sum_state *run, side s, end_class *class) {
    const side_model *own = &run->all->sides[s];
    const codon_step *const *steps = run->steps[s];
    const int t = class->end, phase = t % 3;
    const double *lengths = own->lengths;
    class->reach = MIN(run->length, t + own->longest_insertions[phase]);
    doubles *exits = class->exits = (doubles *)take(run, DOUBLE_LANES * (size_t)(run->length + 4));
    const codon_step *step = steps[t / 3];
    const doubles first = DOUBLES_AT(&own->first[4 * (class->state & 3)]);
    exits[t] = lengths[0] * bare_exit(step, phase, class->state);
    doubles open = {0}; /* by the codon's first base, or by the last base at a boundary */
    int at = t + (phase == 1 ? 2 : 1);
    if (phase == 1) {
        doubles thirds = {0};
        for (int second = 0; second < 4; second++) {
            const doubles allowed =
                first[second] * ones_at(step->next[5 + 4 * class->state + second]);
            thirds += allowed;
            open += allowed * DOUBLES_AT(&own->chain[4 * second]);
        }
        exits[t + 1] = thirds;
    } else {
        open = first * ones_at(step->next[phase == 0 ? 0 : 5 + class->state]);
    }
    exits[at] = open;
    for (int codon = (at + 1) / 3; at < class->reach; codon++) {
        if (at % 3 == 0)
            exits[++at] = open = times(open, steps[codon]->enter);
        exits[++at] = times(open, steps[codon]->leave);
        exits[++at] = open = times(open, steps[codon]->finish);
    }
    for (at = t + 1; at <= class->reach; at++)
        exits[at] *= lengths[at - t];
}

static void forget_classes(sum_state *run, side s) {
    run->class_count = 0;
    memset(run->class_of, 0, (size_t)(run->all->sides[s].longest + 3) * sizeof run->class_of[0]);
}

static inline end_class *class_at(sum_state *run, side s, int end, int state, size_t weights) {
    int16_t *number = &run->class_of[end][state];
    if (*number == 0) {
        end_class *class = &run->classes[run->class_count];
        *number = (int16_t)++run->class_count;
        *class = (end_class){end, state,
                             .weights = memset(take(run, weights), 0, weights * sizeof(double))};
        insert(run, s, class);
    }
    return &run->classes[*number - 1];
}

/* The ends at which a gene fits the pattern. */
typedef struct {
    int count;
    uint8_t kept[MAX_JUNCTION_PART + 1], states[MAX_JUNCTION_PART + 1];
} end_list;

/* A state is the bases of the open codon. At a boundary it is the last base, if the rules look at
 * it. */
static inline void list_ends(const sum_state *run, side s, const junction_part *part,
                             end_list *ends) {
    const int start = s == SIDE_J ? run->padding : 0,
              last_mask = run->all->m->rules == RULES_IGOR ? 3 : 0;
    const codon_step *const *step = run->steps[s];
    int phase = start, state = start == 0 ? part->before & last_mask : 0;
    ends->count = 0;
    for (int kept = 0;; kept++) {
        ends->kept[ends->count] = (uint8_t)kept;
        ends->states[ends->count] = (uint8_t)state;
        ends->count += part->ends[kept] > 0 && (kept > 0 || start == 0);
        const int base = part->codes[kept];
        if (kept == part->length || !((*step)->next[phase == 0   ? 0
                                                    : phase == 1 ? 1 + state
                                                                 : 5 + state] >>
                                          base &
                                      1))
            return;
        state = phase == 0 ? base : phase == 1 ? 4 * state + base : base & last_mask;
        step += phase == 2;
        phase = phase == 2 ? 0 : phase + 1;
    }
}

static inline void add_scaled(double *to, const double *from, double factor, int count) {
    for (int i = 0; i < count; i += DOUBLE_LANES)
        DOUBLES_AT(to + i) += factor * DOUBLES_AT(from + i);
}

/* Leaves the V classes, with their weights. */
static bool sum_v(sum_state *run, const bool *allowed) {
    const calculator *all = run->all;
    const int block = all->d_count * all->j_lanes;
    bool fits = false;
    forget_classes(run, SIDE_V);
    FOR_EACH_PART (part, &all->sides[SIDE_V], allowed) {
        end_list ends;
        list_ends(run, SIDE_V, part, &ends);
        fits |= ends.count > 0 && ends.kept[ends.count - 1] > 0;
        for (int i = 0; i < ends.count; i++) {
            double *weights = class_at(run, SIDE_V, ends.kept[i], ends.states[i],
                                       all->coupled ? (size_t)block : 1)
                                  ->weights;
            const double p = ldexp(1, PGEN_SCALE) * part->ends[ends.kept[i]];
            if (all->coupled)
                add_scaled(weights, all->joints + (ptrdiff_t)part->allele * block, p, block);
            else
                *weights += p * model_row(all->m, EVENT_V, 0)[part->allele];
        }
    }
    return fits;
}

/* Without a D, each end of a J meets the V classes directly. */
static double sum_vj(sum_state *run, const bool *allowed, bool *fits) {
    const side_model *own = &run->all->sides[SIDE_J];
    double total = 0;
    FOR_EACH_PART (part, own, allowed) {
        end_list ends;
        list_ends(run, SIDE_J, part, &ends);
        *fits |= ends.count > 0 && ends.kept[ends.count - 1] > 0;
        for (int i = 0; i < ends.count; i++) {
            const int t = run->padding + ends.kept[i], cut = run->length - t;
            doubles left = {0};
            for (const end_class *class = run->classes; class < run->classes + run->class_count;
                 class ++)
                if (class->end <= cut && cut <= class->reach)
                    left += class->weights[part->allele] * class->exits[cut];
            if (t % 3 != 0)
                left *= bare_exit(run->steps[SIDE_J][t / 3], t % 3, ends.states[i]);
            total += part->ends[ends.kept[i]] * doubles_sum(left);
        }
    }
    return total;
}

static inline double *right_at(const sum_state *run, int position, int state) {
    return run->right + ((ptrdiff_t)position * RIGHT_STATES + state) * run->lanes;
}

/* Turns each J's vectors into rows over the J alleles. After two bases of a codon there is a row
 * for each third base, and then one for each allowed pair. */
static void transpose_right(sum_state *run, const doubles *by_allele) {
    const int positions = run->length + 1;
    for (int e = run->first_right; e <= run->length; e++) {
        const doubles *vectors = by_allele + run->length - e;
        const uint8_t *next = run->steps[SIDE_V][e / 3]->next;
        for (int lane = 0; lane < run->lanes; lane++) {
            const doubles v = vectors[(ptrdiff_t)lane * positions];
            if (e % 3 == 0)
                right_at(run, e, 0)[lane] = doubles_sum(v);
            for (int base = 0; e % 3 != 0 && base < 4; base++)
                right_at(run, e, base)[lane] = v[base];
        }
        for (unsigned firsts = e % 3 == 2 ? next[0] : 0; firsts; firsts &= firsts - 1) {
            for (unsigned seconds = next[1 + __builtin_ctz(firsts)]; seconds;
                 seconds &= seconds - 1) {
                const int pair = 4 * __builtin_ctz(firsts) + __builtin_ctz(seconds);
                double *row =
                    memset(right_at(run, e, 4 + pair), 0, (size_t)run->lanes * sizeof(double));
                for (unsigned thirds = next[5 + pair]; thirds; thirds &= thirds - 1)
                    add_scaled(row, right_at(run, e, __builtin_ctz(thirds)), 1, run->lanes);
            }
        }
    }
}

/* Fills `right`. */
static bool sum_j(sum_state *run, const bool *allowed) {
    const side_model *own = &run->all->sides[SIDE_J];
    const size_t positions = (size_t)run->length + 1;
    int first = 0, end = run->all->m->shapes[EVENT_J].width;
    while (allowed && first < end && !allowed[first])
        first++;
    while (allowed && first < end && !allowed[end - 1])
        end--;
    run->first_lane = first / DOUBLE_LANES * DOUBLE_LANES;
    run->lanes = round_up(end, DOUBLE_LANES) - run->first_lane;
    const size_t cells = DOUBLE_LANES * positions * (size_t)run->lanes;
    doubles *by_allele = memset(take(run, cells), 0, cells * sizeof(double));
    bool fits = false;
    int reach = -1;
    forget_classes(run, SIDE_J);
    FOR_EACH_PART (part, own, allowed) {
        end_list ends;
        list_ends(run, SIDE_J, part, &ends);
        fits |= ends.count > 0 && ends.kept[ends.count - 1] > 0;
        doubles *vectors = by_allele + (size_t)(part->allele - run->first_lane) * positions;
        for (int i = 0; i < ends.count; i++) {
            const end_class *class =
                class_at(run, SIDE_J, run->padding + ends.kept[i], ends.states[i], 0);
            const double p = part->ends[ends.kept[i]];
            for (int at = class->end, last = class->reach; at <= last; at++)
                vectors[at] += p * class->exits[at];
            reach = MAX(reach, class->reach);
        }
    }
    run->first_right = run->length - reach;
    run->right = take(run, positions * RIGHT_STATES * (size_t)run->lanes);
    transpose_right(run, by_allele);
    return fits;
}

/* A node of the trie, at a position of the junction. */
typedef struct {
    uint32_t node;
    int16_t position, state; /* the row of `right` */
} d_walk;

/* Adds the weight of every D segment from s to middle[d][lane]. `state` is the base that F is
 * indexed by. */
static inline __attribute__((always_inline)) void walk_d(const sum_state *run, int s, int state,
                                                         double *middle, int lanes) {
    const calculator *all = run->all;
    d_walk stack[3 * (MAX_D_LENGTH + 2 * MAX_PALINDROME) + 4];
    stack[0] = (d_walk){0, (int16_t)s, (int16_t)state};
    for (int depth = 1; depth > 0;) {
        const d_walk at = stack[--depth];
        const d_node *node = &all->nodes[at.node];
        const double *right = right_at(run, at.position, at.state);
        for (uint32_t i = at.position >= run->first_right ? node->first : node->end; i < node->end;
             i++)
            add_scaled(middle + all->entries[i].offset, right, all->entries[i].weight, lanes);
        const int phase = at.position % 3;
        const uint8_t *next = run->steps[SIDE_V][at.position / 3]->next;
        /* At the start, after two bases, the third is the one that F chose. */
        const unsigned bases =
            phase == 2 && at.state < 4 ? 1U << at.state : next[phase == 0 ? 0 : 1 + at.state];
        for (unsigned rest = bases & node->branches; rest; rest &= rest - 1) {
            const int base = __builtin_ctz(rest);
            stack[depth++] = (d_walk){node->children[base], (int16_t)(at.position + 1),
                                      (int16_t)(phase == 0   ? base
                                                : phase == 1 ? 4 + 4 * at.state + base
                                                             : 0)};
        }
    }
}

static inline __attribute__((always_inline)) double
dot_blocks(const calculator *all, const double *a, const double *b, int lanes) {
    doubles even = {0}, odd = {0};
    for (int d = 0; d < all->d_count; d++, a += all->j_lanes, b += all->j_lanes) {
        const doubles swap = even;
        for (int lane = 0; lane < lanes; lane += DOUBLE_LANES)
            odd += DOUBLES_AT(a + lane) * DOUBLES_AT(b + lane);
        even = odd;
        odd = swap;
    }
    return doubles_sum(even + odd);
}

static inline __attribute__((always_inline)) double sum_d(sum_state *run, int lanes) {
    const calculator *all = run->all;
    const size_t block = (size_t)all->d_count * (size_t)all->j_lanes;
    double *middle = take(run, block), total = 0;
    for (int s = 0; s <= run->length - run->padding; s++) {
        doubles left = {0};
        for (const end_class *class = run->classes; class < run->classes + run->class_count;
             class ++)
            if (class->end <= s && s <= class->reach)
                left += (all->coupled ? 1 : *class->weights) * class->exits[s];
        for (int state = 0; state < (s % 3 == 0 ? 1 : 4); state++) {
            const double own = s % 3 == 0 ? doubles_sum(left) : left[state];
            if (own == 0)
                continue;
            walk_d(run, s, state, memset(middle, 0, block * sizeof *middle), lanes);
            if (!all->coupled)
                total += own * dot_blocks(all, all->joints + run->first_lane, middle, lanes);
            for (const end_class *class = run->classes;
                 all->coupled && class < run->classes + run->class_count; class ++) {
                const double exit = class->end > s || s > class->reach ? 0
                                    : s % 3 == 0 ? doubles_sum(class->exits[s])
                                                 : class->exits[s][state];
                if (exit > 0)
                    total +=
                        exit * dot_blocks(all, class->weights + run->first_lane, middle, lanes);
            }
        }
    }
    return total;
}

static size_t room_needed(const calculator *all, const pattern *junction) {
    const size_t positions = 3 * (size_t)junction->count + 4,
                 block = (size_t)all->d_count * (size_t)all->j_lanes;
    size_t numbers = 2 * positions * sizeof(codon_step) / sizeof(double) + block +
                     positions * (RIGHT_STATES + DOUBLE_LANES) * (size_t)all->j_lanes;
    for (side s = 0; s < SIDE_COUNT; s++)
        numbers += (size_t)(all->sides[s].longest + 3) *
                   (size_t)MIN(END_STATES, all->sides[s].count) *
                   (DOUBLE_LANES * positions + block + DOUBLE_LANES);
    return sizeof(sum_state) + numbers * sizeof(double);
}

pgen_sum VF_SIMD_NAME(pgen_kernel)(const calculator *all, const pattern *junction,
                                   const bool *const allowed[SIDE_COUNT], scratch *room) {
    sum_state *run = scratch_reserve(room, room_needed(all, junction));
    run->all = all;
    run->length = 3 * junction->count;
    run->padding = junction->padding;
    run->free = (double *)run + round_up((int)(sizeof *run / sizeof(double)) + 1, 8);
    for (side s = 0; s < SIDE_COUNT; s++)
        choose_steps(run, junction, s);
    pgen_sum sum = {0};
    const bool has_d = model_has_d(all->m);
    if (has_d)
        sum.fits[SIDE_J] = sum_j(run, allowed[SIDE_J]);
    sum.fits[SIDE_V] = sum_v(run, allowed[SIDE_V]);
    if (!has_d)
        sum.value = sum_vj(run, allowed[SIDE_J], &sum.fits[SIDE_J]);
    else if (run->lanes == DOUBLE_LANES)
        sum.value = sum_d(run, DOUBLE_LANES);
    else if (run->lanes == 2 * DOUBLE_LANES)
        sum.value = sum_d(run, 2 * DOUBLE_LANES);
    else
        sum.value = sum_d(run, run->lanes);
    return sum;
}
