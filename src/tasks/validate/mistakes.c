#include "tasks/validate/score.h"

#include <math.h>

#include "tasks/tasks.h"

/* The absolute error, or the wrong class's lead over the true one; NaN for no mistake. */
static double loss_of(const kith_queries *batch, const kith_predictions *predicted, size_t query)
{
    const kith_targets *targets = &batch->rows.targets;
    if (predicted->values) {
        double error = fabs(predicted->values[query] - targets->values[query]);
        return error > 0 ? error : NAN;
    }
    int32_t truth = targets->classes[query], winner = predicted->classes[query];
    if (winner == truth || winner == KITH_NO_CLASS)
        return winner == truth ? NAN : 0;
    size_t n_classes = batch->model->rows.targets.n_classes;
    const double *shares = predicted->probabilities + query * n_classes;
    return shares[winner] - ((size_t)truth < n_classes ? shares[truth] : 0);
}

static bool is_worse(const kith_mistake *a, const kith_mistake *b)
{
    return a->loss == b->loss ? a->table_row < b->table_row : a->loss > b->loss;
}

static void insert(kith_mistakes *worst, kith_mistake mistake)
{
    kith_mistake *items = worst->items;
    size_t place = worst->n_items;
    while (place > 0 && is_worse(&mistake, &items[place - 1]))
        place--;
    if (place == worst->capacity)
        return;
    if (worst->n_items == worst->capacity)
        kith_result_free(items[--worst->n_items].explanation);
    memmove(items + place + 1, items + place, (worst->n_items++ - place) * sizeof *items);
    items[place] = mistake;
}

kith_status kith_mistakes_add(kith_mistakes *worst, const kith_queries *batch,
                              const kith_predictions *predicted, kith_error *error)
{
    for (size_t query = 0; query < predicted->n_rows; query++) {
        double loss = loss_of(batch, predicted, query);
        if (!isnan(loss))
            insert(worst,
                   (kith_mistake){loss, kith_rows_table_row(&batch->rows, query), query, NULL});
    }
    for (kith_mistake *one = worst->items; one < worst->items + worst->n_items; one++)
        if (!one->explanation)
            KITH_TRY(kith_queries_explain(batch, one->query, &worst->explain, false,
                                          &one->explanation, error));
    return KITH_OK;
}
