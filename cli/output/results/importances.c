/* What a learned space makes of each column. */
#include <math.h>

#include "base/memory.h"
#include "output/results/results.h"

enum { MAX_LEVELS = 4 };

typedef struct {
    double low, high;
} range;

static range range_of(const kith_column_importance *column)
{
    range all = {NAN, NAN};
    for (size_t i = 0; i < column->n_effects; i++) {
        all.low = fmin(all.low, kith_curve_height(&column->effects[i]));
        all.high = fmax(all.high, kith_curve_height(&column->effects[i]));
    }
    return all;
}

/* A bar for each knot, between the first value and the last. */
static kith_phrase sketch_curve(const kith_column_importance *column, range all)
{
    static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    kith_phrase line = kith_phrase_of("%s ", column->effects[0].text);
    for (size_t i = 0; i < column->n_effects; i++) {
        double share = (kith_curve_height(&column->effects[i]) / 2 - all.low / 2) /
                       (all.high / 2 - all.low / 2);
        kith_phrase_append(&line, "%s", bars[share > 0 ? lround(7 * fmin(share, 1)) : 0]);
    }
    kith_phrase_append(&line, " %s", column->effects[column->n_effects - 1].text);
    return line;
}

/* Of many levels, those at both ends. */
static kith_phrase order_levels(const kith_column_importance *column)
{
    kith_phrase line = {""};
    for (size_t n = column->n_effects, i = n; i-- > 0;) {
        const char *name = column->effects[i].text;
        if (i < MAX_LEVELS / 2 || i + MAX_LEVELS / 2 >= n)
            kith_phrase_append(&line, "%s%s", *name ? name : "(blank)", i ? " < " : "");
        else if (i == MAX_LEVELS / 2)
            kith_phrase_append(&line, "… < ");
    }
    return line;
}

static void add_column(grid *table, const kith_column_importance *column)
{
    const range all = range_of(column);
    kith_phrase effect = {""}, curve = {""};
    if (column->n_effects && !isnan(column->effects->effect))
        effect = kith_phrase_of("%s to %s", kith_signed(all.low).text, kith_signed(all.high).text);
    if (!isnan(all.low))
        curve =
            column->role == KITH_ROLE_CATEGORY ? order_levels(column) : sketch_curve(column, all);
    if (!isnan(column->missing_effect))
        kith_phrase_append(&curve, "%smissing %s", *curve.text ? "; " : "",
                           kith_signed(column->missing_effect).text);
    grid_add(table, column->name, kith_percent(column->importance).text,
             column->class_name ? column->class_name : "", effect.text, curve.text);
}

void importances_write_text(const kith_importances *importances, output *out)
{
    if (!importances || importances->n_columns == 0)
        return;
    const bool has_classes = importances->task == KITH_CLASSIFY;
    output_string(out, "\n");
    output_paragraph(out, 0,
                     "What the model has learned. A column's importance is its share of what makes "
                     "the model expect different answers for two rows. A value's effect is what it "
                     "adds to %s, and the curve shows how that goes with the value.",
                     has_classes ? "the log odds of the class" : "a first estimate of the target");
    const size_t n_listed = kith_min(importances->n_columns, MAX_CURVES_LISTED);
    grid table = {.n_columns = 5, .alignment = "<><<<"};
    grid_add(&table, "column", "importance", has_classes ? "class" : "", "effect", "curve");
    for (size_t i = 0; i < n_listed; i++)
        add_column(&table, &importances->columns[i]);
    grid_write(&table, out);
    const kith_column_importance *first = importances->columns;
    if (first->n_effects && isnan(first->effects->effect))
        output_string(
            out, "  So many classes have no effects: a curve is a number's place in the space.\n");
    if (n_listed < importances->n_columns)
        output_format(out, "  and %s more (--json has them all)\n",
                      kith_with_commas(importances->n_columns - n_listed).text);
}

static void write_json_curve(json_writer *json, const kith_column_importance *column)
{
    json_open(json, "curve", '[');
    for (size_t i = 0; i < column->n_effects; i++) {
        const kith_effect *point = &column->effects[i];
        json_open(json, NULL, '{');
        if (column->is_date || isnan(point->value))
            json_text(json, "value", point->text);
        else
            json_number(json, "value", point->value);
        json_number(json, "place", point->place);
        json_number(json, "effect", point->effect);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void json_importances(json_writer *json, const kith_importances *importances)
{
    if (!importances || importances->n_columns == 0)
        return;
    json_open(json, "importances", '[');
    for (size_t i = 0; i < importances->n_columns; i++) {
        const kith_column_importance *column = &importances->columns[i];
        json_open(json, NULL, '{');
        json_text(json, "name", column->name);
        json_number(json, "importance", column->importance);
        json_text(json, "class", column->class_name);
        write_json_curve(json, column);
        json_number(json, "missing_effect", column->missing_effect);
        json_close(json, '}');
    }
    json_close(json, ']');
}
