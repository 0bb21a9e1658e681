#include "index/batches.h"

#include <math.h>

#include "index/index.h"

enum {
    BATCH_BYTES = 64 << 20,
    NEIGHBOUR_BYTES = sizeof(int64_t) + sizeof(double),
    MIN_QUERIES = 16, /* to keep the search's tiles full */
    /* The lengths of lists within a radius show only afterwards. So batches start at what surely
     * fits, grow by this factor while lists stay short, and stop where threads are kept busy. One
     * whose lists outgrow the memory after all is given up, and searched in smaller parts. */
    RADIUS_GROWTH = 16,
    MAX_RADIUS_QUERIES = 4096,
    SPARE_ROOM = 2, /* a growing list may have so many times the room that it uses */
};

static size_t batch_neighbours(const kith_batches *self, const kith_index_info *index)
{
    size_t n_bytes = self->memory_bytes ? self->memory_bytes / 4 : BATCH_BYTES;
    /* In blocks, each batch costs an indexing, so it takes all the memory that it may. */
    return (index->is_in_blocks ? n_bytes : kith_min(n_bytes, BATCH_BYTES)) / NEIGHBOUR_BYTES;
}

/* The queries whose lists fit, whatever they find. */
static size_t safe_batch(const kith_batches *self, const kith_index_info *index)
{
    if (self->memory_bytes == SIZE_MAX)
        return SIZE_MAX;
    return kith_max(batch_neighbours(self, index) / (self->k ? self->k : index->n_rows),
                    MIN_QUERIES);
}

static size_t largest_batch(const kith_batches *self, const kith_index_info *index)
{
    size_t n_sure = safe_batch(self, index);
    if (self->k)
        return n_sure;
    size_t n_likely =
        kith_min(batch_neighbours(self, index) / (self->longest + 1), RADIUS_GROWTH * self->n);
    return kith_max(n_sure,
                    index->is_in_blocks ? n_likely : kith_min(n_likely, MAX_RADIUS_QUERIES));
}

/* Advances the job by the batch's share of its queries, never backwards. */
static bool report_progress(void *context, size_t n_done, size_t n_total)
{
    kith_batches *self = context;
    double share = (double)kith_min(n_done, n_total) / (double)kith_max(n_total, 1);
    size_t n_reached = kith_max(self->first + (size_t)(share * (double)self->n), self->n_reported);
    kith_job_advance(self->job, n_reached - self->n_reported);
    self->n_reported = n_reached;
    return kith_job_continues(self->job);
}

static kith_status search_batch(kith_batches *self, const kith_index_info *index, kith_error *error)
{
    const kith_run *run = &self->job->run;
    const kith_matrix queries = kith_matrix_slice(self->queries, self->first, self->n);
    /* The index has its own rows in an order that is faster to search in. */
    bool are_all_rows =
        self->are_own && !self->are_moved && self->n == index->n_rows && index->n_removed == 0;
    kith_search_request request = {
        .queries = are_all_rows ? NULL : &queries,
        .first_query = self->first,
        .are_own = self->are_own,
        .radius = self->radius,
        .is_capped = self->is_capped,
        .radii = self->radii ? self->radii + self->first : NULL,
        .filter = self->filter,
        .run = {run->n_threads, run->progress ? report_progress : NULL, self}};
    if (self->n > safe_batch(self, index))
        request.most_neighbours = SPARE_ROOM * batch_neighbours(self, index) + 1;
    kith_neighbours *lists = &self->lists;
    kith_neighbours_free(lists);
    lists->k = self->k;
    if (self->k) {
        lists->rows = kith_allocate(kith_product(self->n, self->k), sizeof *lists->rows);
        lists->distances = kith_allocate(kith_product(self->n, self->k), sizeof *lists->distances);
        if (!lists->rows || !lists->distances)
            return kith_fail_memory(error, "for %zu neighbours of %zu queries", self->k, self->n);
    }
    return kith_search(self->index, &request, lists, error);
}

static kith_status advance(kith_batches *self, kith_error *error)
{
    const kith_index_info index = kith_index_describe(self->index);
    self->n = kith_min(largest_batch(self, &index), self->queries->n_rows - self->first);
    kith_status status = search_batch(self, &index, error);
    while (status == KITH_ERR_MEMORY && self->n > 1 && self->memory_bytes != SIZE_MAX) {
        self->n = kith_divide_up(self->n, 4);
        status = search_batch(self, &index, error);
    }
    KITH_TRY(status);
    if (!report_progress(self, 1, 1))
        return kith_fail(error, KITH_ERR_CANCELLED, "the search was cancelled");
    self->longest = 0;
    for (size_t i = 0; self->lists.starts && i < self->n; i++)
        self->longest = kith_max(self->longest, kith_neighbours_of(&self->lists, i).k);
    return KITH_OK;
}

bool kith_batches_next(kith_batches *batches, kith_status *status, kith_error *error)
{
    if (batches->first + batches->n == batches->queries->n_rows)
        return false;
    batches->first += batches->n;
    *status = advance(batches, error);
    return !*status;
}

void kith_batches_close(kith_batches *batches)
{
    kith_neighbours_free(&batches->lists);
}

double kith_mean_distance(const double *distances, size_t n)
{
    double mean = n ? 0 : INFINITY;
    for (size_t i = 0; i < n; i++)
        mean += distances[i] / (double)n;
    return mean;
}
