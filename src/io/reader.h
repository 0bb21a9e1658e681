/* A file is read in two steps. The first reads what stands above the rows into an empty table, and
 * names the second. That reads the rows up to the end of the source, or to its fence. */
#ifndef KITH_IO_READER_H
#define KITH_IO_READER_H

#include "io/rewrite.h"
#include "io/unpack/unpack.h"
#include "table/infer/infer.h"
#include "table/place.h"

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
    kith_packing packing;
    kith_table_options options;
    size_t block_bytes; /* to convert at a time */
    kith_job job;
    size_t n_lines; /* of text, read so far */

    /* What the first step leaves for the second. */
    kith_read_step_fn *read_rows;
    kith_array array;
    struct kith_attribute *attributes; /* of ARFF */
    size_t n_attributes;

    kith_table_text_copy *copy; /* to fill in, or NULL */

    /* For a part of a file. */
    kith_column_state *states; /* of each column of delimited text, to add to; or NULL */
    size_t n_used_columns;     /* by the parts before */
    bool wants_more;           /* later rows could change this outcome, be it a table or an error */
};

/* Large enough that threads seldom meet at the source; small enough that a block and its parsed
 * cells stay in a core's own cache. */
enum { KITH_BLOCK_BYTES = 256 << 10 };

/* Close it even after a failure. */
kith_status kith_file_reader_open(const char *path, const kith_table_options *options,
                                  size_t block_bytes, kith_file_reader *reader, kith_error *error);
void kith_file_reader_close(kith_file_reader *reader);

/* Takes the first step of an array or a workbook. For text it leaves `read_rows` NULL:
 * kith_text_start is next. */
kith_status kith_file_reader_start(kith_file_reader *reader, kith_error *error);

/* Takes the first step of the format that is given, or that the start of the text shows. */
kith_status kith_text_start(kith_file_reader *reader, kith_error *error);

/* kith_table_read with a chosen block size, which changes nothing in the table. */
kith_status kith_table_read_blocks(const char *path, const kith_table_options *options,
                                   size_t block_bytes, kith_table **out, kith_error *error);

/* Reports how much of the source has been read, and fails if the user cancels. */
kith_status kith_file_reader_advance(kith_file_reader *reader, kith_error *error);

/* If there is a copy to fill in, gives it all that is left of the source, and a line end. */
kith_status kith_file_reader_keep_text(kith_file_reader *reader, kith_error *error);

/* The first step of each format. */
kith_status kith_csv_start(kith_file_reader *reader, kith_error *error);
kith_status kith_arff_start(kith_file_reader *reader, kith_error *error);
kith_status kith_libsvm_start(kith_file_reader *reader, kith_error *error);
kith_status kith_idx_start(kith_file_reader *reader, kith_error *error);
kith_status kith_npy_start(kith_file_reader *reader, kith_error *error);
kith_status kith_xlsx_start(kith_file_reader *reader, kith_error *error);

/* Frees the attributes that kith_arff_start has left. */
void kith_arff_release(kith_file_reader *reader);

bool kith_is_arff(const char *sample);

#define KITH_ARFF_SEPARATORS " \t\r\n,{}%"

/* The end of a name or a value, with its quotes, that has been read before. */
const char *kith_arff_skip_word(const char *word);

/* LIBSVM or delimited text; KITH_TEXT_AUTO if the rows could be either. If LIBSVM is expected, that
 * settles it. */
kith_text_format kith_libsvm_detect(const char *sample, bool is_expected);

#endif
