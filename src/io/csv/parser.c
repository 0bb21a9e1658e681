/* Three paths read a cell, each leaving to the next what it does not recognise: a plain integer
 * up to 255, any unquoted number, and anything at all. The first two find the cell's end as they
 * convert it, so numeric text is read once. */
#include "io/csv/csv.h"

enum { ZEROS_PER_WORD = 4, WORD_BYTES = 2 * ZEROS_PER_WORD };

bool kith_parser_start(kith_parser *parser, const kith_table_info *dialect)
{
    *parser = (kith_parser){.delimiter = dialect->delimiter,
                            .has_plain_quotes = dialect->has_plain_quotes,
                            .n_columns = dialect->n_columns,
                            .stats = kith_cell_stats_create(dialect->n_columns)};
    return parser->stats != NULL;
}

void kith_parser_release(kith_parser *parser)
{
    kith_builder_release(&parser->builder);
    free(parser->stats);
    free(parser->block);
}

bool kith_parser_load(kith_parser *parser, kith_span rows)
{
    /* The file's last row may lack its line end, and a word may be read from any cell's start. */
    if (!kith_reserve(&parser->block, &parser->block_capacity, rows.n_bytes + WORD_BYTES, 1))
        return false;
    memcpy(parser->block, rows.start, rows.n_bytes);
    memset(parser->block + rows.n_bytes, '\n', WORD_BYTES);
    parser->n_block_bytes = rows.n_bytes + !kith_is_line_end(rows.start[rows.n_bytes - 1]);
    return true;
}

/* Reads up to `n_cells` plain integers from 0 to 255, each directly followed by the delimiter, and
 * returns how many. Images are mostly background, so zeros go four at a time. */
static inline size_t read_bytes(const char **text, char delimiter, size_t n_cells, uint8_t *out)
{
    const char zeros[WORD_BYTES] = {'0', delimiter, '0', delimiter, '0', delimiter, '0', delimiter};
    const char *p = *text;
    size_t n = 0;
    while (n < n_cells) {
        unsigned first = kith_digit(p[0]), second = kith_digit(p[1]), third = kith_digit(p[2]);
        if (memcmp(p, zeros, WORD_BYTES) == 0 && n + ZEROS_PER_WORD <= n_cells) {
            memset(out + n, 0, ZEROS_PER_WORD);
            n += ZEROS_PER_WORD;
            p += WORD_BYTES;
        } else if (first < 10 && p[1] == delimiter) {
            out[n++] = (uint8_t)first;
            p += 2;
        } else {
            /* Two digits or three is a coin toss, which arithmetic takes better than a branch. */
            unsigned has_third = third < 10, value = first * 10 + second;
            value += has_third * (value * 9 + third);
            if (first - 1 > 8 || second > 9 || value > UINT8_MAX || p[2 + has_third] != delimiter)
                break;
            out[n++] = (uint8_t)value;
            p += 3 + has_third;
        }
    }
    *text = p;
    return n;
}

static kith_status read_any_cell(kith_parser *parser, kith_scanner *scanner, size_t column,
                                 kith_number *out)
{
    parser->line = scanner->n_lines;
    parser->column = column;
    parser->n_general_cells++;
    kith_field cell;
    const kith_flaw *flaw = kith_scanner_read_field(scanner, &cell);
    flaw = flaw ? flaw : kith_cell_check(cell.text);
    if (flaw)
        return kith_fail_because(&parser->problem, KITH_ERR_DATA,
                                 KITH_CAUSE(flaw->code, .setting = flaw->setting), ": %s",
                                 flaw->text);

    *out = kith_cell_interpret(cell.text);
    kith_cell_stats_add(&parser->stats[column], *out);
    if (!kith_style_keeps_text(out->style))
        return KITH_OK;
    char *room = kith_builder_keep(&parser->builder, cell.text.n_bytes + 1, out->style, out->value);
    if (!room)
        return KITH_ERR_MEMORY;
    kith_field_copy(&cell, room);
    out->value = (double)(room - parser->builder.texts);
    return KITH_OK;
}

/* `start` stands at the row that has too many cells or too few. */
static kith_status fail_width(kith_parser *parser, kith_scanner start)
{
    size_t n_cells = 0, n_filled = 0;
    parser->line = start.n_lines;
    parser->column = KITH_WHOLE;
    for (bool goes_on = true; goes_on; n_cells++) {
        kith_field cell = {0};
        goes_on = !kith_scanner_read_field(&start, &cell) && !start.is_row_ended;
        n_filled += cell.text.n_bytes > 0;
    }
    bool is_aligned = parser->delimiter == '\t' && n_filled == parser->n_columns;
    const kith_cause as_spaces = {.setting = KITH_SETTING_DELIMITER, .suggestion = "space"};
    return kith_fail_because(
        &parser->problem, KITH_ERR_DATA, is_aligned ? as_spaces : KITH_CAUSE(0),
        " has %zu cell%s, but the table has %zu column%s: %s", n_cells, kith_plural(n_cells),
        parser->n_columns, kith_plural(parser->n_columns),
        is_aligned                    ? "a tab is doubled, or ends the line"
        : n_cells < parser->n_columns ? "complete the row or remove it"
                                      : "remove the extra cells, or quote any that holds the "
                                        "delimiter");
}

static kith_status read_row(kith_parser *parser, kith_scanner *scanner, size_t row)
{
    kith_builder *builder = &parser->builder;
    const size_t n_columns = parser->n_columns, first = row * n_columns;
    const char delimiter = parser->delimiter;
    const kith_scanner row_start = *scanner;
    kith_builder_begin_row(builder, row, scanner->n_lines);

    size_t column = 0;
    do {
        size_t n_bytes = read_bytes(&scanner->at, delimiter, n_columns - 1 - column,
                                    builder->bytes + first + column);
        column += n_bytes;
        parser->n_byte_cells += n_bytes;
        const char *start = kith_skip_padding(scanner->at, delimiter);
        if (delimiter == ' ' && kith_is_line_end(*start)) {
            kith_scanner_end_field(scanner, start); /* the last space was padding after all */
            break;
        }
        kith_number number;
        const char *end = kith_number_parse(start, &number);
        if (end && number.style < KITH_STYLE_VERBATIM && kith_scanner_end_field(scanner, end))
            kith_cell_stats_add_number(&parser->stats[column], number);
        else
            KITH_TRY(read_any_cell(parser, scanner, column, &number));
        kith_builder_set(builder, first + column, column, number);
    } while (++column < n_columns && !scanner->is_row_ended);

    bool is_whole = column == n_columns && scanner->is_row_ended;
    return is_whole ? KITH_OK : fail_width(parser, row_start);
}

kith_status kith_parser_run(kith_parser *parser, kith_chunk *chunk)
{
    /* A cell takes at least a byte, which bounds the rows without counting them. */
    size_t max_rows = parser->n_block_bytes / parser->n_columns + 1;
    if (!kith_builder_begin(&parser->builder, max_rows, parser->n_columns))
        return KITH_ERR_MEMORY;

    kith_scanner scanner = kith_scan((kith_span){parser->block, parser->n_block_bytes},
                                     parser->delimiter, parser->has_plain_quotes);
    size_t n_rows = 0;
    while (kith_scanner_find_row(&scanner))
        KITH_TRY(read_row(parser, &scanner, n_rows++));
    parser->n_empty_rows += scanner.n_empty_rows;
    chunk->n_rows = n_rows;
    chunk->n_lines = scanner.n_lines;
    return kith_builder_pack(&parser->builder, chunk) ? KITH_OK : KITH_ERR_MEMORY;
}
