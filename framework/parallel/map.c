#include "parallel/map.h"

#include <pthread.h>

#include "parallel/pool.h"
#include "parallel/ranks.h"
#include "tables/joiner.h"
#include "tables/table.h"

typedef struct {
    map_fn body;
    void *context;
    const size_t *own; /* this rank's items */
    GPtrArray *results;
    pthread_mutex_t lock;
    size_t failed; /* the lowest item that failed, or SIZE_MAX */
    vf_error *error;
} mapping;

static void run_item(void *context, vf_item item) {
    mapping *map = context;
    item.index = map->own[item.index];
    pthread_mutex_lock(&map->lock);
    const bool wanted = item.index < map->failed;
    pthread_mutex_unlock(&map->lock);
    vf_error error = {"failed without a message"};
    if (!wanted || map->body(map->context, item, map->results->pdata[item.index], &error))
        return;
    pthread_mutex_lock(&map->lock);
    if (item.index < map->failed) {
        map->failed = item.index;
        *map->error = error;
    }
    pthread_mutex_unlock(&map->lock);
}

static int heavier_first(const void *a, const void *b, void *context) {
    const size_t *weights = context, i = *(const size_t *)a, k = *(const size_t *)b;
    return weights[i] > weights[k] || (weights[i] == weights[k] && i < k) ? -1 : i != k;
}

/* Gives the heaviest item left to the rank with the least so far. */
static size_t *choose_owners(size_t count, const size_t *weights) {
    size_t *owners = g_new(size_t, count);
    g_autofree size_t *order = g_new(size_t, count);
    for (size_t i = 0; i < count; i++) {
        order[i] = i;
        owners[i] = i % ranks_count();
    }
    if (!weights)
        return owners;
    qsort_r(order, count, sizeof *order, heavier_first, (void *)weights);
    g_autofree size_t *loads = g_new0(size_t, ranks_count());
    for (size_t i = 0; i < count; i++) {
        size_t lightest = 0;
        for (size_t rank = 1; rank < ranks_count(); rank++)
            lightest = loads[rank] < loads[lightest] ? rank : lightest;
        owners[order[i]] = lightest;
        loads[lightest] += weights[order[i]] + 1;
    }
    return owners;
}

static void exchange(GPtrArray *results, const size_t *own, size_t count) {
    GString *out = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        const GPtrArray *tables = results->pdata[own[i]];
        for (guint t = 0; t < tables->len; t++) {
            wire_put_size(out, own[i]);
            table_encode(out, tables->pdata[t]);
        }
    }
    g_autoptr(GBytes) sent = g_string_free_to_bytes(out);
    for (size_t rank = 0; rank < ranks_count(); rank++) {
        g_autoptr(GBytes) bytes = ranks_broadcast(sent, rank);
        for (size_t offset = 0; rank != ranks_self() && offset < g_bytes_get_size(bytes);) {
            GPtrArray *tables = results->pdata[wire_get_size(bytes, &offset)];
            g_ptr_array_add(tables, table_decode(bytes, &offset));
        }
    }
}

static void release_tables(void *tables) { g_ptr_array_unref(tables); }

GPtrArray *map_tables(size_t count, const size_t *weights, map_fn body, void *context,
                      vf_error *error) {
    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func(release_tables);
    const bool divided = ranks_divide(count);
    g_autofree size_t *owners = divided ? choose_owners(count, weights) : NULL;
    g_autofree size_t *own = g_new0(size_t, count);
    size_t owned = 0;
    for (size_t i = 0; i < count; i++) {
        g_ptr_array_add(results, table_array_new());
        if (!divided || owners[i] == ranks_self())
            own[owned++] = i;
    }
    mapping map = {body, context, own, results, PTHREAD_MUTEX_INITIALIZER, SIZE_MAX, error};
    if (count == 1)
        run_item(&map, (vf_item){0, 0});
    else
        pool_for(owned, run_item, &map);
    if (!divided)
        return map.failed == SIZE_MAX ? g_steal_pointer(&results) : NULL;
    const int failed = (int)MIN(map.failed, INT_MAX), lowest = ranks_minimum(failed);
    if (!ranks_agree(map.failed == SIZE_MAX || failed != lowest, error))
        return NULL;
    exchange(results, own, owned);
    return g_steal_pointer(&results);
}

typedef struct {
    vf_map_fn body;
    void *context;
} single_table;

static bool run_single(void *context, vf_item item, GPtrArray *tables, vf_error *error) {
    const single_table *single = context;
    vf_table *table = single->body(single->context, item, error);
    if (table)
        g_ptr_array_add(tables, table);
    return table != NULL;
}

bool vf_map(const vf_call *call, size_t count, vf_map_fn body, void *context, vf_table **results,
            vf_error *error) {
    (void)call;
    single_table single = {body, context};
    g_autoptr(GPtrArray) all = map_tables(count, NULL, run_single, &single, error);
    for (size_t i = 0; all && i < count; i++)
        results[i] = g_ptr_array_steal_index(all->pdata[i], 0);
    return all != NULL;
}

/* Parts are joined as soon as those before them are, so that later items reuse their memory. */
typedef struct {
    single_table single;
    pthread_mutex_t lock;
    GPtrArray *parts;
    size_t joined;
    joiner *all;
} joining;

static void join_part(joining *work, size_t index, vf_table *part) {
    enum { MOST_ROWS_GUESSED = 1 << 24 };
    pthread_mutex_lock(&work->lock);
    work->parts->pdata[index] = part;
    for (; work->joined < work->parts->len && work->parts->pdata[work->joined]; work->joined++) {
        vf_auto(vf_table) next = g_steal_pointer(&work->parts->pdata[work->joined]);
        if (!work->all)
            work->all = joiner_new(MIN(MOST_ROWS_GUESSED, vf_table_rows(next) * work->parts->len));
        joiner_add(work->all, next);
    }
    pthread_mutex_unlock(&work->lock);
}

static bool run_joined(void *context, vf_item item, GPtrArray *tables, vf_error *error) {
    (void)tables;
    joining *work = context;
    vf_table *part = work->single.body(work->single.context, item, error);
    if (part)
        join_part(work, item.index, part);
    return part != NULL;
}

vf_table *vf_map_concat(const vf_call *call, size_t count, vf_map_fn body, void *context,
                        vf_error *error) {
    g_autoptr(GPtrArray) parts = table_array_new();
    g_ptr_array_set_size(parts, (gint)count);
    if (count <= 1 || ranks_divide(count))
        return vf_map(call, count, body, context, (vf_table **)parts->pdata, error)
                   ? vf_table_concat((const vf_table *const *)parts->pdata, count)
                   : NULL;
    joining work = {{body, context}, PTHREAD_MUTEX_INITIALIZER, parts};
    g_autoptr(GPtrArray) finished = map_tables(count, NULL, run_joined, &work, error);
    vf_auto(vf_table) joined = work.all ? joiner_finish(work.all) : NULL;
    return finished ? g_steal_pointer(&joined) : NULL;
}

size_t vf_workers(const vf_call *call) {
    (void)call;
    return pool_workers();
}

void vf_for(const vf_call *call, size_t count, vf_loop_fn body, void *context) {
    (void)call;
    pool_for(count, body, context);
}
