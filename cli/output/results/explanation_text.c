/* An explanation for someone who has never heard of nearest neighbours. */
#include "base/memory.h"
#include "base/system/paths.h"
#include "output/results/results.h"

#include <math.h>

enum { MAX_COLUMNS = 12, MAX_CLASSES = 10, MAX_CAUSES = 2, BAR_WIDTH = 20 };
enum { DEFAULT_COMPARED = 10, DEFAULT_DRAWN = 2 };

/* How many neighbours to set beside the query. */
static size_t count_compared(const explained_query *self, size_t by_default)
{
    return self->compares_all ? self->why->n_neighbours
                              : kith_min(self->why->n_neighbours, by_default);
}

static bool holds_centres(const explained_query *self)
{
    return self->model.shrinkage.pruning == KITH_PRUNE_CENTRES;
}

static void write_prediction(const explained_query *self, output *out)
{
    const kith_explanation *why = self->why;
    kith_phrase query = kith_phrase_of("row %zu of %s", why->query.row + 1,
                                       kith_file_name(kith_table_describe(self->queries)->source));
    if (self->id_column != KITH_NO_COLUMN)
        kith_phrase_append(&query, " (%s %s)",
                           kith_column_heading(self->queries, self->id_column, "id"),
                           why->query.id);
    kith_phrase answer = kith_phrase_of(
        "%s = %s", label_heading(&self->model),
        why->predicted_name ? why->predicted_name : kith_rounded(why->predicted_value).text);
    bool has_answer = why->predicted_name || !isnan(why->predicted_value);
    output_string(out, "Query       ");
    output_text(out, query.text);
    output_string(out, "\nPrediction  ");
    output_text(out, has_answer ? answer.text : "none");
    output_string(out, "\n\n");
}

static void write_exceptions(const explained_query *self, output *out)
{
    kith_phrase words = kith_exceptions_in_words(self->why, &self->model.applied);
    if (*words.text) {
        output_string(out, "\n");
        output_paragraph(out, 0, "%s", words.text);
    }
}

static void write_method(const explained_query *self, output *out)
{
    const kith_parameters *model = &self->model.applied;
    size_t n_voters = self->why->n_voters;
    const char *source = kith_file_name(self->model.source);
    if (self->why->is_filtered)
        source = text_of("%s, among those that pass the filter,", source);
    if (self->why->is_outside && model->k) {
        output_paragraph(out, 0, "No row of %s passes the filter (--same, --before).",
                         kith_file_name(self->model.source));
        return;
    }
    if (self->why->is_outside) {
        output_paragraph(out, 0,
                         "No row of %s is within a distance of %s of this query (--radius)%s.",
                         source, kith_numeral_of_double(model->radius).text,
                         n_voters ? ", so it goes by the nearest one" : "");
        return;
    }
    kith_phrase reach = model->k ? kith_phrase_of("most like this query")
                                 : kith_phrase_of("within a distance of %s of this query",
                                                  kith_numeral_of_double(model->radius).text);
    if (n_voters == 1) {
        output_paragraph(
            out, 0,
            "Kith found the one row of %s that is %s, its \"neighbour\", and took that row's %s.",
            source, reach.text, label_heading(&self->model));
        return;
    }
    kith_phrase effect = {""};
    if (kith_has_unequal_votes(self->why))
        effect = kith_phrase_of(" In effect, that is like %.0f with equal votes.",
                                self->why->n_effective);
    kith_phrase use = self->model.task == KITH_CLASSIFY
                          ? kith_phrase_of("They vote, each with its own value of %s",
                                           label_heading(&self->model))
                          : kith_phrase_of("The prediction is the average of their %s",
                                           label_heading(&self->model));
    output_paragraph(
        out, 0, "Kith found the %s rows of %s that are %s: its \"neighbours\". %s%s%s.%s",
        kith_with_commas(n_voters).text, source, reach.text, use.text,
        model->weighting == KITH_WEIGHTS_UNIFORM ? "" : ", and nearer ones count for more",
        model->balanced ? "; rows of a rare class weigh more (--balanced)" : "", effect.text);
}

static void write_votes(const explained_query *self, output *out)
{
    const kith_explanation *why = self->why;
    const bool has_probabilities = kith_has_own_probabilities(why);
    grid table = {.n_columns = 5, .alignment = "<>>><"};
    grid_add(&table, label_heading(&self->model), "neighbours", "vote",
             has_probabilities ? "probability" : "", "");
    for (size_t i = 0; i < kith_min(why->n_votes, MAX_CLASSES); i++) {
        const kith_class_vote *vote = &why->votes[i];
        char bar[BAR_WIDTH + 1] = "";
        memset(bar, '#', (size_t)lround(BAR_WIDTH * vote->share));
        grid_add(&table, vote->name, kith_with_commas(vote->n_neighbours).text,
                 kith_percent(vote->share).text,
                 has_probabilities ? kith_percent(vote->probability).text : "", bar);
    }
    grid_write(&table, out);
    if (why->n_votes > MAX_CLASSES)
        output_format(out, "  and %zu more\n", why->n_votes - MAX_CLASSES);
    if (has_probabilities) {
        output_string(out, "\n");
        output_paragraph(out, 0, "%s", kith_probabilities_in_words(&self->model.applied));
    }
    if (why->is_tied) {
        output_string(out, "\n");
        output_paragraph(out, 0, "The vote is a tie. It went to %s, %s (--ties).",
                         why->predicted_name,
                         self->model.applied.ties == KITH_TIES_LOWEST
                             ? "which comes first in sorted order"
                             : "which leads once the farthest neighbours are left out");
    }
}

static void add_contribution(grid *table, const kith_explanation *why, double amount, double most)
{
    char bar[BAR_WIDTH + 1] = "";
    const double share = fabs(amount) / most;
    memset(bar, amount < 0 ? '-' : '+', share > 0 ? (size_t)lround(BAR_WIDTH * share) : 0);
    grid_add(table, kith_contribution_in_words(why, amount).text, bar);
}

static void write_contributions(const explained_query *self, output *out)
{
    const kith_explanation *why = self->why;
    output_string(out, "\n");
    if (why->predicted_name)
        output_paragraph(
            out, 0,
            "For a typical training row, the probability of %s = %s is %s, and for this "
            "query it is %s. Each of its values adds about so many points:",
            label_heading(&self->model), why->predicted_name, kith_percent(why->baseline).text,
            kith_percent(why->probability).text);
    else
        output_paragraph(out, 0,
                         "For a typical training row the prediction is %s, and for this query it "
                         "is %s. Each of its values adds about so much:",
                         kith_rounded(why->baseline).text, kith_rounded(why->predicted_value).text);
    const size_t n_listed = kith_min(why->n_contributions, MAX_COLUMNS);
    const size_t n_others = why->n_features - n_listed;
    const double others = kith_other_contributions(why, n_listed);
    const double most = fmax(fabs(why->contributions[0].amount), fabs(others));
    grid table = {.n_columns = 4, .alignment = "<<><"};
    grid_add(&table, "column", "value", "adds", "");
    for (size_t i = 0; i < n_listed; i++) {
        const kith_contribution *one = &why->contributions[i];
        grid_add(&table, one->name, *one->query.text ? one->query.text : "(blank)");
        add_contribution(&table, why, one->amount, most);
    }
    if (n_others > 0) {
        grid_add(
            &table,
            kith_phrase_of("%s other%s", kith_with_commas(n_others).text, kith_plural(n_others))
                .text,
            "");
        add_contribution(&table, why, others, most);
    }
    grid_write(&table, out);
}

/* The columns with the largest shares of one neighbour's distance. */
static kith_phrase main_causes(const kith_explanation *why, const kith_explained_cell *cells)
{
    size_t causes[MAX_CAUSES + 1], n_causes = 0;
    for (size_t c = 0; c < why->n_columns; c++) {
        size_t place = n_causes;
        for (; place > 0 && cells[causes[place - 1]].share < cells[c].share; place--)
            causes[place] = causes[place - 1];
        causes[place] = c;
        n_causes = kith_min(n_causes + 1, MAX_CAUSES);
    }
    kith_phrase list = {""};
    for (size_t i = 0; i < n_causes && cells[causes[i]].share > 0; i++)
        kith_phrase_append(&list, "%s%s (%s)", i > 0 ? ", " : "", why->columns[causes[i]].name,
                           kith_percent(cells[causes[i]].share).text);
    return *list.text ? list : kith_phrase_of("nothing");
}

static void write_neighbours(const explained_query *self, output *out)
{
    const kith_explanation *why = self->why;
    const char *unit =
        self->model.applied.metric == KITH_HAVERSINE   ? "Distances are in kilometres."
        : self->model.applied.scale == KITH_SCALE_NONE ? "A distance of 0 is a perfect match."
        : self->model.applied.scale == KITH_SCALE_LEARNED
            ? "The distance was learned: a difference counts by how much it says about the answer, "
              "so near rows may differ widely in other ways."
        : self->model.applied.scale == KITH_SCALE_WHITEN
            ? "A distance of 0 is a perfect match. A number counts by how far it departs from what "
              "the columns before it suggest, so even equal values may count."
        : self->model.applied.scale == KITH_SCALE_RELEVANCE
            ? "A distance of 0 is a perfect match. Columns count by how much they say about the "
              "answer, whatever their units."
            : "A distance of 0 is a perfect match. Columns count alike, whatever their units.";
    output_string(out, "\n");
    output_paragraph(out, 0, "The %s. %s%s",
                     why->n_neighbours == 1 ? "neighbour" : "neighbours, nearest first", unit,
                     holds_centres(self) ? " This model was shrunk: each of its rows is made up, "
                                           "as the centre of several real ones."
                                         : "");

    grid table = {.n_columns = 6, .alignment = "><<>><"};
    grid_add(&table, "", id_heading(&self->model), label_heading(&self->model), "distance",
             self->model.task == KITH_CLASSIFY ? "vote" : "weight", "differs most in");
    double other_share = 1;
    for (size_t i = 0; i < why->n_neighbours; i++) {
        const kith_explained_neighbour *neighbour = &why->neighbours[i];
        other_share -= neighbour->vote_share;
        grid_add(&table, kith_phrase_of("#%zu", i + 1).text, neighbour->name.id,
                 neighbour->name.label, kith_rounded(neighbour->distance).text,
                 kith_percent(neighbour->vote_share).text, main_causes(why, neighbour->cells).text);
    }
    grid_write(&table, out);
    if (why->n_voters > why->n_neighbours)
        output_format(out, "  and %s more, with %s of the vote (--top)\n",
                      kith_with_commas(why->n_voters - why->n_neighbours).text,
                      kith_percent(other_share > 1e-9 ? other_share : 0).text);
}

/* Returns whether the cell was imputed. Numbers that nobody wrote need not have all 17 digits. */
static bool add_value(grid *table, const kith_explained_column *column,
                      const kith_explained_cell *cell, bool is_computed)
{
    if (cell->is_imputed)
        grid_add(table, kith_phrase_of("[%s]", kith_rounded(column->imputed).text).text);
    else if (is_computed && !column->is_category && strchr(cell->text, '.'))
        grid_add(table, kith_rounded(strtod(cell->text, NULL)).text);
    else
        grid_add(table, *cell->text ? cell->text : "(blank)");
    return cell->is_imputed;
}

/* `intro` leads into "has no value for". Only the first MAX_COLUMNS names are read. */
static void write_gaps(const explained_query *self, const char *intro, const char *const *names,
                       size_t n_gaps, output *out)
{
    kith_phrase list = {""};
    for (size_t i = 0; i < kith_min(n_gaps, MAX_COLUMNS); i++)
        list_in_phrase(&list, names[i]);
    if (n_gaps > MAX_COLUMNS)
        kith_phrase_append(&list, ", and %s more", kith_with_commas(n_gaps - MAX_COLUMNS).text);
    if (n_gaps > 0)
        output_paragraph(out, 0, "%s has no value for %s; the training rows' %s stood in.", intro,
                         list.text, kith_imputed_in_words(&self->model.applied));
}

static const char *points_remark(const explained_query *self)
{
    if (self->why->is_projected)
        return " This model was shrunk: it holds no original values, but components, each of which "
               "blends the original columns.";
    if (holds_centres(self))
        return " This model was shrunk: it holds no original values, so these are in its own "
               "units, after any scaling.";
    return "";
}

/* A text needs a line for each row. */
static void write_texts(const kith_explanation *why, size_t c, size_t n_compared, output *out)
{
    const kith_explained_column *column = &why->columns[c];
    grid table = {.n_columns = 2, .alignment = "><"};
    grid_add(&table, "",
             kith_phrase_of("%s (share %s)", column->name, kith_percent(column->share).text).text,
             "query");
    add_value(&table, column, &column->query, false);
    for (size_t i = 0; i < n_compared; i++) {
        grid_add(&table, kith_phrase_of("#%zu", i + 1).text);
        add_value(&table, column, &why->neighbours[i].cells[c], false);
    }
    grid_write(&table, out);
}

static void write_values(const explained_query *self, output *out)
{
    const kith_explanation *why = self->why;
    size_t n_compared = count_compared(self, DEFAULT_COMPARED);
    size_t n_listed = kith_min(why->n_columns, MAX_COLUMNS);
    kith_phrase whose = n_compared < why->n_neighbours
                            ? kith_phrase_of("The values of the nearest %zu (--top)", n_compared)
                            : kith_phrase_of(n_compared == 1 ? "Its values" : "Their values");
    output_string(out, "\n");
    output_paragraph(
        out, 0,
        "%s beside the query's. \"share\" is how much of the distance comes from each column%s.%s",
        whose.text, why->n_neighbours == 1 ? "" : ", on average", points_remark(self));

    grid table = {.n_columns = 3 + n_compared, .alignment = "<>", .n_repeated = 3};
    bool has_gaps = false;
    bool is_computed = why->is_projected || holds_centres(self) ||
                       kith_table_describe(self->queries)->format == KITH_FORMAT_NPY;
    for (size_t c = 0; c < n_listed; c++) {
        const kith_explained_column *column = &why->columns[c];
        if (column->is_text) {
            write_texts(why, c, n_compared, out);
            continue;
        }
        if (table.n_cells == 0) {
            grid_add(&table, "column", "share", "query");
            for (size_t i = 0; i < n_compared; i++)
                grid_add(&table, kith_phrase_of("#%zu", i + 1).text);
        }
        grid_add(&table, column->name, kith_percent(column->share).text);
        has_gaps |= add_value(&table, column, &column->query, is_computed);
        for (size_t i = 0; i < n_compared; i++)
            has_gaps |= add_value(&table, column, &why->neighbours[i].cells[c], is_computed);
    }
    if (table.n_cells > 0)
        grid_write(&table, out);

    output_string(out, has_gaps || n_listed < why->n_features ? "\n" : "");
    if (has_gaps)
        output_format(out,
                      "A value in [brackets] was missing, and filled in with the column's %s.\n",
                      kith_imputed_in_words(&self->model.applied));
    double other_share = 0;
    const char *gaps[MAX_COLUMNS];
    size_t n_gaps = 0;
    for (size_t c = n_listed; c < why->n_columns; c++) {
        other_share += why->columns[c].share;
        if (why->columns[c].query.is_imputed && n_gaps++ < MAX_COLUMNS)
            gaps[n_gaps - 1] = why->columns[c].name;
    }
    size_t n_others = why->n_features - n_listed;
    if (n_others > 0)
        output_paragraph(out, 0, "%s more column%s for %s of the distance%s.",
                         kith_with_commas(n_others).text, n_others == 1 ? " accounts" : "s account",
                         kith_percent(other_share).text,
                         other_share > 0 ? " (--json has them all)" : "");
    write_gaps(self, "Of those, the query", gaps, n_gaps, out);
}

static void write_pictures(const explained_query *self, output *out)
{
    size_t n_drawn = count_compared(self, DEFAULT_DRAWN);
    output_string(out, "\n");
    output_paragraph(
        out, 0, "The columns are the pixels of a picture. Here is the query beside %s.",
        n_drawn == 1 ? "the nearest" : kith_phrase_of("the nearest %zu (--top)", n_drawn).text);
    sketch_write(&self->images, self->why, n_drawn, out);
}

void explanation_write_text(const explained_query *self, output *out)
{
    write_prediction(self, out);
    write_method(self, out);
    write_exceptions(self, out);
    if (self->why->n_votes > 0 && self->why->n_voters > 1)
        write_votes(self, out);
    if (self->why->n_neighbours == 0)
        return;
    if (self->why->n_contributions > 0 && !self->images.width)
        write_contributions(self, out);
    write_neighbours(self, out);
    if (self->images.width)
        write_pictures(self, out);
    else
        write_values(self, out);
    if (self->model.shrinkage.holds_points && self->why->n_imputed > 0) {
        output_string(out, "\n");
        write_gaps(self, "The query", self->why->imputed_names, self->why->n_imputed, out);
    }
}
