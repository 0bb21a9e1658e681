/* Making a new model of an old one and the changes to its rows. */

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
    const size_t n_constant =
        kith_min(kith_matrix_find_other(rows, first, feature, constant), n_old);
    const size_t n_since = n_old - n_constant;
    return (n_since == 0 || (n_since < SETTLING_ROWS && n_constant >= SETTLING_ROWS)) &&
           kith_matrix_find_other(rows, n_old, feature, constant) < rows->n_rows;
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

static kith_status apply(const kith_model *model, const kith_changes *changes, bool may_refit,
                         const kith_update_options *options, kith_model **out, kith_error *error)
{
    const kith_run *run = &options->run;
    KITH_SCOPED_MODEL *changed = NULL;
    KITH_TRY(kith_model_rebuild(model, changes, run, &changed, error));
    KITH_TRY(kith_model_update_rare_levels(model, changes, changed, error));
    size_t n_old = model->rows.matrix.n_rows;
    const bool wants_index = model->index || n_old == 0;
    for (size_t row = n_old; changes->n_removed && row-- > 0;)
        n_old -= kith_changes_is_removed(changes, row);
    if (changes->n_added && may_refit)
        KITH_TRY(follow_added_rows(changed, n_old, options, error));
    changed->memory_bytes = model->memory_bytes;
    if (wants_index && changed->rows.matrix.n_rows > 0)
        KITH_TRY(kith_model_build_index(changed, model->memory_bytes, run, error));
    else if (changes->n_added && model->is_fitted && !kith_model_is_of_vectors(changed))
        KITH_TRY(check_indexable(changed, run, error));
    changed->choice = model->choice;
    *out = kith_steal(&changed);
    return KITH_OK;
}

/* Accepted rows were checked in the space as it is, which stays if they cannot be scaled afresh. */
kith_status kith_model_with_changes(const kith_model *model, const kith_changes *changes,
                                    const kith_update_options *options, kith_model **out,
                                    kith_error *error)
{
    options = options ? options : &(const kith_update_options){0};
    const kith_status status = apply(model, changes, true, options, out, error);
    return status == KITH_ERR_DATA && changes->are_accepted
               ? apply(model, changes, false, options, out, error)
               : status;
}

kith_status kith_model_commit(kith_model *model, const kith_update_options *options,
                              kith_error *error)
{
    if (!kith_changes_exist(&model->changes))
        return KITH_OK;
    KITH_SCOPED_MODEL *changed = NULL;
    KITH_TRY(kith_model_with_changes(model, &model->changes, options, &changed, error));
    const kith_model old = *model;
    *model = *changed;
    *changed = old;
    return KITH_OK;
}
