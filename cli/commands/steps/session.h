/* The steps that commands share, from files to a model. Each step logs its choices and errors. */
#ifndef KITH_CLI_COMMANDS_STEPS_SESSION_H
#define KITH_CLI_COMMANDS_STEPS_SESSION_H

#include "commands/steps/input.h"

#include <string.h>

/* Owns what the steps have made so far. */
typedef struct {
    const settings *asked;
    bool streams;   /* set it before loading to get only the first part of QUERIES: see stream.h */
    bool is_loaded; /* SOURCE is a model file, so `source` is empty */
    input source, second;
    size_t id_column;    /* of the second file, once it is matched; or KITH_NO_COLUMN */
    size_t memory_bytes; /* for the model's index */
    kith_model *model;
    kith_diagnostics diagnostics; /* of the present call of the library */
} session;

void session_free(session *self);

typedef enum { TO_EVALUATE, TO_PREDICT, TO_SEARCH, TO_LEARN } purpose;

/* Reads the files, makes a model of SOURCE unless it is one, and checks the flags and the second
 * file against that. */
exit_code session_load(session *self, purpose goal);

/* The first steps of that, for commands that go their own way. The last leaves its diagnostics and
 * its error to be logged. */
exit_code session_read_model(session *self);
exit_code session_read_files(session *self, purpose goal);
kith_status session_create_model(session *self, bool for_search, kith_error *error);

static inline bool is_none(const char *column)
{
    return column && strcmp(column, "none") == 0;
}

#endif
