#include "commands/command.h"

#include "index/metric.h"

#include <getopt.h>
#include <strings.h>

/* What getopt_long returns, besides letters. */
enum { OPERAND = 1, FIRST_LONG_OPTION = 256 };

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

static void take_operand(const command_spec *command, const char *word, settings *asked)
{
    if (command->second_file == IS_REFUSED ? asked->source : asked->second)
        usage_error("'%s' is one file too many: kith %s takes %s", word, command->name,
                    command->operands);
    *(asked->source ? &asked->second : &asked->source) = word;
}

static void take_value(const command_spec *command, const option_spec *option, const char *value,
                       settings *asked)
{
    asked->given[option - options] = true;
    if (command->bit == FOR_TUNE && option->list_offset) {
        value_parse_list(option, value, asked);
        return;
    }
    if (option->setting >= KITH_SETTING_K && option->setting <= KITH_SETTING_SEED)
        asked->parameters.given |= KITH_GIVEN(option->setting);
    if (option->value_name)
        value_parse(option, value, asked);
}

/* The scaling after which a metric of this name is Euclidean, or NULL. */
static const char *scale_for(const char *metric)
{
    return strcasecmp(metric, "mahalanobis") == 0  ? kith_scale_name(KITH_SCALE_WHITEN)
           : strcasecmp(metric, "seuclidean") == 0 ? kith_scale_name(KITH_SCALE_STANDARD)
                                                   : NULL;
}

/* `code` is what getopt_long made of `word`. */
static void take_option(const command_spec *command, int code, const char *word, settings *asked)
{
    const option_spec *option = option_of_code(code == '?' || code == ':' ? optopt : code);
    if (!option)
        usage_error("unknown option '%s': see kith %s --help", word, command->name);
    if (is_abbreviated(word, option))
        usage_error("unknown option '%s': did you mean %s?", word, option->flag);
    if (!(option->commands & command->bit))
        usage_error("%s does not apply to kith %s", option->flag, command->name);
    /* Systems differ in which of the two codes they give for a switch with a value. */
    if ((code == '?' || code == ':') && !option->value_name)
        usage_error("%s takes no value", option->flag);
    if (code == ':' || (optarg && strncmp(optarg, "--", 2) == 0 && !strchr(word, '=')))
        usage_error("%s needs a value: %s", option->flag,
                    option->choice ? option_choices(option).text : option->value_name);

    const option_id id = (option_id)(option - options);
    const char *scale = id == OPTION_METRIC && optarg ? scale_for(optarg) : NULL;
    if (asked->given[OPTION_SCALE] && (scale || (id == OPTION_SCALE && asked->is_scale_implied)))
        usage_error(
            "--metric mahalanobis and seuclidean bring their own scaling: leave out --scale");
    if (asked->given[id] && option->value_name)
        usage_error("%s is given twice%s", option->flag,
                    option->kind == VALUE_COLUMNS ? ": join the columns with commas" : "");
    take_value(command, option, scale ? kith_metric_name(KITH_EUCLIDEAN) : optarg, asked);
    if (scale)
        take_value(command, &options[OPTION_SCALE], scale, asked);
    asked->is_scale_implied |= scale != NULL;
}

static void check_files(const command_spec *command, const settings *asked)
{
    if (!asked->source || (command->second_file == IS_REQUIRED && !asked->second))
        usage_error("a file is missing: kith %s takes %s (see kith %s --help)", command->name,
                    command->operands, command->name);

    const char *inputs[] = {asked->source, asked->second, asked->labels, asked->test_labels,
                            asked->ids_from};
    int n_piped = 0;
    for (size_t i = 0; i < sizeof inputs / sizeof *inputs; i++)
        n_piped += inputs[i] && strcmp(inputs[i], "-") == 0;
    if (n_piped > 1)
        usage_error("only one file can be '-', since standard input can be read only once");

    for (option_id id = OPTION_FOLDS; id <= OPTION_HOLDOUT; id++)
        if (asked->given[id] && asked->second)
            usage_error("%s does not apply with a TEST file: it is for splitting SOURCE",
                        options[id].flag);
    if (asked->test_labels && !asked->second)
        usage_error("--test-labels needs a TEST file");
}

static void check_exclusive(const command_spec *command, const settings *asked)
{
    static const option_id pairs[][2] = {
        {OPTION_K, OPTION_RADIUS},      {OPTION_FOLDS, OPTION_HOLDOUT},
        {OPTION_LABEL, OPTION_LABELS},  {OPTION_ID, OPTION_IDS_FROM},
        {OPTION_INTERVAL, OPTION_SAME}, {OPTION_INTERVAL, OPTION_BEFORE},
        {OPTION_DIMS, OPTION_MAX_LOSS}, {OPTION_ROWS, OPTION_MAX_LOSS}};
    /* A search, unlike a vote, may have both of the first. */
    for (size_t i = command->bit == FOR_SEARCH; i < sizeof pairs / sizeof *pairs; i++)
        if (asked->given[pairs[i][0]] && asked->given[pairs[i][1]])
            usage_error("give %s or %s, not both", options[pairs[i][0]].flag,
                        options[pairs[i][1]].flag);
}

/* Whether --outside has a radius to go with may depend on a model file, and is checked later. */
static void check_parameters(const settings *asked)
{
    kith_metric metric = asked->parameters.metric;
    kith_scale scale = asked->parameters.scale;
    bool is_minkowski = metric == KITH_MINKOWSKI || choice_set_has(&asked->metrics, KITH_MINKOWSKI);
    if (asked->given[OPTION_OUTSIDE] && asked->given[OPTION_K])
        usage_error("--outside applies only with --radius");
    if (asked->given[OPTION_RECALL] && asked->given[OPTION_ALGORITHM] &&
        !kith_algorithm_is_approximate(asked->parameters.algorithm))
        usage_error("--recall applies only with --algorithm ivf or lsh");

    if (asked->given[OPTION_P] && !is_minkowski)
        usage_error("--p applies only with --metric minkowski");
    if (!asked->given[OPTION_P] && is_minkowski)
        usage_error("--metric minkowski needs its power, such as --p 3");
    if (scale != KITH_SCALE_AUTO && scale != KITH_SCALE_NONE &&
        (kith_metric_traits(metric)->is_categorical || kith_metric_traits(metric)->is_on_sphere))
        usage_error("--scale %s does not apply to --metric %s", kith_scale_name(scale),
                    kith_metric_name(metric));
}

void arguments_parse(const command_spec *command, int argc, char **argv, settings *asked)
{
    /* Every command's options are listed, so that one which does not apply is told from a
     * misspelling. "-:" has operands reported in place, and a missing value as ':'. */
    struct option longs[N_OPTIONS + 1] = {0};
    kith_phrase letters = {"-:"};
    for (int id = 0; id < N_OPTIONS; id++) {
        const option_spec *option = &options[id];
        longs[id] = (struct option){option->flag + strspn(option->flag, "-"),
                                    option->value_name ? required_argument : no_argument, NULL,
                                    FIRST_LONG_OPTION + id};
        if (option->letter)
            kith_phrase_append(&letters, "%c%s", option->letter, option->value_name ? ":" : "");
    }
    for (;;) {
        const char *word = argv[optind];
        int found = getopt_long(argc, argv, letters.text, longs, NULL);
        if (found == -1)
            break;
        if (found == OPERAND)
            take_operand(command, word, asked);
        else
            take_option(command, found, word, asked);
        if (asked->given[OPTION_HELP] || asked->given[OPTION_VERSION])
            return;
    }
    while (optind < argc) /* after "--" */
        take_operand(command, argv[optind++], asked);
    asked->parameters.balanced = asked->given[OPTION_BALANCED];
    asked->roles.plain_folds = asked->given[OPTION_PLAIN_FOLDS];
    asked->reading.has_plain_quotes = asked->given[OPTION_PLAIN_QUOTES];

    check_files(command, asked);
    check_exclusive(command, asked);
    if (asked->given[OPTION_IMAGE] && !asked->report && command->bit != FOR_EXPLAIN)
        usage_error("--image applies only with --report");
    check_parameters(asked);
}
