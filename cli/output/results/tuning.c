#include "base/memory.h"
#include "output/allocate.h"
#include "output/results/results.h"
#include "report/ranking.h"

enum { SCORE_WIDTH = 9, N_BEST_LISTED = 10 };

typedef struct {
    int metric, weights;
} name_widths;

static name_widths widths_of(const kith_tuning *tuning)
{
    size_t metric = 10, weights = 8;
    for (size_t i = 0; i < tuning->n_candidates; i++) {
        const kith_parameters *parameters = &tuning->candidates[i].parameters;
        metric = kith_max(metric, strlen(kith_metric_name(parameters->metric)));
        weights = kith_max(weights, strlen(kith_weighting_name(parameters->weighting)));
    }
    return (name_widths){(int)metric, (int)weights};
}

static void write_heading(const kith_tuning *tuning, name_widths widths, output *out)
{
    kith_numeral n_rows = kith_with_commas(tuning->n_rows);
    kith_phrase scored = kith_phrase_of("%s", kith_with_commas(tuning->n_scored).text);
    if (tuning->n_scored < tuning->n_rows)
        kith_phrase_append(&scored, " of %s", n_rows.text);
    if (!kith_is_split(&tuning->split))
        output_format(out, "Rows      %s, by leave-one-out\n", scored.text);
    else if (tuning->split.n_folds)
        output_format(out, "Rows      %s, in %zu folds\n", scored.text, tuning->split.n_folds);
    else
        output_format(out, "Rows      %s, with %s held out\n", n_rows.text,
                      kith_with_commas(tuning->n_scored).text);
    caveats_write_split(&tuning->caveats, out);
    caveats_write_text(&tuning->caveats, out);
    output_format(out, "\n%-*s scale      %-*s      k", widths.metric, "metric", widths.weights,
                  "weights");
    for (const kith_score_kind *kind = kith_score_kinds; kind->key; kind++)
        if (kind->task == tuning->task) {
            output_spaces(out, 1 + SCORE_WIDTH - text_width(kind->heading));
            output_string(out, kind->heading);
        }
    output_string(out, "\n");
}

void tuning_write_text(const kith_tuning *tuning, bool lists_all, output *out)
{
    const name_widths widths = widths_of(tuning);
    write_heading(tuning, widths, out);
    const bool is_cut = !lists_all && tuning->n_candidates > N_BEST_LISTED;
    kith_ranking listed = kith_ranking_of_candidates(tuning, &lasting_memory);
    or_exit(listed.items);
    if (is_cut)
        kith_ranking_keep_top(&listed, N_BEST_LISTED);
    for (size_t place = 0; place < listed.n_items; place++) {
        const size_t i = listed.items[place].index;
        const kith_candidate *candidate = &tuning->candidates[i];
        output_format(out, "%-*s %-10s %-*s %6zu", widths.metric,
                      kith_metric_name(candidate->parameters.metric),
                      kith_scale_name(candidate->parameters.scale), widths.weights,
                      kith_weighting_name(candidate->parameters.weighting),
                      candidate->parameters.k);
        for (const kith_score_kind *kind = kith_score_kinds; kind->key; kind++) {
            if (kind->task == tuning->task && kind->is_share)
                output_format(out, " %8.2f%%", 100 * kith_score_of(&candidate->scores, kind));
            else if (kind->task == tuning->task)
                output_format(out, kind->has_unit ? " %9.6g" : " %9.4f",
                              kith_score_of(&candidate->scores, kind));
        }
        output_string(out, i == tuning->best ? "  * best\n" : "\n");
    }
    if (is_cut)
        output_format(out, "These are the best %d of %s (-v lists all).\n", N_BEST_LISTED,
                      kith_with_commas(tuning->n_candidates).text);
    const kith_parameters *best = &tuning->candidates[tuning->best].parameters;
    const kith_score_kind *by = kith_tuning_score(tuning, tuning->criterion);
    output_format(out, "\nBest      %s\n", parameters_as_flags(best, ' ').text);
    output_format(out,
                  "          by the %s %s (--score). A winner's score is optimistic:\n"
                  "          kith eval without -k gives an honest one.\n",
                  by->is_error ? "lowest" : "highest", by->name);
}

static void write_candidate(json_writer *json, const char *key, const kith_candidate *candidate,
                            kith_task task)
{
    json_open(json, key, '{');
    json_parameters(json, &candidate->parameters, task);
    for (const kith_score_kind *kind = kith_score_kinds; kind->key; kind++)
        if (kind->task == task)
            json_number(json, kind->key, kith_score_of(&candidate->scores, kind));
    json_close(json, '}');
}

void tuning_write_json(const kith_tuning *tuning, output *out)
{
    json_writer json = json_begin(out);
    json_task(&json, tuning->task);
    json_count(&json, "n_rows", tuning->n_rows);
    json_count(&json, "n_scored", tuning->n_scored);
    json_count(&json, "n_duplicates", tuning->n_duplicates);
    json_split(&json, &tuning->split);
    json_caveats(&json, &tuning->caveats, true);
    json_text(&json, "score", kith_criterion_name(tuning->criterion));
    write_candidate(&json, "best", &tuning->candidates[tuning->best], tuning->task);
    json_open(&json, "candidates", '[');
    for (size_t i = 0; i < tuning->n_candidates; i++)
        write_candidate(&json, NULL, &tuning->candidates[i], tuning->task);
    json_close(&json, ']');
    json_end(&json);
}
