#include "io/rewrite.h"

#include "io/csv/scanner.h"
#include "io/reader.h"
#include "report/glyph.h"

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

/* Where each row's line starts; NULL if there is no memory. */
static const char **find_rows(const kith_table *table, kith_span text, kith_arena *memory)
{
    const char **starts = kith_arena_take(memory, table->info.n_rows, sizeof *starts);
    const char *p = text.start;
    for (size_t row = 0, line = 1; starts && row < table->info.n_rows; row++) {
        for (const size_t wanted = kith_table_line(table, row); line < wanted; p++)
            line += kith_count_lines(p, p + 1);
        starts[row] = p;
    }
    return starts;
}

/* Writes the text from `*written` up to `gap`, which it then passes over. */
static void write_up_to(kith_span gap, const char **written, kith_writer *out)
{
    kith_write_bytes(out, *written, (size_t)(gap.start - *written));
    *written = gap.start + gap.n_bytes;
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

static void splice_delimited(const kith_table *table, kith_span text, const char **starts,
                             gap_cursor *gaps, const char **written, kith_writer *out)
{
    const kith_imputation *filled = gaps->filled;
    const size_t n_rows = table->info.n_rows, width = filled->n_columns;
    KITH_SCOPED_BLOCK cell_place *places =
        kith_allocate(kith_product(n_rows, width), sizeof *places);
    if (!places) {
        out->failed = true;
        return;
    }
    kith_scanner scanner = kith_scan((kith_span){text.start, text.n_bytes + 1},
                                     table->info.delimiter, table->info.has_plain_quotes);
    for (size_t row = 0; row < n_rows; row++) {
        scanner.at = starts[row];
        find_cells(scanner, filled, places + row * width);
    }

    for (size_t row = 0; row < n_rows; row++)
        for (size_t i = 0, next = 0; i < width; i++) {
            const size_t donor = donor_for(gaps, row, filled->columns[i].column, &next);
            if (donor == row)
                continue;
            const cell_place gap = places[row * width + i], given = places[donor * width + i];
            write_up_to((kith_span){starts[row] + gap.offset, gap.n_bytes}, written, out);
            kith_write_bytes(out, starts[donor] + given.offset, given.n_bytes);
        }
}

/* The table spells the donor's cell, as a sparse row may have left that out. */
static void write_arff_word(const kith_table *table, size_t row, size_t column, kith_writer *out)
{
    char buffer[KITH_CELL_BYTES];
    const char *word = kith_table_text(table, row, column, buffer);
    const bool is_quoted = !*word || strpbrk(word, KITH_ARFF_SEPARATORS "'\"\\?<");
    kith_write_bytes(out, "'", is_quoted);
    for (; *word; word++) {
        static const char special[] = "'\\\t\r\n", escapes[] = "'\\trn";
        const char *found = strchr(special, *word);
        kith_write_bytes(out, "\\", found != NULL);
        kith_write_bytes(out, found ? &escapes[found - special] : word, 1);
    }
    kith_write_bytes(out, "'", is_quoted);
}

/* A place in a row of ARFF, whose cells are numbered if it is sparse. */
typedef struct {
    const char *at;
    bool is_sparse;
    size_t n_cells; /* passed */
} arff_cursor;

/* Moves past the cells up to this column's, and gives that one. If a sparse row leaves it out, the
 * span is empty, and is where it would be. */
static kith_span find_arff_cell(arff_cursor *self, size_t column)
{
    for (;;) {
        const char *cell = self->at + strspn(self->at, " \t,{");
        char *word = (char *)cell;
        const size_t index = self->is_sparse ? strtoull(cell, &word, 10) : self->n_cells;
        if (*cell == '}' || index > column)
            return (kith_span){cell, 0};
        word += strspn(word, " \t");
        self->at = kith_arff_skip_word(word);
        self->n_cells++;
        if (index == column)
            return (kith_span){word, (size_t)(self->at - word)};
    }
}

static void splice_arff(const kith_table *table, const char **starts, gap_cursor *gaps,
                        const char **written, kith_writer *out)
{
    for (size_t row = 0; row < table->info.n_rows; row++) {
        arff_cursor cells = {starts[row],
                             .is_sparse = starts[row][strspn(starts[row], " \t")] == '{'};
        bool has_added = false;
        for (size_t i = 0, next = 0; i < gaps->filled->n_columns; i++) {
            const size_t column = gaps->filled->columns[i].column;
            const size_t donor = donor_for(gaps, row, column, &next);
            if (donor == row)
                continue;
            const kith_span gap = find_arff_cell(&cells, column);
            const bool is_added = gap.n_bytes == 0, is_last = *gap.start == '}';
            const kith_phrase index = kith_phrase_of("%zu ", column);
            write_up_to(gap, written, out);
            kith_write_bytes(out, ",", is_last && (cells.n_cells > 0 || has_added));
            kith_write_bytes(out, index.text, is_added ? strlen(index.text) : 0);
            write_arff_word(table, donor, column, out);
            kith_write_bytes(out, ",", is_added && !is_last);
            has_added |= is_last;
        }
    }
}

/* ---- As CSV ---- */

/* In a column of numbers or dates, even a cell such as -$5 is safe. */
static bool holds_text(const kith_table *table, size_t column)
{
    return column >= table->info.n_columns || table->info.columns[column].is_text;
}

/* Writes a workbook's CSV again, with a ' before each text that would run. Its data start at
 * `first_row`, and it ends with a line end. */
static void guard_formulas(const kith_table *table, kith_span csv, const char *first_row,
                           kith_writer *out)
{
    kith_scanner scanner = kith_scan(csv, ',', false);
    const char *written = csv.start;
    for (size_t n_passed = 0; kith_scanner_find_row(&scanner);) {
        const bool is_data = scanner.at >= first_row && n_passed++ < table->info.n_rows;
        scanner.is_row_ended = false;
        for (size_t column = 0; !scanner.is_row_ended; column++) {
            kith_field field = {0};
            kith_scanner_read_field(&scanner, &field);
            if ((!is_data || holds_text(table, column)) &&
                kith_is_formula(field.text.start, field.text.n_bytes)) {
                write_up_to((kith_span){field.text.start, 0}, &written, out);
                kith_write_bytes(out, "'", 1);
            }
        }
    }
    write_up_to((kith_span){scanner.end, 0}, &written, out);
}

static void write_cell(const char *text, bool is_text, bool is_last, kith_writer *out)
{
    kith_field_write(is_text && kith_is_formula(text, strlen(text)) ? "'" : "", text, out);
    kith_write_bytes(out, is_last ? "\n" : ",", 1);
}

static void write_csv(const kith_table *table, gap_cursor *gaps, kith_writer *out)
{
    const size_t n_columns = table->info.n_columns;
    for (size_t column = 0; table->info.has_header && column < n_columns; column++)
        write_cell(table->info.columns[column].name, true, column + 1 == n_columns, out);
    for (size_t row = 0; row < table->info.n_rows; row++)
        for (size_t column = 0, next = 0; column < n_columns; column++) {
            char buffer[KITH_CELL_BYTES];
            write_cell(kith_table_text(table, donor_for(gaps, row, column, &next), column, buffer),
                       holds_text(table, column), column + 1 == n_columns, out);
        }
}

/* The text is followed by a line end, which is not its own. */
static void splice(const kith_table *table, kith_span text, gap_cursor *gaps, kith_writer *out)
{
    KITH_SCOPED(kith_arena_release) kith_arena scratch = {0};
    const char **starts = find_rows(table, text, &scratch), *written = text.start;
    if (!starts) {
        out->failed = true;
        return;
    }
    if (table->info.format == KITH_FORMAT_ARFF)
        splice_arff(table, starts, gaps, &written, out);
    else
        splice_delimited(table, text, starts, gaps, &written, out);
    write_up_to((kith_span){text.start + text.n_bytes, 0}, &written, out);
    if (!table->info.sheet || out->failed)
        return;
    KITH_SCOPED_BLOCK char *csv = (char *)out->bytes;
    const kith_span spliced = {csv, out->n_bytes};
    *out = (kith_writer){0};
    guard_formulas(table, spliced, csv + (starts[0] - text.start), out);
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
