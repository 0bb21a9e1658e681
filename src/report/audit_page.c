/* The page of `kith audit`: suspect labels, outliers and duplicates. */
#include "file.h"
#include "pictures.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_LISTED = 100, MAX_PICTURED = 40, MAX_COLUMNS = 10, MAX_COPIES_SHOWN = 6 };

typedef struct {
    output *out;
    const kith_audit *audit;
    const kith_dataset *dataset;
    pictures pictures;
    bool has_classes;
    /* The first features, by which a person can tell the rows of a table. */
    size_t n_columns, columns[MAX_COLUMNS];
} audit_view;

static void pick_columns(audit_view *self)
{
    const kith_table_info *table = kith_table_describe(kith_dataset_describe(self->dataset).table);
    if (table->is_sparse)
        return;
    size_t *features = feature_columns_of(self->dataset);
    self->n_columns = at_most(kith_dataset_describe(self->dataset).n_features, MAX_COLUMNS);
    memcpy(self->columns, features, self->n_columns * sizeof *features);
    free(features);
}

/* A table whose last columns are the picked features. */
static void begin_table(const audit_view *self, const char *headings)
{
    const kith_table_info *table = kith_table_describe(kith_dataset_describe(self->dataset).table);
    page_table_open(self->out, headings);
    for (size_t i = 0; i < self->n_columns; i++) {
        const char *name = table->columns[self->columns[i]].name;
        if (name && *name)
            page_write(self->out, "<th><bdi>%s</bdi></th>", name);
        else
            page_write(self->out, "<th>column %n</th>", self->columns[i] + 1);
    }
    page_table_body(self->out);
}

static void end_row(const audit_view *self, size_t row)
{
    const kith_table *table = kith_dataset_describe(self->dataset).table;
    char buffer[KITH_CELL_BYTES];
    for (size_t i = 0; i < self->n_columns; i++)
        page_write(self->out, "<td class=\"same\"><bdi>%s</bdi></td>",
                   kith_table_text(table, row, self->columns[i], buffer));
    output_string(self->out, "</tr>\n");
}

static void write_figure(const audit_view *self, const kith_named_row *row,
                         const kith_named_row *subject)
{
    bool differs = self->has_classes && strcmp(row->label, subject->label) != 0;
    pictures_begin_figure(self->out, &self->pictures, self->dataset, row, differs ? "bad" : "",
                          row == subject);
    pictures_end_figure(self->out);
}

/* Follows the heading's text. */
static void end_case(const audit_view *self, const kith_named_row *subject,
                     const kith_named_row *others, size_t n_others)
{
    output_string(self->out, "</h3><div class=\"strip\">\n");
    write_figure(self, subject, subject);
    for (size_t i = 0; i < n_others; i++)
        write_figure(self, &others[i], subject);
    output_string(self->out, "</div></div>\n");
}

/* Returns how many of the items to show. */
static size_t begin_list(const audit_view *self, size_t n_items, const char *headings)
{
    if (self->pictures.width)
        output_string(self->out, "<div class=\"panels cases\">\n");
    else
        begin_table(self, headings);
    return at_most(n_items, self->pictures.width ? MAX_PICTURED : MAX_LISTED);
}

static void end_list(const audit_view *self)
{
    if (self->pictures.width)
        output_string(self->out, "</div>\n");
    else
        page_table_end(self->out);
}

static void write_suggestion(output *out, const kith_finding *found)
{
    if (found->suggested_name)
        page_write(out, "<b class=\"bad\"><bdi>%s</bdi></b>", found->suggested_name);
    else
        page_write(out, "<b class=\"bad\">%g</b>", found->suggested_value);
}

static void write_label(const audit_view *self, const kith_finding *found)
{
    output *out = self->out;
    if (self->pictures.width) {
        page_write(out, "<div class=\"case\"><h3>Labelled <b><bdi>%s</bdi></b>, but looks like ",
                   found->name.label);
        write_suggestion(out, found);
        if (self->has_classes)
            page_write(out, " (%p)", found->suggested_share);
        end_case(self, &found->name, found->nearest, found->n_nearest);
        return;
    }
    page_write(out, "<tr><td><bdi>%s</bdi></td><td><bdi>%s</bdi></td><td>", found->name.id,
               found->name.label);
    write_suggestion(out, found);
    output_string(out, "</td>");
    if (self->has_classes)
        page_bar_cell(out, "%p", found->suggested_share);
    end_row(self, found->name.row);
}

static void write_labels(const audit_view *self)
{
    const kith_audit *audit = self->audit;
    page_section(self->out, "Labels that may be wrong");
    if (audit->n_labels == 0) {
        output_string(self->out, "<p>No label is at odds with its neighbours.</p>\n");
        return;
    }
    page_write(self->out,
               "<p>The %n nearest rows disagree with these labels, most of all with the "
               "first.</p>\n",
               audit->n_neighbours);
    size_t n_shown =
        begin_list(self, audit->n_labels,
                   self->has_classes ? "row|label|suggested|#its vote" : "row|label|suggested");
    for (size_t i = 0; i < n_shown; i++)
        write_label(self, &audit->labels[i]);
    end_list(self);
    page_note_cut(self->out, n_shown, audit->total_labels, "suspect labels");
}

static void write_outliers(const audit_view *self)
{
    const kith_audit *audit = self->audit;
    output *out = self->out;
    page_section(out, "Rows far from all others");
    page_write(out,
               "<p>By the mean distance to the %n nearest rows, which for a typical row is "
               "<b>%g</b>.</p>\n",
               audit->n_neighbours, audit->median_distance);
    size_t n_shown =
        begin_list(self, audit->n_outliers,
                   audit->has_labels ? "row|label|#mean distance" : "row|#mean distance");
    for (size_t i = 0; i < n_shown; i++) {
        const kith_finding *found = &audit->outliers[i];
        if (self->pictures.width) {
            page_write(out, "<div class=\"case\"><h3>At a mean distance of <b>%g</b>",
                       found->score);
            end_case(self, &found->name, found->nearest, found->n_nearest);
            continue;
        }
        page_write(out, "<tr><td><bdi>%s</bdi></td>", found->name.id);
        if (audit->has_labels)
            page_write(out, "<td><bdi>%s</bdi></td>", found->name.label);
        page_scaled_bar_cell(out, "%g", found->score, audit->outliers[0].score);
        end_row(self, found->name.row);
    }
    end_list(self);
    page_note_cut(out, n_shown, audit->n_outliers, "listed rows");
}

/* The first rows, but where labels conflict, never only rows that agree. */
static size_t pick_copies(const kith_duplicate_group *group, kith_named_row *shown)
{
    size_t n_shown = at_most(group->n_rows, MAX_COPIES_SHOWN), other = 1;
    memcpy(shown, group->rows, n_shown * sizeof *shown);
    while (group->is_conflicting && other < group->n_rows - 1 &&
           strcmp(group->rows[other].label, shown->label) == 0)
        other++;
    if (other >= n_shown)
        shown[n_shown - 1] = group->rows[other];
    return n_shown;
}

static void write_group(const audit_view *self, const kith_duplicate_group *group)
{
    output *out = self->out;
    kith_named_row shown[MAX_COPIES_SHOWN];
    size_t n_shown = pick_copies(group, shown);
    const char *conflict = "<b class=\"bad\">labels differ</b>";
    if (self->pictures.width) {
        page_write(out, "<div class=\"case\"><h3>%n equal rows%S%S", group->n_rows,
                   group->is_conflicting ? ", whose " : "", group->is_conflicting ? conflict : "");
        end_case(self, shown, shown + 1, n_shown - 1);
        return;
    }
    page_write(out, "<tr><td>%n%S%S</td><td class=\"list\">", group->n_rows,
               group->is_conflicting ? ", " : "", group->is_conflicting ? conflict : "");
    for (size_t i = 0; i < n_shown; i++) {
        page_write(out, "%S<bdi>%s</bdi>", i ? ", " : "", shown[i].id);
        if (group->is_conflicting)
            page_write(out, "&nbsp;<b>(<bdi>%s</bdi>)</b>", shown[i].label);
    }
    page_write(out, "%S</td>", n_shown < group->n_rows ? ", …" : "");
    end_row(self, group->rows[0].row);
}

static void write_duplicates(const audit_view *self)
{
    const kith_audit *audit = self->audit;
    page_section(self->out, "Duplicates");
    if (audit->n_duplicates == 0) {
        output_string(self->out, "<p>No two rows are equal in all features.</p>\n");
        return;
    }
    page_write(self->out, "<p>Rows that are equal in all features.%S</p>\n",
               audit->total_conflicting ? " Those whose labels differ come first." : "");
    size_t n_shown = begin_list(self, audit->n_duplicates, "copies|rows");
    for (size_t i = 0; i < n_shown; i++)
        write_group(self, &audit->duplicates[i]);
    end_list(self);
    page_note_cut(self->out, n_shown, audit->total_duplicates, "groups");
}

static void write_body(output *out, const session *work, const void *subject)
{
    const kith_audit *audit = subject;
    audit_view view = {out, audit, work->training, pictures_of(work),
                       .has_classes = audit->has_labels &&
                                      kith_dataset_describe(work->training).task == KITH_CLASSIFY};
    pick_columns(&view);
    kith_model_options model = kith_model_describe(work->model).options;
    page_write(out,
               "<p>Each of %n rows was compared with its %n nearest (%S, scale %S). What follows "
               "is worth a look, but no proof of a fault.</p>\n",
               audit->n_rows, audit->n_neighbours, kith_metric_name(model.metric),
               kith_scale_name(model.scale));
    page_tiles_begin(out);
    if (audit->has_labels)
        page_tile(out, "Suspect labels", "%n\n%p of the rows", audit->total_labels,
                  (double)audit->total_labels / (double)audit->n_rows);
    if (audit->n_outliers > 0)
        page_tile(out, "Farthest row", "%g\na typical row is at %g", audit->outliers[0].score,
                  audit->median_distance);
    page_tile(out, "Repeated rows", "%n\nin %n group%S", audit->total_copies,
              audit->total_duplicates, plural(audit->total_duplicates));
    if (audit->has_labels)
        page_tile(out, "Conflicts", "%n\ngroups whose labels differ", audit->total_conflicting);
    page_tiles_end(out);

    if (audit->has_labels)
        write_labels(&view);
    if (audit->n_outliers > 0)
        write_outliers(&view);
    write_duplicates(&view);
}

exit_code report_audit(const session *work, const kith_audit *audit)
{
    static const report_kind kind = {"audit", "Which rows look wrong?", write_body};
    return report_write(&kind, work, audit);
}
