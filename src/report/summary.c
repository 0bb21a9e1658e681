#include "report/summary.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

kith_numeral kith_numeral_of_double(double value)
{
    kith_numeral number;
    number.length = kith_number_shortest(value, number.text);
    return number;
}

kith_numeral kith_numeral_of_count(uint64_t count)
{
    kith_numeral number;
    number.length = kith_number_integer(count, number.text);
    return number;
}

kith_numeral kith_with_commas(uint64_t count)
{
    kith_numeral digits = kith_numeral_of_count(count), grouped = {0};
    for (size_t i = 0; i < digits.length; i++) {
        if (i > 0 && (digits.length - i) % 3 == 0)
            grouped.text[grouped.length++] = ',';
        grouped.text[grouped.length++] = digits.text[i];
    }
    return grouped;
}

kith_numeral kith_rounded(double value)
{
    kith_numeral number;
    bool is_long = fabs(value) >= 1000 && fabs(value) < 1e12;
    number.length =
        (size_t)snprintf(number.text, sizeof number.text, is_long ? "%.0f" : "%.4g", value);
    return number;
}

kith_phrase kith_percent(double share)
{
    if (share > 0 && share < 0.0051)
        return (kith_phrase){"<1%"};
    if (share > 0.9949 && share < 1 - 1e-9)
        return (kith_phrase){">99%"};
    return kith_phrase_of("%.0f%%", 100 * share);
}

kith_phrase kith_file_size(size_t n_bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB"};
    double size = (double)n_bytes;
    size_t unit = 0;
    for (; size >= 999.5 && unit + 1 < sizeof units / sizeof *units; unit++)
        size /= 1000;
    return kith_phrase_of("%.*f %s", unit > 0 && size < 99.95, size, units[unit]);
}

kith_phrase kith_vote_in_words(const kith_parameters *parameters)
{
    kith_phrase words =
        parameters->k
            ? kith_phrase_of("k = %zu", parameters->k)
            : kith_phrase_of("radius = %s", kith_numeral_of_double(parameters->radius).text);
    kith_phrase_append(&words, ", %s", kith_metric_name(parameters->metric));
    if (parameters->metric == KITH_MINKOWSKI)
        kith_phrase_append(&words, " (p = %s)", kith_numeral_of_double(parameters->p).text);
    kith_phrase_append(&words, ", %s weights, scale %s", kith_weighting_name(parameters->weighting),
                       kith_scale_name(parameters->scale));
    return words;
}

kith_phrase kith_decision_in_words(const kith_parameters *parameters)
{
    kith_phrase words = kith_phrase_of("%s", parameters->balanced ? ", balanced" : "");
    if (parameters->threshold > 0)
        kith_phrase_append(&words, ", threshold %g", parameters->threshold);
    if (parameters->reject > 0)
        kith_phrase_append(&words, ", reject %g", parameters->reject);
    return words;
}

kith_phrase kith_parameters_in_words(const kith_parameters *parameters)
{
    return kith_phrase_of("%s%s", kith_vote_in_words(parameters).text,
                          kith_decision_in_words(parameters).text);
}

kith_phrase kith_exceptions_in_words(const kith_explanation *why, const kith_parameters *applied)
{
    kith_phrase words = {""};
    if (applied->k && why->n_voters > applied->k)
        kith_phrase_append(
            &words,
            "k is %zu, but the farthest of these rows are equally far, so they share "
            "the places that are left. ",
            applied->k);
    if (why->is_rejected)
        kith_phrase_append(
            &words,
            "The query is farther from its neighbours than %g%% of the training rows "
            "are, so there is no prediction. ",
            100 * applied->reject);
    if (why->is_overruled)
        kith_phrase_append(&words, "The class with most votes is not the prediction, because %s. ",
                           applied->threshold > 0 ? "the threshold decides on the positive class"
                           : applied->balanced
                               ? "balancing favours the rarer classes"
                               : "the vote is close and the other class is commoner");
    if (*words.text)
        words.text[strlen(words.text) - 1] = '\0';
    return words;
}

kith_phrase kith_signed(double value)
{
    if (value == 0)
        return (kith_phrase){"0"};
    return fabs(value) >= 100 && fabs(value) < 1e12 ? kith_phrase_of("%+.0f", value)
                                                    : kith_phrase_of("%+.3g", value);
}

kith_phrase kith_contribution_in_words(const kith_explanation *why, double amount)
{
    const bool is_in_points = !isnan(why->probability);
    const double largest = fmax(fabs(why->contributions[0].amount), fabs(why->other_contribution));
    if (!is_in_points && !(largest >= 1e-4 && largest < 1e12))
        return kith_signed(amount);
    const int n_decimals = is_in_points ? 1 : (int)fmax(0, 2 - floor(log10(largest)));
    const double shown = is_in_points ? 100 * amount : amount;
    return fabs(shown) <= 0.5 * pow(10, -n_decimals) ? kith_phrase_of("%.*f", n_decimals, 0.0)
                                                     : kith_phrase_of("%+.*f", n_decimals, shown);
}

double kith_other_contributions(const kith_explanation *why, size_t n_shown)
{
    double sum = why->other_contribution;
    for (size_t i = n_shown; i < why->n_contributions; i++)
        sum += why->contributions[i].amount;
    return sum;
}

bool kith_has_own_probabilities(const kith_explanation *why)
{
    for (size_t i = 0; !why->is_rejected && i < why->n_votes; i++)
        if (fabs(why->votes[i].probability - why->votes[i].share) > 1e-9)
            return true;
    return false;
}

const char *kith_probabilities_in_words(const kith_parameters *applied)
{
    return applied->scale == KITH_SCALE_LEARNED
               ? "The probability is the vote, corrected for how often such a vote was right on "
                 "the training rows."
               : "The probability is the vote, moved a little toward each class's share of the "
                 "training rows, since a few neighbours are never proof.";
}

double kith_curve_height(const kith_effect *point)
{
    return isnan(point->effect) ? point->place : point->effect;
}

kith_phrase kith_shrinkage_in_words(const kith_shrinkage *shrinkage)
{
    static const char *const rows_left[KITH_N_PRUNINGS] = {
        [KITH_PRUNE_NONE] = "",
        [KITH_PRUNE_CENTRES] = "made-up centres",
        [KITH_PRUNE_EDIT] = "the rows that their neighbours agreed with",
        [KITH_PRUNE_CONDENSE] = "the rows that were needed to classify the others"};
    size_t n_rows = shrinkage->n_rows_before, n_features = shrinkage->n_features_before;
    kith_phrase words = kith_phrase_of("from %s row%s and %s feature%s to ",
                                       kith_with_commas(n_rows).text, kith_plural(n_rows),
                                       kith_with_commas(n_features).text, kith_plural(n_features));
    if (shrinkage->is_projected && shrinkage->projection == KITH_PROJECT_RANDOM)
        kith_phrase_append(&words, "random projections");
    else if (shrinkage->is_projected)
        kith_phrase_append(&words, "principal components (%s of the variance)",
                           kith_percent(shrinkage->variance).text);
    kith_phrase_append(&words, "%s%s%s",
                       shrinkage->is_projected && shrinkage->pruning ? " and " : "",
                       rows_left[shrinkage->pruning],
                       shrinkage->holds_points ? ", so it holds no original values" : "");
    return words;
}

size_t kith_column_of_role(const kith_table *table, const kith_role *roles, kith_role role)
{
    for (size_t column = 0; column < kith_table_describe(table)->n_columns; column++)
        if (roles[column] == role)
            return column;
    return KITH_NO_COLUMN;
}

const char *kith_column_heading(const kith_table *table, size_t column, const char *otherwise)
{
    const char *name =
        column == KITH_NO_COLUMN ? NULL : kith_table_describe(table)->columns[column].name;
    return name && *name ? name : otherwise;
}

const char *kith_role_heading(const kith_model_info *model, kith_role role, const char *otherwise)
{
    return kith_column_heading(model->like, kith_column_of_role(model->like, model->roles, role),
                               otherwise);
}

const char *kith_reach_in_words(size_t k, bool is_filtered)
{
    return k             ? "that passes the filter"
           : is_filtered ? "inside the radius that passes the filter"
                         : "inside the radius";
}
