/* A model whose rows are points: the transforms that made them are frozen, and it fits others. */
#include <math.h>

#include "model/model.h"
#include "transform/axes.h"

kith_status kith_model_make_points(const kith_model *model, const kith_run *run, kith_rows *rows,
                                   kith_error *error)
{
    if (model->frozen.n_items == 0)
        return KITH_OK;
    kith_matrix points;
    kith_status status =
        kith_transforms_apply(&model->frozen, rows, run, &points, &rows->memory, error);
    status = status ? status : kith_rows_check_files(rows, error);
    rows->matrix = points;
    rows->is_category = NULL;
    rows->columns.table = NULL;
    rows->columns.n_features = 0;
    return status;
}

void kith_model_note_points(kith_model *model)
{
    const kith_projection *projection =
        (const kith_projection *)kith_transforms_find(&model->frozen, &kith_project);
    kith_shrinkage *shrinkage = &model->shrinkage;
    shrinkage->holds_points = projection;
    shrinkage->is_projected = projection && projection->basis;
    if (!shrinkage->is_projected)
        return;
    shrinkage->projection = isnan(projection->variance) ? KITH_PROJECT_RANDOM : KITH_PROJECT_PCA;
    shrinkage->variance = projection->variance;
}

kith_status kith_model_project(const kith_model *base, const kith_size *size, const kith_run *run,
                               kith_model **out, kith_error *error)
{
    kith_rows imputed = kith_rows_view(&base->rows);
    imputed.matrix = base->points;
    kith_size wanted = *size;
    if (size->n_dims == 0 && size->variance == 0)
        wanted.projection = KITH_PROJECT_NONE;

    KITH_TRY(kith_model_derive(base, NULL, out, error));
    kith_model *model = *out;
    kith_transforms_extend(&model->frozen, &base->transforms);
    KITH_SCOPED(kith_fitting_end)
    kith_fitting fitting = {&imputed, base->space, &base->applied, &wanted, .run = run};
    KITH_TRY(kith_transforms_fit(&model->frozen, &kith_range, &fitting, error));
    KITH_TRY(kith_transforms_fit(&model->frozen, &kith_project, &fitting, error));
    kith_model_note_points(model);
    return kith_model_make_points(model, run, &model->rows, error);
}
