/* The steps that commands share, from files to a model. Each step tells its choices and errors. */
#ifndef KITH_CLI_SESSION_H
#define KITH_CLI_SESSION_H

#include "input.h"

/* Owns what the steps have made so far. SOURCE gives either `source` and `from_table`, or `saved`.
 */
typedef struct {
    const settings *asked;
    kith_model_options model_options; /* the flags, over the defaults or a model file's settings */
    bool keeps_scaling;               /* of the model file */
    bool streams; /* set it before loading to get only the first part: see stream/queries.h */
    input source, second;
    kith_dataset *from_table;
    kith_snapshot *saved;
    const kith_dataset *training; /* whichever there is */
    kith_dataset *queries;        /* or the test rows; NULL without a second file */
    kith_model *model;
} session;

session session_start(const settings *asked);
void session_free(session *self);

/* TO_LEARN, and TO_EVALUATE without a test file, take only a model file's rows and the settings
 * that it was asked for. The others take it as it is. */
typedef enum { TO_EVALUATE, TO_PREDICT, TO_SEARCH, TO_LEARN } purpose;

/* Reads the files, gives roles to the columns of SOURCE, matches the second file to it, and settles
 * the model's options. */
exit_code session_load(session *self, purpose goal);

/* The first steps of that, for commands that go their own way. */
exit_code session_read_model(session *self);
exit_code session_read_files(session *self, purpose goal);
kith_status session_give_roles(session *self, bool for_search, kith_error *error);

/* Makes the model, and warns of queries far from all its rows. */
exit_code session_fit(session *self);

void session_tell_model(const session *self, const kith_model_info *model);
void session_tell_outside(const session *self, size_t n_outside, size_t n_queries);

/* For scores that come from splitting the training rows. */
exit_code session_tell_duplicates(const session *self, size_t *n_duplicates);

#endif
