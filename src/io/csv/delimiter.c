#include "io/csv/csv.h"

typedef enum { FITS_NOT, FITS_RAGGEDLY, FITS_MOST_ROWS, FITS_ALL_ROWS } delimiter_fit;

kith_row_outline kith_row_measure(kith_scanner *scanner)
{
    kith_row_outline row = {.start = *scanner};
    do {
        kith_field cell;
        if (kith_scanner_read_field(scanner, &cell)) {
            while (!kith_is_line_end(*scanner->at))
                scanner->at++;
            return (kith_row_outline){.start = row.start};
        }
        kith_span text = cell.text;
        uint8_t style = kith_cell_interpret(text).style;
        row.first_cell = row.width++ == 0 ? text : row.first_cell;
        row.n_filled += text.n_bytes > 0;
        row.n_words += style == KITH_STYLE_WORD;
        row.n_plain_numbers += style < KITH_STYLE_WORD;
        row.n_numbers +=
            style < KITH_STYLE_WORD || kith_formatted_number_parse(text, ',').is_number;
    } while (!scanner->is_row_ended);
    return row;
}

kith_shape kith_shape_measure(kith_scanner scanner)
{
    kith_shape shape = {0};
    size_t widths[KITH_SAMPLE_ROWS];
    while (shape.n_rows < KITH_SAMPLE_ROWS && kith_scanner_find_row(&scanner)) {
        kith_row_outline row = kith_row_measure(&scanner);
        size_t width = row.width, n_alike = 0;
        widths[shape.n_rows++] = width;
        for (size_t i = 0; i < shape.n_rows; i++)
            n_alike += widths[i] == width;
        if (width > 0 &&
            (n_alike > shape.n_usual || (n_alike == shape.n_usual && width > shape.usual_width))) {
            shape.usual_width = width;
            shape.n_usual = n_alike;
        }
        if (width > 1) {
            shape.n_split++;
            shape.n_numbers += row.n_numbers;
        }
    }
    return shape;
}

static delimiter_fit judge(kith_shape shape)
{
    if (shape.usual_width > 1 && shape.n_usual == shape.n_rows)
        return FITS_ALL_ROWS;
    if (shape.usual_width > 1 && 2 * shape.n_usual >= shape.n_rows)
        return FITS_MOST_ROWS;
    return shape.n_split > 0 && 2 * shape.n_split >= shape.n_rows ? FITS_RAGGEDLY : FITS_NOT;
}

/* Whether tabs part some row into fewer filled cells than `width`. */
static bool has_short_tabbed_row(kith_span sample, const kith_table_options *options, size_t width)
{
    kith_scanner scanner = kith_scan(sample, '\t', options->has_plain_quotes);
    for (size_t row = 0; row < KITH_SAMPLE_ROWS && kith_scanner_find_row(&scanner); row++)
        if (kith_row_measure(&scanner).n_filled < width)
            return true;
    return false;
}

static bool has_unit(const kith_table *table, const char *unit)
{
    for (size_t c = 0; table && c < table->info.n_columns; c++)
        if (table->columns[c].unit && kith_units_agree(table->columns[c].unit, unit))
            return true;
    return false;
}

/* Lines such as "5 kg" are one cell if they share the unit, and either the training table has it or
 * the header does not split as they do. */
static bool is_column_of_quantities(kith_span sample, const kith_table_options *options,
                                    kith_shape spaced)
{
    kith_quantity first = {0}, own;
    kith_scanner scanner = kith_scan(sample, '\t', options->has_plain_quotes);
    for (size_t row = 0; row < KITH_SAMPLE_ROWS && kith_scanner_find_row(&scanner); row++) {
        kith_row_outline line = kith_row_measure(&scanner);
        bool is_quantity = line.width == 1 && kith_quantity_split(line.first_cell, &own);
        if (is_quantity && !*first.unit)
            first = own;
        if (row > 0 && !(is_quantity && kith_units_agree(first.unit, own.unit)))
            return false;
    }
    return *first.unit && (judge(spaced) != FITS_ALL_ROWS || has_unit(options->like, first.unit));
}

char kith_delimiter_detect(kith_span sample, const kith_table_options *options)
{
    /* A tie goes to the one less likely to be inside a cell, as the commas in 1,5;2,5 are. */
    char best = ',';
    kith_shape best_shape = {0};
    for (const char *candidate = "\t;,|"; *candidate; candidate++) {
        if (!memchr(sample.start, *candidate, sample.n_bytes))
            continue;
        kith_shape shape =
            kith_shape_measure(kith_scan(sample, *candidate, options->has_plain_quotes));
        if (judge(shape) > judge(best_shape)) {
            best = *candidate;
            best_shape = shape;
        }
    }

    /* Spaces are common inside cells, so they must uncover numbers to count. Tabs may be a part of
     * their alignment, and commas a part of the numbers, as in 1,5 2,5. */
    bool may_be_aligned =
        best == '\t' && (judge(best_shape) != FITS_ALL_ROWS || kith_span_contains(sample, "  "));
    bool may_be_decimal = best == ',' && memchr(sample.start, ' ', sample.n_bytes);
    if (judge(best_shape) != FITS_NOT && !may_be_aligned && !may_be_decimal)
        return best;
    kith_shape spaced = kith_shape_measure(kith_scan(sample, ' ', options->has_plain_quotes));
    bool is_spaced = judge(spaced) != FITS_NOT && judge(spaced) >= judge(best_shape) &&
                     spaced.n_numbers > best_shape.n_numbers &&
                     (spaced.usual_width != best_shape.usual_width ||
                      spaced.n_usual != best_shape.n_usual || judge(spaced) == FITS_ALL_ROWS);
    /* A tab that is doubled here and there, to align the columns, makes no cell. */
    is_spaced |= best == '\t' && judge(best_shape) == FITS_MOST_ROWS &&
                 judge(spaced) == FITS_ALL_ROWS && spaced.n_numbers > 0 &&
                 !has_short_tabbed_row(sample, options, spaced.usual_width);
    size_t n_rows_of_numbers = spaced.n_rows - (spaced.n_rows > 2); /* all but for a header */
    if (is_spaced && may_be_decimal && judge(best_shape) != FITS_NOT)
        is_spaced = (options->decimal == ',' && judge(spaced) == FITS_ALL_ROWS) ||
                    spaced.n_numbers >= n_rows_of_numbers * spaced.usual_width;
    return is_spaced && !is_column_of_quantities(sample, options, spaced) ? ' ' : best;
}

static bool has_bad_quote(kith_span sample)
{
    kith_field cell;
    for (kith_scanner scanner = kith_scan(sample, '\t', false); scanner.at < scanner.end;)
        if (kith_scanner_read_field(&scanner, &cell))
            return true;
    return false;
}

/* Programs that join text with tabs often quote nothing, and then a cell may start with a quote by
 * chance. One slip in a file that does quote is no such case, so good quotes must be rare. */
bool kith_quotes_are_plain(kith_span sample)
{
    enum { MIN_ROWS_PER_QUOTE = 4 };
    if (!memchr(sample.start, '"', sample.n_bytes))
        return false;
    kith_scanner plain = kith_scan(sample, '\t', true);
    size_t n_rows = 0, n_good = 0;
    for (size_t usual_width = 0; kith_scanner_find_row(&plain); n_rows++) {
        size_t width = 0;
        do {
            kith_field cell;
            kith_scanner_read_field(&plain, &cell);
            kith_span text = cell.text;
            n_good +=
                text.n_bytes > 1 && text.start[0] == '"' && text.start[text.n_bytes - 1] == '"';
            width++;
        } while (!plain.is_row_ended);
        if (n_rows > 0 && width != usual_width)
            return false; /* as where a quoted cell holds a tab or a line end */
        usual_width = width;
    }
    return n_good * MIN_ROWS_PER_QUOTE <= n_rows && has_bad_quote(sample);
}
