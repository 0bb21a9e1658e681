#include <math.h>

#include "base/memory.h"
#include "base/random.h"
#include "model/model.h"
#include "tasks/validate/grid.h"

enum {
    /* A space that sees the labels is fitted without the rows that it scores, a part of the table
     * at a time. More parts leave it more rows to learn from, but each costs an index. */
    N_PARTS = 5,
    /* A search has to pass over the query's group. Beyond this size it is cheaper to leave the
     * group's whole part out of the index. */
    MAX_FILTERED_GROUP = 1000,
};

static bool is_judged(const kith_leave_one_out *self, size_t row)
{
    return !self->rows->times || self->rows->times[row] > self->first_period;
}

/* Every query is judged by the first period, but for its own group. `sizes` is room for those. */
static void count_first_period(kith_leave_one_out *self, size_t *sizes)
{
    const size_t n_rows = self->rows->matrix.n_rows;
    self->first_period = INFINITY;
    for (size_t row = 0; row < n_rows; row++)
        self->first_period = fmin(self->first_period, self->rows->times[row]);
    memset(sizes, 0, n_rows * sizeof *sizes);
    size_t n_first = 0, largest = 0;
    for (size_t row = 0; row < n_rows; row++)
        if (!is_judged(self, row)) {
            n_first++;
            sizes[self->groups[row]]++;
        }
    for (size_t row = 0; row < n_rows; row++)
        if (is_judged(self, row))
            largest = kith_max(largest, sizes[self->groups[row]]);
    self->n_judged = n_rows - n_first;
    self->n_available = self->n_judged ? n_first - largest : 0;
}

kith_status kith_leave_one_out_create(const kith_model *parent, const kith_rows *rows,
                                      const size_t *groups, kith_leave_one_out *out,
                                      kith_error *error)
{
    size_t n_rows = rows->matrix.n_rows;
    *out = (kith_leave_one_out){.parent = parent, .rows = rows};
    out->groups = kith_arena_take(&out->memory, n_rows, sizeof(size_t));
    out->group_sizes = kith_arena_zeroed(&out->memory, n_rows, sizeof(size_t));
    out->query_groups = kith_arena_take(&out->memory, n_rows, sizeof(size_t));
    size_t *firsts = kith_arena_take(&out->memory, parent->rows.matrix.n_rows, sizeof *firsts);
    if (out->memory.failed)
        return kith_fail_memory(error, "to split %zu rows", n_rows);
    for (size_t row = n_rows; groups && row-- > 0;)
        firsts[groups[row]] = row;
    for (size_t row = 0; row < n_rows; row++) {
        size_t group = out->groups[row] = groups ? firsts[groups[row]] : row;
        out->largest_group = kith_max(out->largest_group, ++out->group_sizes[group]);
    }
    out->n_judged = n_rows;
    out->n_available = n_rows - out->largest_group;
    if (rows->times)
        count_first_period(out, out->query_groups);
    return KITH_OK;
}

void kith_leave_one_out_free(kith_leave_one_out *self)
{
    kith_rows_free(&self->queries);
    kith_arena_release(&self->memory);
}

typedef struct {
    double period;
    uint64_t group_hash;
    size_t row;
} drawn_row;

static int compare_drawn_rows(const void *left, const void *right)
{
    const drawn_row *a = left, *b = right;
    if (a->period != b->period)
        return a->period < b->period ? -1 : 1;
    if (a->group_hash != b->group_hash)
        return a->group_hash < b->group_hash ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

kith_status kith_leave_one_out_draw(kith_leave_one_out *self, size_t n_queries, uint64_t seed,
                                    kith_error *error)
{
    KITH_SCOPED_BLOCK drawn_row *drawn = kith_allocate(n_queries, sizeof *drawn);
    if (!drawn)
        return kith_fail_memory(error, "to draw %zu rows", n_queries);
    size_t *rows = self->query_groups; /* until they are copied */
    kith_draw_rows(self->n_judged, n_queries, seed, rows);
    for (size_t row = 0, place = 0, i = 0; i < n_queries; row++)
        if (is_judged(self, row) && place++ == rows[i])
            rows[i++] = row;
    for (size_t i = 0; i < n_queries; i++)
        drawn[i] = (drawn_row){self->rows->times ? self->rows->times[rows[i]] : 0,
                               kith_mix(kith_mix(seed) + self->groups[rows[i]]), rows[i]};
    qsort(drawn, n_queries, sizeof *drawn, compare_drawn_rows);
    for (size_t i = 0; i < n_queries; i++)
        rows[i] = drawn[i].row;
    kith_rows_free(&self->queries);
    kith_status status = kith_rows_take(self->rows, rows, n_queries, &self->queries, error);
    for (size_t i = 0; i < n_queries; i++)
        self->query_groups[i] = self->groups[rows[i]];
    return status;
}

/* All rows are indexed, and the filter leaves out the group of each query, from `first` on. */
static kith_fold filtered_fold(const kith_leave_one_out *self, const kith_rows *queries,
                               size_t first, const kith_rows *sample)
{
    return (kith_fold){
        .parent = self->parent,
        .training = self->rows,
        .queries = queries,
        .sample = sample,
        .filter = {.row_groups = self->groups, .query_groups = self->query_groups + first}};
}

/* Marks the groups of the part whose queries start at `first`, and returns where those end. */
static size_t mark_part(const kith_leave_one_out *self, size_t first, bool *is_marked)
{
    size_t room = kith_divide_up(self->rows->matrix.n_rows, N_PARTS), end = first;
    for (size_t n_marked = 0; end < self->queries.matrix.n_rows; end++) {
        size_t group = self->query_groups[end];
        if (is_marked[group])
            continue;
        n_marked += self->group_sizes[group];
        if (n_marked > room && end > first)
            break;
        is_marked[group] = true;
    }
    return end;
}

/* For each part of the queries, fits the transforms to the rows outside it. */
static kith_status score_by_parts(const kith_leave_one_out *self, bool holds_parts_out,
                                  size_t space, kith_accumulator *totals, kith_error *error)
{
    size_t n_rows = self->rows->matrix.n_rows;
    KITH_SCOPED_BLOCK size_t *list = kith_allocate(n_rows, sizeof *list);
    KITH_SCOPED_BLOCK bool *is_marked = kith_allocate_zeroed(n_rows, sizeof *is_marked);
    if (!list || !is_marked)
        return kith_fail_memory(error, "to split %zu rows", n_rows);
    for (size_t first = 0, end; first < self->queries.matrix.n_rows; first = end) {
        end = mark_part(self, first, is_marked);
        size_t n_listed = 0;
        for (size_t row = 0; row < n_rows; row++)
            if (!is_marked[self->groups[row]])
                list[n_listed++] = row;
        for (size_t i = first; i < end; i++)
            is_marked[self->query_groups[i]] = false;
        const size_t n_others = n_listed;
        if (!holds_parts_out)
            n_listed = kith_min(n_others, kith_largest_sample(&self->rows->matrix));
        for (size_t i = 0; i < n_listed; i++)
            list[i] = list[i * n_others / n_listed];

        KITH_SCOPED_ROWS others = {0},
                         queries = kith_rows_slice(&self->queries, first, end - first);
        kith_fold fold = holds_parts_out ? (kith_fold){self->parent, &others, .queries = &queries}
                                         : filtered_fold(self, &queries, first, &others);
        KITH_TRY(kith_rows_take(self->rows, list, n_listed, &others, error));
        KITH_TRY(kith_fold_score(&fold, space, totals, error));
    }
    return KITH_OK;
}

/* Each period is scored by a model of the earlier ones. */
static kith_status score_by_periods(const kith_leave_one_out *self, size_t space,
                                    kith_accumulator *totals, kith_error *error)
{
    const size_t n_rows = self->rows->matrix.n_rows, n_queries = self->queries.matrix.n_rows;
    const double *periods = self->queries.times;
    KITH_SCOPED_BLOCK size_t *list = kith_allocate(n_rows, sizeof *list);
    if (!list)
        return kith_fail_memory(error, "to split %zu rows", n_rows);
    for (size_t first = 0, end = 0; first < n_queries; first = end) {
        while (end < n_queries && periods[end] == periods[first])
            end++;
        size_t n_listed = 0;
        for (size_t row = 0; row < n_rows; row++)
            if (self->rows->times[row] < periods[first])
                list[n_listed++] = row;
        KITH_SCOPED_ROWS earlier = {0},
                         queries = kith_rows_slice(&self->queries, first, end - first);
        KITH_TRY(kith_rows_take(self->rows, list, n_listed, &earlier, error));
        for (size_t i = 0; i < n_listed; i++)
            list[i] = self->groups[list[i]];
        kith_fold fold = {
            self->parent, &earlier, &queries,
            .filter = {.row_groups = list, .query_groups = self->query_groups + first}};
        KITH_TRY(kith_fold_score(&fold, space, totals, error));
    }
    return KITH_OK;
}

kith_status kith_leave_one_out_score(const kith_leave_one_out *self, size_t space,
                                     kith_accumulator *totals, kith_error *error)
{
    if (self->rows->times)
        return score_by_periods(self, space, totals, error);
    size_t n_rows = self->rows->matrix.n_rows;
    bool holds_parts_out =
        self->largest_group > MAX_FILTERED_GROUP &&
        kith_grid_largest_k(totals->search) <= n_rows - kith_divide_up(n_rows, N_PARTS);
    const kith_scale scale = totals->search->spaces[space].scale;
    if (holds_parts_out || scale == KITH_SCALE_RELEVANCE || scale == KITH_SCALE_LEARNED)
        return score_by_parts(self, holds_parts_out, space, totals, error);
    kith_fold fold = filtered_fold(self, &self->queries, 0, NULL);
    return kith_fold_score(&fold, space, totals, error);
}
