/* Adding and removing rows. A new model is made beside the old one, and then takes its place. */
#include <math.h>

#include "base/matrix.h"
#include "table/place.h"
#include "tasks/relations/relations.h"
#include "tasks/tasks.h"

/* Rows that an index would refuse must not get into a file, so a model without one tries the plain
 * scan, which costs least. */
static kith_status check_indexable(const kith_model *model, const kith_run *run, kith_error *error)
{
    kith_parameters parameters = model->applied;
    parameters.algorithm = KITH_BRUTE;
    KITH_SCOPED_MODEL *scan = NULL;
    KITH_TRY(kith_model_derive(model, NULL, &scan, error));
    KITH_TRY(kith_model_keep_transforms(scan, &parameters, model, error));
    return kith_model_build_index(scan, 0, run, error);
}

/* The first row from `row` on that has another value of the feature, and no gap; or the end. */
static size_t find_other_value(const kith_matrix *rows, size_t row, size_t feature, double value)
{
    while (row < rows->n_rows && !islessgreater(kith_matrix_value(rows, row, feature), value))
        row++;
    return row;
}

/* Whether the new rows vary in a feature that was constant or empty, and so was scaled to nothing.
 * Its first few other values say little of its spread or its relevance, so each of them counts too.
 */
static bool starts_to_vary(const kith_matrix *rows, size_t n_old, size_t feature)
{
    enum { SETTLING_ROWS = 32 };
    size_t first = 0;
    while (first < rows->n_rows && isnan(kith_matrix_value(rows, first, feature)))
        first++;
    if (first >= n_old)
        return first < rows->n_rows;
    const double constant = kith_matrix_value(rows, first, feature);
    const size_t n_constant = kith_min(find_other_value(rows, first, feature, constant), n_old);
    const size_t n_since = n_old - n_constant;
    return (n_since == 0 || (n_since < SETTLING_ROWS && n_constant >= SETTLING_ROWS)) &&
           find_other_value(rows, n_old, feature, constant) < rows->n_rows;
}

/* Relating the rows leaves its marks on them, so the space is learned on a view. */
static kith_status refit(kith_model *changed, const kith_run *run, kith_error *error)
{
    const kith_parameters applied = changed->applied;
    KITH_SCOPED_ROWS rows = kith_rows_view(&changed->rows);
    if (kith_model_learned(changed)) {
        KITH_TRY(kith_relate(changed, &rows, run, error));
        KITH_TRY(kith_mix_known_groups(&rows, error));
        if (kith_why_not_learnable(&rows))
            return KITH_OK;
    }
    return kith_model_fit_transforms(changed, &applied, &rows, run, error);
}

/* The transforms stay as they were fitted, unless they would go on ignoring a column, or a class.
 */
static kith_status follow_added_rows(kith_model *changed, size_t n_old,
                                     const kith_update_options *options, kith_error *error)
{
    const kith_rows *rows = &changed->rows;
    if (!changed->is_fitted || changed->applied.scale == KITH_SCALE_NONE ||
        changed->shrinkage.holds_points || kith_matrix_is_sparse(&rows->matrix))
        return KITH_OK;
    bool is_outgrown = false;
    if (kith_model_learned(changed) && !changed->shrinkage.pruning)
        KITH_TRY(kith_learned_is_outgrown(kith_model_learned(changed), rows, &is_outgrown, error));
    if (is_outgrown) {
        kith_diagnose(options->diagnostics, KITH_CHOICE, KITH_CAUSE(0),
                      "the space is learned afresh, as most rows%s are new to it",
                      rows->targets.classes ? " of some class" : "");
        return refit(changed, &options->run, error);
    }
    kith_list revived = {0};
    for (size_t i = 0; i < rows->matrix.n_columns; i++)
        if (starts_to_vary(&rows->matrix, n_old, i))
            kith_list_add(&revived,
                          kith_column_phrase(changed->schema->head, changed->schema->features[i]));
    if (revived.n_items == 0)
        return KITH_OK;
    kith_diagnose(options->diagnostics, KITH_CHOICE, KITH_CAUSE(0),
                  "the scaling is fitted afresh, as the rows were all alike in column%s %s",
                  kith_plural(revived.n_items), revived.phrase.text);
    return refit(changed, &options->run, error);
}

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
            find_other_value(added, 0, i, low) < added->n_rows)
            kith_list_add(&lost, kith_column_phrase(schema->head, schema->features[i]));
    }
    if (lost.n_items)
        kith_diagnose(diagnostics, KITH_WARNING, KITH_CAUSE(0),
                      "the model was shrunk while its rows were all alike in column%s %s, which it "
                      "ignores: add the rows to the full model, and shrink that again",
                      kith_plural(lost.n_items), lost.phrase.text);
}

static kith_status replace_rows(const kith_model *model, const kith_rows *rows,
                                const kith_rows *added, const kith_matrix *encoded,
                                const kith_update_options *options, kith_model **out,
                                kith_error *error)
{
    const kith_run *run = options ? &options->run : NULL;
    KITH_SCOPED_MODEL *changed = NULL;
    KITH_TRY(kith_model_rebuild(model, rows, added, &changed, error));
    KITH_TRY(kith_model_update_rare_levels(model, encoded, changed, error));
    if (added)
        KITH_TRY(follow_added_rows(changed, rows->matrix.n_rows, options, error));
    if (model->index)
        KITH_TRY(kith_model_build_index(changed, model->memory_bytes, run, error));
    else if (added && model->is_fitted)
        KITH_TRY(check_indexable(changed, run, error));
    changed->choice = model->choice;
    *out = kith_steal(&changed);
    return KITH_OK;
}

/* That the added rows have a column that the model stores, and that was `column` in training. */
static kith_status check_has(const kith_model *model, const kith_rows *added, kith_column_ref own,
                             kith_column_ref stored, size_t column, const char *role,
                             kith_error *error)
{
    if (!stored.table || own.table)
        return KITH_OK;
    if (column != KITH_NO_COLUMN)
        stored = (kith_column_ref){model->schema->head, column};
    return kith_fail(error, KITH_ERR_DATA, "%s cannot be added without the %s, column %s of %s",
                     kith_rows_source(added), role,
                     kith_column_phrase(stored.table, stored.column).text,
                     kith_table_describe(stored.table)->source);
}

kith_status kith_model_with_rows(const kith_model *model, const kith_table *table,
                                 const kith_update_options *options, kith_model **out,
                                 kith_error *error)
{
    options = options ? options : &(const kith_update_options){0};
    kith_input input = {table, options->labels, options->ids, KITH_AS_ADDITION,
                        options->diagnostics};
    KITH_SCOPED_ROWS added = {0};
    KITH_TRY(kith_model_encode_values(model, &input, &options->run, &added, error));
    const kith_matrix encoded = added.matrix;
    const kith_run quiet = kith_run_without_progress(&options->run);
    KITH_TRY(kith_model_make_points(model, &quiet, &added, error));

    const kith_column_map *own = &added.columns, *stored = &model->rows.columns;
    KITH_TRY(check_has(model, &added, own->id, stored->id, model->schema->id_column, "id", error));
    if (stored->id.table) {
        KITH_SCOPED(kith_dictionary_release) kith_dictionary ids = {0};
        KITH_TRY(kith_rows_collect_ids(&model->rows, &ids, error));
        KITH_TRY(kith_rows_collect_ids(&added, &ids, error));
    }
    if (!model->schema->is_group_inferred)
        KITH_TRY(check_has(model, &added, own->group, stored->group, model->schema->group_column,
                           "group", error));
    diagnose_lost_columns(model, &encoded, options->diagnostics);
    return replace_rows(model, &model->rows, &added, &encoded, options, out, error);
}

/* Sets the listed rows to SIZE_MAX. */
static kith_status mark(const kith_rows *rows, const char *const *ids, size_t n_ids, size_t *list,
                        kith_error *error)
{
    KITH_SCOPED(kith_dictionary_release) kith_dictionary names = {0};
    KITH_TRY(kith_rows_collect_ids(rows, &names, error));
    kith_list unknown = {0};
    for (size_t i = 0; i < n_ids; i++) {
        int32_t row = kith_dictionary_find(&names, kith_span_of(ids[i]));
        if (row < 0)
            kith_list_add(&unknown, kith_quote(ids[i]));
        else if (list[row] == SIZE_MAX)
            return kith_fail(error, KITH_ERR_DATA, "duplicate id: %s is listed twice",
                             kith_quote(ids[i]).text);
        else
            list[row] = SIZE_MAX;
    }
    if (unknown.n_items == 0)
        return KITH_OK;
    char buffer[2 * KITH_CELL_BYTES];
    return kith_fail(error, KITH_ERR_DATA,
                     "%s: unknown id%s %s, so nothing was removed; its ids are like %s",
                     kith_rows_source(rows), kith_plural(unknown.n_items), unknown.phrase.text,
                     kith_quote(kith_rows_name(rows, 0, buffer).id).text);
}

kith_status kith_model_without_rows(const kith_model *model, const char *const *ids, size_t n_ids,
                                    const kith_update_options *options, kith_model **out,
                                    kith_error *error)
{
    size_t n_rows = model->rows.matrix.n_rows, n_kept = 0,
           n_needed = kith_model_has_learned_k(model) ? 1 : kith_max(model->applied.k, 1);
    KITH_SCOPED_BLOCK size_t *list = kith_allocate_zeroed(n_rows, sizeof *list);
    if (!list)
        return kith_fail_memory(error, "to remove rows");
    KITH_TRY(mark(&model->rows, ids, n_ids, list, error));
    for (size_t row = 0; row < n_rows; row++)
        if (list[row] != SIZE_MAX)
            list[n_kept++] = row;
    if (n_kept < n_needed)
        return kith_fail_because(
            error, KITH_ERR_DATA,
            KITH_CAUSE(.code = n_needed > 1 ? KITH_CODE_FEWER_ROWS_THAN_K : KITH_CODE_OTHER),
            "that would leave %s %zu row%s, but it needs %zu", kith_rows_source(&model->rows),
            n_kept, kith_plural(n_kept), n_needed);
    KITH_SCOPED_ROWS kept = {0};
    KITH_TRY(kith_rows_take(&model->rows, list, n_kept, &kept, error));
    return replace_rows(model, &kept, NULL, &(kith_matrix){0}, options, out, error);
}

static kith_status swap(kith_model *model, kith_model *changed)
{
    const kith_model old = *model;
    *model = *changed;
    *changed = old;
    return KITH_OK;
}

kith_status kith_model_add(kith_model *model, const kith_table *table,
                           const kith_update_options *options, kith_error *error)
{
    KITH_SCOPED_MODEL *changed = NULL;
    kith_status status = kith_model_with_rows(model, table, options, &changed, error);
    return changed ? swap(model, changed) : status;
}

kith_status kith_model_remove(kith_model *model, const char *const *ids, size_t n_ids,
                              const kith_update_options *options, kith_error *error)
{
    KITH_SCOPED_MODEL *changed = NULL;
    kith_status status = kith_model_without_rows(model, ids, n_ids, options, &changed, error);
    return changed ? swap(model, changed) : status;
}
