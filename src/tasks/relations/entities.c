/* A feature that names customers, patients or places. It has many values, and rows that share one
 * have far more alike targets than others. If it is a number, it is an integer whose order says
 * nothing: that tells a customer's number from an age. A column that is named for individuals needs
 * fewer values, and only clearly alike targets. */
#include <math.h>

#include "base/memory.h"
#include "base/random.h"
#include "schema/column_stats.h"
#include "schema/names.h"
#include "tasks/relations/relations.h"

enum {
    SAMPLE_ROWS = 8192,
    MIN_LEVELS = 20,
    MAX_ROWS_PER_REPEAT = 10, /* fewer repeats could move a score little */
    MAX_ROWS_PER_NAMED = 3,   /* nor could a column that is mostly gaps or a default */
    MIN_PIXELS = 64,
    /* Text that is left out repeats now and then by nature, as a ticket's number does. */
    MAX_ROWS_PER_REPEATED_TEXT = 3,
};

/* Of the loss between any two rows, the most that is left between rows of one value, and the least
 * between rows of adjacent numbers. A number must show more, as it is less likely to be a name. */
static const double most_in_category = 0.6, most_in_number = 0.3, least_across_numbers = 0.75;

/* In standard errors. Wide tables need many, but few columns are named for individuals. */
static const double clear_margin = 4, margin_if_named = 2.5;

typedef struct {
    double value;
    uint64_t order; /* among equal values */
    size_t row;
} valued_row;

static int compare_valued_rows(const void *left, const void *right)
{
    const valued_row *a = left, *b = right;
    if (a->value != b->value)
        return a->value < b->value ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

/* NaN for a gap, which in a category is a level without a name. */
static double value_of(const kith_model *model, size_t row, size_t feature)
{
    double value = kith_matrix_value(&model->rows.matrix, row, feature);
    bool is_gap = kith_schema_is_category(model->schema, feature) &&
                  !*kith_schema_level_name(model->schema, feature, (size_t)value);
    return is_gap ? NAN : value;
}

static double loss_between(const kith_targets *targets, size_t a, size_t b)
{
    return targets->classes ? targets->classes[a] != targets->classes[b]
                            : fabs(targets->values[a] / 2 - targets->values[b] / 2);
}

/* The mean loss of some pairs of rows. */
typedef struct {
    double n, mean;
} pair_losses;

static void add_pair(pair_losses *pairs, double loss)
{
    pairs->mean += (loss - pairs->mean) / ++pairs->n;
}

/* Compares each of the sorted rows with the next, except among the rows of a default value. */
static void compare_adjacent(const kith_targets *targets, const valued_row *sorted, size_t n,
                             pair_losses *within, pair_losses *across)
{
    for (size_t first = 0, end = 0; first < n; first = end) {
        while (end < n && sorted[end].value == sorted[first].value)
            end++;
        for (size_t i = first + 1; (end - first) * KITH_MIN_GROUPS <= n && i < end; i++)
            add_pair(within, loss_between(targets, sorted[i - 1].row, sorted[i].row));
        if (end < n)
            add_pair(across, loss_between(targets, sorted[end - 1].row, sorted[end].row));
    }
}

/* Rows that are no copies, at random. Starts zeroed. */
typedef struct {
    const kith_model *model;
    size_t *rows, n_rows;
    double share;       /* of all such rows */
    valued_row *filled; /* those of them with a value in the column that is being tried */
    size_t n_filled;
    kith_arena memory;
} row_sample;

static void end_sample(row_sample *sample)
{
    kith_arena_release(&sample->memory);
}

/* Without `firsts`, no row is a copy. */
static kith_status draw_sample(const kith_model *model, const size_t *firsts, row_sample *sample,
                               kith_error *error)
{
    const size_t n_rows = model->rows.matrix.n_rows, n_drawn = kith_min(n_rows, SAMPLE_ROWS);
    sample->model = model;
    sample->share = (double)n_drawn / (double)n_rows;
    size_t *drawn = sample->rows = kith_arena_take(&sample->memory, n_drawn, sizeof *drawn);
    sample->filled = kith_arena_take(&sample->memory, n_drawn, sizeof *sample->filled);
    if (sample->memory.failed)
        return kith_rows_fail_memory(&model->rows, error);
    kith_draw_rows(n_rows, n_drawn, 0, drawn);
    for (size_t i = 0; i < n_drawn; i++)
        if (!firsts || firsts[drawn[i]] == drawn[i])
            drawn[sample->n_rows++] = drawn[i];
    return KITH_OK;
}

/* False if a value is no integer. */
static bool fill_from_feature(row_sample *sample, size_t feature)
{
    sample->n_filled = 0;
    for (size_t i = 0; i < sample->n_rows; i++) {
        const double value = value_of(sample->model, sample->rows[i], feature);
        if (isnan(value))
            continue;
        if (value != floor(value))
            return false;
        sample->filled[sample->n_filled++] = (valued_row){value, kith_mix(i), sample->rows[i]};
    }
    return true;
}

static void fill_from_text(row_sample *sample, const kith_column *column)
{
    sample->n_filled = 0;
    for (size_t i = 0; i < sample->n_rows; i++) {
        const size_t row = sample->rows[i];
        const int32_t code = column->codes[kith_rows_table_row(&sample->model->rows, row)];
        if (code >= 0)
            sample->filled[sample->n_filled++] = (valued_row){code, kith_mix(i), row};
    }
}

/* The loss between filled rows of one value, as a share of that between any; 1 if the column names
 * no entities. */
static double loss_within(const row_sample *sample, const char *name, bool is_number,
                          double rows_per_repeat)
{
    const kith_targets *targets = &sample->model->rows.targets;
    const size_t n = sample->n_filled;
    valued_row *filled = sample->filled;
    pair_losses any = {0}, within = {0}, across = {0};
    kith_random random = {0};
    for (size_t i = 0; i < n; i++)
        add_pair(&any,
                 loss_between(targets, filled[i].row, filled[kith_random_below(&random, n)].row));
    qsort(filled, n, sizeof *filled, compare_valued_rows);
    compare_adjacent(targets, filled, n, &within, &across);

    /* The events that the pairs would have if the column said nothing. */
    const double n_expected = within.n * (targets->classes ? any.mean : 1);
    const double share = any.mean > 0 ? within.mean / any.mean : 1;
    const double n_levels = across.n + 1, n_rows = (double)sample->n_rows;
    const bool repeats = within.n * rows_per_repeat >= n_rows * sample->share &&
                         (within.n + across.n) * MAX_ROWS_PER_NAMED >= n_rows;
    const double margin = (1 - share) * sqrt(n_expected);
    if (!repeats || n_levels <= KITH_MIN_GROUPS || n_levels < 2 * (double)targets->n_classes)
        return 1;
    if (kith_name_is_of_individuals(name))
        return margin >= margin_if_named ? share : 1;
    const bool fixes =
        is_number ? share <= most_in_number && across.mean >= least_across_numbers * any.mean
                  : share <= most_in_category;
    return fixes && n_levels >= MIN_LEVELS && margin >= clear_margin ? share : 1;
}

static bool may_name_entities(const kith_model *model, size_t feature)
{
    const kith_column_map *map = &model->rows.columns;
    if (kith_schema_is_category(model->schema, feature))
        return kith_schema_count_levels(model->schema, feature) > KITH_MIN_GROUPS;
    const kith_column *column = kith_column_at(map->table, map->features[feature]);
    const bool is_pixel = column->type == KITH_UINT8 && map->n_features >= MIN_PIXELS;
    return !column->is_measurement && !is_pixel && !kith_column_is_date(column) &&
           model->schema->features[feature] + 1 != model->schema->structure.time_column;
}

kith_status kith_find_entity_feature(const kith_model *model, const size_t *firsts, size_t *feature,
                                     kith_error *error)
{
    const kith_rows *rows = &model->rows;
    const kith_schema *schema = model->schema;
    *feature = KITH_NO_COLUMN;
    if (!kith_rows_are_labelled_cells(rows))
        return KITH_OK;
    KITH_SCOPED(end_sample) row_sample sample = {0};
    KITH_TRY(draw_sample(model, firsts, &sample, error));
    double least = 1;
    for (size_t i = 0; i < rows->matrix.n_columns; i++) {
        double loss = 1;
        if (may_name_entities(model, i) && fill_from_feature(&sample, i))
            loss = loss_within(&sample, kith_column_at(schema->head, schema->features[i])->name,
                               !kith_schema_is_category(schema, i), MAX_ROWS_PER_REPEAT);
        /* Where nothing else groups the rows, an id does whatever its targets. */
        loss = !rows->groups && kith_schema_is_id_category(schema, i) ? fmin(loss, 0.99) : loss;
        *feature = loss < least ? i : *feature;
        least = fmin(loss, least);
    }
    return KITH_OK;
}

kith_status kith_find_left_out_entity(const kith_model *model, size_t *column, kith_error *error)
{
    const kith_rows *rows = &model->rows;
    const kith_schema *schema = model->schema;
    *column = KITH_NO_COLUMN;
    if (!kith_rows_are_labelled_cells(rows) || rows->groups || schema->structure.plain_folds)
        return KITH_OK;
    KITH_SCOPED(end_sample) row_sample sample = {0};
    const kith_table *table = rows->columns.table;
    double least = 1;
    for (size_t c = 0; c < kith_table_describe(table)->n_columns; c++) {
        if (schema->roles[c] != KITH_ROLE_LEFT_OUT || !kith_column_is_free_text(table, c))
            continue;
        if (!sample.rows)
            KITH_TRY(draw_sample(model, NULL, &sample, error));
        fill_from_text(&sample, kith_column_at(table, c));
        const char *name = kith_column_at(table, c)->name;
        const double loss = loss_within(
            &sample, name, false,
            kith_name_is_of_individuals(name) ? MAX_ROWS_PER_REPEAT : MAX_ROWS_PER_REPEATED_TEXT);
        *column = loss < least ? c : *column;
        least = fmin(loss, least);
    }
    return KITH_OK;
}

kith_status kith_group_by_feature(const kith_model *model, size_t feature, size_t *firsts,
                                  kith_error *error)
{
    const size_t n_rows = model->rows.matrix.n_rows;
    KITH_SCOPED_BLOCK valued_row *sorted = kith_allocate(n_rows, sizeof *sorted);
    if (!sorted)
        return kith_rows_fail_memory(&model->rows, error);
    size_t n = 0;
    for (size_t row = 0; row < n_rows; row++) {
        firsts[row] = row;
        sorted[n] = (valued_row){value_of(model, row, feature), row, row};
        n += isnan(sorted[n].value) == 0;
    }
    qsort(sorted, n, sizeof *sorted, compare_valued_rows);
    for (size_t i = 1; i < n; i++)
        if (sorted[i].value == sorted[i - 1].value)
            firsts[sorted[i].row] = firsts[sorted[i - 1].row];
    return KITH_OK;
}
