/* The layers below know matrices, not files. Cells are finite, so they refuse data only for its
 * magnitude; this finds the cell or the column to name. */
#include "base/memory.h"
#include "model/model.h"
#include "table/place.h"

#include <math.h>

typedef struct {
    const kith_subset *subset;
    size_t row, feature;
    double value, excess;
} suspect;

/* Looks for the value that lies farthest, as the model measures, from the tamest training value of
 * its column. One that cannot be doubled is refused whatever its column weighs. */
static void find_suspect(const kith_subset *subset, const double *origins, const double *weights,
                         suspect *worst)
{
    for (size_t row = 0; row < subset->matrix.n_rows; row++) {
        kith_cells cells = kith_rows_cells(&subset->matrix, row);
        for (size_t i = 0; i < cells.n; i++) {
            size_t feature = kith_cells_column(cells, i);
            double value = kith_cells_value(cells, i);
            if (feature >= subset->dataset->n_features)
                continue;
            double excess = isinf(2 * value)
                                ? INFINITY
                                : fabs(value - origins[feature]) * (weights ? weights[feature] : 1);
            if (excess > worst->excess)
                *worst = (suspect){subset, row, feature, value, excess};
        }
    }
}

/* The value of least magnitude in each of n columns; NULL if there is no memory. */
static double *find_origins(const kith_matrix *rows, size_t n)
{
    double *origins = kith_allocate_zeroed(n, sizeof *origins);
    if (!origins || kith_matrix_is_sparse(rows))
        return origins;
    for (size_t column = 0; column < rows->n_columns; column++) {
        origins[column] = INFINITY;
        for (size_t row = 0; row < rows->n_rows; row++) {
            double value = kith_cells_value(kith_rows_cells(rows, row), column);
            origins[column] = fabs(value) < fabs(origins[column]) ? value : origins[column];
        }
    }
    return origins;
}

static kith_status blame(const kith_subset *training, const kith_subset *queries,
                         const double *weights, kith_metric metric, kith_error *error)
{
    size_t width = kith_max(training->matrix.n_columns, queries ? queries->matrix.n_columns : 0);
    double *origins = find_origins(&training->matrix, width);
    if (!origins)
        return kith_dataset_no_memory(training->dataset, error);
    suspect worst = {.subset = training};
    if (queries)
        find_suspect(queries, origins, weights, &worst);
    find_suspect(training, origins, weights, &worst);
    free(origins);

    const kith_dataset *dataset = worst.subset->dataset;
    kith_phrase place = kith_place(dataset->table, kith_subset_table_row(worst.subset, worst.row),
                                   dataset->features[worst.feature].column);
    return kith_fail(error, KITH_ERR_DATA,
                     "%s: distances from the value %g overflow float64: %scorrect it, or leave the "
                     "column out with --drop",
                     place.text, worst.value, metric == KITH_MINKOWSKI ? "give another --p, " : "");
}

kith_status kith_model_blame_overflow(const kith_model *model, const kith_subset *queries,
                                      kith_error *error)
{
    return blame(&model->training, queries, model->scaling.weights, model->options.metric, error);
}

kith_status kith_subset_blame_scaling(const kith_subset *training, size_t feature,
                                      kith_error *error)
{
    const kith_dataset *dataset = training->dataset;
    if (feature >= dataset->n_features)
        return blame(training, NULL, NULL, KITH_EUCLIDEAN, error);
    return kith_fail(
        error, KITH_ERR_DATA,
        "%s: the values differ by too little to scale in float64: give --scale none, "
        "or leave the column out with --drop",
        kith_place(dataset->table, KITH_WHOLE, dataset->features[feature].column).text);
}
