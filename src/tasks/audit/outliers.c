/* The local outlier factor as an audit needs it. The plain one makes a pile of over k duplicates
 * infinitely dense, and so ranks every row beside the pile above all true outliers. Here a pile's
 * k-distance is that to the k-th row outside it. The same goes for a small pile of rows that nearly
 * repeat, as those of one ticket price do. A large one is a dense cluster, whose outliers are real;
 * a floor under the reachabilities bounds their factors. */
#include "base/matrix.h"
#include "base/memory.h"
#include "base/select.h"
#include "index/metric.h"
#include "tasks/audit/audit.h"
#include "tasks/audit/outlier_factor.h"

/* Rows nearly repeat within this share of the median k-distance, which is also the floor. A higher
 * one would hide the outliers of clusters that are dense. */
static const double near_share = 0.1;

enum { PILE_LISTED = 4 }; /* times k: how far a search looks for the end of a pile of near rows */

static double last_distance(const kith_neighbours *lists, size_t row)
{
    const kith_neighbours list = kith_neighbours_of(lists, row);
    return list.k ? list.distances[list.k - 1] : 0;
}

/* To the k-th row beyond the radius, or else to the last. */
static double distance_beyond(kith_neighbours list, size_t k, double radius)
{
    size_t n_inside = 0;
    while (n_inside < list.k && list.distances[n_inside] <= radius)
        n_inside++;
    return list.k ? list.distances[kith_min(n_inside + k, list.k) - 1] : 0;
}

/* Measures each k-distance that is within the radius again, without the rows inside that. */
static kith_status measure_piles(const kith_model *model, size_t k, double radius,
                                 const kith_run *run, double *k_distances, kith_error *error)
{
    KITH_SCOPED(kith_arena_release) kith_arena scratch = {0};
    size_t *piled = kith_arena_take(&scratch, model->points.n_rows, sizeof *piled), n_piled = 0;
    for (size_t row = 0; piled && row < model->points.n_rows; row++)
        if (k_distances[row] <= radius)
            piled[n_piled++] = row;
    if (piled && n_piled == 0)
        return KITH_OK;
    kith_matrix queries;
    if (!piled || !kith_matrix_gather(&model->points, piled, n_piled, &queries, &scratch))
        return kith_fail_memory(error, "to audit %s", kith_rows_source(&model->rows));
    const kith_run quiet = kith_run_without_progress(run);
    kith_job job;
    kith_job_start(&job, &quiet, n_piled);
    KITH_SCOPED(kith_batches_close)
    kith_batches batches = {model->index,
                            &queries,
                            .k = radius > 0 ? kith_min(PILE_LISTED * k, model->points.n_rows) : k,
                            .filter.without_duplicates = true,
                            .memory_bytes = model->memory_bytes,
                            .job = &job};
    kith_status status = KITH_OK;
    while (kith_batches_next(&batches, &status, error))
        for (size_t i = 0; i < batches.lists.n_queries; i++)
            k_distances[piled[batches.first + i]] =
                distance_beyond(kith_neighbours_of(&batches.lists, i), k, radius);
    return status;
}

/* Copies the first k of each list. Ratios mean nothing among distances that may be negative, so all
 * count from the lowest of those. */
static void copy_lists(const kith_neighbours *given, size_t k, kith_neighbours *lists)
{
    double lowest = 0;
    for (size_t i = 0; i < kith_neighbours_start(given, given->n_queries); i++)
        lowest = fmin(given->distances[i], lowest);
    for (size_t row = 0, n = 0; row < given->n_queries; row++) {
        const kith_neighbours list = kith_neighbours_of(given, row);
        for (size_t i = 0; i < kith_min(list.k, k); i++, n++) {
            lists->rows[n] = list.rows[i];
            lists->distances[n] = list.distances[i] - lowest;
        }
        lists->starts[row + 1] = (int64_t)n;
    }
}

kith_status kith_audit_outlier_factors(const kith_model *model, const kith_neighbours *given,
                                       size_t n_listed, const kith_run *run, double *factors,
                                       kith_error *error)
{
    /* If lists hold most rows, an outlier is in all of them, and raises all k-distances alike. */
    const size_t n = given->n_queries, k = kith_min(n_listed, n / 2);
    const bool is_signed = kith_metric_traits(model->space.metric)->is_signed;
    const bool needs_copy = is_signed || k < n_listed;
    KITH_SCOPED(kith_arena_release) kith_arena scratch = {0};
    double *k_distances = kith_arena_take(&scratch, n, sizeof *k_distances);
    double *means = kith_arena_take(&scratch, n, sizeof *means);
    kith_neighbours lists = *given;
    if (needs_copy)
        lists = (kith_neighbours){n, .starts = kith_arena_zeroed(&scratch, n + 1, sizeof(int64_t)),
                                  .rows = kith_arena_take(&scratch, n, k * sizeof(int64_t)),
                                  .distances = kith_arena_take(&scratch, n, k * sizeof(double))};
    if (scratch.failed)
        return kith_fail_memory(error, "to audit %s", kith_rows_source(&model->rows));
    if (needs_copy)
        copy_lists(given, k, &lists);
    for (size_t row = 0; row < n; row++)
        k_distances[row] = last_distance(&lists, row);
    if (!is_signed)
        KITH_TRY(measure_piles(model, k, 0, run, k_distances, error));
    memcpy(means, k_distances, n * sizeof *means);
    kith_sort_doubles(means, n);
    const double near = near_share * means[n / 2];
    if (!is_signed && near > 0)
        KITH_TRY(measure_piles(model, k, near, run, k_distances, error));
    kith_mean_reachabilities(&lists, k_distances, near, means);
    kith_outlier_factors(&lists, means, means, factors);
    return KITH_OK;
}
