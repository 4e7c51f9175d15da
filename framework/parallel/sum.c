/* Sums over a fixed binary tree of the items, so that rounding never depends on who ran them.
 * Two siblings are added as soon as both exist. Ranks exchange the subtrees that they are left
 * with, at most two per level each. */
#include <pthread.h>

#include "parallel/pool.h"
#include "parallel/ranks.h"
#include "tables/table.h"

typedef struct {
    size_t level, index;
    double *terms;
} subtree;

typedef struct {
    vf_sum_fn body;
    void *context;
    size_t count, stride, first, width;
    pthread_mutex_t lock;
    GArray *waiting;  /* subtrees whose sibling is unfinished; at the end, the root */
    GPtrArray *spare; /* arrays to use again, which spares page faults */
} summation;

static double *take_array(summation *sum) {
    pthread_mutex_lock(&sum->lock);
    double *terms = sum->spare->len > 0 ? g_ptr_array_steal_index_fast(sum->spare, 0) : NULL;
    pthread_mutex_unlock(&sum->lock);
    return terms ? terms : g_new(double, sum->width);
}

/* Takes the node's sibling if that is waiting, and otherwise leaves the node to wait. */
static double *meet_sibling(summation *sum, subtree node) {
    double *sibling = NULL;
    pthread_mutex_lock(&sum->lock);
    for (guint i = 0; !sibling && i < sum->waiting->len; i++) {
        const subtree other = g_array_index(sum->waiting, subtree, i);
        if (other.level == node.level && other.index == (node.index ^ 1)) {
            sibling = other.terms;
            g_array_remove_index_fast(sum->waiting, i);
        }
    }
    if (!sibling)
        g_array_append_val(sum->waiting, node);
    pthread_mutex_unlock(&sum->lock);
    return sibling;
}

static void deposit(summation *sum, subtree node) {
    for (;; node.level++, node.index /= 2) {
        const size_t last = (sum->count - 1) >> node.level;
        if (last > 0 && (node.index ^ 1) > last)
            continue;
        double *restrict sibling = meet_sibling(sum, node);
        if (!sibling)
            return;
        for (size_t i = 0; i < sum->width; i++)
            node.terms[i] += sibling[i];
        pthread_mutex_lock(&sum->lock);
        g_ptr_array_add(sum->spare, sibling);
        pthread_mutex_unlock(&sum->lock);
    }
}

/* A rank takes a run of leaves. Stepping through the items by the golden ratio gives every run an
 * even sample of them, whatever trend their costs have. */
static size_t scatter_stride(size_t count) {
    for (size_t stride = (size_t)(0.618 * (double)count);; stride++) {
        size_t divisor = count;
        for (size_t rest = stride, next = 0; rest > 0; divisor = rest, rest = next)
            next = divisor % rest;
        if (divisor == 1)
            return stride;
    }
}

static void run_item(void *context, vf_item item) {
    summation *sum = context;
    const size_t leaf = sum->first + item.index;
    item.index = leaf * sum->stride % sum->count;
    double *terms = take_array(sum);
    memset(terms, 0, sum->width * sizeof *terms);
    sum->body(sum->context, item, terms);
    deposit(sum, (subtree){0, leaf, terms});
}

static void exchange(summation *sum) {
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < sum->waiting->len; i++) {
        const subtree node = g_array_index(sum->waiting, subtree, i);
        wire_put_size(out, node.level);
        wire_put_size(out, node.index);
        wire_put_text(out, (vf_text){(const char *)node.terms, sum->width * sizeof(double)});
    }
    g_autoptr(GBytes) own = g_string_free_to_bytes(out);
    for (size_t rank = 0; rank < ranks_count(); rank++) {
        g_autoptr(GBytes) bytes = ranks_broadcast(own, rank);
        for (size_t offset = 0; rank != ranks_self() && offset < g_bytes_get_size(bytes);) {
            subtree node = {.terms = take_array(sum)};
            node.level = wire_get_size(bytes, &offset);
            node.index = wire_get_size(bytes, &offset);
            const vf_text terms = wire_get_text(bytes, &offset);
            memcpy(node.terms, terms.data, terms.size);
            deposit(sum, node);
        }
    }
}

void vf_sum(const vf_call *call, size_t count, vf_sum_fn body, void *context, size_t width,
            double *total) {
    (void)call;
    if (width == 0)
        return;
    if (count <= 1) {
        memset(total, 0, width * sizeof *total);
        if (count == 1)
            body(context, (vf_item){0, 0}, total);
        return;
    }
    const bool divided = ranks_divide(count);
    const vf_range share = divided ? ranks_share(count, ranks_self()) : (vf_range){0, count};
    g_autoptr(GArray) waiting = g_array_new(FALSE, FALSE, sizeof(subtree));
    g_autoptr(GPtrArray) spare = g_ptr_array_new_with_free_func(g_free);
    summation sum = {body,
                     context,
                     count,
                     scatter_stride(count),
                     share.begin,
                     width,
                     PTHREAD_MUTEX_INITIALIZER,
                     waiting,
                     spare};
    pool_for(share.end - share.begin, run_item, &sum);
    if (divided)
        exchange(&sum);
    g_autofree double *root = g_array_index(waiting, subtree, 0).terms;
    memcpy(total, root, width * sizeof *total);
}
