/* An explanation for someone who has never heard of nearest neighbours. */
#include "explain.h"
#include "layout.h"
#include "names.h"
#include "shrink/shrinkage.h"
#include "sketch.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_COLUMNS = 12, MAX_CLASSES = 10, MAX_CAUSES = 2, BAR_WIDTH = 20 };
enum { DEFAULT_COMPARED = 10, DEFAULT_DRAWN = 2 };

/* How many neighbours to set beside the query. */
static size_t count_compared(const explained *self, size_t by_default)
{
    return self->work->asked->n_listed ? self->about.n_neighbours
                                       : at_most(self->about.n_neighbours, by_default);
}

static bool holds_centres(const session *work)
{
    return shrinkage_of(work->saved).pruning == KITH_PRUNE_CENTRES;
}

static void write_prediction(const explained *self, output *out)
{
    const kith_explanation *about = &self->about;
    phrase query = phrase_of("row %zu of %s", about->query.row + 1, source_name(&self->queries));
    if (self->queries.id_column != KITH_NO_COLUMN)
        query = phrase_of("%s (%s %s)", query.text, id_heading(&self->queries), about->query.id);
    phrase answer = phrase_of("%s = %s", label_heading(&self->training),
                              about->predicted_name ? about->predicted_name
                                                    : rounded(about->predicted_value).text);
    bool has_answer = about->predicted_name || !isnan(about->predicted_value);
    output_string(out, "Query       ");
    output_text(out, query.text);
    output_string(out, "\nPrediction  ");
    output_text(out, has_answer ? answer.text : "none");
    output_string(out, "\n\n");
}

static void write_method(const explained *self, output *out)
{
    const kith_model_options *model = &self->model;
    size_t n_voters = self->about.n_voters;
    const char *source = source_name(&self->training);
    if (self->about.is_outside) {
        layout_paragraph(out, 0,
                         "No row of %s is within a distance of %s of this query (--radius)%s.",
                         source, numeral_of_double(model->radius).text,
                         n_voters ? ", so it goes by the nearest one" : "");
        return;
    }
    phrase reach = model->k ? phrase_of("most like this query")
                            : phrase_of("within a distance of %s of this query",
                                        numeral_of_double(model->radius).text);
    if (n_voters == 1) {
        layout_paragraph(
            out, 0,
            "Kith found the one row of %s that is %s, its \"neighbour\", and took that row's %s.",
            source, reach.text, label_heading(&self->training));
        return;
    }
    phrase use =
        self->training.task == KITH_CLASSIFY
            ? phrase_of("They vote, each with its own value of %s", label_heading(&self->training))
            : phrase_of("The prediction is the average of their %s",
                        label_heading(&self->training));
    layout_paragraph(
        out, 0, "Kith found the %s rows of %s that are %s: its \"neighbours\". %s%s%s.",
        numeral_with_commas(n_voters).text, source, reach.text, use.text,
        model->weighting == KITH_WEIGHTS_UNIFORM ? "" : ", and nearer ones count for more",
        model->balanced ? "; rows of a rare class have more say (--balanced)" : "");
}

static void write_votes(const explained *self, output *out)
{
    const kith_explanation *about = &self->about;
    grid table = {.n_columns = 4};
    grid_left(&table, label_heading(&self->training));
    grid_right(&table, "neighbours");
    grid_right(&table, "vote");
    grid_left(&table, "");
    for (size_t i = 0; i < at_most(about->n_votes, MAX_CLASSES); i++) {
        const kith_class_vote *vote = &about->votes[i];
        char bar[BAR_WIDTH + 1] = "";
        memset(bar, '#', (size_t)lround(BAR_WIDTH * vote->share));
        grid_left(&table, vote->name);
        grid_right(&table, numeral_with_commas(vote->n_neighbours).text);
        grid_right(&table, percent(vote->share).text);
        grid_left(&table, bar);
    }
    grid_write(&table, out);
    if (about->n_votes > MAX_CLASSES)
        output_format(out, "  and %zu more\n", about->n_votes - MAX_CLASSES);
    if (about->is_tied) {
        output_string(out, "\n");
        layout_paragraph(out, 0, "The vote is a tie. It went to %s, %s (--ties).",
                         about->predicted_name,
                         self->model.ties == KITH_TIES_LOWEST
                             ? "which comes first in sorted order"
                             : "which leads once the farthest neighbours are left out");
    }
}

/* The columns with the largest shares of one neighbour's distance. */
static phrase main_causes(const kith_explanation *about, const kith_explained_cell *cells)
{
    size_t causes[MAX_CAUSES + 1], n_causes = 0;
    for (size_t c = 0; c < about->n_columns; c++) {
        size_t place = n_causes;
        for (; place > 0 && cells[causes[place - 1]].share < cells[c].share; place--)
            causes[place] = causes[place - 1];
        causes[place] = c;
        n_causes = at_most(n_causes + 1, MAX_CAUSES);
    }
    phrase list = {""};
    for (size_t i = 0; i < n_causes && cells[causes[i]].share > 0; i++)
        phrase_add_item(&list, "%s (%s)", about->columns[causes[i]].name,
                        percent(cells[causes[i]].share).text);
    return *list.text ? list : phrase_of("nothing");
}

static void write_neighbours(const explained *self, output *out)
{
    const kith_explanation *about = &self->about;
    const char *unit =
        self->model.metric == KITH_HAVERSINE   ? "Distances are in kilometres."
        : self->model.scale == KITH_SCALE_NONE ? "A distance of 0 is a perfect match."
        : self->model.scale == KITH_SCALE_RELEVANCE
            ? "A distance of 0 is a perfect match. Columns count by how much they say about the "
              "answer, whatever their units."
            : "A distance of 0 is a perfect match. Columns count alike, whatever their units.";
    output_string(out, "\n");
    layout_paragraph(out, 0, "The %s. %s%s",
                     about->n_neighbours == 1 ? "neighbour" : "neighbours, nearest first", unit,
                     holds_centres(self->work)
                         ? " This model was shrunk: each of its rows is made up, "
                           "as the centre of several real ones."
                         : "");

    grid table = {.n_columns = 6};
    grid_right(&table, "");
    grid_left(&table, id_heading(&self->training));
    grid_left(&table, label_heading(&self->training));
    grid_right(&table, "distance");
    grid_right(&table, self->training.task == KITH_CLASSIFY ? "vote" : "weight");
    grid_left(&table, "differs most in");
    double other_share = 1;
    for (size_t i = 0; i < about->n_neighbours; i++) {
        const kith_explained_neighbour *neighbour = &about->neighbours[i];
        other_share -= neighbour->vote_share;
        grid_right(&table, phrase_of("#%zu", i + 1).text);
        grid_left(&table, neighbour->name.id);
        grid_left(&table, neighbour->name.label);
        grid_right(&table, rounded(neighbour->distance).text);
        grid_right(&table, percent(neighbour->vote_share).text);
        grid_left(&table, main_causes(about, neighbour->cells).text);
    }
    grid_write(&table, out);
    if (about->n_voters > about->n_neighbours)
        output_format(out, "  and %s more, with %s of the say (--top)\n",
                      numeral_with_commas(about->n_voters - about->n_neighbours).text,
                      percent(other_share > 1e-9 ? other_share : 0).text);
}

/* Returns whether the cell was filled in. Numbers that nobody wrote need not have all 17 digits. */
static bool add_value(grid *table, const kith_explained_column *column,
                      const kith_explained_cell *cell, bool is_computed)
{
    if (cell->is_filled)
        grid_right(table, phrase_of("[%s]", rounded(column->fill).text).text);
    else if (is_computed && !column->is_category && strchr(cell->text, '.'))
        grid_right(table, rounded(strtod(cell->text, NULL)).text);
    else
        grid_right(table, *cell->text ? cell->text : "(blank)");
    return cell->is_filled;
}

/* Names those of the query's gaps that the table of values leaves out. */
static void write_unlisted_gaps(const kith_explanation *about, size_t n_listed, output *out)
{
    phrase list = {""};
    size_t n_gaps = 0;
    for (size_t c = n_listed; c < about->n_columns; c++)
        if (about->columns[c].query.is_filled && n_gaps++ < MAX_COLUMNS)
            phrase_add_item(&list, "%s", about->columns[c].name);
    if (n_gaps > MAX_COLUMNS)
        phrase_add_item(&list, "and %s more", numeral_with_commas(n_gaps - MAX_COLUMNS).text);
    if (n_gaps > 0)
        layout_paragraph(
            out, 0, "Of those, the query has no value for %s; the training rows' average stood in.",
            list.text);
}

static const char *points_remark(const explained *self)
{
    if (self->about.is_projected)
        return " This model was shrunk: it holds no original values, but components, each of which "
               "blends the original columns.";
    if (holds_centres(self->work))
        return " This model was shrunk: it holds no original values, so these are in its own "
               "units, after any scaling.";
    return "";
}

static void write_values(const explained *self, output *out)
{
    const kith_explanation *about = &self->about;
    size_t n_compared = count_compared(self, DEFAULT_COMPARED);
    size_t n_listed = at_most(about->n_columns, MAX_COLUMNS);
    phrase whose = n_compared < about->n_neighbours
                       ? phrase_of("The values of the nearest %zu (--top)", n_compared)
                       : phrase_of(n_compared == 1 ? "Its values" : "Their values");
    output_string(out, "\n");
    layout_paragraph(
        out, 0,
        "%s beside the query's. \"share\" is how much of the distance comes from each column%s.%s",
        whose.text, about->n_neighbours == 1 ? "" : ", on average", points_remark(self));

    grid table = {.n_columns = 3 + n_compared, .n_repeated = 3};
    grid_left(&table, "column");
    grid_right(&table, "share");
    grid_right(&table, "query");
    for (size_t i = 0; i < n_compared; i++)
        grid_right(&table, phrase_of("#%zu", i + 1).text);
    bool has_gaps = false;
    bool is_computed = about->is_projected || holds_centres(self->work) ||
                       kith_table_describe(self->queries.table)->format == KITH_FORMAT_NPY;
    for (size_t c = 0; c < n_listed; c++) {
        const kith_explained_column *column = &about->columns[c];
        grid_left(&table, column->name);
        grid_right(&table, percent(column->share).text);
        has_gaps |= add_value(&table, column, &column->query, is_computed);
        for (size_t i = 0; i < n_compared; i++)
            has_gaps |= add_value(&table, column, &about->neighbours[i].cells[c], is_computed);
    }
    grid_write(&table, out);

    output_string(out, has_gaps || n_listed < about->n_features ? "\n" : "");
    if (has_gaps)
        output_string(
            out, "A value in [brackets] was missing, and filled in with the column's average.\n");
    double other_share = 0;
    for (size_t c = n_listed; c < about->n_columns; c++)
        other_share += about->columns[c].share;
    size_t n_others = about->n_features - n_listed;
    if (n_others > 0)
        layout_paragraph(out, 0, "%s more column%s for %s of the distance%s.",
                         numeral_with_commas(n_others).text,
                         n_others == 1 ? " accounts" : "s account", percent(other_share).text,
                         other_share > 0 ? " (--json has them all)" : "");
    write_unlisted_gaps(about, n_listed, out);
}

static void write_pictures(const explained *self, const pictures *shape, output *out)
{
    size_t n_drawn = count_compared(self, DEFAULT_DRAWN);
    output_string(out, "\n");
    layout_paragraph(
        out, 0, "The columns are the pixels of a picture. Here is the query beside %s.",
        n_drawn == 1 ? "the nearest" : phrase_of("the nearest %zu (--top)", n_drawn).text);
    sketch_write(self->work, shape, &self->about, n_drawn, out);
}

void explain_write_text(const explained *self, output *out)
{
    write_prediction(self, out);
    write_method(self, out);
    if (self->about.n_votes > 0 && self->about.n_voters > 1)
        write_votes(self, out);
    if (self->about.n_neighbours == 0)
        return;
    write_neighbours(self, out);
    pictures shape = pictures_of(self->work);
    if (shape.width)
        write_pictures(self, &shape, out);
    else
        write_values(self, out);
    if (*self->original_gaps.text) {
        output_string(out, "\n");
        layout_paragraph(out, 0,
                         "The query has no value for %s; the training rows' average stood in.",
                         self->original_gaps.text);
    }
}
