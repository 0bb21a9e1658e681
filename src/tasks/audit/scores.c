#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "base/select.h"
#include "tasks/audit/audit.h"

/* A value is suspect this many spreads from its neighbours' median. */
static const double suspect_spreads = 3;

enum {
    /* A class is rare beside one with this many times its rows. */
    RARE_FACTOR = 2,
    /* A label with fewer rows is likelier a slip than a class. */
    MIN_CLASS_ROWS = 3,
};

/* Weights fall with rank, not with distance, so that one duplicate with a wrong label cannot
 * outvote all others. `totals` is 0 before and after. */
static kith_label_check check_class(const kith_label_audit *audit, const kith_neighbour_part *parts,
                                    size_t n_parts, double n_places, int32_t own, double *totals)
{
    const int32_t *classes = audit->targets->classes;
    double total = 0;
    for (const kith_neighbour_part *part = parts; part < parts + n_parts; part++) {
        double weight = (n_places - part->rank) * part->n_places *
                        (audit->row_weights ? audit->row_weights[part->row] : 1);
        totals[classes[part->row]] += weight;
        total += weight;
    }
    int32_t winner = own;
    for (size_t i = 0; i < n_parts; i++)
        if (totals[classes[parts[i].row]] > totals[winner])
            winner = classes[parts[i].row];
    kith_label_check check = {.score = total > 0 ? 1 - totals[own] / total : 0,
                              .is_suspect = winner != own,
                              .suggested_class = winner,
                              .suggested_share = total > 0 ? totals[winner] / total : 0,
                              .suggested_value = NAN};
    for (size_t i = 0; i < n_parts; i++)
        totals[classes[parts[i].row]] = 0;
    return check;
}

/* The rows of a rare class may lose every vote to a common one, and so losing tells nothing. Such a
 * row stays a suspect only if its class has clearly less of its vote than it has about the best
 * quarter of its rows. A quarter serves even where most of the class's labels are wrong. */
static kith_status excuse_rare_rows(const kith_label_audit *audit, size_t k, kith_error *error)
{
    const size_t n_rows = audit->n_rows, n_classes = audit->targets->n_classes;
    const int32_t *classes = audit->targets->classes;
    KITH_SCOPED(kith_arena_release) kith_arena scratch = {0};
    uint32_t *starts = kith_arena_take(&scratch, n_classes + 1, sizeof *starts);
    uint32_t *order = kith_arena_take(&scratch, n_rows, sizeof *order);
    double *scores = kith_arena_take(&scratch, n_rows, sizeof *scores);
    if (scratch.failed)
        return kith_fail_memory(error, "to check %zu labels", n_rows);
    kith_sort_by_bucket((const uint32_t *)classes, n_rows, n_classes, starts, order);
    /* Weights that fall evenly to 0 vary as much as three quarters as many equal ones. */
    const double n_effective = 0.75 * (double)kith_max(k, 1);
    for (size_t c = 0; c < n_classes; c++) {
        const uint32_t *rows = order + starts[c];
        const size_t n = starts[c + 1] - starts[c];
        if (n < MIN_CLASS_ROWS)
            continue;
        for (size_t i = 0; i < n; i++)
            scores[i] = audit->checks[rows[i]].score;
        kith_sort_doubles(scores, n);
        double usual = scores[n / 4], most = usual + 2 * sqrt(usual * (1 - usual) / n_effective);
        for (size_t i = 0; i < n; i++) {
            kith_label_check *check = &audit->checks[rows[i]];
            size_t n_of_winner =
                starts[check->suggested_class + 1] - starts[check->suggested_class];
            check->is_suspect &= n_of_winner < RARE_FACTOR * n || check->score > most;
        }
    }
    return KITH_OK;
}

static int compare_values(const void *left, const void *right)
{
    const kith_neighbour_part *a = left, *b = right;
    if (a->value != b->value)
        return a->value < b->value ? -1 : 1;
    return (a->n_places > b->n_places) - (a->n_places < b->n_places);
}

/* Writes the median, and for now the mean deviation from it as the score. */
static kith_label_check summarise(kith_neighbour_part *parts, size_t n_parts, double n_places,
                                  double own)
{
    double low = own, high = own, spread = 0, n_below = 0;
    if (n_parts > 1)
        qsort(parts, n_parts, sizeof *parts, compare_values);
    for (size_t i = 0; i < n_parts && 2 * n_below <= n_places; i++) {
        low = 2 * n_below < n_places ? parts[i].value : low;
        high = parts[i].value;
        n_below += parts[i].n_places;
    }
    const double median = low / 2 + high / 2;
    for (size_t i = 0; i < n_parts; i++)
        spread += fabs(parts[i].value - median) * parts[i].n_places / n_places;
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

kith_status kith_check_labels(const kith_label_audit *audit, const kith_neighbourhood *near,
                              size_t first, size_t n, kith_error *error)
{
    const kith_targets *targets = audit->targets;
    KITH_SCOPED(kith_tie_release) kith_tie tie = {0};
    KITH_SCOPED_BLOCK double *totals = kith_allocate_zeroed(targets->n_classes, sizeof *totals);
    KITH_SCOPED_BLOCK kith_neighbour_part *parts = NULL;
    size_t capacity = 0, n_places = 0;
    for (size_t row = first; row < first + n; row++, near++) {
        if (!totals || !kith_tie_find(&tie, near, audit->k, targets) ||
            !kith_reserve(&parts, &capacity, tie.n_nearer + tie.n_tallies + 3, sizeof *parts))
            return kith_fail_memory(error, "to check %zu labels", audit->n_rows);
        size_t n_parts = 0;
        for (kith_neighbour_part part = {0}; kith_tie_next_part(&tie, near, targets, &part);)
            parts[n_parts++] = part;
        n_places = tie.n_nearer + tie.n_places;
        audit->checks[row] =
            targets->classes ? check_class(audit, parts, n_parts, (double)n_places,
                                           targets->classes[row], totals)
                             : summarise(parts, n_parts, (double)n_places, targets->values[row]);
    }
    if (n == 0 || first + n < audit->n_rows)
        return KITH_OK;
    if (targets->classes)
        return excuse_rare_rows(audit, n_places, error);
    score_values(targets->values, audit->n_rows, audit->checks);
    return KITH_OK;
}

kith_status kith_audit_labels(const kith_neighbours *neighbours, size_t first,
                              const kith_targets *targets, size_t n_rows, const double *row_weights,
                              kith_label_check *checks, kith_error *error)
{
    const size_t n = neighbours->n_queries;
    if (first == 0)
        KITH_TRY(kith_targets_check(targets, n_rows, error));
    for (size_t i = 0; i < kith_neighbours_start(neighbours, n); i++)
        if ((uint64_t)neighbours->rows[i] >= n_rows)
            return kith_fail(error, KITH_ERR_ARGUMENT,
                             "a list has the neighbour %" PRId64 ", but there are %zu rows",
                             neighbours->rows[i], n_rows);
    KITH_SCOPED_BLOCK kith_neighbourhood *near = kith_allocate(n, sizeof *near);
    if (!near)
        return kith_fail_memory(error, "to check %zu labels", n_rows);
    for (size_t i = 0; i < n; i++)
        near[i] = kith_neighbourhood_of(neighbours, i);
    const kith_label_audit audit = {targets, n_rows, row_weights, .checks = checks};
    return kith_check_labels(&audit, near, first, n, error);
}

void kith_audit_outliers(const kith_neighbours *neighbours, double *scores)
{
    for (size_t query = 0; query < neighbours->n_queries; query++) {
        kith_neighbours list = kith_neighbours_of(neighbours, query);
        scores[query] = kith_mean_distance(list.distances, list.k);
    }
}
