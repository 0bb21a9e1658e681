#include "table/delimiter.h"

#include <string.h>

typedef enum { FITS_NOT, FITS_RAGGEDLY, FITS_MOST_ROWS, FITS_ALL_ROWS } fit;

/* The cells in the next row, or 0 if its quotes make no sense with this delimiter. */
static size_t measure_row(kith_scanner *scanner, size_t *n_numbers)
{
    size_t width = 0;
    do {
        kith_cell cell;
        if (kith_scanner_read_cell(scanner, &cell)) {
            while (!kith_is_line_end(*scanner->at))
                scanner->at++;
            return 0;
        }
        *n_numbers += kith_cell_interpret(&cell).style < KITH_STYLE_WORD;
        width++;
    } while (!scanner->is_row_ended);
    return width;
}

kith_shape kith_shape_measure(kith_span sample, char delimiter)
{
    kith_scanner scanner = {
        .at = sample.start, .end = sample.start + sample.n_bytes, .delimiter = delimiter};
    kith_shape shape = {0};
    size_t widths[KITH_SAMPLE_ROWS], n_empty_rows = 0;
    while (shape.n_rows < KITH_SAMPLE_ROWS && kith_scanner_find_row(&scanner, &n_empty_rows)) {
        size_t n_numbers = 0, width = measure_row(&scanner, &n_numbers), n_alike = 0;
        widths[shape.n_rows++] = width;
        for (size_t i = 0; i < shape.n_rows; i++)
            n_alike += widths[i] == width;
        if (width > 0 && n_alike > shape.n_usual) {
            shape.usual_width = width;
            shape.n_usual = n_alike;
        }
        if (width > 1) {
            shape.n_split++;
            shape.n_numbers += n_numbers;
        }
    }
    return shape;
}

static fit judge(kith_shape shape)
{
    if (shape.usual_width > 1 && shape.n_usual == shape.n_rows)
        return FITS_ALL_ROWS;
    if (shape.usual_width > 1 && 2 * shape.n_usual >= shape.n_rows)
        return FITS_MOST_ROWS;
    return shape.n_split > 0 && 2 * shape.n_split >= shape.n_rows ? FITS_RAGGEDLY : FITS_NOT;
}

char kith_delimiter_detect(kith_span sample)
{
    /* A tie goes to the one less likely to be inside a cell, as the commas in 1,5;2,5 are. */
    char best = ',';
    kith_shape best_shape = {0};
    for (const char *candidate = "\t;,|"; *candidate; candidate++) {
        if (!memchr(sample.start, *candidate, sample.n_bytes))
            continue;
        kith_shape shape = kith_shape_measure(sample, *candidate);
        if (judge(shape) > judge(best_shape)) {
            best = *candidate;
            best_shape = shape;
        }
    }

    /* Spaces are common inside cells, so they must uncover numbers to count. Tabs may be a part of
     * their alignment. */
    bool may_be_aligned = best == '\t' && (judge(best_shape) != FITS_ALL_ROWS ||
                                           memmem(sample.start, sample.n_bytes, "  ", 2));
    if (judge(best_shape) != FITS_NOT && !may_be_aligned)
        return best;
    kith_shape spaced = kith_shape_measure(sample, ' ');
    bool is_spaced = judge(spaced) != FITS_NOT && judge(spaced) >= judge(best_shape) &&
                     spaced.n_numbers > best_shape.n_numbers;
    return is_spaced ? ' ' : best;
}
