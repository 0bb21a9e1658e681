/* Cells are stored by column but kept by row, so the rows are walked twice: once to learn what each
 * column needs, and once to write every cell to its place. */
#include "base/dictionary.h"
#include "base/memory.h"
#include "table/serialize/format.h"

typedef struct {
    bool is_bytes, is_text, has_thousands;
    const char *name, *date_format;

    kith_dictionary spellings; /* each key is a spelling as it is stored */
    uint32_t styles;           /* a bit for each that a cell has */
    kith_type type;
    size_t code_bytes, codes_at, values_at; /* the last two are offsets in the output */
} column_plan;

typedef struct {
    const kith_table_part *parts;
    size_t n_parts, n_rows, n_columns;
    column_plan *plans;
    size_t *order, n_byte_columns; /* the columns of bytes, and then the others */
    kith_writer *writer, key;
    size_t bytes_at; /* 0 during the first walk */
} storing;

static bool holds_bytes(const kith_table_part *part, size_t i)
{
    const kith_table *table = part->table;
    if (!kith_part_column(part, i) || table->info.is_sparse)
        return false;
    if (table->chunks)
        return !kith_table_is_wide(table, kith_pick(part->selection.columns, i));
    return table->array.type == KITH_UINT8;
}

static column_plan plan_column(const storing *self, size_t i)
{
    const kith_column *first = kith_part_column(&self->parts[0], i);
    column_plan plan = {
        .is_bytes = true, .name = first && first->name ? first->name : "", .type = KITH_UINT8};
    for (const kith_table_part *part = self->parts; part < self->parts + self->n_parts; part++) {
        const kith_column *column = kith_part_column(part, i);
        plan.is_bytes &= holds_bytes(part, i);
        plan.is_text |= column && column->is_text;
        plan.has_thousands |= column && column->has_thousands;
        if (column && !plan.date_format)
            plan.date_format = column->date_format;
    }
    if (plan.is_text) {
        plan.has_thousands = false;
        plan.date_format = NULL;
    }
    return plan;
}

static kith_entry find_entry(const kith_table *table, const kith_chunk *chunk, size_t row,
                             size_t column)
{
    if (column == KITH_ABSENT && !table->info.is_sparse)
        return (kith_entry){{.style = KITH_STYLE_GAP}, ""};
    if (chunk)
        return kith_chunk_entry(chunk, row - chunk->first_row, column);
    double value = kith_table_number(table, row, column);
    if (isnan(value))
        return (kith_entry){{.style = KITH_STYLE_GAP}, "NaN"};
    return (kith_entry){{value, KITH_STYLE_MEASUREMENT}, NULL};
}

static size_t find_code(storing *self, column_plan *plan, kith_entry entry)
{
    if (!entry.text && !plan->is_text)
        return entry.number.style;
    unsigned kind = plan->is_text ? KITH_STORED_WORD : KITH_STORED_NUMBER;
    if (entry.number.style >= KITH_STYLE_MISSING)
        kind = KITH_STORED_MISSING;
    uint8_t value[sizeof(double)];
    char buffer[KITH_CELL_BYTES];
    kith_put_value(value, KITH_FLOAT64, 0, entry.number.value);
    self->key.n_bytes = 0;
    kith_write_unsigned(&self->key, 1, kind);
    kith_write_bytes(&self->key, value, kind == KITH_STORED_NUMBER ? sizeof value : 0);
    kith_write_string(&self->key,
                      entry.text ? entry.text : kith_number_spell(entry.number, buffer));

    kith_span key = {(const char *)self->key.bytes, self->key.n_bytes};
    int32_t place = self->key.has_failed ? -1 : kith_dictionary_add(&plan->spellings, key);
    self->writer->has_failed |= place < 0;
    return KITH_STORED_FIRST_SPELLING + (size_t)(place < 0 ? 0 : place);
}

static void visit_cell(storing *self, column_plan *plan, kith_entry entry, size_t out_row)
{
    size_t code = find_code(self, plan, entry);
    double value = code < KITH_STORED_FIRST_SPELLING ? entry.number.value : 0;
    uint8_t *out = self->writer->bytes;
    if (self->bytes_at) {
        kith_put_unsigned(out + plan->codes_at + out_row * plan->code_bytes, plan->code_bytes,
                          code);
        if (plan->styles)
            kith_put_value(out + plan->values_at, plan->type, out_row, value);
    } else if (code < KITH_STORED_FIRST_SPELLING) {
        plan->styles |= 1U << code;
        plan->type = kith_type_wider(plan->type, kith_narrowest_type(value));
    }
}

static void copy_bytes(const storing *self, const uint8_t *row, const size_t *columns,
                       size_t out_row)
{
    const size_t *order = self->order, n = self->n_byte_columns;
    uint8_t *out = self->writer->bytes + self->bytes_at + out_row * n;
    for (size_t i = 0; i < n; i++)
        out[i] = row[kith_pick(columns, order[i])];
}

static void walk(storing *self)
{
    size_t out_row = 0;
    for (const kith_table_part *part = self->parts; part < self->parts + self->n_parts; part++) {
        const kith_table *table = part->table;
        const size_t *columns = part->selection.columns;
        const kith_chunk *chunk = NULL;
        for (size_t i = 0; i < part->selection.n_rows && !self->writer->has_failed;
             i++, out_row++) {
            size_t row = kith_pick(part->selection.rows, i);
            chunk = kith_follow_row(table, chunk, row);
            if (self->bytes_at && self->n_byte_columns > 0)
                copy_bytes(self,
                           chunk ? chunk->bytes + (row - chunk->first_row) * chunk->n_columns
                                 : kith_matrix_row(&table->array, row),
                           columns, out_row);
            for (size_t j = self->n_byte_columns; j < self->n_columns; j++) {
                size_t column = self->order[j];
                visit_cell(self, &self->plans[column],
                           find_entry(table, chunk, row, kith_pick(columns, column)), out_row);
            }
        }
    }
}

/* Writes all but the cells, and leaves room for those. */
static void write_column(storing *self, column_plan *plan)
{
    kith_writer *writer = self->writer;
    kith_write_unsigned(writer, 1,
                        (plan->is_bytes ? KITH_STORED_BYTES : 0U) |
                            (plan->has_thousands ? KITH_STORED_HAS_THOUSANDS : 0U) |
                            (plan->date_format ? KITH_STORED_HAS_DATES : 0U));
    if (self->parts[0].table->info.has_header)
        kith_write_string(writer, plan->name);
    if (plan->date_format)
        kith_write_string(writer, plan->date_format);
    if (plan->is_bytes)
        return;

    size_t n_spellings = plan->spellings.n_keys;
    bool is_uniform = n_spellings == 0 && __builtin_popcount(plan->styles) == 1;
    kith_write_unsigned(writer, 1, plan->styles ? plan->type : KITH_STORED_NO_VALUES);
    kith_write_unsigned(writer, 1,
                        is_uniform ? (unsigned)__builtin_ctz(plan->styles) : KITH_STORED_VARIED);
    kith_write_unsigned(writer, 4, n_spellings);
    kith_write_bytes(writer, plan->spellings.keys, plan->spellings.n_key_bytes);
    plan->code_bytes = is_uniform ? 0 : kith_stored_code_bytes(n_spellings);
    plan->codes_at = writer->n_bytes;
    kith_writer_extend(writer, self->n_rows * plan->code_bytes);
    plan->values_at = writer->n_bytes;
    kith_writer_extend(writer, plan->styles ? self->n_rows * kith_type_size(plan->type) : 0);
}

static void store(storing *self)
{
    for (size_t i = 0; i < self->n_columns; i++) {
        self->plans[i] = plan_column(self, i);
        if (self->plans[i].is_bytes)
            self->order[self->n_byte_columns++] = i;
    }
    for (size_t i = 0, n = self->n_byte_columns; i < self->n_columns; i++)
        if (!self->plans[i].is_bytes)
            self->order[n++] = i;
    walk(self);
    for (size_t i = 0; i < self->n_columns; i++)
        write_column(self, &self->plans[i]);
    self->bytes_at = self->writer->n_bytes;
    kith_writer_extend(self->writer, self->n_rows * self->n_byte_columns);
    walk(self);
    for (size_t i = 0; i < self->n_columns; i++)
        kith_dictionary_release(&self->plans[i].spellings);
}

void kith_cells_store(const kith_table_part *parts, size_t n_parts, size_t n_rows,
                      kith_writer *writer)
{
    size_t n_columns = parts[0].selection.n_columns;
    storing self = {parts,
                    n_parts,
                    n_rows,
                    n_columns,
                    .plans = kith_allocate(n_columns, sizeof *self.plans),
                    .order = kith_allocate(n_columns, sizeof *self.order),
                    .writer = writer};
    if (self.plans && self.order)
        store(&self);
    else
        writer->has_failed = true;
    free(self.plans);
    free(self.order);
    free(self.key.bytes);
}
