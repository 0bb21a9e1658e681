#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "base/select.h"
#include "tasks/audit/audit.h"

/* A value is suspect this many spreads from its neighbours' median. */
static const double suspect_spreads = 3;

/* Weights fall with rank, not with distance, so that one duplicate with a wrong label cannot
 * outvote all others. `totals` is 0 before and after. */
static kith_label_check check_class(const int64_t *rows, size_t n, const int32_t *classes,
                                    int32_t own, const double *row_weights, double *totals)
{
    double total = 0;
    for (size_t i = 0; i < n; i++) {
        double weight = (double)(n - i) * (row_weights ? row_weights[rows[i]] : 1);
        totals[classes[rows[i]]] += weight;
        total += weight;
    }
    int32_t winner = own;
    for (size_t i = 0; i < n; i++)
        if (totals[classes[rows[i]]] > totals[winner])
            winner = classes[rows[i]];
    kith_label_check check = {.score = total > 0 ? 1 - totals[own] / total : 0,
                              .is_suspect = winner != own,
                              .suggested_class = winner,
                              .suggested_share = total > 0 ? totals[winner] / total : 0,
                              .suggested_value = NAN};
    for (size_t i = 0; i < n; i++)
        totals[classes[rows[i]]] = 0;
    return check;
}

/* Writes the median, and for now the mean deviation from it as the score. */
static kith_label_check summarise(const int64_t *rows, size_t n, const double *values, double own,
                                  double *sorted)
{
    for (size_t i = 0; i < n; i++)
        sorted[i] = values[rows[i]];
    kith_sort_doubles(sorted, n);
    double median = n ? sorted[(n - 1) / 2] / 2 + sorted[n / 2] / 2 : own, spread = 0;
    for (size_t i = 0; i < n; i++)
        spread += fabs(sorted[i] - median) / (double)n;
    return (kith_label_check){spread, false, KITH_NO_CLASS, NAN, median};
}

/* The table's mean error is added to each spread, since neighbours can agree by chance. */
static void score_values(const double *values, size_t n, kith_label_check *checks)
{
    double mean_error = 0;
    for (size_t row = 0; row < n; row++)
        mean_error += fabs(values[row] - checks[row].suggested_value) / (double)n;
    for (size_t row = 0; row < n; row++) {
        double error = fabs(values[row] - checks[row].suggested_value);
        checks[row].score = error > 0 ? error / (checks[row].score + mean_error) : 0;
        checks[row].is_suspect = checks[row].score > suspect_spreads;
    }
}

kith_status kith_audit_labels(const kith_neighbours *neighbours, size_t first,
                              const kith_targets *targets, size_t n_rows, const double *row_weights,
                              kith_label_check *checks, kith_error *error)
{
    const size_t end = first + neighbours->n_queries;
    if (first == 0)
        KITH_TRY(kith_targets_check(targets, n_rows, error));
    for (size_t i = 0; i < kith_neighbours_start(neighbours, neighbours->n_queries); i++)
        if ((uint64_t)neighbours->rows[i] >= n_rows)
            return kith_fail(error, KITH_ERR_ARGUMENT,
                             "a list has the neighbour %" PRId64 ", but there are %zu rows",
                             neighbours->rows[i], n_rows);
    size_t longest = 0;
    for (size_t i = 0; i < neighbours->n_queries; i++)
        longest = kith_max(longest, kith_neighbours_of(neighbours, i).k);
    KITH_SCOPED_BLOCK double *room =
        kith_allocate_zeroed(targets->classes ? targets->n_classes : longest, sizeof *room);
    if (!room)
        return kith_fail_memory(error, "to check %zu labels", n_rows);

    for (size_t row = first; row < end; row++) {
        kith_neighbours list = kith_neighbours_of(neighbours, row - first);
        checks[row] = targets->classes ? check_class(list.rows, list.k, targets->classes,
                                                     targets->classes[row], row_weights, room)
                                       : summarise(list.rows, list.k, targets->values,
                                                   targets->values[row], room);
    }
    if (!targets->classes && end == n_rows)
        score_values(targets->values, n_rows, checks);
    return KITH_OK;
}

void kith_audit_outliers(const kith_neighbours *neighbours, double *scores)
{
    for (size_t query = 0; query < neighbours->n_queries; query++) {
        kith_neighbours list = kith_neighbours_of(neighbours, query);
        scores[query] = list.k ? 0 : INFINITY;
        for (size_t i = 0; i < list.k; i++)
            scores[query] += list.distances[i] / (double)list.k;
    }
}
