#include "output/typeset.h"

#include "base/memory.h"
#include "output/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

enum {
    PAGE_WIDTH = 80,
    FILE_GRID_WIDTH = 100,
    GAP = 2,
    MAX_CELL_WIDTH = 28,
    MAX_REMARK_WIDTH = 72
};

void output_paragraph(output *out, size_t indent, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    char *rest = or_exit(length < 0 ? NULL : text);

    size_t column = indent;
    for (const char *word; (word = strsep(&rest, " "));) {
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
    free(text);
}

void list_in_phrase(kith_phrase *list, const char *item)
{
    kith_phrase_append(list, "%s%s", *list->text ? ", " : "", item);
}

static void add_cell(grid *self, const char *text, bool is_flush_right)
{
    if (self->n_cells == self->capacity) {
        self->capacity = 2 * self->capacity + self->n_columns;
        self->cells = or_exit(reallocarray(self->cells, self->capacity, sizeof *self->cells));
    }
    self->cells[self->n_cells++] = (grid_cell){or_exit(strdup(text)), is_flush_right};
}

void grid_left(grid *self, const char *text)
{
    add_cell(self, text, false);
}

void grid_right(grid *self, const char *text)
{
    add_cell(self, text, true);
}

/* A last column that is flush left holds remarks, and may be wider than the others. */
static size_t measure_column(const grid *self, size_t column)
{
    bool holds_remarks = column == self->n_columns - 1 && !self->cells[column].is_flush_right;
    size_t most = holds_remarks ? MAX_REMARK_WIDTH : MAX_CELL_WIDTH, widest = 0;
    for (size_t i = column; i < self->n_cells; i += self->n_columns)
        widest = kith_max(widest, text_width(self->cells[i].text));
    return kith_min(widest, most);
}

/* Writes the repeated columns, and those from `first` up to `end`. A column that is empty takes no
 * room. */
static void write_line(const grid *self, const grid_cell *line, const size_t *widths, size_t first,
                       size_t end, output *out)
{
    size_t n_pending = 0; /* spaces are written only once text follows them */
    for (size_t column = 0; column < end;
         column = column + 1 == self->n_repeated ? first : column + 1) {
        size_t width = kith_min(text_width(line[column].text), widths[column]);
        size_t padding = widths[column] - width;
        n_pending += (widths[column] ? GAP : 0) + (line[column].is_flush_right ? padding : 0);
        if (width > 0) {
            output_spaces(out, n_pending);
            output_column(out, line[column].text, width);
            n_pending = 0;
        }
        n_pending += line[column].is_flush_right ? 0 : padding;
    }
    output_string(out, "\n");
}

static size_t grid_width(const output *out)
{
    struct winsize window;
    bool is_known = ioctl(out->descriptor, TIOCGWINSZ, &window) == 0 && window.ws_col > 0;
    return is_known ? window.ws_col : FILE_GRID_WIDTH;
}

void grid_write(grid *self, output *out)
{
    size_t *widths = or_exit(calloc(self->n_columns, sizeof *widths));
    size_t repeated_width = 0, most = grid_width(out);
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
    free(widths);
    for (size_t i = 0; i < self->n_cells; i++)
        free(self->cells[i].text);
    free(self->cells);
}
