/* What the transforms share that hold one or two numbers for each column. */
#ifndef KITH_TRANSFORM_PER_COLUMN_H
#define KITH_TRANSFORM_PER_COLUMN_H

#include "transform/transform.h"

typedef struct {
    kith_transform base;
    size_t n_values; /* sparse rows may have gained columns since, which were all 0 */
    double *values;
} kith_per_column;

/* With room for the values; NULL if there is no memory. */
kith_per_column *kith_per_column_create(const kith_transform_class *kind, size_t n_values);

void kith_per_column_save(const kith_transform *base, kith_writer *writer);

/* Takes at most `n_most` finite values. */
kith_per_column *kith_per_column_load(const kith_transform_class *kind, kith_reader *reader,
                                      size_t n_most);

static inline double kith_per_column_get(const kith_transform *base, size_t i)
{
    const kith_per_column *self = (const kith_per_column *)base;
    return i < self->n_values ? self->values[i] : 0;
}

#endif
