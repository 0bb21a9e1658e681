/* Selected rows and columns of a table. */
#ifndef KITH_TABLE_PART_H
#define KITH_TABLE_PART_H

#include "table/table.h"

/* Among a part's columns, one that its table lacks: its cells are missing, or 0 if it is sparse. */
#define KITH_ABSENT SIZE_MAX

typedef struct {
    const kith_table *table;
    kith_selection selection; /* zeroed for the whole table */
} kith_table_part;

static inline size_t kith_pick(const size_t *list, size_t i)
{
    return list ? list[i] : i;
}

static inline kith_status kith_table_fail_column(const kith_table *table, size_t column,
                                                 kith_error *error)
{
    return kith_fail(error, KITH_ERR_ARGUMENT, "%s: there is no column %zu: it has %zu",
                     table->info.source, column + 1, table->info.n_columns);
}

/* Fills in the counts of the lists that are NULL, and checks that the rows exist. */
static inline kith_status kith_part_complete(kith_table_part *part, kith_error *error)
{
    const kith_table_info *info = &part->table->info;
    kith_selection *selection = &part->selection;
    if (!selection->rows)
        selection->n_rows = info->n_rows;
    if (!selection->columns)
        selection->n_columns = info->n_columns;
    for (size_t i = 0; selection->rows && i < selection->n_rows; i++)
        if (selection->rows[i] >= info->n_rows)
            return kith_fail(error, KITH_ERR_ARGUMENT, "%s: there is no row %zu: it has %zu",
                             info->source, selection->rows[i] + 1, info->n_rows);
    return KITH_OK;
}

/* The part's ith column, or NULL if its table lacks it. */
static inline const kith_column *kith_part_column(const kith_table_part *part, size_t i)
{
    size_t column = kith_pick(part->selection.columns, i);
    return column < part->table->info.n_columns ? &part->table->columns[column] : NULL;
}

/* As kith_table_find_chunk, which often gives `last` again. */
static inline const kith_chunk *kith_follow_row(const kith_table *table, const kith_chunk *last,
                                                size_t row)
{
    return last && row - last->first_row < last->n_rows ? last : kith_table_find_chunk(table, row);
}

/* The rows of complete parts, sparse or not, as one sparse matrix. It lies in `*storage`, which the
 * caller frees. */
kith_status kith_sparse_gather(const kith_table_part *parts, size_t n_parts, kith_matrix *out,
                               void **storage, kith_error *error);

#endif
