/* What the flags mean for the model, over the defaults or over a model file's settings. */
#ifndef KITH_CLI_MODEL_OPTIONS_H
#define KITH_CLI_MODEL_OPTIONS_H

#include "session.h"

/* Sets the session's model_options and keeps_scaling, once its datasets are there. */
exit_code model_options_settle(session *work, purpose goal);

/* Likewise for an audit, which needs a space but no vote, so that nothing is chosen. */
void model_options_settle_audit(session *work);

/* A model file's columns have their roles. Refuses any flag that would change one. */
exit_code model_options_check_roles(const settings *asked, const kith_dataset *stored);

#endif
