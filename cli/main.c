#include "help/help.h"

#include <stdio.h>

static const command_spec *const commands[] = {&eval_command,
                                               &predict_command,
                                               &search_command,
                                               &tune_command,
                                               &fit_command,
                                               &add_command,
                                               &remove_command,
                                               &explain_command,
                                               &audit_command,
                                               &impute_command,
                                               &shrink_command,
                                               &info_command,
                                               NULL};

static const command_spec *find_command(const char *name)
{
    const command_spec *const *command = commands;
    while (*command && strcmp((*command)->name, name) != 0)
        command++;
    return *command;
}

static void generate(const char *what, output *out)
{
    if (strcmp(what, "man") == 0)
        help_write_man_page(commands, out);
    else if (strcmp(what, "bash") == 0)
        help_write_bash_completion(commands, out);
    else if (strcmp(what, "zsh") == 0)
        help_write_zsh_completion(commands, out);
    else
        usage_error("--generate takes one of man, bash and zsh");
}

static void run(const command_spec *command, const settings *asked, output *out)
{
    log_least_level = asked->given[OPTION_QUIET]     ? LOG_WARNING
                      : asked->given[OPTION_VERBOSE] ? LOG_DETAIL
                                                     : LOG_CHOICE;
    kith_threads_set(asked->n_threads);
    session work = {.asked = asked, .as_json = asked->given[OPTION_JSON], .out = out};
    command->run(&work);
    session_free(&work);
}

int main(int argc, char **argv)
{
    static char message_buffer[BUFSIZ];
    (void)setvbuf(stderr, message_buffer, _IOLBF, sizeof message_buffer);

    if (argc < 2)
        usage_error("a command is missing: see kith --help");
    const char *word = argv[1];
    const command_spec *command = find_command(word);
    settings asked = {0};
    if (command)
        arguments_parse(command, argc - 1, argv + 1, &asked);
    else if (argc > 2)
        command = find_command(argv[2]); /* as in kith help eval */
    bool wants_version = asked.given[OPTION_VERSION] || strcmp(word, "--version") == 0;
    bool wants_help = asked.given[OPTION_HELP] || strcmp(word, "--help") == 0 ||
                      strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
    bool runs = command && asked.source && !wants_version && !wants_help;

    /* Opened first, so that a wrong path shows before the long work. */
    output out;
    bool has_results_file = runs && !command->writes_model;
    if (has_results_file)
        target_check_results(&asked, command->writes_table);
    output_open(&out, has_results_file ? asked.output : NULL);
    if (has_results_file)
        target_hide_like_inputs(&asked, &out);
    if (runs)
        run(command, &asked, &out);
    else if (wants_help && command)
        help_write_command(command, &out);
    else if (wants_help)
        help_write_overview(commands, &out);
    else if (wants_version)
        output_format(&out, "kith %s\n", kith_version());
    else if (strcmp(word, "--generate") == 0)
        generate(argc == 3 ? argv[2] : "", &out);
    else
        usage_error("'%s' is not a command: see kith --help", word);
    output_close(&out);
}
