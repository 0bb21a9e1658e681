#include "search/choose.h"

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

/* With fewer points, coding a query costs as much as measuring them all. */
enum { FEW_POINTS = 96 };

const kith_engine *kith_choose_engine(const kith_ruler *ruler, const kith_segment *segment)
{
    const kith_engine *asked = algorithms[segment->method.algorithm].engine;
    if (asked && asked->can_serve(ruler) && segment->n_points >= asked->least_points)
        return asked;
    if (kith_inverted_engine.can_serve(ruler))
        return &kith_inverted_engine;
    if (segment->n_points > FEW_POINTS && kith_kdtree_engine.can_serve(ruler) &&
        ruler->n_columns <= 5)
        return &kith_kdtree_engine;
    if (segment->n_points > FEW_POINTS && kith_filter_engine.can_serve(ruler))
        return &kith_filter_engine;
    return &kith_scan_engine;
}
