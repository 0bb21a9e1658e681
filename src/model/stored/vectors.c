/* Models of vectors. Their rows are the index's too, which borrows them. */

#include "base/matrix.h"
#include "base/parallel.h"
#include "index/index.h"
#include "model/model.h"
#include "schema/column_stats.h"
#include "table/place.h"

#include <math.h>

typedef struct {
    const kith_rows *source;
    kith_matrix target;
    atomic_size_t first_unfit; /* value, counting through the rows; SIZE_MAX for none */
} row_copy;

static bool copy_rows(void *context, size_t first, size_t end, kith_arena *scratch)
{
    (void)scratch;
    const row_copy *self = context;
    for (size_t row = first; row < end; row++)
        kith_matrix_put_row(&self->source->matrix, kith_pick(self->source->table_rows, row),
                            &self->target, row);
    return true;
}

static kith_status run_over_rows(row_copy *copy, kith_range_fn *work, const kith_run *run,
                                 kith_error *error)
{
    const size_t n_rows = copy->source->matrix.n_rows, row_bytes = copy->target.stride_bytes;
    kith_job job;
    kith_job_start(&job, run, 0);
    /* A range spans several huge pages, so that threads seldom wait on the same fault. */
    const kith_status status = kith_parallel_ranges(&job, n_rows, (8 << 20) / row_bytes + 1,
                                                    0.2 * (double)row_bytes, work, copy);
    return kith_error_from_status(status, "copy", n_rows, "rows", error);
}

kith_status kith_vectors_stack(const kith_rows *each, size_t n, const kith_run *run,
                               kith_table **out, kith_error *error)
{
    kith_matrix all = kith_matrix_dense(NULL, each->matrix.type, 0, each->matrix.n_columns);
    for (size_t i = 0; i < n; i++) {
        all.type = kith_type_wider(all.type, each[i].matrix.type);
        all.n_rows += each[i].matrix.n_rows;
    }
    KITH_TRY(kith_table_from_finite(kith_rows_source(each), &all, out, error));
    all = (*out)->array = kith_matrix_allocate(&all, all.n_rows, false, 0, &(*out)->memory);
    if (!all.values)
        return kith_fail_memory(error, "for %zu rows", all.n_rows);
    for (size_t i = 0, first = 0; i < n; first += each[i++].matrix.n_rows) {
        row_copy copy = {&each[i], .target = kith_matrix_slice(&all, first, each[i].matrix.n_rows)};
        KITH_TRY(run_over_rows(&copy, copy_rows, run, error));
    }
    return KITH_OK;
}

kith_status kith_vectors_borrow(const char *source, const kith_matrix *vectors, kith_table **out,
                                kith_error *error)
{
    KITH_TRY(kith_table_from_matrix(source, vectors, true, out, error));
    for (size_t column = 0; column < vectors->n_columns; column++) {
        kith_column *about = &(*out)->columns[column];
        about->type = vectors->type;
        for (size_t row = 0; about->n_missing > 0; row++)
            if (isnan(kith_matrix_value(vectors, row, column)))
                return kith_table_finish(kith_fail_at(error, *out, row, column, KITH_CAUSE(0),
                                                      "the value is NaN, but must be finite"),
                                         out);
    }
    return KITH_OK;
}

kith_type kith_model_vector_type(const kith_model *model)
{
    kith_type type = model->rows.matrix.type;
    for (size_t i = 0; i < model->changes.n_additions; i++)
        type = kith_type_wider(type, model->changes.additions[i].rows.matrix.type);
    return type;
}

static bool convert_row(const kith_matrix *source, const kith_matrix *target, size_t row,
                        size_t *column)
{
    const bool is_float = kith_type_describe(target->type)->is_float;
    const double low = target->type == KITH_INT8 ? INT8_MIN : 0;
    const double high = target->type == KITH_BIT ? 1 : low + UINT8_MAX;
    void *values = (void *)kith_matrix_row(target, row);
    memset(values, 0, target->stride_bytes);
    for (*column = 0; *column < target->n_columns; ++*column) {
        const double value = kith_matrix_value(source, row, *column);
        if (!is_float && !(value >= low && value <= high && value == rint(value)))
            return false;
        kith_value_set(values, target->type, *column, value);
        if (!isfinite(kith_value_get(values, target->type, *column)))
            return false;
    }
    return true;
}

static bool convert_rows(void *context, size_t first, size_t end, kith_arena *scratch)
{
    (void)scratch;
    row_copy *self = context;
    size_t row = first, column = 0;
    while (row < end && convert_row(&self->source->matrix, &self->target, row, &column))
        row++;
    const size_t unfit = row < end ? row * self->target.n_columns + column : SIZE_MAX;
    size_t earliest = self->first_unfit;
    while (unfit < earliest && !atomic_compare_exchange_weak(&self->first_unfit, &earliest, unfit))
        continue;
    return true;
}

kith_status kith_model_admit_vectors(const kith_model *model, const kith_run *run,
                                     kith_addition *addition, kith_error *error)
{
    const kith_matrix *own = &model->rows.matrix;
    kith_rows *added = &addition->rows;
    addition->are_vectors = !kith_matrix_is_sparse(&added->matrix) && !kith_rows_have_gaps(added);
    if (!model->fixes_type || (addition->are_vectors && added->matrix.type == own->type))
        return KITH_OK;
    addition->are_vectors = true;
    row_copy copy = {
        added, kith_matrix_allocate(own, added->matrix.n_rows, false, 0, &added->memory), SIZE_MAX};
    if (added->memory.failed)
        return kith_fail_memory(error, "for %zu rows", added->matrix.n_rows);
    KITH_TRY(run_over_rows(&copy, convert_rows, run, error));
    if (copy.first_unfit == SIZE_MAX) {
        added->matrix = copy.target;
        return KITH_OK;
    }
    const size_t row = copy.first_unfit / own->n_columns,
                 column = copy.first_unfit % own->n_columns;
    kith_cause cause = {0};
    const kith_phrase place = kith_rows_place(added, row, column, &cause);
    return kith_fail_because(error, KITH_ERR_DATA, cause,
                             "%s: %s stores %s, which cannot hold %.9g", place.text,
                             kith_rows_source(&model->rows), kith_type_describe(own->type)->name,
                             kith_matrix_value(&added->matrix, row, column));
}

kith_status kith_model_copy_rows(const kith_model *model, const int64_t *rows,
                                 const kith_matrix *target, kith_error *error)
{
    for (size_t i = 0; i < target->n_rows; i++) {
        size_t row = (size_t)rows[i];
        const kith_rows *own = kith_model_locate(model, &row);
        KITH_TRY(kith_table_check_rows(own->columns.table, row, 1, error));
        kith_matrix_put_row(&own->matrix, row, target, i);
    }
    return kith_rows_check_files(&model->rows, error);
}
