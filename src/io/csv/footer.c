/* "Total" is also an oil company, so the name is not enough: the numbers must add up. */
#include "base/fold.h"
#include "io/csv/csv.h"

/* Each cell may have been rounded after the sum was taken. */
static const double relative_tolerance = 1e-3;

static bool is_total_name(const char *text)
{
    static const char *const names[] = {"total", "totals", "total:", "grand total", "sum"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (kith_equals_any_case(text, names[i]))
            return true;
    return false;
}

static void add_term(kith_sum *sum, double value)
{
    sum->value += isnan(value) ? 0 : value;
    sum->n_terms += fabs(value) > 0;
}

static bool is_sum(const kith_file_reader *reader, size_t last, size_t column)
{
    double total = kith_table_number(reader->table, last, column);
    kith_sum sum = reader->states ? reader->states[column].sum : (kith_sum){0};
    for (size_t row = 0; row < last && !isnan(total); row++)
        add_term(&sum, kith_table_number(reader->table, row, column));
    return sum.n_terms > 1 && fabs(sum.value - total) <= relative_tolerance * fabs(total);
}

static bool ends_in_footer(const kith_file_reader *reader)
{
    const kith_table *table = reader->table;
    size_t last = table->info.n_rows - 1, n_columns = table->info.n_columns, column = 0;
    char buffer[KITH_CELL_BYTES];
    while (column + 1 < n_columns && !*kith_table_text(table, last, column, buffer))
        column++;
    if (!is_total_name(kith_table_text(table, last, column, buffer)))
        return false;
    /* Beside the sums there may be means, or percentages. */
    size_t n_numbers = 0, n_sums = 0;
    for (; column < n_columns; column++) {
        n_numbers += isnan(kith_table_number(table, last, column)) ? 0U : 1U;
        n_sums += is_sum(reader, last, column);
    }
    return n_sums > 0 && 2 * n_sums >= n_numbers;
}

static void add_to_sums(const kith_table *table, kith_column_state *states)
{
    for (size_t i = 0; i < table->n_chunks; i++)
        for (size_t row = 0; row < table->chunks[i]->n_rows; row++)
            for (size_t column = 0; column < table->info.n_columns; column++)
                add_term(&states[column].sum, kith_chunk_number(table->chunks[i], row, column));
}

kith_status kith_footer_remove(kith_file_reader *reader, kith_error *error)
{
    kith_table *table = reader->table;
    bool has_footer = table->info.n_rows > 0 && ends_in_footer(reader);
    if (table->info.has_more) {
        reader->wants_more |= has_footer; /* to see whether that row is the last */
        add_to_sums(table, reader->states);
    }
    if (!has_footer || table->info.has_more)
        return KITH_OK;

    table->info.total_line = kith_table_line(table, table->info.n_rows - 1);
    size_t chunk = table->n_chunks - 1;
    while (table->chunks[chunk]->n_rows == 0)
        chunk--;
    table->chunks[chunk]->n_rows--;
    table->info.n_rows--;
    return kith_table_describe_columns(table, error);
}
