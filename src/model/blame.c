/* The layers below know matrices, not files. Cells are finite, so they refuse data only for its
 * magnitude; this finds the cell or the column to name. */
#include "base/matrix.h"
#include "model/model.h"
#include "table/wording.h"

#include <math.h>

typedef struct {
    const kith_subset *subset;
    size_t row, feature;
    double excess;
} suspect;

static double value_at(const kith_subset *subset, size_t row, size_t feature)
{
    return kith_value_get(kith_matrix_row(&subset->matrix, row), subset->matrix.type, feature);
}

static double least_extreme_value(const kith_subset *subset, size_t feature)
{
    double least = INFINITY;
    for (size_t row = 0; row < subset->matrix.n_rows; row++)
        if (fabs(value_at(subset, row, feature)) < fabs(least))
            least = value_at(subset, row, feature);
    return least;
}

/* Looks for the value that lies farthest, as the model measures, from the tamest training value of
 * its column. One that cannot be doubled is refused whatever its column weighs. */
static void find_suspect(const kith_model *model, const kith_subset *subset, suspect *worst)
{
    for (size_t feature = 0; feature < subset->matrix.n_columns; feature++) {
        double origin = least_extreme_value(&model->training, feature);
        for (size_t row = 0; row < subset->matrix.n_rows; row++) {
            double value = value_at(subset, row, feature);
            double excess =
                isinf(2 * value) ? INFINITY : fabs(value - origin) * model->weights[feature];
            if (excess > worst->excess)
                *worst = (suspect){subset, row, feature, excess};
        }
    }
}

kith_status kith_model_blame_overflow(const kith_model *model, const kith_subset *queries,
                                      kith_error *error)
{
    suspect worst = {.subset = &model->training};
    if (queries)
        find_suspect(model, queries, &worst);
    find_suspect(model, &model->training, &worst);

    const kith_dataset *dataset = worst.subset->dataset;
    kith_phrase place = kith_place(dataset->table, kith_subset_table_row(worst.subset, worst.row),
                                   dataset->features[worst.feature].column);
    return kith_fail(error, KITH_ERR_DATA,
                     "%s: distances from the value %g overflow float64: %scorrect it, or leave the "
                     "column out with --drop",
                     place.text, value_at(worst.subset, worst.row, worst.feature),
                     model->options.metric == KITH_MINKOWSKI ? "give another --p, " : "");
}

kith_status kith_model_blame_scaling(const kith_model *model, kith_error *error)
{
    const kith_dataset *dataset = model->training.dataset;
    size_t feature = 0;
    while (feature + 1 < dataset->n_features && !isinf(model->weights[feature]))
        feature++;
    return kith_fail(
        error, KITH_ERR_DATA,
        "%s: the values differ by too little to scale in float64: give --scale none, "
        "or leave the column out with --drop",
        kith_place(dataset->table, KITH_WHOLE, dataset->features[feature].column).text);
}
