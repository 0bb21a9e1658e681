/* What the tables of commands and options become: --help, the manual page, and completion. */
#ifndef KITH_CLI_HELP_HELP_H
#define KITH_CLI_HELP_HELP_H

#include "commands/command.h"

void help_write_command(const command_spec *command, output *out);

/* `commands` ends with NULL. */
void help_write_overview(const command_spec *const *commands, output *out);
void help_write_man_page(const command_spec *const *commands, output *out);
void help_write_bash_completion(const command_spec *const *commands, output *out);
void help_write_zsh_completion(const command_spec *const *commands, output *out);

/* Paragraphs that --help and the manual page share. */
extern const char help_on_kith[], help_on_operands[], help_on_results[];

/* An option's help, with any choices and their default under that command. */
kith_phrase help_of_option(const option_spec *option, command_bit command);

#endif
