/* Large arrays, on huge pages where the system leaves that choice to programs. */
#ifndef NETWORK_PAGES_H
#define NETWORK_PAGES_H

#include <glib.h>
#include <vdjflow/base.h>

#include "lib/scratch.h"

/* Zeroed. The caller frees it with g_free(). */
static inline void *large_array(size_t count, size_t item_size) {
    return vf_advise_huge_pages(g_malloc0_n(count, item_size), count * item_size);
}

/* As scratch_reserve(). */
static inline void *large_scratch(scratch *block, size_t size) {
    return size < block->size ? block->data
                              : vf_advise_huge_pages(scratch_reserve(block, size), size);
}

/* As large_scratch(), keeping the first `kept` bytes. */
static inline void *large_scratch_grow(scratch *block, size_t size, size_t kept) {
    if (size < block->size)
        return block->data;
    const scratch old = *block;
    *block = (scratch){0};
    large_scratch(block, 2 * size);
    if (old.data)
        memcpy(block->data, old.data, kept);
    g_aligned_free(old.data);
    return block->data;
}

#endif
