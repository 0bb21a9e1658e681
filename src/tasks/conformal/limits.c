#include "tasks/conformal/limits.h"

#include <float.h>
#include <math.h>

#include "base/arena.h"
#include "base/memory.h"
#include "base/scope.h"
#include "base/select.h"

/* A limit from fewer rows would be mostly chance. */
enum { MIN_CLASS_ROWS = 15 };

/* Where nearly all errors are 0, an interval still has this share of its usual scale. */
static const double least_limit = 0.01;

/* `floor` is 0 in classification. */
static void sort_scores(const kith_residual *residuals, size_t n, double floor, double *scores)
{
    for (size_t i = 0; i < n; i++) {
        double error = residuals[i].error;
        scores[i] = floor > 0 && isfinite(error) ? error / (residuals[i].spread + floor) : error;
    }
    kith_sort_doubles(scores, n);
}

/* From 1. */
static size_t rank_at(double level, size_t n)
{
    return kith_share_of(level, n + 1);
}

bool kith_scores_suffice(double level, size_t n_scores)
{
    return rank_at(level, n_scores) <= n_scores;
}

/* The highest score if they do not suffice, and 0 if there is none. */
static double score_at(double level, const double *sorted, size_t n)
{
    return n && level > 0 ? sorted[kith_min(rank_at(level, n), n) - 1] : 0;
}

/* The mean error. Added to each spread, it keeps the chance agreement of a few neighbours from
 * giving a narrow interval, for which all others would have to be wider. */
static double floor_of(const kith_residual *residuals, size_t n)
{
    double mean = 0;
    size_t n_scored = 0;
    for (size_t i = 0; i < n; i++)
        if (isfinite(residuals[i].error))
            mean += (residuals[i].error - mean) / (double)++n_scored;
    return fmax(mean, DBL_MIN);
}

/* `scores` is room for those of either kind. */
static void set_limits(const kith_residuals *found, bool is_regression, double *scores,
                       kith_calibration *out)
{
    double least = is_regression ? least_limit : 0, misses = 1 - out->level;
    if (is_regression)
        out->floor = fmax(floor_of(found->unique, found->n_unique),
                          floor_of(found->duplicates, found->n_duplicates));

    /* Duplicates come at least in pairs, which count as one observation. */
    bool duplicates_suffice = kith_scores_suffice(out->level, found->n_duplicates / 2);
    sort_scores(found->duplicates, found->n_duplicates, out->floor, scores);
    out->duplicate_limit = fmax(score_at(out->level, scores, found->n_duplicates), least);
    if (duplicates_suffice) {
        /* Duplicates often miss less than they may. New rows get a part of what they leave: at most
         * a quarter more misses, and none where duplicates are few or are nearly all there is. */
        size_t n_missed = 0;
        for (size_t i = 0; i < found->n_duplicates; i++)
            n_missed += scores[i] > out->duplicate_limit;
        double left = misses - (double)n_missed / (double)found->n_duplicates;
        misses += left * found->duplicate_share * (1 - found->duplicate_share);
    }

    sort_scores(found->unique, found->n_unique, out->floor, scores);
    out->limit = fmax(score_at(1 - misses, scores, found->n_unique), least);
    if (!kith_scores_suffice(out->level, found->n_unique))
        out->limit = fmax(out->limit, out->duplicate_limit);
    if (!duplicates_suffice)
        out->duplicate_limit = fmax(out->limit, out->duplicate_limit);
}

/* ---- By class ---- */

static int compare_classes(const void *left, const void *right)
{
    const kith_residual *a = left, *b = right;
    return (a->truth > b->truth) - (a->truth < b->truth);
}

/* Sorts the residuals, and points `by_class` at those of each class that has any. No limit depends
 * on their order within a class. */
static void split_by_class(const kith_residuals *found, kith_residuals *by_class)
{
    if (found->n_unique + found->n_duplicates == 0)
        return;
    qsort(found->unique, found->n_unique, sizeof *found->unique, compare_classes);
    qsort(found->duplicates, found->n_duplicates, sizeof *found->duplicates, compare_classes);
    for (size_t i = found->n_unique; i-- > 0;) {
        kith_residuals *own = &by_class[found->unique[i].truth];
        own->unique = &found->unique[i];
        own->n_unique++;
    }
    for (size_t i = found->n_duplicates; i-- > 0;) {
        kith_residuals *own = &by_class[found->duplicates[i].truth];
        own->duplicates = &found->duplicates[i];
        own->n_duplicates++;
    }
}

/* Whether a class misses more often than chance explains, and can set a better limit. One that
 * rests on the highest score or two would put the class in most sets, which only a gross failure is
 * worth. */
static bool is_undercovered(const kith_residual *residuals, size_t n, double level, double limit)
{
    double n_missed = 0, n_allowed = (1 - level) * (double)n;
    for (size_t i = 0; i < n; i++)
        n_missed += residuals[i].error > limit;
    return n >= MIN_CLASS_ROWS && kith_scores_suffice(level, n) &&
           n_missed > n_allowed + 1.5 * sqrt(n_allowed * level) &&
           (n_allowed >= 2 || n_missed > n_allowed + 0.2 * (double)n);
}

/* The coverage of a limit from few scores varies widely, so it is aimed half a standard error
 * higher, as far as that leaves out the highest score. */
static double cautious_level(double level, size_t n_scores)
{
    const double n = (double)kith_max(n_scores, 1);
    return fmax(level, fmin(level + sqrt(level * (1 - level) / n) / 2, (n - 1) / (n + 1)));
}

static size_t keep_pooled(const kith_residual *residuals, size_t n, const bool *has_own,
                          kith_residual *kept)
{
    size_t n_kept = 0;
    for (size_t i = 0; i < n; i++)
        if (!has_own[residuals[i].truth])
            kept[n_kept++] = residuals[i];
    return n_kept;
}

/* The limit of all rows is mostly that of the common and the easy classes. A class that it fails
 * gets its own, and the others then share one without it, which may fail another in turn. */
static bool set_class_limits(const kith_residuals *found, const kith_residuals *of_rare,
                             double *scores, double *limits, kith_calibration *out)
{
    enum { MAX_ROUNDS = 8 };
    const size_t n_classes = out->n_classes;
    KITH_SCOPED(kith_arena_release) kith_arena scratch = {0};
    kith_residuals *by_class = kith_arena_zeroed(&scratch, 2 * n_classes, sizeof *by_class);
    bool *has_own = kith_arena_zeroed(&scratch, n_classes, sizeof *has_own);
    kith_residuals pool = {kith_arena_take(&scratch, found->n_unique, sizeof *pool.unique),
                           kith_arena_take(&scratch, found->n_duplicates, sizeof *pool.duplicates),
                           .duplicate_share = found->duplicate_share};
    if (scratch.failed)
        return false;
    split_by_class(found, by_class);
    split_by_class(of_rare, by_class + n_classes);

    for (int round = 1;; round++) {
        bool has_changed = false;
        for (size_t c = 0; c < n_classes; c++) {
            const kith_residuals *more = &by_class[n_classes + c];
            const kith_residuals *own = more->n_unique + more->n_duplicates ? more : &by_class[c];
            if (has_own[c])
                continue;
            kith_calibration alone = *out;
            has_own[c] = is_undercovered(own->unique, own->n_unique, out->level, out->limit) ||
                         is_undercovered(own->duplicates, own->n_duplicates, out->level,
                                         out->duplicate_limit);
            alone.level = cautious_level(out->level, kith_max(own->n_unique, own->n_duplicates));
            if (has_own[c])
                set_limits(own, false, scores, &alone);
            limits[2 * c] = fmax(alone.limit, out->limit);
            limits[2 * c + 1] = fmax(alone.duplicate_limit, out->duplicate_limit);
            has_changed |= has_own[c];
        }
        pool.n_unique = keep_pooled(found->unique, found->n_unique, has_own, pool.unique);
        pool.n_duplicates =
            keep_pooled(found->duplicates, found->n_duplicates, has_own, pool.duplicates);
        if (!has_changed || round == MAX_ROUNDS ||
            !kith_scores_suffice(out->level, pool.n_unique + pool.n_duplicates))
            return true;
        set_limits(&pool, false, scores, out);
    }
}

bool kith_set_limits(const kith_residuals *found, const kith_residuals *of_rare,
                     double *class_limits, kith_calibration *out)
{
    size_t n_most =
        kith_max(found->n_unique + found->n_duplicates, of_rare->n_unique + of_rare->n_duplicates);
    KITH_SCOPED_BLOCK double *scores = kith_allocate(n_most, sizeof *scores);
    if (!scores)
        return false;
    set_limits(found, !class_limits, scores, out);
    out->class_limits = class_limits;
    return !class_limits || set_class_limits(found, of_rare, scores, class_limits, out);
}
