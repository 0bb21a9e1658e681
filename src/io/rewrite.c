#include "io/rewrite.h"

#include "io/csv/scanner.h"
#include "io/reader.h"

/* For each filled column, how many of its gaps are written. */
typedef struct {
    const kith_imputation *filled;
    size_t *n_done;
} gap_cursor;

/* The row whose cell belongs at this place, which is `row` itself unless that has a gap. Ask in the
 * order of the file. `*next` is the row's first filled column that has not been passed. */
static size_t donor_for(gap_cursor *gaps, size_t row, size_t column, size_t *next)
{
    if (*next == gaps->filled->n_columns || gaps->filled->columns[*next].column != column)
        return row;
    const kith_filled_column *filled = &gaps->filled->columns[*next];
    size_t *n_done = &gaps->n_done[(*next)++];
    return *n_done < filled->n_cells && filled->rows[*n_done] == row ? filled->donors[(*n_done)++]
                                                                     : row;
}

/* ---- In the table's own text ---- */

/* The next cell of a row that has been read before, with its quotes. */
static kith_span next_cell(kith_scanner *scanner)
{
    kith_field field = {0};
    kith_scanner_read_field(scanner, &field);
    return (kith_span){field.text.start - field.is_quoted,
                       field.text.n_bytes + 2 * (size_t)field.is_quoted};
}

static void find_rows(const kith_table *table, kith_span text, const char **starts)
{
    const char *p = text.start;
    for (size_t row = 0, line = 1; row < table->info.n_rows; row++) {
        for (const size_t wanted = kith_table_line(table, row); line < wanted; p++)
            line += kith_count_lines(p, p + 1);
        starts[row] = p;
    }
}

/* A donor's cell in each of the filled columns would take a scan of its row. So all rows' are found
 * at once, as offsets from the row's start. */
typedef struct {
    uint32_t offset, n_bytes;
} cell_place;

static void find_cells(kith_scanner scanner, const kith_imputation *filled, cell_place *places)
{
    const char *start = scanner.at;
    for (size_t column = 0, next = 0; next < filled->n_columns; column++) {
        const kith_span cell = next_cell(&scanner);
        if (filled->columns[next].column == column)
            places[next++] = (cell_place){(uint32_t)(cell.start - start), (uint32_t)cell.n_bytes};
    }
}

/* The text is followed by a line end, which is not its own. */
static void splice(const kith_table *table, kith_span text, gap_cursor *gaps, kith_writer *out)
{
    const kith_imputation *filled = gaps->filled;
    const size_t n_rows = table->info.n_rows, width = filled->n_columns;
    KITH_SCOPED_BLOCK const char **starts = kith_allocate(n_rows, sizeof *starts);
    KITH_SCOPED_BLOCK cell_place *places =
        kith_allocate(kith_product(n_rows, width), sizeof *places);
    if (!starts || !places) {
        out->failed = true;
        return;
    }
    find_rows(table, text, starts);
    kith_scanner scanner = kith_scan((kith_span){text.start, text.n_bytes + 1},
                                     table->info.delimiter, table->info.has_plain_quotes);
    for (size_t row = 0; row < n_rows; row++) {
        scanner.at = starts[row];
        find_cells(scanner, filled, places + row * width);
    }

    const char *written = text.start;
    for (size_t row = 0; row < n_rows; row++)
        for (size_t i = 0, next = 0; i < width; i++) {
            const size_t donor = donor_for(gaps, row, filled->columns[i].column, &next);
            if (donor == row)
                continue;
            const cell_place gap = places[row * width + i], given = places[donor * width + i];
            kith_write_bytes(out, written, (size_t)(starts[row] + gap.offset - written));
            kith_write_bytes(out, starts[donor] + given.offset, given.n_bytes);
            written = starts[row] + gap.offset + gap.n_bytes;
        }
    kith_write_bytes(out, written, (size_t)(text.start + text.n_bytes - written));
}

/* ---- As CSV ---- */

static void write_cell(const char *text, bool is_last, kith_writer *out)
{
    const bool is_quoted = strpbrk(text, ",\"\r\n") != NULL;
    kith_write_bytes(out, "\"", is_quoted);
    for (; *text; text++)
        kith_write_bytes(out, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
    kith_write_bytes(out, "\"", is_quoted);
    kith_write_bytes(out, is_last ? "\n" : ",", 1);
}

static void write_csv(const kith_table *table, gap_cursor *gaps, kith_writer *out)
{
    const size_t n_columns = table->info.n_columns;
    for (size_t column = 0; table->info.has_header && column < n_columns; column++)
        write_cell(table->info.columns[column].name, column + 1 == n_columns, out);
    for (size_t row = 0; row < table->info.n_rows; row++)
        for (size_t column = 0, next = 0; column < n_columns; column++) {
            char buffer[KITH_CELL_BYTES];
            write_cell(kith_table_text(table, donor_for(gaps, row, column, &next), column, buffer),
                       column + 1 == n_columns, out);
        }
}

kith_status kith_table_write_filled(const kith_table *table, const kith_table_text_copy *copy,
                                    const kith_imputation *filled, kith_write_fn *write,
                                    void *context, kith_error *error)
{
    if (table->info.is_sparse)
        return kith_fail(error, KITH_ERR_DATA, "%s is sparse: what it leaves out is 0, and no gap",
                         table->info.source);
    KITH_SCOPED_BLOCK size_t *n_done = kith_allocate_zeroed(filled->n_columns, sizeof *n_done);
    gap_cursor gaps = {filled, n_done};
    kith_writer out = {.failed = !n_done};
    if (copy->has_byte_order_mark && copy->text.n_bytes)
        kith_write_bytes(&out, "\ufeff", strlen("\ufeff"));
    if (n_done && copy->text.n_bytes)
        splice(table, (kith_span){(const char *)copy->text.bytes, copy->text.n_bytes - 1}, &gaps,
               &out);
    else if (n_done)
        write_csv(table, &gaps, &out);
    KITH_SCOPED_BLOCK uint8_t *bytes = out.bytes;
    if (out.failed)
        return kith_fail_memory(error, "to write %s again", table->info.source);
    KITH_TRY(kith_table_check_file(table, error));
    const kith_span text = {(const char *)bytes, out.n_bytes};
    if (copy->encoding)
        return kith_text_encode(text, copy->encoding, write, context, error);
    return write(context, text.start, text.n_bytes)
               ? KITH_OK
               : kith_fail(error, KITH_ERR_IO, "the table could not be written");
}
