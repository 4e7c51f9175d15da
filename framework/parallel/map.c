#include "parallel/map.h"

#include <pthread.h>

#include "parallel/pool.h"
#include "parallel/ranks.h"
#include "tables/table.h"

typedef struct {
    map_fn body;
    void *context;
    size_t first;
    GPtrArray *results;
    pthread_mutex_t lock;
    size_t failed; /* the lowest item that failed, or SIZE_MAX */
    vf_error *error;
} mapping;

static void run_item(void *context, vf_item item) {
    mapping *map = context;
    item.index += map->first;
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

static GBytes *encode_share(const GPtrArray *results, vf_range share) {
    GString *out = g_string_new(NULL);
    for (size_t i = share.begin; i < share.end; i++) {
        const GPtrArray *tables = results->pdata[i];
        wire_put_size(out, tables->len);
        for (guint t = 0; t < tables->len; t++)
            table_encode(out, tables->pdata[t]);
    }
    return g_string_free_to_bytes(out);
}

static void exchange(GPtrArray *results) {
    g_autoptr(GBytes) own = encode_share(results, ranks_share(results->len, ranks_self()));
    for (size_t rank = 0; rank < ranks_count(); rank++) {
        g_autoptr(GBytes) bytes = ranks_broadcast(own, rank);
        const vf_range share = ranks_share(results->len, rank);
        size_t offset = 0;
        for (size_t i = share.begin; rank != ranks_self() && i < share.end; i++)
            for (size_t left = wire_get_size(bytes, &offset); left > 0; left--)
                g_ptr_array_add(results->pdata[i], table_decode(bytes, &offset));
    }
}

static void release_tables(void *tables) { g_ptr_array_unref(tables); }

GPtrArray *map_tables(size_t count, map_fn body, void *context, vf_error *error) {
    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func(release_tables);
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(results, table_array_new());
    const bool divided = ranks_divide(count);
    const vf_range share = divided ? ranks_share(count, ranks_self()) : (vf_range){0, count};
    mapping map = {body, context, share.begin, results, PTHREAD_MUTEX_INITIALIZER, SIZE_MAX, error};
    if (count == 1)
        run_item(&map, (vf_item){0, 0});
    else
        pool_for(share.end - share.begin, run_item, &map);
    const bool ok = map.failed == SIZE_MAX;
    if (!(divided ? ranks_agree(ok, error) : ok))
        return NULL;
    if (divided)
        exchange(results);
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
    g_autoptr(GPtrArray) all = map_tables(count, run_single, &single, error);
    for (size_t i = 0; all && i < count; i++)
        results[i] = g_ptr_array_steal_index(all->pdata[i], 0);
    return all != NULL;
}

vf_table *vf_map_concat(const vf_call *call, size_t count, vf_map_fn body, void *context,
                        vf_error *error) {
    g_autoptr(GPtrArray) parts = table_array_new();
    g_ptr_array_set_size(parts, (gint)count);
    if (!vf_map(call, count, body, context, (vf_table **)parts->pdata, error))
        return NULL;
    return vf_table_concat((const vf_table *const *)parts->pdata, count);
}

size_t vf_workers(const vf_call *call) {
    (void)call;
    return pool_workers();
}

void vf_for(const vf_call *call, size_t count, vf_loop_fn body, void *context) {
    (void)call;
    pool_for(count, body, context);
}
