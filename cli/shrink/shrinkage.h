/* How the commands say that a saved model was shrunk. */
#ifndef KITH_CLI_SHRINKAGE_H
#define KITH_CLI_SHRINKAGE_H

#include "json.h"
#include "layout.h"
#include "tell.h"

/* Zeroed if `model` is NULL. */
kith_shrinkage shrinkage_of(const kith_snapshot *model);

/* What follows "was shrunk": "from 600 rows and 64 features to made-up centres, so it holds no
 * original values". */
phrase shrinkage_in_words(kith_shrinkage shrinkage);

/* For scores that come from splitting a model's own rows, which may be NULL. */
exit_code shrinkage_check_unpruned(const kith_snapshot *model);

/* null for a model that was not shrunk. */
json_t *shrinkage_json(kith_shrinkage shrinkage);

#endif
