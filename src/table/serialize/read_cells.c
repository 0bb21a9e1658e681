/* Serialized cells become one chunk, in which cells of one spelling share its string. */
#include "table/serialize/format.h"

/* A column that is not plain bytes. */
typedef struct {
    size_t column;
    size_t first_spelling, n_spellings;
    size_t style, code_bytes;
    kith_type type;
    const uint8_t *codes, *values; /* the latter may be NULL */
} wide_column;

typedef struct {
    kith_reader *reader;
    kith_chunk *chunk;
    wide_column *wide;
    kith_writer spellings; /* of all the columns, each a kith_number as it lies in the chunk */
    kith_writer texts;
} cell_reader;

static void read_spelling(cell_reader *self)
{
    static const uint8_t styles[] = {[KITH_SERIAL_NUMBER] = KITH_STYLE_VERBATIM,
                                     [KITH_SERIAL_WORD] = KITH_STYLE_WORD,
                                     [KITH_SERIAL_MISSING] = KITH_STYLE_GAP};
    kith_reader *reader = self->reader;
    uint64_t kind = kith_read_unsigned(reader, 1);
    double value = kind == KITH_SERIAL_NUMBER ? kith_read_finite(reader) : 0;
    const char *text = kith_read_cell_text(reader);
    reader->failed |= kind > KITH_SERIAL_MISSING;
    if (reader->failed)
        return;
    kith_write_bytes(&self->texts, &value, kind == KITH_SERIAL_NUMBER ? sizeof value : 0);
    kith_number spelling = {(double)self->texts.n_bytes, styles[kind]};
    kith_write_bytes(&self->spellings, &spelling, sizeof spelling);
    kith_write_string(&self->texts, text);
}

static void read_wide_column(cell_reader *self, size_t column)
{
    kith_reader *reader = self->reader;
    kith_chunk *chunk = self->chunk;
    uint64_t type = kith_read_unsigned(reader, 1);
    wide_column wide = {column, self->spellings.n_bytes / sizeof(kith_number),
                        .style = kith_read_unsigned(reader, 1)};
    wide.n_spellings = kith_read_unsigned(reader, 4);
    bool is_varied = wide.style == KITH_SERIAL_VARIED;
    reader->failed |=
        type > KITH_SERIAL_NO_VALUES || (!is_varied && wide.style >= KITH_SERIAL_FIRST_SPELLING);
    for (size_t i = 0; i < wide.n_spellings && !reader->failed; i++)
        read_spelling(self);
    wide.code_bytes = is_varied ? kith_serial_code_bytes(wide.n_spellings) : 0;
    wide.codes = kith_read_items(reader, chunk->n_rows, wide.code_bytes);
    if (type < KITH_SERIAL_NO_VALUES) {
        wide.type = (kith_type)type;
        wide.values = kith_read_items(reader, chunk->n_rows, kith_type_size(wide.type));
        chunk->wide_type = kith_type_wider(chunk->wide_type, wide.type);
    }
    self->wide[chunk->n_wide++] = wide;
    chunk->slots[column] = (uint32_t)chunk->n_wide;
}

static void read_column(cell_reader *self, kith_table *table, size_t column)
{
    kith_reader *reader = self->reader;
    kith_column *about = &table->columns[column];
    uint64_t flags = kith_read_unsigned(reader, 1);
    reader->failed |= flags >= 2 * KITH_SERIAL_HAS_NA_LEVEL;
    about->has_na_level = flags & KITH_SERIAL_HAS_NA_LEVEL;
    about->has_thousands = flags & KITH_SERIAL_HAS_THOUSANDS;
    if (table->info.has_header)
        about->name = kith_arena_text(&table->memory, kith_read_cell_text(reader));
    if (flags & KITH_SERIAL_HAS_DATES)
        about->date_format = kith_arena_text(&table->memory, kith_read_cell_text(reader));
    if (flags & KITH_SERIAL_HAS_UNIT)
        about->unit = kith_arena_text(&table->memory, kith_read_cell_text(reader));
    if (!(flags & KITH_SERIAL_BYTES))
        read_wide_column(self, column);
}

/* False if the cell is damaged. */
static bool find_cell(const cell_reader *self, const wide_column *wide, size_t row,
                      kith_number *out)
{
    size_t n_bytes = wide->code_bytes;
    size_t code = n_bytes ? kith_get_unsigned(wide->codes + row * n_bytes, n_bytes) : wide->style;
    if (code < KITH_SERIAL_FIRST_SPELLING) {
        *out = (kith_number){wide->values ? kith_get_value(wide->values, wide->type, row) : NAN,
                             (uint8_t)code};
        return isfinite(out->value);
    }
    code -= KITH_SERIAL_FIRST_SPELLING;
    if (code >= wide->n_spellings || !self->spellings.bytes)
        return false;
    memcpy(out, self->spellings.bytes + (wide->first_spelling + code) * sizeof *out, sizeof *out);
    return true;
}

/* False if a cell is damaged. */
static bool fill_rows(const cell_reader *self, const uint8_t *bytes)
{
    const kith_chunk *chunk = self->chunk;
    for (size_t row = 0, place = 0; row < chunk->n_rows; row++) {
        uint8_t *out = chunk->bytes + row * chunk->n_columns;
        size_t next = 0;
        for (const wide_column *wide = self->wide; wide < self->wide + chunk->n_wide; wide++) {
            kith_number cell;
            if (!find_cell(self, wide, row, &cell))
                return false;
            if (wide->column > next)
                memcpy(out + next, bytes, wide->column - next);
            bytes += wide->column - next;
            out[wide->column] = cell.style;
            kith_value_set(chunk->wide, chunk->wide_type, place++, cell.value);
            next = wide->column + 1;
        }
        memcpy(out + next, bytes, chunk->n_columns - next);
        bytes += chunk->n_columns - next;
    }
    return true;
}

bool kith_read_cells(kith_reader *reader, kith_table *table)
{
    size_t n_rows = table->info.n_rows, n_columns = table->info.n_columns;
    kith_chunk *chunk = kith_table_add_chunk(table, 0, n_rows);
    KITH_SCOPED(kith_arena_release) kith_arena scratch = {0};
    wide_column *wide = kith_arena_take(&scratch, n_columns, sizeof *wide);
    if (!chunk || !wide)
        return false;
    kith_arena *memory = kith_result_arena(chunk);
    chunk->n_columns = n_columns;
    chunk->wide_type = KITH_UINT8;
    chunk->slots = kith_arena_zeroed(memory, n_columns, sizeof *chunk->slots);
    cell_reader self = {reader, chunk, .wide = wide};
    for (size_t column = 0; chunk->slots && column < n_columns && !reader->failed; column++)
        read_column(&self, table, column);
    kith_arena_adopt(&scratch, self.spellings.bytes);
    chunk->texts = kith_arena_adopt(memory, self.texts.bytes);

    const uint8_t *bytes = kith_read_items(reader, n_rows, n_columns - chunk->n_wide);
    if (!bytes)
        return !memory->failed;
    if (self.texts.n_bytes > UINT8_MAX) /* the offsets must fit too */
        chunk->wide_type = kith_type_wider(
            chunk->wide_type, self.texts.n_bytes >> FLT_MANT_DIG ? KITH_FLOAT64 : KITH_FLOAT32);
    chunk->bytes = kith_arena_take(memory, n_rows, n_columns);
    chunk->wide = kith_arena_take(memory, n_rows * chunk->n_wide, kith_type_size(chunk->wide_type));
    if (memory->failed || scratch.failed || self.texts.failed || self.spellings.failed)
        return false;
    reader->failed = !fill_rows(&self, bytes);
    return true;
}
