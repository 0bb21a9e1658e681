/* What to do about each kith_code, in terms of flags. */
#include "args/options.h"
#include "output/log.h"

/* Each follows the library's message as it is. %s stands for the cause's suggestion, and %q for one
 * that is a column: a number, or a name in quotes. */
static const char *const remedies[KITH_N_CODES] = {
    /* Searching. */
    [KITH_CODE_ROW_OVERFLOWS] = ": correct it, or leave the column out with --drop",
    [KITH_CODE_QUERY_OVERFLOWS] = ": correct it, or leave the column out with --drop",

    /* Reading tables. */
    [KITH_CODE_BAD_CELL] = ", or name it in --missing",
    [KITH_CODE_WORD_AMONG_NUMBERS] = ", name it in --missing, or leave the column out with --drop",
    [KITH_CODE_TEXT_FOR_NUMBERS] =
        ", so make it the --label or the --id, or leave it out with --drop",
    [KITH_CODE_MISSING_NUMBER] =
        ": fill it in, remove the row, or leave the column out with --drop",
    [KITH_CODE_AMBIGUOUS_NUMBER] =
        ": give the file's decimal mark, with --decimal . or --decimal ,",
    [KITH_CODE_MARKS_DIFFER_IN_COLUMN] = ", which --decimal can name",
    [KITH_CODE_MARKS_DIFFER_IN_TABLE] =
        ": use --decimal , if it is a number, or --decimal . if it is text",
    [KITH_CODE_NUMBERS_MISREAD] = ": give its decimal mark, with --decimal . or --decimal ,",
    [KITH_CODE_DATES_MISREAD] = ": give their --date-format",
    [KITH_CODE_AMBIGUOUS_DATE] = ": give --date-format one of %s",
    [KITH_CODE_STRAY_QUOTE] = ", or use --plain-quotes if the file quotes nothing",
    [KITH_CODE_NOT_UTF8] = ", or name its encoding, as in --encoding %s",
    [KITH_CODE_UTF16] = ", or use --encoding %s",
    [KITH_CODE_NUL_BYTES] = ": remove them, save it as CSV UTF-8, or give its --encoding",
    [KITH_CODE_WRONG_ENCODING] = ": give the right --encoding",
    [KITH_CODE_AMBIGUOUS_FORMAT] = ": give --format libsvm or --format csv",
    [KITH_CODE_ONLY_HEADER] = ": if that line is a row, use --header %s",
    [KITH_CODE_ODD_FIRST_LINE] =
        ": correct it or, if it is a title, give the number of lines above the table with --skip",
    [KITH_CODE_AMBIGUOUS_HEADER] =
        ": say which with --header yes or --header no, or pass over a title with --skip",
    [KITH_CODE_AMBIGUOUS_QUERY_HEADER] =
        ": give --header no if it is a row, or pass over it with --skip 0,1",
    [KITH_CODE_SECOND_HEADER] =
        ": if it is the header, use --skip %s; if it holds units or notes, remove it",

    /* Roles, matching and encoding. */
    [KITH_CODE_LABELS_GIVEN_TWICE] = ": give either --label or --labels, not both",
    [KITH_CODE_NO_LABELS] =
        ": give their file with --labels FILE, or their column with --label COL",
    [KITH_CODE_NO_TEST_LABELS] = ": give their file with --test-labels FILE",
    [KITH_CODE_NO_ADDED_LABELS] = ": give their file with --labels FILE",
    [KITH_CODE_AMBIGUOUS_LABEL] = "; name it, as in --label %q",
    [KITH_CODE_AMBIGUOUS_TASK] = "; give --task classify or --task regress",
    [KITH_CODE_WORD_IN_FEATURE] =
        "; correct it, give it to --missing, or name the column in --categorical or --drop",
    [KITH_CODE_WORD_IN_LABEL] = "; correct it, give it to --missing, or give --task classify",
    [KITH_CODE_FORMATTED_FEATURE] =
        ("; write them like 1234.5, or give --decimal for decimal commas, or name the column in "
         "--categorical or --drop"),
    [KITH_CODE_FORMATTED_LABEL] =
        "; write them like 1234.5, or give --decimal for decimal commas, or give --task classify",
    [KITH_CODE_MIXED_UNITS] =
        "; convert them to one unit, or name the column in --categorical or --drop",
    [KITH_CODE_ROUNDED_INTEGER] =
        ": subtract an offset, or name the column in --id, --categorical or --drop",
    [KITH_CODE_SENTINELS] = " (--keep-sentinels)",
    [KITH_CODE_SPELLINGS_APART] = " (--spellings merge)",
    [KITH_CODE_EXTRA_COORDINATES] = "; leave the others out with --drop",
    [KITH_CODE_LACKS_FEATURES] = "; --drop COLS leaves columns out",
    [KITH_CODE_LABEL_CHOSEN] = " (--label COL)",
    [KITH_CODE_LABEL_SET_ASIDE] = " (--label COL, or --label none)",
    [KITH_CODE_IDS_CHOSEN] = " (--id COL, or --id none)",
    [KITH_CODE_CATEGORIES_CHOSEN] = " (--drop COLS)",
    [KITH_CODE_SHARED_IDS] = " (--group COL, or --id none)",
    [KITH_CODE_TIME_CHOSEN] = " (--time COL, or --time none)",
    [KITH_CODE_EMPTY_COLUMNS] = "",
    [KITH_CODE_FREE_TEXT] = " (--text COLS, --categorical COLS)",
    [KITH_CODE_TEXT_CHOSEN] = " (--text COLS)",
    [KITH_CODE_LEAK] = " (--drop COLS)",
    [KITH_CODE_MATCHED_BY_POSITION] = "",
    [KITH_CODE_IMPUTED] = " (--drop COLS)",
    [KITH_CODE_NO_NUMBERS] = "",
    [KITH_CODE_RESPELLED] = " (--spellings exact)",
    [KITH_CODE_UNKNOWN_CATEGORY] = "",
    [KITH_CODE_UNKNOWN_CLASS] = "",

    /* Fitting, predicting and updating. */
    [KITH_CODE_K_ABOVE_ROWS] = "",
    [KITH_CODE_POWER_OVERFLOWS] =
        ": give another --p, correct it, or leave the column out with --drop",
    [KITH_CODE_TOO_NARROW_TO_SCALE] = ": give --scale none, or leave the column out with --drop",
    [KITH_CODE_RELEVANCE_WITHOUT_LABELS] = ": make a model with kith fit, and search that",
    [KITH_CODE_COSINE_OF_CATEGORY] =
        "; leave the column out with --drop, or choose another --metric",
    [KITH_CODE_OUT_OF_RANGE] = "",
    [KITH_CODE_NO_ROW_IN_RADIUS] = "; widen it, or give --outside nearest or --outside empty",
    [KITH_CODE_FEWER_ROWS_THAN_K] = ": first lower its k, with kith fit MODEL -k N -o NEW",
    [KITH_CODE_NO_MODEL_FILE] = ": kith fit makes one",
    [KITH_CODE_THRESHOLD_WITHOUT_CLASS] = ": name it with --positive CLASS",

    /* Validating and calibrating. */
    [KITH_CODE_PRUNED_ROWS] = ": give kith eval a TEST file",
    [KITH_CODE_NO_BETTER] = "",
    [KITH_CODE_BALANCED_NO_BETTER] = ": judge --balanced by the balanced accuracy",
    [KITH_CODE_NEVER_PREDICTED] = ": --balanced gives rare classes more weight",

    /* Explaining, auditing and shrinking. */
    [KITH_CODE_HOLDS_POINTS_ALREADY] = ", or give --method edit or condense",
    [KITH_CODE_METRIC_WITHOUT_POINTS] = ": give another --metric, or --method edit or condense",
    [KITH_CODE_CENTRES_OF_SPARSE_ROWS] = ": give --dims too, or --method edit or condense",
    [KITH_CODE_PRUNING_WITHOUT_CLASSES] = ": only --dims can shrink it",
    [KITH_CODE_PRUNED_BELOW_K] = ": give a lower -k, or none",
    [KITH_CODE_NO_VALIDATION_ROWS] = ": give one, as with --dims or --method",
    [KITH_CODE_NO_SIZES_TO_TRY] = ": give one, as with --dims",
};

static const char *flag_of(kith_setting setting)
{
    for (const option_spec *option = options; setting && option < options + N_OPTIONS; option++)
        if (option->setting == setting)
            return option->flag;
    return NULL;
}

kith_phrase remedy_for(const kith_cause *cause)
{
    const char *remedy = remedies[cause->code], *flag = flag_of(cause->setting);
    const char *gap = remedy ? strchr(remedy, '%') : NULL, *value = cause->suggestion;
    if (gap) {
        bool is_name = gap[1] == 'q' && value[strspn(value, "0123456789")];
        return kith_phrase_of("%.*s%s%s", (int)(gap - remedy), remedy,
                              is_name ? kith_quote(value).text : value, gap + 2);
    }
    if (remedy || !flag)
        return kith_phrase_of("%s", remedy ? remedy : "");
    return *value ? kith_phrase_of("; give %s %s", flag, value) : kith_phrase_of(" (%s)", flag);
}
