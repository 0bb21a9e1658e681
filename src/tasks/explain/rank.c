#include <math.h>

#include "base/memory.h"
#include "tasks/explain/explain.h"

typedef struct {
    double score, tie_break;
    size_t number;
} scored_item;

static int highest_first(double a, double b)
{
    int by_nan = !isnan(b) - !isnan(a);
    return by_nan ? by_nan : (a < b) - (a > b);
}

static int compare_items(const void *left, const void *right)
{
    const scored_item *a = left, *b = right;
    int order = highest_first(a->score, b->score);
    if (!order)
        order = highest_first(a->tie_break, b->tie_break);
    return order ? order : (a->number > b->number) - (a->number < b->number);
}

kith_status kith_rank_scores(const double *scores, const double *tie_breaks, size_t n,
                             size_t *order, kith_error *error)
{
    scored_item *items = kith_allocate(n, sizeof *items);
    if (!items)
        return kith_fail_memory(error, "to rank %zu scores", n);
    for (size_t i = 0; i < n; i++)
        items[i] = (scored_item){scores[i], tie_breaks ? tie_breaks[i] : 0, i};
    qsort(items, n, sizeof *items, compare_items);
    for (size_t i = 0; i < n; i++)
        order[i] = items[i].number;
    free(items);
    return KITH_OK;
}
