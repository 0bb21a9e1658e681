#include "help/help.h"

#include "output/typeset.h"

enum { HELP_COLUMN = 24 };

const char help_on_kith[] =
    "Kith classifies, regresses and searches by exact k-nearest neighbours.\n";
const char help_on_operands[] =
    "A data file is delimited text, xlsx, ARFF, LIBSVM, IDX or NPY, plain or packed.\n"
    "SOURCE and TRAIN may also be a model file; - is standard input.\n"
    "COL is a name, a number from 1, or last. COLS are joined with commas.\n";
const char help_on_results[] =
    "Results go to standard output; choices and warnings go to standard error.\n"
    "The exit status is 1 for bad data or a failed write, and 2 for bad usage.\n";

kith_phrase help_of_option(const option_spec *option, command_bit command)
{
    if (!option->choice)
        return kith_phrase_of("%s", option->help);
    if (command == FOR_TUNE && option->list_offset)
        return kith_phrase_of("%s: any of %s", option->help, option_choices(option).text);
    bool can_be_chosen = option->list_offset && !(command & (FOR_SEARCH | FOR_AUDIT));
    return kith_phrase_of("%s: %s (default %s%s)", option->help, option_choices(option).text,
                          option->choice(0),
                          can_be_chosen ? " with -k or --radius, else chosen" : "");
}

static void write_option(const command_spec *command, const option_spec *option, output *out)
{
    kith_phrase form = {"  "};
    if (option_has_two_forms(option))
        kith_phrase_append(&form, "-%c, ", option->letter);
    kith_phrase_append(&form, "%s %s", option->flag, option->value_name ? option->value_name : "");
    output_column(out, form.text, HELP_COLUMN);
    output_paragraph(out, HELP_COLUMN, "%s", help_of_option(option, command->bit).text);
}

void help_write_command(const command_spec *command, output *out)
{
    output_format(out, "Usage: kith %s %s [options]\n\n", command->name, command->operands);
    output_paragraph(out, 0, "%s", command->description);
    const char *group = "";
    for (const option_spec *option = options; option < options + N_OPTIONS; option++) {
        if (!(option->commands & command->bit))
            continue;
        if (strcmp(group, option->group) != 0)
            output_format(out, "\n%s:\n", option->group);
        group = option->group;
        write_option(command, option, out);
    }
    output_format(out, "\n%s", help_on_operands);
    output_format(out, "\nExamples:\n%s", command->examples);
}

void help_write_overview(const command_spec *const *commands, output *out)
{
    output_format(out, "%s\nUsage:\n", help_on_kith);
    for (; *commands; commands++)
        output_format(out, "  kith %-8s%-18s%s\n", (*commands)->name, (*commands)->operands,
                      (*commands)->summary);
    output_format(out,
                  "  kith COMMAND --help            the options of a command, and examples\n"
                  "  kith --generate man|bash|zsh   the manual page, or a shell's completion\n"
                  "  kith --version\n\n"
                  "For a start:\n"
                  "  kith eval table.csv --label last\n\n%s",
                  help_on_results);
}
