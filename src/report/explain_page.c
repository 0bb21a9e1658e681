/* The page of `kith explain`: the vote, the neighbours, and a map of them. */
#include "chart.h"
#include "file.h"
#include "insight/names.h"
#include "neighbours.h"
#include "summary.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_NEIGHBOURS = KITH_MAX_MAPPED, MAX_COLUMNS = 10, MAX_NUMBERED = 30 };

static const char *label_name(const session *work)
{
    kith_dataset_info training = kith_dataset_describe(work->training);
    return column_heading(&training, training.label_column, "its label");
}

static void write_lead(output *out, const session *work, const kith_explanation *why)
{
    kith_model_options model = kith_model_describe(work->model).options;
    bool has_value = !isnan(why->predicted_value);
    page_write(out, "<p>Kith looks for the known rows that are most like row <b><bdi>%s</bdi></b>",
               why->query.id);
    page_write(out, "%S. The model: %S.</p>\n",
               why->predicted_name ? ", and lets them vote"
               : has_value         ? ", and takes the mean of their values"
                                   : "",
               summary_of_settings(&model).text);
    page_tiles_begin(out);
    if (why->predicted_name)
        page_tile(out, "Prediction", "<bdi>%s</bdi>\nfor <bdi>%s</bdi>, with %p of the vote",
                  why->predicted_name, label_name(work), why->n_votes ? why->votes[0].share : 1);
    else if (has_value)
        page_tile(out, "Prediction", "%g\nfor <bdi>%s</bdi>: the neighbours’ %Smean",
                  why->predicted_value, label_name(work),
                  model.weighting == KITH_WEIGHTS_UNIFORM ? "" : "weighted ");
    page_tile(out, "Neighbours", "%n\nof %n known rows", why->n_voters,
              kith_dataset_describe(work->training).n_rows);
    if (why->n_neighbours > 0)
        page_tile(out, "Nearest row", "<bdi>%s</bdi>\nat a distance of %g",
                  why->neighbours[0].name.id, why->neighbours[0].distance);
    page_tiles_end(out);

    if (why->is_tied)
        page_write(out, "<p class=\"warning\">The vote was a tie, which was decided by %S.</p>\n",
                   model.ties == KITH_TIES_NEAREST
                       ? "dropping the farthest neighbours until one class led"
                       : "taking the class that sorts first");
    if (why->is_outside)
        page_write(out, "<p class=\"warning\">No row is inside the radius, so %S.</p>\n",
                   why->n_neighbours ? "the nearest row decides" : "there is no prediction");
    if (why->n_filled > 0)
        page_write(out,
                   "<p class=\"warning\">This row lacks %n number%S, for which the training mean "
                   "stood in.</p>\n",
                   why->n_filled, plural(why->n_filled));
}

static void write_vote(output *out, const kith_explanation *why)
{
    page_section(out, "The vote");
    output_string(out, "<div class=\"long-bars\">");
    page_table_begin(out, "class|#share of the vote|#neighbours");
    size_t n_shown = at_most(why->n_votes, N_COLOURS);
    for (size_t i = 0; i < n_shown; i++) {
        page_write(out, "<tr class=\"%S\"><td><i class=\"dot\"></i><bdi>%s</bdi></td>",
                   chart_colour(i), why->votes[i].name);
        page_bar_cell(out, "%p", why->votes[i].share);
        page_write(out, "<td class=\"n\">%n</td></tr>\n", why->votes[i].n_neighbours);
    }
    page_table_end(out);
    output_string(out, "</div>");
    page_note_cut(out, n_shown, why->n_votes, "classes that got a vote");
}

static void draw_neighbour(const chart *map, const kith_explanation *why, size_t rank,
                           bool is_numbered)
{
    const kith_explained_neighbour *neighbour = &why->neighbours[rank];
    point at = {neighbour->x, neighbour->y};
    page_write(map->out, "<g class=\"%S\">", neighbours_colour(why, neighbour));
    chart_dot_begin(map, is_numbered ? "large" : "small", at);
    page_write(map->out, "row %s: %s at a distance of %g", neighbour->name.id,
               neighbour->name.label ? neighbour->name.label : "", neighbour->distance);
    chart_dot_end(map);
    if (is_numbered)
        chart_label(map, "inside", at, numeral_of_count(rank + 1).text);
    output_string(map->out, "</g>");
}

/* Says beside the dot at `at` how many neighbours from `first` on it hides, unless an earlier one
 * hides it. */
static void count_hidden(const chart *map, const kith_explanation *why, point at, size_t first)
{
    double touching = (map->x.high - map->x.low) / 60;
    size_t n_hidden = 0;
    for (size_t i = 0; i < at_most(why->n_neighbours, KITH_MAX_MAPPED); i++) {
        if (!(hypot(why->neighbours[i].x - at.x, why->neighbours[i].y - at.y) <= touching))
            continue;
        if (i + 1 < first || (first > 0 && hypot(at.x, at.y) <= touching))
            return;
        n_hidden += i >= first;
    }
    char more[32];
    (void)snprintf(more, sizeof more, "+%zu", n_hidden);
    if (n_hidden > 0)
        chart_label(map, "above", at, more);
}

static void draw_map(output *out, const kith_explanation *why)
{
    size_t n = at_most(why->n_neighbours, KITH_MAX_MAPPED);
    chart map = {out, {AXIS(NULL)}, {AXIS(NULL)}, .is_square = true};
    axis_include(&map.x, 0);
    axis_include(&map.y, 0);
    for (size_t i = 0; i < n; i++) {
        axis_include(&map.x, why->neighbours[i].x);
        axis_include(&map.y, why->neighbours[i].y);
    }
    /* One scale for both axes, or distances would not compare. */
    double reach = 0.55 * fmax(map.x.high - map.x.low, map.y.high - map.y.low);
    point centre = {map.x.low / 2 + map.x.high / 2, map.y.low / 2 + map.y.high / 2};
    map.x = (axis){.low = centre.x - reach, .high = centre.x + reach};
    map.y = (axis){.low = centre.y - reach, .high = centre.y + reach};

    output_string(out, "<div><h3>A map of the row among its neighbours</h3><p class=\"legend\">");
    chart_legend_entry(out, "ink", "this row");
    for (size_t i = 0; i < at_most(why->n_votes, N_COLOURS); i++)
        chart_legend_entry(out, chart_colour(i), why->votes[i].name);
    output_string(out, "</p>");
    chart_begin(&map, "A map of the row among its neighbours");
    for (size_t i = 0; i < n; i++)
        chart_line(&map, "grey spoke",
                   (point[]){{0, 0}, {why->neighbours[i].x, why->neighbours[i].y}}, 2);
    for (size_t i = n; i-- > 0;) /* the nearest on top */
        draw_neighbour(&map, why, i, i < MAX_NUMBERED);
    chart_dot_begin(&map, "large ink", (point){0, 0});
    page_write(out, "row %s", why->query.id);
    chart_dot_end(&map);
    chart_label(&map, "inside ink", (point){0, 0}, "?");
    count_hidden(&map, why, (point){0, 0}, 0);
    for (size_t i = 0; i < n; i++)
        count_hidden(&map, why, (point){why->neighbours[i].x, why->neighbours[i].y}, i + 1);
    chart_end(&map);
    output_string(out, "<p class=\"note\">Numbers are ranks, and a plus counts the rows that a dot "
                       "hides. A flat map can only come close to the true distances.</p></div>\n");
}

/* For images, a picture of the columns' shares says more than a list. */
static void draw_columns(output *out, const session *work, pictures shape,
                         const kith_explanation *why)
{
    kith_dataset_info training = kith_dataset_describe(work->training);
    size_t n_features = training.n_features, *features = feature_columns_of(work->training);
    size_t n_columns = kith_table_describe(training.table)->n_columns;
    double *by_column = or_exit(calloc(n_columns, sizeof *by_column));
    double *by_feature = or_exit(calloc(n_features, sizeof *by_feature));
    for (size_t i = 0; i < why->n_columns; i++)
        if (why->columns[i].column < n_columns)
            by_column[why->columns[i].column] = why->columns[i].share;
    for (size_t i = 0; i < n_features; i++)
        by_feature[i] = by_column[features[i]];
    shape.black = 0;
    shape.white = why->columns[0].share;
    output_string(out, "<div><h3>What makes up the distance</h3><p class=\"legend\">Brighter "
                       "pixels add more to it.</p>"
                       "<img class=\"heat\" alt=\"Each pixel’s share of the distance\" src=\"");
    pictures_write_address(out, &shape, by_feature);
    output_string(out, "\"></div>\n");
    free(by_feature);
    free(by_column);
    free(features);
}

static void write_columns(output *out, const kith_explanation *why)
{
    size_t n_shown = 0;
    while (n_shown < at_most(why->n_columns, MAX_COLUMNS) && why->columns[n_shown].share > 0)
        n_shown++;
    output_string(out, "<div><h3>What makes up the distance</h3>\n");
    if (n_shown == 0) {
        output_string(out, "<p>No column sets the neighbours apart from this row.</p></div>\n");
        return;
    }
    page_table_begin(out, why->is_projected ? "component|#mean share" : "column|#mean share");
    for (size_t i = 0; i < n_shown; i++) {
        page_write(out, "<tr><td><bdi>%s</bdi></td>", why->columns[i].name);
        page_bar_cell(out, "%p", why->columns[i].share);
        output_string(out, "</tr>\n");
    }
    page_table_end(out);
    page_note_cut(out, n_shown, why->n_features, why->is_projected ? "components" : "columns");
    output_string(out, "</div>\n");
}

static void write_body(output *out, const session *work, const void *subject)
{
    const kith_explanation *why = subject;
    write_lead(out, work, why);
    if (why->n_neighbours == 0)
        return;
    if (why->n_votes > 0)
        write_vote(out, why);

    neighbour_view view = {work, pictures_of(work), MAX_NEIGHBOURS, MAX_COLUMNS, false};
    page_section(out, "The neighbours");
    page_write(out, "<p>This row comes first, then its neighbours, nearest first. %S</p>\n",
               view.pictures.width
                   ? "Below each are its label, id, rank, distance and share of the vote."
                   : "A coloured value makes up a quarter of its distance or more.");
    neighbours_write(out, &view, why);
    page_note_cut(out, at_most(why->n_neighbours, MAX_NEIGHBOURS), why->n_voters, "neighbours");

    page_section(out, "How near they are");
    output_string(out, "<div class=\"panels\">\n");
    draw_map(out, why);
    if (view.pictures.width && why->n_columns > 0)
        draw_columns(out, work, view.pictures, why);
    else
        write_columns(out, why);
    output_string(out, "</div>\n");
}

exit_code report_explain(const session *work, const kith_explanation *explanation)
{
    static const report_kind kind = {"explain", "Why this prediction?", write_body};
    return report_write(&kind, work, explanation);
}
