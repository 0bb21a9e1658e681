/* A file is read in two steps. The first reads what stands above the rows into an empty table, and
 * names the second. That reads the rows up to the end of the source, or to its fence. */
#ifndef KITH_IO_READER_H
#define KITH_IO_READER_H

#include "io/source.h"
#include "table/infer/state.h"
#include "table/table.h"

typedef struct {
    char kind;         /* 'u' for unsigned, 'i' for signed or 'f' for floating-point */
    size_t item_bytes; /* 1, 2, 4 or 8 */
    bool is_big_endian;
    bool is_first_axis_fastest; /* Fortran's order */
    size_t n_axes, shape[KITH_MAX_AXES];
} kith_array;

typedef struct kith_file_reader kith_file_reader;
typedef kith_status kith_read_step_fn(kith_file_reader *reader, kith_error *error);

struct kith_file_reader {
    kith_table *table;
    kith_source *source;
    kith_table_options options;
    size_t block_bytes; /* to convert at a time */
    kith_job job;
    size_t n_lines; /* of text, read so far */

    /* What the first step leaves for the second. */
    kith_read_step_fn *read_rows;
    kith_array array;
    struct kith_attribute *attributes; /* of ARFF */
    size_t n_attributes;

    /* For a part of a file. */
    kith_column_state
        *states;           /* of each column of delimited text, for this part to add to; or NULL */
    size_t n_used_columns; /* by the parts before */
    bool wants_more;       /* later rows could change this outcome, be it a table or an error */
};

static inline void kith_file_reader_advance(kith_file_reader *reader)
{
    atomic_store(&reader->job.n_done, kith_source_position(reader->source));
}

/* The first step of each format. */
kith_status kith_csv_start(kith_file_reader *reader, kith_error *error);
kith_status kith_arff_start(kith_file_reader *reader, kith_error *error);
kith_status kith_libsvm_start(kith_file_reader *reader, kith_error *error);
kith_status kith_idx_start(kith_file_reader *reader, kith_error *error);
kith_status kith_npy_start(kith_file_reader *reader, kith_error *error);

/* Frees the attributes that kith_arff_start has left. */
void kith_arff_release(kith_file_reader *reader);

bool kith_is_arff(const char *sample);

/* If it is expected, rows that could be something else count too. */
bool kith_is_libsvm(const char *sample, bool is_expected);

#endif
