/* The reader of each format, in two steps. The first reads what stands above the rows into an empty
 * table, and names the second. That reads the rows up to the end of the source, or to its fence. */
#ifndef KITH_IO_READER_H
#define KITH_IO_READER_H

#include "io/source.h"
#include "table/table.h"

/* Large enough that threads seldom meet at the source; small enough that a block and its parsed
 * cells stay in a core's own cache. */
enum { KITH_BLOCK_BYTES = 256 << 10 };

typedef struct {
    char kind;         /* 'u' for unsigned, 'i' for signed or 'f' for floating-point */
    size_t item_bytes; /* 1, 2, 4 or 8 */
    bool is_big_endian;
    bool is_first_axis_fastest; /* Fortran's order */
    size_t n_axes, shape[KITH_MAX_AXES];
} kith_array;

typedef struct kith_reading kith_reading;
typedef kith_status kith_reading_fn(kith_reading *reading, kith_error *error);

struct kith_reading {
    kith_table *table;
    kith_source *source;
    kith_table_options options;
    size_t block_bytes; /* to convert at a time */
    kith_job job;
    size_t n_lines; /* of text, read so far */

    /* What the first step leaves for the second. */
    kith_reading_fn *read_rows;
    kith_array array;
    struct kith_attribute *attributes; /* of ARFF */
    size_t n_attributes;

    /* For a part of a file. */
    struct kith_past *past; /* of each column of delimited text, which this part adds to; or NULL */
    size_t n_used_columns;  /* by the parts before */
    bool wants_more;        /* later rows could change this outcome, be it a table or an error */
};

/* Close it even after a failure. */
kith_status kith_reading_open(const char *path, const kith_table_options *options,
                              size_t block_bytes, kith_reading *reading, kith_error *error);
void kith_reading_close(kith_reading *reading);

/* Takes an array's first step. For text it leaves `read_rows` NULL: kith_text_start is next. */
kith_status kith_reading_start(kith_reading *reading, kith_error *error);

/* Gives the table its missing values, and the source its encoding. */
kith_status kith_text_open(kith_reading *reading, kith_error *error);

/* Any of the next three, by the start of the text. */
kith_status kith_text_start(kith_reading *reading, kith_error *error);
kith_status kith_delimited_start(kith_reading *reading, kith_error *error);
kith_status kith_arff_start(kith_reading *reading, kith_error *error);
kith_status kith_libsvm_start(kith_reading *reading, kith_error *error);

kith_status kith_idx_start(kith_reading *reading, kith_error *error);
kith_status kith_npy_start(kith_reading *reading, kith_error *error);

/* Frees the attributes that kith_arff_start has left. */
void kith_arff_forget(kith_reading *reading);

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
