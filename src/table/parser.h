/* Turns blocks of whole rows into chunks. Each thread has a parser of its own. */
#ifndef KITH_TABLE_PARSER_H
#define KITH_TABLE_PARSER_H

#include "table/cell.h"
#include "table/chunk.h"

/* What a column has held, in all the blocks that one parser has seen. */
typedef struct {
    uint32_t n_words, n_missing, n_empty;
    kith_type type;
    bool is_rounded;
} kith_tally;

typedef struct {
    char delimiter;
    size_t n_columns;
    kith_tally *tallies;
    size_t n_empty_rows;
    size_t n_byte_cells, n_general_cells; /* by the first and last paths, so that tests can tell */

    char *block;
    size_t n_block_bytes, block_capacity;
    kith_draft draft;
    size_t row_capacity, text_capacity;

    /* After a failure. A block does not know its place in the file, so `line` counts from the
     * block's start, and the message is to follow the place. `column` may be KITH_WHOLE. */
    size_t line, column;
    kith_error problem;
} kith_parser;

/* False if memory runs out; release the parser even then. */
bool kith_parser_start(kith_parser *parser, char delimiter, size_t n_columns);
void kith_parser_release(kith_parser *parser);

/* Copies a block, of at least one byte, so that the source can move on. */
bool kith_parser_load(kith_parser *parser, kith_span rows);

/* Parses the loaded block into a zeroed chunk. */
kith_status kith_parser_run(kith_parser *parser, kith_chunk *chunk);

#endif
