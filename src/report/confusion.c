#include "confusion.h"

#include "page.h"
#include "png.h"
#include "text.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAX_NAMED_CLASSES = 40, /* with more, the map is a picture without names */
    MAX_FEW_CLASSES = 4,    /* whose names have room to stay upright */
    MAX_HALF_WIDTH_CLASSES = 14,
    MAX_UPRIGHT_WIDTH = 2, /* of the names above the columns */
    MAX_PICTURE_SIDE = 250,
    N_MISTAKES_LISTED = 10,
};

static size_t count_of(const scores *result, size_t truth, size_t predicted)
{
    return result->evaluation.confusion[truth * result->scored.n_classes + predicted];
}

static double share_of(const scores *result, size_t truth, size_t predicted)
{
    size_t count = count_of(result, truth, predicted);
    return count ? (double)count / (double)result->evaluation.per_class[truth].n_true : 0;
}

/* From 0 to 1. The root lets the rare mistakes of a good model show. */
static double heat_of(double share)
{
    return share > 0 ? 0.12 + 0.88 * sqrt(share) : 0;
}

static void write_cell(output *out, const scores *result, size_t truth, size_t predicted)
{
    size_t count = count_of(result, truth, predicted);
    if (count == 0) {
        output_string(out, "<div></div>");
        return;
    }
    double share = share_of(result, truth, predicted);
    /* Stopping short of the full colour keeps the count legible. */
    output_format(out, "<div class=\"%s\" style=\"--s:%.0f%%\" title=\"",
                  truth == predicted ? "c0" : "bad", 62 * heat_of(share));
    page_text(out, result->scored.class_names[truth], 30);
    output_string(out, " taken for ");
    page_text(out, result->scored.class_names[predicted], 30);
    page_write(out, ": %n (%p)\">", count, share);
    if (count < 10000)
        output_format(out, "<b>%zu</b></div>", count);
    else
        output_format(out, count < 1000000 ? "<b>%.0fk</b></div>" : "<b>%.1fM</b></div>",
                      (double)count / (count < 1000000 ? 1e3 : 1e6));
}

static void write_grid(output *out, const scores *result, ranking classes)
{
    const char *const *names = result->scored.class_names;
    bool is_turned = false, are_few = classes.n_items <= MAX_FEW_CLASSES;
    for (size_t i = 0; !are_few && i < classes.n_items; i++)
        is_turned |= text_width(names[classes.items[i].index]) > MAX_UPRIGHT_WIDTH;
    output_format(out, "<div class=\"matrix%s\" style=\"--n:%zu\"><span></span>",
                  are_few                                    ? " few"
                  : classes.n_items > MAX_HALF_WIDTH_CLASSES ? " dense"
                                                             : "",
                  classes.n_items);
    for (size_t i = 0; i < classes.n_items; i++)
        page_write(out, "<span class=\"top%S\" title=\"%s\">%s</span>", is_turned ? " turned" : "",
                   names[classes.items[i].index], names[classes.items[i].index]);
    for (size_t i = 0; i < classes.n_items; i++) {
        size_t truth = classes.items[i].index;
        page_write(out, "\n<span title=\"%s\">%s</span>", names[truth], names[truth]);
        for (size_t j = 0; j < classes.n_items; j++)
            write_cell(out, result, truth, classes.items[j].index);
    }
    output_string(out, "</div>\n");
}

/* Where a pixel covers several cells, it shows the hottest. */
static void write_picture(output *out, const scores *result, ranking classes)
{
    static const uint8_t blank[] = {245, 246, 248}, right[] = {47, 116, 232},
                         wrong[] = {207, 60, 47};
    size_t n = classes.n_items, per_pixel = (n - 1) / MAX_PICTURE_SIDE + 1;
    size_t side = (n - 1) / per_pixel + 1;
    uint8_t(*pixels)[3] = or_exit(calloc(side * side, sizeof *pixels));
    for (size_t pixel = 0; pixel < side * side; pixel++) {
        size_t top = pixel / side * per_pixel, left = pixel % side * per_pixel;
        double most = 0;
        const uint8_t *colour = blank;
        for (size_t y = top; y < at_most(top + per_pixel, n); y++)
            for (size_t x = left; x < at_most(left + per_pixel, n); x++) {
                double share = share_of(result, classes.items[y].index, classes.items[x].index);
                colour = share <= most ? colour : x == y ? right : wrong;
                most = share > most ? share : most;
            }
        for (size_t i = 0; i < 3; i++)
            pixels[pixel][i] = (uint8_t)(blank[i] + heat_of(most) * (colour[i] - blank[i]));
    }
    output_string(out, "<div><img class=\"heat paper\" alt=\"The confusion matrix\" src=\"");
    png_write_address(out, *pixels, side, side, PNG_RGB);
    page_write(out,
               "\"><p class=\"note\">%n classes, from <bdi>%s</bdi> to <bdi>%s</bdi>.</p></div>\n",
               n, result->scored.class_names[classes.items[0].index],
               result->scored.class_names[classes.items[n - 1].index]);
    free(pixels);
}

static void write_commonest(output *out, const scores *result)
{
    size_t n_classes = result->scored.n_classes;
    ranking cells = scores_confusions(result);
    ranking_keep_worst(&cells, N_MISTAKES_LISTED);
    output_string(out, "<div><h3>The commonest mistakes</h3>\n");
    if (cells.n_items == 0)
        output_string(out, "<p>No class was taken for another.</p>\n");
    else
        page_table_begin(out, "class|taken for|#rows|#share");
    for (size_t i = 0; i < cells.n_items; i++) {
        size_t truth = cells.items[i].index / n_classes, other = cells.items[i].index % n_classes;
        page_write(out,
                   "<tr><td><bdi>%s</bdi></td><td><bdi>%s</bdi></td>"
                   "<td class=\"n\">%n</td><td class=\"n\">%p</td></tr>\n",
                   result->scored.class_names[truth], result->scored.class_names[other],
                   count_of(result, truth, other), share_of(result, truth, other));
    }
    if (cells.n_items > 0)
        page_table_end(out);
    output_string(out, "</div>\n");
    free(cells.items);
}

void confusion_write(output *out, const scores *result)
{
    page_section(out, "What was taken for what");
    if (!result->evaluation.confusion) {
        page_write(out, "<p>No confusion matrix is made for over %n classes.</p>\n",
                   (size_t)KITH_MAX_CONFUSION_CLASSES);
        return;
    }
    output_string(out, "<p>True classes run down, predicted ones across. Blue is right, red is "
                       "wrong, and a stronger colour is a larger share of the true class.</p>\n"
                       "<div class=\"beside\">\n");
    ranking classes = scores_classes(result);
    if (classes.n_items <= MAX_NAMED_CLASSES)
        write_grid(out, result, classes);
    else
        write_picture(out, result, classes);
    free(classes.items);
    write_commonest(out, result);
    output_string(out, "</div>\n");
}
