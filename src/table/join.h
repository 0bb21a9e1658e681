/* Tables made from parts of others, and tables as bytes for the model file. The layout is in
 * docs/model-file.md.
 *
 * Both keep each cell's number and spelling, the columns' names and date formats, and all that
 * kith_table_options.like needs. They keep no line numbers, so messages name rows, and no record of
 * what the reader left out. Levels are numbered afresh, in order of first appearance. A column that
 * is text in any part is all words in the result, and so not mixed; if no cell of it is filled, it
 * is a column of missing numbers. */
#ifndef KITH_TABLE_JOIN_H
#define KITH_TABLE_JOIN_H

#include <kith/table.h>

/* Among a part's columns, one that its table lacks: its cells are missing, or 0 if it is sparse. */
#define KITH_ABSENT SIZE_MAX

typedef struct {
    const kith_table *table;
    kith_selection selection; /* zeroed for the whole table */
} kith_table_part;

/* A new table with the rows of each part in turn, at least one in all. The parts select equally
 * many columns. The first gives the names and the format; if it is sparse, so is the result, and
 * the others must hold only numbers. `source` names the result in messages. */
kith_status kith_table_join(const kith_table_part *parts, size_t n_parts, const char *source,
                            kith_table **out, kith_error *error);

/* The bytes that kith_table_load turns into that same table. The caller frees `*bytes`. */
kith_status kith_table_store(const kith_table_part *parts, size_t n_parts, void **bytes,
                             size_t *n_bytes, kith_error *error);

/* Takes exactly what kith_table_store gave, at any alignment, and keeps no pointer into it. Any
 * other bytes give KITH_ERR_DATA or some valid table. */
kith_status kith_table_load(const void *bytes, size_t n_bytes, const char *source, kith_table **out,
                            kith_error *error);

#endif
