/* Hart's condensing ("The condensed nearest neighbor rule", 1968).
 *
 * The rule is sequential: a row that is kept changes the verdict on the next. To get the same
 * result from searches of many rows at once, each row remembers its nearest kept row, and a block
 * of rows goes through three steps:
 *
 * 1. Search it against what this pass has kept so far. The rows that are then wrong are suspects.
 * 2. Measure it against its suspects, the only rows in it that are likely to be kept.
 * 3. Go through it in order, by the textbook and that table. If a row turns out wrong that was no
 *    suspect, the next block starts there.
 *
 * After a pass, all rows are searched against what it kept, so later passes deal only with what is
 * new in them. An index thus holds rows in ascending order, and its ties go to the lowest. */
#include <math.h>

#include "base/error.h"
#include "base/matrix.h"
#include "base/memory.h"
#include "index/batches.h"
#include "tasks/shrink/prune.h"

/* More suspects mean fewer searches, and a larger table of exact distances. */
enum { MAX_SUSPECTS = 32, MIN_BLOCK = 16, MAX_BLOCK = 2048, CATCH_UP_BLOCK = 32 * MAX_BLOCK };

typedef struct {
    double distance;
    size_t row; /* SIZE_MAX until there is one */
} nearest;

typedef struct {
    const kith_matrix *rows;
    const int32_t *classes;
    kith_index_options indexing;
    bool *is_kept;
    nearest *nearest;
    kith_index *index; /* of the rows that this pass has kept; NULL while there is none */
    size_t *indexed, n_indexed;
    int64_t *neighbours; /* these two take the results of a search */
    double *distances;
    kith_job job;
} condensing;

_Static_assert(MAX_SUSPECTS <= CATCH_UP_BLOCK / MAX_BLOCK, "a table fits the results");

static void update_nearest(condensing *self, size_t row, size_t kept, double distance)
{
    nearest *best = &self->nearest[row];
    if (distance < best->distance || (distance == best->distance && kept < best->row))
        *best = (nearest){distance, kept};
}

static bool is_wrong(const condensing *self, size_t row)
{
    size_t best = self->nearest[row].row;
    return !self->is_kept[row] && (best == SIZE_MAX || self->classes[best] != self->classes[row]);
}

/* Adds the listed rows to `*index`, or makes it of them. */
static kith_status index_rows(const condensing *self, const size_t *rows, size_t n_rows,
                              kith_algorithm algorithm, kith_index **index, kith_error *error)
{
    kith_index_options options = self->indexing;
    options.algorithm = algorithm;
    KITH_SCOPED(kith_arena_release) kith_arena memory = {0};
    kith_matrix listed;
    if (!kith_matrix_gather(self->rows, rows, n_rows, &listed, &memory))
        return kith_fail_memory(error, "to copy %zu rows", n_rows);
    return *index ? kith_index_add(*index, &listed, &options.run, error)
                  : kith_index_create(&listed, &options, index, error);
}

static kith_status search(condensing *self, const kith_index *index, size_t first, size_t end,
                          size_t k, kith_error *error)
{
    kith_matrix block = kith_matrix_slice(self->rows, first, end - first);
    return kith_index_search(index, &block, k, &(kith_search_options){.run = self->indexing.run},
                             self->neighbours, self->distances, error);
}

static kith_status catch_up(condensing *self, size_t first, size_t end, kith_error *error)
{
    if (!self->index)
        return KITH_OK;
    KITH_TRY(search(self, self->index, first, end, 1, error));
    for (size_t i = 0; i < end - first; i++)
        update_nearest(self, first + i, self->indexed[self->neighbours[i]], self->distances[i]);
    return KITH_OK;
}

/* Steps 2 and 3, from the first suspect on. It lowers `*end` to the first row that is left. */
static kith_status judge(condensing *self, const size_t *suspects, size_t n_suspects, size_t *end,
                         kith_error *error)
{
    KITH_SCOPED(kith_index_release) kith_index *table = NULL;
    KITH_TRY(index_rows(self, suspects, n_suspects, KITH_BRUTE, &table, error));
    KITH_TRY(search(self, table, suspects[0], *end, n_suspects, error));

    const size_t n_before = self->n_indexed;
    for (size_t row = suspects[0], entry = 0, next_suspect = 0; row < *end; row++) {
        for (size_t i = 0; i < n_suspects; i++, entry++)
            if (self->is_kept[suspects[self->neighbours[entry]]])
                update_nearest(self, row, suspects[self->neighbours[entry]],
                               self->distances[entry]);
        bool is_suspect = next_suspect < n_suspects && suspects[next_suspect] == row;
        next_suspect += is_suspect;
        if (!is_wrong(self, row))
            continue;
        if (is_suspect) {
            self->is_kept[row] = true;
            self->indexed[self->n_indexed++] = row;
        } else {
            *end = row;
        }
    }
    return index_rows(self, self->indexed + n_before, self->n_indexed - n_before, KITH_AUTO,
                      &self->index, error);
}

static kith_status do_block(condensing *self, size_t first, size_t *end, kith_error *error)
{
    KITH_TRY(catch_up(self, first, *end, error));
    size_t suspects[MAX_SUSPECTS], n_suspects = 0;
    for (size_t row = first; row < *end; row++) {
        if (is_wrong(self, row))
            suspects[n_suspects++] = row;
        if (n_suspects == MAX_SUSPECTS)
            *end = row + 1;
    }
    return n_suspects ? judge(self, suspects, n_suspects, end, error) : KITH_OK;
}

static kith_status do_pass(condensing *self, kith_error *error)
{
    const size_t n_rows = self->rows->n_rows;
    self->n_indexed = 0;
    self->job.n_total += n_rows;
    for (size_t first = 0, length = MIN_BLOCK; first < n_rows;) {
        size_t end = kith_min(first + length, n_rows);
        KITH_TRY(do_block(self, first, &end, error));
        KITH_TRY(kith_prune_advance(&self->job, end - first, error));
        /* What is cut off a block was searched in vain, so the next is not much longer. */
        length = kith_min(MIN_BLOCK + (end - first) * 5 / 4, MAX_BLOCK);
        first = end;
    }
    /* Rows after the last that was kept have seen them all. */
    size_t n_behind = self->n_indexed ? self->indexed[self->n_indexed - 1] : 0;
    for (size_t first = 0; first < n_behind; first += CATCH_UP_BLOCK)
        KITH_TRY(catch_up(self, first, kith_min(first + CATCH_UP_BLOCK, n_behind), error));
    return KITH_OK;
}

kith_status kith_condense_rows(const kith_matrix *rows, const int32_t *classes, size_t n_classes,
                               const kith_prune_options *options, bool *is_kept, kith_error *error)
{
    options = options ? options : &(const kith_prune_options){0};
    KITH_TRY(kith_prune_check(rows, classes, n_classes, error));
    condensing self = {rows,
                       classes,
                       {options->space, .run.n_threads = options->run.n_threads},
                       .is_kept = is_kept};
    size_t n_results = kith_min(rows->n_rows * MAX_SUSPECTS, CATCH_UP_BLOCK);
    KITH_SCOPED(kith_arena_release) kith_arena scratch = {0};
    self.nearest = kith_arena_take(&scratch, rows->n_rows, sizeof *self.nearest);
    self.indexed = kith_arena_take(&scratch, rows->n_rows, sizeof *self.indexed);
    self.neighbours = kith_arena_take(&scratch, n_results, sizeof *self.neighbours);
    self.distances = kith_arena_take(&scratch, n_results, sizeof *self.distances);
    if (scratch.failed)
        return kith_fail_memory(error, "to condense %zu rows", rows->n_rows);
    for (size_t row = 0; row < rows->n_rows; row++) {
        is_kept[row] = false;
        self.nearest[row] = (nearest){INFINITY, SIZE_MAX};
    }
    kith_job_start(&self.job, &options->run, 0);
    kith_status status;
    do {
        status = do_pass(&self, error);
        kith_index_release(&self.index);
    } while (!status && self.n_indexed > 0);
    return status;
}
