#include "audit.h"
#include "layout.h"
#include "names.h"
#include "shrink/shrinkage.h"

#include <string.h>

enum { MAX_ROWS_NAMED = 5 };

static void write_rest(size_t n_found, size_t n_listed, output *out)
{
    if (n_found > n_listed)
        output_format(out, "  and %s more (--top)\n", numeral_with_commas(n_found - n_listed).text);
}

/* "17, 204, 9", or with labels "17 (cat), 204 (dog), 9 (cat)" */
static phrase name_rows(const kith_named_row *rows, size_t n_rows, size_t most, bool with_labels)
{
    phrase list = {""};
    for (size_t i = 0; i < n_rows && i < most; i++)
        if (with_labels)
            phrase_add_item(&list, "%s (%s)", rows[i].id, rows[i].label);
        else
            phrase_add_item(&list, "%s", rows[i].id);
    return list;
}

static void write_labels(const audited *self, output *out)
{
    const kith_audit *found = &self->found;
    bool has_classes = self->dataset.task == KITH_CLASSIFY;
    output_format(out, "\nLabels that may be wrong: %s row%s (%.1f%%)\n",
                  numeral_with_commas(found->total_labels).text, plural(found->total_labels),
                  100.0 * (double)found->total_labels / (double)found->n_rows);
    if (found->total_labels == 0)
        return;
    layout_paragraph(out, 0, "%s Some will be mistakes, and others just unusual.",
                     has_classes ? "The rows most like these vote for another label; \"against\" "
                                   "is the share of the vote that is not for the row's own."
                                 : "These values are far from those of the rows most like them; "
                                   "\"off by\" is in multiples of the spread among those rows.");
    grid table = {.n_columns = 5};
    grid_left(&table, id_heading(&self->dataset));
    grid_left(&table, label_heading(&self->dataset));
    grid_left(&table, "suggested");
    grid_right(&table, has_classes ? "against" : "off by");
    grid_left(&table, "most like");
    for (const kith_finding *row = found->labels; row < found->labels + found->n_labels; row++) {
        grid_left(&table, row->name.id);
        grid_left(&table, row->name.label);
        grid_left(&table, has_classes ? row->suggested_name : rounded(row->suggested_value).text);
        grid_right(&table,
                   has_classes ? percent(row->score).text : phrase_of("%.1f", row->score).text);
        grid_left(&table, name_rows(row->nearest, row->n_nearest, 3, false).text);
    }
    grid_write(&table, out);
    write_rest(found->total_labels, found->n_labels, out);
}

static void write_outliers(const audited *self, output *out)
{
    const kith_audit *found = &self->found;
    output_string(out, "\nOutliers\n");
    layout_paragraph(
        out, 0,
        "The rows with the largest mean distance to their neighbours. For a typical row it is %s.",
        rounded(found->median_distance).text);
    bool has_ratio = found->median_distance > 0;
    grid table = {.n_columns = 5};
    grid_left(&table, id_heading(&self->dataset));
    grid_left(&table, found->has_labels ? label_heading(&self->dataset) : "");
    grid_right(&table, "distance");
    grid_right(&table, has_ratio ? "times typical" : "");
    grid_left(&table, "most like");
    for (const kith_finding *row = found->outliers; row < found->outliers + found->n_outliers;
         row++) {
        grid_left(&table, row->name.id);
        grid_left(&table, found->has_labels ? row->name.label : "");
        grid_right(&table, rounded(row->score).text);
        grid_right(&table,
                   has_ratio ? phrase_of("%.1f", row->score / found->median_distance).text : "");
        grid_left(&table, name_rows(row->nearest, row->n_nearest, 3, false).text);
    }
    grid_write(&table, out);
}

/* Where only some of a group's rows can be named, one of those that disagree must be among them. */
static phrase name_group(const kith_duplicate_group *group)
{
    kith_named_row named[MAX_ROWS_NAMED];
    size_t n_named = group->n_rows < MAX_ROWS_NAMED ? group->n_rows : MAX_ROWS_NAMED;
    memcpy(named, group->rows, n_named * sizeof *named);
    for (size_t i = 0; group->is_conflicting && i < group->n_rows; i++)
        if (strcmp(group->rows[i].label, named[0].label) != 0) {
            named[n_named - 1] = i < n_named ? named[n_named - 1] : group->rows[i];
            break;
        }
    phrase list = name_rows(named, n_named, n_named, group->is_conflicting);
    if (group->n_rows > n_named)
        phrase_add_item(&list, "...");
    return list;
}

static void write_duplicates(const audited *self, output *out)
{
    const kith_audit *found = &self->found;
    if (found->total_duplicates == 0) {
        output_string(out, "\nDuplicates: none\n");
        return;
    }
    output_format(out, "\nDuplicates: %s group%s\n",
                  numeral_with_commas(found->total_duplicates).text,
                  plural(found->total_duplicates));
    phrase conflicts = phrase_of(" In %s group%s the labels differ.",
                                 numeral_with_commas(found->total_conflicting).text,
                                 plural(found->total_conflicting));
    layout_paragraph(out, 0, "%s row%s an earlier row in every feature.%s",
                     numeral_with_commas(found->total_copies).text,
                     found->total_copies == 1 ? " repeats" : "s repeat",
                     found->total_conflicting ? conflicts.text : "");
    grid table = {.n_columns = 3};
    grid_right(&table, "size");
    grid_left(&table, found->has_labels ? label_heading(&self->dataset) : "");
    grid_left(&table, id_heading(&self->dataset));
    for (size_t i = 0; i < found->n_duplicates; i++) {
        const kith_duplicate_group *group = &found->duplicates[i];
        grid_right(&table, numeral_with_commas(group->n_rows).text);
        grid_left(&table, !found->has_labels      ? ""
                          : group->is_conflicting ? "(differs)"
                                                  : group->rows[0].label);
        grid_left(&table, name_group(group).text);
    }
    grid_write(&table, out);
    write_rest(found->total_duplicates, found->n_duplicates, out);
}

void audit_write_text(const audited *self, output *out)
{
    layout_paragraph(out, 0, "Each of the %s rows of %s was compared with the %zu most like it.",
                     numeral_with_commas(self->found.n_rows).text, source_name(&self->dataset),
                     self->found.n_neighbours);
    if (self->shrinkage.is_shrunken)
        layout_paragraph(out, 0, "It was shrunk %s.", shrinkage_in_words(self->shrinkage).text);
    if (self->found.has_labels)
        write_labels(self, out);
    write_outliers(self, out);
    write_duplicates(self, out);
}
