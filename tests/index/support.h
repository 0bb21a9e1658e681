/* Seeded data of several kinds, and comparing answers bit for bit. */
#ifndef KITH_TESTS_INDEX_SUPPORT_H
#define KITH_TESTS_INDEX_SUPPORT_H

#include "base/matrix.h"
#include "base/random.h"

#include <kith/search.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#ifndef IS_UNDER_TSAN
#define IS_UNDER_TSAN false
#endif

typedef enum {
    BELL,         /* independent, bell-shaped columns */
    GRID,         /* a few small integers, so that distances tie */
    DUPLICATES,   /* a few rows, over and over */
    LOW_RANK,     /* near a subspace of four dimensions */
    FAR_CLUSTERS, /* too tight for 8 bits to tell their rows apart */
    HEAVY_TAILS,
    N_SHAPES,
} data_shape;

/* Release with free_matrix. */
kith_matrix make_matrix(data_shape shape, kith_type type, size_t n_rows, size_t n_columns,
                        uint64_t seed);
void free_matrix(kith_matrix *matrix);

/* Release by freeing its row_starts. */
kith_matrix make_sparse(const kith_matrix *dense);

/* Seeds go through the metrics in turn, some with weights and categories, kept in the arrays. */
kith_space make_space(uint64_t seed, size_t n_columns, double *weights, bool *is_category);

/* These fail the test if the call does. */
kith_index *must_index(const kith_matrix *rows, kith_index_options options);
kith_neighbours must_search(const kith_index *index, const kith_matrix *queries, size_t k,
                            kith_search_options options);
kith_neighbours must_search_radius(const kith_index *index, const kith_matrix *queries,
                                   double radius, kith_search_options options);

bool are_identical(const kith_neighbours *a, const kith_neighbours *b);

/* Also frees `actual`. */
void assert_identical(kith_neighbours actual, const kith_neighbours *expected);

#endif
