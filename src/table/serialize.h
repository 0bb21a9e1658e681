/* Tables as bytes, for the model file. docs/model-file.md gives the encoding.
 *
 * The bytes keep each cell's number and spelling, the columns' names and properties, and all that
 * kith_table_options.like needs. They keep no line numbers, so messages name rows, and no record of
 * what the reader left out. Levels are numbered afresh, in order of first appearance. A column that
 * is text in any part is all words in the result, and so not mixed; if no cell of it is filled, it
 * is a column of missing numbers. */
#ifndef KITH_TABLE_SERIALIZE_H
#define KITH_TABLE_SERIALIZE_H

#include "table/part.h"

/* Adds the one table that kith_table_join would make of the parts. A whole head will do too. */
kith_status kith_parts_serialize(const kith_table_part *given, size_t n_parts, kith_writer *writer,
                                 kith_error *error);

static inline kith_status kith_table_serialize(const kith_table_part *part, kith_writer *writer,
                                               kith_error *error)
{
    return kith_parts_serialize(part, 1, writer, error);
}

/* Takes one table from the reader, at any alignment, and keeps no pointer into it. Any other bytes
 * give KITH_ERR_DATA or some valid table, which may be a head. */
kith_status kith_table_deserialize(kith_reader *reader, const char *source, kith_table **out,
                                   kith_error *error);

/* A new table with the rows of each part in turn, at least one in all. It keeps what serializing
 * keeps. The parts select equally many columns. The first gives the names, the format and the
 * columns' properties; if it is sparse, so is the result, and the others must hold only numbers.
 * `source` names the result in messages. */
kith_status kith_table_join(const kith_table_part *parts, size_t n_parts, const char *source,
                            kith_table **out, kith_error *error);

#endif
