#include "model/parameters.h"
#include "tasks/shrink/prune.h"
#include "tasks/shrink/shrink.h"
#include "tasks/tasks.h"

/* One call of kith_reduce. */
typedef struct {
    const kith_model *parent; /* the projected model, or else the base */
    const kith_size *size;
    const kith_run *run;
    kith_parameters asked, applied;
    kith_pruned_rows pruned; /* its rows are views */
    kith_arena scratch;
} reducer;

static kith_status no_memory(const reducer *self, kith_error *error)
{
    return kith_fail_memory(error, "to prune %s", kith_rows_source(&self->parent->rows));
}

/* Copies, for each row that is left, one of the parent's rows that it stands for. */
static kith_status take_members(reducer *self, size_t n_left, kith_rows *left, kith_error *error)
{
    const kith_rows *all = &self->parent->rows;
    size_t *members = kith_arena_take(&self->scratch, n_left, sizeof *members);
    if (!members)
        return no_memory(self, error);
    for (size_t row = 0; row < all->matrix.n_rows; row++)
        if (self->pruned.owners[row] != SIZE_MAX)
            members[self->pruned.owners[row]] = row;
    return kith_rows_take(all, members, n_left, left, error);
}

/* A centre has its member's label, and nothing else of it. */
static kith_status replace_by_centres(const reducer *self, const kith_centres *centres,
                                      kith_rows *left, kith_error *error)
{
    const size_t width = left->matrix.n_columns;
    float *values = kith_arena_take(&left->memory, centres->n_centres, width * sizeof *values);
    if (!values)
        return no_memory(self, error);
    for (size_t i = 0; i < centres->n_centres * width; i++)
        values[i] = (float)centres->values[i];
    left->matrix = kith_matrix_dense(values, KITH_FLOAT32, centres->n_centres, width);
    left->groups = NULL;
    left->times = NULL;
    left->relations = (kith_relations){.are_found = true};
    left->columns.id = left->columns.group = left->columns.time = (kith_column_ref){0};
    left->columns.numbers = NULL;
    left->columns.first_number = 0;
    return KITH_OK;
}

static kith_status find_centres(reducer *self, kith_rows *left, kith_error *error)
{
    const kith_rows *all = &self->pruned.all;
    kith_centres_options options = {self->size->n_rows, self->size->row_share, self->applied.seed,
                                    *self->run};
    KITH_SCOPED(kith_centres_free) kith_centres centres = {0};
    KITH_TRY(kith_error_locate(kith_find_centres(&all->matrix, all->targets.classes,
                                                 all->targets.n_classes, &options, &centres, error),
                               kith_rows_source(all), error));
    if (!(self->pruned.owners = kith_arena_adopt(&self->scratch, kith_steal(&centres.owners))))
        return no_memory(self, error);
    KITH_TRY(take_members(self, centres.n_centres, left, error));
    return replace_by_centres(self, &centres, left, error);
}

static kith_status select_rows(reducer *self, kith_rows *left, kith_error *error)
{
    const kith_rows *all = &self->pruned.all;
    const size_t n_rows = all->matrix.n_rows;
    bool *is_kept = kith_arena_take(&self->scratch, n_rows, sizeof *is_kept);
    size_t *owners = self->pruned.owners = kith_arena_take(&self->scratch, n_rows, sizeof *owners);
    if (!is_kept || !owners)
        return no_memory(self, error);
    kith_prune_options options = {self->pruned.space, .ties = self->applied.ties,
                                  .run = *self->run};
    kith_status status =
        (self->size->pruning == KITH_PRUNE_EDIT ? kith_edit_rows : kith_condense_rows)(
            &all->matrix, all->targets.classes, all->targets.n_classes, &options, is_kept, error);
    if (status)
        return kith_error_locate(status, kith_rows_source(all), error);

    size_t n_left = 0;
    for (size_t row = 0; row < n_rows; row++)
        owners[row] = is_kept[row] ? n_left++ : SIZE_MAX;
    if (n_left == 0)
        return kith_fail(error, KITH_ERR_DATA,
                         "%s: editing would leave no row, as each is outvoted by its neighbours",
                         kith_rows_source(all));
    return take_members(self, n_left, left, error);
}

static kith_status tune_pruned(reducer *self, const kith_rows *left, uint64_t open,
                               kith_error *error)
{
    const size_t n_left = left->matrix.n_rows;
    if (!open && self->applied.k > n_left)
        return kith_fail_because(
            error, KITH_ERR_ARGUMENT,
            KITH_CAUSE(.code = KITH_CODE_PRUNED_BELOW_K, .setting = KITH_SETTING_K),
            "k is %zu, but shrinking leaves %zu row%s of %s", self->applied.k, n_left,
            kith_plural(n_left), kith_rows_source(left));
    if (!open)
        return KITH_OK;
    self->pruned.left = kith_rows_view(left);
    KITH_TRY(kith_transforms_apply(&self->parent->transforms, left, self->run,
                                   &self->pruned.left.matrix, &self->scratch, error));
    return kith_retune(&self->pruned, open & KITH_GIVEN(KITH_SETTING_WEIGHTING), &self->applied,
                       self->run, error);
}

/* Gives the rows that are left, and tunes the parameters for them. */
static kith_status prune_and_tune(reducer *self, kith_rows *left, kith_error *error)
{
    const uint64_t open =
        kith_rows_are_labelled(&self->parent->rows)
            ? kith_parameters_open(&self->asked) &
                  (KITH_GIVEN(KITH_SETTING_K) | KITH_GIVEN(KITH_SETTING_WEIGHTING))
            : 0;
    if (self->size->pruning == KITH_PRUNE_NONE) {
        *left = kith_rows_view(&self->parent->rows);
        kith_parameters_reopen(&self->applied, open);
        return kith_auto_tune(self->parent, &self->applied, self->run, &(kith_choice){0}, error);
    }
    KITH_TRY((self->size->pruning == KITH_PRUNE_CENTRES ? find_centres : select_rows)(self, left,
                                                                                      error));
    return tune_pruned(self, left, open, error);
}

/* The sizes before go back to the first shrinking. Centres stay centres if they are pruned again.
 */
static void record(const kith_rows *before, kith_pruning pruning, kith_shrinkage *shrinkage)
{
    if (!shrinkage->is_shrunken) {
        shrinkage->is_shrunken = true;
        shrinkage->n_rows_before = before->matrix.n_rows;
        shrinkage->n_features_before = before->matrix.n_columns;
    }
    if (!shrinkage->is_projected)
        shrinkage->projection = KITH_PROJECT_NONE;
    if (pruning && shrinkage->pruning != KITH_PRUNE_CENTRES)
        shrinkage->pruning = pruning;
}

kith_status kith_reduce(const kith_reduction *from, const kith_size *size, kith_model **model,
                        kith_error *error)
{
    const kith_model *base = from->base;
    reducer self = {.parent = from->projected ? from->projected : base,
                    .size = size,
                    .run = from->run,
                    .asked = *from->asked,
                    .applied = base->applied};
    self.applied.algorithm = self.asked.algorithm;
    self.pruned.all = kith_rows_view(&self.parent->rows);
    if (from->projected) {
        /* Points are scaled already, and keep the distances of one metric. */
        self.asked.given |= KITH_GIVEN(KITH_SETTING_METRIC) | KITH_GIVEN(KITH_SETTING_SCALE);
        self.asked.metric = self.pruned.space.metric = self.applied.metric;
        self.asked.scale = self.applied.scale = KITH_SCALE_NONE;
    } else {
        self.pruned.all.matrix = base->points;
        self.pruned.space = base->space;
    }

    KITH_SCOPED_ROWS left = {0};
    kith_status status = prune_and_tune(&self, &left, error);
    kith_arena_release(&self.scratch);
    KITH_TRY(status);
    KITH_TRY(kith_model_derive(self.parent, &left, model, error));
    (*model)->asked = self.asked;
    if (size->pruning == KITH_PRUNE_CENTRES)
        (*model)->next_number = (*model)->rows.matrix.n_rows + 1;
    else if (from->projected)
        KITH_TRY(kith_model_note_rare_levels(*model, &base->rows, error));
    record(&base->rows, size->pruning, &(*model)->shrinkage);
    return kith_model_keep_transforms(*model, &self.applied, self.parent, error);
}
