/* The page of `kith tune`: each space's scores against k, and the best settings. */
#include "chart.h"
#include "file.h"
#include "summary.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    N_BEST_LISTED = 12,
    MAX_LINE_POINTS = 100, /* a longer line keeps this many of its start, and as many of the rest */
    MAX_DOTTED_POINTS = 30,
};

/* Candidates that follow each other. */
typedef struct {
    const kith_candidate *first, *end;
} stretch;

static bool shares_space(const kith_candidate *a, const kith_candidate *b)
{
    return a->recipe.metric == b->recipe.metric && a->recipe.scale == b->recipe.scale;
}

static bool shares_weighting(const kith_candidate *a, const kith_candidate *b)
{
    return a->weighting == b->weighting;
}

/* Takes from the start of `rest` all that are like its first. */
static stretch take_alike(stretch *rest,
                          bool (*is_alike)(const kith_candidate *, const kith_candidate *))
{
    stretch taken = {rest->first, rest->first};
    while (taken.end < rest->end && is_alike(taken.first, taken.end))
        taken.end++;
    rest->first = taken.end;
    return taken;
}

static stretch all_of(const kith_tuning *tuning)
{
    return (stretch){tuning->candidates, tuning->candidates + tuning->n_candidates};
}

static void write_score(output *out, const kith_scores *all, const score_spec *spec)
{
    page_write(out, spec->is_share ? "%p" : spec->has_unit ? "%g" : "%f", score_of(all, spec));
}

static void draw_line(const chart *plot, stretch line, const score_spec *spec, bool of_training)
{
    point points[2 * MAX_LINE_POINTS + 1];
    size_t n_all = (size_t)(line.end - line.first), stride = n_all / MAX_LINE_POINTS + 1, n = 0;
    for (size_t i = 0; i < n_all; i++) {
        const kith_candidate *at = &line.first[i];
        if (i < MAX_LINE_POINTS || i % stride == 0 || i == n_all - 1)
            points[n++] =
                (point){(double)at->k, score_of(of_training ? &at->training : &at->scores, spec)};
    }
    char classes[32];
    (void)snprintf(classes, sizeof classes, "%s%s", chart_colour(line.first->weighting),
                   of_training ? " dashed" : "");
    chart_line(plot, classes, points, n);
    for (size_t i = 0; (!of_training || n == 1) && n <= MAX_DOTTED_POINTS && i < n; i++) {
        chart_dot_begin(plot, of_training ? "grey" : classes, points[i]);
        page_write(plot->out, "k = %n: ", line.first[i].k);
        write_score(plot->out, of_training ? &line.first[i].training : &line.first[i].scores, spec);
        chart_dot_end(plot);
    }
}

static void draw_space(chart plot, stretch space, const kith_candidate *best,
                       const score_spec *spec)
{
    page_write(plot.out, "<div><h3>%S, scale %S</h3>", kith_metric_name(space.first->recipe.metric),
               kith_scale_name(space.first->recipe.scale));
    chart_begin(&plot, "The score against k, for held-out and for training rows");
    for (stretch rest = space; rest.first < rest.end;) {
        stretch line = take_alike(&rest, shares_weighting);
        draw_line(&plot, line, spec, true);
        draw_line(&plot, line, spec, false);
    }
    if (best >= space.first && best < space.end) {
        chart_dot_begin(&plot, "ring", (point){(double)best->k, score_of(&best->scores, spec)});
        page_write(plot.out, "the best: k = %n", best->k);
        chart_dot_end(&plot);
    }
    chart_end(&plot);
    output_string(plot.out, "</div>\n");
}

static void write_legend(output *out, const kith_tuning *tuning)
{
    output_string(out, "<p class=\"legend\">");
    stretch all = all_of(tuning);
    for (stretch rest = take_alike(&all, shares_space); rest.first < rest.end;) {
        kith_weighting weighting = take_alike(&rest, shares_weighting).first->weighting;
        char name[32];
        (void)snprintf(name, sizeof name, "%s weights", kith_weighting_name(weighting));
        chart_legend_entry(out, chart_colour(weighting), name);
    }
    chart_legend_entry(out, "solid ink", "held-out rows");
    chart_legend_entry(out, "dashed ink", "training rows");
    chart_legend_entry(out, "ring", "the best");
    output_string(out, "</p>\n");
}

/* All charts have the same axes, so that the spaces can be compared. */
static void draw_spaces(output *out, const kith_tuning *tuning, const score_spec *spec)
{
    chart plot = {out, .x = {AXIS("k"), .is_log = true, .is_whole = true},
                  .y = {AXIS(spec->name), .is_share = spec->is_share}};
    for (size_t i = 0; i < tuning->n_candidates; i++) {
        const kith_candidate *candidate = &tuning->candidates[i];
        axis_include(&plot.x, (double)candidate->k);
        axis_include(&plot.y, score_of(&candidate->scores, spec));
        axis_include(&plot.y, score_of(&candidate->training, spec));
    }
    write_legend(out, tuning);
    output_string(out, "<div class=\"panels\">\n");
    for (stretch rest = all_of(tuning); rest.first < rest.end;)
        draw_space(plot, take_alike(&rest, shares_space), &tuning->candidates[tuning->best], spec);
    output_string(out, "</div>\n");
}

static void write_best(output *out, const grid_scores *self, const score_spec *by)
{
    const kith_tuning *tuning = &self->tuning;
    ranking best = {tuning->n_candidates, or_exit(calloc(tuning->n_candidates, sizeof(ranked)))};
    for (size_t i = 0; i < best.n_items; i++) {
        double score = score_of(&tuning->candidates[i].scores, by);
        best.items[i] = (ranked){i, isnan(score) ? -INFINITY : by->is_error ? -score : score};
    }
    ranking_keep_worst(&best, N_BEST_LISTED);

    page_section(out, "The best settings");
    page_table_begin(out, self->dataset.task == KITH_REGRESS
                              ? "#k|metric|scale|weights|#RMSE|#MAE|#R²"
                              : "#k|metric|scale|weights|#Brier|#accuracy|#balanced|#macro F1");
    for (size_t i = 0; i < best.n_items; i++) {
        const kith_candidate *candidate = &tuning->candidates[best.items[i].index];
        page_write(out, "<tr%S><td class=\"n\">%n</td><td>%S</td><td>%S</td><td>%S</td>",
                   best.items[i].index == tuning->best ? " class=\"marked\"" : "", candidate->k,
                   kith_metric_name(candidate->recipe.metric),
                   kith_scale_name(candidate->recipe.scale),
                   kith_weighting_name(candidate->weighting));
        for (const score_spec *spec = score_specs; spec->key; spec++)
            if (spec->task == self->dataset.task) {
                output_string(out, "<td class=\"n\">");
                write_score(out, &candidate->scores, spec);
                output_string(out, "</td>");
            }
        output_string(out, "</tr>\n");
    }
    page_table_end(out);
    page_note_cut(out, best.n_items, tuning->n_candidates, "settings");
    free(best.items);
}

/* Each in an element of its own, so that no line breaks inside one. */
static void write_flags(output *out, const char *flags)
{
    output_string(out, "<code>");
    for (const char *end; (end = strstr(flags, " --")); flags = end + 1)
        output_format(out, "<span>%.*s</span> ", (int)(end - flags), flags);
    output_format(out, "<span>%s</span></code>", flags);
}

static void write_lead(output *out, const grid_scores *self, const score_spec *by)
{
    const kith_candidate *best = &self->tuning.candidates[self->tuning.best];
    kith_model_options model = grid_settings_of(self, best);
    page_write(out, "<p>%n setting%S, scored ", self->tuning.n_candidates,
               plural(self->tuning.n_candidates));
    if (!self->split)
        page_write(out, "by leave-one-out on %n rows", self->dataset.n_rows);
    else if (self->split->n_folds)
        page_write(out, "on %n rows in %n folds", self->dataset.n_rows, self->split->n_folds);
    else
        page_write(out, "on %n of %n rows", self->tuning.n_scored, self->dataset.n_rows);
    page_write(out, ". The %S %S is that of<br>", by->is_error ? "lowest" : "highest", by->name);
    write_flags(out, summary_as_flags(&model).text);
    output_string(out, "</p>\n");

    page_tiles_begin(out);
    page_tile(out, "Best k", "%n\n%S, %S weights", best->k, kith_metric_name(model.metric),
              kith_weighting_name(model.weighting));
    if (self->dataset.task == KITH_REGRESS) {
        page_tile(out, "RMSE", "%g\n%g on training rows", best->scores.rmse, best->training.rmse);
        page_tile(out, "MAE", "%g\n%g on training rows", best->scores.mae, best->training.mae);
        page_tile(out, "R²", "%f\n%f on training rows", best->scores.r2, best->training.r2);
    } else {
        const score_spec *accuracy = grid_score_by(self, KITH_BY_ACCURACY);
        page_tile(out, model.balanced ? "Balanced accuracy" : "Accuracy", "%p\n%p on training rows",
                  score_of(&best->scores, accuracy), score_of(&best->training, accuracy));
        page_tile(out, "Macro F1", "%f\n%f on training rows", best->scores.macro_f1,
                  best->training.macro_f1);
        page_tile(out, "Brier score", "%f\n0 is perfect", best->scores.brier);
    }
    page_tiles_end(out);
    output_string(out, "<p class=\"note\">A winner’s score is optimistic: <code>kith eval</code> "
                       "without <code>-k</code> gives an honest one.</p>\n");
    page_warn_of_duplicates(out, self->n_duplicates);
}

static void write_body(output *out, const session *work, const void *subject)
{
    (void)work;
    const grid_scores *result = subject;
    const score_spec *by = grid_score_by(result, result->criterion);
    write_lead(out, result, by);

    page_section(out, "Score against k");
    page_write(out,
               "<p>%S is better. A training row counts itself among its neighbours, so a wide gap "
               "between a dashed line and its solid one shows <b>overfitting</b>. Where both get "
               "worse, k is too large: that is <b>underfitting</b>.</p>\n",
               by->is_error ? "Lower" : "Higher");
    draw_spaces(out, &result->tuning, by);
    if (by == &score_specs[SCORE_BRIER]) {
        page_section(out, "Accuracy against k");
        output_string(out, "<p>Higher is better. Accuracy is noisier than the Brier score, which "
                           "also counts how sure each vote was.</p>\n");
        draw_spaces(out, &result->tuning, grid_score_by(result, KITH_BY_ACCURACY));
    }
    write_best(out, result, by);
}

exit_code report_tune(const session *work, const grid_scores *result)
{
    static const report_kind kind = {"tune", "Which settings work best?", write_body};
    return report_write(&kind, work, result);
}
