#include "recombination/model/model_folder.h"

#include "recombination/lib/model_table.h"
#include "recombination/model/anchors.h"
#include "recombination/model/germline_report.h"
#include "recombination/model/igor.h"
#include "recombination/model/row_sums.h"

static const char *const FACTS_FILE = "vdjflow.tsv";

static char *first_file(const char *folder, const char *const *places, const char *name) {
    for (; *places; places++) {
        g_autofree char *path = g_build_filename(folder, *places, name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    return NULL;
}

char *folder_find_parms(const char *path) {
    static const char *const files[] = {"model_parms.txt", "model_params.txt", "final_parms.txt",
                                        "models/model_parms.txt", NULL};
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return g_regex_match_simple("para?ms[^/]*$", path, 0, 0) ? g_strdup(path) : NULL;
    return first_file(path, files, NULL);
}

/* NAME_parms.txt goes with NAME_marginals.txt, and iteration_N_parms.txt with iteration_N.txt. */
static char *find_marginals(const char *folder, const char *parms_name) {
    g_autoptr(GRegex) word = g_regex_new("_?para?ms", 0, 0, NULL);
    g_autofree char *named =
        g_regex_replace_literal(word, parms_name, -1, 0, "_marginals", 0, NULL);
    g_autofree char *bare = g_regex_replace_literal(word, parms_name, -1, 0, "", 0, NULL);
    return first_file(folder, (const char *const[]){named, bare, NULL}, NULL);
}

static bool load_anchors(const vf_call *call, const char *folder, model *m, segment part,
                         vf_error *error) {
    static const char *const places[] = {".", "ref_genome", "../ref_genome", "../../ref_genome",
                                         NULL};
    g_autofree char *name = g_strdup_printf("%c_gene_CDR3_anchors.csv", "VDJ"[part]);
    g_autofree char *path = first_file(folder, places, name);
    vf_auto(vf_file) file = path ? vf_file_read(path, error) : NULL;
    if (path && !(file && igor_read_anchors(file, m, part, error)))
        return false;
    g_autoptr(GString) names = g_string_new(NULL);
    int derived = 0;
    for (int i = 0; i < model_count(m, part); i++) {
        allele *gene = &g_array_index(m->alleles[part], allele, i);
        const bool listed = gene->anchor != NO_ANCHOR;
        if (!listed)
            gene->anchor = anchor_by_motif(gene->sequence, part);
        if (!listed && gene->anchor != NO_ANCHOR && derived++ < NAMES_SHOWN)
            g_string_append_printf(names, " %s", gene->name);
        /* OLGA does not use an allele that its file leaves out. */
        if (!listed && path && m->rules == RULES_OLGA)
            gene->function = "unlisted";
        else if (!*gene->function && gene->anchor != NO_ANCHOR)
            gene->function = "F";
    }
    if (path && derived > 0)
        vf_log(call, "%s lacks the anchors of %d (%s):%s%s", name, derived,
               m->rules == RULES_OLGA ? "unusable under OLGA's rules" : "found by their motif",
               names->str, derived > NAMES_SHOWN ? " ..." : "");
    return true;
}

static bool load_facts(const char *folder, model *m, vf_table **saved, vf_error *error) {
    g_autofree char *path = g_build_filename(folder, FACTS_FILE, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    *saved = vf_table_load(path, error);
    return *saved && ((vf_table_rows(*saved) == 1 || vf_fail(error, "it must have one row")) &&
                              model_read_facts(m, *saved, 0, error)
                          ? true
                          : vf_fail_at(error, "%s", path));
}

model *folder_load(const vf_call *call, const char *parms, const model_rules *rules,
                   vf_table **saved, vf_error *error) {
    g_autofree char *folder = g_path_get_dirname(parms);
    g_autofree char *name = g_path_get_basename(parms);
    g_auto(igor_layout) layout = {0};
    vf_auto(vf_file) parms_file = vf_file_read(parms, error);
    g_autoptr(model) m = parms_file ? igor_read_parms(parms_file, &layout, error) : NULL;
    if (!m)
        return NULL;
    m->rules = strstr(name, "params") ? RULES_OLGA : RULES_IGOR;
    if (!load_facts(folder, m, saved, error))
        return NULL;
    m->rules = rules ? *rules : m->rules;
    g_autofree char *marginals = find_marginals(folder, name);
    if (marginals) {
        vf_auto(vf_file) file = vf_file_read(marginals, error);
        if (!file || !igor_read_marginals(file, &layout, m, error))
            return NULL;
        rows_normalise(call, marginals, m, *saved != NULL);
    } else if (layout.hypermutation) {
        vf_log(call, "%s has no marginals, so its events are flat", parms);
        model_make_flat(m);
    } else {
        vf_error_set(error, "%s has no marginals file beside it", parms);
        return NULL;
    }
    if (layout.hypermutation)
        vf_log(call, "%s: only the overall rate of its hypermutation model is used", parms);
    model_apply_rules(m);
    return load_anchors(call, folder, m, SEGMENT_V, error) &&
                   load_anchors(call, folder, m, SEGMENT_J, error)
               ? g_steal_pointer(&m)
               : NULL;
}

bool folder_save(const vf_table *group, const char *folder, vf_error *error) {
    if (vf_table_rows(group) != 1)
        return vf_fail(error, "a key group must hold one model to be saved, not %zu",
                       vf_table_rows(group));
    g_autoptr(model) m = model_from_table(group, 0, error);
    if (!m)
        return false;
    vf_auto(vf_table) facts = vf_table_new();
    model_write_facts(m, facts);
    vf_table_set_group(facts, group, 0);
    g_autofree char *path = g_build_filename(folder, FACTS_FILE, NULL);
    return igor_write(m, folder, error) && vf_table_save(facts, path, error);
}
