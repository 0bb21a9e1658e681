#include "search/choose.h"

#include "base/matrix.h"
#include "base/random.h"

static const struct {
    const char *name;
    const kith_engine *engine;
} algorithms[KITH_N_ALGORITHMS] = {
    [KITH_AUTO] = {"auto", NULL},
    [KITH_BRUTE] = {"brute", &kith_scan_engine},
    [KITH_FILTER] = {"filter", &kith_filter_engine},
    [KITH_KDTREE] = {"kdtree", &kith_kdtree_engine},
    [KITH_LSH] = {"lsh", &kith_lsh_engine},
};

const char *kith_algorithm_name(kith_algorithm algorithm)
{
    return (unsigned)algorithm < KITH_N_ALGORITHMS ? algorithms[algorithm].name : NULL;
}

enum {
    FEW_POINTS = 96,    /* with fewer, coding a query costs as much as measuring them all */
    TREE_COLUMNS = 32,  /* with more, a tree's boxes and leaves are too dear */
    TREE_DIMENSIONS = 5 /* with more, a query visits too many leaves */
};

/* Each column's mean difference between random points. */
static void measure_spreads(const kith_ruler *ruler, const kith_matrix *points, double *spreads)
{
    enum { N_PAIRS = 64 };
    kith_random random = {0};
    for (size_t pair = 0; pair < N_PAIRS; pair++) {
        const void *a = kith_matrix_row(points, kith_random_below(&random, points->n_rows));
        const void *b = kith_matrix_row(points, kith_random_below(&random, points->n_rows));
        for (size_t j = 0; j < ruler->n_columns; j++)
            spreads[j] += kith_ruler_difference(ruler, j, kith_value_get(a, points->type, j),
                                                kith_value_get(b, points->type, j)) /
                          N_PAIRS;
    }
}

/* The columns that matter to a tree. It keeps halving the widest, and those that are narrow beside
 * its leaves make no difference, as is common in a table that is not scaled. */
static size_t count_dimensions(const kith_ruler *ruler, const kith_segment *segment)
{
    double spreads[TREE_COLUMNS] = {0};
    measure_spreads(ruler, &segment->storage, spreads);
    double leaf_spread = 0;
    for (size_t n = segment->n_points; n > 8; n /= 2) {
        size_t widest = 0;
        for (size_t j = 1; j < ruler->n_columns; j++)
            widest = spreads[j] > spreads[widest] ? j : widest;
        leaf_spread = spreads[widest] /= 2;
    }
    size_t n_dimensions = 0;
    for (size_t j = 0; j < ruler->n_columns; j++)
        n_dimensions += spreads[j] > leaf_spread / 2;
    return n_dimensions;
}

const kith_engine *kith_choose_engine(const kith_ruler *ruler, const kith_segment *segment)
{
    const kith_engine *asked = algorithms[segment->method.algorithm].engine;
    if (asked && asked->can_serve(ruler) && segment->n_points >= asked->least_points)
        return asked;
    if (kith_inverted_engine.can_serve(ruler))
        return &kith_inverted_engine;
    if (segment->n_points <= FEW_POINTS)
        return &kith_scan_engine;
    if (kith_kdtree_engine.can_serve(ruler) && ruler->n_columns <= TREE_COLUMNS &&
        count_dimensions(ruler, segment) <= TREE_DIMENSIONS)
        return &kith_kdtree_engine;
    return kith_filter_engine.can_serve(ruler) ? &kith_filter_engine : &kith_scan_engine;
}
