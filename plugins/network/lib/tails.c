#include "network/lib/tails.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_roots.h>
#include <gsl/gsl_sf.h>
#include <gsl/gsl_sort.h>
#include <math.h>

const char *const TAIL_NAMES[] = {"power_law", "exponential", "poisson", "undetermined"};

static const double DECISIVE_P = 0.1;
enum { LONGEST_WALK = 16, ROOT_STEPS = 100 };

GArray *degree_histogram(double *degrees, size_t count) {
    enum { SMALL = 4096 };
    double small[SMALL] = {0};
    size_t large = 0;
    int highest = 0;
    for (size_t i = 0; i < count; i++) {
        if (degrees[i] >= SMALL)
            degrees[large++] = degrees[i];
        else if (degrees[i] > 0 && small[(int)degrees[i]]++ == 0)
            highest = MAX(highest, (int)degrees[i]);
    }
    gsl_sort(degrees, 1, large);
    GArray *bins = g_array_new(FALSE, FALSE, sizeof(degree_bin));
    for (int value = 1; value <= highest; value++)
        if (small[value] > 0)
            g_array_append_vals(bins, &(degree_bin){value, small[value]}, 1);
    for (size_t i = 0; i < large; i++) {
        if (i == 0 || degrees[i] != degrees[i - 1])
            g_array_append_vals(bins, &(degree_bin){degrees[i], 0}, 1);
        g_array_index(bins, degree_bin, bins->len - 1).count++;
    }
    return bins;
}

/* A model on the degrees from xmin, with what its likelihood needs of the data. */
typedef struct {
    tail_model model;
    double xmin, parameter, log_norm;
    double mean, mean_log;
} tail;

/* log P(X >= x) of the Poisson distribution, without underflow far out. */
static double log_poisson_tail(double x, double mean) {
    return mean < x ? x * log(mean) - mean - lgamma_r(x + 1, &(int){0}) +
                          log(gsl_sf_hyperg_1F1(1, x + 1, mean))
                    : log(gsl_sf_gamma_inc_P(x, mean));
}

/* The unnormalised mass from x on. */
static double log_mass_from(const tail *t, double x) {
    return t->model == TAIL_POWER_LAW     ? log(gsl_sf_hzeta(t->parameter, x))
           : t->model == TAIL_EXPONENTIAL ? -t->parameter * x - log(-expm1(-t->parameter))
                                          : log_poisson_tail(x, t->parameter);
}

static double log_probability(const tail *t, double x) {
    return (t->model == TAIL_POWER_LAW ? -t->parameter * log(x)
            : t->model == TAIL_EXPONENTIAL
                ? -t->parameter * x
                : x * log(t->parameter) - t->parameter - lgamma_r(x + 1, &(int){0})) -
           t->log_norm;
}

/* The slope of the mean log-likelihood, which falls through zero at the estimate. */
static double slope(double parameter, void *context) {
    const tail *t = context;
    if (t->model == TAIL_POISSON)
        return t->mean -
               parameter * exp((t->xmin > 1 ? log_poisson_tail(t->xmin - 1, parameter) : 0) -
                               log_poisson_tail(t->xmin, parameter));
    const double step = 1e-4 * (parameter - 1);
    return log(gsl_sf_hzeta(parameter - step, t->xmin) / gsl_sf_hzeta(parameter + step, t->xmin)) /
               (2 * step) -
           t->mean_log;
}

static double find_root(tail *t, double low, double high) {
    gsl_function function = {slope, t};
    if (!(slope(high, t) < 0))
        return high;
    gsl_root_fsolver *solver = gsl_root_fsolver_alloc(gsl_root_fsolver_brent);
    int status = gsl_root_fsolver_set(solver, &function, low, high);
    for (int step = 0;
         status == GSL_SUCCESS && step < ROOT_STEPS &&
         gsl_root_test_interval(gsl_root_fsolver_x_lower(solver), gsl_root_fsolver_x_upper(solver),
                                0, 1e-9) != GSL_SUCCESS;
         step++)
        status = gsl_root_fsolver_iterate(solver);
    const double root = status == GSL_SUCCESS ? gsl_root_fsolver_root(solver) : NAN;
    gsl_root_fsolver_free(solver);
    return root;
}

static void estimate(tail *t) {
    if (t->model == TAIL_EXPONENTIAL) {
        t->parameter = log1p(1 / (t->mean - t->xmin));
    } else if (t->model == TAIL_POISSON) {
        t->parameter = find_root(t, 1e-9, t->mean + 1);
    } else {
        /* The continuous estimates from xmin - 1 and from xmin bracket it. The zeta function must
         * not underflow. */
        const double steepest = 690 / log(t->xmin + 1);
        const double low = 1 + 0.999 / (t->mean_log - log(fmax(t->xmin - 1, 0.01))),
                     high = 1 + 1.001 / (t->mean_log - log(t->xmin));
        t->parameter = find_root(t, fmin(low, steepest / 2), fmin(high, steepest));
    }
    t->log_norm = log_mass_from(t, t->xmin);
}

/* The largest gap between the two distribution functions, which is at a degree or just below one.
 */
static double ks_distance(const tail *t, const degree_bin *bins, size_t count, double total,
                          double enough) {
    double gap = 0, seen = 0, below = 0, x = t->xmin;
    for (size_t i = 0; i < count && gap < enough; i++) {
        if (bins[i].value - x > LONGEST_WALK)
            below = -expm1(log_mass_from(t, x = bins[i].value) - t->log_norm);
        while (x < bins[i].value)
            below += exp(log_probability(t, x++));
        gap = fmax(gap, fabs(below - seen / total));
        below += exp(log_probability(t, x++));
        seen += bins[i].count;
        gap = fmax(gap, fabs(below - seen / total));
    }
    return gap;
}

static const tail_fit NO_FIT = {NAN, NAN, NAN, NAN, NAN};

static const degree_bin *bins_from(const GArray *bins, double xmin, size_t *count) {
    size_t first = 0;
    while (first < bins->len && g_array_index(bins, degree_bin, first).value < xmin)
        first++;
    *count = bins->len - first;
    return (const degree_bin *)bins->data + first;
}

/* The KS distance is exact only while it is below `enough`. */
static tail_fit fit_from(const GArray *all, tail *t, double enough) {
    size_t count = 0;
    const degree_bin *bins = all->len > 0 ? bins_from(all, t->xmin, &count) : NULL;
    if (count < 2)
        return NO_FIT;
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        total += bins[i].count;
        t->mean += bins[i].count * bins[i].value;
        t->mean_log += bins[i].count * log(bins[i].value);
    }
    t->mean /= total;
    t->mean_log /= total;
    estimate(t);
    tail_fit fit = {t->xmin, t->parameter, ks_distance(t, bins, count, total, enough), total, 0};
    for (size_t i = 0; fit.ks < enough && i < count; i++)
        fit.log_likelihood += bins[i].count * log_probability(t, bins[i].value);
    return isfinite(fit.log_likelihood) ? fit : NO_FIT;
}

tail_fit fit_tail(const GArray *bins, tail_model model, double xmin) {
    if (xmin > 0)
        return fit_from(bins, &(tail){model, xmin}, INFINITY);
    tail_fit best = NO_FIT;
    /* Any one-parameter model fits the last two degrees well, so they are a tail only if they are
     * all. */
    for (guint first = 0; first + 2 < bins->len || (first == 0 && bins->len == 2); first++) {
        const double enough = isnan(best.ks) ? INFINITY : best.ks;
        const tail_fit fit =
            fit_from(bins, &(tail){model, g_array_index(bins, degree_bin, first).value}, enough);
        best = fit.ks < enough ? fit : best;
    }
    return best;
}

static unsigned long next_bits(void *state) { return vf_rng_bits(*(vf_rng **)state) >> 32; }
static double next_uniform(void *state) { return vf_rng_uniform(*(vf_rng **)state); }
static const gsl_rng_type HOST_STREAM = {"vdjflow", UINT32_MAX, 0,           sizeof(vf_rng *),
                                         NULL,      next_bits,  next_uniform};

static void add_bin(GArray *bins, double value, double count) {
    if (count > 0)
        g_array_append_vals(bins, &(degree_bin){value, count}, 1);
}

/* Counts are drawn a degree at a time while they are dense. The rest are far enough out to be
 * rounded from the continuous law. */
static void draw_tail(GArray *bins, const tail_fit *fit, unsigned left, const gsl_rng *stream) {
    enum { LEAST_ROUNDED = 100 };
    double x = fit->xmin, mass = gsl_sf_hzeta(fit->parameter, x);
    for (; left > 0 && (x < LEAST_ROUNDED || left * fit->parameter > x); x++) {
        const double own = pow(x, -fit->parameter);
        const unsigned drawn = gsl_ran_binomial(stream, fmin(1, own / mass), left);
        add_bin(bins, x, drawn);
        left -= drawn;
        mass =
            own > mass / 2 || fmod(x, 16) == 0 ? gsl_sf_hzeta(fit->parameter, x + 1) : mass - own;
    }
    if (left == 0)
        return;
    g_autofree double *far = g_new(double, left + 1);
    for (unsigned i = 0; i < left; i++)
        far[i] = fmin(1e15, round(gsl_ran_pareto(stream, fit->parameter - 1, x - 0.5)));
    g_autoptr(GArray) rest = degree_histogram(far, left);
    g_array_append_vals(bins, rest->data, rest->len);
}

double bootstrap_distance(const GArray *bins, const tail_fit *power_law, bool fixed_xmin,
                          vf_rng *rng) {
    const gsl_rng stream = {&HOST_STREAM, &rng};
    g_autoptr(GArray) drawn = g_array_new(FALSE, FALSE, sizeof(degree_bin));
    double remaining = 0;
    for (guint i = 0; i < bins->len; i++)
        remaining += g_array_index(bins, degree_bin, i).count;
    unsigned left = (unsigned)remaining;
    for (const degree_bin *bin = (const degree_bin *)bins->data; bin->value < power_law->xmin;
         bin++) {
        const unsigned count = gsl_ran_binomial(&stream, bin->count / remaining, left);
        add_bin(drawn, bin->value, count);
        left -= count;
        remaining -= bin->count;
    }
    draw_tail(drawn, power_law, left, &stream);
    return fit_tail(drawn, TAIL_POWER_LAW, fixed_xmin ? power_law->xmin : 0).ks;
}

static double vuong(const GArray *all, const tail *a, const tail *b, double total) {
    size_t count = 0;
    const degree_bin *bins = bins_from(all, a->xmin, &count);
    double sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        const double ratio = log_probability(a, bins[i].value) - log_probability(b, bins[i].value);
        sum += bins[i].count * ratio;
        squares += bins[i].count * ratio * ratio;
    }
    return sum / sqrt(total * (squares - sum * sum / total) / (total - 1));
}

tail_contest compare_tails(const GArray *bins, double xmin) {
    tail_contest contest = {.favoured = TAIL_MODELS};
    tail tails[TAIL_MODELS];
    for (tail_model model = 0; model < TAIL_MODELS; model++) {
        tails[model] = (tail){model, xmin};
        contest.fits[model] = isnan(xmin) ? NO_FIT : fit_from(bins, &tails[model], INFINITY);
    }
    for (tail_model a = 0; a < TAIL_MODELS; a++) {
        int wins = 0;
        for (tail_model b = 0; b < TAIL_MODELS; b++) {
            const bool defined = a != b && !isnan(contest.fits[a].ks + contest.fits[b].ks);
            contest.vuong[a][b] =
                defined ? vuong(bins, &tails[a], &tails[b], contest.fits[a].tail) : NAN;
            wins += defined && 2 * gsl_cdf_ugaussian_Q(contest.vuong[a][b]) < DECISIVE_P;
        }
        contest.favoured = wins == TAIL_MODELS - 1 ? a : contest.favoured;
    }
    return contest;
}
