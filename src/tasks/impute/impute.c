/* Filling the gaps in a model's rows.
 *
 * A first pass estimates all gaps at once, from the neighbours in the columns that two rows share.
 * With those estimates in the other columns, column.c then takes each column by itself. At last a
 * gap gets the cell of its column whose value is nearest to the estimate, as in predictive mean
 * matching (Little, 1988). So counts stay whole, and no filled value is new to the column. */
#include "tasks/impute/impute.h"

#include "base/matrix.h"
#include "base/memory.h"
#include "base/random.h"
#include "model/model.h"
#include "table/place.h"

enum {
    MAX_REFINED = 100, /* with gaps in more columns, as images have, the first pass is the last */
    ROUGH_DONORS = 1 << 14, /* are enough for estimates that will be refined */
    ROUGH_K = 10,
    ROUGH_LEVELS = 8, /* of a category, which the first pass tells apart */
};

typedef struct {
    const kith_model *model;
    kith_gapped table;
    size_t *features, *n_gaps; /* of each of the table's columns */
    size_t n_gapped;           /* columns */
    kith_arena memory;
} table_imputer;

static void release_imputer(table_imputer *self)
{
    kith_arena_release(&self->memory);
}

static size_t source_column(const table_imputer *self, size_t column)
{
    return self->model->rows.columns.features[self->features[column]];
}

/* ---- The features that take part ---- */

/* A number that is standardised, or a category's code; NaN in a gap. */
static double read_value(const kith_model *model, const kith_column_stats *stats, size_t row,
                         size_t feature)
{
    const double value = kith_matrix_value(&model->rows.matrix, row, feature);
    if (kith_schema_is_category(model->schema, feature))
        return *kith_schema_level_name(model->schema, feature, (size_t)value) ? value : NAN;
    const double inverse_deviation = fmin(stats[feature].inverse_deviation, DBL_MAX);
    return (value / 2 - stats[feature].mean / 2) * inverse_deviation * 2;
}

/* A gap may itself be a value. It says "none" in a category that most rows lack, such as a remark,
 * and "no" in a tick box, whose only other value is a 1 or a word. */
static bool are_gaps_values(const table_imputer *self, const kith_column_stats *stats,
                            size_t feature, size_t n_gaps)
{
    const kith_schema *schema = self->model->schema;
    if (!kith_schema_is_category(schema, feature))
        return n_gaps > 1 && stats[feature].low == 1 && stats[feature].high == 1;
    return 2 * n_gaps > self->table.n_rows ||
           (n_gaps > 1 && kith_schema_count_levels(schema, feature) == 2); /* a gap is a level */
}

/* Texts and ids neither tell what a gap holds, nor can they be guessed. */
static void choose_features(table_imputer *self, const kith_column_stats *stats, bool *is_category)
{
    const kith_schema *schema = self->model->schema;
    for (size_t feature = 0; feature < schema->n_features; feature++) {
        if (kith_schema_is_text(schema, feature) || kith_schema_is_id_category(schema, feature))
            continue;
        size_t n_gaps = 0;
        for (size_t row = 0; row < self->table.n_rows; row++)
            n_gaps += isnan(read_value(self->model, stats, row, feature)) != 0;
        if (n_gaps == self->table.n_rows || are_gaps_values(self, stats, feature, n_gaps))
            continue;
        const size_t column = self->table.n_columns++;
        self->features[column] = feature;
        self->n_gaps[column] = n_gaps;
        self->n_gapped += n_gaps > 0;
        is_category[column] = kith_schema_is_category(schema, feature);
    }
}

static kith_status read_table(table_imputer *self, const kith_impute_options *options,
                              const kith_run *run, kith_error *error)
{
    kith_gapped *table = &self->table;
    const size_t n_features = self->model->schema->n_features;
    kith_arena *memory = &self->memory;
    kith_column_stats *stats = kith_arena_take(memory, n_features, sizeof *stats);
    bool *is_category = kith_arena_take(memory, n_features, sizeof *is_category);
    self->features = kith_arena_take(memory, n_features, sizeof *self->features);
    self->n_gaps = kith_arena_take(memory, n_features, sizeof *self->n_gaps);
    size_t *order = kith_arena_take(memory, table->n_rows, sizeof *order);
    double *given = kith_arena_take(memory, table->n_rows, n_features * sizeof *given);
    kith_columns columns;
    if (memory->failed || !kith_columns_open(&self->model->rows.matrix, &columns, memory))
        return kith_gapped_fail_memory(table, error);
    kith_job job;
    kith_job_start(&job, run, 0);
    kith_status status = kith_measure_centres(&columns, &job, stats);
    status = status ? status : kith_measure_spreads(&columns, &job, stats);
    if (status)
        return status == KITH_ERR_MEMORY ? kith_gapped_fail_memory(table, error)
                                         : kith_fail(error, status, "imputing was cancelled");
    choose_features(self, stats, is_category);

    kith_random random = {options->seed};
    for (size_t row = 0; row < table->n_rows; row++) {
        for (size_t j = 0; j < table->n_columns; j++)
            given[row * table->n_columns + j] =
                read_value(self->model, stats, row, self->features[j]);
        const size_t place = kith_random_below(&random, row + 1);
        order[row] = place < row ? order[place] : row;
        order[place] = row;
    }
    table->is_category = is_category;
    table->given = given;
    table->order = order;
    return KITH_OK;
}

/* ---- The first pass ---- */

static size_t count_axes(const table_imputer *self, size_t column)
{
    const size_t n_levels = kith_schema_count_levels(self->model->schema, self->features[column]);
    return self->table.is_category[column] ? kith_min(n_levels, ROUGH_LEVELS) : 1;
}

/* These rows, with their categories one-hot. Its values are NULL if there is no memory. */
static kith_matrix one_hot_rows(const table_imputer *self, const size_t *rows, size_t n_rows,
                                kith_arena *memory)
{
    const kith_gapped *table = &self->table;
    size_t width = 0;
    for (size_t j = 0; j < table->n_columns; j++)
        width += count_axes(self, j);
    float *points = kith_arena_take(memory, n_rows, width * sizeof *points), *next = points;
    for (size_t i = 0; points && i < n_rows; i++)
        for (size_t j = 0; j < table->n_columns; j++) {
            const double value = table->given[rows[i] * table->n_columns + j];
            const bool is_one_hot = table->is_category[j] && !isnan(value);
            for (size_t axis = 0, n_axes = count_axes(self, j); axis < n_axes; axis++)
                *next++ = is_one_hot ? (float)((size_t)value % n_axes == axis) : (float)value;
        }
    return kith_matrix_dense(points, KITH_FLOAT32, n_rows, width);
}

static kith_status estimate_roughly(table_imputer *self, size_t n_donors, kith_job *job,
                                    kith_error *error)
{
    kith_gapped *table = &self->table;
    const size_t n_rows = table->n_rows, width = table->n_columns;
    KITH_SCOPED(kith_arena_release) kith_arena scratch = {0};
    double *rough = kith_arena_copy(&self->memory, table->given, n_rows, width * sizeof *rough);
    size_t *gapped = kith_arena_take(&scratch, n_rows, sizeof *gapped), n_gapped = 0;
    if (!rough || !gapped)
        return kith_gapped_fail_memory(table, error);
    const kith_matrix given = kith_matrix_dense(table->given, KITH_FLOAT64, n_rows, width);
    for (size_t row = 0; row < n_rows; row++)
        if (kith_matrix_count_not_finite(&given, row))
            gapped[n_gapped++] = row;
    kith_job_advance(job, n_rows - n_gapped);

    kith_donors donors = {.is_category = table->is_category,
                          .k = table->k ? table->k : ROUGH_K,
                          .weighting = KITH_WEIGHTS_LINEAR};
    const kith_matrix points = one_hot_rows(self, table->order, n_donors, &scratch);
    const kith_matrix queries = one_hot_rows(self, gapped, n_gapped, &scratch);
    double *values = kith_arena_take(&scratch, n_gapped, width * sizeof *values);
    if (scratch.failed ||
        !kith_matrix_gather(&given, table->order, n_donors, &donors.values, &scratch))
        return kith_gapped_fail_memory(table, error);
    for (size_t i = 0; i < n_gapped; i++)
        memcpy(values + i * width, rough + gapped[i] * width, width * sizeof *values);

    KITH_SCOPED(kith_index_release) kith_index *index = NULL;
    const kith_index_options options = {.space.skips_gaps = true, .run = kith_job_nested(job)};
    KITH_TRY(kith_index_create(&points, &options, &index, error));
    donors.index = index;
    KITH_TRY(kith_impute_from_neighbours(&donors, &queries, NULL, job, values, error));
    for (size_t i = 0; i < n_gapped * width; i++) /* a sample may have no value for a column */
        rough[gapped[i / width] * width + i % width] = isnan(values[i]) ? 0 : values[i];
    table->rough = rough;
    return KITH_OK;
}

/* ---- From estimates to cells ---- */

typedef struct {
    double value;
    size_t row;
} known_cell;

static int compare_cells(const void *left, const void *right)
{
    const known_cell *a = left, *b = right;
    if (a->value != b->value)
        return a->value < b->value ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

/* The row of the cell that is nearest in value. They are sorted, and their values differ. */
static size_t match(const known_cell *cells, size_t n, double estimate)
{
    size_t low = 0, high = n - 1;
    while (high - low > 1) {
        const size_t middle = low + (high - low) / 2;
        *(cells[middle].value <= estimate ? &low : &high) = middle;
    }
    return cells[estimate - cells[low].value <= cells[high].value - estimate ? low : high].row;
}

static kith_status fill_column(const table_imputer *self, size_t column, bool refines,
                               const kith_run *run, kith_arena *memory, kith_filled_column *out,
                               kith_error *error)
{
    const kith_gapped *table = &self->table;
    const size_t n_gaps = self->n_gaps[column];
    size_t *rows = kith_arena_take(memory, n_gaps, sizeof *rows);
    size_t *donors = kith_arena_take(memory, n_gaps, sizeof *donors);
    KITH_SCOPED_BLOCK double *estimates = kith_allocate(n_gaps, sizeof *estimates);
    KITH_SCOPED_BLOCK known_cell *cells = kith_allocate(table->n_rows, sizeof *cells);
    if (memory->failed || !estimates || !cells)
        return kith_gapped_fail_memory(table, error);
    size_t n_known = 0;
    for (size_t row = 0, i = 0; row < table->n_rows; row++) {
        const size_t cell = row * table->n_columns + column;
        if (isnan(table->given[cell])) {
            rows[i] = row;
            estimates[i++] = table->rough[cell];
        } else {
            cells[n_known++] = (known_cell){table->given[cell], row};
        }
    }
    *out = (kith_filled_column){source_column(self, column), n_gaps, rows, donors,
                                kith_min(table->k ? table->k : ROUGH_K, n_known)};
    if (refines)
        KITH_TRY(kith_impute_column(table, column, rows, n_gaps, run, estimates, &out->k, error));

    qsort(cells, n_known, sizeof *cells, compare_cells);
    size_t n_distinct = 1;
    for (size_t i = 1; i < n_known; i++)
        if (cells[i].value != cells[n_distinct - 1].value)
            cells[n_distinct++] = cells[i];
    for (size_t i = 0; i < n_gaps; i++) {
        rows[i] = kith_rows_table_row(&self->model->rows, rows[i]);
        donors[i] = kith_rows_table_row(&self->model->rows, match(cells, n_distinct, estimates[i]));
    }
    return KITH_OK;
}

static kith_status fill_columns(table_imputer *self, const kith_run *run, kith_imputation *out,
                                kith_error *error)
{
    const size_t n_rows = self->table.n_rows;
    const bool refines = self->n_gapped <= MAX_REFINED && self->table.n_columns > 1;
    kith_job job;
    kith_job_start(&job, run, n_rows * (1 + (refines ? self->n_gapped : 0)));
    KITH_TRY(
        estimate_roughly(self, refines ? kith_min(n_rows, ROUGH_DONORS) : n_rows, &job, error));
    kith_arena *memory = kith_result_arena(out);
    out->columns = kith_arena_take(memory, self->n_gapped, sizeof *out->columns);
    if (!out->columns)
        return kith_gapped_fail_memory(&self->table, error);
    const kith_run nested = kith_job_nested(&job);
    for (size_t column = 0; column < self->table.n_columns; column++) {
        if (self->n_gaps[column] == 0)
            continue;
        KITH_TRY(fill_column(self, column, refines, &nested, memory,
                             &out->columns[out->n_columns++], error));
        out->n_cells += self->n_gaps[column];
        kith_job_advance(&job, refines ? n_rows : 0);
    }
    return KITH_OK;
}

static void diagnose_unfilled(const kith_table *table, const kith_imputation *filled,
                              kith_diagnostics *diagnostics)
{
    const kith_table_info *info = kith_table_describe(table);
    kith_list unfilled = {0};
    for (size_t column = 0, next = 0; column < info->n_columns; column++)
        if (next < filled->n_columns && filled->columns[next].column == column)
            next++;
        else if (info->columns[column].n_missing > 0)
            kith_list_add(&unfilled, kith_column_phrase(table, column));
    if (unfilled.n_items)
        kith_diagnose(
            diagnostics, KITH_WARNING, KITH_CAUSE(0),
            "the gaps in column%s %s stay, as do all in labels, ids, free text, tick "
            "boxes, categories that most rows lack, and columns that are empty or left out",
            kith_plural(unfilled.n_items), unfilled.phrase.text);
}

kith_status kith_model_impute(const kith_model *model, const kith_impute_options *options,
                              kith_imputation **imputation, kith_error *error)
{
    options = options ? options : &(const kith_impute_options){0};
    *imputation = NULL;
    KITH_TRY(kith_model_require_whole(model, &options->run, error));
    const kith_rows *rows = &model->rows;
    if (!rows->columns.table)
        return kith_fail(error, KITH_ERR_ARGUMENT, "%s holds points, which have no gaps to fill",
                         kith_rows_source(rows));
    KITH_SCOPED(release_imputer)
    table_imputer self = {model,
                          .table = {kith_rows_source(rows), rows->matrix.n_rows, .k = options->k}};
    KITH_SCOPED_RESULT kith_imputation *out = kith_result_create(sizeof *out);
    if (!out)
        return kith_gapped_fail_memory(&self.table, error);
    const kith_run quiet = kith_run_without_progress(&options->run);
    if (!kith_matrix_is_sparse(&rows->matrix))
        KITH_TRY(read_table(&self, options, &quiet, error));
    if (self.n_gapped > 0)
        KITH_TRY(fill_columns(&self, &options->run, out, error));
    KITH_TRY(kith_rows_check_files(rows, error));
    diagnose_unfilled(rows->columns.table, out, options->diagnostics);
    KITH_TRY(kith_diagnostics_check(options->diagnostics, KITH_OK, error));
    *imputation = kith_steal(&out);
    return KITH_OK;
}
