/* Wilson's editing ("Asymptotic properties of nearest neighbor rules using edited data", 1972).
 * Every row is judged by all the others, so one search serves. */
#include "tasks/shrink/prune.h"

enum { DEFAULT_K = 3 };

static kith_status vote_on_each(const kith_examples *examples, const kith_prune_options *options,
                                kith_neighbours *lists, int32_t *winners, kith_error *error)
{
    kith_index *index;
    kith_index_options indexing = {
        .space = options->space, .borrow = true, .run.n_threads = options->run.n_threads};
    kith_status status = kith_index_create(&examples->rows, &indexing, &index, error);
    if (status)
        return status;
    status = kith_index_search(index, NULL, lists->k, &(kith_search_options){.run = options->run},
                               lists->rows, lists->distances, error);
    kith_index_free(index);
    if (status)
        return status;
    return kith_vote_classify(lists, examples->targets.classes, examples->rows.n_rows,
                              examples->targets.n_classes,
                              &(kith_vote_options){.ties = options->ties}, winners, NULL, error);
}

kith_status kith_edit_rows(const kith_matrix *rows, const int32_t *classes, size_t n_classes,
                           const kith_prune_options *options, bool *is_kept, kith_error *error)
{
    static const kith_prune_options defaults;
    options = options ? options : &defaults;
    const kith_examples examples = {.rows = *rows, .targets = {classes, n_classes}};
    kith_status status = kith_prune_check(&examples, error);
    if (status)
        return status;
    const size_t n_rows = rows->n_rows, k = options->k ? options->k : DEFAULT_K;
    if (k >= n_rows)
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "editing asks %zu neighbours of each row, but there are only %zu others",
                         k, n_rows - 1);

    kith_neighbours lists = {.n_queries = n_rows,
                             .k = k,
                             .rows = kith_allocate(n_rows, k * sizeof(int64_t)),
                             .distances = kith_allocate(n_rows, k * sizeof(double))};
    int32_t *winners = kith_allocate(n_rows, sizeof *winners);
    status = lists.rows && lists.distances && winners
                 ? vote_on_each(&examples, options, &lists, winners, error)
                 : kith_prune_no_memory(rows, error);
    for (size_t row = 0; !status && row < n_rows; row++)
        is_kept[row] = winners[row] == classes[row];
    kith_neighbours_free(&lists);
    free(winners);
    return status;
}
