#include "model/ties/distinct.h"

#include <math.h>

#include "base/matrix.h"
#include "base/memory.h"
#include "base/select.h"
#include "index/duplicates.h"

enum {
    /* Below this many copies of the average row, a tie is as soon listed row by row. */
    MIN_COPIES = 4,
    /* Up to this length, a run is gone through row by row. */
    SHORT_RUN = 16,
};

static bool sum_runs(const kith_distinct *self, const kith_targets *targets, kith_arena *memory,
                     kith_row_order *order)
{
    if (!targets->values)
        return true;
    order->sums = kith_arena_take(memory, self->run_starts[self->n_runs], sizeof *order->sums);
    for (size_t run = 0; order->sums && run < self->n_runs; run++) {
        kith_tally all = {.origin = targets->values[order->rows[self->run_starts[run]]]};
        for (size_t i = self->run_starts[run]; i < self->run_starts[run + 1]; i++) {
            kith_tally one = kith_tally_of_row(targets, order->rows[i]);
            kith_tally_merge(&all, &one);
            order->sums[i][0] = all.sum;
            order->sums[i][1] = all.sum_sq;
        }
    }
    return order->sums;
}

/* Given the point of each row, sorts the rows into runs. False if there is no memory. */
static bool find_runs(const uint32_t *points, size_t n_points, const kith_targets *targets,
                      size_t n_rows, kith_arena *memory, kith_distinct *self)
{
    KITH_SCOPED(kith_arena_release) kith_arena scratch = {0};
    size_t n_classes = targets->classes ? targets->n_classes : 1;
    uint32_t *keys = kith_arena_take(&scratch, n_rows, sizeof *keys);
    uint32_t *by_class = kith_arena_take(&scratch, n_rows, sizeof *by_class);
    uint32_t *starts = kith_arena_take(&scratch, kith_max(n_classes, n_points) + 1, sizeof *starts);
    uint32_t *rows = self->by_number.rows = kith_arena_take(memory, n_rows, sizeof *rows);
    self->runs = kith_arena_take(memory, n_rows, sizeof *self->runs);
    self->first_runs = kith_arena_take(memory, n_points + 1, sizeof *self->first_runs);
    self->run_starts = kith_arena_take(
        memory, kith_min(kith_product(n_points, n_classes), n_rows) + 1, sizeof *self->run_starts);
    if (scratch.failed || memory->failed)
        return false;
    for (size_t row = 0; row < n_rows; row++)
        keys[row] = targets->classes ? (uint32_t)targets->classes[row] : 0;
    kith_sort_by_bucket(keys, n_rows, n_classes, starts, by_class);
    for (size_t i = 0; i < n_rows; i++)
        keys[i] = points[by_class[i]];
    kith_sort_by_bucket(keys, n_rows, n_points, starts, rows);

    for (size_t point = 0; point < n_points; point++) {
        self->first_runs[point] = (uint32_t)self->n_runs;
        for (uint32_t i = starts[point]; i < starts[point + 1]; i++) {
            rows[i] = by_class[rows[i]];
            if (i == starts[point] ||
                (targets->classes && kith_targets_differ(targets, rows[i], rows[i - 1])))
                self->run_starts[self->n_runs++] = i;
            self->runs[rows[i]] = (uint32_t)self->n_runs - 1;
        }
    }
    self->first_runs[n_points] = (uint32_t)self->n_runs;
    self->run_starts[self->n_runs] = (uint32_t)n_rows;
    return sum_runs(self, targets, memory, &self->by_number);
}

kith_status kith_distinct_build(const kith_matrix *rows, const kith_targets *targets,
                                kith_index_options options, kith_arena *memory, kith_distinct *out,
                                kith_error *error)
{
    const size_t n_rows = rows->n_rows;
    if (!kith_has_many_duplicates(rows))
        return KITH_OK;
    KITH_SCOPED_BLOCK size_t *firsts = kith_allocate(n_rows, sizeof *firsts);
    KITH_SCOPED_BLOCK uint32_t *points = kith_allocate(n_rows, sizeof *points);
    KITH_SCOPED_BLOCK uint32_t *sizes = kith_allocate_zeroed(n_rows, sizeof *sizes);
    if (!firsts || !points || !sizes)
        return kith_fail_memory(error, "to compare %zu rows", n_rows);
    KITH_TRY(kith_find_duplicates(rows, &options.run, firsts, error));
    size_t n_points = 0, n_pairs = 0;
    for (size_t row = 0; row < n_rows; row++) {
        bool is_new = firsts[row] == row;
        points[row] = is_new ? (uint32_t)n_points : points[firsts[row]];
        n_pairs += sizes[points[row]]++;
        if (is_new)
            firsts[n_points++] = row;
    }
    if (2 * n_pairs < MIN_COPIES * n_rows)
        return KITH_OK;

    kith_matrix distinct;
    if (!kith_matrix_gather(rows, firsts, n_points, &distinct, memory) ||
        !find_runs(points, n_points, targets, n_rows, memory, out))
        return kith_fail_memory(error, "for %zu distinct rows", n_points);
    options.algorithm = KITH_AUTO;
    options.approximate = (kith_approximate_options){0};
    options.borrow = true;
    return kith_index_create(&distinct, &options, &out->index, error);
}

/* ---- Leaving rows out ---- */

/* By this rank, a query leaves out a range of each run: from its key on, its group, or one row. */
static double rank_of(const kith_row_filter *filter, size_t row)
{
    if (filter->row_keys)
        return isnan(filter->row_keys[row]) ? INFINITY : filter->row_keys[row];
    return (double)(filter->row_groups ? filter->row_groups[row] : row);
}

typedef struct {
    double rank;
    uint32_t row;
} ranked_row;

static int compare_ranks(const void *left, const void *right)
{
    const ranked_row *a = left, *b = right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

bool kith_distinct_order(const kith_distinct *self, const kith_targets *targets,
                         const kith_row_filter *filter, kith_arena *memory, kith_row_order *order)
{
    *order = self->by_number;
    if (!filter->row_keys && !filter->row_groups)
        return true;
    const size_t n_rows = self->run_starts[self->n_runs];
    KITH_SCOPED_BLOCK ranked_row *ranked = kith_allocate(n_rows, sizeof *ranked);
    order->rows = kith_arena_take(memory, n_rows, sizeof *order->rows);
    if (!ranked || !order->rows)
        return false;
    for (size_t run = 0; run < self->n_runs; run++) {
        const size_t start = self->run_starts[run], end = self->run_starts[run + 1];
        bool is_sorted = true;
        for (size_t i = start; i < end; i++) {
            uint32_t row = self->by_number.rows[i];
            ranked[i] = (ranked_row){rank_of(filter, row), row};
            is_sorted &= i == start || ranked[i - 1].rank <= ranked[i].rank;
        }
        if (!is_sorted)
            qsort(ranked + start, end - start, sizeof *ranked, compare_ranks);
        for (size_t i = start; i < end; i++)
            order->rows[i] = ranked[i].row;
    }
    return sum_runs(self, targets, memory, order);
}

/* The first position from `low` up to `high` whose rank is not below this one. */
static size_t find_rank(const kith_row_order *order, const kith_row_filter *filter, size_t low,
                        size_t high, double rank)
{
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (rank_of(filter, order->rows[middle]) < rank)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Finds the range of a run that the query leaves out. False if it may leave out other rows too. */
static bool find_gap(const kith_distinct *self, const kith_row_order *order, size_t run,
                     const kith_admission *admission, size_t *gap_start, size_t *gap_end)
{
    const kith_row_filter *filter = admission->filter;
    const size_t query = admission->query, end = self->run_starts[run + 1];
    if (filter->allowed || filter->excluded_starts || filter->within_group ||
        (filter->row_keys && filter->row_groups))
        return false;
    const int64_t singles[] = {admission->own_row, filter->excluded ? filter->excluded[query] : -1};
    double rank = filter->row_keys     ? filter->query_keys[query]
                  : filter->row_groups ? (double)filter->query_groups[query]
                                       : (double)singles[singles[0] < 0];
    for (size_t i = 0; i < 2; i++)
        if (singles[i] >= 0 && self->runs[singles[i]] == run) {
            double own = rank_of(filter, (size_t)singles[i]);
            if (filter->row_keys ? own < rank : own != rank)
                return false;
        }
    *gap_start = find_rank(order, filter, self->run_starts[run], end, rank);
    *gap_end = filter->row_keys ? end : find_rank(order, filter, *gap_start, end, rank + 1);
    return true;
}

static void tally_run(const kith_distinct *self, const kith_row_order *order, size_t run,
                      const kith_admission *admission, kith_tallies *tallies)
{
    const kith_targets *targets = admission->targets;
    const size_t start = self->run_starts[run], end = self->run_starts[run + 1];
    size_t gap_start, gap_end;
    if (end - start <= SHORT_RUN || !find_gap(self, order, run, admission, &gap_start, &gap_end)) {
        for (size_t i = start; i < end; i++)
            if (kith_admits(admission, order->rows[i]))
                kith_tallies_add(tallies, targets, kith_tally_of_row(targets, order->rows[i]));
        return;
    }
    kith_tally tally = kith_tally_of_row(targets, order->rows[start]);
    tally.n_rows = end - start - (gap_end - gap_start);
    double *sums[] = {&tally.sum, &tally.sum_sq};
    for (size_t j = 0; order->sums && j < 2; j++)
        *sums[j] = (gap_start > start ? order->sums[gap_start - 1][j] : 0) +
                   (order->sums[end - 1][j] - (gap_end > start ? order->sums[gap_end - 1][j] : 0));
    if (tally.n_rows > 0)
        kith_tallies_add(tallies, targets, tally);
}

void kith_distinct_tally(const kith_distinct *self, const kith_row_order *order, size_t point,
                         const kith_admission *admission, kith_tallies *tallies)
{
    for (size_t run = self->first_runs[point]; run < self->first_runs[point + 1]; run++)
        tally_run(self, order, run, admission, tallies);
}
