/* What the commands print: for people, or as JSON. */
#ifndef KITH_CLI_OUTPUT_RESULTS_RESULTS_H
#define KITH_CLI_OUTPUT_RESULTS_RESULTS_H

#include "output/json.h"
#include "output/typeset.h"
#include "report/images.h"
#include "report/scores.h"

void evaluation_write_text(const kith_evaluation *self, output *out);
void evaluation_write_json(const kith_evaluation *evaluation, output *out);

/* The best few candidates, or all in the grid's order. */
void tuning_write_text(const kith_tuning *tuning, bool lists_all, output *out);
void tuning_write_json(const kith_tuning *tuning, output *out);

typedef struct {
    const kith_explanation *why;
    kith_model_info model;
    bool is_of_model_file;
    const kith_table *queries;
    size_t id_column;   /* of those, or KITH_NO_COLUMN */
    bool compares_all;  /* of the listed neighbours with the query, and not just the first few */
    kith_images images; /* with their range */
} explained_query;

void explanation_write_text(const explained_query *self, output *out);
void explanation_write_json(const explained_query *self, output *out);

/* Draws the query beside its nearest `n_neighbours` in characters, from their values. */
void sketch_write(const kith_images *shape, const kith_explanation *why, size_t n_neighbours,
                  output *out);

void audit_write_text(const kith_audit *audit, const kith_model_info *model, output *out);
void audit_write_json(const kith_audit *audit, const kith_model_info *model, bool is_of_model_file,
                      output *out);

/* "--dims 50 --rows 10%" */
kith_phrase size_as_flags(const kith_size *size);

/* `is_ladder` unless one size was asked for. */
void sizes_write_text(const kith_size_table *sizes, bool is_ladder, output *out);
void sizes_write_json(const kith_size_table *sizes, output *out);

const char *format_name(const kith_table_info *table);

/* Describes a model file if `table` is NULL. Otherwise `model` gives the roles of that table's
 * columns, or is NULL if they could not be given any. `learned` may be NULL. */
void description_write_text(const kith_table *table, const kith_model *model,
                            const kith_importances *learned, output *out);
void description_write_json(const kith_table *table, const kith_model *model,
                            const kith_importances *learned, output *out);

/* ---- importances.c: each writes nothing unless there are some ---- */

enum { MAX_CURVES_LISTED = 20 };

void importances_write_text(const kith_importances *importances, output *out);
void json_importances(json_writer *json, const kith_importances *importances);

/* ---- caveats.c ---- */

/* The split goes above the scores, and the rest below them. */
void caveats_write_split(const kith_caveats *caveats, output *out);
void caveats_write_text(const kith_caveats *caveats, output *out);
void json_caveats(json_writer *json, const kith_caveats *caveats, bool is_split);

/* ---- shared.c: the parts that several results have in common ---- */

/* "-k 5 --metric euclidean --scale standard --weights uniform", with `gap` between the flags. */
kith_phrase parameters_as_flags(const kith_parameters *parameters, char gap);

/* What to call the model's rows and their labels at the head of a table. */
const char *id_heading(const kith_model_info *model);
const char *label_heading(const kith_model_info *model);

/* These add members to the object that is open. */
void json_task(json_writer *json, kith_task task);
void json_parameters(json_writer *json, const kith_parameters *parameters, kith_task task);
void json_split(json_writer *json, const kith_split *split);
void json_shrinkage(json_writer *json, const kith_shrinkage *shrinkage);

/* Opens its object. "row" is its place in SOURCE, which in a data file counts the rows left out. */
void json_open_row(json_writer *json, const kith_named_row *name, bool is_of_model_file);

#endif
