/* A V(D)J recombination model:
 *
 *   P(V) P(J|V) P(D|V,J) P(delV|V) P(delJ|J) P(delD5|D) P(delD3|D,delD5)
 *
 * with an insertion length and a dinucleotide chain at each junction, and one error rate. A VJ
 * model is held as one whose only D is empty and whose DJ insertion has length 0, so that
 * everything but the files treats both alike. */
#ifndef MODEL_H
#define MODEL_H

#include <glib.h>
#include <vdjflow/base.h>

enum {
    MAX_ALLELES = 4096, /* of one segment */
    MAX_GENE_LENGTH = 480,
    MAX_D_LENGTH = 48,
    MAX_PALINDROME = 6,
    MAX_DELETION = 56,
    MAX_INSERTION = 120,
    MAX_PARAMETERS = 50000000,
    NO_ANCHOR = -1
};

typedef enum { SEGMENT_V, SEGMENT_D, SEGMENT_J, SEGMENT_COUNT } segment;

typedef struct {
    const char *name;
    const char *sequence; /* upper case, without gaps */
    const char *function; /* as IMGT writes it: F, (F), ORF, P ...; empty when not known */
    int length;
    int anchor; /* the first base of the conserved Cys of a V, or Phe or Trp of a J */
} allele;

/* The tables of probabilities. Each row is a distribution over the last index. */
typedef enum {
    EVENT_V,      /* [v] */
    EVENT_J,      /* [v][j] */
    EVENT_D,      /* [v][j][d] */
    EVENT_V_DEL,  /* [v][deletion] */
    EVENT_D5_DEL, /* [d][deletion] */
    EVENT_D3_DEL, /* [d][5' deletion][deletion] */
    EVENT_J_DEL,  /* [j][deletion] */
    EVENT_VD_INS, /* [length] */
    EVENT_DJ_INS,
    EVENT_VD_CHAIN, /* [previous][next], away from V */
    EVENT_DJ_CHAIN, /* [previous][next], away from J */
    EVENT_COUNT
} event;

extern const char *const EVENT_NAMES[EVENT_COUNT + 1];

/* The events that a table is conditioned on, outermost first, ended by EVENT_COUNT. */
const event *event_parents(event which);

/* For the first three events. */
static inline segment event_segment(event which) {
    return which == EVENT_V ? SEGMENT_V : which == EVENT_J ? SEGMENT_J : SEGMENT_D;
}

typedef struct {
    size_t start; /* in the model's one array */
    size_t rows;
    int width;
    int first; /* the value of column 0: deletions start below zero, with the palindromes */
} event_shape;

/* IGoR and OLGA read the same tables differently; doc/models.md lists how. */
typedef enum { RULES_IGOR, RULES_OLGA } model_rules;
extern const char *const RULES_NAMES[];

/* The reads that a model was fitted to. */
typedef enum { FRAME_UNKNOWN, FRAME_ALL, FRAME_PRODUCTIVE, FRAME_NONPRODUCTIVE } frame_class;
extern const char *const FRAME_NAMES[];

typedef struct {
    GArray *alleles[SEGMENT_COUNT];
    GStringChunk *strings;
    event_shape shapes[EVENT_COUNT];
    size_t size;
    double *p;
    double error_rate;
    model_rules rules;
    frame_class frame;
    int64_t read_count; /* 0 when not known */
    int v_span,
        j_span; /* bases of the typical read before and after the junction; -1 if not known */
} model;

/* Build a model in three steps: add its alleles, set the ranges, then allocate. */
model *model_new(void);
void model_add_allele(model *m, segment part, const allele *gene);
void model_set_range(model *m, event which, int lowest, int highest);
/* Checks the limits above, and makes all probabilities zero. No D allele means a VJ model. */
bool model_allocate(model *m, vf_error *error);

model *model_copy(const model *m);
void model_free(model *m);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(model, model_free)

static inline int model_count(const model *m, segment part) { return (int)m->alleles[part]->len; }

static inline const allele *model_allele(const model *m, segment part, int index) {
    return &g_array_index(m->alleles[part], allele, index);
}

static inline bool model_has_d(const model *m) { return model_allele(m, SEGMENT_D, 0)->length > 0; }

/* Where a row starts, in the model's array or in any laid out like it. */
static inline size_t model_at(const model *m, event which, size_t row) {
    return m->shapes[which].start + row * (size_t)m->shapes[which].width;
}

static inline double *model_row(const model *m, event which, size_t row) {
    return m->p + model_at(m, which, row);
}

static inline int model_highest(const model *m, event which) {
    return m->shapes[which].first + m->shapes[which].width - 1;
}

/* Whether an entry describes something that the gene's length and the model's rules allow. */
bool model_feasible(const model *m, event which, size_t row, int column);

/* OLGA's rules leave out alleles that are not functional or have no anchor. */
bool model_allele_usable(const model *m, const allele *gene);

/* The column of a parent event in a row of a table. */
int model_row_parent(const model *m, event which, size_t row, size_t parent);

/* A column as an allele, a length or a base. `buffer` holds the last two. */
const char *model_value_name(const model *m, event which, int column, char buffer[32]);
/* A row's conditions, with spaces between. The caller frees it. */
char *model_row_name(const model *m, event which, size_t row);

/* A model with only the V and J alleles that are marked. A dropped allele's probability goes to
 * the kept ones of its gene, if there are any. */
model *model_restrict(const model *m, const bool *v_kept, const bool *j_kept, vf_error *error);

/* "IGH" and the like, from the J names; empty when they do not say. */
const char *model_locus(const model *m);

/* Base codes of a gene between its two longest palindromes: length + 2 * MAX_PALINDROME of them. */
void allele_extended(const allele *gene, uint8_t *codes);

/* ---- probabilities.c ---- */

double row_sum(const double *row, size_t width);
/* Scales a row to sum to 1. A row of zeros stays as it is. */
void row_normalise(double *row, size_t width);

/* Uniform over what is feasible. */
void model_make_flat(model *m);

/* Whether J or D is drawn differently for some V. */
bool model_depends_on_v(const model *m);

/* Under OLGA's rules a VDJ model has P(V) P(D,J). Other models are left as they are. */
void model_apply_rules(model *m);

/* The probability of each row's condition; 1 for a chain's. The caller frees it. */
double *model_row_weights(const model *m, event which);

/* The probability of each allele of a segment. The caller frees it. */
double *model_usage(const model *m, segment part);

/* The distribution of the first inserted base, given the gene's last: first[4 * last + base]. */
void model_first_bases(const model *m, event chain, double first[16]);

#endif
