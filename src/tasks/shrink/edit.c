/* Wilson's editing ("Asymptotic properties of nearest neighbor rules using edited data", 1972).
 * Every row is judged by all the others, so one search serves. */
#include "base/error.h"
#include "base/memory.h"
#include "index/batches.h"
#include "tasks/shrink/prune.h"

enum { DEFAULT_K = 3 };

kith_status kith_edit_rows(const kith_matrix *rows, const int32_t *classes, size_t n_classes,
                           const kith_prune_options *options, bool *is_kept, kith_error *error)
{
    options = options ? options : &(const kith_prune_options){0};
    KITH_TRY(kith_prune_check(rows, classes, n_classes, error));
    const size_t n_rows = rows->n_rows, k = options->k ? options->k : DEFAULT_K;
    if (k >= n_rows)
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "editing asks %zu neighbours of each row, but there are only %zu others",
                         k, n_rows - 1);
    KITH_SCOPED_BLOCK int32_t *winners = kith_allocate(n_rows, sizeof *winners);
    if (!winners)
        return kith_fail_memory(error, "to edit %zu rows", n_rows);

    KITH_SCOPED(kith_index_release) kith_index *index = NULL;
    kith_index_options indexing = {options->space, .borrow = true,
                                   .run.n_threads = options->run.n_threads};
    KITH_TRY(kith_index_create(rows, &indexing, &index, error));
    kith_job job;
    kith_job_start(&job, &options->run, n_rows);
    KITH_SCOPED(kith_batches_close)
    kith_batches batches = {.index = index, .queries = rows, .are_own = true, .k = k, .job = &job};
    kith_status status = KITH_OK;
    while (kith_batches_next(&batches, &status, error))
        KITH_TRY(kith_vote_classify(&batches.lists, classes, n_rows, n_classes,
                                    &(kith_vote_options){.ties = options->ties},
                                    winners + batches.first, NULL, error));
    for (size_t row = 0; !status && row < n_rows; row++)
        is_kept[row] = winners[row] == classes[row];
    return status;
}
