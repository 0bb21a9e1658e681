#include "table/serialize.h"
#include "table/serialize/format.h"

static kith_status complete_part(kith_table_part *part, const kith_table_part *first,
                                 kith_error *error)
{
    KITH_TRY(kith_part_complete(part, error));
    const kith_table_info *info = &part->table->info;
    size_t n_columns = part->selection.n_columns;
    if (n_columns != first->selection.n_columns)
        return kith_fail(error, KITH_ERR_ARGUMENT, "%s: %zu columns cannot join the %zu of %s",
                         info->source, n_columns, first->selection.n_columns,
                         first->table->info.source);
    for (size_t i = 0; i < n_columns && !info->is_sparse; i++) {
        size_t column = kith_pick(part->selection.columns, i);
        if (column >= info->n_columns && column != KITH_ABSENT)
            return kith_table_fail_column(part->table, column, error);
    }
    return KITH_OK;
}

static unsigned choose_form(const kith_table_part *parts, size_t n_parts)
{
    if (parts[0].table->info.is_sparse)
        return KITH_SERIAL_SPARSE;
    for (const kith_table_part *part = parts; part < parts + n_parts; part++) {
        if (part->table->array.n_columns == 0 || part->table->info.is_sparse)
            return KITH_SERIAL_CELLS;
        for (size_t i = 0; i < part->selection.n_columns; i++)
            if (!kith_part_column(part, i))
                return KITH_SERIAL_CELLS;
    }
    return KITH_SERIAL_DENSE;
}

static void write_description(const kith_table_part *parts, size_t n_parts, size_t n_rows,
                              unsigned form, kith_writer *writer)
{
    const kith_table_info *info = &parts[0].table->info;
    char decimal = 0;
    for (size_t i = 0; i < n_parts && !decimal; i++)
        decimal = parts[i].table->info.decimal;
    kith_write_unsigned(writer, 1, form);
    kith_write_unsigned(writer, 1, info->format);
    kith_write_unsigned(writer, 1,
                        KITH_SERIAL_HAS_PROPERTIES |
                            (info->has_header ? KITH_SERIAL_HAS_NAMES : 0U) |
                            (info->is_zero_based ? KITH_SERIAL_IS_ZERO_BASED : 0U));
    kith_write_unsigned(writer, 1, (uint8_t)info->delimiter);
    kith_write_unsigned(writer, 1, (uint8_t)decimal);
    kith_write_unsigned(writer, 4, n_rows);
    kith_write_unsigned(writer, 4, parts[0].selection.n_columns);
    kith_write_unsigned(writer, 2, info->n_missing);
    for (size_t i = 0; i < info->n_missing; i++)
        kith_write_string(writer, info->missing[i]);
}

/* A column that the table lacks is a measurement if its others are. */
static unsigned find_properties(const kith_table_part *part, size_t i, bool is_head)
{
    const kith_column *column = kith_part_column(part, i);
    if (!column)
        return kith_table_describe(part->table)->columns[0].is_measurement
                   ? KITH_SERIAL_IS_MEASUREMENT
                   : 0;
    return (column->is_declared ? KITH_SERIAL_IS_DECLARED : 0U) |
           (column->is_measurement ? KITH_SERIAL_IS_MEASUREMENT : 0U) |
           (column->is_unused ? KITH_SERIAL_IS_UNUSED : 0U) |
           (is_head && column->is_text ? KITH_SERIAL_IS_TEXT : 0U) |
           (is_head && column->is_empty ? KITH_SERIAL_IS_EMPTY : 0U);
}

static void write_properties(const kith_table_part *part, bool is_head, kith_writer *writer)
{
    const kith_table *table = part->table;
    size_t n_columns = part->selection.n_columns, label_number = 0;
    for (size_t i = 0; i < n_columns && table->info.label_column != KITH_NO_COLUMN; i++)
        if (kith_pick(part->selection.columns, i) == table->info.label_column)
            label_number = i + 1;
    bool has_all = n_columns == table->info.n_columns;
    kith_write_unsigned(writer, 4, label_number);
    kith_write_unsigned(writer, 4, has_all ? table->info.image_height : 0);
    kith_write_unsigned(writer, 4, has_all ? table->info.image_width : 0);

    kith_write_unsigned(writer, 4, table->word_hashes.n_bytes / 4);
    kith_write_bytes(writer, table->word_hashes.bytes, table->word_hashes.n_bytes);

    for (size_t first = 0, end = 0; first < n_columns; first = end) {
        unsigned properties = find_properties(part, first, is_head);
        while (end < n_columns && find_properties(part, end, is_head) == properties)
            end++;
        kith_write_unsigned(writer, 1, properties);
        kith_write_unsigned(writer, 4, end - first);
    }
}

static void write_dense_part(const kith_table_part *part, kith_type type, kith_writer *writer)
{
    const kith_matrix array = part->table->array;
    const kith_selection chosen = part->selection;
    size_t row_bytes = chosen.n_columns * kith_type_size(type);
    uint8_t *out = kith_writer_extend(writer, kith_product(chosen.n_rows, row_bytes));
    for (size_t i = 0; out && i < chosen.n_rows; i++, out += row_bytes) {
        const void *row = kith_matrix_row(&array, kith_pick(chosen.rows, i));
        if (array.type == KITH_UINT8 && type == KITH_UINT8 && !chosen.columns)
            memcpy(out, row, row_bytes);
        else
            for (size_t j = 0; j < chosen.n_columns; j++)
                kith_put_value(out, type, j,
                               kith_value_get(row, array.type, kith_pick(chosen.columns, j)));
    }
}

static void write_dense(const kith_table_part *parts, size_t n_parts, kith_writer *writer)
{
    kith_type type = KITH_BIT;
    for (const kith_table_part *part = parts; part < parts + n_parts; part++)
        for (size_t i = 0; i < part->selection.n_columns; i++) {
            const kith_column *column = kith_part_column(part, i);
            type = kith_type_wider(type, column->type);
            if (column->n_missing > 0 && !kith_type_describe(type)->is_float)
                type = KITH_FLOAT32;
        }
    type = type == KITH_BIT ? KITH_UINT8 : type;
    kith_write_unsigned(writer, 1, type);
    for (size_t i = 0; i < n_parts; i++)
        write_dense_part(&parts[i], type, writer);
}

static kith_status write_sparse(const kith_table_part *parts, size_t n_parts, kith_writer *writer,
                                kith_error *error)
{
    kith_matrix matrix;
    KITH_SCOPED_BLOCK void *storage = NULL;
    KITH_TRY(kith_sparse_gather(parts, n_parts, &matrix, &storage, error));
    size_t n_values = kith_matrix_count_stored(&matrix);
    const int32_t *sources = matrix.n_rows == 0 ? parts[0].table->info.source_columns : NULL;
    kith_write_unsigned(writer, 1, matrix.type | (sources ? KITH_SERIAL_IS_NARROWED : 0U));
    for (size_t column = 0; sources && column < matrix.n_columns; column++)
        kith_write_unsigned(writer, 4, (uint32_t)sources[column]);
    for (size_t row = 0; row < matrix.n_rows; row++)
        kith_write_unsigned(writer, 4, kith_matrix_stored(&matrix, row).n);
    uint8_t *out = kith_writer_extend(writer, n_values * (4 + kith_type_size(matrix.type)));
    for (size_t i = 0; out && i < n_values; i++) {
        kith_put_unsigned(out + 4 * i, 4, (uint64_t)matrix.columns[i]);
        kith_put_value(out + 4 * n_values, matrix.type, i,
                       kith_value_get(matrix.values, matrix.type, i));
    }
    return KITH_OK;
}

kith_status kith_parts_serialize(const kith_table_part *given, size_t n_parts, kith_writer *writer,
                                 kith_error *error)
{
    if (n_parts == 0)
        return kith_fail(error, KITH_ERR_ARGUMENT, "a table needs at least one part");
    KITH_SCOPED_BLOCK kith_table_part *parts = kith_allocate(n_parts, sizeof *parts);
    if (!parts)
        return kith_table_fail_memory(given[0].table, error);
    size_t n_rows = 0;
    for (size_t i = 0; i < n_parts; i++) {
        parts[i] = given[i];
        KITH_TRY(complete_part(&parts[i], &parts[0], error));
        n_rows += parts[i].selection.n_rows;
    }
    size_t n_columns = parts[0].selection.n_columns;
    bool is_head = n_parts == 1 && parts[0].table->info.n_rows == 0;
    if ((n_rows == 0 && !is_head) || n_rows > KITH_MAX_ROWS || n_columns == 0 ||
        n_columns > KITH_MAX_COLUMNS)
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "%s: %zu rows of %zu columns make no table, which has from 1 to %d rows "
                         "and from 1 to %d columns",
                         parts[0].table->info.source, n_rows, n_columns, KITH_MAX_ROWS,
                         KITH_MAX_COLUMNS);
    unsigned form = choose_form(parts, n_parts);
    write_description(parts, n_parts, n_rows, form, writer);
    write_properties(&parts[0], is_head, writer);
    if (form == KITH_SERIAL_SPARSE)
        KITH_TRY(write_sparse(parts, n_parts, writer, error));
    else if (form == KITH_SERIAL_DENSE)
        write_dense(parts, n_parts, writer);
    else
        kith_write_cells(parts, n_parts, n_rows, writer);
    if (writer->failed)
        return kith_fail(error, KITH_ERR_MEMORY, "%s: no memory to copy its rows",
                         parts[0].table->info.source);
    return KITH_OK;
}

/* Joining is serializing and deserializing, so a model in memory and its file cannot differ. */
kith_status kith_table_join(const kith_table_part *parts, size_t n_parts, const char *source,
                            kith_table **out, kith_error *error)
{
    *out = NULL;
    kith_writer writer = {0};
    kith_status status = kith_parts_serialize(parts, n_parts, &writer, error);
    KITH_SCOPED_BLOCK uint8_t *bytes = writer.bytes;
    return status ? status
                  : kith_table_deserialize(&(kith_reader){bytes, .n_left = writer.n_bytes}, source,
                                           out, error);
}
