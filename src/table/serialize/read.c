/* No count in a serialized table is believed until the bytes that it promises have been seen. */
#include "table/gaps.h"
#include "table/matrix/narrow.h"
#include "table/serialize/format.h"
#include "table/stats.h"

/* The side of the smallest square that is taken for an image. */
enum { MIN_IMAGE_SIDE = 8 };

/* In all of these, damage fails the reader, and a lack of memory fails the table's arena. */

static void read_values(kith_reader *reader, size_t n, kith_table *table)
{
    kith_type type = table->array.type;
    const uint8_t *bytes = kith_read_items(reader, n, kith_type_size(type));
    void *values = bytes ? kith_arena_take(&table->memory, n, kith_type_size(type)) : NULL;
    table->array.values = values;
    if (values && type == KITH_UINT8)
        memcpy(values, bytes, n);
    for (size_t i = 0; values && i < n && type != KITH_UINT8; i++) {
        double value = kith_get_value(bytes, type, i);
        reader->failed |= isinf(value) || (isnan(value) && table->info.is_sparse);
        kith_value_set(values, type, i, value);
    }
}

static void read_sparse(kith_reader *reader, kith_table *table)
{
    kith_matrix *matrix = &table->array;
    int64_t *starts = kith_arena_zeroed(&table->memory, matrix->n_rows + 1, sizeof *starts);
    if (!starts)
        return;
    for (size_t row = 0; row < matrix->n_rows; row++)
        starts[row + 1] = starts[row] + (int64_t)kith_read_unsigned(reader, 4);
    size_t n_values = (size_t)starts[matrix->n_rows];
    const uint8_t *bytes = kith_read_items(reader, n_values, 4);
    int32_t *columns = bytes ? kith_arena_take(&table->memory, n_values, sizeof *columns) : NULL;
    for (size_t row = 0; columns && row < matrix->n_rows; row++)
        for (int64_t i = starts[row]; i < starts[row + 1]; i++) {
            columns[i] = (int32_t)kith_get_unsigned(bytes + 4 * i, 4);
            reader->failed |= (size_t)columns[i] >= matrix->n_columns ||
                              (i > starts[row] && columns[i] <= columns[i - 1]);
        }
    matrix->row_starts = starts;
    matrix->columns = columns;
    read_values(reader, n_values, table);
}

static void read_source_columns(kith_reader *reader, kith_table *table)
{
    const size_t n = table->info.n_columns;
    const uint8_t *bytes = kith_read_items(reader, n, 4);
    int32_t *sources = bytes ? kith_arena_take(&table->memory, n, sizeof *sources) : NULL;
    for (size_t i = 0; sources && i < n; i++) {
        sources[i] = (int32_t)kith_get_unsigned(bytes + 4 * i, 4);
        reader->failed |= sources[i] < KITH_PADDING_COLUMN || sources[i] > KITH_MAX_COLUMNS;
    }
    table->info.source_columns = sources;
}

static void read_matrix(kith_reader *reader, kith_table *table)
{
    const kith_table_info *info = &table->info;
    uint64_t type = kith_read_unsigned(reader, 1);
    if (type & KITH_SERIAL_IS_NARROWED && info->is_sparse && info->n_rows == 0) {
        type -= KITH_SERIAL_IS_NARROWED;
        read_source_columns(reader, table);
    }
    reader->failed |= type >= KITH_BIT;
    if (reader->failed)
        return;
    table->array = (kith_matrix){NULL, (kith_type)type, info->n_rows, .n_columns = info->n_columns};
    if (info->is_sparse)
        read_sparse(reader, table);
    else
        read_values(reader, info->n_rows * info->n_columns, table);
}

static kith_status read_missing(kith_reader *reader, kith_table *table, kith_error *error)
{
    const char *spellings[KITH_MAX_MISSING];
    size_t n = kith_read_unsigned(reader, 2);
    reader->failed |= n > KITH_MAX_MISSING;
    for (size_t i = 0; i < n && !reader->failed; i++)
        spellings[i] = kith_read_cell_text(reader);
    return reader->failed ? KITH_OK : kith_table_set_missing(table, spellings, n, error);
}

/* Gives the columns the properties of each run in turn. */
static void read_runs(kith_reader *reader, kith_table *table)
{
    size_t n_columns = table->info.n_columns;
    unsigned last = table->info.n_rows == 0 ? KITH_SERIAL_IS_EMPTY : KITH_SERIAL_IS_UNUSED;
    for (size_t column = 0; column < n_columns && !reader->failed;) {
        uint64_t properties = kith_read_unsigned(reader, 1), n = kith_read_unsigned(reader, 4);
        reader->failed |= properties / 2 >= last || n == 0 || n > n_columns - column;
        for (; n > 0 && !reader->failed; n--) {
            kith_column *about = &table->columns[column++];
            about->is_declared = properties & KITH_SERIAL_IS_DECLARED;
            about->is_measurement = properties & KITH_SERIAL_IS_MEASUREMENT;
            about->is_unused = properties & KITH_SERIAL_IS_UNUSED;
            about->is_text = properties & KITH_SERIAL_IS_TEXT;
            about->is_empty = properties & KITH_SERIAL_IS_EMPTY;
        }
    }
}

static void read_properties(kith_reader *reader, kith_table *table)
{
    kith_table_info *info = &table->info;
    size_t label_number = kith_read_unsigned(reader, 4);
    info->label_column = label_number ? label_number - 1 : KITH_NO_COLUMN;
    info->image_height = kith_read_unsigned(reader, 4);
    info->image_width = kith_read_unsigned(reader, 4);
    reader->failed |=
        label_number > info->n_columns || info->image_height * info->image_width > info->n_columns;

    kith_reader hashes = kith_read_part(reader, 4 * kith_read_unsigned(reader, 4));
    kith_write_bytes(&table->word_hashes, hashes.at, hashes.n_left);
    table->memory.failed |= table->word_hashes.failed;
    read_runs(reader, table);
}

/* Without properties, the rows of IDX are taken to be square images if they can be. */
static void guess_image(kith_table_info *info)
{
    size_t side = (size_t)sqrt((double)info->n_columns);
    if (info->format == KITH_FORMAT_IDX && side >= MIN_IMAGE_SIDE && side * side == info->n_columns)
        info->image_height = info->image_width = side;
}

static kith_status fail_damaged(const kith_table *table, kith_error *error)
{
    return kith_fail(error, KITH_ERR_DATA, "%s: its rows are damaged: copy or fit it again",
                     table->info.source);
}

static kith_status read_table(kith_reader *reader, kith_table *table, kith_error *error)
{
    uint64_t form = kith_read_unsigned(reader, 1), format = kith_read_unsigned(reader, 1);
    uint64_t flags = kith_read_unsigned(reader, 1), delimiter = kith_read_unsigned(reader, 1);
    uint64_t decimal = kith_read_unsigned(reader, 1);
    size_t n_rows = kith_read_unsigned(reader, 4), n_columns = kith_read_unsigned(reader, 4);
    bool is_sparse = form == KITH_SERIAL_SPARSE, has_names = flags & KITH_SERIAL_HAS_NAMES;
    bool has_properties = flags & KITH_SERIAL_HAS_PROPERTIES;
    bool is_from_memory = has_properties && format == KITH_FORMAT_MEMORY;
    reader->failed |=
        form > KITH_SERIAL_SPARSE || flags / 2 >= KITH_SERIAL_HAS_PROPERTIES ||
        (!is_from_memory &&
         (format > KITH_FORMAT_LIBSVM || is_sparse != (format == KITH_FORMAT_LIBSVM))) ||
        delimiter > INT8_MAX || (decimal && decimal != '.' && decimal != ',') ||
        (has_names && form != KITH_SERIAL_CELLS) || (n_rows == 0 && !has_properties) ||
        n_rows > KITH_MAX_ROWS || n_columns == 0 || n_columns > KITH_MAX_COLUMNS ||
        n_rows * (is_sparse ? 1 : n_columns) > reader->n_left;
    if (reader->failed)
        return fail_damaged(table, error);

    kith_table_info *info = &table->info;
    info->format = (kith_format)format;
    info->n_rows = n_rows;
    info->has_header = has_names;
    info->is_sparse = is_sparse;
    info->is_zero_based = flags & KITH_SERIAL_IS_ZERO_BASED;
    info->delimiter = (char)delimiter;
    info->decimal = (char)decimal;
    KITH_TRY(read_missing(reader, table, error));
    KITH_TRY(kith_table_add_columns(table, n_columns, error));
    if (has_properties)
        read_properties(reader, table);
    else
        guess_image(info);
    if (form != KITH_SERIAL_CELLS)
        read_matrix(reader, table);
    if ((form == KITH_SERIAL_CELLS && !kith_read_cells(reader, table)) || table->memory.failed)
        return kith_table_fail_memory(table, error);
    if (reader->failed)
        return fail_damaged(table, error);
    if (n_rows == 0)
        return KITH_OK;

    kith_job job;
    kith_job_start(&job, NULL, 0);
    KITH_TRY(kith_table_describe_columns(table, error));
    return kith_table_find_levels(table, &job, error);
}

kith_status kith_table_deserialize(kith_reader *reader, const char *source, kith_table **out,
                                   kith_error *error)
{
    KITH_TRY(kith_table_start(source, out, error));
    return kith_table_finish(read_table(reader, *out, error), out);
}
