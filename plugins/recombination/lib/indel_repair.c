/* Banded Smith-Waterman with affine gaps. Row i is a base of the gene, and column k the base
 * i + k - HALF_BAND + diagonal of the read:
 *
 *   skip_gene[i][k] = max(best[i-1][k+1] - OPEN, skip_gene[i-1][k+1] - EXTEND)
 *   skip_read[i][k] = max(best[i][k-1] - OPEN, skip_read[i][k-1] - EXTEND)
 *   best[i][k]      = max(0, best[i-1][k] + score, skip_gene[i][k], skip_read[i][k]) */
#include "recombination/lib/indel_repair.h"

#include "lib/bases.h"

enum {
    HALF_BAND = 30,
    BAND = 2 * HALF_BAND + 1,
    MISMATCH = 4,
    OPEN = 16,
    EXTEND = 1,
    NEVER = -10000
};

/* The low bits of a trace say where best[][] came from, and the flags that a gap goes on. */
enum {
    FROM_START,
    FROM_PAIR,
    FROM_SKIP_GENE,
    FROM_SKIP_READ,
    GENE_GAP_GOES_ON = 4,
    READ_GAP_GOES_ON = 8
};

typedef struct {
    int diagonal;
    int row, column; /* of the best cell */
    uint8_t traces[MAX_GENE_LENGTH][BAND];
} band;

static void fill(band *grid, const oriented_gene *gene, const oriented_read *read) {
    int best[BAND + 1] = {0};
    int skip_gene[BAND + 1] = {0};
    int top = 0;
    for (int i = 0; i < gene->length; i++) {
        const int open = i < gene->pivot ? OPEN : -NEVER;
        int left = 0, skip_read = NEVER;
        for (int k = 0; k < BAND; k++) {
            const int at = i + k - HALF_BAND + grid->diagonal;
            const uint8_t base = at >= 0 && at < read->length ? read->codes[at] : BASE_INVALID;
            const int pair = best[k] + (base == gene->codes[i] ? MATCH_SCORE
                                        : base == BASE_UNKNOWN ? 0
                                        : base == BASE_INVALID ? NEVER
                                                               : -MISMATCH);
            const bool gene_gap_goes_on = skip_gene[k + 1] - EXTEND > best[k + 1] - open;
            const bool read_gap_goes_on = skip_read - EXTEND > left - open;
            skip_gene[k] = gene_gap_goes_on ? skip_gene[k + 1] - EXTEND : best[k + 1] - open;
            skip_read = read_gap_goes_on ? skip_read - EXTEND : left - open;
            left = best[k] = MAX(MAX(0, pair), MAX(skip_gene[k], skip_read));
            const int from = left == 0              ? FROM_START
                             : left == pair         ? FROM_PAIR
                             : left == skip_gene[k] ? FROM_SKIP_GENE
                                                    : FROM_SKIP_READ;
            grid->traces[i][k] = (uint8_t)(from | gene_gap_goes_on * GENE_GAP_GOES_ON |
                                           read_gap_goes_on * READ_GAP_GOES_ON);
            if (left > top) {
                top = left;
                grid->row = i;
                grid->column = k;
            }
        }
    }
}

void indel_repair(const oriented_gene *gene, const oriented_read *read, int pivot,
                  oriented_read *repaired) {
    band grid;
    grid.diagonal = pivot - gene->pivot;
    grid.row = -1;
    grid.column = 0;
    fill(&grid, gene, read);
    uint8_t aligned[MAX_GENE_LENGTH];
    int i = grid.row, k = grid.column, gap = FROM_START;
    while (i >= 0 && k >= 0 && k < BAND) {
        const uint8_t trace = grid.traces[i][k];
        const int from = gap != FROM_START ? gap : trace & 3;
        if (from == FROM_START)
            break;
        if (from == FROM_PAIR) {
            aligned[i] = read->codes[i + k - HALF_BAND + grid.diagonal];
            i--;
        } else if (from == FROM_SKIP_GENE) {
            gap = trace & GENE_GAP_GOES_ON ? from : FROM_START;
            aligned[i--] = BASE_UNKNOWN;
            k++;
        } else {
            gap = trace & READ_GAP_GOES_ON ? from : FROM_START;
            k--;
        }
    }
    const int size = grid.row - i;
    const int rest = size > 0 ? grid.row + grid.column - HALF_BAND + grid.diagonal + 1 : 0;
    memcpy(repaired->codes, aligned + i + 1, (size_t)size);
    memcpy(repaired->codes + size, read->codes + rest, (size_t)(read->length - rest));
    repaired->length = size + read->length - rest;
}
