/* A block of memory for each worker, kept from one item to the next. */
#ifndef SCRATCH_H
#define SCRATCH_H

#include <glib.h>
#include <vdjflow/parallel.h>

typedef struct {
    void *data;
    size_t size;
} scratch;

typedef struct {
    scratch *blocks;
    size_t count;
} scratch_set;

static inline scratch_set scratch_start(const vf_call *call) {
    return (scratch_set){g_new0(scratch, vf_workers(call)), vf_workers(call)};
}

/* At least `size` bytes on a cache line, with no particular content. */
static inline void *scratch_reserve(scratch *block, size_t size) {
    if (size >= block->size) {
        g_aligned_free(block->data);
        block->size = (size / 64 + 1) * 64;
        block->data = g_aligned_alloc(1, block->size, 64);
    }
    return block->data;
}

static inline void scratch_clear(scratch_set *all) {
    for (size_t i = 0; i < all->count; i++)
        g_aligned_free(all->blocks[i].data);
    g_free(all->blocks);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(scratch_set, scratch_clear)

#endif
