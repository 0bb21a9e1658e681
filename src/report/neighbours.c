#include "neighbours.h"

#include "chart.h"

#include <string.h>

/* A cell with this share of the distance is marked. */
static const double large_share = 0.25;

const char *neighbours_colour(const kith_explanation *explanation,
                              const kith_explained_neighbour *neighbour)
{
    size_t place = 0;
    while (place < at_most(explanation->n_votes, N_COLOURS) &&
           explanation->votes[place].class_number != neighbour->class_number)
        place++;
    return chart_colour(place);
}

static const char *tone_of(const neighbour_view *view, const kith_explanation *explanation,
                           const kith_explained_neighbour *neighbour)
{
    if (!view->is_judged)
        return explanation->n_votes ? neighbours_colour(explanation, neighbour) : "";
    const char *truth = explanation->query.label, *label = neighbour->name.label;
    if (!truth || !label || neighbour->class_number == KITH_NO_CLASS)
        return "";
    return strcmp(truth, label) == 0 ? "good" : "bad";
}

static void write_strip(output *out, const neighbour_view *view,
                        const kith_explanation *explanation, size_t n_shown)
{
    const session *work = view->work;
    output_string(out, "<div class=\"strip\">\n");
    pictures_begin_figure(out, &view->pictures, work->queries ? work->queries : work->training,
                          &explanation->query, "", true);
    pictures_end_figure(out);
    for (size_t i = 0; i < n_shown; i++) {
        const kith_explained_neighbour *neighbour = &explanation->neighbours[i];
        pictures_begin_figure(out, &view->pictures, work->training, &neighbour->name,
                              tone_of(view, explanation, neighbour), false);
        if (!view->is_judged)
            page_write(out, "<span>rank %n</span><span title=\"distance\">%g</span>", i + 1,
                       neighbour->distance);
        if (!view->is_judged && neighbour->name.label)
            page_write(out, "<span title=\"share of the vote\">%p</span>", neighbour->vote_share);
        pictures_end_figure(out);
    }
    output_string(out, "</div>\n");
}

static void write_cell(output *out, const kith_explained_column *column,
                       const kith_explained_cell *cell)
{
    bool is_query = cell == &column->query;
    page_write(out, "<td class=\"%S%S%S\"", column->is_category ? "" : "n",
               cell->is_filled ? " filled" : "",
               is_query                     ? ""
               : cell->share >= large_share ? " differs"
               : cell->share == 0           ? " same"
                                            : "");
    if (cell->share > 0)
        page_write(out, " title=\"%p of the distance\"", cell->share);
    if (cell->is_filled)
        page_write(out, ">%g*</td>", column->fill);
    else
        page_write(out, "><bdi>%s</bdi></td>", *cell->text ? cell->text : "–");
}

static void write_table(output *out, const neighbour_view *view,
                        const kith_explanation *explanation, size_t n_shown)
{
    size_t n_columns = at_most(explanation->n_columns, view->max_columns);
    const kith_explained_column *columns = explanation->columns;
    kith_task task = kith_dataset_describe(view->work->training).task;
    const char *label_style = task == KITH_REGRESS ? " class=\"whole\"" : "";
    bool has_labels = task != KITH_TASK_AUTO;
    bool has_votes = has_labels && !view->is_judged, has_fills = false;
    page_table_open(out, has_votes    ? "rank|row|label|#distance|#vote"
                         : has_labels ? "row|label|#distance"
                                      : "row|#distance");
    for (size_t i = 0; i < n_columns; i++)
        page_write(out, "<th%S><bdi>%s</bdi></th>", columns[i].is_category ? "" : " class=\"n\"",
                   columns[i].name);
    page_table_body(out);
    page_write(out, "<tr class=\"marked\">%S<td><bdi>%s</bdi></td>", has_votes ? "<td></td>" : "",
               explanation->query.id);
    if (has_labels)
        page_write(out, "<td%S><bdi>%s</bdi></td>", label_style,
                   explanation->query.label ? explanation->query.label : "?");
    output_string(out, has_votes ? "<td></td><td></td>" : "<td></td>");
    for (size_t i = 0; i < n_columns; i++) {
        write_cell(out, &columns[i], &columns[i].query);
        has_fills |= columns[i].query.is_filled;
    }
    for (size_t rank = 0; rank < n_shown; rank++) {
        const kith_explained_neighbour *neighbour = &explanation->neighbours[rank];
        page_write(out, has_votes ? "</tr>\n<tr><td class=\"same\">%n</td>" : "</tr>\n<tr>",
                   rank + 1);
        page_write(out, "<td><bdi>%s</bdi></td>", neighbour->name.id);
        if (has_votes && explanation->n_votes > 0)
            page_write(out, "<td><i class=\"dot %S\"></i><bdi>%s</bdi></td>",
                       neighbours_colour(explanation, neighbour), neighbour->name.label);
        else if (has_labels)
            page_write(out, "<td%S><b class=\"%S\"><bdi>%s</bdi></b></td>", label_style,
                       tone_of(view, explanation, neighbour), neighbour->name.label);
        page_write(out, "<td class=\"n\">%g</td>", neighbour->distance);
        if (has_votes)
            page_write(out, "<td class=\"n\">%p</td>", neighbour->vote_share);
        for (size_t i = 0; i < n_columns; i++) {
            write_cell(out, &columns[i], &neighbour->cells[i]);
            has_fills |= neighbour->cells[i].is_filled;
        }
    }
    output_string(out, "</tr>\n");
    page_table_end(out);
    if (has_fills)
        output_string(out, "<p class=\"note\">* Missing, so the training mean stood in.</p>\n");
}

void neighbours_write(output *out, const neighbour_view *view, const kith_explanation *explanation)
{
    size_t n_shown = at_most(explanation->n_neighbours, view->max_neighbours);
    if (view->pictures.width)
        write_strip(out, view, explanation, n_shown);
    else
        write_table(out, view, explanation, n_shown);
}
