/* The commands. Each is one file, and one entry in main.c. */
#ifndef KITH_CLI_COMMANDS_COMMAND_H
#define KITH_CLI_COMMANDS_COMMAND_H

#include "commands/steps/steps.h"

typedef struct {
    const char *name;
    command_bit bit;
    const char *operands; /* such as "SOURCE [TEST]" */
    enum { IS_REFUSED, IS_OPTIONAL, IS_REQUIRED } second_file;
    bool writes_model; /* -o names the model file, and the results go to standard output */
    bool writes_table; /* the results have the delimiter of the file that it reads */
    const char *summary, *description, *examples;
    void (*run)(session *work);
} command_spec;

extern const command_spec eval_command, predict_command, search_command, tune_command, fit_command,
    add_command, remove_command, explain_command, audit_command, impute_command, shrink_command,
    info_command;

/* Reads the arguments that follow argv[0], the command's name, and refuses any that cannot apply.
 * Stops early at --help or --version. */
void arguments_parse(const command_spec *command, int argc, char **argv, settings *asked);

#endif
