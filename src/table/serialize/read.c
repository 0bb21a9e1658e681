/* No count in a stored table is believed until the bytes that it promises have been seen. */
#include "base/memory.h"
#include "io/formats/array.h"
#include "table/levels.h"
#include "table/limits.h"
#include "table/serialize/format.h"
#include "table/stats.h"

/* These return false if memory runs out. Damage fails the reader. */

static kith_type read_type(kith_reader *reader)
{
    uint64_t type = kith_read_unsigned(reader, 1);
    reader->has_failed |= type > KITH_UINT8;
    return reader->has_failed ? KITH_UINT8 : (kith_type)type;
}

static bool load_values(kith_reader *reader, size_t n, bool may_be_missing, kith_matrix *matrix)
{
    kith_type type = matrix->type;
    const uint8_t *stored = kith_read_items(reader, n, kith_type_size(type));
    if (!stored)
        return true;
    void *values = kith_allocate(n, kith_type_size(type));
    matrix->values = values;
    if (!values)
        return false;
    if (type == KITH_UINT8)
        memcpy(values, stored, n);
    for (size_t i = 0; i < n && type != KITH_UINT8; i++) {
        double value = kith_get_value(stored, type, i);
        reader->has_failed |= isinf(value) || (isnan(value) && !may_be_missing);
        kith_value_set(values, type, i, value);
    }
    return true;
}

static bool load_sparse(kith_reader *reader, kith_matrix *matrix)
{
    const uint8_t *counts = kith_read_items(reader, matrix->n_rows, 4);
    if (!counts)
        return true;
    int64_t *starts = kith_allocate(matrix->n_rows + 1, sizeof *starts);
    matrix->row_starts = starts;
    if (!starts)
        return false;
    starts[0] = 0;
    for (size_t row = 0; row < matrix->n_rows; row++)
        starts[row + 1] = starts[row] + (int64_t)kith_load_unsigned(counts + 4 * row, 4, false);

    size_t n_values = (size_t)starts[matrix->n_rows];
    const uint8_t *stored = kith_read_items(reader, n_values, 4);
    if (!stored)
        return true;
    int32_t *columns = kith_allocate(n_values, sizeof *columns);
    matrix->columns = columns;
    if (!columns)
        return false;
    for (size_t row = 0; row < matrix->n_rows; row++)
        for (int64_t i = starts[row], previous = -1; i < starts[row + 1]; i++) {
            int64_t column = (int64_t)kith_load_unsigned(stored + 4 * i, 4, false);
            reader->has_failed |= column <= previous || (size_t)column >= matrix->n_columns;
            columns[i] = (int32_t)column;
            previous = column;
        }
    return load_values(reader, n_values, false, matrix);
}

static bool load_matrix(kith_reader *reader, kith_table *table, size_t n_columns)
{
    const kith_table_info *info = &table->info;
    table->array =
        (kith_matrix){.type = read_type(reader), .n_rows = info->n_rows, .n_columns = n_columns};
    if (info->is_sparse)
        return load_sparse(reader, &table->array);
    return load_values(reader, info->n_rows * n_columns, true, &table->array);
}

static bool load_missing(kith_reader *reader, kith_table *table)
{
    const char *spellings[KITH_MAX_MISSING];
    size_t n = kith_read_unsigned(reader, 2);
    reader->has_failed |= n > KITH_MAX_MISSING;
    for (size_t i = 0; i < n && !reader->has_failed; i++)
        spellings[i] = kith_read_string(reader);
    return reader->has_failed || kith_table_set_missing(table, spellings, n, NULL) == KITH_OK;
}

static bool load(kith_reader *reader, kith_table *table)
{
    uint64_t form = kith_read_unsigned(reader, 1), format = kith_read_unsigned(reader, 1);
    uint64_t flags = kith_read_unsigned(reader, 1), delimiter = kith_read_unsigned(reader, 1);
    uint64_t decimal = kith_read_unsigned(reader, 1);
    size_t n_rows = kith_read_unsigned(reader, 4), n_columns = kith_read_unsigned(reader, 4);
    bool is_sparse = form == KITH_STORED_SPARSE, has_names = flags & KITH_STORED_HAS_NAMES;
    reader->has_failed |=
        form > KITH_STORED_SPARSE || format > KITH_FORMAT_LIBSVM ||
        flags > (KITH_STORED_HAS_NAMES | KITH_STORED_IS_ZERO_BASED) || delimiter > INT8_MAX ||
        (decimal && decimal != '.' && decimal != ',') ||
        is_sparse != (format == KITH_FORMAT_LIBSVM) || (has_names && form != KITH_STORED_CELLS) ||
        n_rows == 0 || n_rows > KITH_MAX_ROWS || n_columns == 0 || n_columns > KITH_MAX_COLUMNS ||
        n_rows * (is_sparse ? 1 : n_columns) > reader->n_left;
    if (reader->has_failed)
        return true;

    kith_table_info *info = &table->info;
    info->format = (kith_format)format;
    info->n_rows = n_rows;
    info->has_header = has_names;
    info->is_sparse = is_sparse;
    info->is_zero_based = flags & KITH_STORED_IS_ZERO_BASED;
    info->delimiter = (char)delimiter;
    info->decimal = (char)decimal;
    if (!load_missing(reader, table) ||
        (form != KITH_STORED_CELLS && !load_matrix(reader, table, n_columns)))
        return false;
    if (reader->has_failed)
        return true;
    return kith_table_add_columns(table, n_columns, NULL) == KITH_OK &&
           (form != KITH_STORED_CELLS || kith_cells_load(reader, table));
}

static kith_status fill(kith_table *table, kith_reader *reader, kith_error *error)
{
    if (!load(reader, table))
        return kith_table_fail_memory(table, error);
    if (reader->has_failed || reader->n_left > 0)
        return kith_fail(error, KITH_ERR_DATA, "%s: its rows are damaged: copy or fit it again",
                         table->source);
    kith_job job;
    kith_job_start(&job, NULL, 0);
    kith_status status = kith_survey(table, error);
    return status == KITH_OK ? kith_levels_find(table, &job, error) : status;
}

kith_status kith_table_load(const void *bytes, size_t n_bytes, const char *source, kith_table **out,
                            kith_error *error)
{
    kith_status status = kith_table_create(source, out, error);
    if (status == KITH_OK)
        status = fill(*out, &(kith_reader){.at = bytes, .n_left = n_bytes}, error);
    if (status != KITH_OK) {
        kith_table_free(*out);
        *out = NULL;
    }
    return status;
}
