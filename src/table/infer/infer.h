/* Type inference. Cells start as plain numbers and words, since one cell cannot tell what 1,234 or
 * 03/04/2020 is. Once all are in, each column is judged as a whole, and those that turn out to hold
 * numbers are rewritten. A table of plain numbers pays nothing. */
#ifndef KITH_TABLE_INFER_INFER_H
#define KITH_TABLE_INFER_INFER_H

#include "table/infer/state.h"
#include "table/stats.h"

/* Checks the options that apply to any text, and gives the table its missing values. */
kith_status kith_infer_take_options(kith_table *table, const kith_table_options *options,
                                    kith_error *error);

/* Describes the columns of a table in chunks, all but for their levels, given the stats of each.
 * A column keeps a date format that it has, and its words if it is declared. In a stream, `states`
 * has one for each column, and is updated. KITH_ERR_DATA means that something is ambiguous. */
kith_status kith_infer_types(kith_table *table, const kith_table_options *options,
                             const kith_cell_stats *stats, kith_column_state *states, kith_job *job,
                             kith_error *error);

#endif
