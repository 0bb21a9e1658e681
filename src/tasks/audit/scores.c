#include "tasks/audit/scores.h"

#include "base/error.h"
#include "base/memory.h"

#include <inttypes.h>
#include <math.h>

/* A value is suspect this many spreads from its neighbours' median. */
static const double suspect_spreads = 3;

static size_t list_length(const kith_neighbours *lists, size_t query)
{
    return kith_neighbours_start(lists, query + 1) - kith_neighbours_start(lists, query);
}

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

static int compare_values(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Writes the median, and for now the mean deviation from it as the score. */
static kith_label_check summarise(const int64_t *rows, size_t n, const double *values, double own,
                                  double *sorted)
{
    for (size_t i = 0; i < n; i++)
        sorted[i] = values[rows[i]];
    qsort(sorted, n, sizeof *sorted, compare_values);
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

kith_status kith_audit_labels(const kith_neighbours *neighbours, const kith_targets *targets,
                              const double *row_weights, kith_label_check *checks,
                              kith_error *error)
{
    size_t n_rows = neighbours->n_queries, longest = 0;
    kith_status status = kith_targets_check(targets, n_rows, error);
    if (status)
        return status;
    for (size_t i = 0; i < kith_neighbours_start(neighbours, n_rows); i++)
        if ((uint64_t)neighbours->rows[i] >= n_rows)
            return kith_fail(error, KITH_ERR_ARGUMENT,
                             "a list has the neighbour %" PRId64 ", but there are %zu rows",
                             neighbours->rows[i], n_rows);
    for (size_t row = 0; row < n_rows; row++)
        longest = kith_max(longest, list_length(neighbours, row));
    double *room =
        kith_allocate_zeroed(targets->classes ? targets->n_classes : longest, sizeof *room);
    if (!room)
        return kith_fail_memory(error, "to check %zu labels", n_rows);

    for (size_t row = 0; row < n_rows; row++) {
        const int64_t *rows = neighbours->rows + kith_neighbours_start(neighbours, row);
        size_t n = list_length(neighbours, row);
        checks[row] =
            targets->classes
                ? check_class(rows, n, targets->classes, targets->classes[row], row_weights, room)
                : summarise(rows, n, targets->values, targets->values[row], room);
    }
    if (!targets->classes)
        score_values(targets->values, n_rows, checks);
    free(room);
    return KITH_OK;
}

void kith_audit_outliers(const kith_neighbours *neighbours, double *scores)
{
    for (size_t query = 0; query < neighbours->n_queries; query++) {
        const double *distances = neighbours->distances + kith_neighbours_start(neighbours, query);
        size_t n = list_length(neighbours, query);
        scores[query] = n ? 0 : INFINITY;
        for (size_t i = 0; i < n; i++)
            scores[query] += distances[i] / (double)n;
    }
}
