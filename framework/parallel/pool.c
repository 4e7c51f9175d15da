#include "parallel/pool.h"

#include <glib.h>
#include <pthread.h>
#include <sched.h>

typedef struct loop {
    vf_loop_fn body;
    void *context;
    size_t count, started, finished;
    struct loop *older;
} loop;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    loop *newest;
    pthread_t *threads;
    size_t workers, spawned, numbered;
    bool stopping;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER, .workers = 1};

static _Thread_local size_t this_worker;
static _Thread_local size_t depth;

size_t pool_available_cpus(void) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (size_t)CPU_COUNT(&allowed);
    return g_get_num_processors();
}

/* With the lock held, runs one item of a loop newer than `floor`. A thread that waits for its own
 * loop passes the next older one, so it never re-enters a loop whose item it is running. */
static bool run_one(const loop *floor) {
    loop *work = pool.newest;
    while (work != floor && work->started == work->count)
        work = work->older;
    if (work == floor)
        return false;
    const vf_item item = {work->started++, this_worker};
    pthread_mutex_unlock(&pool.lock);
    depth++;
    work->body(work->context, item);
    depth--;
    pthread_mutex_lock(&pool.lock);
    if (++work->finished == work->count)
        pthread_cond_broadcast(&pool.changed);
    return true;
}

static void *serve(void *unused) {
    (void)unused;
    pthread_mutex_lock(&pool.lock);
    this_worker = ++pool.numbered;
    while (!pool.stopping)
        if (!run_one(NULL))
            pthread_cond_wait(&pool.changed, &pool.lock);
    pthread_mutex_unlock(&pool.lock);
    return NULL;
}

static void spawn_threads(void) {
    pool.threads = g_new(pthread_t, pool.workers);
    while (pool.spawned + 1 < pool.workers &&
           pthread_create(&pool.threads[pool.spawned], NULL, serve, NULL) == 0)
        pool.spawned++;
}

void pool_configure(size_t workers) { pool.workers = workers; }

size_t pool_workers(void) { return pool.workers; }

bool pool_in_loop(void) { return depth > 0; }

void pool_stop(void) {
    pthread_mutex_lock(&pool.lock);
    pool.stopping = true;
    pthread_cond_broadcast(&pool.changed);
    pthread_mutex_unlock(&pool.lock);
    for (size_t i = 0; i < pool.spawned; i++)
        pthread_join(pool.threads[i], NULL);
    g_clear_pointer(&pool.threads, g_free);
    pool.workers = 1;
    pool.spawned = pool.numbered = 0;
    pool.stopping = false;
}

void pool_for(size_t count, vf_loop_fn body, void *context) {
    if (count <= 1 || pool.workers == 1) {
        depth++;
        for (size_t i = 0; i < count; i++)
            body(context, (vf_item){i, this_worker});
        depth--;
        return;
    }
    pthread_mutex_lock(&pool.lock);
    if (!pool.threads)
        spawn_threads();
    loop own = {.body = body, .context = context, .count = count, .older = pool.newest};
    pool.newest = &own;
    pthread_cond_broadcast(&pool.changed);
    while (own.finished < count)
        if (!run_one(own.older))
            pthread_cond_wait(&pool.changed, &pool.lock);
    loop **link = &pool.newest;
    while (*link != &own)
        link = &(*link)->older;
    *link = own.older;
    pthread_mutex_unlock(&pool.lock);
}
