/* From a reduction to its snapshot. */
#include "base/memory.h"
#include "tasks/shrink/reduce.h"

kith_shrinkage kith_snapshot_shrinkage(const kith_snapshot *snapshot)
{
    kith_shrinkage shrinkage = snapshot->shrinkage;
    shrinkage.holds_points = snapshot->intake != NULL;
    shrinkage.is_projected = snapshot->intake && shrinkage.projection != KITH_PROJECT_NONE;
    if (shrinkage.is_projected)
        shrinkage.variance = kith_projector_describe(snapshot->intake->projector).variance;
    return shrinkage;
}

/* It goes back to the first shrinking. Centres stay centres, even if they are pruned again. */
static void record(const kith_reduction *self, kith_shrinkage *shrinkage)
{
    const kith_dataset *dataset = self->base->training.dataset;
    if (!shrinkage->is_shrunken)
        *shrinkage = (kith_shrinkage){.is_shrunken = true,
                                      .projection = KITH_PROJECT_NONE,
                                      .n_rows_before = dataset->n_rows,
                                      .n_features_before = dataset->n_features};
    if (kith_size_projects(&self->size))
        shrinkage->projection = self->size.projection;
    if (self->size.pruning && shrinkage->pruning != KITH_PRUNE_CENTRES)
        shrinkage->pruning = self->size.pruning;
}

static bool leave_unscaled(size_t n_dims, kith_scaling *scaling)
{
    kith_scaling_free(scaling);
    return kith_scaling_copy(&(kith_scaling){0}, KITH_SCALE_NONE, n_dims, scaling);
}

static kith_status put_points(const kith_reduction *self, const size_t *table_rows,
                              const char *name, kith_snapshot *snapshot, kith_error *error)
{
    const kith_dataset *dataset = self->base->training.dataset;
    const kith_matrix *points = &self->left.matrix;
    const bool are_real = self->size.pruning != KITH_PRUNE_CENTRES;
    const struct {
        size_t column;
        kith_role role;
    } others[] = {{dataset->label_column, KITH_ROLE_LABEL},
                  {are_real ? dataset->id_column : KITH_NO_COLUMN, KITH_ROLE_ID},
                  {are_real ? dataset->group_column : KITH_NO_COLUMN, KITH_ROLE_GROUP}};
    enum { N_OTHERS = sizeof others / sizeof *others };
    free(snapshot->roles);
    snapshot->roles = kith_allocate(points->n_columns + N_OTHERS, sizeof *snapshot->roles);
    if (!snapshot->roles || !leave_unscaled(points->n_columns, &snapshot->scaling))
        return kith_dataset_no_memory(dataset, error);
    size_t columns[N_OTHERS], n_others = 0;
    for (size_t c = 0; c < points->n_columns; c++)
        snapshot->roles[c] = KITH_ROLE_NUMBER;
    for (size_t i = 0; i < N_OTHERS; i++)
        if (others[i].column != KITH_NO_COLUMN) {
            snapshot->roles[points->n_columns + n_others] = others[i].role;
            columns[n_others++] = others[i].column;
        }
    if (!are_real) {
        for (size_t row = 0; row < points->n_rows; row++)
            snapshot->row_numbers[row] = row + 1;
        snapshot->next_number = points->n_rows + 1;
    }
    snapshot->intake = kith_intake_share(self->intake);
    kith_table_part rest = {dataset->table, {table_rows, columns, points->n_rows, n_others}};
    return kith_intake_tabulate(self->intake, points, rest, name, &snapshot->table, error);
}

kith_status kith_reduction_assemble(const kith_reduction *reduction, const char *name,
                                    kith_snapshot **snapshot, kith_error *error)
{
    *snapshot = NULL;
    const size_t n_rows = reduction->left.matrix.n_rows;
    kith_model settled = *reduction->base;
    settled.asked = reduction->asked;
    settled.options = reduction->applied;
    size_t *table_rows = kith_allocate(n_rows, sizeof *table_rows);
    if (!table_rows)
        return kith_dataset_no_memory(settled.training.dataset, error);
    for (size_t row = 0; row < n_rows; row++)
        table_rows[row] = kith_subset_table_row(&reduction->left, row);

    kith_selection rows = {.rows = table_rows, .n_rows = n_rows};
    kith_status status = kith_snapshot_begin(&settled, rows, name, snapshot, error);
    if (!status) {
        record(reduction, &(*snapshot)->shrinkage);
        status = reduction->intake ? put_points(reduction, table_rows, name, *snapshot, error)
                                   : kith_snapshot_copy_rows(settled.training.dataset, rows, name,
                                                             *snapshot, error);
    }
    free(table_rows);
    return kith_snapshot_finish(status, snapshot, error);
}
