/* Fitting the model, and logging what came of it. */
#ifndef KITH_CLI_COMMANDS_STEPS_FITTING_H
#define KITH_CLI_COMMANDS_STEPS_FITTING_H

#include "commands/steps/session.h"

/* The flags as the library takes them. They are laid over a model file's fit if `keeps_fit`, and
 * otherwise over what it was asked for. */
kith_fit_options fit_options_of(const session *work, bool keeps_fit);

/* As many of k neighbours as there can be. Without queries, a row is not among its own. */
size_t limit_k(const session *work, size_t k);

/* For a model without labels: sets k, unless the flags or a model file do. */
void default_search_k(const session *work, kith_parameters *parameters);

exit_code fit_model(session *work, const kith_fit_options *fitting);

/* Fits a table's model, or a model file's as it stands. */
exit_code fit_to_answer(session *work);

/* For a split, whose models the library fits by itself. */
void log_fit_of_split(const session *work, const kith_evaluation *evaluation);

void log_outside(const kith_parameters *applied, size_t n_outside, size_t n_queries);

/* For scores that come from splitting the training rows. */
void log_duplicates(size_t n_duplicates, size_t n_rows);

#endif
