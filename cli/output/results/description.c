#include "description.h"

#include "input.h"
#include "shrink/shrinkage.h"
#include "summary.h"
#include "text.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_COLUMNS_LISTED = 50, MAX_CLASSES_LISTED = 10, MAX_NAME_WIDTH = 28, EXAMPLE_WIDTH = 20 };

static const double default_recall = 0.95; /* as in kith_model_options */

description description_of_model(const kith_snapshot *model)
{
    const kith_dataset *dataset = kith_snapshot_describe(model).dataset;
    return (description){kith_dataset_describe(dataset).table, dataset, model};
}

typedef struct {
    const kith_column *about;
    const char *holds, *role; /* NULL where a model has no values, or there are no roles */
    double weight;            /* NaN but for a model's features */
} column_facts;

/* The caller frees the result. */
static column_facts *gather_facts(description self)
{
    const kith_table_info *table = kith_table_describe(self.table);
    column_facts *facts = or_exit(calloc(table->n_columns, sizeof *facts));
    kith_role *roles = or_exit(calloc(table->n_columns, sizeof *roles));
    if (self.dataset)
        kith_dataset_roles(self.dataset, roles);
    const double *weight = self.model ? kith_snapshot_describe(self.model).weights : NULL;
    for (size_t c = 0; c < table->n_columns; c++) {
        const kith_column *about = &table->columns[c];
        bool is_feature = roles[c] == KITH_ROLE_NUMBER || roles[c] == KITH_ROLE_CATEGORY;
        const char *holds = about->n_missing == table->n_rows ? "nothing"
                            : about->is_text                  ? "text"
                            : about->date_format              ? "dates"
                                                              : "numbers";
        facts[c] = (column_facts){
            about, self.model && roles[c] == KITH_ROLE_LEFT_OUT ? NULL : holds,
            self.dataset ? kith_role_name(roles[c]) : NULL, weight && is_feature ? *weight++ : NAN};
    }
    free(roles);
    return facts;
}

static void write_range(const kith_table *table, size_t column, bool is_computed, output *out)
{
    size_t lowest = 0, highest = 0;
    double low = INFINITY, high = -INFINITY;
    for (size_t row = 0; row < kith_table_describe(table)->n_rows; row++) {
        double value = kith_table_number(table, row, column);
        lowest = value < low ? row : lowest;
        highest = value > high ? row : highest;
        low = fmin(low, value);
        high = fmax(high, value);
    }
    if (is_computed) {
        output_format(out, "%s to %s", rounded(low).text, rounded(high).text);
        return;
    }
    char buffer[KITH_CELL_BYTES];
    output_text(out, kith_table_text(table, lowest, column, buffer));
    output_string(out, " to ");
    output_text(out, kith_table_text(table, highest, column, buffer));
}

static void write_values(description self, size_t column, const kith_column *about, output *out)
{
    if (about->n_missing == kith_table_describe(self.table)->n_rows)
        return;
    output_spaces(out, 2);
    if (!about->is_text) {
        bool is_computed = shrinkage_of(self.model).holds_points &&
                           column < kith_dataset_describe(self.dataset).n_features;
        write_range(self.table, column, is_computed, out);
        return;
    }
    size_t width = text_width(about->levels[0]);
    output_format(out, "%s, such as ", numeral_with_commas(about->n_levels).text);
    output_column(out, about->levels[0], width < EXAMPLE_WIDTH ? width : EXAMPLE_WIDTH);
}

static void write_columns(description self, const column_facts *facts, output *out)
{
    const kith_table_info *table = kith_table_describe(self.table);
    size_t n_listed = table->n_columns < MAX_COLUMNS_LISTED ? table->n_columns : MAX_COLUMNS_LISTED;
    size_t width = text_width("name");
    for (size_t c = 0; table->has_header && c < n_listed; c++)
        if (text_width(facts[c].about->name) > width)
            width = text_width(facts[c].about->name);
    width = width < MAX_NAME_WIDTH ? width : MAX_NAME_WIDTH;

    output_string(out, "\n #  ");
    output_column(out, "name", width);
    output_format(out, "  role      holds    missing%s  values\n", self.model ? "     weight" : "");
    for (size_t c = 0; c < n_listed; c++) {
        const column_facts *own = &facts[c];
        output_format(out, "%2zu  ", c + 1);
        output_column(out, table->has_header ? own->about->name : "", width);
        output_format(out, "  %-8s", own->role ? own->role : "");
        if (own->holds) {
            output_format(out, "  %-7s %8s", own->holds,
                          numeral_with_commas(own->about->n_missing).text);
            if (isnan(own->weight))
                output_spaces(out, self.model ? 11 : 0);
            else
                output_format(out, " %10.3g", own->weight);
            write_values(self, c, own->about, out);
        }
        output_string(out, "\n");
    }
    if (n_listed < table->n_columns)
        output_format(out, "and %s more (--json has them all)\n",
                      numeral_with_commas(table->n_columns - n_listed).text);
}

static void write_task(kith_dataset_info dataset, output *out)
{
    output_format(out, "Features  %s\n", numeral_with_commas(dataset.n_features).text);
    if (dataset.task == KITH_TASK_AUTO)
        return;
    output_format(out, "Task      %s\n", kith_task_name(dataset.task));
    if (dataset.task != KITH_CLASSIFY)
        return;
    output_format(out, "Classes   %s: ", numeral_with_commas(dataset.n_classes).text);
    for (size_t i = 0; i < dataset.n_classes && i < MAX_CLASSES_LISTED; i++) {
        output_string(out, i > 0 ? ", " : "");
        output_text(out, dataset.class_names[i]);
    }
    output_string(out, dataset.n_classes > MAX_CLASSES_LISTED ? ", ...\n" : "\n");
}

static double recall_asked(const kith_model_options *model)
{
    return model->recall > 0 ? model->recall : default_recall;
}

static void write_shrinkage(kith_shrinkage shrinkage, output *out)
{
    static const char heading[] = "Shrunk    ";
    if (!shrinkage.is_shrunken)
        return;
    output_string(out, heading);
    layout_paragraph(out, sizeof heading - 1, "%s%s", shrinkage_in_words(shrinkage).text,
                     shrinkage.holds_points ? "; other files still come in the original columns"
                                            : "");
}

void description_write_text(description self, output *out)
{
    const kith_table_info *table = kith_table_describe(self.table);
    if (self.model) {
        kith_snapshot_info model = kith_snapshot_describe(self.model);
        output_format(out, "Format    model, version %u\n", model.version);
        output_format(out, "Model     %s%s\n", summary_of_settings(&model.applied).text,
                      model.asked.choose ? " (chosen by Kith)" : "");
        if (model.applied.algorithm == KITH_LSH)
            output_format(out, "Search    by LSH where that is faster, for a recall of %s\n",
                          numeral_of_double(recall_asked(&model.applied)).text);
        write_shrinkage(kith_snapshot_shrinkage(self.model), out);
    } else {
        output_format(out, "Format    %s\n", input_format_name(table->format));
    }
    output_format(out, "Rows      %s\nColumns   %s\n", numeral_with_commas(table->n_rows).text,
                  numeral_with_commas(table->n_columns).text);
    if (self.dataset)
        write_task(kith_dataset_describe(self.dataset), out);
    column_facts *facts = gather_facts(self);
    write_columns(self, facts, out);
    free(facts);
}

static json_t *columns_json(description self)
{
    column_facts *facts = gather_facts(self);
    json_t *columns = json_array();
    for (size_t c = 0; c < kith_table_describe(self.table)->n_columns; c++) {
        const column_facts *own = &facts[c];
        json_t *column = json_object();
        json_put(column, "name", json_text(own->about->name));
        json_put(column, "role", json_text(own->role));
        json_put(column, "holds", json_text(own->holds));
        if (own->holds)
            json_put(column, "n_missing", json_count(own->about->n_missing));
        if (own->holds && own->about->is_text)
            json_put(column, "n_levels", json_count(own->about->n_levels));
        if (!isnan(own->weight))
            json_put(column, "weight", json_number(own->weight));
        json_push(columns, column);
    }
    free(facts);
    return columns;
}

void description_write_json(description self, output *out)
{
    const kith_table_info *table = kith_table_describe(self.table);
    kith_dataset_info dataset = {0};
    if (self.dataset)
        dataset = kith_dataset_describe(self.dataset);
    json_t *object = json_object();
    json_put(object, "format",
             json_string(self.model ? "model" : input_format_name(table->format)));
    json_put(object, "task", json_text(dataset.task ? kith_task_name(dataset.task) : NULL));
    if (self.model) {
        kith_snapshot_info model = kith_snapshot_describe(self.model);
        json_put(object, "version", json_count(model.version));
        summary_put_settings(&model.applied, dataset.task, object);
        json_put(object, "chosen", json_boolean(model.asked.choose));
        json_put(object, "algorithm", json_string(kith_algorithm_name(model.applied.algorithm)));
        if (model.applied.algorithm == KITH_LSH)
            json_put(object, "recall", json_number(recall_asked(&model.applied)));
        json_put(object, "shrunken", shrinkage_json(kith_snapshot_shrinkage(self.model)));
    }
    json_put(object, "n_rows", json_count(table->n_rows));
    json_put(object, "n_columns", json_count(table->n_columns));
    json_put(object, "n_features", self.dataset ? json_count(dataset.n_features) : json_null());
    if (dataset.task == KITH_CLASSIFY) {
        json_t *classes = json_array();
        for (size_t i = 0; i < dataset.n_classes; i++)
            json_push(classes, json_string(dataset.class_names[i]));
        json_put(object, "classes", classes);
    }
    json_put(object, "columns", columns_json(self));
    json_write(out, object);
}
