/* Describing a table's columns from their cells. */
#ifndef KITH_TABLE_STATS_H
#define KITH_TABLE_STATS_H

#include "table/table.h"

/* Of one column. */
typedef struct {
    uint32_t n_words, n_missing, n_empty;
    kith_type type;
    bool is_rounded;
    bool has_styles; /* some number is no plain integer */
} kith_cell_stats;

/* Of columns that have held only bytes. Here and below, NULL means that memory ran out. */
kith_cell_stats *kith_cell_stats_create(size_t n_columns);

static inline void kith_cell_stats_add_number(kith_cell_stats *stats, kith_number number)
{
    stats->has_styles |= number.style != 0;
    stats->type = kith_type_widen(stats->type, number.value);
}

void kith_cell_stats_add(kith_cell_stats *stats, kith_number number);
void kith_cell_stats_merge(kith_cell_stats *total, const kith_cell_stats *part);

/* Of each column of a table in chunks. */
kith_cell_stats *kith_cell_stats_gather(const kith_table *table);
void kith_cell_stats_describe(const kith_cell_stats *stats, kith_table *table);

/* All but for their levels. Fails on an infinite value, and on a missing one in a sparse table. */
kith_status kith_table_describe_columns(kith_table *table, kith_error *error);

/* Gives each text column its levels and codes. */
kith_status kith_table_find_levels(kith_table *table, kith_job *job, kith_error *error);

#endif
