#include "output/typeset.h"

#include "base/memory.h"
#include "output/progress.h"
#include "report/glyph.h"

#include <utf8proc.h>

enum { PAGE_WIDTH = 80, FILE_GRID_WIDTH = 100 };
enum { GAP = 2, MAX_CELL_WIDTH = 28, MAX_REMARK_WIDTH = 72 };

static size_t glyph_width(kith_glyph shown)
{
    return shown.code_point ? (size_t)utf8proc_charwidth((utf8proc_int32_t)shown.code_point)
                            : shown.n_bytes;
}

size_t text_width(const char *text)
{
    size_t width = 0;
    while (*text)
        width += glyph_width(kith_glyph_next(&text));
    return width;
}

void output_text(output *out, const char *text)
{
    while (*text)
        output_string(out, kith_glyph_next(&text).bytes);
}

void output_column(output *out, const char *text, size_t width)
{
    bool is_cut = text_width(text) > width;
    size_t room = width - is_cut;
    while (*text) {
        kith_glyph shown = kith_glyph_next(&text);
        if (glyph_width(shown) > room)
            break;
        output_string(out, shown.bytes);
        room -= glyph_width(shown);
    }
    output_string(out, is_cut ? "…" : "");
    output_spaces(out, room);
}

void output_paragraph(output *out, size_t indent, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    KITH_SCOPED_BLOCK char *text = format_list(format, arguments);
    va_end(arguments);

    size_t column = indent;
    for (char *rest = text, *word; (word = strsep(&rest, " "));) {
        size_t width = text_width(word);
        if (width == 0)
            continue;
        if (column > indent && column + 1 + width > PAGE_WIDTH) {
            output_string(out, "\n");
            output_spaces(out, indent);
            column = indent;
        } else if (column > indent) {
            output_spaces(out, 1);
            column++;
        }
        output_text(out, word);
        column += width;
    }
    output_string(out, "\n");
}

void list_in_phrase(kith_phrase *list, const char *item)
{
    kith_phrase_append(list, "%s%s", *list->text ? ", " : "", item);
}

void grid_add_cells(grid *self, const char *const *cells)
{
    for (; *cells; cells++) {
        if (!kith_reserve(&self->cells, &self->capacity, self->n_cells + 1, sizeof *self->cells))
            fail("out of memory");
        self->cells[self->n_cells++] = text_of("%s", *cells);
    }
}

static bool is_flush_right(const grid *self, size_t column)
{
    return self->alignment[kith_min(column, strlen(self->alignment) - 1)] == '>';
}

/* A last column that is flush left holds remarks, and may be wider than the others. */
static size_t measure_column(const grid *self, size_t column)
{
    bool holds_remarks = column == self->n_columns - 1 && !is_flush_right(self, column);
    size_t most = holds_remarks ? MAX_REMARK_WIDTH : MAX_CELL_WIDTH, widest = 0;
    for (size_t i = column; i < self->n_cells; i += self->n_columns)
        widest = kith_max(widest, text_width(self->cells[i]));
    return kith_min(widest, most);
}

/* Writes the repeated columns, and those from `first` up to `end`. A column that is empty takes no
 * room. */
static void write_line(const grid *self, const char *const *line, const size_t *widths,
                       size_t first, size_t end, output *out)
{
    size_t n_pending = 0; /* spaces are written only once text follows them */
    for (size_t column = 0; column < end;
         column = column + 1 == self->n_repeated ? first : column + 1) {
        size_t width = kith_min(text_width(line[column]), widths[column]);
        size_t padding = widths[column] - width;
        n_pending += (widths[column] ? GAP : 0) + (is_flush_right(self, column) ? padding : 0);
        if (width > 0) {
            output_spaces(out, n_pending);
            output_column(out, line[column], width);
            n_pending = 0;
        }
        n_pending += is_flush_right(self, column) ? 0 : padding;
    }
    output_string(out, "\n");
}

void grid_write(grid *self, output *out)
{
    size_t *widths = allocate(self->n_columns, sizeof *widths);
    size_t repeated_width = 0, most = (size_t)terminal_columns(out->descriptor, FILE_GRID_WIDTH);
    for (size_t column = 0; column < self->n_columns; column++) {
        widths[column] = measure_column(self, column);
        repeated_width += column < self->n_repeated ? GAP + widths[column] : 0;
    }
    for (size_t first = self->n_repeated, end; first < self->n_columns; first = end) {
        size_t width = repeated_width + GAP + widths[first];
        for (end = first + 1; end < self->n_columns; end++) {
            width += GAP + widths[end];
            if (self->n_repeated && width > most)
                break;
        }
        output_string(out, "\n");
        for (size_t i = 0; i < self->n_cells; i += self->n_columns)
            write_line(self, self->cells + i, widths, first, end, out);
    }
    free(self->cells);
}
