/* Transforms stand between encoded rows and the index. Each may change the rows, the space in which
 * they are measured, or both. A new kind is one file, and one row of the table in list.c. */
#ifndef KITH_TRANSFORM_TRANSFORM_H
#define KITH_TRANSFORM_TRANSFORM_H

#include "base/bytes.h"
#include "schema/rows.h"
#include "transform/column_stats.h"

#include <kith/tasks.h>

typedef struct kith_transform kith_transform;

/* What a transform is fitted to. Start it with the first five, and end it with kith_fitting_end. */
typedef struct {
    const kith_rows *rows;
    kith_space space; /* in which they are measured */
    const kith_parameters *parameters;
    const kith_size *size; /* for a projection */
    const kith_run *run;

    /* Of the rows: computed once, for all transforms that ask. */
    kith_columns columns;
    kith_column_stats *stats;
    kith_arena memory;
} kith_fitting;

kith_status kith_fitting_measure(kith_fitting *fitting, kith_error *error);
void kith_fitting_end(kith_fitting *fitting);

/* Words a bare KITH_ERR_MEMORY or KITH_ERR_CANCELLED, and yields the status. */
kith_status kith_fitting_fail(const kith_fitting *fitting, kith_status status, kith_error *error);

/* The vote for which a space was learned. A class's probability goes as its share of the vote, plus
 * `smoothing` times its prior, to the power of `sharpening`. If no row is within `far_distance`, it
 * then moves by the fraction `far_shrinkage` towards the prior. Zeroed, it is the share. */
typedef struct {
    double smoothing, sharpening, far_distance, far_shrinkage;
} kith_vote_tuning;

/* The features that come into a transform, or out of it. */
typedef struct {
    size_t n_columns;
    kith_space space;
    size_t n_weights; /* of the space. Sparse rows may have gained columns since, which weigh 0. */
    kith_vote_tuning vote;
} kith_features;

static inline double kith_features_weight(const kith_features *features, size_t column)
{
    return !features->space.weights       ? 1
           : column < features->n_weights ? features->space.weights[column]
                                          : 0;
}

typedef struct {
    const char *name; /* in a model file */
    /* It may leave a transform to be released, even if it fails. A cause names the column. */
    kith_status (*fit)(kith_fitting *fitting, kith_transform **out, kith_error *error);
    /* Replaces the matrix that earlier transforms have made of `source`, in memory from the arena;
     * NULL if it stays as it is. A failure's cause names the row. */
    kith_status (*apply)(const kith_transform *self, const kith_rows *source, const kith_run *run,
                         kith_matrix *rows, kith_arena *memory, kith_error *error);
    /* NULL if they stay as they are. */
    void (*describe)(const kith_transform *self, kith_features *features);
    void (*save)(const kith_transform *self, kith_writer *writer); /* NULL if it has no bytes */
    /* Fails the reader unless the bytes are sound and suit these features. NULL only then, or for
     * want of memory. */
    kith_transform *(*load)(kith_reader *reader, const kith_features *features);
} kith_transform_class;

/* The start of every transform's own struct. It never changes once fitted, so models share it. */
struct kith_transform {
    const kith_transform_class *kind;
    atomic_size_t n_users;
    kith_arena memory; /* all that it points to */
};

/* Zeroed, with one user; NULL if there is no memory. */
void *kith_transform_allocate(const kith_transform_class *kind, size_t n_bytes);
void kith_transform_release(kith_transform *transform);

/* The transform; or if its arena has failed, NULL, after releasing it. */
void *kith_transform_check(kith_transform *transform);

/* A transform that holds one or two numbers for each column. */
typedef struct {
    kith_transform base;
    size_t n_values; /* sparse rows may have gained columns since, which were all 0 */
    double *values;
} kith_per_column;

/* With room for the values; NULL if there is no memory. */
kith_per_column *kith_per_column_create(const kith_transform_class *kind, size_t n_values);

/* Measures the columns, and creates one with room for `n_each` values for each. */
kith_status kith_per_column_start(const kith_transform_class *kind, kith_fitting *fitting,
                                  size_t n_each, kith_transform **out, double **values,
                                  kith_error *error);

void kith_per_column_save(const kith_transform *base, kith_writer *writer);

/* Takes at most `n_most` finite values, none below `least`. */
kith_transform *kith_per_column_load(const kith_transform_class *kind, kith_reader *reader,
                                     size_t n_most, double least);

static inline double kith_per_column_get(const kith_transform *base, size_t i)
{
    const kith_per_column *self = (const kith_per_column *)base;
    return i < self->n_values ? self->values[i] : 0;
}

/* The kinds. Each has a file of its own. */
extern const kith_transform_class kith_impute;
extern const kith_transform_class kith_rescale;
extern const kith_transform_class kith_decorrelate;
extern const kith_transform_class kith_range;
extern const kith_transform_class kith_project;
/* These two read the encoded rows themselves, so each stands alone in its list. */
extern const kith_transform_class kith_learned;
extern const kith_transform_class kith_words_alone;

/* The values of kith_range come in these pairs. */
enum { KITH_RANGE_LOW, KITH_RANGE_HIGH, KITH_RANGE_VALUES };

/* What a scale comes to for these rows: never auto. Only one that is not none needs fitting. */
kith_status kith_scale_resolve(kith_fitting *fitting, kith_scale *scale, kith_error *error);

/* Multiplies each column's weight by the root of the share of the targets' variance that the
 * column explains. A failure has no message. */
kith_status kith_weigh_by_relevance(const kith_fitting *fitting, kith_job *job, double *weights);

/* ---- list.c: a model's transforms, as one ---- */

enum { KITH_MAX_TRANSFORMS = 8 };

/* In the order in which they apply. Zeroed, it is empty. */
typedef struct {
    size_t n_items;
    kith_transform *items[KITH_MAX_TRANSFORMS];
} kith_transforms;

/* Fits one more. */
kith_status kith_transforms_fit(kith_transforms *list, const kith_transform_class *kind,
                                kith_fitting *fitting, kith_error *error);

/* Appends those of `other`, which both lists then share. */
void kith_transforms_extend(kith_transforms *list, const kith_transforms *other);
void kith_transforms_clear(kith_transforms *list);

/* The last of that kind, or NULL. */
const kith_transform *kith_transforms_find(const kith_transforms *list,
                                           const kith_transform_class *kind);

/* Gives the matrix that the rows become. It may borrow from them, or from `memory`. */
kith_status kith_transforms_apply(const kith_transforms *list, const kith_rows *rows,
                                  const kith_run *run, kith_matrix *points, kith_arena *memory,
                                  kith_error *error);

/* What the list makes of these features. The result borrows from it. */
kith_features kith_transforms_describe(const kith_transforms *list, kith_features features);

void kith_transforms_save(const kith_transforms *list, kith_writer *writer);

/* Brings `features` up to date. Unsound bytes only fail the reader. */
kith_status kith_transforms_load(kith_reader *reader, const char *source, kith_features *features,
                                 kith_transforms *list, kith_error *error);

#endif
