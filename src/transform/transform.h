/* Transforms stand between encoded rows and the index. Each may change the rows, the space in which
 * they are measured, or both. A new kind is one file, and one row of the table in list.c. */
#ifndef KITH_TRANSFORM_TRANSFORM_H
#define KITH_TRANSFORM_TRANSFORM_H

#include "base/bytes.h"
#include "schema/rows.h"
#include "transform/column_stats.h"

#include <stdatomic.h>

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
} kith_fitting;

kith_status kith_fitting_measure(kith_fitting *fitting, kith_error *error);
void kith_fitting_end(kith_fitting *fitting);

/* Words a bare KITH_ERR_MEMORY or KITH_ERR_CANCELLED, and yields the status. */
kith_status kith_fitting_fail(const kith_fitting *fitting, kith_status status, kith_error *error);

/* The features that come into a transform, or out of it. */
typedef struct {
    size_t n_columns;
    kith_space space;
    size_t n_weights; /* of the space. Sparse rows may have gained columns since, which weigh 0. */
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
    /* Replaces the matrix, in memory from the arena; NULL if the rows stay as they are. A failure's
     * cause names the row. */
    kith_status (*apply)(const kith_transform *self, const kith_run *run, kith_matrix *rows,
                         kith_arena *memory, kith_error *error);
    /* NULL if they stay as they are. */
    void (*describe)(const kith_transform *self, kith_features *features);
    void (*save)(const kith_transform *self, kith_writer *writer);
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

#endif
