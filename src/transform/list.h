/* A model's transforms, as one. */
#ifndef KITH_TRANSFORM_LIST_H
#define KITH_TRANSFORM_LIST_H

#include "transform/transform.h"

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
