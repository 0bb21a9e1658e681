/* From the command line to settings. */
#ifndef KITH_CLI_ARGS_ARGUMENTS_H
#define KITH_CLI_ARGS_ARGUMENTS_H

#include "commands/command.h"

/* Reads the arguments that follow argv[0], the command's name, and refuses any that cannot apply.
 * Stops early at --help or --version. */
void arguments_parse(const command_spec *command, int argc, char **argv, settings *asked);

#endif
