/* Completion for zsh, as specifications for its _arguments; see zshcompsys(1). */
#include "help/help.h"

/* For a place within single quotes, where _arguments gives brackets and colons a meaning. */
static void write_description(output *out, const char *text)
{
    for (; *text; text++) {
        if (*text == '\'')
            output_string(out, "'\\''");
        else
            output_format(out, "%s%c", strchr("[]:\\", *text) ? "\\" : "", *text);
    }
}

static void write_value(const command_spec *command, const option_spec *option, output *out)
{
    output_format(out, ":%s:", option->value_name);
    if (!option->choice) {
        output_string(out, option->kind == VALUE_FILE ? "_files" : " ");
        return;
    }
    bool is_list = command->bit == FOR_TUNE && option->list_offset;
    output_string(out, is_list ? "_sequence compadd - " : "(");
    for (int i = 0; option->choice(i); i++)
        output_format(out, "%s%s", i > 0 ? " " : "", option->choice(i));
    output_string(out, is_list ? "" : ")");
}

/* `flag` is one of the option's forms. A value may follow a long one after '=', or a short one at
 * once. */
static void write_option(const command_spec *command, const option_spec *option, const char *flag,
                         output *out)
{
    output_string(out, " \\\n        '");
    if (option_has_two_forms(option))
        output_format(out, "(-%c %s)", option->letter, option->flag);
    output_format(out, "%s%s[", flag, !option->value_name ? "" : flag[1] == '-' ? "=" : "+");
    write_description(out, option->help);
    output_string(out, "]");
    if (option->value_name)
        write_value(command, option, out);
    output_string(out, "'");
}

static void write_command(const command_spec *command, output *out)
{
    output_format(out, "%s)\n    _arguments -S ':file:_files'%s", command->name,
                  command->second_file == IS_REFUSED ? "" : " ':file:_files'");
    for (const option_spec *option = options; option < options + N_OPTIONS; option++) {
        if (!(option->commands & command->bit))
            continue;
        write_option(command, option, option->flag, out);
        if (option_has_two_forms(option))
            write_option(command, option, (char[]){'-', option->letter, '\0'}, out);
    }
    output_string(out, " ;;\n");
}

void help_write_zsh_completion(const command_spec *const *commands, output *out)
{
    output_string(out, "#compdef kith\n"
                       "# Completion of kith for zsh, as written by kith --generate zsh.\n"
                       "local -a subcommands=(\n");
    for (const command_spec *const *command = commands; *command; command++) {
        output_format(out, "    '%s:", (*command)->name);
        write_description(out, (*command)->summary);
        output_string(out, "'\n");
    }
    output_string(out, ")\n"
                       "if [[ $CURRENT == 2 && $PREFIX == -* ]]; then\n"
                       "    compadd -- --help --version --generate\n"
                       "    return\n"
                       "elif [[ $CURRENT == 2 || $CURRENT:$words[2] == 3:help ]]; then\n"
                       "    _describe command subcommands\n"
                       "    return\n"
                       "fi\n"
                       "shift words\n"
                       "(( CURRENT-- ))\n"
                       "case $words[1] in\n"
                       "--generate)\n    _arguments ':text:(man bash zsh)' ;;\n");
    for (const command_spec *const *command = commands; *command; command++)
        write_command(*command, out);
    output_string(out, "esac\n");
}
