/* Points as a table. It is written in the stored form and loaded, as a join is. */
#include "model/columns.h"
#include "model/shrink/intake.h"
#include "prepare/projector.h"
#include "table/stored.h"

#include <stdio.h>

/* Walks through the axes. */
typedef struct {
    size_t feature, level;
} axis;

/* "pc1" and so on; or, if the axes were kept, "age", "port=Cherbourg" and so on. */
static void write_name(const kith_intake *intake, size_t dimension, axis *next, kith_writer *writer)
{
    const kith_projector *projector = intake->projector;
    if (projector->basis || !kith_table_describe(intake->original->table)->has_header) {
        char name[32];
        snprintf(name, sizeof name, "%s%zu", isnan(projector->info.variance) ? "rp" : "pc",
                 dimension + 1);
        kith_write_string(writer, name);
        return;
    }
    const kith_dataset *original = intake->original->dataset;
    const kith_feature *feature = &original->features[next->feature];
    const char *name = kith_column_at(original->table, feature->column)->name;
    if (feature->is_category) {
        kith_write_bytes(writer, name, strlen(name));
        kith_write_bytes(writer, "=", 1);
        name = feature->levels.words[next->level].spelling;
    }
    kith_write_string(writer, name);
    if (++next->level >= projector->n_levels[next->feature])
        *next = (axis){next->feature + 1, 0};
}

static void write_points(const kith_intake *intake, const kith_matrix *points, bool has_names,
                         kith_writer *writer)
{
    const float *values = points->values;
    axis next = {0};
    for (size_t c = 0; c < points->n_columns; c++) {
        kith_write_unsigned(writer, 1, 0);
        if (has_names)
            write_name(intake, c, &next, writer);
        kith_write_unsigned(writer, 1, KITH_FLOAT32);
        kith_write_unsigned(writer, 1, KITH_STYLE_MEASUREMENT);
        kith_write_unsigned(writer, 4, 0);
        uint8_t *out = kith_writer_extend(writer, points->n_rows * sizeof *values);
        for (size_t row = 0; out && row < points->n_rows; row++)
            kith_put_value(out, KITH_FLOAT32, row, values[row * points->n_columns + c]);
    }
}

kith_status kith_intake_tabulate(const kith_intake *intake, const kith_matrix *points,
                                 kith_table_part rest, const char *name, kith_table **table,
                                 kith_error *error)
{
    const kith_table_info *from = kith_table_describe(rest.table);
    bool has_names = from->has_header;
    kith_writer writer = {0};
    kith_write_unsigned(&writer, 1, KITH_STORED_CELLS);
    kith_write_unsigned(&writer, 1, KITH_FORMAT_DELIMITED);
    kith_write_unsigned(&writer, 1, has_names ? KITH_STORED_HAS_NAMES : 0);
    kith_write_unsigned(&writer, 1, (uint8_t)from->delimiter);
    kith_write_unsigned(&writer, 1, (uint8_t)from->decimal);
    kith_write_unsigned(&writer, 4, points->n_rows);
    kith_write_unsigned(&writer, 4, points->n_columns + rest.selection.n_columns);
    kith_write_unsigned(&writer, 2, 0);
    write_points(intake, points, has_names, &writer);
    rest.selection.n_rows = points->n_rows;
    kith_cells_store(&rest, 1, points->n_rows, &writer);
    kith_status status;
    if (writer.has_failed)
        status = kith_fail(error, KITH_ERR_MEMORY, "%s: no memory for its rows", name);
    else
        status = kith_table_load(writer.bytes, writer.n_bytes, name, table, error);
    free(writer.bytes);
    return status;
}
