/* Large arrays, on huge pages where the system leaves that choice to programs. */
#ifndef NETWORK_PAGES_H
#define NETWORK_PAGES_H

#include <glib.h>
#include <stdint.h>
#include <sys/mman.h>

#include "lib/scratch.h"

static inline void *on_huge_pages(void *memory, size_t size) {
    enum { WORTHWHILE = 4 << 20, PAGE = 4096 };
    const size_t skipped = (uintptr_t)memory % PAGE;
    if (size >= WORTHWHILE)
        madvise((char *)memory - skipped, size + skipped, MADV_HUGEPAGE);
    return memory;
}

/* Zeroed. The caller frees it with g_free(). */
static inline void *large_array(size_t count, size_t item_size) {
    return on_huge_pages(g_malloc0_n(count, item_size), count * item_size);
}

/* As scratch_reserve(). */
static inline void *large_scratch(scratch *block, size_t size) {
    return size < block->size ? block->data : on_huge_pages(scratch_reserve(block, size), size);
}

#endif
