/* Feature columns to a matrix. Numbers keep their type, categories become codes, and a missing
 * number becomes NaN, since only a model knows the training mean that stands in for it. */
#include "base/matrix.h"
#include "base/memory.h"
#include "schema/column_stats.h"
#include "schema/dataset.h"
#include "table/place.h"

#include <math.h>

static const kith_column *column_of(const kith_dataset *dataset, size_t feature)
{
    return kith_column_at(dataset->table, dataset->features[feature].column);
}

static bool has_gaps(const kith_dataset *dataset, size_t feature)
{
    const kith_column *column = column_of(dataset, feature);
    /* A place with the mean latitude would be made up, so the table is left to refuse that gap. */
    return !dataset->features[feature].is_category && !column->is_text && column->n_missing > 0 &&
           !dataset->coordinates;
}

/* Whether the table can copy the column in bulk, or else say what is wrong with it. */
static bool is_plain(const kith_dataset *dataset, size_t feature)
{
    const kith_dataset *training = dataset->training ? dataset->training : dataset;
    bool must_be_dense = kith_table_describe(dataset->table)->is_sparse &&
                         (!kith_table_describe(training->table)->is_sparse || dataset->coordinates);
    return !dataset->features[feature].is_category && !has_gaps(dataset, feature) && !must_be_dense;
}

/* Writes each category's codes, one column after the other. */
static kith_status encode_categories(kith_dataset *dataset, int32_t *codes, kith_error *error)
{
    for (size_t i = 0; i < dataset->n_features; i++) {
        if (!dataset->features[i].is_category)
            continue;
        kith_status status = kith_dataset_encode_category(dataset, i, codes, error);
        if (status)
            return status;
        codes += dataset->n_rows;
    }
    return KITH_OK;
}

static kith_type choose_type(const kith_dataset *dataset, const int32_t *codes, size_t n_codes)
{
    int32_t largest = 0;
    for (size_t i = 0; i < n_codes; i++)
        largest = codes[i] > largest ? codes[i] : largest;
    kith_type type = largest <= UINT8_MAX ? KITH_UINT8
                     : largest <= 1 << 24 ? KITH_FLOAT32
                                          : KITH_FLOAT64;
    for (size_t i = 0; i < dataset->n_features; i++) {
        if (!dataset->features[i].is_category)
            type = kith_type_wider(type, column_of(dataset, i)->type);
        if (has_gaps(dataset, i))
            type = kith_type_wider(type, KITH_FLOAT32);
    }
    return type;
}

/* Replaces the matrix of the plain columns by one with the others in their places. */
static kith_status merge(kith_dataset *dataset, const bool *plain, const int32_t *codes,
                         kith_type type, kith_error *error)
{
    const kith_matrix copied = dataset->matrix;
    size_t n_rows = dataset->n_rows, width = dataset->n_features;
    void *values = kith_allocate(kith_product(n_rows, width), kith_type_size(type));
    if (!values)
        return kith_dataset_no_memory(dataset, error);
    for (size_t row = 0; row < n_rows; row++)
        for (size_t i = 0, n_plain = 0, n_categories = 0; i < width; i++) {
            double value;
            if (plain[i])
                value = kith_value_get(kith_matrix_row(&copied, row), copied.type, n_plain++);
            else if (dataset->features[i].is_category)
                value = codes[n_categories++ * n_rows + row];
            else
                value = kith_table_number(dataset->table, kith_dataset_table_row(dataset, row),
                                          dataset->features[i].column);
            kith_value_set(values, type, row * width + i, value);
        }
    free(dataset->storage);
    dataset->storage = values;
    dataset->matrix = kith_matrix_dense(values, type, n_rows, width);
    return KITH_OK;
}

static kith_status add_other_columns(kith_dataset *dataset, const bool *plain, kith_error *error)
{
    if (!dataset->oddities) {
        dataset->oddities = kith_allocate_zeroed(dataset->n_features, sizeof *dataset->oddities);
        if (!dataset->oddities)
            return kith_dataset_no_memory(dataset, error);
        dataset->n_oddities = dataset->n_features;
    }
    size_t n_categories = 0;
    for (size_t i = 0; i < dataset->n_features; i++)
        n_categories += dataset->features[i].is_category;
    if (n_categories) {
        dataset->is_category = kith_allocate(dataset->n_features, sizeof *dataset->is_category);
        if (!dataset->is_category)
            return kith_dataset_no_memory(dataset, error);
        for (size_t i = 0; i < dataset->n_features; i++)
            dataset->is_category[i] = dataset->features[i].is_category;
    }
    size_t n_codes = kith_product(n_categories, dataset->n_rows);
    int32_t *codes = kith_allocate_zeroed(n_codes, sizeof *codes);
    if (!codes)
        return kith_dataset_no_memory(dataset, error);
    kith_status status = encode_categories(dataset, codes, error);
    if (!status)
        status = merge(dataset, plain, codes, choose_type(dataset, codes, n_codes), error);
    free(codes);
    return status;
}

static void note_gaps(kith_dataset *dataset)
{
    kith_list gapped = {0}, empty = {0};
    size_t n_gaps = 0, n_earlier_rows = kith_table_describe(dataset->table)->first_row;
    for (size_t i = 0; i < dataset->n_oddities; i++) {
        size_t n_own = dataset->oddities[i].n_gaps,
               n_rows = has_gaps(dataset, i) ? dataset->n_rows : 0;
        for (size_t row = 0; row < n_rows; row++)
            n_own += isnan(kith_value_get(kith_matrix_row(&dataset->matrix, row),
                                          dataset->matrix.type, i)) != 0;
        dataset->oddities[i].n_gaps = n_own;
        if (n_own)
            kith_list_add(&gapped, kith_column_phrase(dataset->table, dataset->features[i].column));
        if (n_own == n_earlier_rows + dataset->n_rows)
            kith_list_add(&empty, kith_column_phrase(dataset->table, dataset->features[i].column));
        n_gaps += n_own;
    }
    if (n_gaps)
        kith_dataset_note(
            dataset, KITH_CHOICE,
            "%s: the training mean stands in for %zu missing number%s, in column%s %s "
            "(--drop COLS)",
            kith_dataset_source(dataset), n_gaps, kith_plural(n_gaps), kith_plural(gapped.n_items),
            gapped.phrase.text);
    if (empty.n_items)
        kith_dataset_note(dataset, KITH_WARNING, "%s has no number at all in column%s %s",
                          kith_dataset_source(dataset), kith_plural(empty.n_items),
                          empty.phrase.text);
}

static kith_status check_degrees(const kith_dataset *dataset, kith_error *error)
{
    /* Longitudes are also published from 0 to 360. */
    static const struct {
        const char *name;
        double low, high;
    } axes[] = {{"latitude", -90, 90}, {"longitude", -180, 360}};
    for (size_t row = 0; row < dataset->n_rows; row++)
        for (size_t i = 0; i < 2; i++) {
            double degrees =
                kith_value_get(kith_matrix_row(&dataset->matrix, row), dataset->matrix.type, i);
            if (degrees < axes[i].low || degrees > axes[i].high)
                return kith_fail(error, KITH_ERR_DATA,
                                 "%s: %.10g is no %s, which is from %g to %g degrees",
                                 kith_place(dataset->table, kith_dataset_table_row(dataset, row),
                                            dataset->features[i].column)
                                     .text,
                                 degrees, axes[i].name, axes[i].low, axes[i].high);
        }
    return KITH_OK;
}

/* `columns` and `plain` are scratch, of one item a feature. */
static kith_status encode(kith_dataset *dataset, size_t *columns, bool *plain, kith_error *error)
{
    kith_selection bulk = {.rows = dataset->rows, .n_rows = dataset->n_rows, .columns = columns};
    for (size_t i = 0; i < dataset->n_features; i++) {
        plain[i] = is_plain(dataset, i);
        if (plain[i])
            columns[bulk.n_columns++] = dataset->features[i].column;
    }
    bool is_all = bulk.n_columns == dataset->n_features;
    if (!is_all && bulk.n_columns && kith_table_describe(dataset->table)->is_sparse)
        return kith_fail(error, KITH_ERR_DATA, "%s: sparse rows can have no categories or gaps",
                         kith_dataset_source(dataset));
    kith_status status = KITH_OK;
    if (bulk.n_columns)
        status = kith_table_matrix(dataset->table, &bulk, NULL, &dataset->matrix, &dataset->storage,
                                   error);
    return status || is_all ? status : add_other_columns(dataset, plain, error);
}

kith_status kith_dataset_encode_features(kith_dataset *dataset, kith_error *error)
{
    size_t *columns = kith_allocate(dataset->n_features, sizeof *columns);
    bool *plain = kith_allocate(dataset->n_features, sizeof *plain);
    kith_status status = columns && plain ? encode(dataset, columns, plain, error)
                                          : kith_dataset_no_memory(dataset, error);
    free(columns);
    free(plain);
    if (status)
        return status;
    note_gaps(dataset);
    return dataset->coordinates ? check_degrees(dataset, error) : KITH_OK;
}
