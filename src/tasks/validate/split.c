/* Seeded, stratified splits. Rows are sorted by class, at random within each, and then dealt out
 * evenly in that order: any stretch of it, so any class, gets its share. */
#include "tasks/tasks.h"

#include <math.h>

#include "base/memory.h"
#include "base/random.h"
#include "index/duplicates.h"

/* A row or a group. */
typedef struct {
    int64_t stratum; /* the row's class, or minus the group's size */
    uint64_t random; /* distinct, so the order does not depend on how qsort treats equals */
    size_t number;
} split_unit;

static int compare_units(const void *left, const void *right)
{
    const split_unit *a = left, *b = right;
    if (a->stratum != b->stratum)
        return a->stratum < b->stratum ? -1 : 1;
    return (a->random > b->random) - (a->random < b->random);
}

/* One call of kith_split_rows. Each array has an item for each row, and starts zeroed. */
typedef struct {
    kith_split split;
    kith_random random;
    split_unit *units;
    size_t *unit_folds, *fold_sizes;
} splitter;

static void shuffle_within_classes(splitter *s, const int32_t *classes, size_t n)
{
    for (size_t i = 0; i < n; i++)
        s->units[i] = (split_unit){classes ? classes[i] : 0, kith_random_bits(&s->random), i};
    qsort(s->units, n, sizeof *s->units, compare_units);
}

static kith_status check_folds(size_t n_folds, size_t n, const char *noun, kith_error *error)
{
    if (n_folds >= 2 && n_folds <= n)
        return KITH_OK;
    return kith_fail(error, KITH_ERR_ARGUMENT,
                     "cannot split %zu %s%s into %zu folds: it takes at least 2 folds, and a %s "
                     "for each",
                     n, noun, kith_plural(n), n_folds, noun);
}

static kith_status deal_rows(splitter *s, const int32_t *classes, size_t n_rows, kith_error *error)
{
    KITH_TRY(check_folds(s->split.n_folds, n_rows, "row", error));
    shuffle_within_classes(s, classes, n_rows);
    for (size_t i = 0; i < n_rows; i++)
        s->unit_folds[s->units[i].number] = i % s->split.n_folds;
    return KITH_OK;
}

/* Largest first, each group goes to the fold that is then the smallest. */
static kith_status deal_groups(splitter *s, const kith_rows *rows, size_t n_groups,
                               kith_error *error)
{
    size_t n_folds = s->split.n_folds, *sizes = s->fold_sizes;
    KITH_TRY(check_folds(n_folds, n_groups, "group", error));
    for (size_t row = 0; row < rows->matrix.n_rows; row++) {
        split_unit *group = &s->units[rows->groups[row]];
        *group = (split_unit){group->stratum - 1, kith_random_bits(&s->random), rows->groups[row]};
    }
    qsort(s->units, n_groups, sizeof *s->units, compare_units);
    for (size_t i = 0; i < n_groups; i++) {
        size_t smallest = i < n_folds ? i : 0;
        for (size_t fold = 1; i >= n_folds && fold < n_folds; fold++)
            smallest = sizes[fold] < sizes[smallest] ? fold : smallest;
        s->unit_folds[s->units[i].number] = smallest;
        sizes[smallest] += (size_t)-s->units[i].stratum;
    }
    return KITH_OK;
}

/* Puts the holdout's share of n rows or groups, rounded up, in fold 0, and the others in fold 1. */
static kith_status hold_out(splitter *s, const int32_t *classes, size_t n, kith_error *error)
{
    double share = s->split.holdout;
    if (!(share > 0 && share < 1))
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "the holdout is %g, but must be a fraction between 0 and 1", share);
    /* 0.07 * 100 rounds to just above 7, and still means 7 rows. */
    size_t n_held = (size_t)ceil(share * (double)n * (1 - 0x1p-50));
    if (n_held >= n)
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "holding out %g of %zu rows leaves none to train on", share, n);
    shuffle_within_classes(s, classes, n);
    /* A unit is held out if it takes the quota, i * n_held / n, past an integer. */
    for (size_t i = 0; i < n; i++)
        s->unit_folds[s->units[i].number] = ((__uint128_t)i + 1) * n_held % n < n_held ? 0 : 1;
    return KITH_OK;
}

static kith_status deal(splitter *s, const kith_rows *rows, kith_error *error)
{
    size_t n_rows = rows->matrix.n_rows, n_groups = 0;
    if (!rows->groups)
        return s->split.n_folds ? deal_rows(s, rows->targets.classes, n_rows, error)
                                : hold_out(s, rows->targets.classes, n_rows, error);
    for (size_t row = 0; row < n_rows; row++)
        n_groups = kith_max(n_groups, rows->groups[row] + 1);
    if (s->split.n_folds)
        return deal_groups(s, rows, n_groups, error);
    if (n_groups < 2)
        return kith_fail_because(error, KITH_ERR_ARGUMENT,
                                 KITH_CAUSE(.setting = KITH_SETTING_GROUP),
                                 "all rows are in one group");
    return hold_out(s, NULL, n_groups, error);
}

kith_status kith_split_rows(const kith_rows *rows, const kith_split *split, uint64_t seed,
                            size_t **folds, kith_error *error)
{
    size_t n_rows = rows->matrix.n_rows;
    KITH_SCOPED(kith_arena_release) kith_arena memory = {0};
    splitter s = {.split = *split, .random = {seed}};
    s.units = kith_arena_zeroed(&memory, n_rows, sizeof *s.units);
    s.unit_folds = kith_arena_zeroed(&memory, n_rows, sizeof *s.unit_folds);
    s.fold_sizes = kith_arena_zeroed(&memory, n_rows, sizeof *s.fold_sizes);
    *folds = kith_allocate(n_rows, sizeof **folds);
    if (!*folds || memory.failed)
        return kith_fail_memory(error, "to split %zu rows", n_rows);
    KITH_TRY(kith_error_locate(deal(&s, rows, error), kith_rows_source(rows), error));
    for (size_t row = 0; row < n_rows; row++)
        (*folds)[row] = s.unit_folds[rows->groups ? rows->groups[row] : row];
    return KITH_OK;
}

kith_status kith_rows_of_fold(const kith_rows *rows, const size_t *folds, size_t fold,
                              kith_rows *held, kith_rows *training, kith_error *error)
{
    const size_t n_rows = rows->matrix.n_rows, n_held = kith_fold_size(folds, n_rows, fold);
    KITH_SCOPED_BLOCK size_t *list = kith_allocate(n_rows, sizeof *list);
    if (!list)
        return kith_fail_memory(error, "to split %zu rows", n_rows);
    for (size_t row = 0, inside = 0, outside = n_held; row < n_rows; row++)
        list[folds[row] == fold ? inside++ : outside++] = row;
    KITH_TRY(kith_rows_take(rows, list, n_held, held, error));
    return kith_rows_take(rows, list + n_held, n_rows - n_held, training, error);
}

kith_status kith_model_check_splittable(const kith_model *model, const kith_run *run,
                                        size_t *n_duplicates, kith_error *error)
{
    KITH_TRY(kith_rows_check_labelled(&model->rows, error));
    if (model->shrinkage.pruning != KITH_PRUNE_NONE)
        return kith_fail_because(error, KITH_ERR_ARGUMENT,
                                 KITH_CAUSE(.code = KITH_CODE_PRUNED_ROWS),
                                 "this model's rows were picked or made up by shrinking, so they "
                                 "cannot score each other");
    size_t n_rows = model->rows.matrix.n_rows;
    KITH_SCOPED_BLOCK size_t *firsts = kith_allocate(n_rows, sizeof *firsts);
    if (!firsts)
        return kith_fail_memory(error, "to compare %zu rows", n_rows);
    KITH_TRY(kith_find_duplicates(&model->rows.matrix, run, firsts, error));
    *n_duplicates = 0;
    for (size_t row = 0; row < n_rows; row++)
        *n_duplicates += firsts[row] != row;
    return KITH_OK;
}
