/* A column's date format is the one that fits most of its cells, if that is at least half of them.
 * The rest stay words, so the column is mixed and its user is shown the first. */
#include "table/infer/inference.h"

/* A format that fits none of this many cells at the top is not tried on the rest. */
enum { SAMPLE_CELLS = 100 };

enum { GIVEN, INHERITED, FIRST_USUAL, N_FORMATS = KITH_N_DATE_FORMATS };

typedef struct {
    const char *formats[N_FORMATS]; /* NULL where there is none to try */
    kith_date_counts dates;
    kith_count fits[N_FORMATS], given_misfits; /* in this table alone */
} date_candidates;

/* Without names to pair columns by, a training file's format carries over if it has just one. */
static const char *find_common_format(const kith_table *table, const kith_table *like)
{
    if (!like || (like->info.has_header && table->info.has_header))
        return NULL;
    const char *common = NULL;
    for (size_t column = 0; column < like->info.n_columns; column++) {
        const char *format = like->columns[column].date_format;
        if (format && common && strcmp(format, common) != 0)
            return NULL;
        common = format ? format : common;
    }
    return common;
}

/* In a column of numbers, as 20200304 is one, a format must fit every cell. */
static void count_fits(const kith_table *table, size_t column, date_candidates *self)
{
    kith_date_counts *dates = &self->dates;
    kith_cursor cursor = {.table = table, .column = column};
    for (bool has_formats = true; has_formats && kith_cursor_advance(&cursor);) {
        char buffer[KITH_CELL_BYTES];
        kith_span text = kith_span_of(kith_cell_text(cursor.cell, buffer));
        dates->n_filled++;
        has_formats = false;
        for (size_t i = 0; i < N_FORMATS; i++) {
            double seconds;
            if (!self->formats[i] || dates->is_out[i])
                continue;
            if (kith_date_parse(text, self->formats[i], &seconds)) {
                dates->n_fits[i]++;
                kith_count_add(&self->fits[i], cursor.row);
            } else if (!dates->is_text ||
                       (dates->n_fits[i] == 0 && dates->n_filled >= SAMPLE_CELLS)) {
                dates->is_out[i] = true;
                dates->n_fits[i] = 0;
            } else if (i == GIVEN) {
                kith_count_add(&self->given_misfits, cursor.row);
            }
            has_formats |= !dates->is_out[i];
        }
    }
}

static bool uses_format(const kith_table *table, const char *format)
{
    for (size_t column = 0; table && column < table->info.n_columns; column++)
        if (table->columns[column].date_format &&
            strcmp(table->columns[column].date_format, format) == 0)
            return true;
    return false;
}

/* The one usual format with `n_fits`, and which `user` has unless that is NULL; else NULL. */
static const char *find_sole_format(const date_candidates *self, size_t n_fits,
                                    const kith_table *user)
{
    const char *sole = NULL;
    for (size_t i = FIRST_USUAL; i < N_FORMATS; i++)
        if (self->dates.n_fits[i] == n_fits && (!user || uses_format(user, self->formats[i]))) {
            if (sole)
                return NULL;
            sole = self->formats[i];
        }
    return sole;
}

static kith_status fail_tie(const kith_table *table, size_t column, const date_candidates *self,
                            size_t n_fits, kith_error *error)
{
    kith_list formats = {0};
    size_t row = 0;
    for (size_t i = FIRST_USUAL; i < N_FORMATS; i++)
        if (self->dates.n_fits[i] == n_fits) {
            kith_list_add(&formats, kith_quote(self->formats[i]));
            row = self->fits[i].n > 0 ? self->fits[i].first_row : row;
        }
    const kith_cause cause = {KITH_CODE_AMBIGUOUS_DATE, .setting = KITH_SETTING_DATE_FORMAT};
    return kith_fail_at(error, table, row, column, kith_suggest(cause, "%s", formats.phrase.text),
                        "the date %s is ambiguous, and no other in its column settles it",
                        kith_quote_cell(table, row, column).text);
}

/* Leaves `*format` NULL if the column holds no dates. Fails on a tie only in the last round, when
 * the other columns have their formats. */
static kith_status choose_format(const kith_type_inference *inference, size_t column,
                                 const date_candidates *self, bool is_last_round,
                                 const char **format, kith_error *error)
{
    const kith_table *table = inference->table, *like = inference->options->like;
    const size_t *n_fits = self->dates.n_fits;
    size_t most = 0;
    for (size_t i = 0; i < N_FORMATS; i++)
        most = kith_max(most, n_fits[i]);
    if (most == 0 || 2 * most < self->dates.n_filled)
        return KITH_OK;
    size_t misfit = self->given_misfits.first_row;
    if (n_fits[GIVEN] > 0 && n_fits[GIVEN] < most)
        return kith_fail_at(
            error, table, misfit, column, KITH_CAUSE(.setting = KITH_SETTING_DATE_FORMAT),
            "%s does not fit the date format %s", kith_quote_cell(table, misfit, column).text,
            kith_quote(self->formats[GIVEN]).text);

    *format = n_fits[GIVEN] == most       ? self->formats[GIVEN]
              : n_fits[INHERITED] == most ? self->formats[INHERITED]
                                          : find_sole_format(self, most, NULL);
    inference->columns[column].is_tied = !*format && !is_last_round;
    if (*format || !is_last_round)
        return KITH_OK;
    *format = find_sole_format(self, most, table);
    if (!*format && like)
        *format = find_sole_format(self, most, like);
    return *format ? KITH_OK : fail_tie(table, column, self, most, error);
}

/* Plain numbers such as 20140501 are dates if all of them are days that exist, which among
 * amounts of that size only one in 27 is. A stream cannot know that of its later parts. */
static const char *guess_compact_format(const kith_type_inference *inference, size_t column)
{
    enum { MIN_CELLS = 20, FIRST_DAY = 19000101, LAST_DAY = 20991231 };
    const kith_table *table = inference->table;
    const kith_column *about = &table->columns[column];
    if (inference->options->like || inference->states || about->is_text ||
        table->info.n_rows - about->n_missing < MIN_CELLS)
        return NULL;
    bool has_time = false; /* as 20140501093000 has. If only some do, no format fits them all. */
    for (kith_cursor cursor = {.table = table, .column = column}; kith_cursor_advance(&cursor);) {
        has_time = cursor.cell.number.value > LAST_DAY;
        const double day = cursor.cell.number.value / (has_time ? 1e6 : 1);
        if (day < FIRST_DAY || day > LAST_DAY + 1)
            return NULL;
    }
    return has_time ? "%Y%m%d%H%M%S" : "%Y%m%d";
}

/* Seasons and fiscal years, such as 2011-12 and 2012-13, of which twelve look like months. */
static bool holds_seasons(const kith_table *table, size_t column)
{
    for (kith_cursor cursor = {.table = table, .column = column}; kith_cursor_advance(&cursor);) {
        double seconds;
        const char *text = cursor.cell.number.style == KITH_STYLE_WORD ? cursor.cell.text : NULL;
        if (!text || !kith_date_parse(kith_span_of(text), "%Y-%y", &seconds) ||
            (strtol(text, NULL, 10) + 1) % 100 != strtol(strchr(text, '-') + 1, NULL, 10))
            return false;
    }
    return true;
}

static kith_status infer_column(const kith_type_inference *inference, size_t column,
                                const char *common_format, bool is_last_round, kith_error *error)
{
    kith_table *table = inference->table;
    kith_column_state *state = inference->states ? &inference->states[column] : NULL;
    const kith_inferred_column *about = &inference->columns[column];
    const char *inherited = about->partner ? about->partner->date_format : common_format;
    inherited = inherited ? inherited : guess_compact_format(inference, column);
    date_candidates self = {.formats = {inference->options->date_format, inherited}};
    if (state)
        self.dates = state->dates;
    self.dates.is_text |= table->columns[column].is_text;
    memcpy((void *)(self.formats + FIRST_USUAL), kith_date_formats, sizeof kith_date_formats);
    if (!self.formats[GIVEN] && !self.formats[INHERITED] &&
        (!self.dates.is_text || (!state && holds_seasons(table, column))))
        return KITH_OK;
    count_fits(table, column, &self);

    const char *format = NULL;
    kith_status status = choose_format(inference, column, &self, is_last_round, &format, error);
    if (about->is_tied || (status && !about->is_unused))
        return status;
    if (state) {
        if (!about->is_unused && state->date_format && format &&
            strcmp(format, state->date_format) != 0)
            return kith_fail_at(
                error, table, 0, column,
                KITH_CAUSE(KITH_CODE_DATES_MISREAD, .setting = KITH_SETTING_DATE_FORMAT),
                "from here on, the file's dates do not agree with how those above were read");
        state->dates = self.dates;
        state->date_format = format ? format : state->date_format;
    }
    table->columns[column].date_format = kith_arena_text(&table->memory, format);
    return table->memory.failed ? kith_table_fail_memory(table, error) : KITH_OK;
}

kith_status kith_infer_dates(const kith_type_inference *inference, kith_error *error)
{
    const kith_table *table = inference->table;
    const char *common = find_common_format(table, inference->options->like);
    for (size_t i = 0; i < table->info.n_columns; i++)
        if (!inference->columns[i].keeps_words && !table->columns[i].date_format)
            KITH_TRY(infer_column(inference, i, common, false, error));
    for (size_t i = 0; i < table->info.n_columns; i++)
        if (inference->columns[i].is_tied)
            KITH_TRY(infer_column(inference, i, common, true, error));
    return KITH_OK;
}
