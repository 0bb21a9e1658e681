#include "args/arguments.h"

#include "args/values.h"

#include <getopt.h>
#include <string.h>

/* What getopt_long returns, besides letters. */
enum { OPERAND = 1, FIRST_LONG_OPTION = 256 };

typedef struct {
    struct option longs[N_OPTIONS + 1];
    char letters[2 * N_OPTIONS + 3];
} getopt_tables;

/* Lists every command's options, so that one which does not apply is told from a misspelling. */
static void fill_getopt_tables(getopt_tables *tables)
{
    /* Report operands in place, and a missing value as ':'. */
    *tables = (getopt_tables){.letters = "-:"};
    char *letter = tables->letters + strlen(tables->letters);
    for (int id = 0; id < N_OPTIONS; id++) {
        const option_spec *option = &options[id];
        tables->longs[id] = (struct option){option->flag + strspn(option->flag, "-"),
                                            option->value_name ? required_argument : no_argument,
                                            NULL, FIRST_LONG_OPTION + id};
        if (option->letter)
            *letter++ = option->letter;
        if (option->letter && option->value_name)
            *letter++ = ':';
    }
}

static const option_spec *option_of_code(int code)
{
    for (int id = 0; id < N_OPTIONS; id++)
        if (code == FIRST_LONG_OPTION + id || (code && code == options[id].letter))
            return &options[id];
    return NULL;
}

/* getopt_long takes any unique prefix, but a script that used one would break with a new option. */
static bool is_abbreviated(const char *word, const option_spec *option)
{
    return word[1] == '-' &&
           strcspn(word + 2, "=") != strlen(option->flag + strspn(option->flag, "-"));
}

static exit_code take_operand(const command_spec *command, const char *word, settings *asked)
{
    if (command->max_files == 1 ? asked->source : asked->second)
        return usage_error("'%s' is one file too many: kith %s takes %s", word, command->name,
                           command->operands);
    *(asked->source ? &asked->second : &asked->source) = word;
    return SUCCESS;
}

/* `code` is what getopt_long made of `word`. */
static exit_code take_option(const command_spec *command, int code, const char *word,
                             settings *asked)
{
    const option_spec *option = option_of_code(code == '?' || code == ':' ? optopt : code);
    if (!option)
        return usage_error("unknown option '%s': see kith %s --help", word, command->name);
    if (is_abbreviated(word, option))
        return usage_error("unknown option '%s': did you mean %s?", word, option->flag);
    if (!(option->commands & command->bit))
        return usage_error("%s does not apply to kith %s", option->flag, command->name);
    if (code == '?')
        return usage_error("%s takes no value", option->flag);
    if (code == ':' || (optarg && strncmp(optarg, "--", 2) == 0 && !strchr(word, '=')))
        return usage_error("%s needs a value: %s", option->flag,
                           option->choice ? option_choices(option).text : option->value_name);

    bool *given = &asked->given[option - options];
    if (*given && option->value_name)
        return usage_error(
            "%s is given twice%s", option->flag,
            strcmp(option->value_name, "COLS") == 0 ? ": join the columns with commas" : "");
    *given = true;
    if (command->bit == FOR_TUNE && option->list_offset)
        return value_parse_list(option, optarg, asked);
    if (option->setting >= KITH_SETTING_K && option->setting <= KITH_SETTING_SEED)
        asked->parameters.given |= KITH_GIVEN(option->setting);
    return value_parse(option, optarg, asked);
}

static exit_code check_files(const command_spec *command, const settings *asked)
{
    if (!asked->source || (command->min_files == 2 && !asked->second))
        return usage_error("a file is missing: kith %s takes %s (see kith %s --help)",
                           command->name, command->operands, command->name);

    const char *inputs[] = {asked->source, asked->second, asked->labels, asked->test_labels};
    int n_piped = 0;
    for (size_t i = 0; i < sizeof inputs / sizeof *inputs; i++)
        n_piped += inputs[i] && strcmp(inputs[i], "-") == 0;
    if (n_piped > 1)
        return usage_error("only one file can be '-', since standard input can be read only once");

    for (option_id id = OPTION_FOLDS; id <= OPTION_HOLDOUT; id++)
        if (asked->given[id] && asked->second)
            return usage_error("%s does not apply with a TEST file: it is for splitting SOURCE",
                               options[id].flag);
    if (asked->test_labels && !asked->second)
        return usage_error("--test-labels needs a TEST file");
    return SUCCESS;
}

static exit_code check_exclusive(const settings *asked)
{
    static const option_id pairs[][2] = {{OPTION_K, OPTION_RADIUS},
                                         {OPTION_FOLDS, OPTION_HOLDOUT},
                                         {OPTION_LABEL, OPTION_LABELS},
                                         {OPTION_DIMS, OPTION_MAX_LOSS},
                                         {OPTION_ROWS, OPTION_MAX_LOSS}};
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
        if (asked->given[pairs[i][0]] && asked->given[pairs[i][1]])
            return usage_error("give %s or %s, not both", options[pairs[i][0]].flag,
                               options[pairs[i][1]].flag);
    return SUCCESS;
}

/* Whether --outside has a radius to go with, or --recall LSH, may depend on a model file, and is
 * checked later. */
static exit_code check_parameters(const settings *asked)
{
    kith_metric metric = asked->parameters.metric;
    kith_scale scale = asked->parameters.scale;
    bool is_minkowski = metric == KITH_MINKOWSKI || choice_set_has(&asked->metrics, KITH_MINKOWSKI);
    if (asked->given[OPTION_OUTSIDE] && asked->given[OPTION_K])
        return usage_error("--outside applies only with --radius");
    if (asked->given[OPTION_RECALL] && asked->given[OPTION_ALGORITHM] &&
        asked->parameters.algorithm != KITH_LSH)
        return usage_error("--recall applies only with --algorithm lsh");

    if (asked->given[OPTION_P] && !is_minkowski)
        return usage_error("--p applies only with --metric minkowski");
    if (!asked->given[OPTION_P] && is_minkowski)
        return usage_error("--metric minkowski needs its power, such as --p 3");
    if (scale != KITH_SCALE_AUTO && scale != KITH_SCALE_NONE &&
        (metric == KITH_HAMMING || metric == KITH_HAVERSINE))
        return usage_error("--scale %s does not apply to --metric %s", kith_scale_name(scale),
                           kith_metric_name(metric));
    return SUCCESS;
}

exit_code arguments_parse(const command_spec *command, int argc, char **argv, settings *asked)
{
    getopt_tables tables;
    fill_getopt_tables(&tables);
    *asked = (settings){0};
    exit_code code = SUCCESS;
    while (!code) {
        const char *word = argv[optind];
        int found = getopt_long(argc, argv, tables.letters, tables.longs, NULL);
        if (found == -1)
            break;
        code = found == OPERAND ? take_operand(command, word, asked)
                                : take_option(command, found, word, asked);
        if (asked->given[OPTION_HELP] || asked->given[OPTION_VERSION])
            return code;
    }
    for (; !code && optind < argc; optind++) /* after "--" */
        code = take_operand(command, argv[optind], asked);

    asked->parameters.balanced = asked->given[OPTION_BALANCED];
    asked->reading.has_plain_quotes = asked->given[OPTION_PLAIN_QUOTES];
    asked->roles.drop = *asked->drop ? asked->drop : NULL;
    asked->roles.categorical = *asked->categorical ? asked->categorical : NULL;

    if (!code)
        code = check_files(command, asked);
    if (!code)
        code = check_exclusive(asked);
    if (!code && asked->given[OPTION_IMAGE] && !asked->report && command->bit != FOR_EXPLAIN)
        code = usage_error("--image applies only with --report");
    return code ? code : check_parameters(asked);
}
