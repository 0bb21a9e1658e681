#include "index/metrics/distance.h"

#include "base/error.h"
#include "base/memory.h"

#include <math.h>

#define FROM_4(n)  (n), (n) + 1, (n) + 2, (n) + 3
#define FROM_16(n) FROM_4(n), FROM_4((n) + 4), FROM_4((n) + 8), FROM_4((n) + 12)
#define FROM_64(n) FROM_16(n), FROM_16((n) + 16), FROM_16((n) + 32), FROM_16((n) + 48)
const uint32_t kith_consecutive[] = {FROM_64(0), FROM_64(64), FROM_64(128), FROM_64(192)};

static const kith_metric_class *const metrics[KITH_N_METRICS] = {
    [KITH_EUCLIDEAN] = &kith_euclidean,     [KITH_MANHATTAN] = &kith_manhattan,
    [KITH_CHEBYSHEV] = &kith_chebyshev,     [KITH_MINKOWSKI] = &kith_minkowski,
    [KITH_COSINE] = &kith_cosine,           [KITH_HAMMING] = &kith_hamming,
    [KITH_HAVERSINE] = &kith_haversine,     [KITH_INNER_PRODUCT] = &kith_inner_product,
    [KITH_SQEUCLIDEAN] = &kith_sqeuclidean, [KITH_JACCARD] = &kith_jaccard,
};

const char *kith_metric_name(kith_metric metric)
{
    return (unsigned)metric < KITH_N_METRICS ? metrics[metric]->traits.name : NULL;
}

const kith_metric_properties *kith_metric_traits(kith_metric metric)
{
    return &metrics[metric]->traits;
}

kith_metric kith_metric_simplify(kith_metric metric, double p)
{
    if (!kith_metric_name(metric) || !metrics[metric]->traits.takes_p)
        return metric;
    return p == 1 ? KITH_MANHATTAN : p == 2 ? KITH_EUCLIDEAN : isinf(p) ? KITH_CHEBYSHEV : metric;
}

static const kith_metric_class *class_of(const kith_space *space)
{
    return space->skips_gaps ? &kith_nan_euclidean
                             : metrics[kith_metric_simplify(space->metric, space->p)];
}

static kith_status check_space(const kith_space *space, const kith_matrix *rows, kith_error *error)
{
    const size_t n_columns = rows->n_columns;
    if (space->skips_gaps && (space->metric != KITH_EUCLIDEAN || space->weights ||
                              space->is_category || kith_matrix_is_sparse(rows)))
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "only Euclidean distance on dense rows, without weights or categories, "
                         "can skip gaps");
    const char *name = kith_metric_name(space->metric);
    if (!name)
        return kith_fail(error, KITH_ERR_ARGUMENT, "%d is no kith_metric", (int)space->metric);
    const kith_metric_properties *traits = kith_metric_traits(space->metric);
    if (traits->takes_p && !(space->p > 0))
        return kith_fail(error, KITH_ERR_ARGUMENT, "Minkowski's p is %g: it must be above 0",
                         space->p);
    if (traits->is_on_sphere && n_columns != 2)
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "%s needs 2 columns, latitude and longitude, but there are %zu", name,
                         n_columns);
    for (size_t j = 0; (space->weights || space->is_category) && j < n_columns; j++) {
        double weight = space->weights ? space->weights[j] : 1;
        if (!(weight >= 0) || isinf(weight))
            return kith_fail(error, KITH_ERR_ARGUMENT,
                             "column %zu has a weight of %g: it must be finite and at least 0", j,
                             weight);
        if (!traits->takes_weights && weight != 1)
            return kith_fail(error, KITH_ERR_ARGUMENT,
                             "column %zu has a weight, which %s cannot use", j, name);
        if (space->is_category && space->is_category[j] && !traits->takes_categories)
            return kith_fail(error, KITH_ERR_ARGUMENT,
                             "column %zu is a category, which %s cannot use", j, name);
    }
    return KITH_OK;
}

static bool is_category(const kith_space *space, size_t column)
{
    return kith_metric_traits(space->metric)->is_categorical ||
           (space->is_category && space->is_category[column]);
}

static bool copy_weights(const kith_space *space, kith_distance *dist)
{
    bool has_weights = false;
    bool has_categories = is_category(space, 0);
    for (size_t j = 0; (space->weights || space->is_category) && j < dist->n_columns; j++) {
        has_weights |= space->weights && space->weights[j] != 1;
        has_categories |= is_category(space, j);
    }
    if (!has_weights && !has_categories)
        return true;

    dist->weights = kith_allocate_zeroed(dist->n_padded, (has_categories ? 3 : 1) * sizeof(double));
    if (!dist->weights)
        return false;
    if (has_categories) {
        dist->mismatches = dist->weights + dist->n_padded;
        dist->category_weights = dist->mismatches + dist->n_padded;
    }
    double totals[KITH_LANES] = {0};
    for (size_t j = 0; j < dist->n_columns; j++) {
        double weight = space->weights ? space->weights[j] : 1;
        totals[j % KITH_LANES] += weight;
        if (has_categories && is_category(space, j)) {
            dist->category_weights[j] = weight;
            dist->mismatches[j] =
                dist->metric->traits.squares_differences ? 2 * (weight * weight) : weight;
        } else {
            dist->weights[j] = weight;
        }
    }
    dist->total_weight = kith_lanes_sum(totals);
    return true;
}

kith_status kith_distance_init(const kith_space *space, const kith_matrix *rows,
                               const kith_kernels *kernels, kith_distance *dist, kith_error *error)
{
    const size_t n_columns = rows->n_columns;
    KITH_TRY(check_space(space, rows, error));
    *dist = (kith_distance){.metric = class_of(space),
                            .kernels = kernels,
                            .n_columns = n_columns,
                            .n_padded = kith_round_up(n_columns, KITH_LANES),
                            .p = space->p,
                            .on_earth = space->on_earth,
                            .is_sparse = kith_matrix_is_sparse(rows)};
    return copy_weights(space, dist) ? KITH_OK
                                     : kith_fail_memory(error, "for %zu weights", n_columns);
}

void kith_distance_release(kith_distance *dist)
{
    free(dist->weights);
}

void kith_distance_load_query(const kith_distance *dist, const kith_matrix *matrix, size_t row,
                              kith_prepared_query *query)
{
    dist->kernels->widen(kith_matrix_row(matrix, row), matrix->type, dist->n_columns,
                         query->values);
    if (dist->metric->prepare)
        dist->metric->prepare(dist, query);
}

double kith_distance_difference(const kith_distance *dist, size_t column, double a, double b)
{
    double mismatch = dist->category_weights && a != b ? dist->category_weights[column] : 0;
    return fabs((a - b) * kith_distance_weight(dist, column)) + mismatch;
}
