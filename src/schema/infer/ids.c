/* Finding the ids, which are no features, and the one of them that names the rows. Distinct
 * integers may as well be incomes, so they are an id only with some further sign. */
#include <math.h>

#include "base/memory.h"
#include "base/select.h"
#include "schema/column_stats.h"
#include "schema/infer/inference.h"
#include "schema/names.h"
#include "table/place.h"

/* Ids are issued in runs, with leaps between them. Measurements are dense in their middle half,
 * where the mean step from one to the next is under 4 times the median. `values` is overwritten. */
static bool is_in_runs(double *values, size_t n_values)
{
    enum { MIN_MEAN_OVER_MEDIAN = 50 };
    const size_t n_steps = n_values / 2;
    kith_sort_doubles(values, n_values);
    double *steps = values + n_values / 4;
    const double mean = (steps[n_steps] - steps[0]) / (double)n_steps;
    for (size_t i = 0; i < n_steps; i++)
        steps[i] = steps[i + 1] - steps[i];
    kith_sort_doubles(steps, n_steps);
    return mean > MIN_MEAN_OVER_MEDIAN * steps[n_steps / 2];
}

static bool may_hold_serials(const kith_role_inference *self, size_t column)
{
    const kith_column *about = &self->info->columns[column];
    return !about->is_measurement && !about->date_format && !about->unit && !about->is_text &&
           self->info->n_rows >= KITH_ROWS_TO_JUDGE && !kith_name_is_amount(about->name);
}

/* Whether all cells are plain integers, of which no later one is the first. That rules out most
 * measurements within a few rows. */
static bool may_be_serial(const kith_role_inference *self, size_t column)
{
    const kith_column *about = &self->info->columns[column];
    if (about->n_missing > 0 || !may_hold_serials(self, column))
        return false;
    const double first = kith_table_number(self->table, 0, column);
    const bool may_restart = about->is_rounded || kith_name_is_serial(about->name);
    for (size_t row = 0; row < self->info->n_rows; row++) {
        double value = kith_table_number(self->table, row, column);
        if (value != floor(value) || (row > 0 && value == first && !may_restart))
            return false;
    }
    return true;
}

static kith_status is_serial(const kith_role_inference *self, size_t column, bool *out,
                             kith_error *error)
{
    const size_t n_rows = self->info->n_rows;
    KITH_SCOPED_BLOCK double *values = kith_allocate(n_rows, sizeof *values);
    if (!values)
        return kith_fail_memory(error, "to compare ids");
    size_t n_counted = 0, n_distinct;
    double low = INFINITY, high = -INFINITY;
    for (size_t row = 0; row < n_rows; row++) {
        values[row] = kith_table_number(self->table, row, column);
        n_counted += row > 0 && values[row] == values[row - 1] + 1;
        low = fmin(low, values[row]);
        high = fmax(high, values[row]);
    }
    /* Serial numbers fill at least half of their range. A measurement would then repeat: n draws
     * from `span` values make about n * n / (2 * span) equal pairs, and we ask for ten. */
    const double n = (double)n_rows;
    const bool is_dense = high - low >= n - 1 && high - low < fmin(2 * n, floor(n * n / 20));
    const bool is_named = kith_name_is_serial(self->info->columns[column].name);
    *out = is_dense || is_named || kith_column_find_rounded(self->table, column) != KITH_WHOLE ||
           (column == 0 && is_in_runs(values, n_rows));
    if (!*out)
        return KITH_OK;
    KITH_TRY(kith_column_count_spellings(self->table, column, &n_distinct, error));
    /* A count may start again a few times, as for each site. Hours and weeks do so more often. */
    *out = n_distinct == n_rows ||
           (is_named && 4 * n_distinct > n_rows && 10 * n_counted >= 9 * n_rows);
    return KITH_OK;
}

kith_status kith_ids_find(kith_role_inference *self, size_t named_label, kith_error *error)
{
    for (size_t c = 0; c < self->info->n_columns; c++) {
        const kith_column *column = &self->info->columns[c];
        if (self->roles[c] != ROLE_OPEN || c == named_label || column->is_measurement)
            continue;
        bool counts = false;
        if (kith_name_is_id(column->name) || (c == 0 && self->keys && !*self->keys[c]))
            self->roles[c] = ROLE_NAMED_ID;
        else if (may_be_serial(self, c))
            KITH_TRY(is_serial(self, c, &counts, error));
        if (counts)
            self->roles[c] = ROLE_COUNTING_ID;
    }
    return KITH_OK;
}

/* From the row before. */
static double step_to(kith_column_ref column, size_t row)
{
    return kith_table_number(column.table, row, column.column) -
           kith_table_number(column.table, row - 1, column.column);
}

/* Whether the numbers never fall, or never rise, with at most so many steps that do neither. */
static bool is_monotonic(kith_column_ref column, size_t n_rows, size_t max_ties)
{
    int direction = 0;
    for (size_t row = 1, n_ties = 0; row < n_rows; row++) {
        double step = step_to(column, row);
        int own = (step > 0) - (step < 0);
        if (own * direction < 0 || (own == 0 && n_ties++ == max_ties))
            return false;
        direction = own ? own : direction;
    }
    return direction != 0;
}

static kith_column_ref find_label(const kith_role_inference *self)
{
    for (size_t c = 0; c < self->info->n_columns; c++)
        if (self->roles[c] == ROLE_LABEL)
            return (kith_column_ref){self->table, c};
    return (kith_column_ref){self->options->labels, 0};
}

/* Whether each of several labels has one run of rows, or they are amounts in order. */
static kith_status is_sorted_by_label(const kith_role_inference *self, bool *out, kith_error *error)
{
    const size_t n_rows = self->info->n_rows;
    const kith_column_ref label = find_label(self);
    *out = false;
    if (!label.table || kith_table_describe(label.table)->n_rows != n_rows)
        return KITH_OK;
    size_t n_labels, n_runs = 0;
    KITH_TRY(kith_column_count_spellings(label.table, label.column, &n_labels, error));
    char buffers[2][KITH_CELL_BYTES];
    const char *last = NULL;
    for (size_t row = 0, n_filled = 0; row < n_rows && n_runs <= n_labels; row++)
        if (!kith_cell_is_missing(label.table, row, label.column)) {
            const char *own =
                kith_table_text(label.table, row, label.column, buffers[n_filled++ % 2]);
            n_runs += !last || strcmp(own, last) != 0;
            last = own;
        }
    *out = n_labels > 1 && n_runs == n_labels &&
           (2 * n_labels <= n_rows || is_monotonic(label, n_rows, n_rows));
    return KITH_OK;
}

static double mean_step(kith_column_ref column, size_t first, size_t n_steps)
{
    return fabs(kith_table_number(column.table, first + n_steps, column.column) -
                kith_table_number(column.table, first, column.column)) /
           (double)n_steps;
}

/* Sorted measurements thin out towards both ends, and serial numbers do not. The margin is three
 * standard errors of a mean of random steps. */
static bool has_tails(kith_column_ref column, size_t n_rows)
{
    const size_t n_tail = n_rows / KITH_ROWS_TO_JUDGE;
    return fmin(mean_step(column, 0, n_tail), mean_step(column, n_rows - 1 - n_tail, n_tail)) >
           mean_step(column, n_rows / 4, n_rows / 2) * (1 + 3 / sqrt((double)n_tail));
}

/* A measurement that sets the target takes its long steps where the target does. The gaps in a
 * serial number have nothing to do with either. */
static bool steps_with_target(kith_column_ref column, kith_column_ref target, size_t n_rows)
{
    static const double min_r_squared = 0.5;
    double n = 0, x = 0, y = 0, xx = 0, yy = 0, xy = 0;
    for (size_t row = 1; row < n_rows; row++) {
        const double own = step_to(column, row), other = step_to(target, row);
        if (isnan(own + other))
            continue;
        n++;
        x += own;
        y += other;
        xx += own * own;
        yy += other * other;
        xy += own * other;
    }
    /* Classes take a few steps only, at which a serial number may well leap to its next block. */
    return kith_column_count_distinct(target.table, target.column) >= KITH_ROWS_TO_JUDGE &&
           (n * xy - x * y) * (n * xy - x * y) >
               min_r_squared * (n * xx - x * x) * (n * yy - y * y);
}

/* In a table that is sorted by label, a number that grows with nearly every row gives the label
 * away, whatever its gaps. */
static kith_status find_ordered_serials(kith_role_inference *self, kith_error *error)
{
    enum { ROWS_PER_TIE = 50 }; /* a row that was entered twice, or a gap */
    const size_t n_rows = self->info->n_rows;
    bool is_sorted = false;
    for (size_t c = 0; c < self->info->n_columns; c++) {
        const kith_column_ref column = {self->table, c};
        if (self->roles[c] != ROLE_OPEN || !may_hold_serials(self, c) ||
            !is_monotonic(column, n_rows, n_rows / ROWS_PER_TIE) ||
            !kith_column_is_integral(self->table, c) || has_tails(column, n_rows))
            continue;
        if (!is_sorted)
            KITH_TRY(is_sorted_by_label(self, &is_sorted, error));
        if (!is_sorted)
            break;
        if (!steps_with_target(column, find_label(self), n_rows))
            self->roles[c] = ROLE_COUNTING_ID;
    }
    return KITH_OK;
}

/* A column that is named as an id, and the numbers of its values and of its filled cells. */
typedef struct {
    size_t column, n_ids, n_filled;
} shared_id;

static void place_id(kith_role_inference *self, shared_id id, kith_tentative_role role)
{
    self->roles[id.column] = role;
    kith_diagnose(
        self->options->diagnostics, KITH_CHOICE,
        KITH_CAUSE(KITH_CODE_SHARED_IDS, .column = id.column + 1, .setting = KITH_SETTING_GROUP),
        "the id %s has %zu values in %zu rows, so it is %s",
        kith_column_phrase(self->table, id.column).text, id.n_ids, id.n_filled,
        role == ROLE_GROUP ? "not a feature, and rows that share it never score each other"
                           : "a category");
}

/* A customer's id repeats more often than an order's, and keeps the orders whole too. It also
 * matters more than a product's or a region's, so an id of individuals counts double. */
static size_t weigh_repeats(const kith_table *table, shared_id id)
{
    return (id.n_filled - id.n_ids) *
           (kith_name_is_of_individuals(kith_column_at(table, id.column)->name) ? 2 : 1);
}

/* An id whose values each have many rows, such as a plan's or a store's, is a category. One with a
 * few rows each, such as a patient's, keeps those rows from scoring each other. */
static kith_status place_shared_ids(kith_role_inference *self, kith_error *error)
{
    const kith_schema_options *options = self->options;
    shared_id group = {0};
    for (size_t c = 0; c < self->info->n_columns; c++) {
        const kith_column *about = &self->info->columns[c];
        if (self->roles[c] != ROLE_NAMED_ID || !kith_name_is_id(about->name))
            continue;
        shared_id id = {c, .n_filled = self->info->n_rows - about->n_missing};
        KITH_TRY(kith_column_count_spellings(self->table, c, &id.n_ids, error));
        const bool is_few = id.n_ids <= KITH_FEW_IDS;
        if (id.n_ids * id.n_ids <= id.n_filled || (is_few && 2 * id.n_ids <= id.n_filled)) {
            if (id.n_ids > 1 && !options->coordinates)
                place_id(self, id, ROLE_CATEGORY);
        } else if (!is_few && weigh_repeats(self->table, id) > weigh_repeats(self->table, group)) {
            group = id;
        }
    }
    self->is_group_inferred =
        group.n_ids && !options->for_search && !options->plain_folds && !options->group;
    if (self->is_group_inferred)
        place_id(self, group, ROLE_GROUP);
    return KITH_OK;
}

kith_status kith_ids_refine(kith_role_inference *self, kith_error *error)
{
    if (self->info->n_rows >= KITH_ROWS_TO_JUDGE)
        KITH_TRY(place_shared_ids(self, error));
    if (self->id_column != KITH_NO_COLUMN && !self->options->group && !self->is_group_inferred) {
        /* An id that was given keeps its role, and groups the rows as well if they share it. */
        size_t n_ids;
        KITH_TRY(kith_column_count_spellings(self->table, self->id_column, &n_ids, error));
        self->is_group_inferred =
            n_ids + self->info->columns[self->id_column].n_missing < self->info->n_rows;
    }
    return find_ordered_serials(self, error);
}

kith_status kith_ids_group_by_key(const kith_schema_options *options, size_t n_rows,
                                  kith_column_ref *group, kith_error *error)
{
    const kith_table *keys = options->keys;
    if (!keys || options->for_search || options->plain_folds || n_rows < KITH_ROWS_TO_JUDGE ||
        kith_table_describe(keys)->n_rows != n_rows)
        return KITH_OK;
    for (size_t c = 0, most = 0; c < kith_table_describe(keys)->n_columns; c++) {
        const kith_column *about = kith_column_at(keys, c);
        if (!kith_name_is_id(about->name) && !kith_name_is_of_individuals(about->name))
            continue;
        shared_id id = {c, .n_filled = n_rows - about->n_missing};
        KITH_TRY(kith_column_count_spellings(keys, c, &id.n_ids, error));
        if (weigh_repeats(keys, id) > most) {
            most = weigh_repeats(keys, id);
            *group = (kith_column_ref){keys, c};
        }
    }
    return KITH_OK;
}

kith_status kith_ids_choose(kith_role_inference *self, kith_error *error)
{
    kith_list ids = {0};
    for (kith_tentative_role role = ROLE_NAMED_ID; role <= ROLE_COUNTING_ID; role++)
        for (size_t c = 0; c < self->info->n_columns; c++) {
            if (self->roles[c] != role)
                continue;
            kith_list_add(&ids, kith_column_phrase(self->table, c));
            size_t n_ids = 0;
            if (self->id_column == KITH_NO_COLUMN)
                KITH_TRY(kith_column_count_spellings(self->table, c, &n_ids, error));
            self->id_column = n_ids == self->info->n_rows ? c : self->id_column;
        }
    const char *plural = kith_plural(ids.n_items);
    if (ids.n_items)
        kith_diagnose(self->options->diagnostics, KITH_CHOICE,
                      KITH_CAUSE(.code = KITH_CODE_IDS_CHOSEN, .setting = KITH_SETTING_ID),
                      "id%s, so not %sfeature%s: column%s %s", plural, *plural ? "" : "a ", plural,
                      plural, ids.phrase.text);
    return KITH_OK;
}
