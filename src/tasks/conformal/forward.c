#include "tasks/conformal/forward.h"

#include "base/memory.h"

/* Leaves `*out` NULL if the earlier rows are too few to learn from. */
static kith_status learn_before(const kith_earlier_models *self, size_t period, const kith_run *run,
                                kith_model **out, kith_error *error)
{
    const kith_rows *all = self->related;
    KITH_SCOPED_BLOCK size_t *list = kith_allocate(all->matrix.n_rows, sizeof *list);
    if (!list)
        return kith_rows_fail_memory(all, error);
    size_t n = 0;
    for (size_t row = 0; row < all->matrix.n_rows; row++)
        if (all->times[row] < (double)period)
            list[n++] = row;
    KITH_SCOPED_ROWS earlier = {0};
    KITH_TRY(kith_rows_take(all, list, n, &earlier, error));
    KITH_TRY(kith_set_periods(&earlier, error));
    KITH_TRY(kith_mix_known_groups(&earlier, error));
    if (kith_why_not_learnable(&earlier))
        return KITH_OK;

    kith_parameters parameters = self->model->applied;
    parameters.reject = 0;
    KITH_SCOPED_MODEL *model = NULL;
    KITH_TRY(kith_model_derive(self->model, NULL, &model, error));
    KITH_TRY(kith_model_fit_transforms(model, &parameters, &earlier, run, error));
    KITH_TRY(kith_model_build_index(model, self->model->memory_bytes, run, error));
    *out = kith_steal(&model);
    return KITH_OK;
}

kith_status kith_model_before(kith_earlier_models *self, size_t period, const kith_run *run,
                              const kith_model **out, kith_error *error)
{
    const kith_model *model = self->model;
    kith_model **earlier = &self->by_period[period];
    if (!*earlier && self->related->times && model->applied.scale == KITH_SCALE_LEARNED &&
        !model->shrinkage.is_shrunken)
        KITH_TRY(learn_before(self, period, run, earlier, error));
    *out = *earlier ? *earlier : model;
    return KITH_OK;
}

void kith_earlier_models_end(kith_earlier_models *self)
{
    for (size_t period = 0; period < KITH_N_PERIODS; period++)
        kith_model_release(&self->by_period[period]);
}
