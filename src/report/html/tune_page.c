/* The page of a tuning: each space's scores against k, and the best settings. */
#include "report/html/chart.h"
#include "report/html/pages.h"
#include "report/ranking.h"
#include "report/scores.h"

enum {
    N_BEST_LISTED = 12,
    MAX_LINE_POINTS = 100, /* a longer line keeps this many of its start, and as many of the rest */
    MAX_DOTTED_POINTS = 30,
};

/* Candidates that follow each other. */
typedef struct {
    const kith_candidate *first, *end;
} candidate_range;

static bool shares_space(const kith_candidate *a, const kith_candidate *b)
{
    return a->parameters.metric == b->parameters.metric &&
           a->parameters.scale == b->parameters.scale;
}

static bool shares_weighting(const kith_candidate *a, const kith_candidate *b)
{
    return a->parameters.weighting == b->parameters.weighting;
}

/* Takes from the start of `rest` all that are like its first. */
static candidate_range take_alike(candidate_range *rest,
                                  bool (*is_alike)(const kith_candidate *, const kith_candidate *))
{
    candidate_range taken = {rest->first, rest->first};
    while (taken.end < rest->end && is_alike(taken.first, taken.end))
        taken.end++;
    rest->first = taken.end;
    return taken;
}

static candidate_range all_of(const kith_tuning *tuning)
{
    return (candidate_range){tuning->candidates, tuning->candidates + tuning->n_candidates};
}

static void draw_line(const kith_chart *plot, candidate_range line, const kith_score_kind *kind,
                      bool of_training)
{
    kith_xy points[2 * MAX_LINE_POINTS + 1];
    size_t n_all = (size_t)(line.end - line.first), stride = n_all / MAX_LINE_POINTS + 1, n = 0;
    for (size_t i = 0; i < n_all; i++) {
        const kith_candidate *at = &line.first[i];
        if (i < MAX_LINE_POINTS || i % stride == 0 || i == n_all - 1)
            points[n++] = (kith_xy){(double)at->parameters.k,
                                    kith_score_of(of_training ? &at->training : &at->scores, kind)};
    }
    kith_phrase classes = kith_phrase_of(
        "%s%s", kith_chart_colour(line.first->parameters.weighting), of_training ? " dashed" : "");
    kith_chart_line(plot, classes.text, points, n);
    kith_phrase title = kith_phrase_of("k = %%n: %s", kith_score_format(kind));
    for (size_t i = 0; (!of_training || n == 1) && n <= MAX_DOTTED_POINTS && i < n; i++)
        kith_chart_dot(plot, of_training ? "grey" : classes.text, points[i], title.text,
                       line.first[i].parameters.k, points[i].y);
}

static void draw_space(kith_chart plot, candidate_range space, const kith_candidate *best,
                       const kith_score_kind *kind)
{
    kith_page_write(plot.page, "<div><h3>%S, scale %S</h3>",
                    kith_metric_name(space.first->parameters.metric),
                    kith_scale_name(space.first->parameters.scale));
    kith_chart_begin(&plot, "The score against k, for held-out and for training rows");
    for (candidate_range rest = space; rest.first < rest.end;) {
        candidate_range line = take_alike(&rest, shares_weighting);
        draw_line(&plot, line, kind, true);
        draw_line(&plot, line, kind, false);
    }
    if (best >= space.first && best < space.end)
        kith_chart_dot(&plot, "ring",
                       (kith_xy){(double)best->parameters.k, kith_score_of(&best->scores, kind)},
                       "the best: k = %n", best->parameters.k);
    kith_chart_end(&plot);
    kith_page_markup(plot.page, "</div>\n");
}

static void write_legend(kith_page *page, const kith_tuning *tuning)
{
    kith_page_markup(page, "<p class=\"legend\">");
    candidate_range all = all_of(tuning);
    for (candidate_range rest = take_alike(&all, shares_space); rest.first < rest.end;) {
        kith_weighting weighting = take_alike(&rest, shares_weighting).first->parameters.weighting;
        kith_chart_legend_entry(page, kith_chart_colour(weighting),
                                kith_phrase_of("%s weights", kith_weighting_name(weighting)).text);
    }
    kith_chart_legend_entry(page, "solid ink", "held-out rows");
    kith_chart_legend_entry(page, "dashed ink", "training rows");
    kith_chart_legend_entry(page, "ring", "the best");
    kith_page_markup(page, "</p>\n");
}

/* All charts have the same axes, so that the spaces can be compared. */
static void draw_spaces(kith_page *page, const kith_tuning *tuning, const kith_score_kind *kind)
{
    kith_chart plot = {page, .x = {KITH_AXIS("k"), .is_log = true, .is_whole = true},
                       .y = {KITH_AXIS(kind->name), .is_share = kind->is_share}};
    for (size_t i = 0; i < tuning->n_candidates; i++) {
        const kith_candidate *candidate = &tuning->candidates[i];
        kith_axis_include(&plot.x, (double)candidate->parameters.k);
        kith_axis_include(&plot.y, kith_score_of(&candidate->scores, kind));
        kith_axis_include(&plot.y, kith_score_of(&candidate->training, kind));
    }
    write_legend(page, tuning);
    kith_page_markup(page, "<div class=\"panels\">\n");
    for (candidate_range rest = all_of(tuning); rest.first < rest.end;)
        draw_space(plot, take_alike(&rest, shares_space), &tuning->candidates[tuning->best], kind);
    kith_page_markup(page, "</div>\n");
}

static void write_best(kith_page *page, const kith_tuning *tuning)
{
    kith_ranking best = kith_ranking_of_candidates(tuning, &page->memory);
    kith_ranking_keep_top(&best, N_BEST_LISTED);

    kith_page_section(page, "The best settings");
    kith_page_table_begin(page, "#k|metric|scale|weights");
    for (const kith_score_kind *kind = kith_score_kinds; kind->key; kind++)
        if (kind->task == tuning->task)
            kith_page_cells(page, "#%S", kind->heading);
    for (size_t i = 0; i < best.n_items; i++) {
        const kith_candidate *candidate = &tuning->candidates[best.items[i].index];
        kith_page_row(page, best.items[i].index == tuning->best ? "marked" : NULL);
        kith_page_cells(page, "#%n|%S|%S|%S", candidate->parameters.k,
                        kith_metric_name(candidate->parameters.metric),
                        kith_scale_name(candidate->parameters.scale),
                        kith_weighting_name(candidate->parameters.weighting));
        for (const kith_score_kind *kind = kith_score_kinds; kind->key; kind++)
            if (kind->task == tuning->task)
                kith_page_cells(page, kith_phrase_of("#%s", kith_score_format(kind)).text,
                                kith_score_of(&candidate->scores, kind));
    }
    kith_page_table_end(page);
    kith_page_note_cut(page, best.n_items, tuning->n_candidates, "settings");
}

/* Each in an element of its own, so that no line breaks inside one. */
static void write_settings(kith_page *page, const char *lines)
{
    kith_page_markup(page, "<code>");
    for (const char *end; (end = strchr(lines, '\n')); lines = end + 1)
        kith_page_write(page, "<span>%s</span> ",
                        kith_phrase_of("%.*s", (int)(end - lines), lines).text);
    kith_page_write(page, "<span>%s</span></code>", lines);
}

/* What stands between backticks is code. */
static void write_with_code(kith_page *page, const char *text)
{
    for (bool is_code = false; *text; is_code = !is_code) {
        size_t length = strcspn(text, "`");
        kith_page_write(page, is_code ? "<code>%s</code>" : "%s",
                        kith_phrase_of("%.*s", (int)length, text).text);
        text += length + (text[length] == '`');
    }
}

static void write_lead(kith_page *page, const kith_tuning *tuning, const kith_score_kind *by)
{
    const kith_candidate *best = &tuning->candidates[tuning->best];
    kith_parameters model = best->parameters;
    const kith_report_words *words = &page->options->words;
    kith_page_write(page, "<p>%n setting%S, scored ", tuning->n_candidates,
                    kith_plural(tuning->n_candidates));
    if (!kith_is_split(&tuning->split))
        kith_page_write(page, "by leave-one-out on %n rows", tuning->n_scored);
    else if (tuning->split.n_folds)
        kith_page_write(page, "on %n rows in %n folds", tuning->n_scored, tuning->split.n_folds);
    else
        kith_page_write(page, "on %n of %n rows", tuning->n_scored, tuning->n_rows);
    kith_page_write(page, ". The %S %S is that of<br>", by->is_error ? "lowest" : "highest",
                    by->name);
    if (words->best)
        write_settings(page, words->best);
    else
        kith_page_write(page, "<b>%S</b>", kith_parameters_in_words(&model).text);
    kith_page_markup(page, "</p>\n");

    kith_page_markup(page, "<dl class=\"tiles\">\n");
    kith_page_tile(page, "Best k", "%n\n%S, %S weights", best->parameters.k,
                   kith_metric_name(model.metric), kith_weighting_name(model.weighting));
    if (tuning->task == KITH_REGRESS) {
        kith_page_tile(page, "RMSE", "%g\n%g on training rows", best->scores.rmse,
                       best->training.rmse);
        kith_page_tile(page, "MAE", "%g\n%g on training rows", best->scores.mae,
                       best->training.mae);
        kith_page_tile(page, "R²", "%f\n%f on training rows", best->scores.r2, best->training.r2);
    } else {
        const kith_score_kind *accuracy = kith_tuning_score(tuning, KITH_BY_ACCURACY);
        kith_page_tile(page, model.balanced ? "Balanced accuracy" : "Accuracy",
                       "%p\n%p on training rows", kith_score_of(&best->scores, accuracy),
                       kith_score_of(&best->training, accuracy));
        kith_page_tile(page, "Macro F1", "%f\n%f on training rows", best->scores.macro_f1,
                       best->training.macro_f1);
        kith_page_tile(page, "Brier score", "%f\n0 is perfect", best->scores.brier);
    }
    kith_page_markup(page, "</dl>\n");
    kith_page_markup(page, "<p class=\"note\">A winner’s score is optimistic: ");
    write_with_code(page, words->evaluation ? words->evaluation : "evaluating with k left open");
    kith_page_markup(page, " gives an honest one.</p>\n");
    kith_page_caveats(page, &tuning->caveats);
}

void kith_write_tune_page(kith_page *page, const kith_tuning *tuning)
{
    const kith_score_kind *by = kith_tuning_score(tuning, tuning->criterion);
    write_lead(page, tuning, by);

    kith_page_section(page, "Score against k");
    kith_page_write(
        page,
        "<p>%S is better. A training row counts itself among its neighbours, so a wide gap "
        "between a dashed line and its solid one shows <b>overfitting</b>. Where both get "
        "worse, k is too large: that is <b>underfitting</b>.</p>\n",
        by->is_error ? "Lower" : "Higher");
    draw_spaces(page, tuning, by);
    if (by == &kith_score_kinds[KITH_SCORE_BRIER]) {
        kith_page_section(page, "Accuracy against k");
        kith_page_markup(page,
                         "<p>Higher is better. Accuracy is noisier than the Brier score, which "
                         "also counts how sure each vote was.</p>\n");
        draw_spaces(page, tuning, kith_tuning_score(tuning, KITH_BY_ACCURACY));
    }
    write_best(page, tuning);
}
