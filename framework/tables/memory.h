#ifndef VF_TABLES_MEMORY_H
#define VF_TABLES_MEMORY_H

/* Puts the start of malloc's heap on huge pages, for the blocks that are too small to have their
 * own. */
void memory_prepare_heap(void);

#endif
