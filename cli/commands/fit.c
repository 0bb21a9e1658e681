#include "command.h"
#include "model_file.h"
#include "model_options.h"
#include "shrink/shrinkage.h"

static exit_code allow_for_shrinking(session *work)
{
    kith_shrinkage shrinkage = shrinkage_of(work->saved);
    if (shrinkage.is_shrunken)
        tell_choice("%s was shrunk %s: it is fitted from what is left", work->asked->source,
                    shrinkage_in_words(shrinkage).text);
    if (!shrinkage.pruning)
        return SUCCESS;
    /* Edited rows are too easy, condensed ones too hard, and centres are not real. */
    tell_choice("pruned rows are no fair sample, so the settings and the scaling stay unless flags "
                "change them");
    return model_options_settle(work, TO_PREDICT);
}

static exit_code fit(session *work, const char *name, kith_snapshot **made)
{
    exit_code code = session_load(work, TO_LEARN);
    if (!code)
        code = allow_for_shrinking(work);
    if (!code)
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
