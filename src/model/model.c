/* Deriving and freeing models. */
#include "model/model.h"

#include <math.h>

#include "base/bytes.h"
#include "index/metric.h"
#include "model/file/container.h"
#include "model/parameters.h"

kith_status kith_model_derive(const kith_model *parent, kith_rows *rows, kith_model **out,
                              kith_error *error)
{
    kith_rows own = rows ? *rows : kith_rows_view(&parent->rows);
    if (rows)
        *rows = (kith_rows){0};
    kith_model *model = *out = malloc(sizeof *model);
    if (!model) {
        kith_rows_free(&own);
        return kith_fail_memory(error, "for a model");
    }
    *model = (kith_model){.schema = kith_schema_retain(parent->schema),
                          .rows = own,
                          .next_number = parent->next_number,
                          .shrinkage = parent->shrinkage,
                          .version = KITH_FILE_VERSION,
                          .fixes_type = parent->fixes_type,
                          .knows_next_id = parent->knows_next_id,
                          .next_id = parent->next_id,
                          .cache = rows ? (kith_span){0} : parent->cache,
                          .asked = parent->asked};
    kith_transforms_extend(&model->frozen, &parent->frozen);
    return KITH_OK;
}

kith_status kith_locate_overflow(const kith_model *model, const kith_rows *queries,
                                 kith_status status, kith_error *error)
{
    if (status != KITH_ERR_DATA || !error || !error->cause.row || !error->cause.column)
        return status;
    kith_cause cause = error->cause;
    const kith_rows *rows = cause.code == KITH_CODE_ROW_OVERFLOWS     ? &model->rows
                            : cause.code == KITH_CODE_QUERY_OVERFLOWS ? queries
                                                                      : NULL;
    if (!rows || cause.row > rows->matrix.n_rows)
        return status;
    /* The index names the first value that fails. The largest in its column is the likelier slip.
     */
    double value = kith_matrix_value(&rows->matrix, cause.row - 1, cause.column - 1);
    for (size_t row = 0; row < model->rows.matrix.n_rows; row++) {
        double other = kith_matrix_value(&model->rows.matrix, row, cause.column - 1);
        if (fabs(other) > fabs(value)) {
            value = other;
            rows = &model->rows;
            cause = KITH_CAUSE(KITH_CODE_ROW_OVERFLOWS, row + 1, .column = cause.column);
        }
    }
    kith_phrase place = kith_rows_place(rows, cause.row - 1, cause.column - 1, &cause);
    if (kith_metric_traits(model->applied.metric)->takes_p)
        cause.code = KITH_CODE_POWER_OVERFLOWS;
    return kith_fail_because(error, status, cause,
                             "%s: distances from the value %g overflow float64", place.text, value);
}

kith_model kith_model_view(const kith_index *index, const kith_rows *rows, const kith_space *space,
                           const kith_parameters *parameters, const double *row_weights)
{
    kith_parameters plain = *parameters;
    plain.is_plain_vote = true;
    return (kith_model){.rows = kith_rows_view(rows),
                        .is_fitted = true,
                        .asked = plain,
                        .applied = plain,
                        .points = rows->matrix,
                        .space = *space,
                        .vote = kith_parameters_vote(parameters, row_weights),
                        .index = (kith_index *)index};
}

bool kith_model_is_of_vectors(const kith_model *model)
{
    const kith_schema *schema = model->schema;
    const kith_column_map *map = &model->rows.columns;
    /* A file's values are used where they lie. */
    if (!KITH_IS_LITTLE_ENDIAN || !schema || !model->is_fitted ||
        model->applied.scale != KITH_SCALE_NONE || model->shrinkage.is_shrunken ||
        model->rows.is_subset || !map->table || map->table->chunks || map->label.table ||
        map->group.table || map->time.table || schema->sentinels || schema->is_category ||
        schema->coordinates || kith_matrix_is_sparse(&model->rows.matrix))
        return false;
    return !kith_rows_have_gaps(&model->rows);
}

kith_status kith_model_check_indexed(const kith_model *model, kith_error *error)
{
    const char *source = kith_rows_source(&model->rows);
    if (kith_changes_exist(&model->changes) && !kith_model_is_of_vectors(model))
        return kith_model_check_committed(model, error);
    if (model->index)
        return KITH_OK;
    if (model->rows.matrix.n_rows == 0)
        return kith_fail(error, KITH_ERR_DATA, "%s has no rows", source);
    return kith_fail(error, KITH_ERR_ARGUMENT, "the model of %s must be fitted first%s", source,
                     model->is_fitted ? ", to build its index" : "");
}

kith_status kith_model_check_committed(const kith_model *model, kith_error *error)
{
    if (!kith_changes_exist(&model->changes))
        return KITH_OK;
    return kith_fail(error, KITH_ERR_ARGUMENT, "the model of %s has deferred changes: commit them",
                     kith_rows_source(&model->rows));
}

kith_status kith_model_check_file(const kith_model *model, const kith_run *run, kith_error *error)
{
    kith_checksums *file = kith_model_checksums(model);
    return file ? kith_checksums_require(file, file->bytes, file->n_bytes, run, error) : KITH_OK;
}

kith_status kith_model_require_whole(const kith_model *model, const kith_run *run,
                                     kith_error *error)
{
    KITH_TRY(kith_model_check_committed(model, error));
    if (model->rows.matrix.n_rows == 0)
        return kith_fail(error, KITH_ERR_DATA, "%s has no rows", kith_rows_source(&model->rows));
    return kith_model_check_file(model, run, error);
}

void kith_model_free(kith_model *model)
{
    if (!model)
        return;
    kith_model_free(model->plain);
    kith_index_free(model->index);
    kith_index_free(model->distinct.index);

    kith_arena_release(&model->memory);
    kith_transforms_clear(&model->transforms);
    kith_transforms_clear(&model->frozen);
    kith_changes_release(&model->changes);
    kith_id_map_free(model->ids);
    kith_rows_free(&model->rows);
    for (size_t i = 0; i < KITH_N_STORED_TABLES; i++)
        kith_table_free(model->tables[i]);
    kith_schema_free(model->schema);
    free(model);
}
