/* Scoring one space of a grid on one fold. */
#ifndef KITH_TASKS_VALIDATE_FOLD_H
#define KITH_TASKS_VALIDATE_FOLD_H

#include "model/model.h"
#include "tasks/validate/accumulator.h"

/* All of its rows are like the parent's. */
typedef struct {
    const kith_model *parent;
    const kith_rows *training, *queries;
    const kith_rows *sample; /* that the transforms are fitted to; NULL for the training rows */
    kith_row_filter filter;  /* for queries that are among the training rows */
    size_t most_excluded;    /* by the filter, for any one query */
} kith_fold;

/* Fits a model of that space, searches it once, and adds all of the grid's votes to the totals. */
kith_status kith_fold_score(const kith_fold *fold, size_t space, kith_accumulator *totals,
                            kith_error *error);

#endif
