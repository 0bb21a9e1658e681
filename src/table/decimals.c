/* A file has one decimal mark. Cells such as 0.5, 12,25 and 1,234,567 show which; 1,234 and 1.234
 * are doubtful, and follow the others. */
#include "base/memory.h"
#include "table/meaning.h"
#include "table/notation.h"
#include "table/wording.h"

enum { POINT, COMMA, N_MARKS, NANOSECONDS_PER_CELL = 50 };

static const char marks[] = ".,";

typedef struct {
    size_t n, first_row;
} count;

/* A column's numbers, by the mark with which they are numbers. */
typedef struct {
    count sure[N_MARKS];     /* only with that one */
    count doubtful[N_MARKS]; /* with either: fractions with that one, thousands with the other */
    bool has_thousands[N_MARKS]; /* which are not doubtful */
    size_t n_numbers, n_filled;
    bool has_number_words; /* numbers that the parser took for words */
} census;

typedef struct {
    const kith_table *table;
    const kith_meaning *meanings;
    census *columns;
} counting;

static void note(count *self, size_t row)
{
    if (self->n++ == 0)
        self->first_row = row;
}

static void count_text(census *self, const kith_cursor *cell)
{
    kith_span text = kith_span_of(cell->entry.text);
    const kith_notation as[] = {kith_notation_parse(text, '.'), kith_notation_parse(text, ',')};
    bool is_word = cell->entry.number.style == KITH_STYLE_WORD;
    bool is_number = as[POINT].is_number || as[COMMA].is_number;
    self->n_numbers += is_number || !is_word;
    self->has_number_words |= is_number && is_word;
    if (as[POINT].is_number && as[COMMA].is_number && as[POINT].value != as[COMMA].value) {
        note(&self->doubtful[as[COMMA].has_fraction], cell->row);
        return;
    }
    for (int mark = POINT; mark < N_MARKS; mark++) {
        self->has_thousands[mark] |= as[mark].has_thousands;
        if (as[mark].is_number && !as[!mark].is_number)
            note(&self->sure[mark], cell->row);
    }
}

static void count_plain(census *self, const kith_cursor *cell)
{
    kith_number number = cell->entry.number;
    self->n_numbers++;
    if (number.style == 3 && fabs(number.value) >= 1 && fabs(number.value) < 1000)
        note(&self->doubtful[POINT], cell->row);
    else if (number.style > 0)
        note(&self->sure[POINT], cell->row);
}

static void count_column(void *context, size_t column, size_t worker)
{
    (void)worker;
    const counting *all = context;
    const kith_column *facts = &all->table->columns[column];
    const kith_meaning *meaning = &all->meanings[column];
    if ((!facts->is_text && !meaning->has_styles) || facts->date_format ||
        (meaning->partner && meaning->partner->is_text))
        return;
    census found = {0};
    kith_cursor cell = {.table = all->table, .column = column};
    /* Without words, one sure point says all that there is to know. */
    while ((facts->is_text || found.sure[POINT].n == 0) && kith_cursor_advance(&cell)) {
        found.n_filled++;
        if (cell.entry.text)
            count_text(&found, &cell);
        else
            count_plain(&found, &cell);
    }
    if (2 * found.n_numbers >= found.n_filled)
        all->columns[column] = found;
}

/* The mark that most of a column's sure cells have, or N_MARKS. */
static int own_mark(const census *self)
{
    if (self->sure[COMMA].n > self->sure[POINT].n)
        return COMMA;
    return self->sure[POINT].n > 0 ? POINT : N_MARKS;
}

static kith_status fail_doubt(const kith_table *table, size_t column, count cells,
                              kith_error *error)
{
    return kith_fail(error, KITH_ERR_DATA,
                     "%s: %s is ambiguous, as its mark may start decimals or group thousands: give "
                     "the file's decimal mark, with --decimal . or --decimal ,",
                     kith_place(table, cells.first_row, column).text,
                     kith_quote_cell(table, cells.first_row, column).text);
}

/* A file of decimal commas is seldom split at commas, so such a file inherits no comma. */
static char inherit_mark(const kith_reading *reading)
{
    const kith_table *like = reading->options.like;
    const kith_table_info *info = &reading->table->info;
    if (!like || (like->info.decimal == ',' && like->info.delimiter != ',' &&
                  info->delimiter == ',' && info->n_columns > 1))
        return 0;
    return like->info.decimal;
}

static kith_status find_file_mark(kith_reading *reading, const census *columns, kith_error *error)
{
    kith_table *table = reading->table;
    size_t firsts[N_MARKS + 1] = {KITH_WHOLE, KITH_WHOLE};
    for (size_t column = table->info.n_columns; column-- > 0;)
        firsts[own_mark(&columns[column])] = column;
    bool has_point = firsts[POINT] != KITH_WHOLE, has_comma = firsts[COMMA] != KITH_WHOLE;
    table->info.decimal = has_point == has_comma ? inherit_mark(reading) : marks[has_comma];
    if (table->info.decimal)
        return KITH_OK;
    if (has_point) {
        size_t row = columns[firsts[COMMA]].sure[COMMA].first_row;
        size_t other_row = columns[firsts[POINT]].sure[POINT].first_row;
        return kith_fail(error, KITH_ERR_DATA,
                         "%s: %s seems to have a decimal comma, but column %s has %s: use "
                         "--decimal , if it is a number, or --decimal . if it is text",
                         kith_place(table, row, firsts[COMMA]).text,
                         kith_quote_cell(table, row, firsts[COMMA]).text,
                         kith_column_phrase(table, firsts[POINT]).text,
                         kith_quote_cell(table, other_row, firsts[POINT]).text);
    }

    /* Alone, 1.234 is a fraction, unless semicolons or the training file suggest commas. */
    const kith_table *like = reading->options.like;
    bool is_point_suspect = table->info.delimiter == ';' || (like && like->info.decimal == ',');
    for (size_t column = 0; column < table->info.n_columns; column++) {
        const count *doubtful = columns[column].doubtful;
        if (doubtful[COMMA].n > 0 || (doubtful[POINT].n > 0 && is_point_suspect))
            return fail_doubt(table, column, doubtful[doubtful[COMMA].n > 0], error);
        if (doubtful[POINT].n > 0)
            table->info.decimal = '.';
    }
    return KITH_OK;
}

static kith_status settle_column(kith_reading *reading, size_t column, const census *found,
                                 kith_meaning *meaning, kith_error *error)
{
    kith_table *table = reading->table;
    int mark = table->info.decimal == ',';
    if (mark == COMMA && own_mark(found) == POINT && !found->has_number_words)
        return KITH_OK; /* 0.5 can mean nothing else */
    if (own_mark(found) == COMMA && mark == POINT && 2 * found->sure[COMMA].n > found->n_filled)
        return KITH_OK; /* lists, such as 1,2 */

    /* Among fractions, and with no other sign of grouping, 1,234 may well be a slip for 1.234. */
    count grouped = found->doubtful[!mark];
    bool is_vouched = reading->options.decimal || found->has_thousands[mark] ||
                      (meaning->partner && meaning->partner->has_thousands);
    if (grouped.n > 0 && !is_vouched &&
        found->sure[POINT].n + found->sure[COMMA].n + found->doubtful[mark].n > 0)
        return fail_doubt(table, column, grouped, error);
    table->columns[column].has_thousands = grouped.n > 0 || found->has_thousands[mark];
    if (grouped.n > 0 || found->has_number_words)
        meaning->decimal = marks[mark];
    return KITH_OK;
}

kith_status kith_decimals_settle(kith_reading *reading, kith_meaning *meanings, kith_error *error)
{
    kith_table *table = reading->table;
    size_t n_columns = table->info.n_columns, n_text = 0;
    counting all = {table, meanings, calloc(n_columns, sizeof *all.columns)};
    if (!all.columns)
        return kith_table_fail_memory(table, error);
    for (size_t column = 0; column < n_columns; column++)
        n_text += table->columns[column].is_text;
    size_t n_threads = kith_job_threads(&reading->job, NANOSECONDS_PER_CELL *
                                                           (double)(n_text * table->info.n_rows));

    kith_status status = KITH_OK;
    table->info.decimal = reading->options.decimal;
    if (!kith_parallel_for(&reading->job, n_threads, n_columns, count_column, &all))
        status = kith_table_fail_cancelled(table, error);
    else if (!table->info.decimal)
        status = find_file_mark(reading, all.columns, error);
    for (size_t column = 0; column < n_columns && status == KITH_OK; column++)
        status = settle_column(reading, column, &all.columns[column], &meanings[column], error);
    free(all.columns);
    return status;
}
