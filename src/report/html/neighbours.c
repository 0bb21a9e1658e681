#include "report/html/pages.h"

#include "report/html/chart.h"

/* A cell with this share of the distance is marked. */
static const double large_share = 0.25;

const char *kith_neighbours_colour(const kith_explanation *why,
                                   const kith_explained_neighbour *neighbour)
{
    size_t place = 0;
    while (place < kith_min(why->n_votes, KITH_N_COLOURS) &&
           why->votes[place].class_number != neighbour->class_number)
        place++;
    return kith_chart_colour(place);
}

static const char *tone_of(const kith_explanation *why, const kith_explained_neighbour *neighbour)
{
    if (!why->query.label)
        return why->n_votes ? kith_neighbours_colour(why, neighbour) : "";
    if (!neighbour->name.label || neighbour->class_number == KITH_NO_CLASS)
        return "";
    return strcmp(why->query.label, neighbour->name.label) == 0 ? "good" : "bad";
}

static void write_strip(kith_page *page, const kith_explanation *why, size_t n_shown)
{
    kith_page_markup(page, "<div class=\"strip\">\n");
    kith_figure_write(page, &why->query, "", true, "");
    for (size_t i = 0; i < n_shown; i++) {
        const kith_explained_neighbour *neighbour = &why->neighbours[i];
        kith_phrase more = kith_phrase_of(
            "<span>rank %%n</span><span title=\"distance\">%%g</span>%s",
            neighbour->name.label ? "<span title=\"share of the vote\">%p</span>" : "");
        kith_figure_write(page, &neighbour->name, tone_of(why, neighbour), false,
                          why->query.label ? "" : more.text, i + 1, neighbour->distance,
                          neighbour->vote_share);
    }
    kith_page_markup(page, "</div>\n");
}

/* Returns whether it was imputed. */
static bool write_cell(kith_page *page, const kith_explained_column *column,
                       const kith_explained_cell *cell)
{
    bool is_query = cell == &column->query;
    kith_page_write(page, "<td class=\"%S%S%S\"",
                    column->is_text       ? "prose"
                    : column->is_category ? ""
                                          : "n",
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
        kith_page_write(page, ">%b</td>", *cell->text ? cell->text : "–");
    return cell->is_imputed;
}

static void write_table(kith_page *page, const kith_explanation *why, size_t n_shown,
                        size_t n_columns)
{
    const kith_explained_column *columns = why->columns;
    const char *label_style = page->about.task == KITH_REGRESS ? " class=\"whole\"" : "";
    bool has_labels = page->about.task != KITH_TASK_AUTO;
    bool has_votes = has_labels && !why->query.label, has_imputed = false;
    kith_page_table_begin(page, has_votes    ? "rank|row|label|#distance|#vote"
                                : has_labels ? "row|label|#distance"
                                             : "row|#distance");
    for (size_t i = 0; i < n_columns; i++)
        kith_page_cells(page, columns[i].is_category ? "%b" : "#%b", columns[i].name);
    kith_page_row(page, "marked");
    kith_page_cells(page, has_votes ? "|%b" : "%b", why->query.id);
    if (has_labels)
        kith_page_write(page, "<td%S>%b</td>", label_style, has_votes ? "?" : why->query.label);
    kith_page_cells(page, has_votes ? "|" : "");
    for (size_t i = 0; i < n_columns; i++)
        has_imputed |= write_cell(page, &columns[i], &columns[i].query);
    for (size_t rank = 0; rank < n_shown; rank++) {
        const kith_explained_neighbour *neighbour = &why->neighbours[rank];
        kith_page_row(page, NULL);
        if (has_votes)
            kith_page_write(page, "<td class=\"same\">%n</td>", rank + 1);
        kith_page_cells(page, "%b", neighbour->name.id);
        if (has_votes && why->n_votes > 0)
            kith_page_cells(page, "<i class=\"dot %S\"></i>%b", tone_of(why, neighbour),
                            neighbour->name.label);
        else if (has_labels)
            kith_page_write(page, "<td%S><b class=\"%S\">%b</b></td>", label_style,
                            tone_of(why, neighbour), neighbour->name.label);
        kith_page_cells(page, has_votes ? "#%g|#%p" : "#%g", neighbour->distance,
                        neighbour->vote_share);
        for (size_t i = 0; i < n_columns; i++)
            has_imputed |= write_cell(page, &columns[i], &neighbour->cells[i]);
    }
    kith_page_table_end(page);
    if (has_imputed)
        kith_page_write(page, "<p class=\"note\">* Missing, so the training %S stood in.</p>\n",
                        kith_imputed_in_words(page->options->evaluation
                                                  ? &page->options->evaluation->parameters
                                                  : &page->about.applied));
}

void kith_neighbours_write(kith_page *page, const kith_explanation *why, size_t max_neighbours,
                           size_t max_columns)
{
    size_t n_shown = kith_min(why->n_neighbours, max_neighbours);
    if (page->images.width)
        write_strip(page, why, n_shown);
    else
        write_table(page, why, n_shown, kith_min(why->n_columns, max_columns));
}
