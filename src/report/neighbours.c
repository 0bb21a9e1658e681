#include "report/neighbours.h"

#include "report/chart.h"
#include "report/pictures.h"

#include <string.h>

/* A cell with this share of the distance is marked. */
static const double large_share = 0.25;

const char *kith_neighbours_colour(const kith_explanation *explanation,
                                   const kith_explained_neighbour *neighbour)
{
    size_t place = 0;
    while (place < kith_min(explanation->n_votes, KITH_N_COLOURS) &&
           explanation->votes[place].class_number != neighbour->class_number)
        place++;
    return kith_chart_colour(place);
}

static const char *tone_of(const kith_neighbour_view *view, const kith_explanation *explanation,
                           const kith_explained_neighbour *neighbour)
{
    if (!view->has_truth)
        return explanation->n_votes ? kith_neighbours_colour(explanation, neighbour) : "";
    const char *truth = explanation->query.label, *label = neighbour->name.label;
    if (!truth || !label || neighbour->class_number == KITH_NO_CLASS)
        return "";
    return strcmp(truth, label) == 0 ? "good" : "bad";
}

static void write_strip(kith_page *page, const kith_neighbour_view *view,
                        const kith_explanation *explanation, size_t n_shown)
{
    kith_page_markup(page, "<div class=\"strip\">\n");
    kith_figure_begin(page, &explanation->query, "", true);
    kith_figure_end(page);
    for (size_t i = 0; i < n_shown; i++) {
        const kith_explained_neighbour *neighbour = &explanation->neighbours[i];
        kith_figure_begin(page, &neighbour->name, tone_of(view, explanation, neighbour), false);
        if (!view->has_truth)
            kith_page_write(page, "<span>rank %n</span><span title=\"distance\">%g</span>", i + 1,
                            neighbour->distance);
        if (!view->has_truth && neighbour->name.label)
            kith_page_write(page, "<span title=\"share of the vote\">%p</span>",
                            neighbour->vote_share);
        kith_figure_end(page);
    }
    kith_page_markup(page, "</div>\n");
}

static void write_cell(kith_page *page, const kith_explained_column *column,
                       const kith_explained_cell *cell)
{
    bool is_query = cell == &column->query;
    kith_page_write(page, "<td class=\"%S%S%S\"", column->is_category ? "" : "n",
                    cell->is_imputed ? " filled" : "",
                    is_query                     ? ""
                    : cell->share >= large_share ? " differs"
                    : cell->share == 0           ? " same"
                                                 : "");
    if (cell->share > 0)
        kith_page_write(page, " title=\"%p of the distance\"", cell->share);
    if (cell->is_imputed)
        kith_page_write(page, ">%g*</td>", column->imputed);
    else
        kith_page_write(page, "><bdi>%s</bdi></td>", *cell->text ? cell->text : "–");
}

static void write_table(kith_page *page, const kith_neighbour_view *view,
                        const kith_explanation *explanation, size_t n_shown)
{
    size_t n_columns = kith_min(explanation->n_columns, view->max_columns);
    const kith_explained_column *columns = explanation->columns;
    kith_task task = page->about.task;
    const char *label_style = task == KITH_REGRESS ? " class=\"whole\"" : "";
    bool has_labels = task != KITH_TASK_AUTO;
    bool has_votes = has_labels && !view->has_truth, has_imputed = false;
    kith_page_table_open(page, has_votes    ? "rank|row|label|#distance|#vote"
                               : has_labels ? "row|label|#distance"
                                            : "row|#distance");
    for (size_t i = 0; i < n_columns; i++)
        kith_page_write(page, "<th%S><bdi>%s</bdi></th>",
                        columns[i].is_category ? "" : " class=\"n\"", columns[i].name);
    kith_page_table_body(page);
    kith_page_write(page, "<tr class=\"marked\">%S<td><bdi>%s</bdi></td>",
                    has_votes ? "<td></td>" : "", explanation->query.id);
    if (has_labels)
        kith_page_write(page, "<td%S><bdi>%s</bdi></td>", label_style,
                        explanation->query.label ? explanation->query.label : "?");
    kith_page_markup(page, has_votes ? "<td></td><td></td>" : "<td></td>");
    for (size_t i = 0; i < n_columns; i++) {
        write_cell(page, &columns[i], &columns[i].query);
        has_imputed |= columns[i].query.is_imputed;
    }
    for (size_t rank = 0; rank < n_shown; rank++) {
        const kith_explained_neighbour *neighbour = &explanation->neighbours[rank];
        kith_page_write(page, has_votes ? "</tr>\n<tr><td class=\"same\">%n</td>" : "</tr>\n<tr>",
                        rank + 1);
        kith_page_write(page, "<td><bdi>%s</bdi></td>", neighbour->name.id);
        if (has_votes && explanation->n_votes > 0)
            kith_page_write(page, "<td><i class=\"dot %S\"></i><bdi>%s</bdi></td>",
                            kith_neighbours_colour(explanation, neighbour), neighbour->name.label);
        else if (has_labels)
            kith_page_write(page, "<td%S><b class=\"%S\"><bdi>%s</bdi></b></td>", label_style,
                            tone_of(view, explanation, neighbour), neighbour->name.label);
        kith_page_write(page, "<td class=\"n\">%g</td>", neighbour->distance);
        if (has_votes)
            kith_page_write(page, "<td class=\"n\">%p</td>", neighbour->vote_share);
        for (size_t i = 0; i < n_columns; i++) {
            write_cell(page, &columns[i], &neighbour->cells[i]);
            has_imputed |= neighbour->cells[i].is_imputed;
        }
    }
    kith_page_markup(page, "</tr>\n");
    kith_page_table_end(page);
    if (has_imputed)
        kith_page_markup(page, "<p class=\"note\">* Missing, so the training mean stood in.</p>\n");
}

void kith_neighbours_write(kith_page *page, const kith_neighbour_view *view,
                           const kith_explanation *explanation)
{
    size_t n_shown = kith_min(explanation->n_neighbours, view->max_neighbours);
    if (page->images.width)
        write_strip(page, view, explanation, n_shown);
    else
        write_table(page, view, explanation, n_shown);
}
