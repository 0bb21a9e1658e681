/* The reader of each format. It fills an empty table from the start of a source. */
#ifndef KITH_TABLE_FORMATS_H
#define KITH_TABLE_FORMATS_H

#include "table/source.h"
#include "table/table.h"

typedef struct {
    kith_table *table;
    kith_source *source;
    kith_table_options options;
    size_t block_bytes; /* to convert at a time */
    kith_job job;
} kith_reading;

kith_status kith_delimited_read(kith_reading *reading, kith_error *error);
kith_status kith_idx_read(kith_reading *reading, kith_error *error);
kith_status kith_npy_read(kith_reading *reading, kith_error *error);

static inline void kith_reading_advance(kith_reading *reading)
{
    atomic_store(&reading->job.n_done, kith_source_position(reading->source));
}

/* kith_table_read with a chosen block size, which changes nothing in the table. */
kith_status kith_table_read_blocks(const char *path, const kith_table_options *options,
                                   size_t block_bytes, kith_table **out, kith_error *error);

#endif
