#include "tasks/explain/explain.h"

kith_named_row kith_name_query(const kith_namer *namer, const kith_rows *queries, size_t query)
{
    char buffer[2 * KITH_CELL_BYTES];
    kith_named_row name = kith_rows_name(queries, query, buffer);
    name.id = kith_arena_text(namer->memory, name.id);
    name.label = kith_arena_text(namer->memory, name.label);
    if (namer->with_values) {
        double *values =
            kith_arena_take(namer->memory, namer->model->rows.matrix.n_columns, sizeof *values);
        if (values)
            kith_model_row_values(namer->model, queries, query, values);
        name.values = values;
    }
    return name;
}

kith_named_row kith_name_model_row(const kith_namer *namer, size_t row)
{
    kith_named_row name = kith_name_query(namer, &namer->model->rows, row);
    name.row = row;
    return name;
}

const char *kith_name_class(const kith_namer *namer, int32_t class_number)
{
    const char *const *names = namer->model->rows.targets.class_names;
    return names ? kith_arena_text(namer->memory, names[class_number]) : NULL;
}
