#include "index/metric.h"
#include "tasks/shrink/shrink.h"

const char *kith_pruning_name(kith_pruning pruning)
{
    static const char *const names[] = {"none", "centres", "edit", "condense"};
    return (unsigned)pruning < KITH_N_PRUNINGS ? names[pruning] : NULL;
}

/* A point has an axis for each level of a category, unless it is given fewer dimensions. With many
 * levels, the points of a small table would fill the memory. */
static kith_status check_levels(const kith_model *model, kith_error *error)
{
    enum { MANY_LEVELS = 1 << 10, MANY_VALUES = 1 << 24 };
    const kith_schema *schema = model->schema;
    size_t n_levels = 0, widest = 0;
    for (size_t i = 0; i < schema->n_features; i++) {
        n_levels += kith_schema_count_levels(schema, i);
        if (kith_schema_count_levels(schema, i) > kith_schema_count_levels(schema, widest))
            widest = i;
    }
    if (n_levels <= kith_max(MANY_LEVELS, 8 * schema->n_features) ||
        n_levels * model->rows.matrix.n_rows <= MANY_VALUES)
        return KITH_OK;
    kith_cause cause = {.code = KITH_CODE_CENTRES_OF_SPARSE_ROWS, .setting = KITH_SETTING_DIMS};
    const kith_phrase place = kith_rows_place(&model->rows, SIZE_MAX, widest, &cause);
    return kith_fail_because(error, KITH_ERR_ARGUMENT, cause,
                             "%s: it has %zu levels, and a point would need a value for each",
                             place.text, kith_schema_count_levels(schema, widest));
}

static kith_status check_points(const kith_size *size, const kith_model *model, kith_metric metric,
                                kith_error *error)
{
    const char *source = kith_rows_source(&model->rows);
    if (model->shrinkage.holds_points)
        return kith_fail_because(
            error, KITH_ERR_ARGUMENT,
            KITH_CAUSE(.code = KITH_CODE_HOLDS_POINTS_ALREADY, .setting = KITH_SETTING_PRUNING),
            "%s holds projections or centres already: shrink the data or the model that it came "
            "from",
            source);
    if (model->rows.vocabulary)
        return kith_fail_because(error, KITH_ERR_ARGUMENT,
                                 KITH_CAUSE(.setting = KITH_SETTING_PRUNING),
                                 "%s has texts, so it can be pruned by edit or condense, but has "
                                 "no projections or centres",
                                 source);
    if (kith_metric_name(metric) && !kith_metric_traits(metric)->survives_projection)
        return kith_fail_because(
            error, KITH_ERR_ARGUMENT,
            KITH_CAUSE(.code = KITH_CODE_METRIC_WITHOUT_POINTS, .setting = KITH_SETTING_METRIC),
            "projections and centres keep only Euclidean and cosine distances, not %s",
            kith_metric_name(metric));
    if (!kith_size_projects(size) && kith_matrix_is_sparse(&model->rows.matrix))
        return kith_fail_because(
            error, KITH_ERR_ARGUMENT,
            KITH_CAUSE(.code = KITH_CODE_CENTRES_OF_SPARSE_ROWS, .setting = KITH_SETTING_DIMS),
            "%s is sparse, and its centres would not be", source);
    return size->n_dims ? KITH_OK : check_levels(model, error);
}

kith_status kith_size_check(const kith_size *size, const kith_model *model, kith_metric metric,
                            kith_error *error)
{
    if (!kith_pruning_name(size->pruning) ||
        (kith_size_projects(size) && (unsigned)size->projection >= KITH_PROJECT_NONE))
        return kith_fail(error, KITH_ERR_ARGUMENT, "there is no such way to shrink");
    if (size->pruning != KITH_PRUNE_CENTRES && (size->n_rows || size->row_share != 0))
        return kith_fail(error, KITH_ERR_ARGUMENT, "only centres can be given a number of rows");
    if (size->pruning && !model->rows.targets.classes)
        return kith_fail_because(
            error, KITH_ERR_ARGUMENT,
            KITH_CAUSE(.code = KITH_CODE_PRUNING_WITHOUT_CLASSES, .setting = KITH_SETTING_PRUNING),
            "rows are pruned by their classes, and %s has none", kith_rows_source(&model->rows));
    return kith_size_makes_points(size) ? check_points(size, model, metric, error) : KITH_OK;
}
