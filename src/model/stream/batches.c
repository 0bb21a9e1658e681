#include "model/stream/batches.h"

#include "base/memory.h"

enum {
    BATCH_BYTES = 64 << 20,
    NEIGHBOUR_BYTES = sizeof(int64_t) + sizeof(double),
    MIN_QUERIES = 16, /* to keep the search's tiles full */
    /* How long the lists within a radius are shows only afterwards. So batches start at what surely
     * fits, grow by this factor while the lists stay short, and stop where threads are kept busy.
     */
    RADIUS_GROWTH = 16,
    MAX_RADIUS_QUERIES = 4096,
};

static size_t choose_size(const kith_batches *self)
{
    const kith_model *model = self->model;
    /* In blocks, each batch costs an indexing. */
    bool is_in_blocks = kith_index_describe(model->index).is_in_blocks;
    size_t n_bytes = model->options.memory_bytes ? model->options.memory_bytes / 4 : BATCH_BYTES;
    size_t n_neighbours =
        (is_in_blocks ? n_bytes : kith_min(n_bytes, BATCH_BYTES)) / NEIGHBOUR_BYTES;
    size_t n_sure = kith_max(n_neighbours / (self->k ? self->k : model->rows.n_rows), MIN_QUERIES);
    if (self->k)
        return n_sure;
    size_t n_likely = kith_min(n_neighbours / (self->longest + 1), RADIUS_GROWTH * self->n);
    return kith_max(n_sure, is_in_blocks ? n_likely : kith_min(n_likely, MAX_RADIUS_QUERIES));
}

/* A search in blocks counts each query once for each block. */
static bool relay_progress(void *context, size_t n_done, size_t n_total)
{
    kith_batches *self = context;
    size_t n = n_total ? (size_t)((double)self->n * ((double)n_done / (double)n_total)) : 0;
    if (n > self->n_reported) {
        kith_job_advance(self->job, n - self->n_reported);
        self->n_reported = n;
    }
    return kith_job_continues(self->job);
}

static kith_status find(kith_batches *self, kith_neighbours *lists, kith_error *error)
{
    const kith_model *model = self->model;
    kith_run run = {model->options.run.n_threads, relay_progress, self};
    if (self->is_own && self->n == model->rows.n_rows)
        return kith_model_find(model, NULL, self->k, run, lists, error);
    kith_matrix rows = kith_matrix_slice(self->is_own ? &model->rows : &self->queries->matrix,
                                         self->first, self->n);
    if (!self->is_own)
        return kith_model_find(model, &rows, self->k, run, lists, error);

    int64_t *excluded = kith_allocate(self->n, sizeof *excluded);
    if (!excluded)
        return kith_dataset_no_memory(self->queries->dataset, error);
    for (size_t i = 0; i < self->n; i++)
        excluded[i] = (int64_t)(self->first + i);
    kith_search_options options = {.excluded = excluded, .run = run};
    kith_status status = kith_model_find_placed(model, &rows, self->k, options, lists, error);
    free(excluded);
    return status;
}

kith_status kith_batches_next(kith_batches *batches, kith_neighbours *lists, kith_error *error)
{
    *lists = (kith_neighbours){0};
    batches->first += batches->n;
    batches->n = kith_min(choose_size(batches), batches->queries->matrix.n_rows - batches->first);
    batches->n_reported = 0;
    kith_status status = find(batches, lists, error);
    while (status == KITH_ERR_MEMORY && batches->n > 1) {
        batches->n = kith_divide_up(batches->n, 4);
        status = find(batches, lists, error);
    }
    if (status == KITH_ERR_DATA)
        return kith_model_blame_overflow(batches->model, batches->queries, error);
    if (status)
        return status;
    if (!relay_progress(batches, 1, 1)) {
        kith_neighbours_free(lists);
        return kith_fail(error, KITH_ERR_CANCELLED, "the search was cancelled");
    }
    batches->longest = 0;
    for (size_t i = 0; lists->starts && i < batches->n; i++)
        batches->longest =
            kith_max(batches->longest, (size_t)(lists->starts[i + 1] - lists->starts[i]));
    return KITH_OK;
}
