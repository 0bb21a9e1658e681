/* Reading an index's rows back, from the order that its engines keep them in. */
#include "base/scope.h"
#include "index/index.h"

/* Where in the target a row goes, or SKIPPED. */
typedef size_t place_fn(const void *context, size_t row);
#define SKIPPED SIZE_MAX

typedef struct {
    const kith_index *index;
    size_t first_segment;
    place_fn *place;
    const void *context;
    const kith_matrix *target;
} row_copy;

static void visit_rows(const row_copy *self, bool only_lengths)
{
    for (size_t s = self->first_segment; s < self->index->n_segments; s++) {
        const kith_segment *segment = &self->index->segments[s];
        for (size_t position = 0, i = 0; i < segment->n_rows; i++) {
            position += i == kith_segment_start(segment, position + 1);
            const size_t place = self->place(self->context, kith_segment_row(segment, i));
            if (place == SKIPPED)
                continue;
            const size_t from = kith_segment_storage_row(segment, position);
            kith_segment_check(segment, position);
            if (only_lengths)
                ((int64_t *)self->target->row_starts)[place + 1] =
                    (int64_t)kith_matrix_stored(&segment->storage, from).n;
            else
                kith_matrix_put_row(&segment->storage, from, self->target, place);
        }
    }
}

/* Writes n rows, with zeros where none goes. */
static void copy_rows(const row_copy *self, size_t n)
{
    const kith_matrix *target = self->target;
    int64_t *starts = (int64_t *)target->row_starts;
    if (starts) {
        memset(starts, 0, (n + 1) * sizeof *starts);
        visit_rows(self, true);
        for (size_t i = 0; i < n; i++)
            starts[i + 1] += starts[i];
    } else if (self->index->n_removed + self->index->n_erased > 0) {
        memset((void *)target->values, 0, n * kith_matrix_stride(target));
    }
    if (target->values)
        visit_rows(self, false);
}

kith_type kith_index_widest_type(const kith_index *index, size_t first, kith_type type)
{
    for (size_t s = first; s < index->n_segments; s++)
        type = kith_type_wider(type, index->segments[s].type);
    return type;
}

size_t kith_index_count_values(const kith_index *index, size_t first)
{
    size_t n_values = 0;
    for (size_t s = first; s < index->n_segments; s++)
        n_values += index->segments[s].n_values;
    return n_values;
}

static size_t place_after(const void *first_row, size_t row)
{
    return row - *(const size_t *)first_row;
}

void kith_index_copy_segments(const kith_index *index, size_t first, const kith_matrix *target)
{
    if (first == index->n_segments)
        return;
    const size_t first_row = index->segments[first].first_row;
    copy_rows(&(row_copy){index, first, place_after, &first_row, target},
              index->n_rows - first_row);
}

typedef struct {
    const kith_index *index;
    const uint64_t *chosen;
    const size_t *n_before; /* each word of those bits */
} choice;

static size_t place_among_chosen(const void *context, size_t row)
{
    const choice *self = context;
    if (!kith_bit_is_set(self->chosen, row) || kith_index_is_removed(self->index, row))
        return SKIPPED;
    const uint64_t below = self->chosen[row / 64] & (((uint64_t)1 << row % 64) - 1);
    return self->n_before[row / 64] + (size_t)__builtin_popcountll(below);
}

bool kith_index_copy_chosen(const kith_index *index, const uint64_t *chosen,
                            const kith_matrix *target)
{
    const size_t n_words = kith_divide_up(index->n_rows, 64);
    KITH_SCOPED_BLOCK size_t *n_before = kith_allocate_zeroed(n_words, sizeof *n_before);
    if (!n_before)
        return false;
    for (size_t i = 1; i < n_words; i++)
        n_before[i] = n_before[i - 1] + (size_t)__builtin_popcountll(chosen[i - 1]);
    copy_rows(&(row_copy){index, 0, place_among_chosen, &(choice){index, chosen, n_before}, target},
              target->n_rows);
    return true;
}

static size_t place_by_number(const void *index, size_t row)
{
    return kith_index_is_removed(index, row) ? SKIPPED
                                             : (size_t)kith_index_number(index, (int64_t)row);
}

void kith_index_copy_rows(const kith_index *index, void *values, int64_t *row_starts,
                          int32_t *columns)
{
    const kith_index_info info = kith_index_describe(index);
    kith_matrix target = kith_matrix_dense(values, info.type, info.n_rows, info.n_columns);
    if (info.is_sparse) {
        target.row_starts = row_starts;
        target.columns = columns;
    }
    copy_rows(&(row_copy){index, 0, place_by_number, index, &target}, info.n_rows);
}
