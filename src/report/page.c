#include "page.h"

#include "insight/names.h"
#include "layout.h"
#include "text.h"

#include <assert.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Longer text is cut, so that one huge cell cannot swell a page. */
enum { MAX_TEXT_WIDTH = 120 };

static const unsigned char style[] = {
#include "style.inc"
};

static const char *entity_of(char character)
{
    switch (character) {
    case '&':
        return "&amp;";
    case '<':
        return "&lt;";
    case '>':
        return "&gt;";
    case '"':
        return "&quot;";
    case '\'':
        return "&#39;";
    default:
        return NULL;
    }
}

void page_text(output *out, const char *text, size_t width)
{
    /* Combining marks take no width, so they are counted too. */
    size_t n_glyphs_left = 4 * width;
    for (const char *end = text + strlen(text); text < end; n_glyphs_left--) {
        glyph shown = text_next_glyph(&text, end);
        if (shown.width > width || n_glyphs_left == 0) {
            output_string(out, "…");
            return;
        }
        width -= shown.width;
        const char *entity = entity_of(shown.bytes[0]);
        if (entity)
            output_string(out, entity);
        else
            output_bytes(out, shown.bytes, shown.n_bytes);
    }
}

static void write_real(output *out, char conversion, double value)
{
    if (isnan(value))
        output_string(out, "–");
    else if (conversion == 'g' && fabs(value) >= 1000 && fabs(value) < 1e12)
        output_format(out, "%s%s", value < 0 ? "-" : "",
                      numeral_with_commas((uint64_t)llround(fabs(value))).text);
    else if (conversion == 'g' || !(fabs(value) < 1e6))
        output_numeral(out, rounded(value));
    else if (conversion == 'p')
        output_format(out, "%.2f%%", 100 * value);
    else
        output_format(out, "%.4f", value);
}

static void write_list(output *out, const char *format, const char *line_feed, va_list arguments)
{
    for (const char *next = format; *next; next++) {
        if (*next == '\n')
            output_string(out, line_feed);
        else if (*next != '%' || *++next == '%')
            output_bytes(out, next, 1);
        else if (*next == 's')
            page_text(out, va_arg(arguments, const char *), MAX_TEXT_WIDTH);
        else if (*next == 'S')
            output_string(out, va_arg(arguments, const char *));
        else if (*next == 'n')
            output_numeral(out, numeral_with_commas(va_arg(arguments, size_t)));
        else {
            assert(*next && strchr("gfp", *next));
            write_real(out, *next, va_arg(arguments, double));
        }
    }
}

void page_write(output *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_list(out, format, "\n", arguments);
    va_end(arguments);
}

void page_begin(output *out, const char *command, const char *title, const char *source,
                const char *second)
{
    page_write(out,
               "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
               "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
               "img-src data:; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'\">\n"
               "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
               "<link rel=\"icon\" href=\"data:,\">\n<title>kith %S: %s</title>\n<style>\n",
               command, file_name(source));
    output_bytes(out, (const char *)style, sizeof style);
    page_write(out, "</style>\n</head>\n<body>\n<header><p class=\"command\">kith %S <bdi>%s</bdi>",
               command, file_name(source));
    if (second)
        page_write(out, " <bdi>%s</bdi>", file_name(second));
    page_write(out, "</p><h1>%S</h1></header>\n<main>\n<section class=\"lead\">\n", title);
}

void page_end(output *out)
{
    page_write(out, "</section>\n</main>\n<footer>Made by Kith %S</footer>\n</body>\n</html>\n",
               kith_version());
}

void page_section(output *out, const char *heading)
{
    page_write(out, "</section>\n<section>\n<h2>%S</h2>\n", heading);
}

void page_tiles_begin(output *out)
{
    output_string(out, "<dl class=\"tiles\">\n");
}

void page_tile(output *out, const char *name, const char *format, ...)
{
    page_write(out, "<div><dt>%S</dt><dd class=\"value\">", name);
    va_list arguments;
    va_start(arguments, format);
    write_list(out, format, "</dd><dd>", arguments);
    va_end(arguments);
    output_string(out, "</dd></div>\n");
}

void page_tiles_end(output *out)
{
    output_string(out, "</dl>\n");
}

void page_table_open(output *out, const char *headings)
{
    output_string(out, "<div class=\"scroll\"><table>\n<thead><tr>");
    for (const char *next = headings; next; next = strchr(next, '|')) {
        next += *next == '|';
        bool is_number = *next == '#';
        next += is_number;
        output_format(out, "<th%s>%.*s</th>", is_number ? " class=\"n\"" : "",
                      (int)strcspn(next, "|"), next);
    }
}

void page_table_body(output *out)
{
    output_string(out, "</tr></thead>\n<tbody>\n");
}

void page_table_begin(output *out, const char *headings)
{
    page_table_open(out, headings);
    page_table_body(out);
}

void page_table_end(output *out)
{
    output_string(out, "</tbody></table></div>\n");
}

void page_scaled_bar_cell(output *out, const char *format, double value, double most)
{
    double share = value / most;
    output_format(out, "<td class=\"n\"><span class=\"bar\"><i style=\"width:%.1f%%\"></i></span>",
                  share > 0 ? 100 * fmin(share, 1) : 0);
    output_string(out, "<span class=\"figure\">");
    page_write(out, format, value);
    output_string(out, "</span></td>");
}

void page_bar_cell(output *out, const char *format, double share)
{
    page_scaled_bar_cell(out, format, share, 1);
}

void page_warn_of_duplicates(output *out, size_t n_duplicates)
{
    if (n_duplicates > 0)
        page_write(out,
                   "<p class=\"warning\">%n %S an earlier row in all features, which can flatter "
                   "the score.</p>\n",
                   n_duplicates, n_duplicates == 1 ? "row repeats" : "rows repeat");
}

void page_note_cut(output *out, size_t n_shown, size_t n_all, const char *things)
{
    if (n_shown < n_all)
        page_write(out, "<p class=\"note\">Showing %n of %n %S.</p>\n", n_shown, n_all, things);
}
