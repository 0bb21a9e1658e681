/* Cells are written by column but lie by row, so the rows are walked twice: once to learn what each
 * column needs, and once to write every cell to its place. */
#include "base/dictionary.h"
#include "table/serialize/format.h"

typedef struct {
    bool is_bytes, is_text, has_thousands, has_na_level;
    const char *name, *date_format, *unit;

    kith_dictionary spellings; /* each key is a spelling as it is written */
    uint32_t styles;           /* a bit for each that a cell has */
    kith_type type;
    size_t code_bytes, codes_at, values_at; /* the last two are offsets in the output */
} column_encoding;

typedef struct {
    const kith_table_part *parts;
    size_t n_parts, n_rows, n_columns;
    column_encoding *encodings;
    size_t *order, n_byte_columns; /* the columns of bytes, and then the others from the last */
    kith_writer *writer, key;
    size_t bytes_at; /* 0 during the first walk */
} cell_writer;

static bool holds_bytes(const kith_table_part *part, size_t i)
{
    const kith_table *table = part->table;
    if (!kith_part_column(part, i) || table->info.is_sparse)
        return false;
    if (table->array.n_columns == 0)
        return !kith_table_is_wide(table, kith_pick(part->selection.columns, i));
    return table->array.type == KITH_UINT8;
}

static column_encoding start_encoding(const cell_writer *self, size_t i)
{
    const kith_column *first = kith_part_column(&self->parts[0], i);
    column_encoding encoding = {
        .is_bytes = true, .name = first && first->name ? first->name : "", .type = KITH_UINT8};
    for (const kith_table_part *part = self->parts; part < self->parts + self->n_parts; part++) {
        const kith_column *column = kith_part_column(part, i);
        encoding.is_bytes &= holds_bytes(part, i);
        encoding.is_text |= column && column->is_text;
        encoding.has_thousands |= column && column->has_thousands;
        if (column && !encoding.date_format)
            encoding.date_format = column->date_format;
        if (column && !encoding.unit)
            encoding.unit = column->unit;
        encoding.has_na_level |= column && column->has_na_level;
    }
    if (encoding.is_text) {
        encoding.has_thousands = false;
        encoding.date_format = encoding.unit = NULL;
    }
    return encoding;
}

static size_t find_code(cell_writer *self, column_encoding *encoding, kith_cell cell)
{
    if (!cell.text && !encoding->is_text)
        return cell.number.style;
    unsigned kind = encoding->is_text ? KITH_SERIAL_WORD : KITH_SERIAL_NUMBER;
    if (cell.number.style >= KITH_STYLE_MISSING)
        kind = KITH_SERIAL_MISSING;
    uint8_t value[sizeof(double)];
    char buffer[KITH_CELL_BYTES];
    kith_put_value(value, KITH_FLOAT64, 0, cell.number.value);
    self->key.n_bytes = 0;
    kith_write_unsigned(&self->key, 1, kind);
    kith_write_bytes(&self->key, value, kind == KITH_SERIAL_NUMBER ? sizeof value : 0);
    kith_write_string(&self->key, kith_cell_text(cell, buffer));

    /* The dictionary ends each key with the NUL that is left off here. */
    kith_span key = {(const char *)self->key.bytes, self->key.n_bytes - 1};
    int32_t place = self->key.failed ? -1 : kith_dictionary_add(&encoding->spellings, key);
    self->writer->failed |= place < 0;
    return KITH_SERIAL_FIRST_SPELLING + (size_t)(place < 0 ? 0 : place);
}

static void visit_cell(cell_writer *self, column_encoding *encoding, kith_cell cell, size_t out_row)
{
    size_t code = find_code(self, encoding, cell);
    double value = code < KITH_SERIAL_FIRST_SPELLING ? cell.number.value : 0;
    uint8_t *out = self->writer->bytes;
    if (self->bytes_at) {
        kith_put_unsigned(out + encoding->codes_at + out_row * encoding->code_bytes,
                          encoding->code_bytes, code);
        if (encoding->styles)
            kith_put_value(out + encoding->values_at, encoding->type, out_row, value);
    } else if (code < KITH_SERIAL_FIRST_SPELLING) {
        encoding->styles |= 1U << code;
        encoding->type = kith_type_widen(encoding->type, value);
    }
}

static void copy_bytes(const cell_writer *self, const uint8_t *row, const size_t *columns,
                       size_t out_row)
{
    const size_t *order = self->order, n = self->n_byte_columns;
    uint8_t *out = self->writer->bytes + self->bytes_at + out_row * n;
    for (size_t i = 0; i < n; i++)
        out[i] = row[kith_pick(columns, order[i])];
}

static void walk(cell_writer *self)
{
    size_t out_row = 0;
    for (const kith_table_part *part = self->parts; part < self->parts + self->n_parts; part++) {
        const kith_table *table = part->table;
        const size_t *columns = part->selection.columns;
        const kith_chunk *chunk = NULL;
        for (size_t i = 0; i < part->selection.n_rows && !self->writer->failed; i++, out_row++) {
            size_t row = kith_pick(part->selection.rows, i);
            chunk = kith_follow_row(table, chunk, row);
            if (self->bytes_at && self->n_byte_columns > 0)
                copy_bytes(self,
                           chunk ? chunk->bytes + (row - chunk->first_row) * chunk->n_columns
                                 : kith_matrix_row(&table->array, row),
                           columns, out_row);
            for (size_t j = self->n_byte_columns; j < self->n_columns; j++) {
                size_t column = self->order[j], from = kith_pick(columns, column);
                kith_cell cell = from == KITH_ABSENT && !table->info.is_sparse
                                     ? (kith_cell){{.style = KITH_STYLE_GAP}, ""}
                                     : kith_table_cell(table, chunk, row, from);
                visit_cell(self, &self->encodings[column], cell, out_row);
            }
        }
    }
}

/* Writes all but the cells, and leaves room for those. */
static void write_column(cell_writer *self, column_encoding *encoding)
{
    kith_writer *writer = self->writer;
    kith_write_unsigned(writer, 1,
                        (encoding->is_bytes ? KITH_SERIAL_BYTES : 0U) |
                            (encoding->has_thousands ? KITH_SERIAL_HAS_THOUSANDS : 0U) |
                            (encoding->date_format ? KITH_SERIAL_HAS_DATES : 0U) |
                            (encoding->unit ? KITH_SERIAL_HAS_UNIT : 0U) |
                            (encoding->has_na_level ? KITH_SERIAL_HAS_NA_LEVEL : 0U));
    if (self->parts[0].table->info.has_header)
        kith_write_string(writer, encoding->name);
    if (encoding->date_format)
        kith_write_string(writer, encoding->date_format);
    if (encoding->unit)
        kith_write_string(writer, encoding->unit);
    if (encoding->is_bytes)
        return;

    size_t n_spellings = encoding->spellings.n_keys;
    bool is_uniform = n_spellings == 0 && __builtin_popcount(encoding->styles) == 1;
    kith_write_unsigned(writer, 1, encoding->styles ? encoding->type : KITH_SERIAL_NO_VALUES);
    kith_write_unsigned(
        writer, 1, is_uniform ? (unsigned)__builtin_ctz(encoding->styles) : KITH_SERIAL_VARIED);
    kith_write_unsigned(writer, 4, n_spellings);
    kith_write_bytes(writer, encoding->spellings.keys, encoding->spellings.n_key_bytes);
    encoding->code_bytes = is_uniform ? 0 : kith_serial_code_bytes(n_spellings);
    encoding->codes_at = writer->n_bytes;
    kith_writer_extend(writer, self->n_rows * encoding->code_bytes);
    encoding->values_at = writer->n_bytes;
    kith_writer_extend(writer,
                       encoding->styles ? self->n_rows * kith_type_size(encoding->type) : 0);
}

void kith_write_cells(const kith_table_part *parts, size_t n_parts, size_t n_rows,
                      kith_writer *writer)
{
    size_t n_columns = parts[0].selection.n_columns;
    KITH_SCOPED_BLOCK column_encoding *encodings = kith_allocate(n_columns, sizeof *encodings);
    KITH_SCOPED_BLOCK size_t *order = kith_allocate(n_columns, sizeof *order);
    writer->failed |= !encodings || !order;
    if (writer->failed)
        return;
    cell_writer self = {parts, n_parts, n_rows, n_columns, encodings, order, .writer = writer};
    for (size_t i = 0, n_others = 0; i < n_columns; i++) {
        encodings[i] = start_encoding(&self, i);
        order[encodings[i].is_bytes ? self.n_byte_columns++ : n_columns - ++n_others] = i;
    }
    walk(&self);
    for (size_t i = 0; i < n_columns; i++)
        write_column(&self, &encodings[i]);
    self.bytes_at = writer->n_bytes;
    kith_writer_extend(writer, n_rows * self.n_byte_columns);
    walk(&self);
    for (size_t i = 0; i < n_columns; i++)
        kith_dictionary_release(&encodings[i].spellings);
    free(self.key.bytes);
}
