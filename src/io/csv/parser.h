/* Turns blocks of whole rows into chunks. Each thread has a parser of its own. */
#ifndef KITH_IO_CSV_PARSER_H
#define KITH_IO_CSV_PARSER_H

#include "io/csv/scanner.h"
#include "table/builder.h"
#include "table/stats.h"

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

#endif
