/* Fewer columns or fewer rows, on matrices. kith/model_shrink.h does the same for models, and
 * docs/shrinking.md gives the methods.
 *
 * The same rows and seed give the same bits on every machine. NaN and infinity are refused. */
#ifndef KITH_SHRINK_H
#define KITH_SHRINK_H

#include <kith/learn.h>
#include <kith/prepare.h>

/* ---- Fewer columns ---- */

typedef enum {
    KITH_PROJECT_PCA,
    KITH_PROJECT_RANDOM,
    KITH_PROJECT_NONE, /* keeps every axis */
    KITH_N_PROJECTION_KINDS,
} kith_projection_kind;

/* The name as the command spells it; NULL for a value out of range. */
KITH_API const char *kith_projection_name(kith_projection_kind kind);

/* Turns rows into points, whose plain distances stand for those of a space. The space has an axis
 * for each number and one for each level of a category. */
typedef struct kith_projector kith_projector;

typedef struct {
    kith_space space; /* Euclidean or cosine, and so are the points */
    kith_projection_kind kind;
    size_t n_dims;   /* at most one for each axis; or 0, and then... */
    double variance; /* ...PCA takes the fewest that hold this share, above 0 and up to 1 */
    uint64_t seed;
    kith_run run;
} kith_projector_options;

/* Categories are codes from 0. */
KITH_API kith_status kith_projector_create(const kith_matrix *rows,
                                           const kith_projector_options *options,
                                           kith_projector **projector, kith_error *error);
KITH_API void kith_projector_free(kith_projector *projector);

typedef struct {
    size_t n_columns, n_axes, n_dims;
    double variance; /* the share that the points hold; NaN for a random projection */
} kith_projector_info;

KITH_API kith_projector_info kith_projector_describe(const kith_projector *projector);

/* Writes n_dims values for each row. A category that is new lies on none of its column's axes. */
KITH_API kith_status kith_projector_apply(const kith_projector *projector, const kith_matrix *rows,
                                          const kith_run *run, float *points, kith_error *error);

/* ---- Fewer rows ----
 *
 * Each of these takes one class for each row, from 0 and below n_classes. */

typedef struct {
    kith_space space;
    size_t k;       /* editing: the neighbours that vote; 0 for 3 */
    kith_ties ties; /* editing */
    kith_run run;
} kith_prune_options;

/* Wilson's editing: keeps the rows whose class wins the vote of their k nearest other rows. It can
 * leave a class with no row. `is_kept` has room for one flag a row. */
KITH_API kith_status kith_edit_rows(const kith_matrix *rows, const int32_t *classes,
                                    size_t n_classes, const kith_prune_options *options,
                                    bool *is_kept, kith_error *error);

/* Hart's condensing: keeps the first row, then goes through the rows in order, again and again,
 * keeping each whose nearest kept row has another class, until a pass keeps none. Of equally near
 * rows the lowest counts, as in a search of the result. */
KITH_API kith_status kith_condense_rows(const kith_matrix *rows, const int32_t *classes,
                                        size_t n_classes, const kith_prune_options *options,
                                        bool *is_kept, kith_error *error);

typedef struct {
    /* How many in all, or if that is 0, what share of the rows. Classes share them by their sizes.
     * Each class that occurs gets at least one, and no more than it has distinct rows. */
    size_t n_centres;
    double share;
    uint64_t seed;
    kith_run run;
} kith_centres_options;

typedef struct {
    size_t n_centres;
    double *values;   /* n_centres dense rows, by ascending class */
    int32_t *classes; /* one a centre */
    size_t *owners;   /* for each row, the centre whose mean it is part of */
} kith_centres;

/* Euclidean k-means within each class. Release the result with kith_centres_free. */
KITH_API kith_status kith_find_centres(const kith_matrix *rows, const int32_t *classes,
                                       size_t n_classes, const kith_centres_options *options,
                                       kith_centres *centres, kith_error *error);
KITH_API void kith_centres_free(kith_centres *centres);

#endif
