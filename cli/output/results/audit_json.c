#include "audit.h"
#include "names.h"

static json_t *finding_json(const kith_finding *finding)
{
    json_t *object = named_row_json(&finding->name), *nearest = json_array();
    for (size_t i = 0; i < finding->n_nearest; i++) {
        json_t *neighbour = named_row_json(&finding->nearest[i]);
        json_put(neighbour, "distance", json_number(finding->distances[i]));
        json_push(nearest, neighbour);
    }
    json_put(object, "score", json_number(finding->score));
    json_put(object, "nearest", nearest);
    return object;
}

static json_t *labels_json(const kith_audit *found)
{
    json_t *labels = json_array();
    for (size_t i = 0; i < found->n_labels; i++) {
        const kith_finding *finding = &found->labels[i];
        json_t *object = finding_json(finding);
        if (finding->suggested_name) {
            json_put(object, "suggested", json_text(finding->suggested_name));
            json_put(object, "suggested_share", json_number(finding->suggested_share));
        } else {
            json_put(object, "suggested", json_number(finding->suggested_value));
        }
        json_push(labels, object);
    }
    return labels;
}

static json_t *duplicates_json(const kith_audit *found)
{
    json_t *groups = json_array();
    for (size_t i = 0; i < found->n_duplicates; i++) {
        const kith_duplicate_group *group = &found->duplicates[i];
        json_t *object = json_object(), *rows = json_array();
        for (size_t j = 0; j < group->n_rows; j++)
            json_push(rows, named_row_json(&group->rows[j]));
        json_put(object, "conflicting", json_boolean(group->is_conflicting));
        json_put(object, "rows", rows);
        json_push(groups, object);
    }
    return groups;
}

void audit_write_json(const audited *self, output *out)
{
    const kith_audit *found = &self->found;
    json_t *object = json_object(), *outliers = json_array();
    for (size_t i = 0; i < found->n_outliers; i++)
        json_push(outliers, finding_json(&found->outliers[i]));
    json_put(object, "task",
             json_text(found->has_labels ? kith_task_name(self->dataset.task) : NULL));
    json_put(object, "n_rows", json_count(found->n_rows));
    json_put(object, "k", json_count(found->n_neighbours));
    json_put(object, "metric", json_string(kith_metric_name(self->model.metric)));
    json_put(object, "scale", json_string(kith_scale_name(self->model.scale)));
    json_put(object, "n_label_issues",
             found->has_labels ? json_count(found->total_labels) : json_null());
    json_put(object, "label_issues", found->has_labels ? labels_json(found) : json_null());
    json_put(object, "median_distance", json_number(found->median_distance));
    json_put(object, "outliers", outliers);
    json_put(object, "n_duplicates", json_count(found->total_copies));
    json_put(object, "n_duplicate_groups", json_count(found->total_duplicates));
    json_put(object, "n_conflicting_groups", json_count(found->total_conflicting));
    json_put(object, "duplicates", duplicates_json(found));
    json_write(out, object);
}
