#include "output/results/results.h"

/* Leaves its object open. */
static void begin_finding(json_writer *json, const kith_finding *finding, bool is_of_model_file)
{
    json_begin_object(json, NULL);
    json_named_row(json, &finding->name, is_of_model_file);
    json_number(json, "score", finding->score);
    json_begin_array(json, "nearest");
    for (size_t i = 0; i < finding->n_nearest; i++) {
        json_begin_object(json, NULL);
        json_named_row(json, &finding->nearest[i], is_of_model_file);
        json_number(json, "distance", finding->distances[i]);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_labels(json_writer *json, const kith_audit *audit, bool is_of_model_file)
{
    if (!audit->has_labels) {
        json_literal(json, "n_label_issues", "null");
        json_literal(json, "label_issues", "null");
        return;
    }
    json_count(json, "n_label_issues", audit->total_labels);
    json_begin_array(json, "label_issues");
    for (size_t i = 0; i < audit->n_labels; i++) {
        const kith_finding *finding = &audit->labels[i];
        begin_finding(json, finding, is_of_model_file);
        if (finding->suggested_name) {
            json_text(json, "suggested", finding->suggested_name);
            json_number(json, "suggested_share", finding->suggested_share);
        } else {
            json_number(json, "suggested", finding->suggested_value);
        }
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_outliers(json_writer *json, const kith_audit *audit, bool is_of_model_file)
{
    json_number(json, "median_distance", audit->median_distance);
    json_begin_array(json, "outliers");
    for (size_t i = 0; i < audit->n_outliers; i++) {
        begin_finding(json, &audit->outliers[i], is_of_model_file);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_duplicates(json_writer *json, const kith_audit *audit, bool is_of_model_file)
{
    json_count(json, "n_duplicates", audit->total_duplicates);
    json_count(json, "n_duplicate_groups", audit->total_groups);
    json_count(json, "n_conflicting_groups", audit->total_conflicting);
    json_begin_array(json, "duplicates");
    for (size_t i = 0; i < audit->n_groups; i++) {
        const kith_duplicate_group *group = &audit->groups[i];
        json_begin_object(json, NULL);
        json_flag(json, "conflicting", group->is_conflicting);
        json_begin_array(json, "rows");
        for (size_t j = 0; j < group->n_rows; j++) {
            json_begin_object(json, NULL);
            json_named_row(json, &group->rows[j], is_of_model_file);
            json_end_object(json);
        }
        json_end_array(json);
        json_end_object(json);
    }
    json_end_array(json);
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
    write_labels(&json, audit, is_of_model_file);
    write_outliers(&json, audit, is_of_model_file);
    write_duplicates(&json, audit, is_of_model_file);
    json_end(&json);
}
