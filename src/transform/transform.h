/* Transforms stand between encoded rows and the index. Each may change the rows, the space in which
 * they are measured, or both. A new kind is one file, and one row of the table in transform.c. */
#ifndef KITH_TRANSFORM_TRANSFORM_H
#define KITH_TRANSFORM_TRANSFORM_H

#include "base/bytes.h"
#include "schema/schema.h"
#include "transform/column_stats.h"

typedef struct kith_transform kith_transform;

/* What a transform is fitted to. Start it with the first five, and end it with kith_fitting_end. */
typedef struct {
    const kith_rows *rows;
    kith_space space; /* as the transforms so far leave it */
    const kith_parameters *parameters;
    const kith_size *size; /* for a projection */
    const kith_run *run;

    /* Of the rows: computed once, for all transforms that ask. */
    kith_columns columns;
    kith_column_stats *stats;
} kith_fitting;

kith_status kith_fitting_measure(kith_fitting *fitting, kith_error *error);
void kith_fitting_end(kith_fitting *fitting);

/* The features that come into a transform, or out of it. */
typedef struct {
    size_t n_columns;
    kith_space space;
} kith_features;

typedef struct {
    const char *name; /* in a model file */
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

enum { KITH_MAX_TRANSFORMS = 8 };

/* In the order in which they apply. Zeroed, it is empty. */
typedef struct {
    size_t n_items;
    kith_transform *items[KITH_MAX_TRANSFORMS];
} kith_transforms;

/* Fits one more, and brings the fitting's space up to date. */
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
