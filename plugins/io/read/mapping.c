#include "io/read/mapping.h"

#include "io/read/chains.h"
#include "io/read/dialects.h"
#include "io/read/tidy.h"
#include "lib/columns.h"
#include "lib/gene_names.h"

static field field_named(const char *pair) {
    const vf_text name = vf_text_trim((vf_text){pair, strcspn(pair, "=")});
    field which = 0;
    while (which <= FIELD_PRODUCTIVE && !vf_text_is(name, AIRR_NAMES[which]))
        which++;
    return which;
}

static const char *source_named(const char *pair) {
    const char *name = strchr(pair, '=') + 1;
    return name + strspn(name, " ");
}

bool columns_check(const char *const *columns, vf_error *error) {
    for (; *columns; columns++)
        if (!strchr(*columns, '=') || field_named(*columns) > FIELD_PRODUCTIVE)
            return vf_fail(error,
                           "'columns' takes pairs such as junction_aa=CDR3b, with one of sequence, "
                           "junction, junction_aa, v_call, "
                           "d_call, j_call, c_call, duplicate_count, sequence_id, clone_id, "
                           "cell_id, locus or productive first; '%s' is not one",
                           *columns);
    return true;
}

/* Telling names are those of which a table needs one. */
typedef enum { NAMES_TELLING_ONE_CHAIN, NAMES_TELLING, NAMES_ALL } name_choice;

/* Known column names, ended by NULL. The user's spelling comes first. */
static GPtrArray *known_names(const char *const *columns, name_choice wanted) {
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (; *columns; columns++)
        if (wanted != NAMES_TELLING_ONE_CHAIN || field_named(*columns) <= FIELD_JUNCTION_AA)
            g_ptr_array_add(names, g_strdup(source_named(*columns)));
    for (const dialect *own = DIALECTS; own->name; own++) {
        for (field which = 0; which < FIELDS; which++) {
            const bool telling = which <= FIELD_JUNCTION_AA || which == FIELD_CDR3 ||
                                 (which == FIELD_V_CALL && own == DIALECTS);
            g_auto(GStrv) sources =
                g_strsplit_set(own->sources[which] ? own->sources[which] : "", "|*", -1);
            for (char **source = sources; *source && (telling || wanted == NAMES_ALL); source++)
                g_ptr_array_add(names, g_strdup(*source));
        }
    }
    if (wanted != NAMES_TELLING_ONE_CHAIN)
        chains_add_names(names, 1 + (wanted == NAMES_ALL ? FIELD_PRODUCTIVE : FIELD_JUNCTION_AA));
    if (wanted == NAMES_ALL) {
        g_ptr_array_add(names, g_strdup("sample_id"));
        g_ptr_array_add(names, g_strdup("v_mismatches"));
    }
    g_ptr_array_add(names, NULL);
    return names;
}

bool mapping_recognises(const vf_file *file, const char *const *columns) {
    g_autoptr(GPtrArray) names = known_names(columns, NAMES_TELLING);
    return vf_file_has_header(file, (const char *const *)names->pdata);
}

/* The parser gives a name the first known spelling, which may be another tool's. */
static const vf_column *find_column(const vf_table *table, vf_text name, const char **spelling) {
    for (size_t i = 0; i < vf_table_width(table); i++) {
        if (vf_text_is(name, vf_table_name(table, i))) {
            *spelling = vf_table_name(table, i);
            return vf_table_column(table, i);
        }
    }
    return NULL;
}

static bool has_values(const vf_column *column) {
    for (size_t row = 0; row < vf_column_rows(column); row++)
        if (!is_absent(vf_get_text(column, row)))
            return true;
    return false;
}

/* The first of the sources that has a value or, failing that, that exists. */
static const vf_column *first_source(const vf_table *table, const char *sources,
                                     const char **spelling) {
    const vf_column *empty = NULL;
    const char *name = NULL;
    for (vf_text rest = {sources, sources ? strlen(sources) : 0}, source;
         vf_text_split(&rest, '|', &source);) {
        vf_text gene;
        vf_text_split(&source, '*', &gene);
        const vf_column *column = find_column(table, gene, &name);
        if (column && (!empty || has_values(column)))
            *spelling = name;
        if (column && has_values(column))
            return column;
        empty = empty ? empty : column;
    }
    return empty;
}

/* The tool that explains the most of what AIRR's own names leave open. */
static const dialect *choose_dialect(const vf_table *table) {
    const dialect *best = DIALECTS;
    int most = 0;
    for (const dialect *own = DIALECTS + 1; own->name; own++) {
        int fields = 0;
        bool specific = !own->sources[FIELD_V_CALL];
        for (field which = 0; which < FIELDS; which++) {
            const char *name = NULL;
            const bool found =
                first_source(table, own->sources[which], &name) &&
                !(which <= FIELD_PRODUCTIVE && vf_table_find(table, AIRR_NAMES[which]));
            fields += found && which != FIELD_CDR3;
            specific |= found && (which <= FIELD_J_CALL || which == FIELD_CDR3);
        }
        if (specific && fields > most) {
            most = fields;
            best = own;
        }
    }
    return best;
}

/* For each row, the first source that names a gene, with its allele if that has a column. */
static vf_column *merge_calls(const vf_table *table, const char *sources) {
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    const char *name = NULL;
    for (vf_text rest = vf_text_of(sources), source, gene; vf_text_split(&rest, '|', &source);) {
        vf_text_split(&source, '*', &gene);
        if (find_column(table, gene, &name)) {
            g_ptr_array_add(columns, (void *)find_column(table, gene, &name));
            g_ptr_array_add(columns,
                            source.data ? (void *)find_column(table, source, &name) : NULL);
        }
    }
    if (columns->len == 2 && !columns->pdata[1])
        return vf_column_ref(columns->pdata[0]);
    vf_column *calls = vf_column_new(VF_TEXT);
    g_autoptr(GString) call = g_string_new(NULL);
    for (size_t row = 0; row < vf_table_rows(table); row++) {
        g_string_truncate(call, 0);
        for (guint i = 0; call->len == 0 && i < columns->len; i += 2) {
            const vf_text gene = vf_get_text(columns->pdata[i], row),
                          number = text_cell(columns->pdata[i + 1], row);
            if (call_is_absent(gene))
                continue;
            g_string_append_len(call, gene.data, (gssize)gene.size);
            /* A spreadsheet turns 01 into 1. */
            if (!call_is_absent(number))
                g_string_append_printf(call, "*%s%.*s", number.size == 1 ? "0" : "",
                                       VF_TEXT_BRIEF(number));
        }
        vf_add_text(calls, (vf_text){call->str, call->len});
    }
    return calls;
}

typedef struct {
    const vf_table *file;
    vf_table *reads;
    const dialect *own;
    const char *chosen[FIELDS]; /* by the user */
    GString *notes;
} mapper;

static const char *sources_for(const mapper *map, field which) {
    const char *name = NULL;
    if (map->chosen[which])
        return map->chosen[which];
    /* An AIRR column of the file's own comes before any other. */
    const bool own_first =
        which <= FIELD_PRODUCTIVE && !vf_table_find(map->file, AIRR_NAMES[which]);
    return (own_first || which > FIELD_PRODUCTIVE) &&
                   first_source(map->file, map->own->sources[which], &name)
               ? map->own->sources[which]
               : DIALECTS->sources[which];
}

static void map_field(const mapper *map, field which) {
    const char *sources = sources_for(map, which), *name = NULL;
    const vf_column *column = first_source(map->file, sources, &name);
    if (which == FIELD_COUNT && column)
        g_string_append_printf(map->notes, ", counts from '%s'", name);
    else if (which == FIELD_COUNT)
        g_string_append(map->notes, ", with no known count column");
    if (!column)
        return;
    const bool call = which >= FIELD_V_CALL && which <= FIELD_C_CALL;
    vf_table_set(map->reads, AIRR_NAMES[which], VF_DATA,
                 call ? merge_calls(map->file, sources) : vf_column_ref(column));
}

/* Adaptive's reads run past the junction. */
static void cut_junctions(const mapper *map) {
    const char *name = NULL;
    const vf_column *starts =
        first_source(map->file, map->own->sources[FIELD_JUNCTION_START], &name);
    const vf_column *lengths =
        first_source(map->file, map->own->sources[FIELD_JUNCTION_LENGTH], &name);
    const vf_column *sequences = text_column(map->reads, "sequence");
    if (!starts || !lengths || !sequences || vf_table_find(map->reads, "junction"))
        return;
    vf_column *junctions = vf_table_add(map->reads, "junction", VF_TEXT);
    vf_column_share(junctions, sequences);
    for (size_t row = 0; row < vf_column_rows(sequences); row++) {
        const vf_text sequence = vf_get_text(sequences, row);
        int64_t start = 0, length = 0;
        if (vf_text_to_int(vf_get_text(starts, row), &start) &&
            vf_text_to_int(vf_get_text(lengths, row), &length) && start >= 0 && length > 0 &&
            length <= (int64_t)sequence.size - start)
            vf_add_view(junctions, (vf_text){sequence.data + start, (size_t)length});
        else
            vf_add_null(junctions);
    }
}

/* AIRR's cdr3 lacks the conserved residues, and most other tools' has them. */
static bool map_cdr3(const mapper *map, vf_error *error) {
    const char *sources = sources_for(map, FIELD_CDR3), *name = NULL, *bare = NULL;
    for (vf_text rest = vf_text_of(sources), source; vf_text_split(&rest, '|', &source);) {
        const vf_column *column = find_column(map->file, source, &name);
        const char *target = column && holds_bases(column) ? "junction" : "junction_aa";
        if (!column || vf_table_find(map->reads, target))
            continue;
        if (starts_with_cys(column))
            vf_table_set(map->reads, target, VF_DATA, vf_column_ref(column));
        else
            bare = name;
    }
    return !bare || text_column(map->reads, "sequence") || text_column(map->reads, "junction") ||
           text_column(map->reads, "junction_aa") ||
           vf_fail(error,
                   "'%s' lacks the conserved Cys, so it is not a junction; to use it as one, set "
                   "columns to junction_aa=%s",
                   bare, bare);
}

/* A spreadsheet's sums would pass for the largest clone. */
static bool check_no_total(const vf_table *table, vf_error *error) {
    const size_t rows = vf_table_rows(table);
    const vf_text label = text_cell(rows > 0 ? vf_table_column(table, 0) : NULL, rows - 1);
    char place[1024];
    return !(vf_text_is(label, "total") || vf_text_is(label, "grand total") ||
             vf_text_is(label, "sum")) ||
           vf_fail(error, "%s: this is a row of totals, not a read; remove it",
                   vf_table_locate(table, rows - 1, place, sizeof place));
}

/* The file's table, with a row for each chain. */
static vf_table *read_chains(const vf_file *file, const char *const *columns, GString *notes,
                             vf_error *error) {
    g_autoptr(GPtrArray) names = known_names(columns, NAMES_ALL);
    vf_auto(vf_table) table = vf_file_table(file, (const char *const *)names->pdata, error);
    if (!table || !check_no_total(table, error))
        return NULL;
    g_autoptr(GPtrArray) telling = known_names(columns, NAMES_TELLING_ONE_CHAIN);
    for (char **name = (char **)telling->pdata; *name; name++)
        if (vf_table_find(table, *name))
            return g_steal_pointer(&table);
    vf_table *chains = chains_unstack(table);
    g_string_append(notes, chains ? "paired " : "");
    return chains ? chains : g_steal_pointer(&table);
}

vf_table *mapping_read(const vf_file *file, const char *const *columns, GString *notes,
                       vf_error *error) {
    vf_auto(vf_table) table = read_chains(file, columns, notes, error);
    if (!table)
        return NULL;
    vf_auto(vf_table) reads = vf_table_copy(table);
    mapper map = {table, reads, choose_dialect(table), {NULL}, notes};
    for (; *columns; columns++) {
        map.chosen[field_named(*columns)] = source_named(*columns);
        if (!vf_table_find(table, source_named(*columns))) {
            vf_error_set(error, "%s: there is no column '%s'", vf_file_name(file),
                         source_named(*columns));
            return NULL;
        }
    }
    g_string_append(notes, map.own->name);
    for (field which = 0; which <= FIELD_PRODUCTIVE; which++)
        map_field(&map, which);
    cut_junctions(&map);
    if (!map_cdr3(&map, error)) {
        vf_error_prefix(error, "%s", vf_file_name(file));
        return NULL;
    }
    return reads_tidy(reads, map.own, notes, error) ? g_steal_pointer(&reads) : NULL;
}
