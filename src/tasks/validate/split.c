/* Seeded, stratified splits. Rows are lined up class by class, at random within each, and then
 * dealt out evenly along the line: any stretch of it, so any class, gets its share. */
#include <kith/learn.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/random.h"
#include "tasks/validate/groups.h"

#include <math.h>
#include <string.h>

typedef struct {
    int64_t stratum; /* the class, or minus the size of a group */
    uint64_t lot;    /* distinct, so the order does not depend on how qsort treats equals */
    size_t row;
} place;

static int compare_places(const void *left, const void *right)
{
    const place *a = left, *b = right;
    if (a->stratum != b->stratum)
        return a->stratum < b->stratum ? -1 : 1;
    return (a->lot > b->lot) - (a->lot < b->lot);
}

/* Writes each row's position in the line. */
static kith_status line_up(const int32_t *classes, size_t n_rows, uint64_t seed, size_t *positions,
                           kith_error *error)
{
    place *line = kith_allocate(n_rows, sizeof *line);
    if (!line)
        return kith_fail(error, KITH_ERR_MEMORY, "no memory to split %zu rows", n_rows);
    kith_random random = {seed};
    for (size_t row = 0; row < n_rows; row++)
        line[row] = (place){classes ? classes[row] : 0, kith_random_bits(&random), row};
    qsort(line, n_rows, sizeof *line, compare_places);
    for (size_t i = 0; i < n_rows; i++)
        positions[line[i].row] = i;
    free(line);
    return KITH_OK;
}

kith_status kith_split_folds(const int32_t *classes, size_t n_rows, size_t n_folds, uint64_t seed,
                             size_t *folds, kith_error *error)
{
    if (n_folds < 2 || n_folds > n_rows)
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "cannot split %zu rows into %zu folds: it takes at least 2 folds, and a "
                         "row for each",
                         n_rows, n_folds);
    kith_status status = line_up(classes, n_rows, seed, folds, error);
    for (size_t row = 0; !status && row < n_rows; row++)
        folds[row] %= n_folds;
    return status;
}

kith_status kith_split_holdout(const int32_t *classes, size_t n_rows, double fraction,
                               uint64_t seed, size_t *folds, kith_error *error)
{
    if (!(fraction > 0 && fraction < 1))
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "the holdout is %g, but must be a fraction between 0 and 1", fraction);
    /* 0.07 * 100 rounds to just above 7, and still means 7 rows. */
    size_t n_held = (size_t)ceil(fraction * (double)n_rows * (1 - 0x1p-50));
    if (n_held >= n_rows)
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "holding out %g of %zu rows leaves none to train on", fraction, n_rows);
    kith_status status = line_up(classes, n_rows, seed, folds, error);
    /* A position is held out if it takes the quota, position * n_held / n_rows, past an integer. */
    for (size_t row = 0; !status && row < n_rows; row++)
        folds[row] = ((__uint128_t)folds[row] + 1) * n_held % n_rows < n_held ? 0 : 1;
    return status;
}

/* Largest first, each group goes to the fold that is then the smallest. */
kith_status kith_split_groups(const size_t *groups, size_t n_rows, size_t n_folds, uint64_t seed,
                              size_t *folds, kith_error *error)
{
    kith_status status = kith_groups_check(groups, n_rows, error);
    if (status)
        return status;
    place *line = kith_allocate_zeroed(n_rows, sizeof *line);
    size_t *group_folds = kith_allocate(n_rows, 2 * sizeof *group_folds), n_groups = 0;
    if (!line || !group_folds)
        status = kith_fail(error, KITH_ERR_MEMORY, "no memory to split %zu rows", n_rows);
    kith_random random = {seed};
    for (size_t row = 0; !status && row < n_rows; row++) {
        place *group = &line[groups[row]];
        n_groups += group->stratum == 0;
        *group = (place){group->stratum - 1, kith_random_bits(&random), groups[row]};
    }
    if (!status && (n_folds < 2 || n_folds > n_groups))
        status = kith_fail(error, KITH_ERR_ARGUMENT,
                           "cannot split %zu group%s into %zu folds: it takes at least 2 folds, "
                           "and a group for each",
                           n_groups, n_groups == 1 ? "" : "s", n_folds);
    if (!status) {
        qsort(line, n_rows, sizeof *line, compare_places);
        size_t *sizes = memset(group_folds + n_rows, 0, n_folds * sizeof *sizes);
        for (size_t i = 0; i < n_groups; i++) {
            size_t smallest = i < n_folds ? i : 0;
            for (size_t fold = 1; i >= n_folds && fold < n_folds; fold++)
                smallest = sizes[fold] < sizes[smallest] ? fold : smallest;
            group_folds[line[i].row] = smallest;
            sizes[smallest] += (size_t)-line[i].stratum;
        }
        for (size_t row = 0; row < n_rows; row++)
            folds[row] = group_folds[groups[row]];
    }
    free(line);
    free(group_folds);
    return status;
}
