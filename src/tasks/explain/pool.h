/* The many small arrays and strings of one result, released together. */
#ifndef KITH_TASKS_EXPLAIN_POOL_H
#define KITH_TASKS_EXPLAIN_POOL_H

#include <stdbool.h>
#include <stddef.h>

/* Starts zeroed. */
typedef struct {
    void *memory; /* for kith_pool_free */
    bool failed;  /* stays set, so that several requests need one check */
} kith_pool;

/* Zeroed; NULL on failure. */
void *kith_pool_take(kith_pool *pool, size_t n, size_t item_bytes);

/* A copy; "" on failure. */
const char *kith_pool_text(kith_pool *pool, const char *text);

void kith_pool_free(void *memory);

#endif
