/* The page of an audit: suspect labels, outliers and duplicates. */
#include "base/matrix.h"
#include "model/model.h"
#include "report/html/pages.h"
#include "report/ranking.h"

enum { MAX_LISTED = 100, MAX_PICTURED = 40, MAX_COLUMNS = 10, MAX_DUPLICATES_SHOWN = 6 };

static bool has_classes(const kith_page *page)
{
    return page->about.task == KITH_CLASSIFY;
}

/* The first features are shown, so that a person can tell the rows of a table apart. */
static size_t count_shown_features(const kith_page *page)
{
    bool is_sparse = kith_matrix_is_sparse(&page->model->rows.matrix);
    return is_sparse ? 0 : kith_min(page->about.n_features, MAX_COLUMNS);
}

static void write_features(kith_page *page, size_t row)
{
    const kith_model *model = page->model;
    size_t table_row = kith_rows_table_row(&model->rows, row);
    for (size_t i = 0; i < count_shown_features(page); i++) {
        char name[KITH_NAME_BYTES], cell[KITH_CELL_BYTES];
        kith_column_info held = kith_model_column(model, kith_model_feature_column(model, i), name);
        kith_page_write(page, "<td class=\"same\">%b</td>",
                        kith_table_text(held.table, table_row, held.column, cell));
    }
}

/* Follows the heading's text. */
static void end_case(kith_page *page, const kith_named_row *subject, const kith_named_row *others,
                     size_t n_others)
{
    kith_page_markup(page, "</h3><div class=\"strip\">\n");
    kith_figure_write(page, subject, "", true, "");
    for (size_t i = 0; i < n_others; i++) {
        bool differs = has_classes(page) && strcmp(others[i].label, subject->label) != 0;
        kith_figure_write(page, &others[i], differs ? "bad" : "", false, "");
    }
    kith_page_markup(page, "</div></div>\n");
}

/* Returns how many of the items to show. */
static size_t begin_list(kith_page *page, size_t n_items, const char *headings)
{
    if (page->images.width) {
        kith_page_markup(page, "<div class=\"panels cases\">\n");
        return kith_min(n_items, MAX_PICTURED);
    }
    kith_page_table_begin(page, headings);
    for (size_t i = 0; i < count_shown_features(page); i++) {
        char buffer[KITH_NAME_BYTES];
        size_t column = kith_model_feature_column(page->model, i);
        const char *name = kith_model_column(page->model, column, buffer).name;
        if (name && *name)
            kith_page_cells(page, "%b", name);
        else
            kith_page_cells(page, "column %n", column + 1);
    }
    return kith_min(n_items, MAX_LISTED);
}

static void end_list(kith_page *page)
{
    if (page->images.width)
        kith_page_markup(page, "</div>\n");
    else
        kith_page_table_end(page);
}

static void write_suggestion(kith_page *page, const kith_finding *finding)
{
    if (finding->suggested_name)
        kith_page_write(page, "<b class=\"bad\">%b</b>", finding->suggested_name);
    else
        kith_page_write(page, "<b class=\"bad\">%g</b>", finding->suggested_value);
}

static void write_label(kith_page *page, const kith_finding *finding)
{
    if (page->images.width) {
        kith_page_write(page, "<div class=\"case\"><h3>Labelled <b>%b</b>, but looks like ",
                        finding->name.label);
        write_suggestion(page, finding);
        if (has_classes(page))
            kith_page_write(page, " (%p)", finding->suggested_share);
        end_case(page, &finding->name, finding->nearest, finding->n_nearest);
        return;
    }
    kith_page_row(page, NULL);
    kith_page_write(page, "<td>%b</td><td>%b</td><td>", finding->name.id, finding->name.label);
    write_suggestion(page, finding);
    kith_page_markup(page, "</td>");
    if (has_classes(page))
        kith_page_bar_cell(page, "%p", finding->suggested_share, 1);
    write_features(page, finding->name.row);
}

static void write_labels(kith_page *page, const kith_audit *audit)
{
    kith_page_section(page, "Labels that may be wrong");
    if (audit->n_labels == 0) {
        kith_page_markup(page, "<p>No label is at odds with its neighbours.</p>\n");
        return;
    }
    kith_page_write(page,
                    "<p>The %n nearest rows disagree with these labels, most of all with the "
                    "first.</p>\n",
                    audit->n_neighbours);
    size_t n_shown =
        begin_list(page, audit->n_labels,
                   has_classes(page) ? "row|label|suggested|#its vote" : "row|label|suggested");
    for (size_t i = 0; i < n_shown; i++)
        write_label(page, &audit->labels[i]);
    end_list(page);
    kith_page_note_cut(page, n_shown, audit->total_labels, "suspect labels");
}

static void write_outliers(kith_page *page, const kith_audit *audit)
{
    kith_page_section(page, "Outliers");
    kith_page_write(page,
                    "<p>By the local outlier factor: how many times sparser the rows are here than "
                    "around the %n nearest. A typical row's mean distance to those is "
                    "<b>%g</b>.</p>\n",
                    audit->n_neighbours, audit->median_distance);
    size_t n_shown = begin_list(page, audit->n_outliers,
                                audit->has_labels ? "row|label|#factor|#mean distance"
                                                  : "row|#factor|#mean distance");
    for (size_t i = 0; i < n_shown; i++) {
        const kith_finding *finding = &audit->outliers[i];
        if (page->images.width) {
            kith_page_write(page, "<div class=\"case\"><h3>An outlier factor of <b>%g</b>",
                            finding->score);
            end_case(page, &finding->name, finding->nearest, finding->n_nearest);
            continue;
        }
        kith_page_row(page, NULL);
        kith_page_cells(page, audit->has_labels ? "%b|%b" : "%b", finding->name.id,
                        finding->name.label);
        kith_page_bar_cell(page, "%g", finding->score, audit->outliers[0].score);
        kith_page_write(page, "<td>%g</td>", finding->mean_distance);
        write_features(page, finding->name.row);
    }
    end_list(page);
    kith_page_note_cut(page, n_shown, audit->n_outliers, "listed rows");
}

static void write_group(kith_page *page, const kith_duplicate_group *group)
{
    kith_named_row shown[MAX_DUPLICATES_SHOWN];
    size_t n_shown = kith_pick_duplicates(group, MAX_DUPLICATES_SHOWN, shown);
    const char *conflict = "<b class=\"bad\">labels differ</b>";
    if (page->images.width) {
        kith_page_write(page, "<div class=\"case\"><h3>%n equal rows%S%S", group->n_rows,
                        group->is_conflicting ? ", whose " : "",
                        group->is_conflicting ? conflict : "");
        end_case(page, shown, shown + 1, n_shown - 1);
        return;
    }
    kith_page_row(page, NULL);
    kith_page_write(page, "<td>%n%S%S</td><td class=\"list\">", group->n_rows,
                    group->is_conflicting ? ", " : "", group->is_conflicting ? conflict : "");
    for (size_t i = 0; i < n_shown; i++) {
        kith_page_write(page, "%S%b", i ? ", " : "", shown[i].id);
        if (group->is_conflicting)
            kith_page_write(page, "&nbsp;<b>(%b)</b>", shown[i].label);
    }
    kith_page_write(page, "%S</td>", n_shown < group->n_rows ? ", …" : "");
    write_features(page, group->rows[0].row);
}

static void write_duplicates(kith_page *page, const kith_audit *audit)
{
    kith_page_section(page, "Duplicates");
    if (audit->n_groups == 0) {
        kith_page_markup(page, "<p>No two rows are equal in all features.</p>\n");
        return;
    }
    kith_page_write(page, "<p>Rows that are equal in all features.%S</p>\n",
                    audit->total_conflicting ? " Those whose labels differ come first." : "");
    size_t n_shown = begin_list(page, audit->n_groups, "copies|rows");
    for (size_t i = 0; i < n_shown; i++)
        write_group(page, &audit->groups[i]);
    end_list(page);
    kith_page_note_cut(page, n_shown, audit->total_groups, "groups");
}

void kith_write_audit_page(kith_page *page, const kith_audit *audit)
{
    kith_parameters model = page->about.applied;
    kith_page_write(
        page,
        "<p>Each of %n rows was compared with its %n nearest (%S, scale %S). What follows "
        "is worth a look, but no proof of a fault.</p>\n",
        audit->n_rows, audit->n_neighbours, kith_metric_name(model.metric),
        kith_scale_name(model.scale));
    kith_page_markup(page, "<dl class=\"tiles\">\n");
    if (audit->has_labels)
        kith_page_tile(page, "Suspect labels", "%n\n%p of the rows", audit->total_labels,
                       (double)audit->total_labels / (double)audit->n_rows);
    if (audit->n_outliers > 0)
        kith_page_tile(page, "Highest outlier factor", "%g\na typical row has 1",
                       audit->outliers[0].score);
    kith_page_tile(page, "Repeated rows", "%n\nin %n group%S", audit->total_duplicates,
                   audit->total_groups, kith_plural(audit->total_groups));
    if (audit->has_labels)
        kith_page_tile(page, "Conflicts", "%n\ngroups whose labels differ",
                       audit->total_conflicting);
    kith_page_markup(page, "</dl>\n");

    if (audit->has_labels)
        write_labels(page, audit);
    if (audit->n_outliers > 0)
        write_outliers(page, audit);
    write_duplicates(page, audit);
}
