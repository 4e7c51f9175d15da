/* Recombination models: gene use, deletions, insertions, convergence and alleles. */
#include "lib/gene_names.h"
#include "report/lib/heat_map.h"
#include "report/report/figures.h"

enum { MOST_GENES = 60, MOST_ALLELES = 60 };

typedef enum { V, J, D, V_DEL, D5_DEL, D3_DEL, J_DEL, VD_INS, DJ_INS, EVENTS } event;

/* An event's table has a row for each outcome of `given`: of that event alone, or when `joint` of
 * it together with its own conditions. */
static const struct {
    const char *name, *file, *title, *label;
    event given;
    bool joint;
} LAYOUT[EVENTS] = {
    {"v", "gene_use", "V gene use", "V gene", EVENTS},
    {"j", "gene_use_j", "J gene use", "J gene", V},
    {"d", "gene_use_d", "D gene use", "D gene", J, true},
    {"v_deletion", "v_deletion", "V deletions", "Bases deleted from V", V},
    {"d5_deletion", "d5_deletion", "D deletions, 5′ end", "Bases deleted from D", D},
    {"d3_deletion", "d3_deletion", "D deletions, 3′ end", "Bases deleted from D", D5_DEL, true},
    {"j_deletion", "j_deletion", "J deletions", "Bases deleted from J", J},
    {"vd_insertion", "vd_insertion", "Insertions after V", "Bases inserted", EVENTS},
    {"dj_insertion", "dj_insertion", "Insertions between D and J", "Bases inserted", EVENTS},
};

typedef struct {
    double *p;
    size_t count;
} distribution;

/* Each event's outcomes over all conditions. Its count is 0 if its table has the wrong shape. */
typedef struct {
    distribution of[EVENTS];
} marginals;

static vf_list list_at(const vf_table *models, const char *name, vf_type type, size_t row) {
    const vf_column *column = vf_table_find(models, name);
    return column && vf_column_type(column) == type ? vf_get_list(column, row) : (vf_list){0};
}

/* P(condition, x) = P(condition) P(x | condition), and P(x) is its sum over the conditions. */
static marginals marginals_of(const vf_table *models, size_t row) {
    marginals all = {0};
    distribution joints[EVENTS] = {0};
    double certain = 1;
    for (event which = 0; which < EVENTS; which++) {
        const event parent = LAYOUT[which].given;
        const distribution given = parent == EVENTS      ? (distribution){&certain, 1}
                                   : LAYOUT[which].joint ? joints[parent]
                                                         : all.of[parent];
        g_autofree char *name = g_strconcat("p_", LAYOUT[which].name, NULL);
        const vf_list table = list_at(models, name, VF_FLOAT_LIST, row);
        if (given.count == 0 || table.count < given.count || table.count % given.count != 0)
            continue;
        const size_t width = table.count / given.count;
        const double *conditional = vf_list_floats(table);
        double *joint = g_new(double, table.count), *sums = g_new0(double, width);
        for (size_t i = 0; i < given.count; i++)
            for (size_t x = 0; x < width; x++)
                sums[x] += joint[i * width + x] = given.p[i] * conditional[i * width + x];
        joints[which] = (distribution){joint, table.count};
        all.of[which] = (distribution){sums, width};
    }
    for (event which = 0; which < EVENTS; which++)
        g_free(joints[which].p);
    return all;
}

/* The models of one table, a row each. */
typedef struct {
    page *out;
    const source *from;
    const vf_table *table;
    size_t count;
    const marginals *models;
} model_set;

static void add_gene_use(ledger *genes, const model_set *set, size_t row, event which) {
    g_autofree char *column = g_strconcat(LAYOUT[which].name, "_alleles", NULL);
    const vf_list alleles = list_at(set->table, column, VF_TEXT_LIST, row);
    const distribution use = set->models[row].of[which];
    for (size_t i = 0; i < MIN(alleles.count, use.count); i++) {
        g_autofree char *allele =
            g_strdup_printf("%.*s", VF_TEXT_ARGS(vf_get_text(alleles.items, alleles.first + i)));
        ledger_add(genes, gene_of(allele), use.p[i]);
    }
}

static void draw_gene_use(const model_set *set, event which) {
    g_autoptr(ledger) all = ledger_new();
    for (size_t row = 0; row < set->count; row++)
        add_gene_use(all, set, row, which);
    g_autoptr(ledger) shown = ledger_largest(all, MOST_GENES);
    g_autoptr(chart) plot =
        chart_new((chart_style){LAYOUT[which].title,
                                {LAYOUT[which].label, SCALE_NAMES},
                                {"Share of recombinations (%)", SCALE_FROM_ZERO},
                                MARK_BARS});
    for (size_t row = 0; row < set->count; row++) {
        g_autofree char *sample = sample_of(set->table, row);
        g_autoptr(ledger) own = ledger_new();
        add_gene_use(own, set, row, which);
        for (size_t i = 0; i < ledger_size(shown); i++) {
            const vf_text gene = vf_text_of(ledger_name(shown, i));
            chart_add(plot, sample, chart_place(plot, gene), 100 * ledger_total_of(own, gene));
        }
    }
    g_autofree char *caption =
        ledger_size(shown) < ledger_size(all)
            ? g_strdup_printf("The %d most used of %zu genes%s.", MOST_GENES, ledger_size(all),
                              size_text(set->table).text)
            : g_strdup_printf("Summed over alleles%s.", size_text(set->table).text);
    page_chart(set->out, set->from, LAYOUT[which].file, plot, caption);
    if (which == V && ledger_size(shown) > 0 && set->from == page_find(set->out, "models", NULL))
        page_finding(set->out, set->from, "The most used V gene is %s, in %s of recombinations%s.",
                     ledger_name(shown, 0),
                     percent_text(ledger_total(shown, 0) / (double)set->count).text,
                     set->count > 1 ? " on average" : "");
}

static void draw_lengths(const model_set *set, event which) {
    g_autofree char *lowest = g_strconcat("min_", LAYOUT[which].name, NULL);
    g_autoptr(chart) plot = chart_new((chart_style){
        LAYOUT[which].title, {LAYOUT[which].label, SCALE_WHOLE}, {"Probability", SCALE_FROM_ZERO}});
    for (size_t row = 0; row < set->count; row++) {
        const distribution lengths = set->models[row].of[which];
        g_autofree char *sample = sample_of(set->table, row);
        /* A model without D has one length for each event of D. */
        for (size_t i = 0; lengths.count > 1 && i < lengths.count; i++)
            chart_add(plot, sample, number_at(set->table, lowest, row) + (double)i, lengths.p[i]);
    }
    page_chart(set->out, set->from, LAYOUT[which].file, plot,
               which < VD_INS ? "Below zero, palindromic bases are added." : "Untemplated bases.");
}

void report_models(page *out, const source *from) {
    /* The starting models that come with allele counts are not fits. */
    if (page_find(out, "alleles", from->step))
        return;
    vf_auto(vf_table) table = at_common_size(from->table);
    const size_t count = vf_table_rows(table);
    g_autofree marginals *models = g_new(marginals, count);
    for (size_t row = 0; row < count; row++)
        models[row] = marginals_of(table, row);
    const model_set set = {out, from, table, count, models};
    draw_gene_use(&set, V);
    draw_gene_use(&set, D);
    draw_gene_use(&set, J);
    for (event which = V_DEL; which < EVENTS; which++)
        draw_lengths(&set, which);
    for (size_t row = 0; row < count; row++)
        for (event which = 0; which < EVENTS; which++)
            g_free(models[row].of[which].p);
}

void report_convergence(page *out, const source *from) {
    vf_auto(vf_table) fits = at_common_size(from->table);
    g_autoptr(chart) plot = chart_new((chart_style){
        "Convergence", {"Iteration", SCALE_WHOLE}, {"Gain in log-likelihood per read", SCALE_LOG}});
    for (size_t row = 1; row < vf_table_rows(fits); row++) {
        g_autofree char *sample = sample_of(fits, row);
        if (number_at(fits, "iteration", row) > number_at(fits, "iteration", row - 1))
            chart_add(plot, sample, number_at(fits, "iteration", row),
                      number_at(fits, "log_likelihood", row) -
                          number_at(fits, "log_likelihood", row - 1));
    }
    page_chart(out, from, "convergence", plot, "A fit has converged when its gain is near zero.");
}

/* The genes with several alleles kept among the samples, and their clones. */
static ledger *variable_genes(const GPtrArray *genes) {
    ledger *variable = ledger_new();
    for (guint i = 0; i < genes->len; i++) {
        const vf_table *gene = genes->pdata[i];
        g_autoptr(ledger) kept = ledger_new();
        for (size_t row = 0; row < vf_table_rows(gene); row++)
            if (number_at(gene, "kept", row) > 0)
                ledger_add(kept, text_at(gene, "allele", row), 1);
        if (ledger_size(kept) > 1)
            ledger_add(variable, text_at(gene, "gene", 0), summary_of(gene, "count").sum);
    }
    return variable;
}

/* Adds the alleles that any sample keeps, and returns their number. A sample that has the gene but
 * no row for an allele has none of it. */
static size_t add_shares(heat_map *map, const vf_table *gene) {
    g_autoptr(GPtrArray) alleles = split_by(gene, "allele");
    g_autoptr(GPtrArray) samples = split_by(gene, NULL);
    size_t added = 0;
    for (guint i = 0; i < alleles->len; i++) {
        if (!(summary_of(alleles->pdata[i], "kept").sum > 0))
            continue;
        const vf_text allele = text_at(alleles->pdata[i], "allele", 0);
        for (guint k = 0; k < samples->len; k++) {
            g_autofree char *sample = sample_of(samples->pdata[k], 0);
            vf_auto(vf_table) own = rows_where(samples->pdata[k], "allele", allele);
            heat_map_add(map, vf_text_of(sample), allele,
                         vf_table_rows(own) > 0 ? 100 * number_at(own, "fraction", 0) : 0);
        }
        added++;
    }
    return added;
}

void report_alleles(page *out, const source *from) {
    g_autoptr(GPtrArray) genes = split_by(from->table, "gene");
    g_autoptr(ledger) variable = variable_genes(genes);
    g_autoptr(ledger) ranked = ledger_largest(variable, MOST_ALLELES);
    g_autoptr(heat_map) map = heat_map_new(
        (heat_style){"Allele shares", "Sample", "Allele", "Share of its gene (%)", .high = 100});
    for (size_t i = 0, added = 0; i < ledger_size(ranked) && added < MOST_ALLELES; i++) {
        vf_auto(vf_table) gene =
            rows_where(from->table, "gene", vf_text_of(ledger_name(ranked, i)));
        added += add_shares(map, gene);
    }
    page_figure(out, from, "allele_shares", heat_map_svg(map),
                "The most used genes with more than one allele kept. Grey: the gene was not seen.");
}

void report_parameters(page *out, const source *from) {
    g_autoptr(chart) plot =
        chart_new((chart_style){"Recovery of the true probabilities",
                                {"True probability, to a tenth", SCALE_FROM_ZERO},
                                {"Estimate", SCALE_FROM_ZERO},
                                .ordered = true});
    g_autoptr(GPtrArray) sizes = split_by(from->table, "size");
    for (guint i = 0; i < sizes->len; i++) {
        const vf_table *table = sizes->pdata[i];
        const vf_column *truths = number_column(table, "truth");
        const vf_column *estimates = number_column(table, "estimate");
        g_autofree char *size = cell_text(table, "size", 0);
        g_autofree char *series = g_strconcat(*size ? "size " : "", size, NULL);
        for (size_t row = 0; row < vf_table_rows(table); row++)
            chart_add(plot, series, round(10 * number_cell(truths, row)) / 10,
                      number_cell(estimates, row));
    }
    page_chart(out, from, "recovery", plot,
               "A perfect fit lies on the diagonal. Probabilities given a rarely used gene rest on "
               "few reads, and are pulled towards the average.");
}
