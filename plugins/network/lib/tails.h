/* Power-law, exponential and Poisson fits to the tail of a degree distribution, after Clauset,
 * Shalizi and Newman (2009). */
#ifndef NETWORK_TAILS_H
#define NETWORK_TAILS_H

#include <glib.h>
#include <vdjflow/random.h>

typedef enum { TAIL_POWER_LAW, TAIL_EXPONENTIAL, TAIL_POISSON, TAIL_MODELS } tail_model;
/* And then "undetermined". */
extern const char *const TAIL_NAMES[TAIL_MODELS + 1];

typedef struct {
    double value, count;
} degree_bin;

/* An array of degree_bin, ascending, for the whole numbers above zero. Sorts `degrees`. */
GArray *degree_histogram(double *degrees, size_t count);

/* All NaN when there are too few distinct degrees. */
typedef struct {
    double xmin, parameter, ks, tail, log_likelihood;
} tail_fit;

/* With xmin 0, takes the one with the least Kolmogorov-Smirnov distance. */
tail_fit fit_tail(const GArray *bins, tail_model model, double xmin);

/* One bootstrap sample's KS distance: the tail is drawn from the fit, and the rest from the data.
 */
double bootstrap_distance(const GArray *bins, const tail_fit *power_law, bool fixed_xmin,
                          vf_rng *rng);

typedef struct {
    tail_fit fits[TAIL_MODELS]; /* at one xmin */
    /* For each pair, Vuong's statistic: positive favours the first. */
    double vuong[TAIL_MODELS][TAIL_MODELS];
    tail_model favoured; /* beats both others at a two-sided p below 0.1; else TAIL_MODELS */
} tail_contest;

tail_contest compare_tails(const GArray *bins, double xmin);

#endif
