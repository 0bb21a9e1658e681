/* What a table's columns hold. */
#ifndef KITH_TABLE_STATS_H
#define KITH_TABLE_STATS_H

#include "table/table.h"

typedef struct {
    uint32_t n_words, n_missing, n_empty;
    kith_type type;
    bool is_rounded;
    bool has_styles; /* some number is no plain integer */
} kith_tally;

/* Of columns that have held only bytes. NULL if memory runs out. */
kith_tally *kith_tallies_create(size_t n_columns);

/* For a style before KITH_STYLE_VERBATIM. */
static inline void kith_tally_number(kith_tally *tally, kith_number number)
{
    tally->has_styles |= number.style != 0;
    if (tally->type != KITH_FLOAT64)
        tally->type = kith_type_wider(tally->type, kith_narrowest_type(number.value));
}

void kith_tally_cell(kith_tally *tally, kith_number number);
void kith_tally_merge(kith_tally *total, const kith_tally *part);
void kith_tally_describe(const kith_tally *tally, size_t n_rows, kith_column *out);

/* Describes each column from its cells, all but for its levels. Fails on an infinite value. */
kith_status kith_survey(kith_table *table, kith_error *error);

#endif
