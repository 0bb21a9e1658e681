#include "report/html/page.h"

#include "report/glyph.h"
#include "report/scores.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>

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

void kith_page_text(kith_page *page, const char *text, size_t width)
{
    static const char *const entities[UINT8_MAX + 1] = {
        ['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['"'] = "&quot;", ['\''] = "&#39;"};
    while (*text) {
        kith_glyph shown = kith_glyph_next(&text);
        if (width_of(&shown) > width) {
            kith_page_markup(page, "…");
            return;
        }
        width -= width_of(&shown);
        const char *entity = entities[(uint8_t)shown.bytes[0]];
        kith_page_markup(page, entity ? entity : shown.bytes);
    }
}

static void write_real(kith_page *page, char conversion, double value)
{
    assert(conversion && strchr("gfp", conversion));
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

const char *kith_page_write_until(kith_page *page, const char *next, char stop, va_list *arguments)
{
    for (; *next && *next != stop; next++) {
        if (*next != '%' || *++next == '%')
            kith_write_bytes(&page->html, next, 1);
        else if (*next == 's')
            kith_page_text(page, va_arg(*arguments, const char *), MAX_TEXT_WIDTH);
        else if (*next == 'b')
            kith_page_write(page, "<bdi>%s</bdi>", va_arg(*arguments, const char *));
        else if (*next == 'S')
            kith_page_markup(page, va_arg(*arguments, const char *));
        else if (*next == 'n')
            kith_page_markup(page, kith_with_commas(va_arg(*arguments, size_t)).text);
        else
            write_real(page, *next, va_arg(*arguments, double));
    }
    return next;
}

void kith_page_write(kith_page *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    kith_page_write_until(page, format, '\0', &arguments);
    va_end(arguments);
}

void kith_page_section(kith_page *page, const char *heading)
{
    kith_page_write(page, "</section>\n<section>\n<h2>%S</h2>\n", heading);
}

void kith_page_tile(kith_page *page, const char *name, const char *format, ...)
{
    kith_page_write(page, "<div><dt>%S</dt><dd class=\"value\">", name);
    va_list arguments;
    va_start(arguments, format);
    format = kith_page_write_until(page, format, '\n', &arguments);
    kith_page_markup(page, "</dd><dd>");
    kith_page_write_until(page, format + 1, '\0', &arguments);
    va_end(arguments);
    kith_page_markup(page, "</dd></div>\n");
}

void kith_page_cells(kith_page *page, const char *format, ...)
{
    const char *tag = page->is_in_table_head ? "th" : "td";
    va_list arguments;
    va_start(arguments, format);
    do {
        bool is_number = *format == '#';
        kith_page_write(page, "<%S%S>", tag, is_number ? " class=\"n\"" : "");
        format = kith_page_write_until(page, format + is_number, '|', &arguments);
        kith_page_write(page, "</%S>", tag);
    } while (*format++);
    va_end(arguments);
}

void kith_page_table_begin(kith_page *page, const char *headings)
{
    kith_page_markup(page, "<div class=\"scroll\"><table>\n<thead><tr>");
    page->is_in_table_head = true;
    kith_page_cells(page, headings);
}

void kith_page_row(kith_page *page, const char *style)
{
    kith_page_markup(page, page->is_in_table_head ? "</tr></thead>\n<tbody>\n" : "</tr>\n");
    kith_page_write(page, style ? "<tr class=\"%S\">" : "<tr>", style);
    page->is_in_table_head = false;
}

void kith_page_table_end(kith_page *page)
{
    kith_page_markup(page, page->is_in_table_head ? "</tr></thead></table></div>\n"
                                                  : "</tr>\n</tbody></table></div>\n");
    page->is_in_table_head = false;
}

void kith_page_bar_cell(kith_page *page, const char *format, double value, double most)
{
    double share = value / most;
    kith_page_printf(page,
                     "<td class=\"n\"><span class=\"bar\"><i style=\"width:%.1f%%\"></i></span>"
                     "<span class=\"figure\">",
                     share > 0 ? 100 * fmin(share, 1) : 0);
    kith_page_write(page, format, value);
    kith_page_markup(page, "</span></td>");
}

/* For a whole sentence that holds users' text, which %s would cut short. */
static void write_paragraph(kith_page *page, const char *start, const char *text)
{
    kith_page_markup(page, start);
    kith_page_text(page, text, SIZE_MAX);
    kith_page_markup(page, ".</p>\n");
}

void kith_page_caveats(kith_page *page, const kith_caveats *caveats)
{
    if (caveats->split)
        write_paragraph(page, "<p>The rows were scored ", caveats->split);
    for (size_t i = 0; i < caveats->n_warnings; i++)
        write_paragraph(page, "<p class=\"warning\">Warning: ", caveats->warnings[i].message);
    if (caveats->n_left_out)
        write_paragraph(page, "<p class=\"note\">Left out: ", kith_left_out_in_words(caveats).text);
}

void kith_page_note_cut(kith_page *page, size_t n_shown, size_t n_all, const char *things)
{
    if (n_shown < n_all)
        kith_page_write(page, "<p class=\"note\">Showing %n of %n %S.</p>\n", n_shown, n_all,
                        things);
}
