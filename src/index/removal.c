/* Removing a row only clears its bit, and searches go on passing over it. Once enough rows are
 * removed, compaction builds one segment of the others, which keep their numbers. */
#include "base/scope.h"
#include "index/index.h"

#include <inttypes.h>

/* Compaction waits for one row in so many: a removal then costs as much as indexing that many.
 * Borrowed rows wait longer, as their owner wanted no copy. */
enum { ROWS_PER_REMOVED = 16, BORROWED_ROWS_PER_REMOVED = 2 };

int64_t kith_index_find(const kith_index *index, int64_t number)
{
    if (number >= (int64_t)(index->n_numbered + index->n_erased))
        return number - (int64_t)index->n_erased;
    size_t low = 0;
    for (size_t end = index->n_numbered; low < end;) {
        const size_t middle = low + (end - low) / 2;
        if (index->numbers[middle] < number)
            low = middle + 1;
        else
            end = middle;
    }
    return low < index->n_numbered && index->numbers[low] == number ? (int64_t)low : -1;
}

static bool is_live(const kith_index *index, int64_t number)
{
    const int64_t row = kith_index_find(index, number);
    return row >= 0 && !kith_index_is_removed(index, (size_t)row);
}

static void flip(kith_index *index, int64_t number)
{
    const size_t row = (size_t)kith_index_find(index, number);
    index->live[row / 64] ^= (uint64_t)1 << row % 64;
}

kith_status kith_index_mark_removed(kith_index *index, const int64_t *numbers, size_t n,
                                    kith_error *error)
{
    const size_t n_numbers = index->n_rows + index->n_erased;
    for (size_t i = 0; i < n; i++) {
        const int64_t number = numbers[i];
        const bool is_known = number >= 0 && (size_t)number < n_numbers;
        if (is_known && is_live(index, number)) {
            flip(index, number);
            continue;
        }
        while (i > 0)
            flip(index, numbers[--i]);
        if (!is_known)
            return kith_fail(error, KITH_ERR_ARGUMENT,
                             "there is no row %" PRId64 ": rows go from 0 to %zu", number,
                             n_numbers - 1);
        return kith_fail(error, KITH_ERR_ARGUMENT, "row %" PRId64 " is %s", number,
                         is_live(index, number) ? "listed twice" : "already removed");
    }
    index->n_removed += n;
    return KITH_OK;
}

bool kith_index_needs_compaction(const kith_index *index)
{
    const kith_segment *first = index->segments;
    const size_t n_live = index->n_rows - index->n_removed;
    if (n_live > KITH_MAX_SEGMENT_ROWS)
        return false;
    if (!first->stays_borrowed)
        return ROWS_PER_REMOVED * index->n_removed >= index->n_rows;
    return BORROWED_ROWS_PER_REMOVED * index->n_removed >= index->n_rows &&
           (!index->memory_bytes ||
            n_live <= index->memory_bytes / kith_index_row_bytes(&index->dist, &first->storage));
}

/* An index has a segment, so one without rows keeps its last, as zeros that stay removed. */
static uint64_t *choose_kept(const kith_index *index)
{
    const size_t n_words = index->n_rows / 64 + 1, last = index->n_rows - 1;
    uint64_t *kept = kith_allocate(n_words, sizeof *kept);
    if (kept) {
        memcpy(kept, index->live, n_words * sizeof *kept);
        kept[last / 64] |= (uint64_t)(index->n_removed == index->n_rows) << last % 64;
    }
    return kept;
}

static kith_status index_kept(const kith_index *index, const uint64_t *kept, size_t n_kept,
                              kith_segment *segment)
{
    const kith_index_info info = kith_index_describe(index);
    KITH_SCOPED(kith_arena_release) kith_arena scratch = {0};
    const kith_matrix rows =
        kith_matrix_allocate(&(kith_matrix){.type = info.type, .n_columns = info.n_columns}, n_kept,
                             info.is_sparse, info.n_values, &scratch);
    if (scratch.failed || !kith_index_copy_chosen(index, kept, &rows))
        return KITH_ERR_MEMORY;
    kith_job job;
    kith_job_start(&job, &(kith_run){.n_threads = index->n_threads}, n_kept);
    return kith_segment_build(&index->dist, &rows, 0, &index->method, false, &job, segment);
}

/* Without the memory for it, nothing changes, and the next removal tries again. */
static void compact(kith_index *index)
{
    const size_t n_live = index->n_rows - index->n_removed, n_kept = kith_max(n_live, 1);
    const size_t n_words = n_kept / 64 + 1;
    KITH_SCOPED_BLOCK uint64_t *kept = choose_kept(index);
    KITH_SCOPED_BLOCK uint64_t *live = kith_allocate(n_words, sizeof *live);
    KITH_SCOPED_BLOCK int64_t *numbers = kith_allocate(n_kept, sizeof *numbers);
    kith_segment segment = {0};
    if (!kept || !live || !numbers || index_kept(index, kept, n_kept, &segment)) {
        kith_segment_release(&segment);
        return;
    }
    for (size_t row = 0, n = 0; row < index->n_rows; row++)
        if (kith_bit_is_set(kept, row))
            numbers[n++] = kith_index_number(index, (int64_t)row);
    memset(live, 0xff, n_words * sizeof *live);
    live[0] ^= n_live == 0;

    while (index->n_segments > 0)
        kith_segment_release(&index->segments[--index->n_segments]);
    index->segments[index->n_segments++] = segment;
    free(index->live);
    free(index->numbers);
    index->live = kith_steal(&live);
    index->live_capacity = n_words;
    index->numbers = kith_steal(&numbers);
    index->n_erased += index->n_rows - n_kept;
    index->n_rows = index->n_numbered = n_kept;
    index->n_removed = n_kept - n_live;
}

kith_status kith_index_remove(kith_index *index, const int64_t *rows, size_t n_rows,
                              kith_error *error)
{
    KITH_TRY(kith_index_mark_removed(index, rows, n_rows, error));
    if (kith_index_needs_compaction(index))
        compact(index);
    return KITH_OK;
}
