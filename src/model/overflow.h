#ifndef KITH_MODEL_OVERFLOW_H
#define KITH_MODEL_OVERFLOW_H

#include "base/error.h"
#include "base/matrix.h"
#include "index/metric.h"
#include "model/model.h"

/* If the index has refused a value as too large, names its file, line and column. Yields `status`.
 * `queries` may be NULL. */
static inline kith_status kith_locate_overflow(const kith_model *model, const kith_rows *queries,
                                               kith_status status, kith_error *error)
{
    if (status != KITH_ERR_DATA || !error || !error->cause.row || !error->cause.column)
        return status;
    kith_cause cause = error->cause;
    const kith_rows *rows = cause.code == KITH_CODE_ROW_OVERFLOWS     ? &model->rows
                            : cause.code == KITH_CODE_QUERY_OVERFLOWS ? queries
                                                                      : NULL;
    if (!rows)
        return status;
    double value = kith_matrix_value(&rows->matrix, cause.row - 1, cause.column - 1);
    kith_phrase place = kith_rows_place(rows, cause.row - 1, cause.column - 1, &cause);
    if (kith_metric_traits(model->applied.metric)->takes_p)
        cause.code = KITH_CODE_POWER_OVERFLOWS;
    return kith_fail_because(error, status, cause,
                             "%s: distances from the value %g overflow float64", place.text, value);
}

#endif
