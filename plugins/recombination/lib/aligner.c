/* Seeds vote for the place of the V's pivot, and every V is compared there. The J is found the same
 * way in the rest of the read, reversed. */
#include "recombination/lib/aligner.h"

#include <stdlib.h>

#include "lib/bases.h"
#include "recombination/lib/genes.h"
#include "recombination/lib/indel_repair.h"

/* Scores, in bits. A few bases of J match by chance at the end of any read, so a weak J is
 * believed only in a short read, whose design stops it there. */
enum {
    LEAST_V = 30,
    SURE_V = 100,
    LEAST_REPAIRED_V = 50,
    LEAST_REPAIR_GAIN = 12,
    LEAST_REPAIR_SEEDS = 12,
    LEAST_J_PLACEMENT = 6,
    LEAST_J_IN_SHORT_READ = 8,
    LEAST_J_IN_LONG_READ = 20,
    LEAST_J_INSIDE_READ = 24,
    SURE_J = 40
};

enum {
    SHORT_READ = 130,
    DISTANT_ONE_IN = 20, /* mismatches in a V */
    LONGEST_BARE_JUNCTION = 150,
    SHORTEST_JUNCTION = 6,
    MAX_J_PLACEMENTS = 128
};

struct aligner {
    gene_index sides[SIDE_COUNT];
    gene_lookup *names[SIDE_COUNT];
    const gene_scanner *scanner;
};

/* A way to read the sequence, and the V hits that it gives. */
typedef struct {
    oriented_read read;
    hit_list hits;
    bool reversed, repaired;
} attempt;

struct aligner_scratch {
    attempt attempts[4]; /* each strand, and its repair */
    oriented_read mirror;
    hit_list j_hits;
    bool allowed[MAX_ALLELES];
};

aligner *aligner_new(const model *m, vf_simd_level level) {
    aligner *all = g_new(aligner, 1);
    for (side s = 0; s < SIDE_COUNT; s++) {
        gene_index_build(&all->sides[s], m, s);
        all->names[s] = gene_lookup_new(m, side_segment(s));
    }
    all->scanner = VF_SIMD_PICK(gene_scanner, level);
    return all;
}

void aligner_free(aligner *all) {
    for (side s = 0; s < SIDE_COUNT; s++) {
        gene_index_clear(&all->sides[s]);
        gene_lookup_free(all->names[s]);
    }
    g_free(all);
}

aligner_scratch *aligner_scratch_new(void) { return g_new0(aligner_scratch, 1); }

static void hits_reset(hit_list *list) {
    list->count = 0;
    list->best_score = INT_MIN / 2;
}

static int compare_hits(const void *left, const void *right) {
    const gene_hit *a = left, *b = right;
    return a->score != b->score     ? b->score - a->score
           : a->allele != b->allele ? a->allele - b->allele
                                    : a->pivot - b->pivot;
}

/* Keeps the best hits, in order. */
static void hits_settle(hit_list *list, int least, int most) {
    least = MAX(least, list->best_score - SCORE_WINDOW);
    int kept = 0;
    for (int i = 0; i < list->count; i++)
        if (list->hits[i].score >= least)
            list->hits[kept++] = list->hits[i];
    qsort(list->hits, (size_t)kept, sizeof *list->hits, compare_hits);
    list->count = MIN(kept, most);
}

static pivot_votes scan_v(const aligner *all, attempt *way) {
    all->scanner->pack(&way->read);
    const pivot_votes votes = all->scanner->vote(&all->sides[SIDE_V], &way->read);
    hits_reset(&way->hits);
    for (int i = 0; i < votes.count; i++)
        all->scanner->scan(&all->sides[SIDE_V], &way->read, votes.places[i], NULL, &way->hits);
    hits_settle(&way->hits, INT_MIN, MAX_PLACEMENTS);
    return votes;
}

/* The gene that fits best in patches, which is the one to align to with gaps. */
static gene_hit patchy_best(const aligner *all, const oriented_read *read,
                            const pivot_votes *votes) {
    gene_hit best = {.score = -1};
    for (int i = 0; i < MIN(votes->count, 2); i++) {
        for (int gene = 0; gene < all->sides[SIDE_V].count; gene++) {
            const int score =
                all->scanner->compare(&all->sides[SIDE_V], read, gene, votes->places[i])
                    .patchy_score;
            if (score > best.score)
                best = (gene_hit){.allele = gene, .pivot = votes->places[i], .score = score};
        }
    }
    return best;
}

/* Returns `way` or, if that fits better, its repair, which is the next attempt. */
static attempt *find_v(const aligner *all, attempt *way) {
    const gene_index *index = &all->sides[SIDE_V];
    const pivot_votes votes = scan_v(all, way);
    const gene_hit *best = &way->hits.hits[0];
    if (votes.seeds < LEAST_REPAIR_SEEDS ||
        (best->score >= LEAST_V && best->pivot == votes.places[0] &&
         !all->scanner->compare(index, &way->read, best->allele, best->pivot).broken))
        return way;
    attempt *repair = way + 1;
    const gene_hit guide = patchy_best(all, &way->read, &votes);
    indel_repair(&index->genes[guide.allele], &way->read, guide.pivot, &repair->read);
    repair->reversed = way->reversed;
    repair->repaired = true;
    scan_v(all, repair);
    return repair->hits.best_score >= MAX(LEAST_REPAIRED_V, best->score + LEAST_REPAIR_GAIN)
               ? repair
               : way;
}

static attempt *find_v_on_either_strand(const aligner *all, aligner_scratch *scratch) {
    attempt *forward = find_v(all, &scratch->attempts[0]);
    if (forward->hits.best_score >= SURE_V)
        return forward;
    attempt *reverse = &scratch->attempts[2];
    reverse->read.length = scratch->attempts[0].read.length;
    memcpy(reverse->read.codes, scratch->attempts[0].read.codes, (size_t)reverse->read.length);
    bases_reverse_complement(reverse->read.codes, (size_t)reverse->read.length);
    reverse->reversed = true;
    reverse = find_v(all, reverse);
    return reverse->hits.best_score > forward->hits.best_score ? reverse : forward;
}

/* Reverses the read's bases from `start` to `end`. */
static void reflect(const aligner *all, const oriented_read *read, int start, int end,
                    oriented_read *mirror) {
    mirror->length = end - start;
    const uint8_t *restrict from = read->codes;
    uint8_t *restrict to = mirror->codes;
    for (int i = 0; i < end - start; i++)
        to[i] = from[end - 1 - i];
    all->scanner->pack(mirror);
}

/* Fills the J hits, with pivots counted back from `*end`. */
static bool find_j(const aligner *all, aligner_scratch *scratch, const attempt *way, int *end) {
    const gene_index *index = &all->sides[SIDE_J];
    const int v_pivot = way->hits.hits[0].pivot;
    const int start = CLAMP(v_pivot, 0, way->read.length);
    *end = CLAMP(v_pivot + MAX_WINDOW, start, way->read.length);
    reflect(all, &way->read, start, *end, &scratch->mirror);
    const int last = MIN(*end - v_pivot - SHORTEST_JUNCTION, scratch->mirror.length);
    const pivot_votes votes = all->scanner->vote(index, &scratch->mirror);
    hit_list *hits = &scratch->j_hits;
    hits_reset(hits);
    for (int i = 0; i < votes.count; i++)
        if (votes.places[i] <= last)
            all->scanner->scan(index, &scratch->mirror, votes.places[i], NULL, hits);
    if (hits->best_score < SURE_J) {
        hits_reset(hits);
        for (int pivot = -index->longest_reach; pivot <= last; pivot++)
            all->scanner->scan(index, &scratch->mirror, pivot, NULL, hits);
    }
    hits_settle(hits, LEAST_J_PLACEMENT, MAX_J_PLACEMENTS);
    if (hits->count == 0)
        return false;
    const gene_hit *best = &hits->hits[0];
    const bool runs_off = best->pivot <= index->genes[best->allele].pivot;
    return best->score >= (!runs_off                        ? LEAST_J_INSIDE_READ
                           : way->read.length <= SHORT_READ ? LEAST_J_IN_SHORT_READ
                                                            : LEAST_J_IN_LONG_READ);
}

/* The window's edge on one side, in that side's orientation. */
static int window_edge(const gene_index *index, const hit_list *list) {
    int edge = list->hits[0].pivot;
    for (int i = 0; i < list->count; i++) {
        const oriented_gene *gene = &index->genes[list->hits[i].allele];
        edge = MIN(edge, list->hits[i].pivot - gene->pivot + gene->body);
    }
    return MAX(0, edge);
}

static int count_known(const oriented_read *read, int start, int end) {
    int known = 0;
    for (int at = MAX(0, start); at < MIN(end, read->length); at++)
        known += read->codes[at] < BASE_UNKNOWN;
    return known;
}

static read_status assemble(const aligner *all, const aligner_scratch *scratch, const attempt *way,
                            int j_origin, alignment *read) {
    const hit_list *lists[SIDE_COUNT] = {&way->hits, &scratch->j_hits};
    alignment_head *head = &read->head;
    int edges[SIDE_COUNT], gene_starts[SIDE_COUNT];
    for (side s = 0; s < SIDE_COUNT; s++) {
        const gene_index *index = &all->sides[s];
        edges[s] = window_edge(index, lists[s]);
        head->counts[s] = (uint16_t)lists[s]->count;
        head->pivots[s] = (int16_t)(lists[s]->hits[0].pivot - edges[s]);
        gene_starts[s] = lists[s]->hits[0].pivot - index->genes[lists[s]->hits[0].allele].pivot;
        for (int i = 0; i < lists[s]->count; i++) {
            const gene_hit *hit = &lists[s]->hits[i];
            const oriented_gene *gene = &index->genes[hit->allele];
            read->placements[s][i] =
                (placement){(uint16_t)hit->allele,
                            (int16_t)(hit->pivot - gene->pivot + gene->length - edges[s]),
                            (uint16_t)hit->covered, (uint16_t)hit->mismatches};
        }
    }
    const int start = edges[SIDE_V], end = j_origin - edges[SIDE_J];
    if (end <= start || end - start > MAX_WINDOW)
        return READ_NO_SCENARIO;
    const gene_hit *v = &way->hits.hits[0];
    const framework_match match =
        all->scanner->compare(&all->sides[SIDE_V], &way->read, v->allele, v->pivot);
    head->reversed = way->reversed;
    head->repaired = way->repaired;
    head->length = (int16_t)(end - start);
    head->offset = (int16_t)(start + scratch->attempts[0].read.length - way->read.length);
    head->scored =
        (int16_t)count_known(&way->read, gene_starts[SIDE_V], j_origin - gene_starts[SIDE_J]);
    head->v_covered = (int16_t)match.covered;
    head->v_mismatches = (int16_t)match.mismatches;
    head->outside[SIDE_V] = (int16_t)start;
    head->outside[SIDE_J] = (int16_t)(way->read.length - end);
    memcpy(read->bases, way->read.codes + start, (size_t)(end - start));
    return READ_USED;
}

/* A junction starts and ends at the pivots. Its genes are those called or, with no call, any. */
static read_status align_junction(const aligner *all, aligner_scratch *scratch,
                                  const read_fields *fields, alignment *read) {
    attempt *way = &scratch->attempts[0];
    if (way->read.length < SHORTEST_JUNCTION || way->read.length > MAX_WINDOW)
        return READ_NO_SCENARIO;
    all->scanner->pack(&way->read);
    reflect(all, &way->read, 0, way->read.length, &scratch->mirror);
    for (side s = 0; s < SIDE_COUNT; s++) {
        const gene_index *index = &all->sides[s];
        hit_list *hits = s == SIDE_V ? &way->hits : &scratch->j_hits;
        const calls_match called = gene_lookup_find(
            all->names[s], s == SIDE_V ? fields->v_call : fields->j_call, scratch->allowed);
        for (int i = 0; i < index->count; i++)
            scratch->allowed[i] =
                index->anchored[i] && (scratch->allowed[i] || called == CALLS_NONE);
        hits_reset(hits);
        all->scanner->scan(index, s == SIDE_V ? &way->read : &scratch->mirror, 0, scratch->allowed,
                           hits);
        hits_settle(hits, INT_MIN, s == SIDE_V ? MAX_PLACEMENTS : MAX_J_PLACEMENTS);
        if (hits->count == 0)
            return s == SIDE_V ? READ_UNKNOWN_V : READ_UNKNOWN_J;
    }
    read->head.bare = true;
    return assemble(all, scratch, way, way->read.length, read);
}

static bool could_be_junction(const oriented_read *read) {
    return read->length >= SHORTEST_JUNCTION && read->length <= LONGEST_BARE_JUNCTION &&
           codon_residue(read->codes) == 'C' &&
           strchr("FW", codon_residue(read->codes + read->length - 3));
}

static read_status align(const aligner *all, aligner_scratch *scratch, const read_fields *fields,
                         alignment *read) {
    const bool bare =
        fields->sequence.size == 0 || vf_text_equal(fields->sequence, fields->junction);
    const vf_text text = bare ? fields->junction : fields->sequence;
    oriented_read *given = &scratch->attempts[0].read;
    if (text.size > MAX_READ_LENGTH)
        return READ_TOO_LONG;
    given->length = (int)bases_encode(text, given->codes);
    if (given->length <= 0)
        return given->length == 0 ? READ_EMPTY : READ_NOT_NUCLEOTIDES;
    if (bare)
        return align_junction(all, scratch, fields, read);
    const attempt *way = find_v_on_either_strand(all, scratch);
    const bool found = way->hits.best_score >= LEAST_V;
    if (could_be_junction(given) && (!found || (!way->reversed && way->hits.hits[0].pivot == 0)))
        return align_junction(all, scratch, fields, read);
    int j_origin = 0;
    if (!found)
        return READ_NO_V;
    return find_j(all, scratch, way, &j_origin) ? assemble(all, scratch, way, j_origin, read)
                                                : READ_NO_J;
}

/* A read whose called gene the model lacks matches no gene or, if short, a distant relative. */
static read_status blame_missing_gene(const aligner *all, aligner_scratch *scratch,
                                      const read_fields *fields, const alignment_head *head) {
    const bool distant = head->status == READ_USED && fields->sequence.size <= SHORT_READ &&
                         DISTANT_ONE_IN * head->v_mismatches > head->v_covered;
    if ((head->status == READ_NO_V || distant) &&
        gene_lookup_find(all->names[SIDE_V], fields->v_call, scratch->allowed) == CALLS_UNKNOWN)
        return READ_UNKNOWN_V;
    if (head->status == READ_NO_J &&
        gene_lookup_find(all->names[SIDE_J], fields->j_call, scratch->allowed) == CALLS_UNKNOWN)
        return READ_UNKNOWN_J;
    return (read_status)head->status;
}

void aligner_align(const aligner *all, aligner_scratch *scratch, const read_fields *fields,
                   alignment *read) {
    read->head = (alignment_head){0};
    read->head.status = (uint8_t)align(all, scratch, fields, read);
    /* A read may be too short to place, and yet come with its junction and calls. */
    const read_fields called = {
        .junction = fields->junction, .v_call = fields->v_call, .j_call = fields->j_call};
    if ((read->head.status == READ_NO_V || read->head.status == READ_NO_J) &&
        called.junction.size > 0 && called.v_call.size > 0 && called.j_call.size > 0 &&
        fields->sequence.size <= SHORT_READ && align(all, scratch, &called, read) == READ_USED)
        read->head.status = READ_USED;
    read->head.status = (uint8_t)blame_missing_gene(all, scratch, fields, &read->head);
}
