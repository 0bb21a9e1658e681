/* The values of a binary array, which IDX and NPY describe with different headers. */
#include "base/system/mapping.h"
#include "io/formats/formats.h"

#include <math.h>

/* Rows to transpose together: a cache line of each column, even of bytes. */
enum { TILE_ROWS = 64 };

kith_status kith_array_read_header(kith_file_reader *reader, size_t n_bytes, void *out,
                                   kith_error *error)
{
    size_t n_read;
    KITH_TRY(kith_source_read(reader->source, n_bytes, out, &n_read, error));
    if (n_read < n_bytes)
        return kith_fail(error, KITH_ERR_DATA,
                         "%s: it is truncated within its header: copy or download it again",
                         reader->table->info.source);
    return KITH_OK;
}

/* The narrowest type that holds any item, but for the largest 64-bit integers. */
static kith_type holding_type(const kith_array *array)
{
    if (array->item_bytes == 1)
        return array->kind == 'u' ? KITH_UINT8 : KITH_INT8;
    if (array->kind == 'f' && array->item_bytes == 2)
        return KITH_FLOAT16;
    return array->item_bytes <= (array->kind == 'f' ? 4U : 2U) ? KITH_FLOAT32 : KITH_FLOAT64;
}

static bool needs_decoding(const kith_array *array)
{
    if (array->item_bytes == 1)
        return false;
    return array->kind != 'f' || array->is_big_endian == KITH_IS_LITTLE_ENDIAN;
}

static double decode_float(uint64_t bits, size_t n_bytes)
{
    if (n_bytes == sizeof(double)) {
        double value;
        memcpy(&value, &bits, sizeof value);
        return value;
    }
    return n_bytes == sizeof(float) ? kith_float_from_bits((uint32_t)bits)
                                    : kith_float16_to_float((uint16_t)bits);
}

/* False if a double cannot hold the item. */
static bool decode(const kith_array *array, const uint8_t *item, double *out)
{
    uint64_t bits = kith_load_unsigned(item, array->item_bytes, array->is_big_endian);
    if (array->kind == 'f') {
        *out = decode_float(bits, array->item_bytes);
        return true;
    }
    uint64_t sign = (uint64_t)1 << (8 * array->item_bytes - 1);
    bool is_negative = array->kind == 'i' && (bits & sign);
    uint64_t magnitude = is_negative ? 2 * sign - bits : bits;
    double value = (double)magnitude;
    *out = is_negative ? -value : value;
    return value < 0x1p64 && (uint64_t)value == magnitude;
}

/* The column of the nth run of values down the first axis, in Fortran's order. */
static size_t column_of_run(const kith_array *array, size_t run)
{
    size_t column = 0;
    for (size_t axis = 1; axis < array->n_axes; axis++) {
        column = column * array->shape[axis] + run % array->shape[axis];
        run /= array->shape[axis];
    }
    return column;
}

static kith_status fail_inexact(const kith_table *table, const kith_array *array, size_t item,
                                kith_error *error)
{
    size_t n_rows = table->info.n_rows, n_columns = table->info.n_columns;
    bool is_fortran = array->is_first_axis_fastest;
    size_t row = is_fortran ? item % n_rows : item / n_columns;
    size_t column = is_fortran ? column_of_run(array, item / n_rows) : item % n_columns;
    return kith_fail_at(error, table, row, column, KITH_CAUSE(0),
                        "the integer is too large for float64 to hold exactly: subtract an offset, "
                        "or save the array as float64 to round it");
}

static kith_status fail_truncated(const kith_table *table, const kith_array *array,
                                  size_t n_columns, kith_error *error)
{
    return kith_fail(error, KITH_ERR_DATA,
                     "%s: it is truncated: its header promises %zu rows of %zu bytes, which is "
                     "more than it holds: copy or download it again",
                     table->info.source, array->shape[0], n_columns * array->item_bytes);
}

/* In the file's order. */
static kith_status read_values(kith_file_reader *reader, void *values, kith_error *error)
{
    const kith_table *table = reader->table;
    const kith_array *array = &reader->array;
    size_t n_items = table->info.n_rows * table->info.n_columns, item_bytes = array->item_bytes;
    size_t n_block_items = kith_divide_up(reader->block_bytes, item_bytes);
    KITH_SCOPED_BLOCK uint8_t *block = kith_allocate(n_block_items, item_bytes);
    if (!values || !block)
        return kith_table_fail_memory(table, error);
    bool decodes = needs_decoding(array);
    for (size_t first = 0; first < n_items; first += n_block_items) {
        size_t n = kith_min(n_block_items, n_items - first), n_read;
        uint8_t *items = decodes ? block : (uint8_t *)values + first * item_bytes;
        KITH_TRY(kith_source_read(reader->source, n * item_bytes, items, &n_read, error));
        if (n_read < n * item_bytes)
            return fail_truncated(table, array, table->info.n_columns, error);
        for (size_t i = 0; decodes && i < n; i++) {
            double value;
            if (!decode(array, items + i * item_bytes, &value))
                return fail_inexact(table, array, first + i, error);
            kith_value_set(values, table->array.type, first + i, value);
        }
        KITH_TRY(kith_file_reader_advance(reader, error));
    }

    /* Reaching the end is also what checks a gzip file's CRC. */
    kith_span rest = {0};
    if (!table->info.has_more)
        KITH_TRY(kith_source_peek(reader->source, 1, &rest, error));
    if (rest.n_bytes > 0)
        return kith_fail(error, KITH_ERR_DATA,
                         "%s: it goes on after the %zu rows that its header promises: save one "
                         "array to a file",
                         table->info.source, array->shape[0]);
    return KITH_OK;
}

static kith_status read_transposed(kith_file_reader *reader, void *values, kith_error *error)
{
    size_t n_rows = reader->table->info.n_rows, n_columns = reader->table->info.n_columns;
    kith_type type = reader->table->array.type;
    KITH_SCOPED_BLOCK void *runs = kith_allocate(n_rows * n_columns, kith_type_size(type));
    if (!values || !runs)
        return kith_table_fail_memory(reader->table, error);
    KITH_TRY(read_values(reader, runs, error));
    for (size_t first = 0; first < n_rows; first += TILE_ROWS)
        for (size_t run = 0; run < n_columns; run++) {
            size_t column = column_of_run(&reader->array, run);
            for (size_t row = first; row < kith_min(first + TILE_ROWS, n_rows); row++)
                kith_value_set(values, type, row * n_columns + column,
                               kith_value_get(runs, type, run * n_rows + row));
        }
    return KITH_OK;
}

static kith_status read_rows(kith_file_reader *reader, kith_error *error)
{
    kith_table *table = reader->table;
    const kith_array *array = &reader->array;
    size_t n_items = table->info.n_rows * table->info.n_columns;
    kith_type type = holding_type(array);
    table->array =
        (kith_matrix){NULL, type, table->info.n_rows, .n_columns = table->info.n_columns};
    size_t n_bytes = n_items * array->item_bytes, size = 0;
    int file = kith_source_mappable(reader->source, n_bytes, array->item_bytes);
    if (file >= 0 && reader->options.may_map && !needs_decoding(array) &&
        !array->is_first_axis_fastest)
        table->mapping = kith_mapping_create(file, table->info.source, &size);
    if (size != kith_source_size(reader->source))
        kith_mapping_free(kith_steal(&table->mapping));
    if (table->mapping) {
        table->array.values = (const char *)table->mapping + size - n_bytes;
        table->is_borrowed = table->info.is_mapped = true;
    } else {
        void *values = kith_arena_take(&table->memory, n_items, kith_type_size(type));
        table->array.values = values;
        KITH_TRY(
            (array->is_first_axis_fastest ? read_transposed : read_values)(reader, values, error));
    }
    return kith_table_describe_columns(table, error);
}

kith_status kith_array_start(kith_file_reader *reader, kith_error *error)
{
    kith_table *table = reader->table;
    const kith_array *array = &reader->array;
    size_t n_rows = array->n_axes > 0 ? array->shape[0] : 0, n_columns = 1;
    for (size_t axis = 1; axis < array->n_axes; axis++)
        n_columns = kith_product(n_columns, array->shape[axis]);
    if (n_rows == 0 || n_columns == 0)
        return kith_fail(error, KITH_ERR_DATA, "%s: the array has no %s", table->info.source,
                         n_rows == 0 ? "rows" : "columns");
    size_t n_bytes = kith_product(kith_product(n_rows, n_columns), array->item_bytes);
    if (n_rows > KITH_MAX_ROWS || n_bytes > (size_t)KITH_MAX_FILE_GIB << 30)
        return kith_fail(error, KITH_ERR_DATA,
                         "%s: its header promises %zu rows of %zu values, but the limits are %d "
                         "rows and %d GiB: it is damaged, or needs splitting",
                         table->info.source, n_rows, n_columns, KITH_MAX_ROWS, KITH_MAX_FILE_GIB);

    table->info.n_rows = n_rows;
    if (n_columns <= KITH_MAX_COLUMNS && n_bytes > kith_source_bound(reader->source))
        return fail_truncated(table, array, n_columns, error);
    reader->read_rows = read_rows;
    return kith_table_add_columns(table, n_columns, error);
}
