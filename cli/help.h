/* What --help prints. */
#ifndef KITH_CLI_HELP_H
#define KITH_CLI_HELP_H

#include "command.h"

/* `commands` ends with NULL. */
void help_write_overview(const command_spec *const *commands, output *out);
void help_write_command(const command_spec *command, output *out);

#endif
