/* "Total" is also an oil company, so the name is not enough: the numbers must add up. */
#include "table/totals.h"

#include "table/survey.h"

#include <strings.h>

/* Each cell may have been rounded after the sum was taken. */
static const double relative_tolerance = 1e-3;

static bool is_total_name(const char *text)
{
    static const char *const names[] = {"total", "totals", "total:", "grand total", "sum"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcasecmp(text, names[i]) == 0)
            return true;
    return false;
}

static bool is_sum(const kith_table *table, size_t last, size_t column)
{
    double total = kith_table_number(table, last, column), sum = 0;
    size_t n_terms = 0;
    for (size_t row = 0; row < last && !isnan(total); row++) {
        double value = kith_table_number(table, row, column);
        sum += isnan(value) ? 0 : value;
        n_terms += fabs(value) > 0;
    }
    return n_terms > 1 && fabs(sum - total) <= relative_tolerance * fabs(total);
}

kith_status kith_totals_remove(kith_table *table, kith_error *error)
{
    size_t last = table->info.n_rows - 1, n_columns = table->info.n_columns, column = 0;
    char buffer[KITH_CELL_BYTES];
    while (column + 1 < n_columns && !*kith_table_text(table, last, column, buffer))
        column++;
    if (!is_total_name(kith_table_text(table, last, column, buffer)))
        return KITH_OK;
    /* Beside the sums there may be means, or percentages. */
    size_t n_numbers = 0, n_sums = 0;
    for (; column < n_columns; column++) {
        n_numbers += isnan(kith_table_number(table, last, column)) ? 0U : 1U;
        n_sums += is_sum(table, last, column);
    }
    if (n_sums == 0 || 2 * n_sums < n_numbers)
        return KITH_OK;

    table->info.total_line = kith_table_line(table, last);
    size_t chunk = table->n_chunks - 1;
    while (table->chunks[chunk]->n_rows == 0)
        chunk--;
    table->chunks[chunk]->n_rows--;
    table->info.n_rows--;
    return kith_survey(table, error);
}
