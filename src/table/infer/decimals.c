/* A file has one decimal mark. Cells such as 0.5, 12,25 and 1,234,567 show which; 1,234 and 1.234
 * are doubtful, and follow the others. */
#include "base/memory.h"
#include "table/infer/infer.h"
#include "table/infer/number_format.h"
#include "table/infer/state.h"
#include "table/place.h"

enum { POINT = KITH_POINT, COMMA = KITH_COMMA, N_MARKS = KITH_N_MARKS, NANOSECONDS_PER_CELL = 50 };

static const char marks[] = ".,";

typedef struct {
    const kith_table *table;
    const kith_meaning *meanings;
    kith_past *past;
    kith_census *columns;
} counting;

static void count_text(kith_census *self, const kith_cursor *cell)
{
    kith_span text = kith_span_of(cell->entry.text);
    const kith_notation as[] = {kith_notation_parse(text, '.'), kith_notation_parse(text, ',')};
    bool is_word = cell->entry.number.style == KITH_STYLE_WORD;
    bool is_number = as[POINT].is_number || as[COMMA].is_number;
    self->n_numbers += is_number || !is_word;
    self->has_number_words |= is_number && is_word;
    if (as[POINT].is_number && as[COMMA].is_number && as[POINT].value != as[COMMA].value) {
        kith_count_add(&self->doubtful[as[COMMA].has_fraction], cell->row);
        return;
    }
    for (int mark = POINT; mark < N_MARKS; mark++) {
        self->has_thousands[mark] |= as[mark].has_thousands;
        if (as[mark].is_number && !as[!mark].is_number)
            kith_count_add(&self->sure[mark], cell->row);
    }
}

static void count_plain(kith_census *self, const kith_cursor *cell)
{
    kith_number number = cell->entry.number;
    self->n_numbers++;
    if (number.style == 3 && fabs(number.value) >= 1 && fabs(number.value) < 1000)
        kith_count_add(&self->doubtful[POINT], cell->row);
    else if (number.style > 0)
        kith_count_add(&self->sure[POINT], cell->row);
}

static void count_column(void *context, size_t column, size_t worker)
{
    (void)worker;
    const counting *all = context;
    const kith_column *facts = &all->table->columns[column];
    const kith_meaning *meaning = &all->meanings[column];
    if (facts->date_format || (meaning->partner && meaning->partner->is_text))
        return;
    kith_census found = all->past ? all->past[column].census : (kith_census){0};
    for (int mark = POINT; mark < N_MARKS; mark++)
        found.sure[mark].is_in_part = found.doubtful[mark].is_in_part = false;
    bool is_integral = !facts->is_text && !meaning->has_styles;
    size_t n_integers = is_integral ? all->table->info.n_rows - facts->n_missing : 0;
    found.n_numbers += n_integers;
    found.n_filled += n_integers;

    /* Without words, here or to come, one sure point says all that there is to know. */
    kith_cursor cell = {.table = all->table, .column = column};
    while (!is_integral && (facts->is_text || all->past || found.sure[POINT].n == 0) &&
           kith_cursor_advance(&cell)) {
        found.n_filled++;
        if (cell.entry.text)
            count_text(&found, &cell);
        else
            count_plain(&found, &cell);
    }
    if (all->past)
        all->past[column].census = found;
    if (2 * found.n_numbers >= found.n_filled)
        all->columns[column] = found;
}

/* The mark that most of a column's sure cells have, or N_MARKS. */
static int own_mark(const kith_census *self)
{
    if (self->sure[COMMA].n > self->sure[POINT].n)
        return COMMA;
    return self->sure[POINT].n > 0 ? POINT : N_MARKS;
}

static kith_status fail_late(const kith_table *table, size_t column, kith_error *error)
{
    return kith_meaning_fail_late(table, column, "numbers",
                                  "its decimal mark, with --decimal . or --decimal ,", error);
}

static kith_status fail_doubt(const kith_table *table, size_t column, kith_count cells,
                              kith_error *error)
{
    if (!cells.is_in_part)
        return fail_late(table, column, error);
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

static kith_status find_file_mark(kith_reading *reading, const kith_census *columns,
                                  kith_error *error)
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
        if (!columns[firsts[COMMA]].sure[COMMA].is_in_part ||
            !columns[firsts[POINT]].sure[POINT].is_in_part)
            return fail_late(table, firsts[COMMA], error);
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
        const kith_count *doubtful = columns[column].doubtful;
        if (doubtful[COMMA].n > 0 || (doubtful[POINT].n > 0 && is_point_suspect))
            return fail_doubt(table, column, doubtful[doubtful[COMMA].n > 0], error);
        if (doubtful[POINT].n > 0)
            table->info.decimal = '.';
    }
    return KITH_OK;
}

static kith_status settle_column(kith_reading *reading, size_t column, const kith_census *found,
                                 kith_meaning *meaning, kith_error *error)
{
    kith_table *table = reading->table;
    int mark = table->info.decimal == ',';
    if (mark == COMMA && own_mark(found) == POINT && !found->has_number_words)
        return KITH_OK; /* 0.5 can mean nothing else */
    if (own_mark(found) == COMMA && mark == POINT && 2 * found->sure[COMMA].n > found->n_filled)
        return KITH_OK; /* lists, such as 1,2 */

    /* Among fractions, and with no other sign of grouping, 1,234 may well be a slip for 1.234. */
    kith_count grouped = found->doubtful[!mark];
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

/* If `spares_unused`, those columns are taken to have shown nothing, and stay as they are. */
static kith_status settle_all(kith_reading *reading, kith_census *columns, kith_meaning *meanings,
                              bool spares_unused, kith_error *error)
{
    kith_table *table = reading->table;
    for (size_t column = 0; column < table->info.n_columns; column++) {
        meanings[column].decimal = 0;
        table->columns[column].has_thousands = false;
        if (spares_unused && meanings[column].is_unused)
            columns[column] = (kith_census){0};
    }
    table->info.decimal = reading->options.decimal;
    kith_status status = table->info.decimal ? KITH_OK : find_file_mark(reading, columns, error);
    for (size_t column = 0; column < table->info.n_columns && status == KITH_OK; column++)
        status = settle_column(reading, column, &columns[column], &meanings[column], error);
    return status;
}

static kith_status check_past(const kith_reading *reading, const kith_meaning *meanings,
                              kith_error *error)
{
    for (size_t column = 0; column < reading->table->info.n_columns; column++) {
        kith_past *past = &reading->past[column];
        const kith_census *seen = &past->census;
        bool has_comma = meanings[column].decimal == ',';
        if (past->hangs_on_mark && past->is_read_with_comma != has_comma &&
            !meanings[column].is_unused)
            return fail_late(reading->table, column, error);
        past->is_read_with_comma = has_comma;
        past->hangs_on_mark =
            seen->doubtful[POINT].n + seen->doubtful[COMMA].n + seen->sure[COMMA].n > 0;
    }
    return KITH_OK;
}

kith_status kith_decimals_settle(kith_reading *reading, kith_meaning *meanings, kith_error *error)
{
    kith_table *table = reading->table;
    size_t n_columns = table->info.n_columns, n_text = 0;
    counting all = {table, meanings, reading->past, calloc(n_columns, sizeof *all.columns)};
    if (!all.columns)
        return kith_table_fail_memory(table, error);
    for (size_t column = 0; column < n_columns; column++)
        n_text += table->columns[column].is_text || (reading->past && meanings[column].has_styles);
    size_t n_threads = kith_job_threads(&reading->job, NANOSECONDS_PER_CELL *
                                                           (double)(n_text * table->info.n_rows));

    kith_status status = kith_parallel_for(&reading->job, n_threads, n_columns, count_column, &all)
                             ? settle_all(reading, all.columns, meanings, false, error)
                             : kith_table_fail_cancelled(table, error);
    if (status == KITH_ERR_DATA)
        status = settle_all(reading, all.columns, meanings, true, error);
    if (status == KITH_OK && reading->past)
        status = check_past(reading, meanings, error);
    free(all.columns);
    return status;
}
