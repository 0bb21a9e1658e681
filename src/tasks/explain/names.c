/* Rows as their files know them. */
#include "table/place.h"
#include "tasks/explain/explainer.h"
#include "tasks/shrink/intake.h"
#include "transform/projection.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const char *label_text(const kith_subset *subset, size_t row, char buffer[KITH_CELL_BYTES])
{
    const kith_dataset *dataset = subset->dataset;
    size_t table_row = kith_subset_table_row(subset, row);
    if (dataset->classes)
        return dataset->class_names[dataset->classes[subset->rows ? subset->rows[row] : row]];
    if (!dataset->values)
        return NULL;
    return dataset->label_table
               ? kith_table_text(dataset->label_table, table_row, 0, buffer)
               : kith_table_text(dataset->table, table_row, dataset->label_column, buffer);
}

kith_named_row kith_subset_name_row(const kith_subset *subset, size_t row, kith_pool *pool)
{
    const kith_dataset *dataset = subset->dataset;
    kith_named_row name = {.row = kith_subset_table_row(subset, row)};
    char buffer[KITH_CELL_BYTES];
    const char *id = buffer;
    if (dataset->id_column == KITH_NO_COLUMN)
        snprintf(buffer, sizeof buffer, "%" PRIu64, kith_dataset_row_number(dataset, name.row));
    else
        id = kith_table_text(dataset->table, name.row, dataset->id_column, buffer);
    name.id = kith_pool_text(pool, id);
    const char *label = label_text(subset, row, buffer);
    name.label = label ? kith_pool_text(pool, label) : NULL;
    return name;
}

kith_status kith_dataset_find_row(const kith_dataset *dataset, size_t table_row, size_t *row,
                                  kith_error *error)
{
    size_t n_rows = kith_table_describe(dataset->table)->n_rows;
    *row = 0;
    if (table_row >= n_rows)
        return kith_fail(error, KITH_ERR_ARGUMENT, "%s has %zu row%s, and so no row %zu",
                         kith_dataset_source(dataset), n_rows, kith_plural(n_rows), table_row + 1);
    for (size_t end = dataset->n_rows; end - *row > 1;) {
        size_t middle = *row + (end - *row) / 2;
        if (kith_dataset_table_row(dataset, middle) <= table_row)
            *row = middle;
        else
            end = middle;
    }
    if (kith_dataset_table_row(dataset, *row) != table_row)
        return kith_fail(error, KITH_ERR_ARGUMENT, "%s: the row has no label, and was left out",
                         kith_place(dataset->table, table_row, KITH_WHOLE).text);
    return KITH_OK;
}

/* Undoes the centring and weighting of a point that still has one axis for each column. */
static void restore_units(const kith_projector *projector, double *values)
{
    if (projector->basis || projector->info.n_axes != projector->info.n_columns)
        return;
    for (size_t i = 0; i < projector->info.n_axes; i++)
        values[i] =
            projector->centre[i] + (projector->gains[i] > 0 ? values[i] / projector->gains[i] : 0);
}

kith_status kith_dataset_row_values(const kith_dataset *dataset, size_t table_row, double *values,
                                    kith_error *error)
{
    size_t row;
    kith_status status = kith_dataset_find_row(dataset, table_row, &row, error);
    if (status)
        return status;
    const kith_intake *intake = kith_dataset_intake(dataset);
    if (!intake && dataset->training)
        intake = kith_dataset_intake(dataset->training);
    size_t n_values = intake ? intake->projector->info.n_dims : dataset->n_features;
    memset(values, 0, n_values * sizeof *values);
    kith_cells cells = kith_rows_cells(&dataset->matrix, row);
    for (size_t i = 0; i < cells.n && kith_cells_column(cells, i) < n_values; i++)
        values[kith_cells_column(cells, i)] = kith_cells_value(cells, i);
    if (intake)
        restore_units(intake->projector, values);
    return KITH_OK;
}
