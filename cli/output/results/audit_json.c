#include "output/results/results.h"

static void write_finding(json_writer *json, const kith_finding *finding, bool is_of_label,
                          bool is_of_model_file)
{
    json_open_row(json, &finding->name, is_of_model_file);
    json_number(json, "score", finding->score);
    if (!is_of_label)
        json_number(json, "mean_distance", finding->mean_distance);
    json_open(json, "nearest", '[');
    for (size_t i = 0; i < finding->n_nearest; i++) {
        json_open_row(json, &finding->nearest[i], is_of_model_file);
        json_number(json, "distance", finding->distances[i]);
        json_close(json, '}');
    }
    json_close(json, ']');
    if (is_of_label && finding->suggested_name) {
        json_text(json, "suggested", finding->suggested_name);
        json_number(json, "suggested_share", finding->suggested_share);
    } else if (is_of_label) {
        json_number(json, "suggested", finding->suggested_value);
    }
    json_close(json, '}');
}

static void write_findings(json_writer *json, const kith_audit *audit, bool is_of_model_file)
{
    if (audit->has_labels) {
        json_count(json, "n_label_issues", audit->total_labels);
        json_open(json, "label_issues", '[');
        for (size_t i = 0; i < audit->n_labels; i++)
            write_finding(json, &audit->labels[i], true, is_of_model_file);
        json_close(json, ']');
    } else {
        json_literal(json, "n_label_issues", "null");
        json_literal(json, "label_issues", "null");
    }
    json_number(json, "median_distance", audit->median_distance);
    json_open(json, "outliers", '[');
    for (size_t i = 0; i < audit->n_outliers; i++)
        write_finding(json, &audit->outliers[i], false, is_of_model_file);
    json_close(json, ']');
}

static void write_duplicates(json_writer *json, const kith_audit *audit, bool is_of_model_file)
{
    json_count(json, "n_duplicates", audit->total_duplicates);
    json_count(json, "n_duplicate_groups", audit->total_groups);
    json_count(json, "n_conflicting_groups", audit->total_conflicting);
    json_open(json, "duplicates", '[');
    for (size_t i = 0; i < audit->n_groups; i++) {
        const kith_duplicate_group *group = &audit->groups[i];
        json_open(json, NULL, '{');
        json_flag(json, "conflicting", group->is_conflicting);
        json_open(json, "rows", '[');
        for (size_t j = 0; j < group->n_rows; j++) {
            json_open_row(json, &group->rows[j], is_of_model_file);
            json_close(json, '}');
        }
        json_close(json, ']');
        json_close(json, '}');
    }
    json_close(json, ']');
}

void audit_write_json(const kith_audit *audit, const kith_model_info *model, bool is_of_model_file,
                      output *out)
{
    json_writer json = json_begin(out);
    json_task(&json, model->task);
    json_count(&json, "n_rows", audit->n_rows);
    json_count(&json, "k", audit->n_neighbours);
    json_text(&json, "metric", kith_metric_name(model->applied.metric));
    json_text(&json, "scale", kith_scale_name(model->applied.scale));
    write_findings(&json, audit, is_of_model_file);
    write_duplicates(&json, audit, is_of_model_file);
    json_end(&json);
}
