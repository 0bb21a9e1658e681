#ifndef KITH_TASKS_EXPLAIN_COLUMNS_H
#define KITH_TASKS_EXPLAIN_COLUMNS_H

#include "model/model.h"

/* Given an explanation with the neighbours of the one query, fills in its columns, and each
 * neighbour's cells. */
kith_status kith_explain_columns(const kith_queries *query, size_t max_columns,
                                 kith_explanation *explanation, kith_error *error);

#endif
