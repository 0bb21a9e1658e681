/* Removing rows from a snapshot. Their values leave the file. */
#include "base/memory.h"
#include "model/snapshot.h"
#include "table/place.h"

#include <inttypes.h>
#include <stdio.h>

/* Numbers the rows' ids, or else their numbers as text, in the order of the rows. */
static kith_status collect_names(const kith_snapshot *snapshot, kith_vocabulary *names,
                                 kith_error *error)
{
    const kith_dataset *dataset = snapshot->dataset;
    if (dataset->id_column != KITH_NO_COLUMN)
        return kith_ids_collect(dataset, names, error);
    for (size_t row = 0; row < dataset->n_rows; row++) {
        char number[24];
        snprintf(number, sizeof number, "%" PRIu64, snapshot->row_numbers[row]);
        if (kith_vocabulary_add(names, number, "") < 0)
            return kith_dataset_no_memory(dataset, error);
    }
    return KITH_OK;
}

static kith_status mark(const kith_snapshot *snapshot, const char *const *ids, size_t n_ids,
                        bool *is_removed, kith_error *error)
{
    const kith_dataset *dataset = snapshot->dataset;
    kith_vocabulary names = {0};
    kith_list unknown = {0};
    kith_status status = collect_names(snapshot, &names, error);
    for (size_t i = 0; !status && i < n_ids; i++) {
        int32_t row = kith_vocabulary_find(&names, ids[i]);
        if (row < 0)
            kith_list_add(&unknown, kith_quote(ids[i]));
        else if (is_removed[row])
            status = kith_fail(error, KITH_ERR_DATA, "duplicate id: %s is listed twice",
                               kith_quote(ids[i]).text);
        else
            is_removed[row] = true;
    }
    if (!status && unknown.n_items && names.words)
        status = kith_fail(error, KITH_ERR_DATA,
                           "%s: unknown id%s %s, so nothing was removed; its ids are like %s",
                           kith_dataset_source(dataset), kith_plural(unknown.n_items),
                           unknown.phrase.text, kith_quote(names.words[0].key).text);
    kith_vocabulary_free(&names);
    return status;
}

static kith_status keep(const kith_snapshot *snapshot, const size_t *rows, size_t n_rows,
                        kith_snapshot **smaller, kith_error *error)
{
    const char *name = kith_dataset_source(snapshot->dataset);
    size_t n_needed = kith_max(snapshot->applied.k, 1);
    if (n_rows < n_needed)
        return kith_fail(error, KITH_ERR_DATA, "that would leave %s %zu row%s, but it needs %zu%s",
                         name, n_rows, kith_plural(n_rows), n_needed,
                         n_needed > 1 ? ": first lower its k, with kith fit MODEL -k N -o NEW"
                                      : "");
    size_t n_columns = kith_table_describe(snapshot->table)->n_columns;
    kith_status status = kith_snapshot_start(snapshot, n_rows, n_columns, smaller, error);
    for (size_t i = 0; !status && i < n_rows; i++)
        (*smaller)->row_numbers[i] = snapshot->row_numbers[rows[i]];
    kith_selection kept = {.rows = rows, .n_rows = n_rows};
    if (!status)
        status = kith_table_join(&(kith_table_part){snapshot->table, kept}, 1, name,
                                 &(*smaller)->table, error);
    if (!status && snapshot->labels)
        status = kith_table_join(&(kith_table_part){snapshot->labels, kept}, 1, name,
                                 &(*smaller)->labels, error);
    return kith_snapshot_finish(status, smaller, error);
}

kith_status kith_snapshot_remove(const kith_snapshot *snapshot, const char *const *ids,
                                 size_t n_ids, kith_snapshot **smaller, kith_error *error)
{
    *smaller = NULL;
    size_t n_rows = snapshot->dataset->n_rows, n_kept = 0;
    bool *is_removed = kith_allocate_zeroed(n_rows, sizeof *is_removed);
    size_t *rows = kith_allocate(n_rows, sizeof *rows);
    kith_status status = is_removed && rows ? mark(snapshot, ids, n_ids, is_removed, error)
                                            : kith_dataset_no_memory(snapshot->dataset, error);
    for (size_t row = 0; !status && row < n_rows; row++)
        if (!is_removed[row])
            rows[n_kept++] = row;
    if (!status)
        status = keep(snapshot, rows, n_kept, smaller, error);
    free(is_removed);
    free(rows);
    return status;
}
