#include "transform/per_column.h"

kith_per_column *kith_per_column_create(const kith_transform_class *kind, size_t n_values)
{
    kith_per_column *self = kith_transform_allocate(kind, sizeof *self);
    if (!self)
        return NULL;
    self->n_values = n_values;
    self->values = kith_arena_take(&self->base.memory, n_values, sizeof *self->values);
    return kith_transform_check(&self->base);
}

void kith_per_column_save(const kith_transform *base, kith_writer *writer)
{
    const kith_per_column *self = (const kith_per_column *)base;
    kith_write_unsigned(writer, 8, self->n_values);
    for (size_t i = 0; i < self->n_values; i++)
        kith_write_double(writer, self->values[i]);
}

kith_per_column *kith_per_column_load(const kith_transform_class *kind, kith_reader *reader,
                                      size_t n_most)
{
    size_t n_values = kith_read_count(reader, sizeof(double));
    reader->failed |= n_values > n_most;
    kith_per_column *self = kith_per_column_create(kind, n_values);
    for (size_t i = 0; self && i < n_values; i++)
        self->values[i] = kith_read_finite(reader);
    return self;
}
