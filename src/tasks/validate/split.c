/* Seeded, stratified splits. Rows or groups are sorted by class, at random within each, and then
 * dealt out evenly in that order: any stretch of it, so any class, gets its share. Rows that are
 * ordered in time are split by their periods instead. */
#include "tasks/tasks.h"

#include <math.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/select.h"
#include "tasks/relations/relations.h"

/* Forward in time, a period's score takes one in so many of the groups that came before it too. */
enum { GROUPS_PER_HELD = 5 };

/* A row or a group. */
typedef struct {
    int32_t stratum; /* the class */
    size_t n_rows;
    uint64_t random; /* distinct, so the order does not depend on how qsort treats equals */
    size_t number;
} split_unit;

static int compare_units(const void *left, const void *right)
{
    const split_unit *a = left, *b = right;
    if (a->stratum != b->stratum)
        return a->stratum < b->stratum ? -1 : 1;
    if (a->n_rows != b->n_rows)
        return a->n_rows > b->n_rows ? -1 : 1;
    return (a->random > b->random) - (a->random < b->random);
}

/* One call of kith_split_rows. Each array has an item for each row, and starts zeroed. */
typedef struct {
    const kith_rows *rows;
    kith_split *split;
    kith_random random;
    split_unit *units;
    size_t n_units;
    size_t *unit_folds, *fold_sizes, *stratum_sizes; /* the last two of each fold */
} splitter;

static size_t unit_of(const kith_rows *rows, size_t row)
{
    return rows->groups ? rows->groups[row] : row;
}

/* Groups are stratified only if each is of one class. */
static void list_units(splitter *s)
{
    const int32_t *classes = s->rows->targets.classes;
    bool are_pure = true;
    for (size_t row = 0; row < s->rows->matrix.n_rows; row++) {
        size_t number = unit_of(s->rows, row);
        split_unit *unit = &s->units[number];
        int32_t own = classes ? classes[row] : 0;
        are_pure &= unit->n_rows == 0 || unit->stratum == own;
        *unit = (split_unit){own, unit->n_rows + 1, kith_random_bits(&s->random), number};
        s->n_units = kith_max(s->n_units, number + 1);
    }
    for (size_t i = 0; !are_pure && i < s->n_units; i++)
        s->units[i].stratum = 0;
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

/* Largest first, each group goes to the fold that has the fewest rows of its class, and then of
 * all. For single rows, that is each fold in turn. */
static kith_status deal(splitter *s, kith_error *error)
{
    const kith_relations *relations = &s->rows->relations;
    size_t *n_folds = &s->split->n_folds, *sizes = s->fold_sizes, *in_stratum = s->stratum_sizes;
    if (!s->rows->groups || relations->has_inferred_groups || relations->n_copies) {
        KITH_TRY(check_folds(*n_folds, s->rows->matrix.n_rows, "row", error));
        *n_folds = kith_max(kith_min(*n_folds, s->n_units), 2);
    }
    KITH_TRY(check_folds(*n_folds, s->n_units, "group", error));
    qsort(s->units, s->n_units, sizeof *s->units, compare_units);
    for (size_t i = 0; i < s->n_units; i++) {
        const split_unit *unit = &s->units[i];
        if (s->rows->groups && i > 0 && unit->stratum != unit[-1].stratum)
            memset(in_stratum, 0, *n_folds * sizeof *in_stratum);
        size_t best = s->rows->groups ? 0 : i % *n_folds;
        for (size_t fold = 1; s->rows->groups && fold < *n_folds; fold++)
            if (in_stratum[fold] != in_stratum[best] ? in_stratum[fold] < in_stratum[best]
                                                     : sizes[fold] < sizes[best])
                best = fold;
        s->unit_folds[unit->number] = best;
        sizes[best] += unit->n_rows;
        in_stratum[best] += unit->n_rows;
    }
    return KITH_OK;
}

/* The holdout's share of n rows or groups, rounded up. */
static kith_status count_held(double share, size_t n, size_t *n_held, kith_error *error)
{
    if (!(share > 0 && share < 1))
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "the holdout is %g, but must be a fraction between 0 and 1", share);
    *n_held = kith_share_of(share, n);
    if (*n_held >= n)
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "holding out %g of %zu rows leaves none to train on", share, n);
    return KITH_OK;
}

/* Puts the holdout in fold 0, and the others in fold 1. */
static kith_status hold_out(splitter *s, kith_error *error)
{
    size_t n = s->n_units, n_held = 0;
    if (s->rows->groups && n < 2)
        return kith_fail_because(error, KITH_ERR_ARGUMENT,
                                 KITH_CAUSE(.setting = KITH_SETTING_GROUP),
                                 "all rows are in one group");
    KITH_TRY(count_held(s->split->holdout, n, &n_held, error));
    qsort(s->units, n, sizeof *s->units, compare_units);
    /* A unit is held out if it takes the quota, i * n_held / n, past an integer. */
    for (size_t i = 0; i < n; i++)
        s->unit_folds[s->units[i].number] = ((__uint128_t)i + 1) * n_held % n < n_held ? 0 : 1;
    return KITH_OK;
}

static kith_status split_at_random(splitter *s, size_t *folds, kith_error *error)
{
    KITH_TRY(s->split->n_folds ? deal(s, error) : hold_out(s, error));
    for (size_t row = 0; row < s->rows->matrix.n_rows; row++)
        folds[row] = s->unit_folds[unit_of(s->rows, row)];
    return KITH_OK;
}

/* Each period but the first is a fold. Its rows are scored without the earlier rows of their
 * groups, so of the groups that have any, it takes only some. It never takes the earliest, which
 * leaves something to learn from. */
static kith_status split_forward(splitter *s, size_t *folds, kith_error *error)
{
    const kith_rows *rows = s->rows;
    const size_t n_rows = rows->matrix.n_rows, turn = kith_min(GROUPS_PER_HELD, s->n_units);
    size_t *first_periods = s->unit_folds, *numbers = s->fold_sizes, n_held, n_periods = 0;
    KITH_TRY(s->split->n_folds ? check_folds(s->split->n_folds, n_rows, "row", error)
                               : count_held(s->split->holdout, n_rows, &n_held, error));
    KITH_TRY(kith_find_periods(rows, s->split, folds, &n_periods, error));
    size_t earliest = 0, n_folds = 0;
    memset(first_periods, 0xff, s->n_units * sizeof *first_periods);
    for (size_t row = 0; row < n_rows; row++) {
        size_t *first = &first_periods[unit_of(rows, row)];
        *first = kith_min(*first, folds[row]);
        earliest = folds[row] < folds[earliest] ? row : earliest;
    }
    for (size_t row = 0; row < n_rows; row++) {
        size_t unit = unit_of(rows, row), period = folds[row];
        size_t place = (unit + s->n_units - unit_of(rows, earliest)) % s->n_units;
        bool has_turn = place > 0 && place % turn == period % turn;
        folds[row] = first_periods[unit] == period || has_turn ? period : 0;
        numbers[folds[row]] = 1;
    }
    for (size_t period = 0; period < n_periods; period++)
        numbers[period] = period > 0 && numbers[period] ? n_folds++ : KITH_NO_FOLD;
    for (size_t row = 0; row < n_rows; row++)
        folds[row] = numbers[folds[row]];
    s->split->n_folds = kith_min(s->split->n_folds, n_folds);
    if (n_folds > 0)
        return KITH_OK;
    return kith_fail_because(error, KITH_ERR_DATA, KITH_CAUSE(.setting = KITH_SETTING_TIME),
                             "no row has earlier ones outside its group to be scored by");
}

kith_status kith_split_rows(const kith_rows *rows, kith_split *split, uint64_t seed, size_t **folds,
                            kith_error *error)
{
    size_t n_rows = rows->matrix.n_rows;
    KITH_SCOPED(kith_arena_release) kith_arena memory = {0};
    splitter s = {rows, split, .random = {seed}};
    s.units = kith_arena_zeroed(&memory, n_rows, sizeof *s.units);
    s.unit_folds = kith_arena_zeroed(&memory, n_rows, sizeof *s.unit_folds);
    s.fold_sizes = kith_arena_zeroed(&memory, n_rows, sizeof *s.fold_sizes);
    s.stratum_sizes = kith_arena_zeroed(&memory, n_rows, sizeof *s.stratum_sizes);
    *folds = kith_allocate(n_rows, sizeof **folds);
    if (!*folds || memory.failed)
        return kith_fail_memory(error, "to split %zu rows", n_rows);
    list_units(&s);
    kith_status status =
        rows->times ? split_forward(&s, *folds, error) : split_at_random(&s, *folds, error);
    return kith_error_locate(status, kith_rows_source(rows), error);
}

kith_status kith_rows_of_fold(const kith_rows *rows, const size_t *folds, size_t fold,
                              kith_rows *held, kith_rows *training, kith_error *error)
{
    const size_t n_rows = rows->matrix.n_rows;
    const double *instants = rows->times ? rows->relations.instants : NULL;
    KITH_SCOPED_BLOCK size_t *list = kith_allocate(n_rows, sizeof *list);
    KITH_SCOPED_BLOCK bool *is_held = kith_allocate_zeroed(n_rows, sizeof *is_held);
    if (!list || !is_held)
        return kith_fail_memory(error, "to split %zu rows", n_rows);
    size_t n = 0;
    double start = INFINITY;
    for (size_t row = 0; row < n_rows; row++)
        if (folds[row] == fold) {
            list[n++] = row;
            is_held[unit_of(rows, row)] = true;
            start = instants ? fmin(start, instants[row]) : start;
        }
    KITH_TRY(kith_rows_take(rows, list, n, held, error));
    n = 0;
    for (size_t row = 0; row < n_rows; row++)
        if (!is_held[unit_of(rows, row)] && (!instants || instants[row] < start))
            list[n++] = row;
    KITH_TRY(kith_rows_take(rows, list, n, training, error));
    return instants ? kith_set_periods(training, error) : KITH_OK;
}

kith_status kith_model_open_to_split(const kith_model *model, const kith_run *run, kith_model **out,
                                     kith_error *error)
{
    KITH_TRY(kith_rows_check_labelled(&model->rows, error));
    if (model->shrinkage.pruning != KITH_PRUNE_NONE)
        return kith_fail_because(error, KITH_ERR_ARGUMENT,
                                 KITH_CAUSE(.code = KITH_CODE_PRUNED_ROWS),
                                 "this model's rows were picked or made up by shrinking, so they "
                                 "cannot score each other");
    KITH_TRY(kith_model_derive(model, NULL, out, error));
    return kith_relate(*out, &(*out)->rows, run, error);
}
