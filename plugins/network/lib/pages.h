/* Large arrays, on huge pages where the system leaves that choice to programs. */
#ifndef NETWORK_PAGES_H
#define NETWORK_PAGES_H

#include <glib.h>
#include <stdint.h>
#include <sys/mman.h>

/* Zeroed. The caller frees it with g_free(). */
static inline void *large_array(size_t count, size_t item_size) {
    enum { WORTHWHILE = 4 << 20, PAGE = 4096 };
    char *memory = g_malloc0_n(count, item_size);
    const size_t skipped = (uintptr_t)memory % PAGE;
    if (count * item_size >= WORTHWHILE)
        madvise(memory - skipped, count * item_size + skipped, MADV_HUGEPAGE);
    return memory;
}

#endif
