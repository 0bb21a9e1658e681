/* From training rows to a space: a weight for each column, and a value for its missing numbers. */
#ifndef KITH_PREPARE_H
#define KITH_PREPARE_H

#include <kith/search.h>

typedef enum {
    /* None for cosine, haversine and sparse rows, or where no column is a category and 75% of the
     * varying columns span at least half of the widest range, as pixels do. Otherwise standard. */
    KITH_SCALE_AUTO,
    KITH_SCALE_NONE,
    /* 1 / the population standard deviation. The values of a two-valued column are instead as far
     * apart as two categories, unless the metric is cosine. */
    KITH_SCALE_STANDARD,
    KITH_SCALE_MINMAX, /* 1 / the range */
    /* Standard, times the root of the share of the targets' variance that the column explains. */
    KITH_SCALE_RELEVANCE,
    KITH_N_SCALES,
} kith_scale;

/* The name as the command spells it; NULL for a value out of range. */
KITH_API const char *kith_scale_name(kith_scale scale);

/* What is to be predicted: one class from 0, or one finite value, for each row. */
typedef struct {
    const int32_t *classes; /* NULL in regression */
    size_t n_classes;
    const double *values; /* NULL in classification */
} kith_targets;

/* Rows to learn from, dense or sparse. NaN is a missing number; a category is never NaN. */
typedef struct {
    kith_matrix rows;
    const bool *is_category; /* one flag a column, or NULL for none */
    kith_targets targets;    /* may be zeroed where nothing needs them */
} kith_examples;

/* A space before it is fitted. Haversine takes degrees and gives kilometres. */
typedef struct {
    kith_metric metric;
    double p; /* Minkowski's power */
    kith_scale scale;
} kith_recipe;

typedef struct {
    kith_scale scale;  /* as applied, so never KITH_SCALE_AUTO */
    kith_space space;  /* for kith_index_create; borrows `weights` and the examples' is_category */
    double *weights;   /* one a column; all 1 without scaling */
    double *means;     /* one a column, of the numbers that are there; 0 if none is */
    size_t n_missing;  /* numbers among the examples */
    size_t bad_column; /* after KITH_ERR_DATA, the column at fault, or SIZE_MAX */
} kith_preparation;

/* Fits a space to training rows, bit-identically on every machine and for any number of threads.
 * Only relevance reads the targets. Under scaling a constant column weighs 0, a category 1, and
 * missing numbers count as their column's mean. Hamming only asks whether values differ, so it is
 * never scaled. Infinity, and a column that varies too little to scale, are refused.
 *
 * Release the result with kith_preparation_free. After a failure it holds no memory. */
KITH_API kith_status kith_prepare(const kith_examples *examples, const kith_recipe *recipe,
                                  const kith_run *run, kith_preparation *preparation,
                                  kith_error *error);
KITH_API void kith_preparation_free(kith_preparation *preparation);

/* Makes training rows or queries fit for an index. If they hold no NaN, `filled` is `rows` and
 * `*memory` is NULL. Otherwise its values are a float64 copy with means[column] for each NaN, which
 * the caller releases with free(*memory). Sparse rows go on borrowing their starts and columns. */
KITH_API kith_status kith_fill_in(const kith_matrix *rows, const double *means, kith_matrix *filled,
                                  void **memory, kith_error *error);

#endif
