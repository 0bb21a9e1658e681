/* Numbers, settings and names in words, as the pages and the front ends all show them. */
#ifndef KITH_REPORT_SUMMARY_H
#define KITH_REPORT_SUMMARY_H

#include "base/message.h"
#include "base/number.h"

#include <kith/tasks.h>

/* Returned by value, so that it can be an argument of printf. */
typedef struct {
    char text[KITH_NUMBER_BYTES];
    size_t length;
} kith_numeral;

/* The fewest digits that read back as `value`. */
kith_numeral kith_numeral_of_double(double value);
kith_numeral kith_numeral_of_count(uint64_t count);

/* "60,000" */
kith_numeral kith_with_commas(uint64_t count);

/* Four significant digits, but never fewer than the whole part: 0.1235, 12.35, 123457. */
kith_numeral kith_rounded(double value);

/* A share as a whole percentage, which is 0% or 100% only if the share is. */
kith_phrase kith_percent(double share);

/* "12.7 MB" */
kith_phrase kith_file_size(size_t n_bytes);

/* "k = 5, euclidean, uniform weights, scale standard" */
kith_phrase kith_parameters_in_words(const kith_parameters *parameters);

/* Its two parts: what Kith may choose, and what only a user does, which is "" or starts with ", ".
 */
kith_phrase kith_vote_in_words(const kith_parameters *parameters);
kith_phrase kith_decision_in_words(const kith_parameters *parameters);

/* Sentences on why a prediction is not simply the outcome of a vote of k rows, or else "". They
 * hold no users' text. */
kith_phrase kith_exceptions_in_words(const kith_explanation *why, const kith_parameters *applied);

/* What no row was for a query without neighbours, such as "inside the radius". A k means that no
 * radius applied. */
const char *kith_reach_in_words(size_t k, bool is_filtered);

/* "+1.25", "-0.0312" or "0" */
kith_phrase kith_signed(double value);

/* In points of probability, as "+12.5", or in the target's units with the decimals of the largest.
 */
kith_phrase kith_contribution_in_words(const kith_explanation *why, double amount);

/* That of all columns but the first `n_shown`. */
double kith_other_contributions(const kith_explanation *why, size_t n_shown);

/* Whether the weights are so unequal that the effective number of voters is worth telling. */
static inline bool kith_has_unequal_votes(const kith_explanation *why)
{
    return why->n_effective > 0 && why->n_effective + 0.5 < (double)why->n_voters;
}

/* Whether some class's probability is not its share of the vote. */
bool kith_has_own_probabilities(const kith_explanation *why);

/* A sentence on why that is. */
const char *kith_probabilities_in_words(const kith_parameters *applied);

/* What stands in for a missing number: "average" or "median". */
static inline const char *kith_imputed_in_words(const kith_parameters *applied)
{
    return applied->scale == KITH_SCALE_LEARNED ? "median" : "average";
}

/* What a curve shows of a point: its effect, or its place if it has none. */
double kith_curve_height(const kith_effect *point);

/* What follows "was shrunk": "from 600 rows and 64 features to made-up centres, so it holds no
 * original values". */
kith_phrase kith_shrinkage_in_words(const kith_shrinkage *shrinkage);

/* The first column of a table that has the role, or KITH_NO_COLUMN. */
size_t kith_column_of_role(const kith_table *table, const kith_role *roles, kith_role role);

/* The name of a column, or `otherwise` if there is no such column or it has none. */
const char *kith_column_heading(const kith_table *table, size_t column, const char *otherwise);

/* Likewise for the training table's column with that role. */
const char *kith_role_heading(const kith_model_info *model, kith_role role, const char *otherwise);

#endif
