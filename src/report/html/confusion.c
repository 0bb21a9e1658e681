#include "report/html/pages.h"

#include "report/ranking.h"

#include <math.h>

enum {
    MAX_NAMED_CLASSES = 40, /* with more, the map is a picture without names */
    MAX_FEW_CLASSES = 4,    /* whose names have room to stay upright */
    MAX_HALF_WIDTH_CLASSES = 14,
    MAX_UPRIGHT_WIDTH = 2, /* of the names above the columns */
    MAX_PICTURE_SIDE = 250,
    N_MISTAKES_LISTED = 10,
};

static size_t count_of(const kith_evaluation *result, size_t truth, size_t predicted)
{
    return result->confusion[truth * result->n_classes + predicted];
}

static double share_of(const kith_evaluation *result, size_t truth, size_t predicted)
{
    size_t count = count_of(result, truth, predicted);
    return count ? (double)count / (double)result->per_class[truth].n_true : 0;
}

/* From 0 to 1. The root lets the rare mistakes of a good model show. */
static double heat_of(double share)
{
    return share > 0 ? 0.12 + 0.88 * sqrt(share) : 0;
}

static void write_cell(kith_page *page, const kith_evaluation *result, size_t truth,
                       size_t predicted)
{
    size_t count = count_of(result, truth, predicted);
    if (count == 0) {
        kith_page_markup(page, "<div></div>");
        return;
    }
    double share = share_of(result, truth, predicted);
    /* Stopping short of the full colour keeps the count legible. */
    kith_page_printf(page, "<div class=\"%s\" style=\"--s:%.0f%%\" title=\"",
                     truth == predicted ? "c0" : "bad", 62 * heat_of(share));
    kith_page_text(page, result->class_names[truth], 30);
    kith_page_markup(page, " taken for ");
    kith_page_text(page, result->class_names[predicted], 30);
    kith_page_write(page, ": %n (%p)\">", count, share);
    if (count < 10000)
        kith_page_printf(page, "<b>%zu</b></div>", count);
    else
        kith_page_printf(page, count < 1000000 ? "<b>%.0fk</b></div>" : "<b>%.1fM</b></div>",
                         (double)count / (count < 1000000 ? 1e3 : 1e6));
}

static void write_grid(kith_page *page, const kith_evaluation *result, kith_ranking classes)
{
    const char *const *names = result->class_names;
    bool is_turned = false, are_few = classes.n_items <= MAX_FEW_CLASSES;
    for (size_t i = 0; !are_few && i < classes.n_items; i++)
        is_turned |= kith_page_text_width(names[classes.items[i].index]) > MAX_UPRIGHT_WIDTH;
    kith_page_printf(page, "<div class=\"matrix%s\" style=\"--n:%zu\"><span></span>",
                     are_few                                    ? " few"
                     : classes.n_items > MAX_HALF_WIDTH_CLASSES ? " dense"
                                                                : "",
                     classes.n_items);
    for (size_t i = 0; i < classes.n_items; i++)
        kith_page_write(page, "<span class=\"top%S\" title=\"%s\">%s</span>",
                        is_turned ? " turned" : "", names[classes.items[i].index],
                        names[classes.items[i].index]);
    for (size_t i = 0; i < classes.n_items; i++) {
        size_t truth = classes.items[i].index;
        kith_page_write(page, "\n<span title=\"%s\">%s</span>", names[truth], names[truth]);
        for (size_t j = 0; j < classes.n_items; j++)
            write_cell(page, result, truth, classes.items[j].index);
    }
    kith_page_markup(page, "</div>\n");
}

/* Where a pixel covers several cells, it shows the hottest. */
static void write_picture(kith_page *page, const kith_evaluation *result, kith_ranking classes)
{
    static const uint8_t blank[] = {245, 246, 248}, right[] = {47, 116, 232},
                         wrong[] = {207, 60, 47};
    size_t n = classes.n_items, per_pixel = kith_divide_up(n, MAX_PICTURE_SIDE);
    size_t side = kith_divide_up(n, per_pixel);
    uint8_t(*pixels)[3] = kith_arena_take(&page->memory, side * side, sizeof *pixels);
    if (!pixels)
        return;
    for (size_t pixel = 0; pixel < side * side; pixel++) {
        size_t top = pixel / side * per_pixel, left = pixel % side * per_pixel;
        double most = 0;
        const uint8_t *colour = blank;
        for (size_t y = top; y < kith_min(top + per_pixel, n); y++)
            for (size_t x = left; x < kith_min(left + per_pixel, n); x++) {
                double share = share_of(result, classes.items[y].index, classes.items[x].index);
                colour = share <= most ? colour : x == y ? right : wrong;
                most = share > most ? share : most;
            }
        for (size_t i = 0; i < 3; i++)
            pixels[pixel][i] = (uint8_t)(blank[i] + heat_of(most) * (colour[i] - blank[i]));
    }
    kith_page_markup(page, "<div><img class=\"heat paper\" alt=\"The confusion matrix\" src=\"");
    kith_png_write_address(page, *pixels, side, side, sizeof *pixels);
    kith_page_write(page, "\"><p class=\"note\">%n classes, from %b to %b.</p></div>\n", n,
                    result->class_names[classes.items[0].index],
                    result->class_names[classes.items[n - 1].index]);
}

static void write_commonest(kith_page *page, const kith_evaluation *result)
{
    size_t n_classes = result->n_classes;
    kith_ranking cells = kith_ranking_of_confusions(result, &page->memory);
    kith_ranking_keep_top(&cells, N_MISTAKES_LISTED);
    kith_page_markup(page, "<div><h3>The commonest mistakes</h3>\n");
    if (cells.n_items == 0) {
        kith_page_markup(page, "<p>No class was taken for another.</p>\n</div>\n");
        return;
    }
    kith_page_table_begin(page, "class|taken for|#rows|#share");
    for (size_t i = 0; i < cells.n_items; i++) {
        size_t truth = cells.items[i].index / n_classes, other = cells.items[i].index % n_classes;
        kith_page_row(page, NULL);
        kith_page_cells(page, "%b|%b|#%n|#%p", result->class_names[truth],
                        result->class_names[other], count_of(result, truth, other),
                        share_of(result, truth, other));
    }
    kith_page_table_end(page);
    kith_page_markup(page, "</div>\n");
}

void kith_confusion_write(kith_page *page, const kith_evaluation *result)
{
    kith_page_section(page, "What was taken for what");
    if (!result->confusion) {
        kith_page_write(page, "<p>No confusion matrix is made for over %n classes.</p>\n",
                        (size_t)KITH_MAX_CONFUSION_CLASSES);
        return;
    }
    kith_page_markup(page, "<p>True classes run down, predicted ones across. Blue is right, red is "
                           "wrong, and a stronger colour is a larger share of the true class.</p>\n"
                           "<div class=\"beside\">\n");
    kith_ranking classes = kith_ranking_of_classes(result, &page->memory);
    if (classes.n_items <= MAX_NAMED_CLASSES)
        write_grid(page, result, classes);
    else
        write_picture(page, result, classes);
    write_commonest(page, result);
    kith_page_markup(page, "</div>\n");
}
