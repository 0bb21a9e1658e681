#include "args/arguments.h"
#include "help/help.h"
#include "output/progress.h"

#include <stdio.h>
#include <string.h>

static const command_spec *const commands[] = {&eval_command,   &predict_command, &search_command,
                                               &tune_command,   &fit_command,     &add_command,
                                               &remove_command, &explain_command, &audit_command,
                                               &shrink_command, &info_command,    NULL};

static const command_spec *find_command(const char *name)
{
    const command_spec *const *command = commands;
    while (*command && strcmp((*command)->name, name) != 0)
        command++;
    return *command;
}

/* Without a command, shows the overview. */
static exit_code show_help(const command_spec *command)
{
    output out;
    if (output_open(&out, NULL))
        return FAILURE;
    if (command)
        help_write_command(command, &out);
    else
        help_write_overview(commands, &out);
    return output_close(&out, SUCCESS);
}

static exit_code generate(const char *what)
{
    static const struct {
        const char *name;
        void (*write)(const command_spec *const *commands, output *out);
    } texts[] = {{"man", help_write_man_page},
                 {"bash", help_write_bash_completion},
                 {"zsh", help_write_zsh_completion}};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        if (strcmp(what, texts[i].name) != 0)
            continue;
        output out;
        if (output_open(&out, NULL))
            return FAILURE;
        texts[i].write(commands, &out);
        return output_close(&out, SUCCESS);
    }
    return usage_error("--generate takes one of man, bash and zsh");
}

static exit_code show_version(void)
{
    output out;
    if (output_open(&out, NULL))
        return FAILURE;
    output_format(&out, "kith %s\n", kith_version());
    return output_close(&out, SUCCESS);
}

static exit_code run(const command_spec *command, const settings *asked)
{
    log_set_quiet(asked->given[OPTION_QUIET]);
    if (!asked->given[OPTION_QUIET])
        progress_enable();
    kith_threads_set(asked->n_threads);

    /* Opened first, so that a wrong path shows before the long work. */
    output out;
    if (output_open(&out, command->writes_model ? NULL : asked->output))
        return FAILURE;
    session work = {.asked = asked};
    exit_code code = command->run(&work, &out);
    session_free(&work);
    return output_close(&out, code);
}

int main(int argc, char **argv)
{
    static char message_buffer[BUFSIZ];
    (void)setvbuf(stderr, message_buffer, _IOLBF, sizeof message_buffer);

    if (argc < 2)
        return usage_error("a command is missing: see kith --help");
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 ||
        strcmp(argv[1], "help") == 0)
        return show_help(argc > 2 ? find_command(argv[2]) : NULL);
    if (strcmp(argv[1], "--version") == 0)
        return show_version();
    if (strcmp(argv[1], "--generate") == 0)
        return generate(argc == 3 ? argv[2] : "");

    const command_spec *command = find_command(argv[1]);
    if (!command)
        return usage_error("'%s' is not a command: see kith --help", argv[1]);
    settings asked;
    if (arguments_parse(command, argc - 1, argv + 1, &asked))
        return BAD_USAGE;
    if (asked.given[OPTION_HELP])
        return show_help(command);
    if (asked.given[OPTION_VERSION])
        return show_version();
    return run(command, &asked);
}
