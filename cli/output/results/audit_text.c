#include "base/system/paths.h"
#include "output/results/results.h"
#include "report/ranking.h"

enum { MAX_ROWS_NAMED = 5 };

static void write_rest(size_t n_found, size_t n_listed, output *out)
{
    if (n_found > n_listed)
        output_format(out, "  and %s more (--top)\n", kith_with_commas(n_found - n_listed).text);
}

/* "17, 204, 9", or with labels "17 (cat), 204 (dog), 9 (cat)" */
static kith_phrase name_rows(const kith_named_row *rows, size_t n_rows, size_t most,
                             bool with_labels)
{
    kith_phrase list = {""};
    for (size_t i = 0; i < n_rows && i < most; i++)
        list_in_phrase(&list, with_labels
                                  ? kith_phrase_of("%s (%s)", rows[i].id, rows[i].label).text
                                  : rows[i].id);
    return list;
}

static void write_labels(const kith_audit *audit, const kith_model_info *model, output *out)
{
    bool has_classes = model->task == KITH_CLASSIFY;
    output_format(out, "\nLabels that may be wrong: %s row%s (%.1f%%)\n",
                  kith_with_commas(audit->total_labels).text, kith_plural(audit->total_labels),
                  100.0 * (double)audit->total_labels / (double)audit->n_rows);
    if (audit->total_labels == 0)
        return;
    output_paragraph(out, 0, "%s Some will be mistakes, and others just unusual.",
                     has_classes ? "The rows most like these vote for another label; \"against\" "
                                   "is the share of the vote that is not for the row's own."
                                 : "These values are far from those of the rows most like them; "
                                   "\"off by\" is in multiples of the spread among those rows.");
    grid table = {.n_columns = 5, .alignment = "<<<><"};
    grid_add(&table, id_heading(model), label_heading(model), "suggested",
             has_classes ? "against" : "off by", "most like");
    for (const kith_finding *row = audit->labels; row < audit->labels + audit->n_labels; row++) {
        grid_add(&table, row->name.id, row->name.label,
                 has_classes ? row->suggested_name : kith_rounded(row->suggested_value).text,
                 has_classes ? kith_percent(row->score).text
                             : kith_phrase_of("%.1f", row->score).text,
                 name_rows(row->nearest, row->n_nearest, 3, false).text);
    }
    grid_write(&table, out);
    write_rest(audit->total_labels, audit->n_labels, out);
}

static void write_outliers(const kith_audit *audit, const kith_model_info *model, output *out)
{
    output_string(out, "\nOutliers\n");
    output_paragraph(out, 0,
                     "\"factor\" is how many times sparser the rows are here than around the "
                     "neighbours. A typical row has 1, and a mean distance to them of %s.",
                     kith_rounded(audit->median_distance).text);
    grid table = {.n_columns = 5, .alignment = "<<>><"};
    grid_add(&table, id_heading(model), audit->has_labels ? label_heading(model) : "", "factor",
             "distance", "most like");
    for (const kith_finding *row = audit->outliers; row < audit->outliers + audit->n_outliers;
         row++) {
        grid_add(&table, row->name.id, audit->has_labels ? row->name.label : "",
                 kith_phrase_of("%.1f", row->score).text, kith_rounded(row->mean_distance).text,
                 name_rows(row->nearest, row->n_nearest, 3, false).text);
    }
    grid_write(&table, out);
}

static kith_phrase name_group(const kith_duplicate_group *group)
{
    kith_named_row named[MAX_ROWS_NAMED];
    size_t n_named = kith_pick_duplicates(group, MAX_ROWS_NAMED, named);
    kith_phrase list = name_rows(named, n_named, n_named, group->is_conflicting);
    if (group->n_rows > n_named)
        list_in_phrase(&list, "...");
    return list;
}

static void write_duplicates(const kith_audit *audit, const kith_model_info *model, output *out)
{
    if (audit->total_groups == 0) {
        output_string(out, "\nDuplicates: none\n");
        return;
    }
    output_format(out, "\nDuplicates: %s group%s\n", kith_with_commas(audit->total_groups).text,
                  kith_plural(audit->total_groups));
    kith_phrase conflicts = kith_phrase_of(" In %s group%s the labels differ.",
                                           kith_with_commas(audit->total_conflicting).text,
                                           kith_plural(audit->total_conflicting));
    output_paragraph(out, 0, "%s row%s an earlier row in every feature.%s",
                     kith_with_commas(audit->total_duplicates).text,
                     audit->total_duplicates == 1 ? " repeats" : "s repeat",
                     audit->total_conflicting ? conflicts.text : "");
    grid table = {.n_columns = 3, .alignment = "><<"};
    grid_add(&table, "size", audit->has_labels ? label_heading(model) : "", id_heading(model));
    for (size_t i = 0; i < audit->n_groups; i++) {
        const kith_duplicate_group *group = &audit->groups[i];
        grid_add(&table, kith_with_commas(group->n_rows).text,
                 !audit->has_labels      ? ""
                 : group->is_conflicting ? "(differs)"
                                         : group->rows[0].label,
                 name_group(group).text);
    }
    grid_write(&table, out);
    write_rest(audit->total_groups, audit->n_groups, out);
}

void audit_write_text(const kith_audit *audit, const kith_model_info *model, output *out)
{
    output_paragraph(out, 0, "Each of the %s rows of %s was compared with the %zu most like it.",
                     kith_with_commas(audit->n_rows).text, kith_file_name(model->source),
                     audit->n_neighbours);
    if (model->shrinkage.is_shrunken)
        output_paragraph(out, 0, "It was shrunk %s.",
                         kith_shrinkage_in_words(&model->shrinkage).text);
    if (audit->has_labels)
        write_labels(audit, model, out);
    write_outliers(audit, model, out);
    write_duplicates(audit, model, out);
}
