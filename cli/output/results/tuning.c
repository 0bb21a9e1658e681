#include "output/results/results.h"

enum { SCORE_WIDTH = 9 };

static void write_heading(const kith_tuning *tuning, output *out)
{
    kith_numeral n_rows = kith_with_commas(tuning->n_rows);
    if (!kith_is_split(&tuning->split))
        output_format(out, "Rows      %s, by leave-one-out\n", n_rows.text);
    else if (tuning->split.n_folds)
        output_format(out, "Rows      %s, in %zu folds\n", n_rows.text, tuning->split.n_folds);
    else
        output_format(out, "Rows      %s, with %s held out\n", n_rows.text,
                      kith_with_commas(tuning->n_scored).text);
    if (tuning->n_duplicates > 0)
        output_format(out, "Duplicate %s of them\n", kith_with_commas(tuning->n_duplicates).text);
    output_string(out, "\nmetric     scale      weights       k");
    for (const kith_score_kind *kind = kith_score_kinds; kind->key; kind++)
        if (kind->task == tuning->task) {
            output_spaces(out, 1 + SCORE_WIDTH - text_width(kind->heading));
            output_string(out, kind->heading);
        }
    output_string(out, "\n");
}

void tuning_write_text(const kith_tuning *tuning, output *out)
{
    write_heading(tuning, out);
    for (size_t i = 0; i < tuning->n_candidates; i++) {
        const kith_candidate *candidate = &tuning->candidates[i];
        output_format(out, "%-10s %-10s %-8s %6zu", kith_metric_name(candidate->parameters.metric),
                      kith_scale_name(candidate->parameters.scale),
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
    json_text(&json, "score", kith_criterion_name(tuning->criterion));
    write_candidate(&json, "best", &tuning->candidates[tuning->best], tuning->task);
    json_open(&json, "candidates", '[');
    for (size_t i = 0; i < tuning->n_candidates; i++)
        write_candidate(&json, NULL, &tuning->candidates[i], tuning->task);
    json_close(&json, ']');
    json_end(&json);
}
