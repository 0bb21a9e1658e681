/* Whether a date helps, by plain models of a sample with and without it. */
#include <math.h>

#include "base/memory.h"
#include "base/random.h"
#include "model/parameters.h"
#include "schema/column_stats.h"
#include "tasks/relations/relations.h"
#include "tasks/tasks.h"

enum { SAMPLE_ROWS = 3000, MAX_DATES_TRIED = 4 };

/* Of the squared error without the date, the most that is left with it. Later dates lie ever
 * farther from all rows, so a narrow gain would not last. */
static const double most_if_useful = 0.95, most_if_predictive = 0.75;

/* Of the better of two tuned models. */
static kith_status least_squared_error(const kith_model *model, const kith_run *run, double *least,
                                       kith_error *error)
{
    static const kith_scale scales[] = {KITH_SCALE_STANDARD, KITH_SCALE_RELEVANCE};
    *least = NAN;
    for (size_t i = 0; i < sizeof scales / sizeof *scales; i++) {
        kith_parameters parameters = {.given = KITH_TUNABLE & ~KITH_GIVEN(KITH_SETTING_K),
                                      .metric = KITH_MANHATTAN,
                                      .scale = scales[i],
                                      .weighting = KITH_WEIGHTS_DISTANCE};
        kith_choice choice;
        KITH_TRY(kith_auto_tune(model, &parameters, run, &choice, error));
        const kith_scores *scores = &choice.scores;
        *least =
            fmin(*least, model->rows.targets.classes ? scores->brier : scores->rmse * scores->rmse);
    }
    return KITH_OK;
}

/* The squared error with the feature over that without it, for rows that are related. NaN if that
 * cannot be told. */
static kith_status compare(const kith_model *parent, const kith_rows *rows, size_t feature,
                           const kith_run *run, double *ratio, kith_error *error)
{
    const size_t n_rows = kith_min(rows->matrix.n_rows, SAMPLE_ROWS);
    KITH_SCOPED_BLOCK size_t *list = kith_allocate(n_rows, sizeof *list);
    if (!list)
        return kith_rows_fail_memory(rows, error);
    kith_draw_rows(rows->matrix.n_rows, n_rows, 0, list);
    KITH_SCOPED_ROWS sample = {0};
    KITH_SCOPED_MODEL *model = NULL;
    KITH_TRY(kith_rows_take(rows, list, n_rows, &sample, error));
    KITH_TRY(kith_model_derive(parent, &sample, &model, error));

    double with = NAN, without = NAN;
    kith_status status = least_squared_error(model, run, &with, error);
    const kith_matrix *copy = &model->rows.matrix;
    for (size_t row = 0; row < n_rows; row++)
        kith_value_set((void *)kith_matrix_row(copy, row), copy->type, feature, 0);
    if (!status)
        status = least_squared_error(model, run, &without, error);
    *ratio = without == 0 ? 1 : with / without;
    /* Values that cannot be standardised are for the model's own metric to take or refuse. */
    return status == KITH_ERR_DATA ? KITH_OK : status;
}

kith_status kith_try_time_as_feature(const kith_model *model, const kith_run *run, bool *is_useful,
                                     kith_error *error)
{
    const kith_schema *schema = model->schema;
    const size_t feature = kith_schema_find_feature(schema, schema->structure.time_column - 1);
    *is_useful = true;
    if (feature == KITH_NO_COLUMN || schema->n_features == 1 || schema->coordinates ||
        kith_schema_is_category(schema, feature) || !kith_rows_are_labelled_cells(&model->rows))
        return KITH_OK;
    KITH_SCOPED_ROWS rows = kith_rows_view(&model->rows);
    double ratio = NAN;
    KITH_TRY(kith_relate(model, &rows, run, error));
    KITH_TRY(compare(model, &rows, feature, run, &ratio, error));
    *is_useful = !(ratio > most_if_useful);
    return KITH_OK;
}

kith_status kith_find_predictive_date(const kith_model *model, const kith_run *run, size_t *column,
                                      kith_error *error)
{
    const kith_schema *schema = model->schema;
    const kith_rows *rows = &model->rows;
    *column = KITH_NO_COLUMN;
    if (rows->times || schema->structure.plain_folds || schema->structure.is_timeless ||
        rows->matrix.n_rows < KITH_ROWS_TO_JUDGE || !kith_rows_are_labelled_cells(rows))
        return KITH_OK;
    double least = most_if_predictive;
    for (size_t i = 0, n_tried = 0; i < schema->n_features && n_tried < MAX_DATES_TRIED; i++) {
        if (kith_schema_is_category(schema, i) ||
            !kith_column_is_date(kith_column_at(schema->head, schema->features[i])))
            continue;
        double ratio = NAN;
        KITH_TRY(compare(model, rows, i, run, &ratio, error));
        *column = ratio < least ? schema->features[i] : *column;
        least = fmin(ratio, least);
        n_tried++;
    }
    return KITH_OK;
}
