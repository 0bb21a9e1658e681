/* Changes to a model's rows, which wait beside it until it is built again. */

#include "base/memory.h"
#include "model/stored/stored.h"

void kith_tables_retain(const kith_column_map *columns, kith_table *tables[KITH_N_STORED_TABLES])
{
    tables[KITH_STORED_FEATURES] = kith_table_retain(columns->table);
    tables[KITH_STORED_LABELS] = kith_table_retain(columns->label.table);
    tables[KITH_STORED_IDS] = kith_table_retain(columns->id.table);
    tables[KITH_STORED_GROUPS] = kith_table_retain(columns->group.table);
    tables[KITH_STORED_TIMES] = kith_table_retain(columns->time.table);
}

void kith_addition_release(kith_addition *addition)
{
    kith_rows_free(&addition->rows);
    for (size_t i = 0; i < KITH_N_STORED_TABLES; i++)
        kith_table_release(&addition->tables[i]);
}

void kith_changes_release(kith_changes *changes)
{
    for (size_t i = 0; i < changes->n_additions; i++)
        kith_addition_release(&changes->additions[i]);
    free(changes->additions);
    free(changes->removed);
    *changes = (kith_changes){0};
}

static void flip(kith_changes *changes, const int64_t *rows, size_t n)
{
    for (size_t i = 0; i < n; i++)
        changes->removed[rows[i] / 64] ^= (uint64_t)1 << rows[i] % 64;
}

bool kith_changes_record(kith_changes *changes, kith_addition *added, const int64_t *removed,
                         size_t n_removed)
{
    const size_t n_old_words = changes->n_words;
    size_t n_words = 0;
    for (size_t i = 0; i < n_removed; i++)
        n_words = kith_max(n_words, (size_t)removed[i] / 64 + 1);
    if (!kith_reserve(&changes->additions, &changes->capacity, changes->n_additions + 1,
                      sizeof *changes->additions) ||
        !kith_reserve(&changes->removed, &changes->n_words, n_words, sizeof *changes->removed))
        return false;
    for (size_t i = n_old_words; i < changes->n_words; i++)
        changes->removed[i] = 0;
    flip(changes, removed, n_removed);
    changes->n_removed += n_removed;
    if (added) {
        changes->n_added += added->rows.matrix.n_rows;
        changes->additions[changes->n_additions++] = *added;
        *added = (kith_addition){0};
    }
    return true;
}

void kith_changes_revert(kith_changes *changes, bool had_addition, const int64_t *removed,
                         size_t n_removed)
{
    flip(changes, removed, n_removed);
    changes->n_removed -= n_removed;
    if (had_addition) {
        kith_addition *last = &changes->additions[--changes->n_additions];
        changes->n_added -= last->rows.matrix.n_rows;
        kith_addition_release(last);
    }
}

const kith_rows *kith_changes_locate(const kith_changes *changes, size_t *row)
{
    size_t low = 0;
    for (size_t end = changes->n_additions; end - low > 1;) {
        const size_t middle = low + (end - low) / 2;
        if (changes->additions[middle].first_row <= *row)
            low = middle;
        else
            end = middle;
    }
    *row -= changes->additions[low].first_row;
    return &changes->additions[low].rows;
}

kith_status kith_changes_keep(const kith_changes *changes, const kith_rows *rows, size_t first_row,
                              bool are_vectors, kith_rows *kept, kith_error *error)
{
    *kept = kith_rows_view(rows);
    if (changes->n_removed == 0)
        return KITH_OK;
    size_t *list = kith_arena_take(&kept->memory, rows->matrix.n_rows, sizeof *list), n_kept = 0;
    if (!list)
        return kith_fail_memory(error, "to remove rows");
    for (size_t row = 0; row < rows->matrix.n_rows; row++)
        if (!kith_changes_is_removed(changes, first_row + row))
            list[n_kept++] = row;
    if (n_kept == rows->matrix.n_rows)
        return KITH_OK;
    if (are_vectors) {
        kept->table_rows = list;
        kept->matrix.n_rows = n_kept;
        return KITH_OK;
    }
    kith_rows view = *kept; /* which holds the list */
    const kith_status status = kith_rows_take(rows, list, n_kept, kept, error);
    kith_rows_free(&view);
    return status;
}
