/* Telling copies from rows that repeat by nature. A copy is one observation written twice, and
 * would predict itself. Where a few categories allow few distinct rows, new rows repeat the old
 * ones too, and equal rows are fair neighbours. */
#include <math.h>

#include "base/memory.h"
#include "index/duplicates.h"
#include "tasks/relations/relations.h"

enum {
    FEW_LEVELS = 12,
    FEW_INTEGERS = 32, /* in a row, as grades or the days of a month are */
    /* So many equal rows are a common case, such as all zeros, if they are also so many times the
     * set of that rank. Many large sets are copies, as of a rare class that was oversampled. */
    COMMON_SIZE = 8,
    COMMON_RATIO = 4,
    COMMON_RANK = 5,
    N_COUNTED_SIZES = 64,
    MIN_SETS = 10, /* of one size, to tell anything by */
};

/* Rows with equal features. */
typedef struct {
    size_t n_rows;
    bool has_conflict; /* of targets: so they are separate cases that look alike */
} equal_set;

static bool has_few_levels(const kith_matrix *rows, size_t column)
{
    double levels[FEW_INTEGERS], low = INFINITY, high = -INFINITY;
    size_t n_levels = 0;
    bool are_integers = true;
    for (size_t row = 0; row < rows->n_rows; row++) {
        double value = kith_matrix_value(rows, row, column);
        size_t i = 0;
        while (i < n_levels && levels[i] != value)
            i++;
        if (i < n_levels || isnan(value))
            continue;
        if (n_levels == FEW_INTEGERS)
            return false;
        levels[n_levels++] = value;
        are_integers &= value == floor(value);
        low = fmin(low, value);
        high = fmax(high, value);
    }
    return n_levels <= FEW_LEVELS || (are_integers && high - low < FEW_INTEGERS);
}

/* Sparse rows are, if they store only small counts or flags. */
static bool are_discrete(const kith_rows *rows)
{
    const kith_matrix *matrix = &rows->matrix;
    if (!kith_matrix_is_sparse(matrix)) {
        for (size_t c = 0; c < matrix->n_columns; c++)
            if (!(rows->is_category && rows->is_category[c]) && !has_few_levels(matrix, c))
                return false;
        return true;
    }
    for (size_t row = 0; row < matrix->n_rows; row++) {
        kith_stored_row stored = kith_matrix_stored(matrix, row);
        for (size_t i = 0; i < stored.n; i++) {
            double value = kith_stored_value(stored, i);
            if (value != floor(value) || fabs(value) >= FEW_INTEGERS)
                return false;
        }
    }
    return true;
}

/* Let f(r) be the number of rows that occur r times. Among independent draws, f(r) is a mixture of
 * Poisson probabilities, so r! f(r) is log-convex in expectation, whatever the rows' probabilities.
 * A file that was appended to itself has a peak instead, far beyond chance. */
static bool has_peak(const equal_set *sets, size_t n_rows)
{
    double f[N_COUNTED_SIZES + 1] = {0};
    for (size_t row = 0; row < n_rows; row++)
        if (sets[row].n_rows <= N_COUNTED_SIZES)
            f[sets[row].n_rows]++;
    for (size_t r = 2; r < N_COUNTED_SIZES; r++)
        if (f[r] >= MIN_SETS &&
            (double)r * f[r] * f[r] > 4 * (double)(r + 1) * (f[r - 1] + 2) * (f[r + 1] + 2))
            return true;
    return false;
}

static bool repeat_by_nature(const kith_rows *rows, const equal_set *sets, size_t n_duplicates)
{
    size_t n_rows = rows->matrix.n_rows, n_conflicting = 0;
    for (size_t row = 0; row < n_rows; row++)
        n_conflicting += sets[row].has_conflict ? sets[row].n_rows - 1 : 0;
    return n_conflicting * 2 > n_duplicates || (!has_peak(sets, n_rows) && are_discrete(rows));
}

static size_t size_at_rank(const equal_set *sets, size_t n_rows)
{
    size_t largest[COMMON_RANK] = {0}; /* descending */
    for (size_t row = 0; row < n_rows; row++)
        for (size_t i = 0, size = sets[row].n_rows; i < COMMON_RANK; i++) {
            size_t smaller = kith_min(size, largest[i]);
            largest[i] = kith_max(size, largest[i]);
            size = smaller;
        }
    return largest[COMMON_RANK - 1];
}

/* Leaves in `firsts`, which come by features alone, only the copies. */
static kith_status keep_copies(const kith_rows *rows, size_t n_duplicates, size_t *firsts,
                               kith_error *error)
{
    const size_t n_rows = rows->matrix.n_rows;
    KITH_SCOPED_BLOCK equal_set *sets = kith_allocate_zeroed(n_rows, sizeof *sets);
    if (!sets)
        return kith_rows_fail_memory(rows, error);
    for (size_t row = 0; row < n_rows; row++) {
        sets[firsts[row]].n_rows++;
        sets[firsts[row]].has_conflict |= kith_targets_differ(&rows->targets, row, firsts[row]);
    }
    const bool by_nature = repeat_by_nature(rows, sets, n_duplicates);
    const size_t most = kith_max(COMMON_SIZE, COMMON_RATIO * size_at_rank(sets, n_rows));
    for (size_t row = 0; row < n_rows; row++)
        if (by_nature || sets[firsts[row]].has_conflict || sets[firsts[row]].n_rows > most)
            firsts[row] = row;
    return KITH_OK;
}

static size_t count_repeats(const size_t *firsts, size_t n_rows)
{
    size_t n = 0;
    for (size_t row = 0; row < n_rows; row++)
        n += firsts[row] != row;
    return n;
}

kith_status kith_find_copies(const kith_model *model, const kith_run *run, size_t *firsts,
                             kith_relations *found, kith_error *error)
{
    const kith_rows *rows = &model->rows;
    const size_t n_rows = rows->matrix.n_rows;
    KITH_SCOPED_BLOCK size_t *distinct = kith_allocate(n_rows, sizeof *distinct);
    if (!distinct)
        return kith_rows_fail_memory(rows, error);
    KITH_TRY(kith_find_duplicates(&rows->matrix, run, firsts, error));
    size_t n_distinct = 0;
    for (size_t row = 0; row < n_rows; row++)
        if (firsts[row] == row)
            distinct[n_distinct++] = row;
    found->n_duplicates = n_rows - n_distinct;
    if (model->schema->structure.plain_folds) {
        for (size_t row = 0; row < n_rows; row++)
            firsts[row] = row;
        return KITH_OK;
    }

    if (found->n_duplicates)
        KITH_TRY(keep_copies(rows, found->n_duplicates, firsts, error));
    const size_t n_exact = count_repeats(firsts, n_rows);
    KITH_TRY(kith_join_rounded_copies(model, distinct, n_distinct, run, firsts, error));
    for (size_t row = 0; row < n_rows; row++)
        firsts[row] = firsts[firsts[row]];
    found->n_copies = count_repeats(firsts, n_rows);
    found->has_rounded_copies = found->n_copies > n_exact;
    return KITH_OK;
}
