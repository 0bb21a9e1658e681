#include "learn/made_up.h"

#include "base/random.h"

#include <string.h>

made_up make_up(size_t n_rows, size_t n_columns, double noise, uint64_t seed)
{
    made_up table = {n_rows, n_columns, test_calloc(n_rows * n_columns, sizeof(double)),
                     test_calloc(n_rows, sizeof(double)), test_calloc(n_rows, sizeof(int32_t))};
    kith_random random = {seed};
    for (size_t row = 0; row < n_rows; row++) {
        double *x = table.features + row * n_columns;
        for (size_t c = 0; c < n_columns; c++)
            x[c] = kith_random_unit(&random);
        double value = table.values[row] = x[0] * x[1] + noise * kith_random_unit(&random);
        table.classes[row] = (value > 0.25 + noise / 2) + (value > 0.5 + noise * 0.8);
    }
    return table;
}

void made_up_free(made_up *table)
{
    test_free(table->features);
    test_free(table->values);
    test_free(table->classes);
}

void made_up_copy_row(made_up *table, size_t from, size_t to)
{
    memmove(table->features + to * table->n_columns, table->features + from * table->n_columns,
            table->n_columns * sizeof(double));
    table->values[to] = table->values[from];
    table->classes[to] = table->classes[from];
}

kith_examples made_up_examples(const made_up *table, bool with_classes)
{
    return (kith_examples){
        .rows = {.values = table->features, .n_rows = table->n_rows, .n_columns = table->n_columns},
        .targets = with_classes ? (kith_targets){table->classes, 3, NULL}
                                : (kith_targets){.values = table->values}};
}
