/* A file has one decimal mark. Cells such as 0.5, 12,25 and 1,234,567 show which; 1,234 and 1.234
 * are doubtful, and follow the others. */
#include "table/infer/inference.h"

enum { POINT = KITH_POINT, COMMA = KITH_COMMA, N_MARKS = KITH_N_MARKS, NANOSECONDS_PER_CELL = 50 };

static const char marks[] = ".,";

static void count_text(kith_mark_counts *self, const kith_cursor *cursor)
{
    kith_span text = kith_span_of(cursor->cell.text);
    const char *unit = cursor->table->columns[cursor->column].unit;
    const kith_formatted_number as[] = {kith_quantity_parse(text, '.', unit),
                                        kith_quantity_parse(text, ',', unit)};
    bool is_word = cursor->cell.number.style == KITH_STYLE_WORD;
    bool is_number = as[POINT].is_number || as[COMMA].is_number;
    self->n_numbers += is_number || !is_word;
    self->has_number_words |= is_number && is_word;
    if (as[POINT].is_number && as[COMMA].is_number && as[POINT].value != as[COMMA].value) {
        kith_count_add(&self->doubtful[as[COMMA].has_fraction], cursor->row);
        return;
    }
    for (int mark = POINT; mark < N_MARKS; mark++) {
        self->has_thousands[mark] |= as[mark].has_thousands;
        if (as[mark].is_number && !as[!mark].is_number)
            kith_count_add(&self->sure[mark], cursor->row);
    }
}

static void count_plain(kith_mark_counts *self, const kith_cursor *cursor)
{
    kith_number number = cursor->cell.number;
    self->n_numbers++;
    if (number.style == 3 && fabs(number.value) >= 1 && fabs(number.value) < 1000)
        kith_count_add(&self->doubtful[POINT], cursor->row);
    else if (number.style > 0)
        kith_count_add(&self->sure[POINT], cursor->row);
}

static void count_column(void *context, size_t column, size_t worker)
{
    (void)worker;
    const kith_type_inference *inference = context;
    const kith_table *table = inference->table;
    const kith_column *about = &table->columns[column];
    kith_inferred_column *inferred = &inference->columns[column];
    kith_column_state *states = inference->states;
    if (about->date_format || inferred->keeps_words)
        return;
    kith_mark_counts found = states ? states[column].marks : (kith_mark_counts){0};
    for (int mark = POINT; mark < N_MARKS; mark++)
        found.sure[mark].is_in_part = found.doubtful[mark].is_in_part = false;
    bool is_integral = !about->is_text && !inferred->has_styles;
    size_t n_integers = is_integral ? table->info.n_rows - about->n_missing : 0;
    found.n_numbers += n_integers;
    found.n_filled += n_integers;

    /* Without words, here or to come, one sure point says all that there is to know. */
    kith_cursor cursor = {.table = table, .column = column};
    while (!is_integral && (about->is_text || states || found.sure[POINT].n == 0) &&
           kith_cursor_advance(&cursor)) {
        found.n_filled++;
        if (cursor.cell.text)
            count_text(&found, &cursor);
        else
            count_plain(&found, &cursor);
    }
    if (states)
        states[column].marks = found;
    if (2 * found.n_numbers >= found.n_filled || about->unit)
        inferred->marks = found;
}

/* The mark that most of a column's sure cells have, or N_MARKS. */
static int own_mark(const kith_mark_counts *self)
{
    if (self->sure[COMMA].n > self->sure[POINT].n)
        return COMMA;
    return self->sure[POINT].n > 0 ? POINT : N_MARKS;
}

static kith_cause blame_mark(kith_code code)
{
    return KITH_CAUSE(code, .setting = KITH_SETTING_DECIMAL);
}

static kith_status fail_late(const kith_table *table, size_t column, kith_error *error)
{
    return kith_fail_at(
        error, table, 0, column, blame_mark(KITH_CODE_NUMBERS_MISREAD),
        "from here on, the file's numbers do not agree with how those above were read");
}

static kith_status fail_ambiguous(const kith_table *table, size_t column, kith_count cells,
                                  kith_error *error)
{
    if (!cells.is_in_part)
        return fail_late(table, column, error);
    return kith_fail_at(error, table, cells.first_row, column,
                        blame_mark(KITH_CODE_AMBIGUOUS_NUMBER),
                        "%s is ambiguous, as its mark may start decimals or group thousands",
                        kith_quote_cell(table, cells.first_row, column).text);
}

/* A file of decimal commas is seldom split at commas, so such a file inherits no comma. */
static char inherit_mark(const kith_type_inference *inference)
{
    const kith_table *like = inference->options->like;
    const kith_table_info *info = &inference->table->info;
    if (!like || (like->info.decimal == ',' && like->info.delimiter != ',' &&
                  info->delimiter == ',' && info->n_columns > 1))
        return 0;
    return like->info.decimal;
}

static kith_status find_file_mark(const kith_type_inference *inference, kith_error *error)
{
    kith_table *table = inference->table;
    const kith_inferred_column *columns = inference->columns;
    size_t firsts[N_MARKS + 1] = {KITH_WHOLE, KITH_WHOLE};
    for (size_t column = table->info.n_columns; column-- > 0;)
        firsts[own_mark(&columns[column].marks)] = column;
    bool has_point = firsts[POINT] != KITH_WHOLE, has_comma = firsts[COMMA] != KITH_WHOLE;
    table->info.decimal = has_point == has_comma ? inherit_mark(inference) : marks[has_comma];
    if (table->info.decimal)
        return KITH_OK;
    if (has_point) {
        kith_count commas = columns[firsts[COMMA]].marks.sure[COMMA];
        kith_count points = columns[firsts[POINT]].marks.sure[POINT];
        if (!commas.is_in_part || !points.is_in_part)
            return fail_late(table, firsts[COMMA], error);
        return kith_fail_at(error, table, commas.first_row, firsts[COMMA],
                            blame_mark(KITH_CODE_MARKS_DIFFER_IN_TABLE),
                            "%s seems to have a decimal comma, but column %s has %s",
                            kith_quote_cell(table, commas.first_row, firsts[COMMA]).text,
                            kith_column_phrase(table, firsts[POINT]).text,
                            kith_quote_cell(table, points.first_row, firsts[POINT]).text);
    }

    /* Alone, 1.234 is a fraction, unless semicolons, the training file or a currency suggest
     * commas. */
    const kith_table *like = inference->options->like;
    bool is_point_suspect = table->info.delimiter == ';' || (like && like->info.decimal == ',');
    for (size_t column = 0; column < table->info.n_columns; column++) {
        const kith_count *doubtful = columns[column].marks.doubtful;
        const char *unit = table->columns[column].unit;
        bool is_money =
            unit && kith_is_currency(kith_span_of(unit)) && !kith_currency_has_point(unit);
        if (doubtful[COMMA].n > 0 || (doubtful[POINT].n > 0 && (is_point_suspect || is_money)))
            return fail_ambiguous(table, column, doubtful[doubtful[COMMA].n > 0], error);
        if (doubtful[POINT].n > 0)
            table->info.decimal = '.';
    }
    return KITH_OK;
}

static kith_status infer_column(const kith_type_inference *inference, size_t column,
                                kith_error *error)
{
    kith_table *table = inference->table;
    kith_inferred_column *inferred = &inference->columns[column];
    const kith_mark_counts *found = &inferred->marks;
    int mark = table->info.decimal == ',';
    if (mark == COMMA && own_mark(found) == POINT && !found->has_number_words)
        return KITH_OK; /* 0.5 can mean nothing else */
    if (own_mark(found) == COMMA && mark == POINT && 2 * found->sure[COMMA].n > found->n_filled)
        return KITH_OK; /* lists, such as 1,2 */

    /* Among fractions, and with no other sign of grouping, 1,234 may well be a slip for 1.234. */
    kith_count grouped = found->doubtful[!mark];
    bool is_confirmed = inference->options->decimal || found->has_thousands[mark] ||
                        (inferred->partner && inferred->partner->has_thousands);
    if (grouped.n > 0 && !is_confirmed &&
        found->sure[POINT].n + found->sure[COMMA].n + found->doubtful[mark].n > 0)
        return fail_ambiguous(table, column, grouped, error);
    table->columns[column].has_thousands = grouped.n > 0 || found->has_thousands[mark];
    if (grouped.n > 0 || found->has_number_words)
        inferred->decimal = marks[mark];
    return KITH_OK;
}

/* If `spares_unused`, those columns are taken to have shown nothing, and stay as they are. */
static kith_status infer_columns(const kith_type_inference *inference, bool spares_unused,
                                 kith_error *error)
{
    kith_table *table = inference->table;
    for (size_t column = 0; column < table->info.n_columns; column++) {
        inference->columns[column].decimal = 0;
        table->columns[column].has_thousands = false;
        if (spares_unused && inference->columns[column].is_unused)
            inference->columns[column].marks = (kith_mark_counts){0};
    }
    table->info.decimal = inference->options->decimal;
    if (!table->info.decimal)
        KITH_TRY(find_file_mark(inference, error));
    for (size_t column = 0; column < table->info.n_columns; column++)
        KITH_TRY(infer_column(inference, column, error));
    return KITH_OK;
}

static kith_status check_earlier_parts(const kith_type_inference *inference, kith_error *error)
{
    for (size_t column = 0; column < inference->table->info.n_columns; column++) {
        kith_column_state *state = &inference->states[column];
        const kith_mark_counts *seen = &state->marks;
        bool has_comma = inference->columns[column].decimal == ',';
        if (state->depends_on_mark && state->is_read_with_comma != has_comma &&
            !inference->columns[column].is_unused)
            return fail_late(inference->table, column, error);
        state->is_read_with_comma = has_comma;
        state->depends_on_mark =
            seen->doubtful[POINT].n + seen->doubtful[COMMA].n + seen->sure[COMMA].n > 0;
    }
    return KITH_OK;
}

kith_status kith_infer_decimals(const kith_type_inference *inference, kith_error *error)
{
    kith_table *table = inference->table;
    size_t n_columns = table->info.n_columns, n_text = 0;
    for (size_t column = 0; column < n_columns; column++)
        n_text += table->columns[column].is_text ||
                  (inference->states && inference->columns[column].has_styles);
    size_t n_threads = kith_job_threads(inference->job, NANOSECONDS_PER_CELL *
                                                            (double)(n_text * table->info.n_rows));

    if (!kith_parallel_for(inference->job, n_threads, n_columns, count_column, (void *)inference))
        return kith_table_explain(table, KITH_ERR_CANCELLED, error);
    if (infer_columns(inference, false, NULL) != KITH_OK)
        KITH_TRY(infer_columns(inference, true, error));
    return inference->states ? check_earlier_parts(inference, error) : KITH_OK;
}
