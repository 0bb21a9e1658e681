/* The steps of reading a delimited file. */
#ifndef KITH_IO_CSV_CSV_H
#define KITH_IO_CSV_CSV_H

#include "io/csv/scanner.h"
#include "io/reader.h"
#include "table/builder.h"

enum { KITH_SAMPLE_ROWS = 100 };

typedef struct {
    kith_scanner start;
    kith_span first_cell;
    size_t width; /* like the other counts, 0 if its quotes make no sense */
    size_t n_filled, n_words, n_plain_numbers;
    size_t n_numbers; /* with a decimal comma too */
} kith_row_outline;

/* Reads a row that has been found. */
kith_row_outline kith_row_measure(kith_scanner *scanner);

/* How one delimiter cuts the first rows of a text. */
typedef struct {
    size_t n_rows;
    size_t usual_width, n_usual; /* the commonest number of cells, and the rows that have it */
    size_t n_split, n_numbers;   /* rows of several cells, and the numbers in them */
} kith_shape;

/* Of the rows that the scanner is about to read. */
kith_shape kith_shape_measure(kith_scanner scanner);

/* Whether the quotes in lines of tabs are a part of their text. */
bool kith_quotes_are_plain(kith_span sample);

/* A comma if the text has one column. */
char kith_delimiter_detect(kith_span sample, const kith_table_options *options);

/* Whether the row at `top`, which has `n_columns` sound cells, names the columns, judging by the
 * rows below and by the training table `like`, which may be NULL. KITH_ERR_DATA, with a message
 * that is to follow the row's place, if the signs conflict or there are none. */
kith_status kith_header_detect(const kith_table *table, const kith_table *like, kith_scanner top,
                               size_t n_columns, bool *is_header, kith_error *error);

/* Whether the row at `top`, which has no numbers and is no wider than the table, holds units. */
kith_status kith_units_detect(const kith_table *table, kith_scanner top, bool *is_units,
                              kith_error *error);

/* Moves a scanner that stands below a header of `n_names` filled cells past any rows that describe
 * the columns. They may give the table its label. */
kith_status kith_subheader_skip(kith_table *table, size_t n_names, kith_scanner *scanner,
                                kith_error *error);

/* The text after any lines such as "# Exported today", unless there is nothing else. */
kith_span kith_preamble_skip_comments(kith_span sample);

/* Moves a scanner that stands at the top of a sample past any titles. False if memory runs out. */
bool kith_preamble_skip(const kith_table *table, kith_header header, kith_scanner *scanner);

/* Fails, suggesting the lines to skip, if the first rows of a table that was read from text hold
 * another header. `header` is what the user asked for. */
kith_status kith_preamble_check(const kith_table *table, kith_header header, kith_error *error);

/* Gives the table its delimiter, columns and names, and leaves the source at its first row. */
kith_status kith_dialect_read(kith_file_reader *reader, kith_error *error);

/* Turns blocks of whole rows into chunks. Each thread has a parser of its own. */
typedef struct {
    char delimiter;
    bool has_plain_quotes;
    size_t n_columns;
    kith_cell_stats *stats; /* of all the blocks that this parser has seen */
    size_t n_empty_rows;
    size_t n_byte_cells, n_general_cells; /* by the first and last paths, so that tests can tell */

    char *block;
    size_t n_block_bytes, block_capacity;
    kith_builder builder;

    /* After a failure. A block does not know its place in the file, so `line` counts from the
     * block's start, and the message is to follow the place. Either may be KITH_WHOLE. */
    size_t line, column;
    kith_error problem;
} kith_parser;

/* False if memory runs out; release the parser even then. */
bool kith_parser_start(kith_parser *parser, const kith_table_info *dialect);
void kith_parser_release(kith_parser *parser);

/* Copies a block, of at least one byte, so that the source can move on. */
bool kith_parser_load(kith_parser *parser, kith_span rows);

/* Parses the loaded block into a zeroed chunk. */
kith_status kith_parser_run(kith_parser *parser, kith_chunk *chunk);

/* Leaves out the last row of a file in chunks, if it is a row of totals. */
kith_status kith_footer_remove(kith_file_reader *reader, kith_error *error);

#endif
