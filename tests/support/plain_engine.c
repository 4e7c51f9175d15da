#include "support/plain_engine.h"

#include <math.h>

#include "lib/bases.h"

static char complement(char base) { return "TGCA"[base_resolve(base)]; }

/* A gene's base at any place, where those outside it are its palindromes. */
static char base_of(const allele *gene, int at) {
    if (at < 0)
        return complement(gene->sequence[-1 - at]);
    return at < gene->length ? gene->sequence[at]
                             : complement(gene->sequence[2 * gene->length - 1 - at]);
}

typedef struct {
    double p;
    int known, wrong;
} piece;

/* The gene's bases from `from` to `to`, with its first base at `offset` of the read. */
static piece templated(const model *m, const plain_read *read, const allele *gene, int offset,
                       int from, int to) {
    piece result = {1, 0, 0};
    for (int at = MAX(from, -offset); at < MIN(to, read->length - offset); at++) {
        if (read->letters[offset + at] == 'N')
            continue;
        const char base = base_of(gene, at);
        if (base_code(base) == BASE_UNKNOWN) {
            result.p /= 4;
            continue;
        }
        const bool wrong = read->letters[offset + at] != base;
        result.known++;
        result.wrong += wrong;
        result.p *= wrong ? m->error_rate / 3 : 1 - m->error_rate;
    }
    return result;
}

static double entry(const model *m, event which, int row, int value) {
    const int column = value - m->shapes[which].first;
    return column >= 0 && column < m->shapes[which].width ? model_row(m, which, (size_t)row)[column]
                                                          : 0;
}

static void tally(const model *m, double *counts, event which, int row, int value, double weight) {
    counts[model_at(m, which, (size_t)row) + (size_t)(value - m->shapes[which].first)] += weight;
}

/* A V or J after deletion. Its insertion starts at `edge`, and runs in the direction `step`. */
typedef struct {
    side s;
    int allele, deletion, edge, step;
    char last;
    piece bases;
} gene_end;

/* The read's bases from `from` to `to`, each of which no gene explains, at a quarter each. */
static double unexplained(const plain_read *read, int from, int to) {
    int known = 0;
    for (int at = MAX(0, MIN(from, to)); at < MIN(read->length, MAX(from, to)); at++)
        known += read->letters[at] != 'N';
    return pow(4, from < to ? -known : known);
}

/* The likelihood covers the read from the first V's start to the first J's end. */
static bool make_end(const model *m, const plain_read *read, side s, int index, int deletion,
                     gene_end *end) {
    const plain_placement *where = &read->placements[s][index], *best = &read->placements[s][0];
    const allele *gene = model_allele(m, side_segment(s), where->allele);
    const int from = s == SIDE_V ? 0 : deletion,
              to = s == SIDE_V ? gene->length - deletion : gene->length;
    const int edge = where->offset + (s == SIDE_V ? to : from);
    if (from >= to || edge < (s == SIDE_V) || edge > read->length - (s == SIDE_J))
        return false;
    *end = (gene_end){s,
                      where->allele,
                      deletion,
                      edge,
                      s == SIDE_V ? 1 : -1,
                      base_of(gene, s == SIDE_V ? to - 1 : from),
                      templated(m, read, gene, where->offset, from, to)};
    end->bases.p *=
        entry(m, side_deletion(s), where->allele, deletion) *
        (s == SIDE_V
             ? unexplained(read, best->offset, where->offset)
             : unexplained(read, where->offset + gene->length,
                           best->offset + model_allele(m, SEGMENT_J, best->allele)->length));
    return true;
}

static GArray *list_ends(const model *m, const plain_read *read, side s) {
    GArray *ends = g_array_new(FALSE, FALSE, sizeof(gene_end));
    for (int index = 0; index < read->counts[s]; index++) {
        for (int deletion = m->shapes[side_deletion(s)].first;
             deletion <= model_highest(m, side_deletion(s)); deletion++) {
            gene_end end;
            if (make_end(m, read, s, index, deletion, &end))
                g_array_append_val(ends, end);
        }
    }
    return ends;
}

/* Remembers each side's last chain, since an enumeration asks millions of times. */
static double stationary(side s, const double *chain, size_t base) {
    static double chains[SIDE_COUNT][16], answers[SIDE_COUNT][4];
    double *p = answers[s];
    bool known = true;
    for (size_t i = 0; i < 16; i++)
        known &= chains[s][i] == chain[i];
    if (known)
        return p[base];
    memcpy(chains[s], chain, sizeof chains[s]);
    p[0] = p[1] = p[2] = p[3] = 0.25;
    for (int step = 0; step < 100; step++) {
        double next[4] = {0};
        for (size_t i = 0; i < 16; i++)
            next[i % 4] += p[i / 4] * chain[i];
        memcpy(p, next, sizeof next);
    }
    return p[base];
}

/* The probability of the insertion from a gene's end to `other`. Adds `weight` to its counts. */
static double insertion(const model *m, const plain_read *read, const gene_end *end, int other,
                        double *counts, double weight) {
    const int length = (other - end->edge) * end->step;
    const double *chain = model_row(m, side_chain(end->s), 0);
    double p = entry(m, side_insertion(end->s), 0, length);
    if (counts)
        tally(m, counts, side_insertion(end->s), 0, length, weight);
    size_t previous = base_resolve(end->last);
    for (int i = 0; p > 0 && i < length; i++) {
        const size_t base = base_code(read->letters[end->edge + (end->step > 0 ? i : -1 - i)]);
        const bool linked = i > 0 || m->rules == RULES_IGOR;
        if (base < 4 && previous == BASE_UNKNOWN)
            p *= (chain[base] + chain[4 + base] + chain[8 + base] + chain[12 + base]) / 4;
        else if (base < 4)
            p *= linked ? chain[4 * previous + base] : stationary(end->s, chain, base);
        if (counts && linked && base < 4 && previous < 4)
            tally(m, counts, side_chain(end->s), (int)previous, (int)base, weight);
        previous = base;
    }
    return p;
}

typedef struct {
    int allele, five, three, start, end;
    piece bases;
} d_piece;

static bool d_possible(const model *m, int length, int five, int three) {
    if (five + three > length || MIN(five, three) < -length)
        return false;
    return m->rules == RULES_OLGA || (five <= length && (three >= 0 || length - five >= -three));
}

/* Every D segment at every start from `first` to `last`. */
static GArray *list_segments(const model *m, const plain_read *read, int first, int last) {
    GArray *segments = g_array_new(FALSE, FALSE, sizeof(d_piece));
    const event_shape *fives = &m->shapes[EVENT_D5_DEL], *threes = &m->shapes[EVENT_D3_DEL];
    for (size_t i = 0; i < threes->rows * (size_t)threes->width; i++) {
        const int row = (int)i / threes->width, d = row / fives->width;
        const int five = fives->first + row % fives->width,
                  three = threes->first + (int)i % threes->width;
        const allele *gene = model_allele(m, SEGMENT_D, d);
        const double p = entry(m, EVENT_D5_DEL, d, five) * entry(m, EVENT_D3_DEL, row, three);
        const int length = gene->length - five - three;
        for (int start = first;
             p > 0 && d_possible(m, gene->length, five, three) && start + length <= last; start++) {
            d_piece one = {d,
                           five,
                           three,
                           start,
                           start + length,
                           templated(m, read, gene, start - five, five, gene->length - three)};
            one.bases.p *= p;
            g_array_append_val(segments, one);
        }
    }
    return segments;
}

typedef struct {
    GArray *ends[SIDE_COUNT], *segments;
} parts;

static parts list_parts(const model *m, const plain_read *read) {
    parts all = {{list_ends(m, read, SIDE_V), list_ends(m, read, SIDE_J)}};
    int first = read->length, last = 0;
    for (guint i = 0; i < all.ends[SIDE_V]->len; i++)
        first = MIN(first, g_array_index(all.ends[SIDE_V], gene_end, i).edge);
    for (guint i = 0; i < all.ends[SIDE_J]->len; i++)
        last = MAX(last, g_array_index(all.ends[SIDE_J], gene_end, i).edge);
    all.segments = list_segments(m, read, first, last);
    return all;
}

static void parts_clear(parts *all) {
    g_array_unref(all->ends[SIDE_V]);
    g_array_unref(all->ends[SIDE_J]);
    g_array_unref(all->segments);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(parts, parts_clear)

static double genes_probability(const model *m, int v, int j, int d) {
    return entry(m, EVENT_V, 0, v) * entry(m, EVENT_J, v, j) *
           entry(m, EVENT_D, v * model_count(m, SEGMENT_J) + j, d);
}

static double visit(const model *m, const plain_read *read, const gene_end *v, const d_piece *d,
                    const gene_end *j, double *counts) {
    const double p = genes_probability(m, v->allele, j->allele, d->allele) * v->bases.p *
                     d->bases.p * j->bases.p * insertion(m, read, v, d->start, NULL, 0) *
                     insertion(m, read, j, d->end, NULL, 0);
    if (p == 0)
        return 0;
    const event_shape *fives = &m->shapes[EVENT_D5_DEL];
    tally(m, counts, EVENT_V, 0, v->allele, p);
    tally(m, counts, EVENT_J, v->allele, j->allele, p);
    tally(m, counts, EVENT_D, v->allele * model_count(m, SEGMENT_J) + j->allele, d->allele, p);
    tally(m, counts, EVENT_V_DEL, v->allele, v->deletion, p);
    tally(m, counts, EVENT_J_DEL, j->allele, j->deletion, p);
    tally(m, counts, EVENT_D5_DEL, d->allele, d->five, p);
    tally(m, counts, EVENT_D3_DEL, d->allele * fives->width + d->five - fives->first, d->three, p);
    insertion(m, read, v, d->start, counts, p);
    insertion(m, read, j, d->end, counts, p);
    counts[m->size + TOTAL_TEMPLATED] += p * (v->bases.known + d->bases.known + j->bases.known);
    counts[m->size + TOTAL_MISMATCHES] += p * (v->bases.wrong + d->bases.wrong + j->bases.wrong);
    return p;
}

double plain_enumerate(const model *m, const plain_read *read, double *counts, double *best) {
    g_auto(parts) all = list_parts(m, read);
    g_autofree double *sums = g_new0(double, counts_width(m));
    double total = *best = 0;
    for (guint v = 0; v < all.ends[SIDE_V]->len; v++) {
        for (guint j = 0; j < all.ends[SIDE_J]->len; j++) {
            for (guint d = 0; d < all.segments->len; d++) {
                const double p = visit(m, read, &g_array_index(all.ends[SIDE_V], gene_end, v),
                                       &g_array_index(all.segments, d_piece, d),
                                       &g_array_index(all.ends[SIDE_J], gene_end, j), sums);
                total += p;
                *best = MAX(*best, p);
            }
        }
    }
    for (size_t i = 0; total > 0 && i < counts_width(m); i++)
        counts[i] += sums[i] / total;
    return total;
}

/* By allele and place: the summed probability of the gene with an insertion up to there. */
static double *sum_ends(const model *m, const plain_read *read, const GArray *ends, side s) {
    const size_t places = (size_t)read->length + 1;
    double *sums = g_new0(double, m->alleles[side_segment(s)]->len *places);
    for (guint i = 0; i < ends->len; i++) {
        const gene_end *end = &g_array_index(ends, gene_end, i);
        for (size_t at = 0; at < places; at++)
            sums[(size_t)end->allele * places + at] +=
                end->bases.p * insertion(m, read, end, (int)at, NULL, 0);
    }
    return sums;
}

double plain_likelihood(const model *m, const plain_read *read) {
    g_auto(parts) all = list_parts(m, read);
    g_autofree double *forward = sum_ends(m, read, all.ends[SIDE_V], SIDE_V);
    g_autofree double *backward = sum_ends(m, read, all.ends[SIDE_J], SIDE_J);
    const size_t places = (size_t)read->length + 1;
    double total = 0;
    for (int pair = 0; pair < model_count(m, SEGMENT_V) * model_count(m, SEGMENT_J); pair++) {
        const int v = pair / model_count(m, SEGMENT_J), j = pair % model_count(m, SEGMENT_J);
        const double *starts = forward + (size_t)v * places, *ends = backward + (size_t)j * places;
        const bool placed = row_sum(starts, places) > 0 && row_sum(ends, places) > 0;
        double genes[MAX_ALLELES];
        for (int d = 0; placed && d < model_count(m, SEGMENT_D); d++)
            genes[d] = genes_probability(m, v, j, d);
        for (guint i = 0; placed && i < all.segments->len; i++) {
            const d_piece *d = &g_array_index(all.segments, d_piece, i);
            total += genes[d->allele] * starts[d->start] * d->bases.p * ends[d->end];
        }
    }
    return total;
}

/* The window is the whole read. */
void plain_to_alignment(const model *m, const plain_read *read, alignment *aligned) {
    aligned->head = (alignment_head){.length = (int16_t)read->length};
    bases_encode(vf_text_of(read->letters), aligned->bases);
    for (side s = 0; s < SIDE_COUNT; s++) {
        aligned->head.counts[s] = (uint16_t)read->counts[s];
        for (int i = 0; i < read->counts[s]; i++) {
            const plain_placement *where = &read->placements[s][i];
            const allele *gene = model_allele(m, side_segment(s), where->allele);
            const int tail = MIN(gene->length, model_highest(m, side_deletion(s)));
            const piece body = templated(m, read, gene, where->offset, s == SIDE_V ? 0 : tail,
                                         s == SIDE_V ? gene->length - tail : gene->length);
            const int end =
                s == SIDE_V ? where->offset + gene->length : read->length - where->offset;
            aligned->placements[s][i] = (placement){(uint16_t)where->allele, (int16_t)end,
                                                    (uint16_t)body.known, (uint16_t)body.wrong};
        }
    }
    const plain_placement *j = &read->placements[SIDE_J][0];
    aligned->head.scored = (int16_t)lround(
        -log2(unexplained(read, read->placements[SIDE_V][0].offset,
                          j->offset + model_allele(m, SEGMENT_J, j->allele)->length)) /
        2);
}

void plain_from_alignment(const model *m, const char *letters, const alignment *aligned,
                          plain_read *read) {
    read->letters = letters;
    read->length = (int)strlen(letters);
    for (side s = 0; s < SIDE_COUNT; s++) {
        read->counts[s] = aligned->head.counts[s];
        for (int i = 0; i < read->counts[s]; i++) {
            const placement *where = &aligned->placements[s][i];
            const int offset = s == SIDE_V
                                   ? where->end - model_allele(m, SEGMENT_V, where->allele)->length
                                   : aligned->head.length - where->end;
            read->placements[s][i] =
                (plain_placement){where->allele, aligned->head.offset + offset};
        }
    }
}
