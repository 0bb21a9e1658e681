#include "command.h"
#include "model_file.h"
#include "shrink/shrinkage.h"

/* Pruned rows cannot judge each other: edited ones are too easy, condensed ones too hard, and
 * centres are not real. So what was chosen while all rows were at hand stays. */
static void keep_choices(const kith_model_options *applied, kith_model_options *wanted)
{
    if (wanted->choose & KITH_CHOOSE_K)
        wanted->k = applied->k;
    if (wanted->choose & KITH_CHOOSE_METRIC)
        wanted->metric = applied->metric;
    if (wanted->choose & KITH_CHOOSE_SCALE)
        wanted->scale = applied->scale;
    if (wanted->choose & KITH_CHOOSE_WEIGHTING)
        wanted->weighting = applied->weighting;
    wanted->choose = 0;
}

static void allow_for_shrinking(session *work)
{
    kith_shrinkage shrinkage = shrinkage_of(work->saved);
    if (shrinkage.is_shrunken)
        tell_choice("%s was shrunk %s: it is fitted from what is left", work->asked->source,
                    shrinkage_in_words(shrinkage).text);
    if (!shrinkage.pruning || !work->model_options.choose)
        return;
    kith_model_options applied = kith_snapshot_describe(work->saved).applied;
    keep_choices(&applied, &work->model_options);
    tell_choice("its settings stay, as pruned rows are no fair sample to choose them on (-k)");
}

static exit_code fit(session *work, const char *name, kith_snapshot **made)
{
    exit_code code = session_load(work, TO_LEARN);
    if (code)
        return code;
    allow_for_shrinking(work);
    code = session_fit(work);
    kith_error error;
    return code ? code : tell_status(kith_snapshot_create(work->model, name, made, &error), &error);
}

static exit_code run_fit(session *work, output *out)
{
    return model_file_create(work, fit, out);
}

const command_spec fit_command = {
    .name = "fit",
    .bit = FOR_FIT,
    .operands = "TRAIN -o MODEL",
    .min_files = 1,
    .max_files = 1,
    .writes_model = true,
    .summary = "save a model, which then serves as SOURCE",
    .description = "Learns from TRAIN and saves the settings, the scaling and the rows in one "
                   "file. Without -k or --radius, Kith chooses the settings. If TRAIN is a model, "
                   "it is fitted afresh from its rows. With --label none, the model is for search.",
    .examples = "  kith fit passengers.csv --label Survived -o survival.kith\n"
                "  kith predict survival.kith new.csv\n"
                "  kith fit survival.kith -o refitted.kith\n",
    .run = run_fit,
};
