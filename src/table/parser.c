/* Three paths read a cell, each leaving to the next what it does not recognise: a plain integer
 * up to 255, any unquoted number, and anything at all. The first two find the cell's end as they
 * convert it, so numeric text is read once. */
#include "table/parser.h"

#include "base/error.h"
#include "base/memory.h"
#include "table/wording.h"

enum { ZEROS_PER_WORD = 4, WORD_BYTES = 2 * ZEROS_PER_WORD };

bool kith_parser_start(kith_parser *parser, char delimiter, size_t n_columns)
{
    *parser = (kith_parser){.delimiter = delimiter, .n_columns = n_columns};
    parser->tallies = kith_allocate(n_columns, sizeof *parser->tallies);
    parser->draft.is_column_wide = kith_allocate(n_columns, sizeof(bool));
    if (!parser->tallies || !parser->draft.is_column_wide)
        return false;
    for (size_t column = 0; column < n_columns; column++)
        parser->tallies[column] = (kith_tally){.type = KITH_UINT8};
    return true;
}

static void free_rows(kith_draft *draft)
{
    free(draft->bytes);
    free(draft->is_wide);
    free(draft->wide);
    free(draft->lines);
}

void kith_parser_release(kith_parser *parser)
{
    free_rows(&parser->draft);
    free(parser->draft.is_column_wide);
    free(parser->draft.texts);
    free(parser->tallies);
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

/* A cell takes at least a byte, which bounds the rows without counting them. Pages that the rows
 * do not reach cost nothing. */
static bool reserve_rows(kith_parser *parser)
{
    size_t n_rows = parser->n_block_bytes / parser->n_columns + 1;
    if (n_rows <= parser->row_capacity)
        return true;
    n_rows += n_rows / 4;
    kith_draft *draft = &parser->draft;
    free_rows(draft);
    size_t n_cells = n_rows * parser->n_columns;
    draft->bytes = malloc(n_cells);
    draft->is_wide = malloc(n_cells * sizeof *draft->is_wide);
    draft->wide = malloc(n_cells * sizeof *draft->wide);
    draft->lines = malloc(n_rows * sizeof *draft->lines);
    bool has_room = draft->bytes && draft->is_wide && draft->wide && draft->lines;
    parser->row_capacity = has_room ? n_rows : 0;
    return has_room;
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

static inline void tally_number(kith_tally *tally, double value)
{
    if (tally->type != KITH_FLOAT64)
        tally->type = kith_type_wider(tally->type, kith_narrowest_type(value));
}

static inline void store(kith_draft *draft, size_t cell, size_t column, kith_number number)
{
    if (number.style == 0 && kith_narrowest_type(number.value) == KITH_UINT8) {
        draft->bytes[cell] = (uint8_t)number.value;
        return;
    }
    draft->bytes[cell] = number.style;
    draft->wide[cell] = number.value;
    draft->is_wide[cell] = draft->is_column_wide[column] = true;
}

/* Keeps a word or a verbatim number, and replaces its value with its offset. */
static bool keep_text(kith_parser *parser, const kith_cell *cell, kith_number *number)
{
    kith_draft *draft = &parser->draft;
    size_t n_needed = draft->n_text_bytes + sizeof number->value + cell->text.n_bytes + 1;
    if (!kith_reserve(&draft->texts, &parser->text_capacity, n_needed, 1))
        return false;
    if (number->style == KITH_STYLE_VERBATIM) {
        memcpy(draft->texts + draft->n_text_bytes, &number->value, sizeof number->value);
        draft->n_text_bytes += sizeof number->value;
    }
    number->value = (double)draft->n_text_bytes;
    draft->n_text_bytes += kith_cell_copy(cell, draft->texts + draft->n_text_bytes) + 1;
    return true;
}

static kith_status read_any_cell(kith_parser *parser, kith_scanner *scanner, size_t column,
                                 kith_number *out)
{
    parser->line = scanner->n_lines;
    parser->column = column;
    parser->n_general_cells++;
    kith_cell cell;
    const char *problem = kith_scanner_read_cell(scanner, &cell);
    if (!problem)
        problem = kith_cell_check(&cell);
    if (problem)
        return kith_fail(&parser->problem, KITH_ERR_DATA, ": %s", problem);

    *out = kith_cell_interpret(&cell);
    kith_tally *tally = &parser->tallies[column];
    if (out->style >= KITH_STYLE_MISSING) {
        tally->n_missing++;
        tally->n_empty += out->style == KITH_STYLE_MISSING;
        return KITH_OK;
    }
    if (out->style == KITH_STYLE_WORD)
        tally->n_words++;
    else
        tally_number(tally, out->value);
    if (out->style < KITH_STYLE_VERBATIM)
        return KITH_OK;
    tally->is_rounded |= fabs(out->value) >= 0x1p53;
    return keep_text(parser, &cell, out) ? KITH_OK : KITH_ERR_MEMORY;
}

static kith_status fail_width(kith_parser *parser, kith_scanner *scanner, size_t row,
                              size_t n_cells)
{
    kith_cell cell;
    for (bool is_readable = true; is_readable && !scanner->is_row_ended; n_cells++)
        is_readable = !kith_scanner_read_cell(scanner, &cell);
    parser->line = parser->draft.lines[row];
    parser->column = KITH_WHOLE;
    return kith_fail(&parser->problem, KITH_ERR_DATA,
                     " has %zu cell%s, but the table has %zu column%s: %s", n_cells,
                     kith_plural(n_cells), parser->n_columns, kith_plural(parser->n_columns),
                     n_cells < parser->n_columns
                         ? "complete the row or remove it"
                         : "remove the extra cells, or quote any that holds the delimiter");
}

static kith_status read_row(kith_parser *parser, kith_scanner *scanner, size_t row)
{
    kith_draft *draft = &parser->draft;
    const size_t n_columns = parser->n_columns, first = row * n_columns;
    const char delimiter = parser->delimiter;
    draft->lines[row] = (uint32_t)scanner->n_lines;
    memset(draft->is_wide + first, false, n_columns);

    size_t column = 0;
    do {
        size_t n_bytes = read_bytes(&scanner->at, delimiter, n_columns - 1 - column,
                                    draft->bytes + first + column);
        column += n_bytes;
        parser->n_byte_cells += n_bytes;
        const char *start = kith_skip_padding(scanner->at, delimiter);
        if (delimiter == ' ' && kith_is_line_end(*start)) {
            kith_scanner_end_cell(scanner, start); /* the last space was padding after all */
            break;
        }
        kith_number number;
        const char *end = kith_number_parse(start, &number);
        if (end && number.style < KITH_STYLE_VERBATIM && kith_scanner_end_cell(scanner, end)) {
            tally_number(&parser->tallies[column], number.value);
        } else {
            kith_status status = read_any_cell(parser, scanner, column, &number);
            if (status != KITH_OK)
                return status;
        }
        store(draft, first + column, column, number);
    } while (++column < n_columns && !scanner->is_row_ended);

    bool is_whole = column == n_columns && scanner->is_row_ended;
    return is_whole ? KITH_OK : fail_width(parser, scanner, row, column);
}

kith_status kith_parser_run(kith_parser *parser, kith_chunk *chunk)
{
    if (!reserve_rows(parser))
        return KITH_ERR_MEMORY;
    memset(parser->draft.is_column_wide, false, parser->n_columns);
    parser->draft.n_text_bytes = 0;

    kith_scanner scanner = {.at = parser->block,
                            .end = parser->block + parser->n_block_bytes,
                            .delimiter = parser->delimiter};
    size_t n_rows = 0;
    while (kith_scanner_find_row(&scanner, &parser->n_empty_rows)) {
        kith_status status = read_row(parser, &scanner, n_rows++);
        if (status != KITH_OK)
            return status;
    }
    chunk->n_rows = n_rows;
    chunk->n_columns = parser->n_columns;
    chunk->n_lines = scanner.n_lines;
    return kith_chunk_pack(chunk, &parser->draft) ? KITH_OK : KITH_ERR_MEMORY;
}
