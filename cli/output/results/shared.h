/* The parts that several results have in common. */
#ifndef KITH_CLI_OUTPUT_RESULTS_SHARED_H
#define KITH_CLI_OUTPUT_RESULTS_SHARED_H

#include "output/json.h"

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

/* Its "row" is its place in SOURCE, which for a data file counts the rows that were left out. */
void json_named_row(json_writer *json, const kith_named_row *name, bool is_of_model_file);

#endif
