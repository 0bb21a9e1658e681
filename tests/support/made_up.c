#include "support/made_up.h"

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

kith_rows made_up_rows(const made_up *table, bool with_classes)
{
    return (kith_rows){.matrix = {.values = table->features,
                                  .n_rows = table->n_rows,
                                  .n_columns = table->n_columns},
                       .targets = with_classes
                                      ? (kith_targets){.classes = table->classes, .n_classes = 3}
                                      : (kith_targets){.values = table->values}};
}

kith_model *made_up_model(const made_up *table, bool with_classes)
{
    double *targets = test_calloc(table->n_rows, sizeof *targets);
    for (size_t row = 0; row < table->n_rows; row++)
        targets[row] = with_classes ? table->classes[row] : table->values[row];
    kith_matrix rows = made_up_rows(table, with_classes).matrix;
    kith_matrix column = {.values = targets, .n_rows = table->n_rows, .n_columns = 1};
    kith_table *features, *labels;
    assert_int_equal(kith_table_from_matrix("made up", &rows, false, &features, NULL), KITH_OK);
    assert_int_equal(kith_table_from_matrix("labels", &column, false, &labels, NULL), KITH_OK);
    test_free(targets);

    kith_schema_options options = {.labels = labels,
                                   .task = with_classes ? KITH_CLASSIFY : KITH_REGRESS};
    kith_model *model;
    kith_error error;
    if (kith_model_create(features, &options, &model, &error))
        fail_msg("%s", error.message);
    kith_table_free(features);
    kith_table_free(labels);
    return model;
}
