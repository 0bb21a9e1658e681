/* The two tables of a model of points. Each is written in the stored form and loaded, as a join is.
 */
#include "schema/column_stats.h"
#include "tasks/shrink/intake.h"
#include "transform/projection.h"
#include "table/stored.h"

#include <stdio.h>

static void write_head(const kith_table_info *info, kith_writer *writer)
{
    kith_write_unsigned(writer, 1, KITH_STORED_CELLS);
    kith_write_unsigned(writer, 1, info->format);
    kith_write_unsigned(writer, 1, info->has_header ? KITH_STORED_HAS_NAMES : 0);
    kith_write_unsigned(writer, 1, (uint8_t)info->delimiter);
    kith_write_unsigned(writer, 1, (uint8_t)info->decimal);
    kith_write_unsigned(writer, 4, info->n_rows);
    kith_write_unsigned(writer, 4, info->n_columns);
    kith_write_unsigned(writer, 2, info->n_missing);
    for (size_t i = 0; i < info->n_missing; i++)
        kith_write_string(writer, info->missing[i]);
}

/* What follows the name of a column of plain values. Returns the room for those, or NULL. */
static uint8_t *write_plain(kith_type type, size_t n_rows, kith_writer *writer)
{
    kith_write_unsigned(writer, 1, type);
    kith_write_unsigned(writer, 1, KITH_STYLE_MEASUREMENT);
    kith_write_unsigned(writer, 4, 0);
    return kith_writer_extend(writer, n_rows * kith_type_size(type));
}

static kith_status load(kith_writer *writer, const char *name, kith_table **table,
                        kith_error *error)
{
    kith_status status;
    if (writer->has_failed)
        status = kith_fail(error, KITH_ERR_MEMORY, "%s: no memory for its rows", name);
    else
        status = kith_table_load(writer->bytes, writer->n_bytes, name, table, error);
    free(writer->bytes);
    return status;
}

/* Not gaps, since the reader lets pass what is ambiguous in a column that `like` leaves empty. */
static void write_zeros(const kith_column *about, size_t n_rows, kith_writer *writer)
{
    kith_write_unsigned(writer, 1,
                        (about->has_thousands ? KITH_STORED_HAS_THOUSANDS : 0U) |
                            (about->date_format ? KITH_STORED_HAS_DATES : 0U));
    if (about->name)
        kith_write_string(writer, about->name);
    if (about->date_format)
        kith_write_string(writer, about->date_format);
    uint8_t *values = write_plain(KITH_UINT8, n_rows, writer);
    if (values)
        memset(values, 0, n_rows);
}

/* The first part names the column. The second keeps it from being a column of bytes, whose cells
 * would belong at the end of the table. */
static void write_cells(const kith_table *table, size_t column, bool is_empty, const size_t *rows,
                        size_t n_rows, kith_writer *writer)
{
    const size_t absent = KITH_ABSENT;
    const kith_table_part parts[] = {{table, {rows, &column, 0, 1}},
                                     {table, {rows, &absent, 0, 1}},
                                     {table, {rows, is_empty ? &absent : &column, n_rows, 1}}};
    kith_cells_store(parts, 3, n_rows, writer);
}

/* Codes count up as levels appear. */
static void find_levels(const kith_dataset *dataset, size_t feature, size_t *rows)
{
    for (size_t row = 0, n_found = 0; row < dataset->n_rows; row++)
        if (kith_cells_value(kith_rows_cells(&dataset->matrix, row), feature) == (double)n_found)
            rows[n_found++] = kith_dataset_table_row(dataset, row);
}

static void write_outline(const kith_dataset *dataset, const kith_table_info *info, size_t *rows,
                          kith_writer *writer)
{
    write_head(info, writer);
    for (size_t c = 0, next = 0; c < info->n_columns; c++) {
        bool is_feature = next < dataset->n_features && dataset->features[next].column == c;
        if (is_feature && !dataset->features[next].is_category) {
            write_zeros(&info->columns[c], info->n_rows, writer);
        } else {
            for (size_t i = 0; i < info->n_rows; i++)
                rows[i] = kith_dataset_table_row(dataset, 0);
            if (is_feature)
                find_levels(dataset, next, rows);
            write_cells(dataset->table, c, !is_feature && c != dataset->label_column, rows,
                        info->n_rows, writer);
        }
        next += is_feature;
    }
}

/* A sparse table has numbers alone, and those that are absent are 0. */
static kith_status outline_sparse(const kith_dataset *dataset, const char *name, kith_table **table,
                                  kith_error *error)
{
    size_t n_columns = kith_table_describe(dataset->table)->n_columns, first_row = 0;
    size_t *columns = kith_allocate(n_columns, sizeof *columns);
    if (!columns)
        return kith_dataset_no_memory(dataset, error);
    for (size_t c = 0; c < n_columns; c++)
        columns[c] = KITH_ABSENT;
    kith_table_part part = {dataset->table, {&first_row, columns, 1, n_columns}};
    kith_status status = kith_table_join(&part, 1, name, table, error);
    free(columns);
    return status;
}

kith_status kith_intake_outline(const kith_dataset *dataset, const char *name, kith_table **table,
                                kith_error *error)
{
    kith_table_info info = *kith_table_describe(dataset->table);
    if (info.is_sparse)
        return outline_sparse(dataset, name, table, error);
    info.n_rows = 1;
    for (size_t i = 0; i < dataset->n_features; i++)
        info.n_rows = kith_max(info.n_rows, dataset->features[i].levels.n_words);
    size_t *rows = kith_allocate(info.n_rows, sizeof *rows);
    kith_writer writer = {.has_failed = !rows};
    if (rows)
        write_outline(dataset, &info, rows, &writer);
    free(rows);
    return load(&writer, name, table, error);
}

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
        uint8_t *out = write_plain(KITH_FLOAT32, points->n_rows, writer);
        for (size_t row = 0; out && row < points->n_rows; row++)
            kith_put_value(out, KITH_FLOAT32, row, values[row * points->n_columns + c]);
    }
}

kith_status kith_intake_tabulate(const kith_intake *intake, const kith_matrix *points,
                                 kith_table_part rest, const char *name, kith_table **table,
                                 kith_error *error)
{
    kith_table_info info = *kith_table_describe(rest.table);
    info.format = KITH_FORMAT_DELIMITED;
    info.n_rows = rest.selection.n_rows = points->n_rows;
    info.n_columns = points->n_columns + rest.selection.n_columns;
    kith_writer writer = {0};
    write_head(&info, &writer);
    write_points(intake, points, info.has_header, &writer);
    kith_cells_store(&rest, 1, points->n_rows, &writer);
    return load(&writer, name, table, error);
}
