/* The manual page, in roff with the macros of man(7). */
#include "help/help.h"

/* Roff takes a leading dot for a request, and would typeset hyphens and quotes so that an example
 * could not be pasted. */
static void write_text(output *out, const char *text)
{
    for (const char *at = text; *at; at++) {
        if (*at == '.' && (at == text || at[-1] == '\n'))
            output_string(out, "\\&");
        const char *escape = *at == '-'    ? "\\-"
                             : *at == '\'' ? "\\(aq"
                             : *at == '\\' ? "\\e"
                                           : NULL;
        output_bytes(out, escape ? escape : at, escape ? strlen(escape) : 1);
    }
}

static void write_synopsis(const command_spec *command, output *out)
{
    output_format(out, "\\fBkith %s\\fR ", command->name);
    write_text(out, command->operands);
    output_string(out, " [options]\n.br\n");
}

static void write_command(const command_spec *command, output *out)
{
    output_format(out, ".SS \"kith %s ", command->name);
    write_text(out, command->operands);
    output_string(out, "\"\n");
    write_text(out, command->description);
    output_string(out, "\n.PP\n.EX\n");
    write_text(out, command->examples);
    output_string(out, ".EE\n");
}

/* Lists those that take the option or those that do not, whichever are fewer. */
static void write_takers(const command_spec *const *commands, const option_spec *option,
                         output *out)
{
    size_t n_commands = 0, n_takers = 0;
    for (; commands[n_commands]; n_commands++)
        n_takers += (option->commands & commands[n_commands]->bit) != 0;
    if (n_takers == n_commands)
        return;
    bool lists_takers = 3 * n_takers <= 2 * n_commands;
    const char *joint = lists_takers ? ".br\nFor " : ".br\nNot for ";
    for (; *commands; commands++)
        if (((option->commands & (*commands)->bit) != 0) == lists_takers) {
            output_format(out, "%s%s", joint, (*commands)->name);
            joint = ", ";
        }
    output_string(out, ".\n");
}

static void write_option(const option_spec *option, output *out)
{
    output_string(out, ".TP\n");
    if (option_has_two_forms(option))
        output_format(out, "\\fB\\-%c\\fR, ", option->letter);
    output_string(out, "\\fB");
    write_text(out, option->flag);
    output_format(out, option->value_name ? "\\fR \\fI%s\\fR\n" : "\\fR\n", option->value_name);
    write_text(out, help_of_option(option, FOR_EVAL).text);
    output_string(out, "\n");
}

void help_write_man_page(const command_spec *const *commands, output *out)
{
    output_format(out, ".nr HY 0\n.TH KITH 1 \"\" \"Kith %s\" \"User Commands\"\n.nh\n.ad l\n",
                  kith_version());
    output_string(out, ".SH NAME\nkith \\- classify, regress and search by k\\-nearest neighbours\n"
                       ".SH SYNOPSIS\n");
    for (const command_spec *const *command = commands; *command; command++)
        write_synopsis(*command, out);
    output_string(out, "\\fBkith \\-\\-generate\\fR man|bash|zsh\n.SH DESCRIPTION\n");
    const char *const paragraphs[] = {help_on_kith, help_on_operands, help_on_results};
    for (size_t i = 0; i < sizeof paragraphs / sizeof *paragraphs; i++) {
        output_string(out, i > 0 ? ".PP\n" : "");
        write_text(out, paragraphs[i]);
    }

    output_string(out, ".SH COMMANDS\n");
    for (const command_spec *const *command = commands; *command; command++)
        write_command(*command, out);

    output_string(out, ".SH OPTIONS\n");
    for (const option_spec *option = options; option < options + N_OPTIONS; option++) {
        if (option == options || strcmp(option->group, option[-1].group) != 0)
            output_format(out, ".SS %s\n", option->group);
        write_option(option, out);
        write_takers(commands, option, out);
    }

    output_string(out,
                  ".SH ENVIRONMENT\n"
                  ".TP\n.B OMP_NUM_THREADS\nThe number of threads, without \\-\\-threads.\n"
                  ".TP\n.B KITH_ISA\nThe best instruction set to use: avx512vnni, avxvnni, avx2, "
                  "neondot or portable. "
                  "All give the same answer.\n"
                  ".SH \"SEE ALSO\"\n"
                  "The full manual is in share/doc/kith/docs, under the same prefix as this page. "
                  "Start with cli.md.\n");
}
