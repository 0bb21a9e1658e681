/* Adding and removing rows. A change is recorded beside the model, and committed at once or later.
 * Commits wait for a fixed share of the rows to change, so a change costs what its own rows do. */

#include <math.h>

#include "base/matrix.h"
#include "index/index.h"
#include "table/place.h"
#include "tasks/relations/relations.h"
#include "tasks/tasks.h"

enum {
    ROWS_PER_REMOVED = 8,   /* searches go on passing over removed vectors */
    ROWS_PER_ADDITION = 16, /* an addition of one row takes as much memory as so many stored ones */
    FEW_ADDITIONS = 64,
    FEW_COLUMNS = 1 << 18, /* in the tables of all additions together */
};

/* An addition's table describes every column, however few values a sparse row has. */
static bool are_too_many(const kith_model *model, const kith_table *last)
{
    const size_t n_additions = model->changes.n_additions;
    const kith_matrix *own = &model->rows.matrix;
    return n_additions >= FEW_ADDITIONS + own->n_rows / ROWS_PER_ADDITION ||
           n_additions * kith_table_describe(last)->n_columns >=
               FEW_COLUMNS + kith_matrix_count_values(own) / ROWS_PER_ADDITION;
}

static bool must_commit(const kith_model *model, const kith_addition *added)
{
    const kith_changes *changes = &model->changes;
    const size_t n_rows = model->rows.matrix.n_rows;
    if (!model->index || ROWS_PER_REMOVED * changes->n_removed >= kith_model_row_bound(model))
        return true;
    if (!added)
        return false;
    if (kith_model_is_of_vectors(model))
        return !added->are_vectors || changes->n_added >= n_rows ||
               kith_model_describe(model).index.is_in_blocks;
    const kith_table *table = added->tables[KITH_STORED_FEATURES];
    /* Sparse rows can have no gap, and only committing says so. */
    const bool will_fail =
        kith_matrix_is_sparse(&model->rows.matrix) && kith_rows_have_gaps(&added->rows);
    return will_fail || table->is_borrowed || added->rows.aligned ||
           added->encoded.n_columns > model->schema->n_features || are_too_many(model, table);
}

/* What the index would refuse must fail now, and not some later call. */
static kith_status check_added(const kith_model *model, const kith_rows *added, const kith_run *run,
                               kith_error *error)
{
    KITH_SCOPED(kith_arena_release) kith_arena scratch = {0};
    kith_matrix points, checked;
    KITH_TRY(kith_transforms_apply(&model->transforms, added, run, &points, &scratch, error));
    kith_job job;
    kith_job_start(&job, run, 0);
    const kith_status status =
        kith_index_check(model->index, &points, true, 0, &job, &checked, error);
    return kith_locate_overflow(model, added, status, error);
}

static kith_status defer(kith_model *model, const kith_addition *added, const int64_t *removed,
                         size_t n_removed, const kith_run *run, kith_error *error)
{
    const bool are_vectors = kith_model_is_of_vectors(model);
    if (added)
        KITH_TRY(check_added(model, &added->rows, run, error));
    if (added && are_vectors)
        KITH_TRY(kith_model_index_added(model, run, error));
    return are_vectors ? kith_index_mark_removed(model->index, removed, n_removed, error) : KITH_OK;
}

/* `added` may be NULL. The removed rows are all there, and differ. */
static kith_status change(kith_model *model, kith_addition *added, const int64_t *removed,
                          size_t n_removed, const kith_update_options *options, kith_error *error)
{
    kith_changes *changes = &model->changes;
    const size_t first_added = kith_model_row_bound(model);
    const uint64_t n_numbers =
        added ? kith_table_describe(added->tables[KITH_STORED_FEATURES])->n_rows : 0;
    const int64_t next_id = model->next_id;
    if (added) {
        added->first_row = first_added;
        added->rows.columns.first_number = model->next_number + changes->n_numbers;
    }
    if (!kith_changes_record(changes, added, removed, n_removed))
        return kith_fail_memory(error, "to change %s", kith_rows_source(&model->rows));
    changes->n_numbers += n_numbers;
    changes->are_accepted = false;
    kith_model_note_ids(model, first_added);
    const kith_addition *last = added ? &changes->additions[changes->n_additions - 1] : NULL;
    const kith_status status = !options->may_defer || must_commit(model, last)
                                   ? kith_model_commit(model, options, error)
                                   : defer(model, last, removed, n_removed, &options->run, error);
    if (status) {
        kith_changes_revert(changes, added, removed, n_removed);
        changes->n_numbers -= n_numbers;
        model->next_id = next_id;
        kith_id_map_free(atomic_exchange(&model->ids, NULL));
    }
    changes->are_accepted = true;
    return status;
}

/* ---- Adding ---- */

/* A projection has no direction for a column that was constant, and the values that it would be
 * fitted to afresh are gone. A pixel at an image's rim is no loss. */
static void diagnose_lost_columns(const kith_model *model, const kith_matrix *added,
                                  kith_diagnostics *diagnostics)
{
    const kith_schema *schema = model->schema;
    const kith_transform *ranges = kith_transforms_find(&model->frozen, &kith_range);
    const bool is_scaled = kith_transforms_find(&model->frozen, &kith_rescale);
    if (!ranges || kith_matrix_is_sparse(added) ||
        !(is_scaled || (model->shrinkage.is_projected && !kith_schema_is_of_measurements(schema))))
        return;
    kith_list lost = {0};
    for (size_t i = 0; i < kith_min(added->n_columns, schema->n_features); i++) {
        const double low = kith_per_column_get(ranges, KITH_RANGE_VALUES * i + KITH_RANGE_LOW);
        if (low == kith_per_column_get(ranges, KITH_RANGE_VALUES * i + KITH_RANGE_HIGH) &&
            kith_matrix_find_other(added, 0, i, low) < added->n_rows)
            kith_list_add(&lost, kith_column_phrase(schema->head, schema->features[i]));
    }
    if (lost.n_items)
        kith_diagnose(diagnostics, KITH_WARNING, KITH_CAUSE(0),
                      "the model was shrunk while its rows were all alike in column%s %s, which it "
                      "ignores: add the rows to the full model, and shrink that again",
                      kith_plural(lost.n_items), lost.phrase.text);
}

/* That the added rows have a column that the model stores, and that was `column` in training. */
static kith_status check_has(const kith_model *model, const kith_rows *added, kith_column_ref own,
                             kith_column_ref stored, size_t column, const char *role,
                             kith_error *error)
{
    if (!stored.table || own.table)
        return KITH_OK;
    const kith_table *head = model->schema->head;
    if (column == KITH_NO_COLUMN)
        return kith_fail(error, KITH_ERR_DATA,
                         "%s cannot be added without the %s that each row of %s has",
                         kith_rows_source(added), role, kith_rows_source(&model->rows));
    return kith_fail(error, KITH_ERR_DATA, "%s cannot be added without the %s, column %s of %s",
                     kith_rows_source(added), role, kith_column_phrase(head, column).text,
                     kith_table_describe(head)->source);
}

/* A model without rows takes ids if it is given any. */
static kith_status check_ids(const kith_model *model, const kith_update_options *options,
                             kith_rows *added, kith_error *error)
{
    const kith_column_ref stored = model->rows.columns.id;
    if (stored.table || model->rows.matrix.n_rows == 0)
        return check_has(model, added, added->columns.id, stored, model->schema->id_column, "id",
                         error);
    added->columns.id = (kith_column_ref){0};
    if (!options->ids)
        return KITH_OK;
    return kith_fail(error, KITH_ERR_DATA,
                     "the rows of %s go by their numbers, so %s cannot name new ones",
                     kith_rows_source(&model->rows), kith_table_describe(options->ids)->source);
}

kith_status kith_model_read_addition(const kith_model *model, const kith_table *table,
                                     const kith_update_options *options, kith_addition *addition,
                                     kith_error *error)
{
    const kith_input input = {table, options->labels, options->ids, KITH_AS_ADDITION,
                              options->diagnostics};
    kith_rows *added = &addition->rows;
    KITH_TRY(kith_model_encode_values(model, &input, &options->run, added, error));
    kith_tables_retain(&added->columns, addition->tables);
    if (kith_model_row_bound(model) + added->matrix.n_rows > KITH_MAX_ROWS)
        return kith_fail(error, KITH_ERR_DATA, "%s would have over %d rows, the limit",
                         kith_rows_source(&model->rows), KITH_MAX_ROWS);
    const kith_run quiet = kith_run_without_progress(&options->run);
    if (kith_model_is_of_vectors(model))
        KITH_TRY(kith_model_admit_vectors(model, &quiet, addition, error));
    addition->encoded = added->matrix;
    KITH_TRY(kith_model_make_points(model, &quiet, added, error));
    KITH_TRY(check_ids(model, options, added, error));
    if (!model->schema->is_group_inferred)
        KITH_TRY(check_has(model, added, added->columns.group, model->rows.columns.group,
                           model->schema->group_column, "group", error));
    diagnose_lost_columns(model, &addition->encoded, options->diagnostics);
    return KITH_OK;
}

kith_status kith_model_take_addition(kith_model *model, kith_addition *addition,
                                     const kith_update_options *options, kith_error *error)
{
    const kith_rows *added = &addition->rows;
    size_t n_replaced;
    KITH_SCOPED_BLOCK int64_t *replaced = kith_allocate(added->matrix.n_rows, sizeof *replaced);
    if (!replaced)
        return kith_fail_memory(error, "to add %s", kith_rows_source(added));
    KITH_TRY(kith_model_find_taken(model, added, options->replaces, replaced, &n_replaced, error));
    return change(model, addition, replaced, n_replaced, options, error);
}

kith_status kith_model_add(kith_model *model, const kith_table *table,
                           const kith_update_options *options, kith_error *error)
{
    options = options ? options : &(const kith_update_options){0};
    KITH_SCOPED(kith_addition_release) kith_addition addition = {0};
    KITH_TRY(kith_model_read_addition(model, table, options, &addition, error));
    return kith_model_take_addition(model, &addition, options, error);
}

/* ---- Removing ---- */

static kith_status check_listed(const kith_model *model, const char *const *ids,
                                const int64_t *rows, size_t n_ids, kith_error *error)
{
    KITH_SCOPED(kith_dictionary_release) kith_dictionary seen = {0};
    kith_list unknown = {0};
    for (size_t i = 0; i < n_ids; i++) {
        const size_t n_seen = seen.n_keys;
        if (rows[i] < 0)
            kith_list_add(&unknown, kith_quote(ids[i]));
        else if (kith_dictionary_add(&seen, KITH_SPAN_OF(rows[i])) < 0)
            return kith_fail_memory(error, "to remove rows");
        else if (seen.n_keys == n_seen)
            return kith_fail(error, KITH_ERR_DATA, "duplicate id: %s is listed twice",
                             kith_quote(ids[i]).text);
    }
    if (unknown.n_items == 0)
        return KITH_OK;
    char buffer[2 * KITH_CELL_BYTES];
    const bool is_empty = kith_model_row_bound(model) == 0;
    return kith_fail(error, KITH_ERR_DATA, "%s: unknown id%s %s, so nothing was removed; %s%s",
                     kith_rows_source(&model->rows), kith_plural(unknown.n_items),
                     unknown.phrase.text, is_empty ? "it has no rows" : "its ids are like ",
                     is_empty ? "" : kith_quote(kith_model_row(model, 0, buffer).id).text);
}

/* The caller frees the rows, even after a failure. */
static kith_status find_removed(const kith_model *model, const char *const *ids, size_t n_ids,
                                int64_t **rows, kith_error *error)
{
    if (!(*rows = kith_allocate(n_ids, sizeof **rows)))
        return kith_fail_memory(error, "to remove rows");
    KITH_TRY(kith_model_find(model, ids, n_ids, *rows, error));
    KITH_TRY(check_listed(model, ids, *rows, n_ids, error));
    const size_t n_kept = kith_model_count_rows(model) - n_ids;
    const size_t n_needed = kith_model_is_of_vectors(model)   ? 0
                            : kith_model_has_learned_k(model) ? 1
                                                              : kith_max(model->applied.k, 1);
    if (n_kept >= n_needed)
        return KITH_OK;
    return kith_fail_because(
        error, KITH_ERR_DATA,
        KITH_CAUSE(.code = n_needed > 1 ? KITH_CODE_FEWER_ROWS_THAN_K : KITH_CODE_OTHER),
        "that would leave %s %zu row%s, but it needs %zu", kith_rows_source(&model->rows), n_kept,
        kith_plural(n_kept), n_needed);
}

kith_status kith_model_without_rows(const kith_model *model, const char *const *ids, size_t n_ids,
                                    const kith_update_options *options, kith_model **out,
                                    kith_error *error)
{
    KITH_TRY(kith_model_check_committed(model, error));
    KITH_SCOPED_BLOCK int64_t *rows = NULL;
    KITH_TRY(find_removed(model, ids, n_ids, &rows, error));
    KITH_SCOPED(kith_changes_release) kith_changes changes = {0};
    if (!kith_changes_record(&changes, NULL, rows, n_ids))
        return kith_fail_memory(error, "to remove rows");
    return kith_model_with_changes(model, &changes, options, out, error);
}

kith_status kith_model_remove(kith_model *model, const char *const *ids, size_t n_ids,
                              const kith_update_options *options, kith_error *error)
{
    KITH_SCOPED_BLOCK int64_t *rows = NULL;
    KITH_TRY(find_removed(model, ids, n_ids, &rows, error));
    return change(model, NULL, rows, n_ids, options ? options : &(const kith_update_options){0},
                  error);
}
