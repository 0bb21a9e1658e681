/* A feature that names customers, patients or places. It has many values, and rows that share one
 * have far more alike targets than others. If it is a number, it is an integer whose order says
 * nothing: that tells a customer's number from an age. */
#include <math.h>

#include "base/memory.h"
#include "base/random.h"
#include "schema/column_stats.h"
#include "tasks/relations/relations.h"

enum {
    SAMPLE_ROWS = 8192,
    MIN_LEVELS = 20,
    MAX_ROWS_PER_REPEAT = 10, /* fewer repeats could move a score little */
    MAX_ROWS_PER_NAMED = 3,   /* nor could a column that is mostly gaps or a default */
    MIN_PIXELS = 64,
};

/* Of the loss between any two rows, the most that is left between rows of one value, and the least
 * between rows of adjacent numbers. A number must show more, as it is less likely to be a name. */
static const double most_in_category = 0.6, most_in_number = 0.3, least_across_numbers = 0.75;

/* In standard errors, which wide tables need many of. */
static const double clear_margin = 4;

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

/* Rows that are no copies, at random. */
typedef struct {
    const kith_model *model;
    size_t *rows, n_rows;
    double share; /* of all such rows */
    valued_row *sorted;
} row_sample;

/* The loss between rows of one value, as a share of that between any; 1 if it names no entities. */
static double loss_within(const row_sample *sample, size_t feature)
{
    const kith_model *model = sample->model;
    const kith_targets *targets = &model->rows.targets;
    const bool is_number = !kith_schema_is_category(model->schema, feature);
    valued_row *sorted = sample->sorted;
    size_t n = 0;
    for (size_t i = 0; i < sample->n_rows; i++) {
        double value = value_of(model, sample->rows[i], feature);
        if (isnan(value))
            continue;
        if (value != floor(value))
            return 1;
        sorted[n++] = (valued_row){value, kith_mix(i), sample->rows[i]};
    }
    pair_losses any = {0}, within = {0}, across = {0};
    kith_random random = {0};
    for (size_t i = 0; i < n; i++)
        add_pair(&any,
                 loss_between(targets, sorted[i].row, sorted[kith_random_below(&random, n)].row));
    qsort(sorted, n, sizeof *sorted, compare_valued_rows);
    compare_adjacent(targets, sorted, n, &within, &across);

    /* The events that the pairs would have if the feature said nothing. */
    const double n_expected = within.n * (targets->classes ? any.mean : 1);
    const double share = any.mean > 0 ? within.mean / any.mean : 1;
    const bool has_many = across.n + 1 >= (double)kith_max(MIN_LEVELS, 2 * targets->n_classes) &&
                          within.n * MAX_ROWS_PER_REPEAT >= (double)sample->n_rows * sample->share;
    const bool names_many = (within.n + across.n) * MAX_ROWS_PER_NAMED >= (double)sample->n_rows;
    const bool fixes = share <= (is_number ? most_in_number : most_in_category) &&
                       (1 - share) * sqrt(n_expected) >= clear_margin;
    const bool is_unordered = !is_number || across.mean >= least_across_numbers * any.mean;
    return has_many && names_many && fixes && is_unordered ? share : 1;
}

static bool may_name_entities(const kith_model *model, size_t feature)
{
    const kith_column_map *map = &model->rows.columns;
    if (kith_schema_is_category(model->schema, feature))
        return kith_schema_count_levels(model->schema, feature) >= MIN_LEVELS;
    const kith_column *column = kith_column_at(map->table, map->features[feature]);
    const bool is_pixel = column->type == KITH_UINT8 && map->n_features >= MIN_PIXELS;
    return !column->is_measurement && !is_pixel && !kith_column_is_date(column) &&
           model->schema->features[feature] + 1 != model->schema->structure.time_column;
}

kith_status kith_find_entity_feature(const kith_model *model, const size_t *firsts, size_t *feature,
                                     kith_error *error)
{
    const kith_rows *rows = &model->rows;
    const size_t n_rows = rows->matrix.n_rows, n_drawn = kith_min(n_rows, SAMPLE_ROWS);
    *feature = KITH_NO_COLUMN;
    if (!rows->columns.table || kith_matrix_is_sparse(&rows->matrix) ||
        !kith_rows_are_labelled(rows))
        return KITH_OK;
    KITH_SCOPED_BLOCK size_t *drawn = kith_allocate(n_drawn, sizeof *drawn);
    KITH_SCOPED_BLOCK valued_row *sorted = kith_allocate(n_drawn, sizeof *sorted);
    if (!drawn || !sorted)
        return kith_rows_fail_memory(rows, error);
    row_sample sample = {model, drawn, 0, (double)n_drawn / (double)n_rows, sorted};
    kith_draw_rows(n_rows, n_drawn, 0, drawn);
    for (size_t i = 0; i < n_drawn; i++)
        if (firsts[drawn[i]] == drawn[i])
            drawn[sample.n_rows++] = drawn[i];

    double least = 1;
    for (size_t i = 0; i < rows->matrix.n_columns; i++) {
        double loss = may_name_entities(model, i) ? loss_within(&sample, i) : 1;
        /* One that is named as an id does whatever its targets, unless another shows it. */
        loss = kith_schema_is_id_category(model->schema, i) ? fmin(loss, 0.99) : loss;
        *feature = loss < least ? i : *feature;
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
