#include "shrinkage.h"

kith_shrinkage shrinkage_of(const kith_snapshot *model)
{
    return model ? kith_snapshot_shrinkage(model) : (kith_shrinkage){0};
}

static bool is_by_pca(kith_shrinkage shrinkage)
{
    return shrinkage.is_projected && shrinkage.projection != KITH_PROJECT_RANDOM;
}

phrase shrinkage_in_words(kith_shrinkage shrinkage)
{
    static const char *const rows_left[KITH_N_PRUNINGS] = {
        [KITH_PRUNE_NONE] = "",
        [KITH_PRUNE_CENTRES] = "made-up centres",
        [KITH_PRUNE_EDIT] = "the rows that their neighbours agreed with",
        [KITH_PRUNE_CONDENSE] = "the rows that were needed to classify the others"};
    phrase dims_left = is_by_pca(shrinkage)
                           ? phrase_of("principal components (%s of the variance)",
                                       percent(shrinkage.variance).text)
                           : phrase_of("%s", shrinkage.is_projected ? "random projections" : "");
    return phrase_of(
        "from %s row%s and %s feature%s to %s%s%s%s",
        numeral_with_commas(shrinkage.n_rows_before).text, plural(shrinkage.n_rows_before),
        numeral_with_commas(shrinkage.n_features_before).text, plural(shrinkage.n_features_before),
        dims_left.text, shrinkage.is_projected && shrinkage.pruning ? " and " : "",
        rows_left[shrinkage.pruning],
        shrinkage.holds_points ? ", so it holds no original values" : "");
}

json_t *shrinkage_json(kith_shrinkage shrinkage)
{
    if (!shrinkage.is_shrunken)
        return json_null();
    json_t *object = json_object();
    json_put(object, "n_rows_before", json_count(shrinkage.n_rows_before));
    json_put(object, "n_features_before", json_count(shrinkage.n_features_before));
    json_put(object, "projection",
             json_text(shrinkage.is_projected ? kith_projection_name(shrinkage.projection) : NULL));
    json_put(object, "variance",
             is_by_pca(shrinkage) ? json_number(shrinkage.variance) : json_null());
    json_put(object, "method",
             json_text(shrinkage.pruning ? kith_pruning_name(shrinkage.pruning) : NULL));
    json_put(object, "original_values", json_boolean(!shrinkage.holds_points));
    return object;
}

exit_code shrinkage_check_unpruned(const kith_snapshot *model)
{
    if (!shrinkage_of(model).pruning)
        return SUCCESS;
    return refuse("this model's rows were picked or made up by kith shrink, so they cannot score "
                  "each other: give kith eval a TEST file");
}
