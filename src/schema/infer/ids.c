/* Finding the ids, which are no features, and the one of them that names the rows. Distinct
 * integers may as well be incomes, so they are an id only with some further sign. */
#include <math.h>

#include "base/memory.h"
#include "schema/column_stats.h"
#include "schema/infer/inference.h"
#include "table/place.h"

/* "Invoice No" or "sample_number", but not "number_of_staff". */
static bool is_named_like_serial(const char *name)
{
    static const char *const words[] = {"no", "nr", "num", "number", "serial", "key", "code"};
    const char *last = name;
    for (const char *at = name; at && *at; at++)
        if (kith_name_starts_word(name, at))
            last = at;
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (kith_name_has_word(last, words[i]))
            return true;
    return last == name && (kith_name_has_word(name, "index") || kith_name_has_word(name, "row"));
}

static int compare_doubles(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Ids are issued in runs, with leaps between them. Measurements are dense in their middle half,
 * where the mean step from one to the next is under 4 times the median. `values` is overwritten. */
static bool is_in_runs(double *values, size_t n_values)
{
    enum { MIN_MEAN_OVER_MEDIAN = 50 };
    const size_t n_steps = n_values / 2;
    qsort(values, n_values, sizeof *values, compare_doubles);
    double *steps = values + n_values / 4;
    const double mean = (steps[n_steps] - steps[0]) / (double)n_steps;
    for (size_t i = 0; i < n_steps; i++)
        steps[i] = steps[i + 1] - steps[i];
    qsort(steps, n_steps, sizeof *steps, compare_doubles);
    return mean > MIN_MEAN_OVER_MEDIAN * steps[n_steps / 2];
}

/* Whether all cells are plain integers, of which no later one is the first. That rules out most
 * measurements within a few rows. */
static bool may_be_serial(const kith_role_inference *self, size_t column)
{
    const kith_column *about = &self->info->columns[column];
    if (about->is_measurement || about->date_format || about->unit || about->n_missing > 0 ||
        about->is_text || self->info->n_rows < KITH_ROWS_TO_JUDGE)
        return false;
    const double first = kith_table_number(self->table, 0, column);
    const bool may_restart = about->is_rounded || is_named_like_serial(about->name);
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
    const bool is_named = is_named_like_serial(self->info->columns[column].name);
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
        if (kith_name_has_word(column->name, "id") || (c == 0 && self->keys && !*self->keys[c]))
            self->roles[c] = ROLE_NAMED_ID;
        else if (may_be_serial(self, c))
            KITH_TRY(is_serial(self, c, &counts, error));
        if (counts)
            self->roles[c] = ROLE_COUNTING_ID;
    }
    return KITH_OK;
}

/* 1 if the numbers never fall, -1 if they never rise, and else 0; also 0 for a tie, if `strictly`.
 */
static int find_direction(kith_column_ref column, size_t n_rows, bool strictly)
{
    int direction = 0;
    for (size_t row = 1; row < n_rows; row++) {
        double step = kith_table_number(column.table, row, column.column) -
                      kith_table_number(column.table, row - 1, column.column);
        int own = (step > 0) - (step < 0);
        if (own * direction < 0 || (own == 0 && strictly))
            return 0;
        direction = own ? own : direction;
    }
    return direction;
}

/* Whether each of several labels has one run of rows, or they are amounts in order. */
static kith_status is_sorted_by_label(const kith_role_inference *self, bool *out, kith_error *error)
{
    const size_t n_rows = self->info->n_rows;
    kith_column_ref label = {self->options->labels, 0};
    for (size_t c = 0; c < self->info->n_columns; c++)
        if (self->roles[c] == ROLE_LABEL)
            label = (kith_column_ref){self->table, c};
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
           (2 * n_labels <= n_rows || find_direction(label, n_rows, false));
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

/* In a table that is sorted by label, a number that grows with every row gives the label away,
 * whatever its gaps. */
static kith_status find_ordered_serials(kith_role_inference *self, kith_error *error)
{
    bool is_sorted = false;
    for (size_t c = 0; c < self->info->n_columns; c++) {
        if (self->roles[c] != ROLE_OPEN || self->info->columns[c].is_measurement ||
            !find_direction((kith_column_ref){self->table, c}, self->info->n_rows, true) ||
            !may_be_serial(self, c) ||
            has_tails((kith_column_ref){self->table, c}, self->info->n_rows))
            continue;
        if (!is_sorted)
            KITH_TRY(is_sorted_by_label(self, &is_sorted, error));
        if (!is_sorted)
            break;
        self->roles[c] = ROLE_COUNTING_ID;
    }
    return KITH_OK;
}

/* An id whose values each have many rows, such as a plan's or a store's, is a category. One with a
 * few rows each, such as a patient's, keeps those rows from scoring each other. */
static kith_status place_shared_id(kith_role_inference *self, size_t column, kith_error *error)
{
    const kith_schema_options *options = self->options;
    const size_t n_filled = self->info->n_rows - self->info->columns[column].n_missing;
    size_t n_ids;
    KITH_TRY(kith_column_count_spellings(self->table, column, &n_ids, error));
    if (n_ids == n_filled || n_ids < 2 || self->info->n_rows < KITH_ROWS_TO_JUDGE)
        return KITH_OK;
    const char *role = NULL;
    if (n_ids * n_ids <= n_filled || (n_ids <= KITH_FEW_IDS && 2 * n_ids <= n_filled)) {
        if (options->coordinates)
            return KITH_OK;
        self->roles[column] = ROLE_CATEGORY;
        role = "a category";
    } else if (n_ids > KITH_FEW_IDS && !options->for_search && !options->plain_folds &&
               !options->group && !self->is_group_inferred) {
        self->roles[column] = ROLE_GROUP;
        self->is_group_inferred = true;
        role = "no feature, and rows that share it never score each other";
    }
    if (role)
        kith_diagnose(
            options->diagnostics, KITH_CHOICE,
            KITH_CAUSE(KITH_CODE_SHARED_IDS, .column = column + 1, .setting = KITH_SETTING_GROUP),
            "the id %s has %zu values in %zu rows, so it is %s",
            kith_column_phrase(self->table, column).text, n_ids, n_filled, role);
    return KITH_OK;
}

kith_status kith_ids_refine(kith_role_inference *self, kith_error *error)
{
    for (size_t c = 0; c < self->info->n_columns; c++)
        if (self->roles[c] == ROLE_NAMED_ID &&
            kith_name_has_word(self->info->columns[c].name, "id"))
            KITH_TRY(place_shared_id(self, c, error));
    if (self->id_column != KITH_NO_COLUMN && !self->options->group && !self->is_group_inferred) {
        /* An id that was given keeps its role, and groups the rows as well if they share it. */
        size_t n_ids;
        KITH_TRY(kith_column_count_spellings(self->table, self->id_column, &n_ids, error));
        self->is_group_inferred =
            n_ids + self->info->columns[self->id_column].n_missing < self->info->n_rows;
    }
    return find_ordered_serials(self, error);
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
                      "id%s, so no feature%s: column%s %s", plural, plural, plural,
                      ids.phrase.text);
    return KITH_OK;
}
