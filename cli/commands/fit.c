#include "commands/command.h"

static void run_fit(session *work)
{
    if (!work->asked->output)
        usage_error("the model needs a file: give -o MODEL");
    model_file_open(work);
    session_load(work, TO_LEARN);
    kith_model_info model = kith_model_describe(work->model);
    if (model.shrinkage.is_shrunken)
        log_choice("%s was shrunk %s: it is fitted from what is left", work->asked->source,
                   kith_shrinkage_in_words(&model.shrinkage).text);
    if (model.shrinkage.pruning)
        log_choice("pruned rows are no fair sample, so the settings and the scaling stay unless "
                   "flags change them");
    kith_fit_options fitting = fit_options_of(work, model.shrinkage.pruning != KITH_PRUNE_NONE);
    if (model.task == KITH_TASK_AUTO)
        default_search_k(work, &fitting.parameters);
    fit_model(work, fitting);
    save_model(work);
}

const command_spec fit_command = {
    .name = "fit",
    .bit = FOR_FIT,
    .operands = "TRAIN -o MODEL",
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
