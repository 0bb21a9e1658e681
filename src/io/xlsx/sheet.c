/* A sheet lists only the cells that it has, and the size that it states is often wrong. So each row
 * is written from its first filled cell to its last, and all are padded once the width is known. */
#include "io/csv/scanner.h"
#include "io/xlsx/xlsx.h"

enum {
    MAX_SHEET_ROWS = 1 << 20,
    MAX_COLUMN_LETTERS = 3,
    ROWS_PER_PROGRESS = 256,
    DAY_SECONDS = 86400
};

/* Rows and columns count from 1 here, as in the sheet. */
typedef struct {
    size_t row, column;
} cell_place;

typedef struct {
    size_t number, first_column, last_column;
    size_t end; /* of its text */
} filled_row;

typedef enum { NUMBER, SHARED_STRING, STRING, BOOLEAN, ERROR_VALUE } cell_type;

typedef struct {
    kith_file_reader *reader;
    const kith_workbook *book;
    char decimal;
    bool has_fractions;

    cell_place at;
    cell_type type;
    kith_shown_as shown_as;
    bool has_formula;
    kith_writer value;

    cell_place first_formula; /* zeroed if there is none */
    bool has_formula_result;  /* other than 0 */

    kith_writer text;
    filled_row *rows;
    size_t n_rows, row_capacity;
} sheet_reader;

static void release_sheet(sheet_reader *self)
{
    free(self->value.bytes);
    free(self->text.bytes);
    free(self->rows);
}

static kith_status fail_cell(const sheet_reader *self, cell_place place, const char *problem,
                             kith_error *error)
{
    const kith_table_info *info = &self->reader->table->info;
    char letters[16] = "", *first = letters + sizeof letters - 1;
    for (size_t n = kith_max(place.column, 1); n > 0; n = (n - 1) / 26)
        *--first = (char)('A' + (n - 1) % 26);
    return kith_fail(error, KITH_ERR_DATA, "%s: sheet %s, cell %s%zu: %s", info->source,
                     kith_quote(info->sheet).text, first, place.row, problem);
}

static kith_status fail_damaged(const sheet_reader *self, kith_error *error)
{
    return fail_cell(self, self->at, "the workbook is damaged here: save it again", error);
}

static kith_status fail_formula(const sheet_reader *self, cell_place place, kith_error *error)
{
    return fail_cell(self, place,
                     "its formula was never calculated: open the workbook in a spreadsheet "
                     "program, recalculate it and save it",
                     error);
}

/* Shared strings and empty cells make the text larger than the XML. */
static kith_status check_text_size(const sheet_reader *self, size_t n_bytes, kith_error *error)
{
    const kith_source *zip = self->reader->source;
    return kith_source_check_expansion(zip, kith_source_size(zip), n_bytes, error);
}

static void write_repeated(kith_writer *text, char c, size_t n)
{
    uint8_t *room = n > 0 ? kith_writer_extend(text, n) : NULL;
    if (room)
        memset(room, c, n);
}

static kith_status write_cell(sheet_reader *self, const char *cell, kith_error *error)
{
    if (!cell[strspn(cell, " ")])
        return KITH_OK;
    if (self->n_rows == 0 || self->rows[self->n_rows - 1].number < self->at.row) {
        if (!kith_reserve(&self->rows, &self->row_capacity, self->n_rows + 1, sizeof *self->rows))
            return kith_table_fail_memory(self->reader->table, error);
        self->rows[self->n_rows++] =
            (filled_row){self->at.row, self->at.column, .last_column = self->at.column};
    }
    filled_row *row = &self->rows[self->n_rows - 1];
    KITH_TRY(check_text_size(self, self->text.n_bytes, error));
    write_repeated(&self->text, ',', self->at.column - row->last_column);
    kith_field_write("", cell, &self->text);
    row->last_column = self->at.column;
    row->end = self->text.n_bytes;
    return self->text.failed ? kith_table_fail_memory(self->reader->table, error) : KITH_OK;
}

static kith_status write_number(sheet_reader *self, const char *stored, kith_error *error)
{
    kith_number number;
    const char *end = kith_number_parse(stored, &number);
    if (!end || *end)
        return write_cell(self, stored, error); /* such as NaN or inf, as some programs write */
    self->has_formula_result |= self->has_formula && number.value != 0;

    char spelling[KITH_CELL_BYTES];
    if (self->shown_as == KITH_SHOWN_AS_DURATION)
        number.value = round(number.value * DAY_SECONDS * 1000) / 1000;
    else if (self->shown_as != KITH_SHOWN_AS_NUMBER &&
             kith_serial_date_spell(number.value, self->shown_as, self->book->counts_from_1904,
                                    spelling))
        return write_cell(self, spelling, error);
    else if (!strpbrk(stored, ".eE"))
        return write_cell(self, stored, error); /* with all the digits of a long id */

    /* Excel stores 2.3 as 2.2999999999999998. */
    kith_number_shortest(number.value, spelling);
    char *point = strchr(spelling, '.');
    if (point)
        *point = self->decimal;
    self->has_fractions |= point != NULL;
    return write_cell(self, spelling, error);
}

static kith_status end_cell(sheet_reader *self, kith_error *error)
{
    kith_write_unsigned(&self->value, 1, '\0');
    if (self->value.failed)
        return kith_table_fail_memory(self->reader->table, error);
    const char *value = (const char *)self->value.bytes;
    if (self->has_formula && !self->first_formula.row)
        self->first_formula = self->at;
    self->has_formula_result |= self->has_formula && self->type != NUMBER;
    if (!*value)
        return self->has_formula && self->type == NUMBER ? fail_formula(self, self->at, error)
                                                         : KITH_OK;
    const kith_string_list *shared = &self->book->shared_strings;
    switch (self->type) {
    case NUMBER:
        return write_number(self, value, error);
    case SHARED_STRING: {
        size_t index = kith_digit(*value) < 10 ? strtoull(value, NULL, 10) : SIZE_MAX;
        return index < shared->n_strings
                   ? write_cell(self, kith_string_list_get(shared, index), error)
                   : fail_damaged(self, error);
    }
    case BOOLEAN:
        return write_cell(self, strchr("0fF", *value) ? "FALSE" : "TRUE", error);
    case ERROR_VALUE:
        return write_cell(self, "#N/A", error);
    default:
        return write_cell(self, value, error);
    }
}

/* A cell without a reference, such as B7, follows the one before. So does a row. */
static kith_status start_cell(sheet_reader *self, const kith_tag *tag, kith_error *error)
{
    const char *reference = kith_tag_attribute(tag, "r"), *type = kith_tag_attribute(tag, "t");
    size_t n_letters = 0, column = *reference ? 0 : self->at.column + 1;
    for (; reference[n_letters] >= 'A' && reference[n_letters] <= 'Z'; n_letters++)
        column = column * 26 + (size_t)(reference[n_letters] - 'A' + 1);
    if (n_letters > MAX_COLUMN_LETTERS || column <= self->at.column || self->at.row == 0)
        return fail_damaged(self, error);
    self->at.column = column;

    size_t style = strtoull(kith_tag_attribute(tag, "s"), NULL, 10);
    const kith_writer *styles = &self->book->styles;
    self->shown_as = style < styles->n_bytes ? styles->bytes[style] : KITH_SHOWN_AS_NUMBER;
    self->type = !*type || strcmp(type, "n") == 0 ? NUMBER
                 : strcmp(type, "s") == 0         ? SHARED_STRING
                 : strcmp(type, "b") == 0         ? BOOLEAN
                 : strcmp(type, "e") == 0         ? ERROR_VALUE
                                                  : STRING; /* or a date in ISO 8601 */
    self->has_formula = false;
    self->value.n_bytes = 0;
    return KITH_OK;
}

static kith_status start_row(sheet_reader *self, const kith_tag *tag, kith_error *error)
{
    const char *reference = kith_tag_attribute(tag, "r");
    size_t row = *reference ? strtoull(reference, NULL, 10) : self->at.row + 1;
    if (row <= self->at.row)
        return fail_damaged(self, error);
    self->at = (cell_place){.row = row};
    if (row > MAX_SHEET_ROWS)
        return fail_cell(self, self->at, "a sheet has at most 1048576 rows: save it as CSV", error);
    return row % ROWS_PER_PROGRESS ? KITH_OK : kith_file_reader_advance(self->reader, error);
}

static kith_status visit_sheet(void *context, const kith_tag *tag, kith_error *error)
{
    sheet_reader *self = context;
    if (strcmp(tag->name, "c") == 0 && strcmp(tag->parent, "row") == 0)
        return tag->attributes ? start_cell(self, tag, error) : end_cell(self, error);
    if (kith_tag_starts(tag, "row") && strcmp(tag->parent, "sheetData") == 0)
        return start_row(self, tag, error);
    if (kith_tag_ends(tag, "v"))
        kith_write_bytes(&self->value, tag->text.start, tag->text.n_bytes);
    self->has_formula |= kith_tag_starts(tag, "f");
    kith_tag_add_run(tag, &self->value);
    return KITH_OK;
}

/* From the first column that any row fills, to the last. Rows without cells are blank lines. */
static kith_status pad_rows(const sheet_reader *self, kith_error *error)
{
    size_t left = SIZE_MAX, right = 0, n_bytes = self->text.n_bytes;
    for (const filled_row *row = self->rows; row < self->rows + self->n_rows; row++) {
        left = kith_min(left, row->first_column);
        right = kith_max(right, row->last_column);
        n_bytes -= row->last_column - row->first_column;
    }
    n_bytes += self->n_rows * (right - left) + self->rows[self->n_rows - 1].number;
    KITH_TRY(check_text_size(self, n_bytes, error));

    kith_writer csv = {kith_allocate(n_bytes, 1), .capacity = n_bytes};
    if (!csv.bytes)
        return kith_table_fail_memory(self->reader->table, error);
    filled_row above = {0};
    for (const filled_row *row = self->rows; row < self->rows + self->n_rows; above = *row++) {
        write_repeated(&csv, '\n', row->number - above.number - 1);
        write_repeated(&csv, ',', row->first_column - left);
        kith_write_bytes(&csv, self->text.bytes + above.end, row->end - above.end);
        write_repeated(&csv, ',', right - row->last_column);
        write_repeated(&csv, '\n', 1);
    }
    kith_source_replace(self->reader->source, csv.bytes, csv.n_bytes);
    return KITH_OK;
}

kith_status kith_sheet_convert(kith_file_reader *reader, const kith_workbook *workbook,
                               const char *part, kith_error *error)
{
    kith_table_options *options = &reader->options;
    const kith_table_info *info = &reader->table->info;
    /* Numbers are spelled with the mark that cells of text are to be read with. */
    KITH_SCOPED(release_sheet)
    sheet_reader self = {reader, workbook, .decimal = options->decimal ? options->decimal : '.'};
    KITH_TRY(kith_xml_read(reader->source, part, visit_sheet, &self, error));
    /* A program that cannot calculate stores 0 for each formula, and leaves the work to Excel. */
    if (workbook->asks_to_recalculate && self.first_formula.row && !self.has_formula_result)
        return fail_formula(&self, self.first_formula, error);
    if (self.n_rows == 0)
        return kith_fail_because(
            error, KITH_ERR_DATA,
            KITH_CAUSE(.setting = info->n_sheets > 1 ? KITH_SETTING_SHEET : KITH_SETTING_NONE),
            "%s: sheet %s is empty", info->source, kith_quote(info->sheet).text);
    options->delimiter = ',';
    options->has_plain_quotes = false;
    if (self.has_fractions)
        options->decimal = self.decimal;
    return pad_rows(&self, error);
}
