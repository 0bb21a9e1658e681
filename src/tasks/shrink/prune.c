#include "tasks/shrink/prune.h"

#include <math.h>

static bool is_finite(const kith_matrix *rows, size_t row)
{
    kith_sparse_row stored = kith_stored_values(rows, row);
    bool finite = true;
    for (size_t i = 0; rows->type != KITH_UINT8 && i < stored.n; i++)
        finite &= isfinite(kith_value_get(stored.values, rows->type, i)) != 0;
    return finite;
}

/* A search would refuse NaN too, but by its place in whatever part it was given. */
kith_status kith_prune_check(const kith_examples *examples, kith_error *error)
{
    const kith_matrix *rows = &examples->rows;
    if (rows->n_rows == 0)
        return kith_fail(error, KITH_ERR_DATA, "there are no rows to prune");
    kith_status status = kith_examples_check_rows(rows, error);
    for (size_t row = 0; !status && row < rows->n_rows; row++)
        if (!is_finite(rows, row))
            return kith_fail(error, KITH_ERR_DATA, "row %zu holds NaN or infinity", row);
    return status ? status : kith_targets_check(&examples->targets, rows->n_rows, error);
}

kith_status kith_prune_advance(kith_job *job, size_t n_done, kith_error *error)
{
    kith_job_advance(job, n_done);
    return kith_job_continues(job) ? KITH_OK
                                   : kith_fail(error, KITH_ERR_CANCELLED, "pruning was cancelled");
}
