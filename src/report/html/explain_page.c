/* The page of an explanation: the vote, the neighbours, and a map of them. */
#include <math.h>

#include "model/model.h"
#include "report/html/chart.h"
#include "report/html/pages.h"

enum { MAX_NEIGHBOURS = KITH_MAX_MAPPED, MAX_COLUMNS = 10, MAX_NUMBERED = 30 };

static void write_lead(kith_page *page, const kith_explanation *why)
{
    kith_parameters model = page->about.applied;
    const char *label = kith_role_heading(&page->about, KITH_ROLE_LABEL, "its label");
    bool has_value = !isnan(why->predicted_value);
    kith_page_write(page, "<p>Kith looks for the known rows that are most like row <b>%b</b>",
                    why->query.id);
    kith_page_write(page, "%S. The model: %S.</p>\n",
                    why->predicted_name ? ", and lets them vote"
                    : has_value         ? ", and takes the mean of their values"
                                        : "",
                    kith_parameters_in_words(&model).text);
    kith_page_markup(page, "<dl class=\"tiles\">\n");
    if (why->predicted_name && (kith_has_own_probabilities(why) || why->is_overruled))
        kith_page_tile(page, "Prediction", "%b\nfor %b, with a probability of %p",
                       why->predicted_name, label, why->probability);
    else if (why->predicted_name)
        kith_page_tile(page, "Prediction", "%b\nfor %b, with %p of the vote", why->predicted_name,
                       label, why->n_votes ? why->votes[0].share : 1);
    else if (has_value)
        kith_page_tile(page, "Prediction", "%g\nfor %b: the neighbours’ %Smean",
                       why->predicted_value, label,
                       model.weighting == KITH_WEIGHTS_UNIFORM ? "" : "weighted ");
    kith_page_tile(page, "Neighbours", "%n\nof %n known rows", why->n_voters, page->about.n_rows);
    if (kith_has_unequal_votes(why))
        kith_page_tile(page, "Effective voters", "%n\nas nearer ones count for more",
                       (size_t)lround(why->n_effective));
    if (why->n_neighbours > 0)
        kith_page_tile(page, "Nearest row", "%b\nat a distance of %g", why->neighbours[0].name.id,
                       why->neighbours[0].distance);
    kith_page_markup(page, "</dl>\n");

    if (why->is_tied)
        kith_page_write(
            page, "<p class=\"warning\">The vote was a tie, which was decided by %S.</p>\n",
            model.ties == KITH_TIES_NEAREST ? "dropping the farthest neighbours until one class led"
                                            : "taking the class that sorts first");
    kith_phrase exceptions = kith_exceptions_in_words(why, &model);
    if (*exceptions.text)
        kith_page_write(page, "<p class=\"warning\">%S</p>\n", exceptions.text);
    if (why->is_outside)
        kith_page_write(page, "<p class=\"warning\">There is no row %S, so %S.</p>\n",
                        kith_reach_in_words(model.k, why->is_filtered),
                        why->n_neighbours ? "the nearest row decides" : "there is no prediction");
    if (why->n_imputed > 0)
        kith_page_write(
            page,
            "<p class=\"warning\">This row lacks %n number%S, for which the training %S "
            "stood in.</p>\n",
            why->n_imputed, kith_plural(why->n_imputed), kith_imputed_in_words(&model));
}

static void write_vote(kith_page *page, const kith_explanation *why)
{
    kith_page_section(page, "The vote");
    const bool has_probabilities = kith_has_own_probabilities(why);
    if (has_probabilities)
        kith_page_write(page, "<p>%S</p>\n", kith_probabilities_in_words(&page->about.applied));
    kith_page_markup(page, "<div class=\"long-bars\">");
    kith_page_table_begin(page, "class|#share of the vote|#neighbours");
    if (has_probabilities)
        kith_page_cells(page, "#probability");
    size_t n_shown = kith_min(why->n_votes, KITH_N_COLOURS);
    for (size_t i = 0; i < n_shown; i++) {
        kith_page_row(page, kith_chart_colour(i));
        kith_page_cells(page, "<i class=\"dot\"></i>%b", why->votes[i].name);
        kith_page_bar_cell(page, "%p", why->votes[i].share, 1);
        kith_page_cells(page, has_probabilities ? "#%n|#%p" : "#%n", why->votes[i].n_neighbours,
                        why->votes[i].probability);
    }
    kith_page_table_end(page);
    kith_page_markup(page, "</div>");
    kith_page_note_cut(page, n_shown, why->n_votes, "classes that got a vote");
}

static void draw_neighbour(const kith_chart *map, const kith_explanation *why, size_t rank)
{
    bool is_numbered = rank < MAX_NUMBERED;
    const kith_explained_neighbour *neighbour = &why->neighbours[rank];
    kith_xy at = {neighbour->x, neighbour->y};
    kith_page_write(map->page, "<g class=\"%S\">", kith_neighbours_colour(why, neighbour));
    kith_chart_dot(map, is_numbered ? "large" : "small", at, "row %s: %s at a distance of %g",
                   neighbour->name.id, neighbour->name.label ? neighbour->name.label : "",
                   neighbour->distance);
    if (is_numbered)
        kith_chart_label(map, "inside", at, kith_numeral_of_count(rank + 1).text);
    kith_page_markup(map->page, "</g>");
}

/* Says beside the dot at `at` how many neighbours from `first` on it hides, unless an earlier one
 * hides it. */
static void count_hidden(const kith_chart *map, const kith_explanation *why, kith_xy at,
                         size_t first)
{
    double touching = (map->x.high - map->x.low) / 60;
    size_t n_hidden = 0;
    for (size_t i = 0; i < kith_min(why->n_neighbours, KITH_MAX_MAPPED); i++) {
        if (!(hypot(why->neighbours[i].x - at.x, why->neighbours[i].y - at.y) <= touching))
            continue;
        if (i + 1 < first || (first > 0 && hypot(at.x, at.y) <= touching))
            return;
        n_hidden += i >= first;
    }
    if (n_hidden > 0)
        kith_chart_label(map, "above", at, kith_phrase_of("+%zu", n_hidden).text);
}

static void draw_map(kith_page *page, const kith_explanation *why)
{
    size_t n = kith_min(why->n_neighbours, KITH_MAX_MAPPED);
    if (n > 0 && isnan(why->neighbours->x))
        return;
    kith_chart map = {page, {KITH_AXIS(NULL)}, {KITH_AXIS(NULL)}, .is_square = true};
    kith_axis_include(&map.x, 0);
    kith_axis_include(&map.y, 0);
    for (size_t i = 0; i < n; i++) {
        kith_axis_include(&map.x, why->neighbours[i].x);
        kith_axis_include(&map.y, why->neighbours[i].y);
    }
    /* One scale for both axes, or distances would not compare. */
    double reach = 0.55 * fmax(map.x.high - map.x.low, map.y.high - map.y.low);
    kith_xy centre = {map.x.low / 2 + map.x.high / 2, map.y.low / 2 + map.y.high / 2};
    map.x = (kith_axis){.low = centre.x - reach, .high = centre.x + reach};
    map.y = (kith_axis){.low = centre.y - reach, .high = centre.y + reach};

    kith_page_markup(page,
                     "<div><h3>A map of the row among its neighbours</h3><p class=\"legend\">");
    kith_chart_legend_entry(page, "ink", "this row");
    for (size_t i = 0; i < kith_min(why->n_votes, KITH_N_COLOURS); i++)
        kith_chart_legend_entry(page, kith_chart_colour(i), why->votes[i].name);
    kith_page_markup(page, "</p>");
    kith_chart_begin(&map, "A map of the row among its neighbours");
    for (size_t i = 0; i < n; i++)
        kith_chart_line(&map, "grey spoke",
                        (kith_xy[]){{0, 0}, {why->neighbours[i].x, why->neighbours[i].y}}, 2);
    for (size_t i = n; i-- > 0;) /* the nearest on top */
        draw_neighbour(&map, why, i);
    kith_chart_dot(&map, "large ink", (kith_xy){0, 0}, "row %s", why->query.id);
    kith_chart_label(&map, "inside ink", (kith_xy){0, 0}, "?");
    count_hidden(&map, why, (kith_xy){0, 0}, 0);
    for (size_t i = 0; i < n; i++)
        count_hidden(&map, why, (kith_xy){why->neighbours[i].x, why->neighbours[i].y}, i + 1);
    kith_chart_end(&map);
    kith_page_markup(page,
                     "<p class=\"note\">Numbers are ranks, and a plus counts the rows that a dot "
                     "hides. A flat map can only come close to the true distances.</p></div>\n");
}

/* For images, a picture of the columns' shares says more than a list. */
static void draw_columns(kith_page *page, const kith_explanation *why)
{
    size_t n_columns = page->about.n_columns, n_features = page->about.n_features;
    double *by_column = kith_arena_zeroed(&page->memory, n_columns, sizeof *by_column);
    double *by_feature = kith_arena_take(&page->memory, n_features, sizeof *by_feature);
    if (!by_column || !by_feature)
        return;
    for (size_t i = 0; i < why->n_columns; i++)
        if (why->columns[i].column < n_columns)
            by_column[why->columns[i].column] = why->columns[i].share;
    for (size_t i = 0; i < n_features; i++)
        by_feature[i] = by_column[kith_model_feature_column(page->model, i)];
    kith_images shape = page->images;
    shape.black = 0;
    shape.white = why->columns[0].share;
    kith_page_markup(page, "<div><h3>What makes up the distance</h3><p class=\"legend\">Brighter "
                           "pixels add more to it.</p>"
                           "<img class=\"heat\" alt=\"Each pixel’s share of the distance\" src=\"");
    kith_picture_write_address(page, &shape, by_feature);
    kith_page_markup(page, "\"></div>\n");
}

static void write_columns(kith_page *page, const kith_explanation *why)
{
    size_t n_shown = 0;
    while (n_shown < kith_min(why->n_columns, MAX_COLUMNS) && why->columns[n_shown].share > 0)
        n_shown++;
    kith_page_markup(page, "<div><h3>What makes up the distance</h3>\n");
    if (n_shown == 0) {
        kith_page_markup(page, "<p>No column sets the neighbours apart from this row.</p></div>\n");
        return;
    }
    kith_page_table_begin(page, why->is_projected ? "component|#mean share" : "column|#mean share");
    for (size_t i = 0; i < n_shown; i++) {
        kith_page_row(page, NULL);
        kith_page_cells(page, "%b", why->columns[i].name);
        kith_page_bar_cell(page, "%p", why->columns[i].share, 1);
    }
    kith_page_table_end(page);
    kith_page_note_cut(page, n_shown, why->n_features,
                       why->is_projected ? "components" : "columns");
    kith_page_markup(page, "</div>\n");
}

static void write_importances(kith_page *page)
{
    KITH_SCOPED_RESULT kith_importances *importances = NULL;
    if (kith_model_learned(page->model) &&
        kith_model_importances(page->model, KITH_PAGE_CURVES, NULL, &importances, NULL))
        page->memory.failed = true;
    kith_importances_write(page, importances);
}

void kith_write_explain_page(kith_page *page, const kith_explanation *why)
{
    write_lead(page, why);
    if (why->n_neighbours == 0)
        return;
    if (why->n_votes > 0)
        write_vote(page, why);
    if (!page->images.width)
        kith_contributions_write(page, why);

    kith_page_section(page, "The neighbours");
    kith_page_write(page, "<p>This row comes first, then its neighbours, nearest first. %S</p>\n",
                    page->images.width
                        ? "Below each are its label, id, rank, distance and share of the vote."
                        : "A coloured value makes up a quarter of its distance or more.");
    kith_neighbours_write(page, why, MAX_NEIGHBOURS, MAX_COLUMNS);
    kith_page_note_cut(page, kith_min(why->n_neighbours, MAX_NEIGHBOURS), why->n_voters,
                       "neighbours");

    kith_page_section(page, "How near they are");
    kith_page_markup(page, "<div class=\"panels\">\n");
    draw_map(page, why);
    if (page->images.width && why->n_columns > 0)
        draw_columns(page, why);
    else
        write_columns(page, why);
    kith_page_markup(page, "</div>\n");
    write_importances(page);
}
