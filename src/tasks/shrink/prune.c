#include "tasks/shrink/prune.h"

#include <math.h>

#include "base/matrix.h"
#include "schema/rows.h"

/* A search would refuse NaN too, but by its place in whatever part it was given. */
kith_status kith_prune_check(const kith_matrix *rows, const int32_t *classes, size_t n_classes,
                             kith_error *error)
{
    if (rows->n_rows == 0)
        return kith_fail(error, KITH_ERR_DATA, "there are no rows to prune");
    KITH_TRY(kith_matrix_check_shape(rows, error));
    for (size_t row = 0; row < rows->n_rows; row++)
        if (kith_matrix_count_not_finite(rows, row))
            return kith_fail(error, KITH_ERR_DATA, "row %zu holds NaN or infinity", row);
    return kith_targets_check(&(kith_targets){.classes = classes, .n_classes = n_classes},
                              rows->n_rows, error);
}

kith_status kith_prune_advance(kith_job *job, size_t n_done, kith_error *error)
{
    kith_job_advance(job, n_done);
    return kith_job_continues(job) ? KITH_OK
                                   : kith_fail(error, KITH_ERR_CANCELLED, "pruning was cancelled");
}
