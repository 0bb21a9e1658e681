/* Finding the column that orders a table's rows in time. */
#include <math.h>

#include "schema/column_stats.h"
#include "schema/infer/inference.h"
#include "schema/names.h"
#include "table/place.h"

enum {
    /* Two steps forward in time, and none back, are no accident among enough rows. */
    MIN_STEPS = 2,
    /* A few hours or days are as likely the levels of an experiment. */
    MIN_COUNTED_STEPS = 20,
    /* A log may have a late entry, and several series may follow each other, once in so many. */
    STEPS_PER_EXCEPTION = 50,
};

/* From each filled cell of a column to the next. */
typedef struct {
    size_t n_up, n_down;
    double least; /* of the cells */
} column_steps;

static column_steps count_steps(const kith_table *table, size_t column)
{
    column_steps steps = {.least = INFINITY};
    double last = NAN;
    for (size_t row = 0; row < kith_table_describe(table)->n_rows; row++) {
        double value = kith_table_number(table, row, column);
        steps.n_up += value > last;
        steps.n_down += value < last;
        steps.least = fmin(steps.least, value);
        last = isnan(value) ? last : value;
    }
    return steps;
}

static int row_order(column_steps steps)
{
    return (steps.n_down == 0) - (steps.n_up == 0);
}

/* In order of precedence. */
typedef enum {
    DATES,
    COUNTED_TIME, /* such as seconds since some start, or the time of day */
    YEARS,
    NO_TIME,
} time_kind;

/* A number must show by its name that it tells when, and not how long as "cook_time" does, or else
 * be so large that it counts from 1970. */
static time_kind find_kind(const kith_table *table, size_t column)
{
    const double least_epoch_seconds = 1e8, least_year = 1000;
    const kith_column *about = kith_column_at(table, column);
    if (kith_column_is_date(about) || about->date_format)
        return kith_column_is_date(about) ? DATES : COUNTED_TIME;
    switch (about->is_text ? KITH_NAMES_NO_TIME : kith_name_of_time(about->name)) {
    case KITH_NAMES_TIME:
        return COUNTED_TIME;
    case KITH_MENTIONS_TIME:
        return count_steps(table, column).least >= least_epoch_seconds ? COUNTED_TIME : NO_TIME;
    case KITH_NAMES_YEAR:
        return count_steps(table, column).least >= least_year ? YEARS : NO_TIME;
    default:
        return NO_TIME;
    }
}

/* A model keeps the values of a feature. Of any other column it keeps only the order of the rows,
 * which must then have no exception. Nor may a count have one, as it may start again each day. */
static bool is_sorted_by(const kith_table *table, size_t column, time_kind kind, bool is_feature)
{
    if (find_kind(table, column) != kind)
        return false;
    const column_steps steps = count_steps(table, column);
    const size_t n_steps = steps.n_up + steps.n_down;
    const size_t n_allowed = is_feature && kind != COUNTED_TIME ? n_steps / STEPS_PER_EXCEPTION : 0;
    return n_steps >= (kind == COUNTED_TIME ? MIN_COUNTED_STEPS : MIN_STEPS) &&
           kith_min(steps.n_up, steps.n_down) <= n_allowed;
}

/* By the first sorted dates beside the table, as a data frame's index may have; or 0. */
static int order_by_keys(const kith_table *keys)
{
    for (size_t c = 0; keys && c < kith_table_describe(keys)->n_columns; c++)
        if (is_sorted_by(keys, c, DATES, false))
            return row_order(count_steps(keys, c));
    return 0;
}

/* By columns that are named year, month and day, if the table has two or three of them; or 0. */
static int order_by_calendar(const kith_role_inference *self)
{
    static const char *const parts[] = {"year", "month", "day"};
    size_t columns[3], n_parts = 0;
    for (size_t part = 0; self->keys && part < 3; part++)
        for (size_t c = 0; c < self->info->n_columns; c++)
            if (strcmp(self->keys[c], parts[part]) == 0 && !self->info->columns[c].is_text &&
                self->roles[c] != ROLE_LABEL) {
                columns[n_parts++] = c;
                break;
            }
    column_steps steps = {0};
    for (size_t row = 1; n_parts > 1 && row < self->info->n_rows; row++) {
        double step = 0;
        for (size_t i = 0; step == 0 && i < n_parts; i++)
            step = kith_table_number(self->table, row, columns[i]) -
                   kith_table_number(self->table, row - 1, columns[i]);
        steps.n_up += step > 0;
        steps.n_down += step < 0;
    }
    return steps.n_up + steps.n_down >= MIN_COUNTED_STEPS ? row_order(steps) : 0;
}

/* From 1; or 0. Features come first. */
static size_t find_sorted_column(const kith_role_inference *self, time_kind kind)
{
    for (int is_feature = 1; is_feature >= 0; is_feature--)
        for (size_t c = 0; c < self->info->n_columns; c++)
            if ((self->roles[c] == ROLE_OPEN) == is_feature && self->roles[c] != ROLE_LABEL &&
                self->roles[c] != ROLE_GROUP && is_sorted_by(self->table, c, kind, is_feature))
                return c + 1;
    return 0;
}

static void find_time(kith_role_inference *self)
{
    size_t *number = &self->structure.time_column;
    for (time_kind kind = DATES; !*number && kind < NO_TIME; kind++)
        *number = find_sorted_column(self, kind);
    self->structure.row_order = *number ? row_order(count_steps(self->table, *number - 1))
                                        : order_by_keys(self->options->keys);
    if (!*number && !self->structure.row_order)
        self->structure.row_order = order_by_calendar(self);
    if (!*number && !self->structure.row_order)
        return;
    kith_diagnose(self->options->diagnostics, KITH_CHOICE,
                  KITH_CAUSE(.code = KITH_CODE_TIME_CHOSEN, .setting = KITH_SETTING_TIME),
                  "the rows are sorted by %s%s, so only earlier rows score later ones",
                  *number ? "the times of column " : "their dates",
                  *number ? kith_column_phrase(self->table, *number - 1).text : "");
}

static kith_status check_given_time(kith_role_inference *self, kith_error *error)
{
    const size_t c = self->structure.time_column - 1;
    const bool is_text = self->info->columns[c].is_text;
    const column_steps steps = is_text ? (column_steps){0} : count_steps(self->table, c);
    self->structure.row_order = row_order(steps);
    const char *fault = self->roles[c] == ROLE_LABEL     ? "it is the label"
                        : is_text                        ? "it holds neither dates nor numbers"
                        : steps.n_up + steps.n_down == 0 ? "its values do not differ"
                        : self->roles[c] != ROLE_OPEN && !self->structure.row_order
                            ? "it has another role, and the rows are not sorted by it"
                            : NULL;
    if (!fault)
        return KITH_OK;
    return kith_fail_because(error, KITH_ERR_ARGUMENT,
                             KITH_CAUSE(.column = c + 1, .setting = KITH_SETTING_TIME),
                             "%s: column %s cannot order the rows in time, as %s",
                             self->info->source, kith_column_phrase(self->table, c).text, fault);
}

kith_status kith_time_find(kith_role_inference *self, kith_error *error)
{
    const kith_schema_options *options = self->options;
    self->structure.plain_folds = options->plain_folds;
    self->structure.is_timeless = options->time && !self->structure.time_column;
    if (self->structure.time_column)
        KITH_TRY(check_given_time(self, error));
    else if (!options->for_search && !options->plain_folds && !options->time &&
             self->info->n_rows >= KITH_ROWS_TO_JUDGE)
        find_time(self);

    /* Beside coordinates, nothing else is a feature. */
    const size_t number = self->structure.time_column;
    if (number && self->roles[number - 1] == ROLE_OPEN &&
        (self->tried.sets_time_aside || options->coordinates))
        self->roles[number - 1] = ROLE_TIME;
    return KITH_OK;
}
