/* Adding and removing rows. A new model is made beside the old one, and then takes its place. */
#include "base/error.h"
#include "base/memory.h"
#include "model/storage.h"
#include "table/place.h"

static const kith_update_options default_options;

/* Rows that an index would refuse must not get into a file, so a model without one tries the plain
 * scan, which costs least. */
static kith_status check_indexable(const kith_model *model, const kith_run *run, kith_error *error)
{
    kith_parameters parameters = model->applied;
    parameters.algorithm = KITH_BRUTE;
    kith_rows rows = kith_rows_view(&model->rows);
    kith_model *scan;
    kith_status status = kith_model_derive(model, &rows, &scan, error);
    if (!status)
        status = kith_model_keep_transforms(scan, &parameters, model, error);
    if (!status)
        status = kith_model_build_index(scan, 0, run, error);
    kith_model_free(scan);
    return status;
}

static kith_status replace_rows(kith_model *model, const kith_rows *rows, const kith_rows *added,
                                const kith_run *run, kith_error *error)
{
    kith_model *changed;
    kith_status status = kith_model_rebuild(model, rows, added, &changed, error);
    if (!status && model->index)
        status = kith_model_build_index(changed, model->memory_bytes, run, error);
    else if (!status && added && model->is_fitted)
        status = check_indexable(changed, run, error);
    if (!status) {
        kith_model old = *model;
        *model = *changed;
        model->choice = old.choice;
        *changed = old;
    }
    kith_model_free(changed);
    return status;
}

static kith_status check_has(const kith_rows *added, kith_column_ref own, kith_column_ref stored,
                             const char *role, kith_error *error)
{
    if (!stored.table || own.table)
        return KITH_OK;
    const kith_table_info *info = kith_table_describe(stored.table);
    return kith_fail(error, KITH_ERR_DATA, "%s cannot be added without the %s, column %s of %s",
                     kith_rows_source(added), role,
                     kith_column_phrase(stored.table, stored.column).text, info->source);
}

/* For messages, the training table's own column where there is one. */
static kith_column_ref as_trained(const kith_model *model, kith_column_ref stored, size_t column)
{
    return stored.table && column != KITH_NO_COLUMN ? (kith_column_ref){model->schema->head, column}
                                                    : stored;
}

static kith_status check_addition(const kith_model *model, const kith_rows *added,
                                  kith_error *error)
{
    const kith_column_map *own = &added->columns, *stored = &model->rows.columns;
    kith_dictionary ids = {0};
    kith_status status = check_has(
        added, own->id, as_trained(model, stored->id, model->schema->id_column), "id", error);
    if (!status && stored->id.table && !(status = kith_rows_collect_ids(&model->rows, &ids, error)))
        status = kith_rows_collect_ids(added, &ids, error);
    kith_dictionary_release(&ids);
    return status ? status
                  : check_has(added, own->group,
                              as_trained(model, stored->group, model->schema->group_column),
                              "group", error);
}

kith_status kith_model_add(kith_model *model, const kith_table *table,
                           const kith_update_options *options, kith_error *error)
{
    options = options ? options : &default_options;
    kith_input input = {table, options->labels, options->ids, KITH_AS_ADDITION,
                        options->diagnostics};
    kith_rows added;
    kith_status status = kith_model_encode(model, &input, &options->run, &added, error);
    if (!status)
        status = check_addition(model, &added, error);
    if (!status)
        status = replace_rows(model, &model->rows, &added, &options->run, error);
    kith_rows_free(&added);
    return status;
}

static kith_status mark(const kith_rows *rows, const char *const *ids, size_t n_ids,
                        bool *is_removed, kith_error *error)
{
    kith_dictionary names = {0};
    kith_list unknown = {0};
    kith_status status = kith_rows_collect_ids(rows, &names, error);
    for (size_t i = 0; !status && i < n_ids; i++) {
        int32_t row = kith_dictionary_find(&names, kith_span_of(ids[i]));
        if (row < 0)
            kith_list_add(&unknown, kith_quote(ids[i]));
        else if (is_removed[row])
            status = kith_fail(error, KITH_ERR_DATA, "duplicate id: %s is listed twice",
                               kith_quote(ids[i]).text);
        else
            is_removed[row] = true;
    }
    if (!status && unknown.n_items)
        status = kith_fail(error, KITH_ERR_DATA,
                           "%s: unknown id%s %s, so nothing was removed; its ids are like %s",
                           kith_rows_source(rows), kith_plural(unknown.n_items),
                           unknown.phrase.text, kith_quote(kith_dictionary_key(&names, 0)).text);
    kith_dictionary_release(&names);
    return status;
}

kith_status kith_model_remove(kith_model *model, const char *const *ids, size_t n_ids,
                              const kith_update_options *options, kith_error *error)
{
    options = options ? options : &default_options;
    size_t n_rows = model->rows.matrix.n_rows, n_kept = 0, n_needed = kith_max(model->applied.k, 1);
    bool *is_removed = kith_allocate_zeroed(n_rows, sizeof *is_removed);
    size_t *list = kith_allocate(n_rows, sizeof *list);
    kith_status status = is_removed && list ? mark(&model->rows, ids, n_ids, is_removed, error)
                                            : kith_fail_memory(error, "to remove rows");
    for (size_t row = 0; !status && row < n_rows; row++)
        if (!is_removed[row])
            list[n_kept++] = row;
    if (!status && n_kept < n_needed)
        status = kith_fail_because(
            error, KITH_ERR_DATA,
            KITH_CAUSE(.code = n_needed > 1 ? KITH_CODE_FEWER_ROWS_THAN_K : KITH_CODE_OTHER),
            "that would leave %s %zu row%s, but it needs %zu", kith_rows_source(&model->rows),
            n_kept, kith_plural(n_kept), n_needed);

    kith_rows kept = {0};
    if (!status)
        status = kith_rows_take(&model->rows, list, n_kept, &kept, error);
    if (!status)
        status = replace_rows(model, &kept, NULL, &options->run, error);
    kith_rows_free(&kept);
    free(is_removed);
    free(list);
    return status;
}
