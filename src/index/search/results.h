/* Where finished queries leave their neighbours, from any thread and in any order. */
#ifndef KITH_INDEX_SEARCH_RESULTS_H
#define KITH_INDEX_SEARCH_RESULTS_H

#include "index/topk.h"

#include <kith/search.h>

#include <pthread.h>
#include <stdatomic.h>

/* A neighbour whose distance overflowed. */
typedef struct {
    size_t query; /* SIZE_MAX for none */
    int64_t own_row, row;
} kith_overflow;

typedef struct {
    kith_neighbours neighbours; /* with a k, the caller's arrays */
    double radius;
    kith_neighbour **lists;      /* in a radius search, each query's, until all lengths are known */
    bool has_earlier, has_later; /* passes of the search */
    atomic_bool has_short_list;  /* of the last pass. Until closing, one ends with a row of -1. */
    pthread_mutex_t mutex;
    kith_overflow overflow; /* of the first query that has one */
} kith_results;

/* An empty list for one query. `items` has room for kith_topk_capacity(k). */
kith_topk kith_results_start_list(const kith_results *results, kith_neighbour *items);

/* Puts back in a query's list what earlier passes delivered. */
void kith_results_resume(kith_results *results, size_t query, kith_topk *topk);

/* Frees what a list from kith_results_start_list has grown. */
void kith_results_drop_list(kith_topk *topk);

/* Starts fetching the memory that a query's neighbours will be delivered to. */
void kith_results_expect(const kith_results *results, size_t query);

bool kith_results_open(kith_results *results);

/* Takes over the list. `own_row` is as in kith_query. False if out of memory. */
bool kith_results_deliver(kith_results *results, size_t query, int64_t own_row, kith_topk *topk);

/* Completes `neighbours` if `status` is KITH_OK, and cleans up. */
kith_status kith_results_close(kith_results *results, kith_status status, kith_error *error);

#endif
