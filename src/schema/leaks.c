/* Features that restate the label. Most columns fail within their first few rows. */
#include "base/memory.h"
#include "schema/column_stats.h"
#include "schema/dataset.h"
#include "table/place.h"

#include <math.h>

/* Classes are compared in pairs, and with few rows each, any column of codes would match them. */
enum { MAX_CLASSES = 1000, MIN_ROWS_PER_CLASS = 5 };

/* A word's code or a number; NaN if missing. */
static double cell(const kith_dataset *dataset, size_t row, size_t column)
{
    const kith_column *about = kith_column_at(dataset->table, column);
    row = kith_dataset_table_row(dataset, row);
    if (!about->is_text)
        return kith_table_number(dataset->table, row, column);
    return about->codes[row] < 0 ? NAN : (double)about->codes[row];
}

/* Whether each class has one value, which no other has. */
static bool renames_classes(const kith_dataset *dataset, size_t column)
{
    size_t n_classes = dataset->n_classes;
    if (n_classes < 2 || n_classes > kith_min(MAX_CLASSES, dataset->n_rows / MIN_ROWS_PER_CLASS))
        return false;
    double of_class[MAX_CLASSES];
    for (size_t c = 0; c < n_classes; c++)
        of_class[c] = NAN;
    for (size_t row = 0; row < dataset->n_rows; row++) {
        double value = cell(dataset, row, column), *own = &of_class[dataset->classes[row]];
        if (value == *own)
            continue;
        if (isnan(value) || !isnan(*own))
            return false;
        for (size_t c = 0; c < n_classes; c++)
            if (of_class[c] == value)
                return false;
        *own = value;
    }
    return true;
}

/* Whether the column is the target in another unit, judged by the line through rows a and b. */
static bool rescales_values(const kith_dataset *dataset, size_t column, size_t a, size_t b)
{
    const double *values = dataset->values, tolerance = 1e-4; /* for rounded digits */
    double origin = cell(dataset, a, column), span = cell(dataset, b, column) - origin;
    for (size_t row = 0; span != 0 && row < dataset->n_rows; row++) {
        double share = (values[row] - values[a]) / (values[b] - values[a]);
        if (!(fabs((cell(dataset, row, column) - origin) / span - share) <= tolerance))
            return false;
    }
    return span != 0;
}

void kith_dataset_note_leaks(kith_dataset *dataset)
{
    if (dataset->n_rows < KITH_ROWS_TO_JUDGE || dataset->n_features < 2 ||
        kith_table_is_array(dataset->table))
        return;
    const double *values = dataset->values;
    size_t lowest = 0, highest = 0;
    for (size_t row = 1; values && row < dataset->n_rows; row++) {
        lowest = values[row] < values[lowest] ? row : lowest;
        highest = values[row] > values[highest] ? row : highest;
    }
    kith_list leaks = {0};
    for (size_t i = 0; i < dataset->n_features; i++) {
        size_t column = dataset->features[i].column;
        if (values ? rescales_values(dataset, column, lowest, highest)
                   : renames_classes(dataset, column))
            kith_list_add(&leaks, kith_column_phrase(dataset->table, column));
    }
    if (leaks.n_items)
        kith_dataset_note(dataset, KITH_WARNING,
                          "the label is restated in column%s %s, so a score says little "
                          "(--drop COLS)",
                          kith_plural(leaks.n_items), leaks.phrase.text);
}
