/* Completion for bash. It needs no function of the bash-completion package. */
#include "help/help.h"

/* Bash makes three words of --metric=cosine. */
static const char opening[] = "# Completion of kith for bash, as written by kith --generate bash.\n"
                              "_kith() {\n"
                              "    local word=$2 before=${COMP_WORDS[COMP_CWORD - 1]} words=\n"
                              "    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}\n"
                              "    case $COMP_CWORD:$before in\n"
                              "    2:--generate) words='man bash zsh' ;;\n";

/* kith tune takes lists, so only what follows the last comma is completed. */
static const char closing[] =
    "        esac ;;\n"
    "    esac\n"
    "    local last=${word##*,}\n"
    "    mapfile -t COMPREPLY < <(compgen -P \"${word%\"$last\"}\" -W \"$words\" -- \"$last\")\n"
    "}\n"
    "complete -F _kith kith\n";

static const char offer_files[] = "compopt -o default";

static void write_value_case(const option_spec *option, output *out)
{
    output_format(out, "    *:%s", option->flag);
    if (option_has_two_forms(option))
        output_format(out, " | *:-%c", option->letter);
    output_format(out, ") %s", option->kind == VALUE_FILE ? offer_files : "");
    for (int i = 0; option->choice && option->choice(i); i++)
        output_format(out, "%s%s", i == 0 ? "words='" : " ", option->choice(i));
    output_string(out, option->choice ? "' ;;\n" : " ;;\n");
}

static void write_flags_case(const command_spec *command, output *out)
{
    output_format(out, "        %s:-*) words='", command->name);
    for (const option_spec *option = options; option < options + N_OPTIONS; option++)
        if (option->commands & command->bit)
            output_format(out, "%s ", option->flag);
    output_string(out, "' ;;\n");
}

void help_write_bash_completion(const command_spec *const *commands, output *out)
{
    output_format(out, "%s    1:* | 2:help) words='", opening);
    for (const command_spec *const *command = commands; *command; command++)
        output_format(out, "%s ", (*command)->name);
    output_string(out, "--help --version --generate' ;;\n");
    for (const option_spec *option = options; option < options + N_OPTIONS; option++)
        if (option->value_name)
            write_value_case(option, out);
    output_string(out, "    *)\n        case ${COMP_WORDS[1]}:$word in\n");
    for (const command_spec *const *command = commands; *command; command++)
        write_flags_case(*command, out);
    output_format(out, "        *) %s ;;\n%s", offer_files, closing);
}
