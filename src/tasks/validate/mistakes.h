/* The worst predictions of an evaluation, each explained by the model that made it. */
#ifndef KITH_TASKS_VALIDATE_MISTAKES_H
#define KITH_TASKS_VALIDATE_MISTAKES_H

#include "model/model.h"

typedef struct {
    double loss;
    size_t table_row;
    size_t query;                  /* in its batch */
    kith_explanation *explanation; /* the owner's to free */
} kith_mistake;

/* Worst first, and equals in the table's order. */
typedef struct {
    kith_mistake *items;
    size_t n_items, capacity; /* which is at least 1 */
    kith_explain_options explain;
} kith_mistakes;

/* Takes in those of a batch's predictions that are among the worst so far. The queries have
 * targets, and predicted classes come with their probabilities. */
kith_status kith_mistakes_add(kith_mistakes *worst, const kith_queries *batch,
                              const kith_predictions *predicted, kith_error *error);

#endif
