/* A title with empty cells beside it passes for the header, and leaves the real one among the
 * rows, where it would turn every column into text. */
#include "table/titles.h"

#include "base/error.h"
#include "table/delimiter.h"
#include "table/wording.h"

#include <math.h>

/* A line of notes, such as "Year,2024,,", fills no more cells than this. */
enum { NOTE_CELLS = 2 };

typedef struct {
    size_t n_numbers, n_words;
    size_t n_names; /* words in columns of mostly numbers */
} census;

static census count_cells(const kith_table *table, size_t row)
{
    const kith_table_info *info = kith_table_describe(table);
    census cells = {0};
    for (size_t c = 0; c < info->n_columns; c++) {
        bool is_number = !isnan(kith_table_number(table, row, c));
        bool is_word = !is_number && info->columns[c].is_text && info->columns[c].codes[row] >= 0;
        cells.n_numbers += is_number;
        cells.n_words += is_word;
        cells.n_names += is_word && info->columns[c].is_mixed;
    }
    return cells;
}

kith_status kith_titles_check(const kith_table *table, kith_header header, kith_error *error)
{
    const kith_table_info *info = kith_table_describe(table);
    bool is_padded = info->has_header && !*info->columns[info->n_columns - 1].name;
    if (header != KITH_HEADER_AUTO && !is_padded)
        return KITH_OK;

    size_t line = 0;
    for (size_t row = 0; row < info->n_rows && row < KITH_SAMPLE_ROWS; row++) {
        census cells = count_cells(table, row);
        size_t n_filled = cells.n_numbers + cells.n_words;
        if (cells.n_numbers && (n_filled > NOTE_CELLS || n_filled == info->n_columns))
            break;
        /* Under a full header, one word is more likely a slip in one cell. */
        if (!cells.n_numbers && cells.n_names >= (is_padded ? 1 : 2))
            line = kith_table_line(table, row);
    }
    if (line == 0)
        return KITH_OK;
    return kith_fail(error, KITH_ERR_DATA,
                     "%s is a second row of words above columns of numbers: if it is the header, "
                     "use --skip %zu; if it holds units or notes, remove it",
                     kith_place_on_line(table, line, KITH_WHOLE).text, line - 1);
}
