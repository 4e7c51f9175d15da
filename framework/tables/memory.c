/* Page faults are a quarter of a short run, so memory goes on huge pages where the system leaves
 * that choice to programs. */
#include "tables/memory.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <vdjflow/base.h>

enum { PAGE = 4096, HUGE_PAGE = 2 << 20, HEAP_BYTES = 30 << 20 };

void *vf_advise_huge_pages(void *memory, size_t size) {
    const size_t skipped = (uintptr_t)memory % PAGE;
    if (size >= 2 * (size_t)HUGE_PAGE)
        madvise((char *)memory - skipped, size + skipped, MADV_HUGEPAGE);
    return memory;
}

void memory_prepare_heap(void) {
#ifdef __GLIBC__
    enum { BLOCKS = 8 };
    mallopt(M_MMAP_THRESHOLD, HEAP_BYTES + HUGE_PAGE);
    mallopt(M_TRIM_THRESHOLD, (BLOCKS + 1) * HEAP_BYTES);
    void *blocks[BLOCKS];
    for (size_t i = 0; i < BLOCKS; i++)
        blocks[i] = vf_advise_huge_pages(malloc(HEAP_BYTES), HEAP_BYTES);
    for (size_t i = 0; i < BLOCKS; i++)
        free(blocks[i]);
#endif
}
