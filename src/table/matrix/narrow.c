#include "table/matrix/narrow.h"

#include "base/select.h"
#include "kernels/kernels.h"
#include "table/part.h"
#include "table/stats.h"

size_t kith_find_source_column(const kith_table_info *info, size_t source_column)
{
    if (!info->source_columns)
        return source_column < info->n_columns ? source_column : KITH_NO_COLUMN;
    for (size_t column = 0; column < info->n_columns; column++)
        if (kith_source_column(info, column) == source_column)
            return column;
    return KITH_NO_COLUMN;
}

size_t kith_source_width(const kith_table_info *info)
{
    size_t width = 0;
    for (size_t column = 0; column < info->n_columns; column++)
        width = kith_max(width, kith_source_column(info, column) + 1); /* which is 0 for padding */
    return width;
}

/* Its place in a list that ascends, or KITH_ABSENT. */
static size_t find_sorted(const int32_t *list, size_t n, int32_t column)
{
    const int32_t *found = bsearch(&column, list, n, sizeof *list, kith_compare_int32);
    return found ? (size_t)(found - list) : KITH_ABSENT;
}

kith_status kith_table_narrow(kith_table *table, int32_t *columns, kith_error *error)
{
    const size_t n_values = kith_matrix_count_stored(&table->array);
    int32_t *used = kith_arena_zeroed(&table->memory, n_values + 1, sizeof *used);
    if (!used)
        return kith_table_fail_memory(table, error);
    memcpy(used + 1, columns, n_values * sizeof *used);
    qsort(used, n_values + 1, sizeof *used, kith_compare_int32);
    size_t n_used = 1;
    for (size_t i = 1; i <= n_values; i++)
        if (used[i] != used[n_used - 1])
            used[n_used++] = used[i];
    for (size_t i = 0; i < n_values; i++)
        columns[i] = (int32_t)find_sorted(used, n_used, columns[i]);
    table->array.n_columns = n_used;
    table->info.source_columns = used;
    return KITH_OK;
}

/* The columns of an aligned copy. */
typedef struct {
    const kith_table *table;
    int32_t shift;  /* from the table's source columns to those of `like` */
    bool *is_extra; /* for each of the table's: it holds a value, and has no place yet */
    size_t n;
    int32_t *sources;
    size_t *picks; /* the table's column, or KITH_ABSENT */
} alignment;

static size_t mark_filled(alignment *self)
{
    const kith_table *table = self->table;
    if (!table->info.is_sparse) {
        memset(self->is_extra, true, table->info.n_columns);
        return table->info.n_columns;
    }
    size_t n_filled = 0;
    for (size_t row = 0; row < table->info.n_rows; row++) {
        const kith_stored_row stored = kith_matrix_stored(&table->array, row);
        for (size_t i = 0; i < stored.n; i++) {
            n_filled += !self->is_extra[kith_stored_column(stored, i)];
            self->is_extra[kith_stored_column(stored, i)] = true;
        }
    }
    return n_filled;
}

static void place_known(alignment *self, const kith_table_info *like)
{
    const kith_table_info *own = &self->table->info;
    for (; self->n < like->n_columns; self->n++) {
        const int32_t source = (int32_t)kith_source_column(like, self->n);
        const size_t pick = own->source_columns ? find_sorted(own->source_columns, own->n_columns,
                                                              source - self->shift)
                                                : (size_t)(source - self->shift);
        self->sources[self->n] = source;
        self->picks[self->n] = pick < own->n_columns ? pick : KITH_ABSENT;
        if (pick < own->n_columns)
            self->is_extra[pick] = false;
    }
}

/* A distance is summed in lanes, by column. Padding keeps each extra column in its own lane, so
 * that no bit of a query's distances depends on which other queries share its table. */
static void place_extras(alignment *self)
{
    const kith_table_info *own = &self->table->info;
    for (size_t column = 0; column < own->n_columns; column++) {
        if (!self->is_extra[column])
            continue;
        const int32_t source = (int32_t)kith_source_column(own, column) + self->shift;
        for (; self->n % KITH_LANES != (size_t)source % KITH_LANES; self->n++) {
            self->sources[self->n] = KITH_PADDING_COLUMN;
            self->picks[self->n] = KITH_ABSENT;
        }
        self->sources[self->n] = source;
        self->picks[self->n++] = column;
    }
}

static kith_status copy_aligned(const alignment *self, kith_table *copy, kith_error *error)
{
    const kith_table *table = self->table;
    const kith_table_part part = {table, {NULL, self->picks, table->info.n_rows, self->n}};
    void *storage = NULL;
    KITH_TRY(kith_sparse_gather(&part, 1, &copy->array, &storage, error));
    if (!kith_arena_adopt(&copy->memory, storage))
        return kith_table_fail_memory(table, error);
    copy->lines = table->lines;
    copy->info.format = KITH_FORMAT_LIBSVM;
    copy->info.is_sparse = true;
    copy->info.n_rows = table->info.n_rows;
    copy->info.first_row = table->info.first_row;
    copy->info.has_more = table->info.has_more;
    copy->info.source_columns = self->sources;
    KITH_TRY(kith_table_add_columns(copy, self->n, error));
    return kith_table_describe_columns(copy, error);
}

kith_status kith_table_align(const kith_table *table, const kith_table *like, bool lacks_first,
                             kith_table **out, kith_error *error)
{
    KITH_TRY(kith_table_start(table->info.source, out, error));
    KITH_SCOPED_BLOCK bool *is_extra = kith_allocate_zeroed(table->info.n_columns, sizeof(bool));
    if (!is_extra)
        return kith_table_fail_memory(table, error);
    alignment self = {table, lacks_first, .is_extra = is_extra};
    const size_t room = like->info.n_columns + KITH_LANES * mark_filled(&self);
    KITH_SCOPED_BLOCK size_t *picks = self.picks = kith_allocate(room, sizeof *picks);
    self.sources = kith_arena_take(&(*out)->memory, room, sizeof *self.sources);
    if (!picks || !self.sources)
        return kith_table_fail_memory(table, error);
    place_known(&self, &like->info);
    place_extras(&self);
    return copy_aligned(&self, *out, error);
}

kith_status kith_table_copy_source_columns(kith_table *table, const kith_table *other,
                                           kith_error *error)
{
    if (!other || !other->info.source_columns)
        return KITH_OK;
    int32_t *sources = kith_arena_zeroed(&table->memory, table->info.n_columns, sizeof *sources);
    if (!sources)
        return kith_table_fail_memory(table, error);
    table->info.source_columns =
        memcpy(sources, other->info.source_columns,
               kith_min(table->info.n_columns, other->info.n_columns) * sizeof *sources);
    return KITH_OK;
}
