/* The page of `kith shrink`: what each smaller model costs. */
#include "chart.h"
#include "file.h"
#include "shrink/sizes.h"

typedef struct {
    const kith_size_table *table;
    const kith_size_trial *saved;
} sizes;

static double times_smaller(const kith_size_table *table, const kith_size_trial *trial)
{
    return (double)table->full.file_bytes / (double)trial->file_bytes;
}

static bool is_projected(const kith_size *size)
{
    return size->n_dims > 0 || size->variance > 0;
}

/* 0 for fewer dimensions, 1 for fewer rows, 2 for both. */
static size_t family_of(const kith_size *size)
{
    return !size->pruning ? 0 : is_projected(size) ? 2 : 1;
}

static void draw_trial(const chart *plot, const sizes *self, size_t index)
{
    const kith_size_trial *trial = &self->table->trials[index];
    point at = {times_smaller(self->table, trial), trial->score};
    page_write(plot->out, "<g class=\"%S\">", chart_colour(family_of(&trial->size)));
    chart_dot_begin(plot, trial == self->saved ? "large saved" : "large", at);
    page_write(plot->out, "%n rows, %n dimensions", trial->n_rows, trial->n_dims);
    chart_dot_end(plot);
    chart_label(plot, "inside", at, numeral_of_count(index + 1).text);
    output_string(plot->out, "</g>");
}

static void draw_trials(output *out, const sizes *self, const char *score_name, bool is_share)
{
    static const char *const families[] = {"fewer dimensions", "fewer rows", "both"};
    const kith_size_table *table = self->table;
    chart plot = {out, .x = {AXIS("times smaller"), .is_log = true},
                  .y = {AXIS(score_name), .is_share = is_share}};
    bool occurs[3] = {false};
    axis_include(&plot.x, 1);
    axis_include(&plot.y, table->full.score);
    axis_include(&plot.y,
                 table->full.score - 0.01); /* so that a trifle does not look like a fall */
    for (size_t i = 0; i < table->n_trials; i++) {
        axis_include(&plot.x, times_smaller(table, &table->trials[i]));
        axis_include(&plot.y, table->trials[i].score);
        occurs[family_of(&table->trials[i].size)] = true;
    }
    page_section(out, "Score against size");
    output_string(out, "<p>Up and to the right is better. The numbers are those of the table "
                       "below.</p>\n<p class=\"legend\">");
    chart_legend_entry(out, "dashed ink", "the full model");
    for (size_t i = 0; i < 3; i++)
        if (occurs[i])
            chart_legend_entry(out, chart_colour(i), families[i]);
    if (self->saved)
        chart_legend_entry(out, "ring", "saved");
    output_string(out, "</p>\n<div class=\"tall\">");
    chart_begin(&plot, "The score of each model against its size");
    chart_line(&plot, "ink dashed",
               (point[]){{plot.x.low, table->full.score}, {plot.x.high, table->full.score}}, 2);
    for (size_t i = 0; i < table->n_trials; i++)
        draw_trial(&plot, self, i);
    chart_end(&plot);
    output_string(out, "</div>\n");
}

static void write_trial(output *out, const sizes *self, const kith_size_trial *trial, bool is_share)
{
    const kith_size_table *table = self->table;
    bool is_full = trial == &table->full;
    page_write(out, "<tr%S><td>", self->saved && trial == self->saved ? " class=\"marked\"" : "");
    if (is_full)
        output_string(out, "full");
    else
        page_write(out, "%n", (size_t)(trial - table->trials) + 1);
    page_write(out, "</td><td class=\"n\">%S</td><td class=\"n\">",
               file_size(trial->file_bytes).text);
    page_write(out, is_share ? "%p" : "%f", trial->score);
    output_string(out, "</td><td class=\"n\">");
    if (!is_full && !isnan(trial->loss))
        output_format(out, "%.2f", trial->loss);
    page_write(out, "</td><td class=\"n\">%n</td><td class=\"n\">%n</td><td class=\"n\">",
               trial->n_rows, trial->n_dims);
    if (trial->applied.k)
        page_write(out, "%n", trial->applied.k);
    output_string(out, "</td><td class=\"n\">");
    if (table->n_validation > 0)
        output_format(out, "%.1f ms", 1000 * trial->predict_seconds);
    page_write(out, "</td><td><code>%s</code></td></tr>\n", sizes_as_flags(&trial->size).text);
}

static void write_tiles(output *out, const sizes *self, const char *score_name, bool is_share)
{
    const kith_size_trial *full = &self->table->full, *shown = self->saved ? self->saved : full;
    page_tiles_begin(out);
    if (self->saved) {
        page_tile(out, "Saved model", "%S\nof %S", file_size(shown->file_bytes).text,
                  file_size(full->file_bytes).text);
        page_tile(out, "Rows", "%n\nof %n", shown->n_rows, full->n_rows);
        page_tile(out, "Dimensions", "%n\nof %n", shown->n_dims, full->n_dims);
    } else {
        page_tile(out, "Full model", "%S\n%n rows in %n dimensions",
                  file_size(full->file_bytes).text, full->n_rows, full->n_dims);
    }
    if (self->table->n_validation > 0 && self->saved)
        page_tile(out, score_name, is_share ? "%p\n%p in full" : "%f\n%f in full", shown->score,
                  full->score);
    else if (self->table->n_validation > 0)
        page_tile(out, score_name, is_share ? "%p\nof the full model" : "%f\nof the full model",
                  full->score);
    page_tiles_end(out);
}

static void write_body(output *out, const session *work, const void *subject)
{
    const sizes *self = subject;
    const kith_size_table *table = self->table;
    bool is_share = kith_dataset_describe(work->training).task == KITH_CLASSIFY;
    const char *score_name = !is_share                      ? "R²"
                             : table->full.applied.balanced ? "Balanced accuracy"
                                                            : "Accuracy";
    if (table->n_validation > 0)
        page_write(out, "<p>Each model was scored on %n rows that took no part in making it.</p>\n",
                   table->n_validation);
    else
        output_string(out, "<p>There were no labelled rows to spare, so nothing was scored.</p>\n");
    write_tiles(out, self, score_name, is_share);
    if (table->n_validation > 0 && table->n_trials > 1)
        draw_trials(out, self, score_name, is_share);

    page_section(out, "The models");
    output_string(out, "<p>A loss is in points: hundredths of the score. The time is that of "
                       "predicting all scored rows, and varies between runs.</p>\n");
    page_table_begin(out, "model|#file|#score|#loss|#rows|#dimensions|#k|#time|flags");
    write_trial(out, self, &table->full, is_share);
    for (size_t i = 0; i < table->n_trials; i++)
        write_trial(out, self, &table->trials[i], is_share);
    page_table_end(out);
    if (table->n_trials > 1)
        output_string(out, "<p class=\"note\">Files and rows are estimates of what all the data "
                           "would give.</p>\n");
}

exit_code report_shrink(const session *work, const kith_size_table *table,
                        const kith_size_trial *saved)
{
    static const report_kind kind = {"shrink", "What does a smaller model cost?", write_body};
    return report_write(&kind, work, &(sizes){table, saved});
}
