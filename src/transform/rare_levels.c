#include "transform/rare_levels.h"

#include "base/matrix.h"
#include "base/memory.h"
#include "base/scope.h"

/* A level that more rows share says little about any one of them. */
enum { MOST_HOLDERS = 8, HOLDER_BYTES = 16 };

kith_rare_level_list *kith_rare_levels_create(size_t room)
{
    kith_rare_level_list *self = kith_transform_allocate(&kith_rare_levels, sizeof *self);
    if (!self)
        return NULL;
    self->holders = kith_arena_take(&self->base.memory, room, sizeof *self->holders);
    return kith_transform_check(&self->base);
}

/* Counts them, and writes them unless `holders` is NULL. `counts` has room for every level. */
static size_t find_holders(const kith_rows *rows, size_t *counts, size_t n_counts,
                           kith_level_holder *holders)
{
    size_t n = 0;
    for (uint32_t feature = 0; feature < rows->matrix.n_columns; feature++) {
        if (!rows->is_category[feature])
            continue;
        memset(counts, 0, n_counts * sizeof *counts);
        for (size_t row = 0; row < rows->matrix.n_rows; row++)
            counts[(size_t)kith_matrix_value(&rows->matrix, row, feature)]++;
        for (size_t row = 0; row < rows->matrix.n_rows; row++) {
            const uint32_t level = (uint32_t)kith_matrix_value(&rows->matrix, row, feature);
            if (counts[level] <= MOST_HOLDERS && holders)
                holders[n] = (kith_level_holder){feature, level, kith_rows_number(rows, row)};
            n += counts[level] <= MOST_HOLDERS;
        }
    }
    return n;
}

/* Some of the rows' columns must be categories. */
static kith_status fit(kith_fitting *fitting, kith_transform **out, kith_error *error)
{
    const kith_rows *rows = fitting->rows;
    KITH_TRY(kith_fitting_measure(fitting, error));
    size_t n_counts = 0;
    for (size_t c = 0; c < rows->matrix.n_columns; c++)
        if (rows->is_category[c])
            n_counts = kith_max(n_counts, (size_t)fitting->stats[c].high + 1);
    KITH_SCOPED_BLOCK size_t *counts = kith_allocate(n_counts, sizeof *counts);
    kith_rare_level_list *self =
        counts ? kith_rare_levels_create(find_holders(rows, counts, n_counts, NULL)) : NULL;
    if (!self)
        return kith_fitting_fail(fitting, KITH_ERR_MEMORY, error);
    self->n_holders = find_holders(rows, counts, n_counts, self->holders);
    *out = &self->base;
    return KITH_OK;
}

static void save(const kith_transform *base, kith_writer *writer)
{
    const kith_rare_level_list *self = (const kith_rare_level_list *)base;
    kith_write_unsigned(writer, 8, self->n_holders);
    for (size_t i = 0; i < self->n_holders; i++) {
        kith_write_unsigned(writer, 4, self->holders[i].feature);
        kith_write_unsigned(writer, 4, self->holders[i].level);
        kith_write_unsigned(writer, 8, self->holders[i].number);
    }
}

/* A holder of a level that the schema lacks is harmless, and is dropped at the next change. */
static kith_transform *load(kith_reader *reader, const kith_features *features)
{
    (void)features;
    const size_t n = kith_read_count(reader, HOLDER_BYTES);
    kith_rare_level_list *self = kith_rare_levels_create(n);
    for (; self && self->n_holders < n; self->n_holders++) {
        kith_level_holder *holder = &self->holders[self->n_holders];
        holder->feature = (uint32_t)kith_read_unsigned(reader, 4);
        holder->level = (uint32_t)kith_read_unsigned(reader, 4);
        holder->number = kith_read_unsigned(reader, 8);
    }
    return (kith_transform *)self;
}

const kith_transform_class kith_rare_levels = {"rare levels", fit, .save = save, .load = load};
