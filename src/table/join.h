#ifndef KITH_TABLE_JOIN_H
#define KITH_TABLE_JOIN_H

#include "table/part.h"

/* A new table with the rows of each part in turn, at least one in all. It keeps what serializing
 * keeps. The parts select equally many columns. The first gives the names, the format and the
 * columns' properties; if it is sparse, so is the result, and the others must hold only numbers.
 * `source` names the result in messages. */
kith_status kith_table_join(const kith_table_part *parts, size_t n_parts, const char *source,
                            kith_table **out, kith_error *error);

#endif
