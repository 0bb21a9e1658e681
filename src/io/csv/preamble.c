/* A title is a sparse row above the table. Alone, that is also what a row of gaps looks like, so it
 * is passed over only if a header follows, or if it is one cell of words and set apart. */
#include "io/csv/csv.h"

/* A line of notes, such as "Year,2024,,", fills no more cells than this. */
enum { NOTE_CELLS = 2 };

/* Not "#ff0000", nor the "#" that heads a column of row numbers. */
static bool is_comment(const char *p)
{
    return p[0] == '#' && (p[1] == ' ' || p[1] == '#' || kith_is_line_end(p[1]));
}

kith_span kith_preamble_skip_comments(kith_span sample)
{
    const char *p = sample.start, *end = p + sample.n_bytes;
    while (p < end && (is_comment(p) || kith_is_line_end(*p)))
        while (!kith_is_line_end(*p++))
            continue;
    return p < end ? (kith_span){p, (size_t)(end - p)} : sample;
}

/* The characters that could delimit cells. */
static size_t count_marks(kith_span text)
{
    size_t n_marks = 0;
    for (size_t i = 0; i < text.n_bytes; i++)
        n_marks += text.start[i] && strchr("\t;,|", text.start[i]);
    return n_marks;
}

/* `full` is the fullest row of the table's width. */
static bool may_be_title(const kith_row_outline *row, const kith_row_outline *full)
{
    if (is_comment(row->start.at))
        return true;
    if (row->start.delimiter == ' ')
        return row->width != full->width;
    bool is_header_of_index =
        row->width > 0 && row->first_cell.n_bytes == 0 && row->n_filled + 1 == full->width;
    bool is_misdelimited =
        row->width == 1 && count_marks(row->first_cell) + 1 == full->width && full->width > 2;
    return row->n_filled <= kith_max(NOTE_CELLS, full->n_filled / 2) &&
           row->n_filled < full->n_filled && !is_header_of_index && !is_misdelimited;
}

static bool is_set_apart(const kith_row_outline *row, const kith_row_outline *full)
{
    if (is_comment(row->start.at))
        return true;
    /* Above 1,5 and 2,25, a word is the name of one column. */
    if (row->start.delimiter == ',' && full->width == 2 && row->width == 1 && full->n_words == 0)
        return false;
    bool is_above_gap = row[1].start.n_lines > row->start.n_lines + 1;
    return row->n_filled == 1 && row->n_plain_numbers == 0 && (row->width == 1 || is_above_gap);
}

bool kith_preamble_skip(const kith_table *table, kith_header header, kith_scanner *scanner)
{
    kith_span rest =
        kith_preamble_skip_comments((kith_span){scanner->at, (size_t)(scanner->end - scanner->at)});
    kith_shape shape =
        kith_shape_measure(kith_scan(rest, scanner->delimiter, scanner->has_plain_quotes));
    kith_row_outline rows[KITH_SAMPLE_ROWS], full = {.width = shape.usual_width};
    size_t n_rows = 0;
    for (kith_scanner next = *scanner; n_rows < KITH_SAMPLE_ROWS && kith_scanner_find_row(&next);
         n_rows++) {
        rows[n_rows] = kith_row_measure(&next);
        if (rows[n_rows].width == full.width && rows[n_rows].n_filled > full.n_filled)
            full = rows[n_rows];
    }

    size_t n_titles = 0, n_apart = 0;
    while (n_titles < n_rows && may_be_title(&rows[n_titles], &full))
        n_titles++;
    if (n_titles == 0 || n_titles == n_rows || full.width > KITH_MAX_COLUMNS)
        return true;
    const kith_row_outline *below = &rows[n_titles];
    bool has_header = false;
    kith_status status = KITH_OK; /* a doubt about the header is raised once it is the first row */
    if (header != KITH_HEADER_NO && below->width > 0)
        status = kith_header_detect(table, NULL, below->start, below->width, &has_header, NULL);
    /* The last comment may be the header, as NumPy writes it. */
    bool is_header = is_comment(rows[n_titles - 1].start.at) &&
                     rows[n_titles - 1].width == full.width && header != KITH_HEADER_NO;
    while (n_apart < n_titles - is_header && is_set_apart(&rows[n_apart], &full))
        n_apart++;
    n_titles = has_header || status ? n_titles : n_apart;
    if (n_titles > 0)
        *scanner = rows[n_titles].start;
    return status != KITH_ERR_MEMORY;
}

/* As 3+ does among the values 0, 1 and 2, and a name does not. */
static bool recurs(const kith_table *table, size_t row, size_t column)
{
    const int32_t *codes = table->columns[column].codes;
    for (size_t other = 0; other < table->info.n_rows && other < KITH_SAMPLE_ROWS; other++)
        if (other != row && codes[other] == codes[row])
            return true;
    return false;
}

/* A title that was too full to be passed over becomes the header, and leaves the real one among the
 * rows, where it would turn every column into text. */
kith_status kith_preamble_check(const kith_table *table, kith_header header, kith_error *error)
{
    const kith_table_info *info = &table->info;
    bool is_padded = info->has_header && !*info->columns[info->n_columns - 1].name;
    if (header != KITH_HEADER_AUTO && !is_padded)
        return KITH_OK;

    size_t line = 0;
    for (size_t row = 0; row < info->n_rows && row < KITH_SAMPLE_ROWS; row++) {
        size_t n_numbers = 0, n_filled = 0, n_names = 0; /* words in columns of mostly numbers */
        for (size_t c = 0; c < info->n_columns; c++) {
            bool is_number = !isnan(kith_table_number(table, row, c));
            bool is_word =
                !is_number && info->columns[c].is_text && info->columns[c].codes[row] >= 0;
            n_numbers += is_number;
            n_filled += is_number || is_word;
            n_names += is_word && info->columns[c].is_mixed && !recurs(table, row, c);
        }
        if (n_numbers && (n_filled > NOTE_CELLS || n_filled == info->n_columns))
            break;
        /* Under a full header, one word is more likely a slip in one cell. */
        if (!n_numbers && n_names >= (is_padded ? 1 : 2))
            line = kith_table_line(table, row);
    }
    if (line == 0)
        return KITH_OK;
    kith_cause cause = {.code = KITH_CODE_SECOND_HEADER, .setting = KITH_SETTING_SKIP};
    return kith_fail_on_line(error, table, line, KITH_WHOLE, kith_suggest(cause, "%zu", line - 1),
                             " is a second row of words above columns of numbers");
}
