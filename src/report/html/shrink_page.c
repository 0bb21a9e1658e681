/* The page of a table of sizes: what each smaller model costs. */
#include "report/html/chart.h"
#include "report/html/pages.h"
#include "report/scores.h"

/* The size that was written to a model file, or NULL. */
static const kith_size_cost *saved_size(const kith_page *page)
{
    return page->options->is_saved ? page->options->sizes->picked : NULL;
}

static double times_smaller(const kith_size_table *table, const kith_size_cost *cost)
{
    return (double)table->full.file_bytes / (double)cost->file_bytes;
}

/* 0 for fewer dimensions, 1 for fewer rows, 2 for both. */
static size_t family_of(const kith_size *size)
{
    return !size->pruning ? 0 : kith_size_projects(size) ? 2 : 1;
}

static void draw_size(const kith_chart *plot, const kith_size_table *table, size_t index)
{
    const kith_size_cost *cost = &table->sizes[index];
    kith_xy at = {times_smaller(table, cost), cost->score};
    kith_page_write(plot->page, "<g class=\"%S\">", kith_chart_colour(family_of(&cost->size)));
    kith_chart_dot(plot, cost == saved_size(plot->page) ? "large saved" : "large", at,
                   "%n rows, %n dimensions", cost->n_rows, cost->n_dims);
    kith_chart_label(plot, "inside", at, kith_numeral_of_count(index + 1).text);
    kith_page_markup(plot->page, "</g>");
}

static void draw_sizes(kith_page *page, const kith_size_table *table, const char *score_name)
{
    static const char *const families[] = {"fewer dimensions", "fewer rows", "both"};
    kith_chart plot = {page, .x = {KITH_AXIS("times smaller"), .is_log = true},
                       .y = {KITH_AXIS(score_name), .is_share = table->task == KITH_CLASSIFY}};
    bool occurs[3] = {false};
    kith_axis_include(&plot.x, 1);
    kith_axis_include(&plot.y, table->full.score);
    kith_axis_include(&plot.y, table->full.score - 0.01); /* or a trifle would look like a fall */
    for (size_t i = 0; i < table->n_sizes; i++) {
        kith_axis_include(&plot.x, times_smaller(table, &table->sizes[i]));
        kith_axis_include(&plot.y, table->sizes[i].score);
        occurs[family_of(&table->sizes[i].size)] = true;
    }
    kith_page_section(page, "Score against size");
    kith_page_markup(page, "<p>Up and to the right is better. The numbers are those of the table "
                           "below.</p>\n<p class=\"legend\">");
    kith_chart_legend_entry(page, "dashed ink", "the full model");
    for (size_t i = 0; i < 3; i++)
        if (occurs[i])
            kith_chart_legend_entry(page, kith_chart_colour(i), families[i]);
    if (saved_size(page))
        kith_chart_legend_entry(page, "ring", "saved");
    kith_page_markup(page, "</p>\n<div class=\"tall\">");
    kith_chart_begin(&plot, "The score of each model against its size");
    kith_chart_line(&plot, "ink dashed",
                    (kith_xy[]){{plot.x.low, table->full.score}, {plot.x.high, table->full.score}},
                    2);
    for (size_t i = 0; i < table->n_sizes; i++)
        draw_size(&plot, table, i);
    kith_chart_end(&plot);
    kith_page_markup(page, "</div>\n");
}

static kith_phrase method_of(const kith_size *size)
{
    return kith_phrase_of("%s%s%s",
                          kith_size_projects(size) ? kith_projection_name(size->projection) : "",
                          kith_size_projects(size) && size->pruning ? ", " : "",
                          size->pruning ? kith_pruning_name(size->pruning) : "");
}

static void write_size(kith_page *page, const kith_size_table *table, const kith_size_cost *cost)
{
    bool is_full = cost == &table->full;
    size_t index = is_full ? 0 : (size_t)(cost - table->sizes);
    const char *const *requests = page->options->words.sizes;
    kith_phrase file = kith_file_size(cost->file_bytes);
    kith_page_row(page, cost == saved_size(page) ? "marked" : NULL);
    kith_page_cells(page, is_full ? "full" : "%n", index + 1);
    kith_page_cells(page, table->task == KITH_CLASSIFY ? "#%S|#%p" : "#%S|#%f", file.text,
                    cost->score);
    kith_page_cells(page, is_full || isnan(cost->loss) ? "#" : "#%S",
                    kith_phrase_of("%.2f", cost->loss).text);
    kith_page_cells(page, cost->applied.k ? "#%n|#%n|#%n" : "#%n|#%n|#", cost->n_rows, cost->n_dims,
                    cost->applied.k);
    kith_page_cells(page, table->n_validation > 0 ? "#%S ms" : "#",
                    kith_phrase_of("%.1f", 1000 * cost->predict_seconds).text);
    kith_page_cells(page, "<code>%s</code>",
                    requests && !is_full ? requests[index] : method_of(&cost->size).text);
}

static void write_tiles(kith_page *page, const kith_size_table *table, const char *score_name)
{
    const kith_size_cost *full = &table->full, *shown = saved_size(page) ? saved_size(page) : full;
    bool is_share = table->task == KITH_CLASSIFY;
    kith_page_markup(page, "<dl class=\"tiles\">\n");
    if (saved_size(page)) {
        kith_page_tile(page, "Saved model", "%S\nof %S", kith_file_size(shown->file_bytes).text,
                       kith_file_size(full->file_bytes).text);
        kith_page_tile(page, "Rows", "%n\nof %n", shown->n_rows, full->n_rows);
        kith_page_tile(page, "Dimensions", "%n\nof %n", shown->n_dims, full->n_dims);
    } else {
        kith_page_tile(page, "Full model", "%S\n%n rows in %n dimensions",
                       kith_file_size(full->file_bytes).text, full->n_rows, full->n_dims);
    }
    if (table->n_validation > 0 && saved_size(page))
        kith_page_tile(page, score_name, is_share ? "%p\n%p in full" : "%f\n%f in full",
                       shown->score, full->score);
    else if (table->n_validation > 0)
        kith_page_tile(page, score_name,
                       is_share ? "%p\nof the full model" : "%f\nof the full model", full->score);
    kith_page_markup(page, "</dl>\n");
}

void kith_write_shrink_page(kith_page *page, const kith_size_table *table)
{
    const char *settings = page->options->words.settings;
    kith_phrase score_name = kith_phrase_of("%s", kith_size_score(table)->name);
    score_name.text[0] = (char)(score_name.text[0] & ~('a' - 'A')); /* a capital */
    if (table->n_validation > 0)
        kith_page_write(page,
                        "<p>Each model was scored on %n rows that took no part in making it.</p>\n",
                        table->n_validation);
    else
        kith_page_markup(page,
                         "<p>There were no labelled rows to spare, so nothing was scored.</p>\n");
    write_tiles(page, table, score_name.text);
    if (table->n_validation > 0 && table->n_sizes > 1)
        draw_sizes(page, table, score_name.text);

    kith_page_section(page, "The models");
    kith_page_markup(page, "<p>A loss is in points: hundredths of the score. The time is that of "
                           "predicting all scored rows, and varies between runs.</p>\n");
    kith_page_table_begin(page, "model|#file|#score|#loss|#rows|#dimensions|#k|#time");
    kith_page_cells(page, "%s", settings ? settings : "method");
    write_size(page, table, &table->full);
    for (size_t i = 0; i < table->n_sizes; i++)
        write_size(page, table, &table->sizes[i]);
    kith_page_table_end(page);
    if (table->n_sizes > 1)
        kith_page_markup(page,
                         "<p class=\"note\">Files and rows are estimates of what all the data "
                         "would give.</p>\n");
}
