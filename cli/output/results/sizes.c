#include "sizes.h"

#include "summary.h"

#include <math.h>

static phrase amount_as_flag(const char *flag, size_t count, double share)
{
    if (count)
        return phrase_of(" %s %zu", flag, count);
    return share > 0 ? phrase_of(" %s %.10g%%", flag, 100 * share) : (phrase){""};
}

phrase sizes_as_flags(const kith_size *size)
{
    bool keeps_real_rows = size->pruning == KITH_PRUNE_EDIT || size->pruning == KITH_PRUNE_CONDENSE;
    bool is_random = size->n_dims && size->projection == KITH_PROJECT_RANDOM;
    phrase flags =
        phrase_of("%s%s%s%s%s", amount_as_flag("--dims", size->n_dims, size->variance).text,
                  is_random ? " --projection random" : "",
                  amount_as_flag("--rows", size->n_rows, size->row_share).text,
                  keeps_real_rows ? " --method " : "",
                  keeps_real_rows ? kith_pruning_name(size->pruning) : "");
    return phrase_of("%s", flags.text + (*flags.text == ' '));
}

static const char *score_name(const shrink_outcome *outcome, bool as_key)
{
    if (outcome->task == KITH_REGRESS)
        return as_key ? "r2" : "R²";
    if (outcome->table.full.applied.balanced)
        return as_key ? "balanced_accuracy" : "balanced accuracy";
    return "accuracy";
}

phrase file_size(size_t n_bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB"};
    double size = (double)n_bytes;
    size_t unit = 0;
    for (; size >= 999.5 && unit + 1 < sizeof units / sizeof *units; unit++)
        size /= 1000;
    return phrase_of("%.*f %s", unit > 0 && size < 99.95, size, units[unit]);
}

static void add_trial(grid *table, const shrink_outcome *outcome, const kith_size_trial *trial)
{
    bool is_full = trial == &outcome->table.full, is_scored = !isnan(trial->score);
    grid_left(table, trial == outcome->picked ? "*" : "");
    grid_right(table, numeral_with_commas(trial->n_rows).text);
    grid_right(table, numeral_with_commas(trial->n_dims).text);
    grid_right(table, trial->applied.k ? numeral_of_count(trial->applied.k).text : "");
    grid_right(table, file_size(trial->file_bytes).text);
    grid_right(table, is_scored ? phrase_of("%.1f ms", 1000 * trial->predict_seconds).text : "");
    phrase score = outcome->task == KITH_REGRESS ? phrase_of("%.4f", trial->score)
                                                 : phrase_of("%.2f%%", 100 * trial->score);
    grid_right(table, is_scored ? score.text : "");
    grid_right(table, is_scored && !is_full ? phrase_of("%.2f", trial->loss).text : "");
    grid_left(table, is_full ? "(the full model)" : sizes_as_flags(&trial->size).text);
}

void sizes_write_text(const shrink_outcome *outcome, output *out)
{
    const kith_size_table *sizes = &outcome->table;
    bool is_scored = sizes->n_validation > 0;
    if (is_scored)
        layout_paragraph(out, 0,
                         "Each model predicted %s row%s that took no part in making it. The loss "
                         "is in points (hundredths) of %s; a negative one is a gain.",
                         numeral_with_commas(sizes->n_validation).text, plural(sizes->n_validation),
                         score_name(outcome, false));
    else
        layout_paragraph(out, 0, "No labelled rows could be held out, so there are no scores.");

    const char *const heads[] = {"",
                                 "rows",
                                 "dims",
                                 "k",
                                 "file",
                                 is_scored ? "time" : "",
                                 is_scored ? score_name(outcome, false) : "",
                                 is_scored ? "loss" : ""};
    grid table = {.n_columns = sizeof heads / sizeof *heads + 1};
    for (size_t i = 0; i < sizeof heads / sizeof *heads; i++)
        grid_right(&table, heads[i]);
    grid_left(&table, "flags");
    add_trial(&table, outcome, &sizes->full);
    for (size_t i = 0; i < sizes->n_trials; i++)
        add_trial(&table, outcome, &sizes->trials[i]);
    grid_write(&table, out);

    if (outcome->picked)
        output_string(out, "\n* The smallest within --max-loss.\n");
    else if (outcome->is_ladder && sizes->n_trials > 0)
        output_string(out, "\nTo save one, give its flags, or --max-loss, and -o MODEL.\n");
}

static json_t *trial_json(const kith_size_trial *trial, kith_task task)
{
    json_t *object = json_object();
    json_put(object, "flags", json_string(sizes_as_flags(&trial->size).text));
    json_put(object, "n_rows", json_count(trial->n_rows));
    json_put(object, "n_dims", json_count(trial->n_dims));
    json_put(object, "file_bytes", json_count(trial->file_bytes));
    json_put(object, "predict_seconds",
             json_number(isnan(trial->score) ? NAN : trial->predict_seconds));
    json_put(object, "score", json_number(trial->score));
    json_put(object, "loss", json_number(trial->loss));
    summary_put_settings(&trial->applied, task, object);
    return object;
}

void sizes_write_json(const shrink_outcome *outcome, output *out)
{
    const kith_size_table *sizes = &outcome->table;
    json_t *object = json_object(), *trials = json_array();
    for (size_t i = 0; i < sizes->n_trials; i++)
        json_push(trials, trial_json(&sizes->trials[i], outcome->task));
    json_put(object, "task", json_text(outcome->task ? kith_task_name(outcome->task) : NULL));
    json_put(object, "score", json_text(outcome->task ? score_name(outcome, true) : NULL));
    json_put(object, "n_validation", json_count(sizes->n_validation));
    json_put(object, "full", trial_json(&sizes->full, outcome->task));
    json_put(object, "shrunken",
             outcome->made.n_rows ? trial_json(&outcome->made, outcome->task) : json_null());
    json_put(object, "sizes", trials);
    json_write(out, object);
}
