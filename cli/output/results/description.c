#include "base/memory.h"
#include "output/results/results.h"

#include <math.h>

enum { MAX_COLUMNS_LISTED = 50, MAX_CLASSES_LISTED = 10, MAX_NAME_WIDTH = 28, EXAMPLE_WIDTH = 20 };

const char *format_name(const kith_table_info *table)
{
    static const char *const names[] = {[KITH_FORMAT_DELIMITED] = "delimited text",
                                        [KITH_FORMAT_IDX] = "IDX",
                                        [KITH_FORMAT_NPY] = "NPY",
                                        [KITH_FORMAT_ARFF] = "ARFF",
                                        [KITH_FORMAT_LIBSVM] = "LIBSVM"};
    return table->sheet ? "xlsx" : names[table->format];
}

typedef struct {
    const kith_table *table; /* NULL for a model file */
    const kith_model *model; /* NULL if the columns have no roles */
    kith_model_info about;   /* that model, or zeroed */
    size_t n_rows, n_columns;
} description;

static description describe(const kith_table *table, const kith_model *model)
{
    description self = {.table = table, .model = model};
    if (model)
        self.about = kith_model_describe(model);
    self.n_rows = table ? kith_table_describe(table)->n_rows : self.about.n_rows;
    self.n_columns = table ? kith_table_describe(table)->n_columns : self.about.n_columns;
    return self;
}

static kith_column_info describe_column(const description *self, size_t column,
                                        char buffer[KITH_NAME_BYTES])
{
    if (!self->table)
        return kith_model_column(self->model, column, buffer);
    return (kith_column_info){kith_table_describe(self->table)->columns[column].name,
                              self->model ? self->about.roles[column] : KITH_ROLE_LEFT_OUT, NAN,
                              self->table, column};
}

/* NULL if a model does not keep the column's values. */
static const kith_column *contents_of(const kith_column_info *column)
{
    return column->table ? &kith_table_describe(column->table)->columns[column->column] : NULL;
}

static const char *kind_of(const kith_column *contents)
{
    return contents->is_empty      ? "nothing"
           : contents->is_text     ? "text"
           : contents->date_format ? "dates"
                                   : "numbers";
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
        output_format(out, "%s to %s", kith_rounded(low).text, kith_rounded(high).text);
        return;
    }
    char buffer[KITH_CELL_BYTES];
    output_text(out, kith_table_text(table, lowest, column, buffer));
    output_string(out, " to ");
    output_text(out, kith_table_text(table, highest, column, buffer));
}

static bool has_weights(const description *self)
{
    return !self->table && self->about.applied.scale != KITH_SCALE_LEARNED &&
           self->about.applied.scale != KITH_SCALE_WHITEN;
}

static void write_values(const description *self, const kith_column_info *column, output *out)
{
    const kith_column *contents = contents_of(column);
    output_format(out, "  %-7s %8s", kind_of(contents), kith_with_commas(contents->n_missing).text);
    if (isnan(column->weight))
        output_spaces(out, has_weights(self) ? 11 : 0);
    else
        output_format(out, " %10.3g", column->weight);
    if (contents->is_empty)
        return;
    output_spaces(out, 2);
    if (contents->is_text) {
        output_format(out, "%s, such as ", kith_with_commas(contents->n_levels).text);
        output_column(out, contents->levels[0],
                      kith_min(text_width(contents->levels[0]), EXAMPLE_WIDTH));
    } else {
        bool is_computed = self->about.shrinkage.holds_points && column->role == KITH_ROLE_NUMBER;
        write_range(column->table, column->column, is_computed, out);
    }
}

static void write_columns(const description *self, output *out)
{
    char buffer[KITH_NAME_BYTES];
    size_t n_listed = kith_min(self->n_columns, MAX_COLUMNS_LISTED), width = text_width("name");
    for (size_t c = 0; c < n_listed; c++) {
        const char *name = describe_column(self, c, buffer).name;
        width = kith_min(kith_max(width, name ? text_width(name) : 0), MAX_NAME_WIDTH);
    }

    output_string(out, "\n #  ");
    output_column(out, "name", width);
    output_format(out, "  role      holds    missing%s  values\n",
                  has_weights(self) ? "     weight" : "");
    for (size_t c = 0; c < n_listed; c++) {
        kith_column_info column = describe_column(self, c, buffer);
        output_format(out, "%2zu  ", c + 1);
        output_column(out, column.name ? column.name : "", width);
        output_format(out, "  %-8s", self->model ? kith_role_name(column.role) : "");
        if (column.table)
            write_values(self, &column, out);
        output_string(out, "\n");
    }
    if (n_listed < self->n_columns)
        output_format(out, "and %s more (--json has them all)\n",
                      kith_with_commas(self->n_columns - n_listed).text);
}

static void write_task(const kith_model_info *model, output *out)
{
    output_format(out, "Features  %s\n", kith_with_commas(model->n_features).text);
    if (model->task == KITH_TASK_AUTO)
        return;
    output_format(out, "Task      %s\n", kith_task_name(model->task));
    if (model->task != KITH_CLASSIFY)
        return;
    output_format(out, "Classes   %s: ", kith_with_commas(model->n_classes).text);
    for (size_t i = 0; i < model->n_classes && i < MAX_CLASSES_LISTED; i++) {
        output_string(out, i > 0 ? ", " : "");
        output_text(out, model->class_names[i]);
    }
    output_string(out, model->n_classes > MAX_CLASSES_LISTED ? ", ...\n" : "\n");
}

static double recall_asked(const kith_parameters *parameters)
{
    return parameters->recall > 0 ? parameters->recall : KITH_DEFAULT_RECALL;
}

static void write_model(const kith_model_info *model, output *out)
{
    static const char shrunk[] = "Shrunk    ";
    output_format(out, "Format    model, version %u\n", model->version);
    output_format(out, "Model     %s%s%s\n", kith_vote_in_words(&model->applied).text,
                  model->is_tuned ? " (chosen by Kith)" : "",
                  kith_decision_in_words(&model->applied).text);
    if (kith_algorithm_is_approximate(model->applied.algorithm))
        output_format(out, "Search    by %s where that is faster, for a recall of %s\n",
                      model->applied.algorithm == KITH_LSH ? "LSH" : "IVF",
                      kith_numeral_of_double(recall_asked(&model->applied)).text);
    if (!model->shrinkage.is_shrunken)
        return;
    output_string(out, shrunk);
    output_paragraph(
        out, sizeof shrunk - 1, "%s%s", kith_shrinkage_in_words(&model->shrinkage).text,
        model->shrinkage.holds_points ? "; other files still come in the original columns" : "");
}

void description_write_text(const kith_table *table, const kith_model *model,
                            const kith_importances *learned, output *out)
{
    description self = describe(table, model);
    if (table)
        output_format(out, "Format    %s\n", format_name(kith_table_describe(table)));
    else
        write_model(&self.about, out);
    output_format(out, "Rows      %s\nColumns   %s\n", kith_with_commas(self.n_rows).text,
                  kith_with_commas(self.n_columns).text);
    if (model)
        write_task(&self.about, out);
    write_columns(&self, out);
    importances_write_text(learned, out);
}

static void write_json_column(json_writer *json, const description *self, size_t c)
{
    char buffer[KITH_NAME_BYTES];
    kith_column_info column = describe_column(self, c, buffer);
    const kith_column *contents = contents_of(&column);
    json_open(json, NULL, '{');
    json_text(json, "name", column.name);
    json_text(json, "role", self->model ? kith_role_name(column.role) : NULL);
    json_text(json, "holds", contents ? kind_of(contents) : NULL);
    if (contents)
        json_count(json, "n_missing", contents->n_missing);
    if (contents && contents->is_text)
        json_count(json, "n_levels", contents->n_levels);
    if (!isnan(column.weight))
        json_number(json, "weight", column.weight);
    json_close(json, '}');
}

static void write_json_model(json_writer *json, const kith_model_info *model)
{
    json_count(json, "version", model->version);
    json_parameters(json, &model->applied, model->task);
    json_flag(json, "chosen", model->is_tuned);
    json_text(json, "algorithm", kith_algorithm_name(model->applied.algorithm));
    if (kith_algorithm_is_approximate(model->applied.algorithm))
        json_number(json, "recall", recall_asked(&model->applied));
    json_shrinkage(json, &model->shrinkage);
}

void description_write_json(const kith_table *table, const kith_model *model,
                            const kith_importances *learned, output *out)
{
    description self = describe(table, model);
    json_writer json = json_begin(out);
    json_text(&json, "format", table ? format_name(kith_table_describe(table)) : "model");
    json_task(&json, self.about.task);
    if (!table)
        write_json_model(&json, &self.about);
    json_count(&json, "n_rows", self.n_rows);
    json_count(&json, "n_columns", self.n_columns);
    json_number(&json, "n_features", model ? (double)self.about.n_features : NAN);
    if (self.about.task == KITH_CLASSIFY) {
        json_open(&json, "classes", '[');
        for (size_t i = 0; i < self.about.n_classes; i++)
            json_text(&json, NULL, self.about.class_names[i]);
        json_close(&json, ']');
    }
    json_open(&json, "columns", '[');
    for (size_t c = 0; c < self.n_columns; c++)
        write_json_column(&json, &self, c);
    json_close(&json, ']');
    json_importances(&json, learned);
    json_end(&json);
}
