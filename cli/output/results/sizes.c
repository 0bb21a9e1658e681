#include "output/results/results.h"

#include <math.h>

static void append_amount(kith_phrase *flags, const char *flag, size_t count, double share)
{
    if (count)
        kith_phrase_append(flags, " %s %zu", flag, count);
    else if (share > 0)
        kith_phrase_append(flags, " %s %.10g%%", flag, 100 * share);
}

kith_phrase size_as_flags(const kith_size *size)
{
    kith_phrase flags = {""};
    append_amount(&flags, "--dims", size->n_dims, size->variance);
    if (size->n_dims && size->projection == KITH_PROJECT_RANDOM)
        kith_phrase_append(&flags, " --projection random");
    append_amount(&flags, "--rows", size->n_rows, size->row_share);
    if (size->pruning == KITH_PRUNE_EDIT || size->pruning == KITH_PRUNE_CONDENSE)
        kith_phrase_append(&flags, " --method %s", kith_pruning_name(size->pruning));
    return kith_phrase_of("%s", flags.text + (*flags.text == ' '));
}

static void add_cost(grid *table, const kith_size_table *sizes, const kith_size_cost *cost,
                     bool is_ladder)
{
    bool is_full = cost == &sizes->full, is_scored = !isnan(cost->score);
    grid_add(table, is_ladder && cost == sizes->picked ? "*" : "",
             kith_with_commas(cost->n_rows).text, kith_with_commas(cost->n_dims).text,
             cost->applied.k ? kith_numeral_of_count(cost->applied.k).text : "",
             kith_file_size(cost->file_bytes).text,
             is_scored ? kith_phrase_of("%.1f ms", 1000 * cost->predict_seconds).text : "");
    kith_phrase score = sizes->task == KITH_REGRESS ? kith_phrase_of("%.4f", cost->score)
                                                    : kith_phrase_of("%.2f%%", 100 * cost->score);
    grid_add(table, is_scored ? score.text : "",
             is_scored && !is_full ? kith_phrase_of("%.2f", cost->loss).text : "",
             is_full ? "(the full model)" : size_as_flags(&cost->size).text);
}

void sizes_write_text(const kith_size_table *sizes, bool is_ladder, output *out)
{
    bool is_scored = sizes->n_validation > 0;
    if (is_scored)
        output_paragraph(out, 0,
                         "Each model predicted %s row%s that took no part in making it. The loss "
                         "is in points (hundredths) of %s; a negative one is a gain.",
                         kith_with_commas(sizes->n_validation).text,
                         kith_plural(sizes->n_validation), kith_size_score(sizes)->name);
    else
        output_paragraph(out, 0, "No labelled rows could be held out, so there are no scores.");

    grid table = {.n_columns = 9, .alignment = ">>>>>>>><"};
    grid_add(&table, "", "rows", "dims", "k", "file", is_scored ? "time" : "",
             is_scored ? kith_size_score(sizes)->name : "", is_scored ? "loss" : "", "flags");
    add_cost(&table, sizes, &sizes->full, is_ladder);
    for (size_t i = 0; i < sizes->n_sizes; i++)
        add_cost(&table, sizes, &sizes->sizes[i], is_ladder);
    grid_write(&table, out);

    const kith_caveats *caveats = &sizes->caveats;
    if (caveats->split || caveats->n_left_out || caveats->n_warnings)
        output_string(out, "\n");
    caveats_write_split(caveats, out);
    caveats_write_text(caveats, out);
    if (is_ladder && sizes->picked)
        output_string(out, "\n* The smallest within --max-loss.\n");
    else if (is_ladder && sizes->n_sizes > 0)
        output_string(out, "\nTo save one, give its flags, or --max-loss, and -o MODEL.\n");
}

static void write_cost(json_writer *json, const char *key, const kith_size_cost *cost,
                       kith_task task)
{
    json_open(json, key, '{');
    json_text(json, "flags", size_as_flags(&cost->size).text);
    json_count(json, "n_rows", cost->n_rows);
    json_count(json, "n_dims", cost->n_dims);
    json_count(json, "file_bytes", cost->file_bytes);
    json_number(json, "predict_seconds", isnan(cost->score) ? NAN : cost->predict_seconds);
    json_number(json, "score", cost->score);
    json_number(json, "loss", cost->loss);
    json_parameters(json, &cost->applied, task);
    json_close(json, '}');
}

void sizes_write_json(const kith_size_table *sizes, output *out)
{
    json_writer json = json_begin(out);
    json_task(&json, sizes->task);
    json_text(&json, "score", sizes->task ? kith_size_score(sizes)->key : NULL);
    json_count(&json, "n_validation", sizes->n_validation);
    json_caveats(&json, &sizes->caveats, sizes->is_held_out);
    write_cost(&json, "full", &sizes->full, sizes->task);
    if (sizes->picked)
        write_cost(&json, "shrunken", &sizes->made, sizes->task);
    else
        json_literal(&json, "shrunken", "null");
    json_open(&json, "sizes", '[');
    for (size_t i = 0; i < sizes->n_sizes; i++)
        write_cost(&json, NULL, &sizes->sizes[i], sizes->task);
    json_close(&json, ']');
    json_end(&json);
}
