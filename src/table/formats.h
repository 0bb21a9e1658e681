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

/* Any of the next three, by the start of the text. */
kith_status kith_text_read(kith_reading *reading, kith_error *error);
kith_status kith_delimited_read(kith_reading *reading, kith_error *error);
kith_status kith_arff_read(kith_reading *reading, kith_error *error);
kith_status kith_libsvm_read(kith_reading *reading, kith_error *error);

kith_status kith_idx_read(kith_reading *reading, kith_error *error);
kith_status kith_npy_read(kith_reading *reading, kith_error *error);

bool kith_is_arff(const char *sample);

/* If it is expected, rows that could be something else count too. */
bool kith_is_libsvm(const char *sample, bool is_expected);

/* Shows about a block of whole rows; nothing at the end, or if the first is over the limit. */
kith_status kith_text_peek_rows(kith_reading *reading, bool has_plain_quotes, kith_span *rows,
                                bool *is_too_long, kith_error *error);

static inline void kith_reading_advance(kith_reading *reading)
{
    atomic_store(&reading->job.n_done, kith_source_position(reading->source));
}

/* kith_table_read with a chosen block size, which changes nothing in the table. */
kith_status kith_table_read_blocks(const char *path, const kith_table_options *options,
                                   size_t block_bytes, kith_table **out, kith_error *error);

#endif
