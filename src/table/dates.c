/* A column's date format is the one that fits most of its cells, if that is at least half of them.
 * The rest stay words, so the column is mixed and its user is shown the first. */
#include "base/memory.h"
#include "table/date.h"
#include "table/meaning.h"
#include "table/wording.h"

/* A format that fits none of this many cells at the top is not tried on the rest. */
enum { TRIAL_CELLS = 100 };

enum { GIVEN, INHERITED, FIRST_USUAL, N_FORMATS = FIRST_USUAL + KITH_USUAL_DATE_FORMATS };

typedef struct {
    const char *formats[N_FORMATS]; /* NULL where there is none to try */
    size_t n_fits[N_FORMATS], n_filled;
    size_t first_fit[N_FORMATS], given_misfit; /* rows */
} ballot;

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
static void count_fits(const kith_table *table, size_t column, ballot *self)
{
    bool is_text = table->columns[column].is_text, has_formats = true;
    kith_cursor cursor = {.table = table, .column = column};
    while (has_formats && kith_cursor_advance(&cursor)) {
        char buffer[KITH_CELL_BYTES];
        kith_entry entry = cursor.entry;
        kith_span text =
            kith_span_of(entry.text ? entry.text : kith_number_spell(entry.number, buffer));
        self->n_filled++;
        has_formats = false;
        for (size_t i = 0; i < N_FORMATS; i++) {
            double seconds;
            if (self->formats[i] && kith_date_parse(text, self->formats[i], &seconds)) {
                if (self->n_fits[i]++ == 0)
                    self->first_fit[i] = cursor.row;
            } else if (!is_text || (self->n_fits[i] == 0 && self->n_filled >= TRIAL_CELLS)) {
                self->formats[i] = NULL;
                self->n_fits[i] = 0;
            } else if (i == GIVEN && self->n_fits[i] + 1 == self->n_filled) {
                self->given_misfit = cursor.row;
            }
            has_formats |= self->formats[i] != NULL;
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
static const char *find_sole_format(const ballot *self, size_t n_fits, const kith_table *user)
{
    const char *sole = NULL;
    for (size_t i = FIRST_USUAL; i < N_FORMATS; i++)
        if (self->n_fits[i] == n_fits && (!user || uses_format(user, self->formats[i]))) {
            if (sole)
                return NULL;
            sole = self->formats[i];
        }
    return sole;
}

static kith_status fail_tie(const kith_table *table, size_t column, const ballot *self,
                            size_t n_fits, kith_error *error)
{
    kith_list formats = {0};
    size_t row = 0;
    for (size_t i = FIRST_USUAL; i < N_FORMATS; i++)
        if (self->n_fits[i] == n_fits) {
            kith_list_add(&formats, kith_quote(self->formats[i]));
            row = self->first_fit[i];
        }
    return kith_fail(error, KITH_ERR_DATA,
                     "%s: the date %s is ambiguous, and no other in its column settles it: give "
                     "--date-format one of %s",
                     kith_place(table, row, column).text, kith_quote_cell(table, row, column).text,
                     formats.phrase.text);
}

/* A tie waits for the last round, when the other columns can settle it. */
static kith_status settle_column(kith_reading *reading, size_t column, const char *inherited,
                                 bool is_last_round, bool *is_tied, kith_error *error)
{
    kith_table *table = reading->table;
    const kith_table *like = reading->options.like;
    ballot votes = {.formats = {reading->options.date_format, inherited}};
    if (table->columns[column].is_text)
        memcpy((void *)(votes.formats + FIRST_USUAL), kith_date_formats, sizeof kith_date_formats);
    else if (!votes.formats[GIVEN] && !votes.formats[INHERITED])
        return KITH_OK;
    count_fits(table, column, &votes);
    size_t most = 0;
    for (size_t i = 0; i < N_FORMATS; i++)
        most = kith_max(most, votes.n_fits[i]);
    if (most == 0 || 2 * most < votes.n_filled)
        return KITH_OK;
    if (votes.n_fits[GIVEN] > 0 && votes.n_fits[GIVEN] < most)
        return kith_fail(error, KITH_ERR_DATA, "%s: %s does not fit --date-format %s",
                         kith_place(table, votes.given_misfit, column).text,
                         kith_quote_cell(table, votes.given_misfit, column).text,
                         kith_quote(votes.formats[GIVEN]).text);

    const char *format = votes.n_fits[GIVEN] == most       ? votes.formats[GIVEN]
                         : votes.n_fits[INHERITED] == most ? votes.formats[INHERITED]
                                                           : find_sole_format(&votes, most, NULL);
    if (!format && !is_last_round) {
        *is_tied = true;
        return KITH_OK;
    }
    format = format ? format : find_sole_format(&votes, most, table);
    format = format || !like ? format : find_sole_format(&votes, most, like);
    if (!format)
        return fail_tie(table, column, &votes, most, error);
    table->columns[column].date_format = strdup(format);
    return table->columns[column].date_format ? KITH_OK : kith_table_fail_memory(table, error);
}

kith_status kith_dates_settle(kith_reading *reading, const kith_meaning *meanings,
                              kith_error *error)
{
    const kith_table *table = reading->table;
    kith_status status = KITH_OK;
    bool has_tie = false;
    const char *common = find_common_format(table, reading->options.like);
    for (int round = 0; round <= has_tie; round++)
        for (size_t i = 0; i < table->info.n_columns && status == KITH_OK; i++) {
            const kith_column *partner = meanings[i].partner;
            if (!table->columns[i].date_format && !(partner && partner->is_text))
                status = settle_column(reading, i, partner ? partner->date_format : common,
                                       round > 0, &has_tie, error);
        }
    return status;
}
