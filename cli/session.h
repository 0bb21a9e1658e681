/* The steps that commands share, from files to a model. Each step tells its choices and errors. */
#ifndef KITH_CLI_SESSION_H
#define KITH_CLI_SESSION_H

#include "input.h"

/* Owns what the steps have made so far. */
typedef struct {
    const settings *asked;
    kith_model_options model_options;
    input source, second;
    kith_dataset *training;
    kith_dataset *queries; /* or the test rows; NULL without a second file */
    kith_model *model;
} session;

session session_start(const settings *asked);
void session_free(session *self);

typedef enum { TO_EVALUATE, TO_PREDICT, TO_SEARCH } purpose;

/* Reads the files, gives roles to the columns of SOURCE, and matches the second file to it. */
exit_code session_load(session *self, purpose goal);

exit_code session_fit(session *self);

void session_tell_model(const session *self, const kith_model_info *model, bool scale_varies);
void session_tell_outside(const session *self, size_t n_outside, size_t n_queries);

#endif
