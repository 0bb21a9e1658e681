#include "tasks/shrink/reduce.h"

#include "base/memory.h"
#include "table/place.h"

const char *kith_pruning_name(kith_pruning pruning)
{
    static const char *const names[] = {"none", "centres", "edit", "condense"};
    return (unsigned)pruning < KITH_N_PRUNINGS ? names[pruning] : NULL;
}

/* The layers below know matrices, not files. */
static kith_status in_file(const kith_reduction *self, kith_status status, const kith_error *cause,
                           kith_error *error)
{
    return status ? kith_fail(error, status, "%s: %s",
                              kith_dataset_source(self->base->training.dataset), cause->message)
                  : KITH_OK;
}

kith_status kith_reduction_project(const kith_model *base, const kith_size *size, const char *name,
                                   kith_reduction *reduction, kith_error *error)
{
    *reduction = (kith_reduction){.base = base, .size = *size, .all = base->training};
    const kith_dataset *dataset = base->training.dataset;
    kith_matrix rows = base->rows;
    rows.n_columns = dataset->n_features; /* sparse rows may have been widened for queries */
    reduction->all.matrix = base->rows;
    if (!kith_size_makes_points(size))
        return KITH_OK;

    kith_projector_options options = {.space = kith_model_space(base),
                                      .kind = kith_size_projects(size) ? size->projection
                                                                       : KITH_PROJECT_NONE,
                                      .n_dims = size->n_dims,
                                      .variance = size->variance,
                                      .seed = base->options.seed,
                                      .run = base->options.run};
    kith_projector *projector;
    kith_error cause;
    kith_status status = kith_projector_create(&rows, &options, &projector, &cause);
    if (status)
        return in_file(reduction, status, &cause, error);
    status = kith_intake_create(base, projector, name, &reduction->intake, error);
    if (status)
        return status;
    reduction->of_points = (kith_dataset){.table = dataset->table,
                                          .for_search = dataset->for_search,
                                          .rows = dataset->rows,
                                          .task = dataset->task,
                                          .values = dataset->values,
                                          .classes = dataset->classes,
                                          .n_classes = dataset->n_classes};
    kith_subset filled = reduction->all;
    reduction->all.dataset = &reduction->of_points;
    status = kith_intake_project(reduction->intake, &filled, &options.run, &reduction->all.matrix,
                                 error);
    reduction->of_points.matrix = reduction->all.matrix;
    return status;
}

static void forget_pruning(kith_reduction *self)
{
    if (self->owners)
        kith_subset_free(&self->left);
    free(self->owners);
    self->owners = NULL;
    self->left = self->all;
}

void kith_reduction_free(kith_reduction *reduction)
{
    forget_pruning(reduction);
    if (reduction->intake)
        free((void *)reduction->all.matrix.values);
    kith_intake_release(reduction->intake);
    *reduction = (kith_reduction){0};
}

/* Gives `left` its rows and classes, by `owners`. */
static bool name_rows_left(kith_reduction *self, size_t n_left)
{
    const kith_subset *all = &self->all;
    kith_subset *left = &self->left;
    left->rows = kith_allocate(n_left, sizeof *left->rows);
    left->classes = left->rows ? kith_allocate(n_left, sizeof *left->classes) : NULL;
    for (size_t row = 0; left->classes && row < all->matrix.n_rows; row++)
        if (self->owners[row] != SIZE_MAX) {
            left->rows[self->owners[row]] = all->rows ? all->rows[row] : row;
            left->classes[self->owners[row]] = all->classes[row];
        }
    return left->classes != NULL;
}

static kith_status find_centres(kith_reduction *self, kith_error *error)
{
    const kith_subset *all = &self->all;
    const kith_model_options *model = &self->base->options;
    kith_centres centres;
    kith_error cause;
    kith_status status = kith_find_centres(
        &all->matrix, all->classes, all->dataset->n_classes,
        &(kith_centres_options){self->size.n_rows, self->size.row_share, model->seed, model->run},
        &centres, &cause);
    if (status)
        return in_file(self, status, &cause, error);
    self->owners = centres.owners;
    centres.owners = NULL;
    self->left = (kith_subset){.dataset = all->dataset};
    const size_t width = all->matrix.n_columns;
    float *values = name_rows_left(self, centres.n_centres)
                        ? kith_allocate(centres.n_centres, width * sizeof *values)
                        : NULL;
    for (size_t i = 0; values && i < centres.n_centres * width; i++)
        values[i] = (float)centres.values[i];
    self->left.matrix = kith_matrix_dense(values, KITH_FLOAT32, centres.n_centres, width);
    kith_centres_free(&centres);
    return values ? KITH_OK : kith_dataset_no_memory(all->dataset, error);
}

static kith_status keep_rows(kith_reduction *self, const bool *is_kept, size_t *list,
                             kith_error *error)
{
    const kith_subset *all = &self->all;
    size_t n_left = 0;
    for (size_t row = 0; row < all->matrix.n_rows; row++) {
        self->owners[row] = is_kept[row] ? n_left : SIZE_MAX;
        if (is_kept[row])
            list[n_left++] = row;
    }
    if (n_left == 0)
        return kith_fail(error, KITH_ERR_DATA,
                         "%s: editing would leave no row, as each is outvoted by its neighbours",
                         kith_dataset_source(all->dataset));
    if (!name_rows_left(self, n_left) ||
        !kith_rows_gather(&all->matrix, list, n_left, &self->left.matrix))
        return kith_dataset_no_memory(all->dataset, error);
    return KITH_OK;
}

static kith_status select_rows(kith_reduction *self, const kith_space *space, kith_error *error)
{
    const kith_subset *all = &self->all;
    const size_t n_rows = all->matrix.n_rows;
    bool *is_kept = kith_allocate(n_rows, sizeof *is_kept);
    size_t *list = kith_allocate(n_rows, sizeof *list);
    self->owners = kith_allocate(n_rows, sizeof *self->owners);
    self->left = (kith_subset){.dataset = all->dataset};
    kith_status status;
    if (is_kept && list && self->owners) {
        kith_prune_options options = {*space, .ties = self->base->options.ties,
                                      .run = self->base->options.run};
        kith_error cause;
        status = (self->size.pruning == KITH_PRUNE_EDIT ? kith_edit_rows : kith_condense_rows)(
            &all->matrix, all->classes, all->dataset->n_classes, &options, is_kept, &cause);
        status =
            status ? in_file(self, status, &cause, error) : keep_rows(self, is_kept, list, error);
    } else {
        status = kith_dataset_no_memory(all->dataset, error);
    }
    free(is_kept);
    free(list);
    return status;
}

/* Points are in their space already, so a later fit has only k and the weighting to choose. */
static void open_settings(kith_reduction *self, const kith_shrink_options *options)
{
    const kith_model_options *given = &options->model;
    self->asked = *given;
    self->applied = self->base->options;
    self->applied.algorithm = given->algorithm;
    bool has_k = given->choose || given->k;
    if (has_k && !options->keeps_k && !self->all.dataset->for_search)
        self->asked.choose |= KITH_CHOOSE_K;
    self->applied.choose = self->asked.choose & (KITH_CHOOSE_K | KITH_CHOOSE_WEIGHTING);
    if (self->intake) {
        self->asked.choose = self->applied.choose;
        self->asked.metric = self->applied.metric;
        self->asked.scale = self->applied.scale = KITH_SCALE_NONE;
    }
}

kith_status kith_reduction_prune(kith_reduction *reduction, const kith_size *size,
                                 const kith_shrink_options *options, kith_error *error)
{
    forget_pruning(reduction);
    reduction->size = *size;
    open_settings(reduction, options);
    kith_model_options *applied = &reduction->applied;
    if (size->pruning == KITH_PRUNE_NONE)
        return applied->choose
                   ? kith_subset_choose(&reduction->all, applied, &(kith_choice){0}, error)
                   : KITH_OK;

    kith_space space = reduction->intake ? (kith_space){.metric = applied->metric}
                                         : kith_model_space(reduction->base);
    kith_status status = size->pruning == KITH_PRUNE_CENTRES
                             ? find_centres(reduction, error)
                             : select_rows(reduction, &space, error);
    if (status)
        return status;
    if (applied->choose)
        return kith_reduction_rechoose(reduction, &space, error);
    size_t n_left = reduction->left.matrix.n_rows;
    if (applied->k > n_left)
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "k is %zu, but shrinking leaves %zu row%s of %s: give a lower -k, or none",
                         applied->k, n_left, kith_plural(n_left),
                         kith_dataset_source(reduction->all.dataset));
    return KITH_OK;
}
