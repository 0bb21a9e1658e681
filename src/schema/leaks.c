/* Features that restate the label. Most columns are ruled out within their first few rows. */
#include <math.h>

#include "base/memory.h"
#include "schema/column_stats.h"
#include "schema/schema.h"
#include "table/place.h"

/* Classes are compared in pairs, and with few rows each, any column of codes would match them. */
enum { MAX_CLASSES = 1000, MIN_ROWS_PER_CLASS = 5 };

/* A word's code or a number; NaN if missing. */
static double cell(const kith_rows *rows, size_t row, size_t column)
{
    const kith_column *about = kith_column_at(rows->columns.table, column);
    row = kith_rows_table_row(rows, row);
    if (!about->is_text)
        return kith_table_number(rows->columns.table, row, column);
    return about->codes[row] < 0 ? NAN : (double)about->codes[row];
}

/* Whether each class has one value, which no other has. */
static bool renames_classes(const kith_rows *rows, size_t column)
{
    size_t n_classes = rows->targets.n_classes;
    if (n_classes < 2 ||
        n_classes > kith_min(MAX_CLASSES, rows->matrix.n_rows / MIN_ROWS_PER_CLASS))
        return false;
    double of_class[MAX_CLASSES];
    for (size_t c = 0; c < n_classes; c++)
        of_class[c] = NAN;
    for (size_t row = 0; row < rows->matrix.n_rows; row++) {
        double value = cell(rows, row, column), *own = &of_class[rows->targets.classes[row]];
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
static bool rescales_values(const kith_rows *rows, size_t column, size_t a, size_t b)
{
    const double *values = rows->targets.values, tolerance = 1e-4; /* for rounded digits */
    double origin = cell(rows, a, column), span = cell(rows, b, column) - origin;
    for (size_t row = 0; span != 0 && row < rows->matrix.n_rows; row++) {
        double share = (values[row] - values[a]) / (values[b] - values[a]);
        if (!(fabs((cell(rows, row, column) - origin) / span - share) <= tolerance))
            return false;
    }
    return span != 0;
}

void kith_diagnose_leaks(const kith_rows *rows, kith_diagnostics *diagnostics)
{
    const kith_column_map *map = &rows->columns;
    if (!diagnostics || !kith_rows_are_labelled(rows) || rows->matrix.n_rows < KITH_ROWS_TO_JUDGE ||
        map->n_features < 2)
        return;
    const double *values = rows->targets.values;
    size_t lowest = 0, highest = 0;
    for (size_t row = 1; values && row < rows->matrix.n_rows; row++) {
        lowest = values[row] < values[lowest] ? row : lowest;
        highest = values[row] > values[highest] ? row : highest;
    }
    kith_list leaks = {0};
    for (size_t i = 0; i < map->n_features; i++) {
        size_t column = map->features[i];
        if (kith_column_at(map->table, column)->is_measurement)
            continue;
        if (values ? rescales_values(rows, column, lowest, highest) : renames_classes(rows, column))
            kith_list_add(&leaks, kith_column_phrase(map->table, column));
    }
    if (leaks.n_items)
        kith_diagnose(diagnostics, KITH_WARNING,
                      KITH_CAUSE(.code = KITH_CODE_LEAK, .setting = KITH_SETTING_DROP),
                      "the label is restated in column%s %s, so a score says little",
                      kith_plural(leaks.n_items), leaks.phrase.text);
}
