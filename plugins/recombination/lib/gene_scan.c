/* Compiled per SIMD level, for the population count. Mismatches of 64 bases at once are
 *
 *   ((read.low ^ gene.low) | (read.high ^ gene.high)) & read.mask & gene.mask */
#include "recombination/lib/gene_scan.h"

#include "lib/bases.h"

enum { PAD_WORDS = (READ_PADDING + 63) / 64 };

/* Bit 0 of each of eight bytes, gathered into one byte. */
static inline uint64_t gather_bits(uint64_t bytes) {
    return (bytes & 0x0101010101010101U) * 0x0102040810204080U >> 56;
}

static void pack(oriented_read *read) {
    const int words = (read->length + 63) / 64;
    memset(read->codes + read->length, BASE_UNKNOWN, (size_t)(64 * words - read->length));
    for (int word = 0; word < words; word++) {
        base_word packed = {0};
        for (int shift = 0; shift < 64; shift += 8) {
            uint64_t bytes = 0;
            memcpy(&bytes, &read->codes[64 * word + shift], sizeof bytes);
            bytes = GUINT64_FROM_LE(bytes);
            packed.low |= gather_bits(bytes) << shift;
            packed.high |= gather_bits(bytes >> 1) << shift;
            packed.mask |= gather_bits(~bytes >> 2) << shift;
        }
        read->planes[PAD_WORDS + word] = packed;
    }
    memset(read->planes, 0, PAD_WORDS * sizeof(base_word));
    memset(read->planes + PAD_WORDS + words, 0, PAD_WORDS * sizeof(base_word));
}

static inline base_word word_at(const oriented_read *read, int position) {
    const unsigned bit = (unsigned)(position + 64 * PAD_WORDS);
    const base_word *at = &read->planes[bit / 64];
    const unsigned shift = bit % 64;
    return (base_word){at[0].low >> shift | at[1].low << 1 << (63 - shift),
                       at[0].high >> shift | at[1].high << 1 << (63 - shift),
                       at[0].mask >> shift | at[1].mask << 1 << (63 - shift)};
}

static inline uint64_t differences(base_word a, base_word b) {
    return (a.low ^ b.low) | (a.high ^ b.high);
}

static inline int count_bits(uint64_t bits) { return __builtin_popcountll(bits); }

static inline uint16_t most_votes(const uint16_t *votes, int places) {
    uint16_t most = 0;
    for (int place = 0; place < places; place++)
        most = MAX(most, votes[place]);
    return most;
}

static pivot_votes rank_votes(const uint16_t *votes, int places, int stride) {
    enum { VOTE_BLOCK = 32 };
    const uint16_t most = most_votes(votes, places);
    pivot_votes best = {.seeds = most * stride};
    int counts[MAX_PIVOTS + 1];
    int ranked[MAX_PIVOTS + 1];
    const int least = most / 3 + 1;
    for (int place = 0; place < places; place++) {
        while (place % VOTE_BLOCK == 0 && place + VOTE_BLOCK < places &&
               most_votes(votes + place, VOTE_BLOCK) < least)
            place += VOTE_BLOCK;
        if (votes[place] < least)
            continue;
        int rank = best.count;
        for (; rank > 0 && counts[rank - 1] < votes[place]; rank--) {
            counts[rank] = counts[rank - 1];
            ranked[rank] = ranked[rank - 1];
        }
        counts[rank] = votes[place];
        ranked[rank] = place - MAX_GENE_LENGTH;
        best.count = MIN(best.count + 1, MAX_PIVOTS);
    }
    memcpy(best.places, ranked, (size_t)best.count * sizeof *ranked);
    return best;
}

/* A k-mer's code, first base highest, from k bytes. An unknown base counts as A. */
static inline uint32_t kmer_at(const uint8_t *codes, int k) {
    uint64_t bits = 0;
    memcpy(&bits, codes, sizeof bits);
    bits = GUINT64_FROM_BE(bits) & 0x0303030303030303U;
    bits = (bits | bits >> 6) & 0x000F000F000F000FU;
    bits = (bits | bits >> 12) & 0x000000FF000000FFU;
    return (uint32_t)((bits | bits >> 24) & 0xFFFF) >> (16 - 2 * k);
}

static pivot_votes vote(const gene_index *index, const oriented_read *read) {
    uint16_t votes[MAX_READ_LENGTH + 3 * MAX_GENE_LENGTH];
    const int places = read->length + MAX_GENE_LENGTH + index->frame_pivot;
    const int stride = MIN(4, 1 + read->length / 100);
    memset(votes, 0, (size_t)places * sizeof *votes);
    for (int at = 0; at + index->seed_length <= read->length; at += stride) {
        const uint32_t *range = &index->seed_starts[kmer_at(read->codes + at, index->seed_length)];
        for (uint32_t seed = range[0]; seed < range[1]; seed++)
            votes[MAX_GENE_LENGTH + at + index->seed_distances[seed]]++;
    }
    return rank_votes(votes, places, stride);
}

/* The best score of a prefix of the tail. It ends just before a mismatch, or with the tail. */
static inline int tail_score(base_word tail, base_word bases) {
    const uint64_t known = tail.mask & bases.mask;
    uint64_t wrong = differences(tail, bases) & known;
    int best = 0;
    for (int penalty = 0;; penalty += MISMATCH_COST, wrong &= wrong - 1) {
        const int score = MATCH_SCORE * count_bits(known & (wrong - 1) & ~wrong) - penalty;
        best = MAX(best, score);
        if (!wrong || score < best - 3 * MISMATCH_COST)
            return best;
    }
}

/* Drops the hits that a better one has pushed out of the window, and if need be the later half. */
static void make_room(hit_list *list) {
    int kept = 0;
    for (int i = 0; i < list->count; i++)
        if (list->hits[i].score >= list->best_score - (kept < MAX_ALLELES / 2 ? SCORE_WINDOW : 0) &&
            kept < MAX_ALLELES)
            list->hits[kept++] = list->hits[i];
    list->count = kept;
}

static void scan(const gene_index *index, const oriented_read *read, int pivot, const bool *allowed,
                 hit_list *list) {
    base_word frame[MAX_FRAME_WORDS] = {0};
    int first = index->words, end = 0;
    for (int word = 0; word < index->words; word++) {
        frame[word] = word_at(read, pivot - index->frame_pivot + 64 * word);
        if (frame[word].mask) {
            first = MIN(first, word);
            end = word + 1;
        }
    }
    if (list->count > MAX_ALLELES)
        make_room(list);
    for (int i = 0; i < index->count; i++) {
        if (allowed && !allowed[i])
            continue;
        const base_word *body = &index->bodies[(size_t)i * (size_t)index->words];
        gene_hit hit = {i, pivot, 0, 0, 0};
        for (int word = first; word < end; word++) {
            const uint64_t known = frame[word].mask & body[word].mask;
            hit.covered += count_bits(known);
            hit.mismatches += count_bits(differences(frame[word], body[word]) & known);
        }
        const oriented_gene *gene = &index->genes[i];
        hit.score = MATCH_SCORE * hit.covered - MISMATCH_COST * hit.mismatches;
        const int needed = list->best_score - SCORE_WINDOW;
        if (hit.score + MATCH_SCORE * (gene->length + MAX_PALINDROME - gene->body) < needed)
            continue;
        hit.score += tail_score(index->tails[i], word_at(read, pivot - gene->pivot + gene->body));
        if (hit.score < needed)
            continue;
        list->best_score = MAX(list->best_score, hit.score);
        list->hits[list->count++] = hit;
    }
}

static framework_match compare(const gene_index *index, const oriented_read *read, int allele_index,
                               int pivot) {
    framework_match match = {0};
    const size_t row = (size_t)allele_index * (size_t)index->words;
    uint64_t previous = 0;
    for (int word = 0; word < index->words; word++) {
        const base_word bases = word_at(read, pivot - index->frame_pivot + 64 * word);
        const uint64_t known = bases.mask & index->frameworks[row + (size_t)word];
        const uint64_t wrong = differences(bases, index->bodies[row + (size_t)word]) & known;
        match.covered += count_bits(known);
        match.mismatches += count_bits(wrong);
        match.patchy_score += MAX(0, MATCH_SCORE * count_bits(known) - 5 * count_bits(wrong));
        /* Half of twelve neighbouring bases, at every fourth position. */
        match.broken |= count_bits(previous >> 56 | (wrong & 0xF) << 8) >= 6 ||
                        count_bits(previous >> 60 | (wrong & 0xFF) << 4) >= 6;
        for (uint64_t rest = wrong; count_bits(rest) >= 6; rest >>= 4)
            match.broken |= count_bits(rest & 0xFFF) >= 6;
        previous = wrong;
    }
    return match;
}

const gene_scanner VF_SIMD_NAME(gene_scanner) = {pack, vote, scan, compare};
