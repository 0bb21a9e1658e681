/* The file of -o must not destroy one of another kind, or be named as what it is not. */
#include "commands/steps/steps.h"

#include "base/system/paths.h"
#include "io/model_file.h"

#include <strings.h>

/* `suffixes` has a space after each. */
static bool has_suffix(const char *path, const char *suffixes)
{
    const char *dot = strrchr(kith_file_name(path), '.');
    return dot && strcasestr(suffixes, text_of("%s ", dot));
}

static void check_name(const char *path, const char *written, const char *wrong_suffixes,
                       const char *remedy)
{
    if (has_suffix(path, wrong_suffixes))
        usage_error("-o %s would hold %s, which is not what its name says: %s", path, written,
                    remedy);
}

static void check_common_names(const char *path, const char *written)
{
    check_name(path, written,
               ".parquet .pq .feather .arrow .orc .avro .xlsx .xlsm .xls .ods .npy .npz .h5 .hdf5 "
               ".mat .pkl .pickle .joblib .db .sqlite .svm .libsvm .pdf .png .xml ",
               "choose another name");
    check_name(path, written, ".gz .bz2 .xz .zst .zip .tar .tgz .7z ",
               "choose another name, and compress it afterwards");
    check_name(path, written, ".html .htm ", "a page comes from --report");
}

/* Not for a device or a pipe, which loses nothing and whose name says nothing. */
static bool is_file_target(const char *path, bool *has_content)
{
    struct stat old;
    if (!path || strcmp(path, "-") == 0)
        return false;
    bool exists = stat(path, &old) == 0;
    *has_content = exists && old.st_size > 0;
    return !exists || S_ISREG(old.st_mode);
}

void target_check_results(const settings *asked, bool is_table)
{
    const char *path = asked->output;
    bool has_content, as_json = asked->given[OPTION_JSON];
    if (!is_file_target(path, &has_content))
        return;
    input_protect(asked, asked->source);
    input_protect(asked, asked->second);
    if (has_content && kith_is_model_file(path))
        usage_error("-o %s would replace a model file with results: choose another name", path);
    const char *written = as_json ? "JSON" : "text or CSV";
    check_common_names(path, written);
    check_name(path, written, ".kith ", "a model comes from kith fit");
    if (as_json)
        check_name(path, written, ".csv .tsv ", "name it .json, or leave out --json");
    else
        check_name(path, written, ".json .jsonl .ndjson ",
                   is_table ? "name it .csv" : "give --json");
    if (!is_table)
        check_name(path, written, ".tsv .arff ", as_json ? "name it .json" : "name it .csv");
}

bool target_check_table(const settings *asked, const kith_table_info *table)
{
    bool has_content, is_arff = table->format == KITH_FORMAT_ARFF;
    if (!is_file_target(asked->output, &has_content))
        return false;
    if (table->delimiter != '\t')
        check_name(asked->output, "a table without tabs", ".tsv ", "name it .csv");
    if (!is_arff)
        check_name(asked->output, "delimited text", ".arff ", "name it .csv");
    return is_arff && has_suffix(asked->output, ".csv ");
}

void target_check_model(const settings *asked)
{
    const char *path = asked->output;
    bool has_content;
    if (!is_file_target(path, &has_content) || has_suffix(path, ".kith "))
        return;
    input_protect(asked, kith_is_model_file(asked->source) ? NULL : asked->source);
    input_protect(asked, asked->second);
    /* A descriptor such as /dev/stdout is added to, and not replaced. */
    if (has_content && strncmp(path, "/dev/", strlen("/dev/")) != 0 && !kith_is_model_file(path))
        usage_error(
            "-o %s would replace a file that is not a model: give a name such as model.kith", path);
    check_common_names(path, "a model");
    check_name(path, "a model", ".csv .tsv .tab .txt .json .jsonl .arff ",
               "give a name such as model.kith");
}

void target_hide_like_inputs(const settings *asked, output *file)
{
    const char *const inputs[] = {asked->source, asked->second, asked->labels, asked->test_labels,
                                  asked->ids_from};
    for (size_t i = 0; i < sizeof inputs / sizeof *inputs; i++)
        output_hide_like(file, inputs[i]);
}
