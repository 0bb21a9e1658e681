#include "report/page.h"

#include "report/glyph.h"

#include <assert.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Longer text is cut, so that one huge cell cannot swell a page. */
enum { MAX_TEXT_WIDTH = 120 };

void kith_page_markup(kith_page *page, const char *markup)
{
    kith_write_bytes(&page->html, markup, strlen(markup));
}

void kith_page_printf(kith_page *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text;
    if (vasprintf(&text, format, arguments) < 0) {
        page->html.failed = true;
    } else {
        kith_page_markup(page, text);
        free(text);
    }
    va_end(arguments);
}

/* The browser sets the text, so an estimate serves: from the CJK blocks on, glyphs are wide. */
static size_t width_of(const kith_glyph *shown)
{
    return !shown->code_point ? shown->n_bytes : shown->code_point >= 0x2e80 ? 2 : 1;
}

size_t kith_page_text_width(const char *text)
{
    size_t width = 0;
    while (*text) {
        kith_glyph shown = kith_glyph_next(&text);
        width += width_of(&shown);
    }
    return width;
}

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

void kith_page_text(kith_page *page, const char *text, size_t width)
{
    while (*text) {
        kith_glyph shown = kith_glyph_next(&text);
        if (width_of(&shown) > width) {
            kith_page_markup(page, "…");
            return;
        }
        width -= width_of(&shown);
        const char *entity = entity_of(shown.bytes[0]);
        kith_page_markup(page, entity ? entity : shown.bytes);
    }
}

static void write_real(kith_page *page, char conversion, double value)
{
    if (isnan(value))
        kith_page_markup(page, "–");
    else if (conversion == 'g' && fabs(value) >= 1000 && fabs(value) < 1e12)
        kith_page_printf(page, "%s%s", value < 0 ? "-" : "",
                         kith_with_commas((uint64_t)llround(fabs(value))).text);
    else if (conversion == 'g' || !(fabs(value) < 1e6))
        kith_page_markup(page, kith_rounded(value).text);
    else if (conversion == 'p')
        kith_page_printf(page, "%.2f%%", 100 * value);
    else
        kith_page_printf(page, "%.4f", value);
}

static void write_list(kith_page *page, const char *format, const char *line_feed,
                       va_list arguments)
{
    for (const char *next = format; *next; next++) {
        if (*next == '\n')
            kith_page_markup(page, line_feed);
        else if (*next != '%' || *++next == '%')
            kith_write_bytes(&page->html, next, 1);
        else if (*next == 's')
            kith_page_text(page, va_arg(arguments, const char *), MAX_TEXT_WIDTH);
        else if (*next == 'S')
            kith_page_markup(page, va_arg(arguments, const char *));
        else if (*next == 'n')
            kith_page_markup(page, kith_with_commas(va_arg(arguments, size_t)).text);
        else {
            assert(*next && strchr("gfp", *next));
            write_real(page, *next, va_arg(arguments, double));
        }
    }
}

void kith_page_write(kith_page *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_list(page, format, "\n", arguments);
    va_end(arguments);
}

void kith_page_section(kith_page *page, const char *heading)
{
    kith_page_write(page, "</section>\n<section>\n<h2>%S</h2>\n", heading);
}

void kith_page_tiles_begin(kith_page *page)
{
    kith_page_markup(page, "<dl class=\"tiles\">\n");
}

void kith_page_tile(kith_page *page, const char *name, const char *format, ...)
{
    kith_page_write(page, "<div><dt>%S</dt><dd class=\"value\">", name);
    va_list arguments;
    va_start(arguments, format);
    write_list(page, format, "</dd><dd>", arguments);
    va_end(arguments);
    kith_page_markup(page, "</dd></div>\n");
}

void kith_page_tiles_end(kith_page *page)
{
    kith_page_markup(page, "</dl>\n");
}

void kith_page_table_open(kith_page *page, const char *headings)
{
    kith_page_markup(page, "<div class=\"scroll\"><table>\n<thead><tr>");
    for (const char *next = headings; next; next = strchr(next, '|')) {
        next += *next == '|';
        bool is_number = *next == '#';
        next += is_number;
        kith_page_printf(page, "<th%s>%.*s</th>", is_number ? " class=\"n\"" : "",
                         (int)strcspn(next, "|"), next);
    }
}

void kith_page_table_body(kith_page *page)
{
    kith_page_markup(page, "</tr></thead>\n<tbody>\n");
}

void kith_page_table_begin(kith_page *page, const char *headings)
{
    kith_page_table_open(page, headings);
    kith_page_table_body(page);
}

void kith_page_table_end(kith_page *page)
{
    kith_page_markup(page, "</tbody></table></div>\n");
}

void kith_page_scaled_bar_cell(kith_page *page, const char *format, double value, double most)
{
    double share = value / most;
    kith_page_printf(page,
                     "<td class=\"n\"><span class=\"bar\"><i style=\"width:%.1f%%\"></i></span>",
                     share > 0 ? 100 * fmin(share, 1) : 0);
    kith_page_markup(page, "<span class=\"figure\">");
    kith_page_write(page, format, value);
    kith_page_markup(page, "</span></td>");
}

void kith_page_bar_cell(kith_page *page, const char *format, double share)
{
    kith_page_scaled_bar_cell(page, format, share, 1);
}

void kith_page_warn_of_duplicates(kith_page *page, size_t n_duplicates)
{
    if (n_duplicates > 0)
        kith_page_write(
            page,
            "<p class=\"warning\">%n %S an earlier row in all features, which can flatter "
            "the score.</p>\n",
            n_duplicates, n_duplicates == 1 ? "row repeats" : "rows repeat");
}

void kith_page_note_cut(kith_page *page, size_t n_shown, size_t n_all, const char *things)
{
    if (n_shown < n_all)
        kith_page_write(page, "<p class=\"note\">Showing %n of %n %S.</p>\n", n_shown, n_all,
                        things);
}
