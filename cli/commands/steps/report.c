#include "commands/steps/report.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

kith_images report_images(const session *work)
{
    return kith_images_of(work->model, work->asked->image.width, work->asked->image.height);
}

exit_code report_check_images(const session *work)
{
    image_size size = work->asked->image;
    kith_model_info model = kith_model_describe(work->model);
    kith_images images = report_images(work);
    if (size.width && model.shrinkage.is_projected)
        return usage_error("--image needs pixels, but %s was shrunk to fewer dimensions",
                           work->asked->source);
    if (size.width && !images.width)
        return usage_error(
            "--image %zux%zu needs %s features, or three times as many for colour, but "
            "the rows have %s",
            size.width, size.height, kith_with_commas(size.width * size.height).text,
            kith_with_commas(model.n_features).text);
    if (!size.width && images.width)
        log_choice("rows are pictures of %zux%zu pixels (--image)", images.width, images.height);
    return SUCCESS;
}

exit_code report_write(const session *work, kith_report_options page)
{
    const settings *asked = work->asked;
    if (!asked->report)
        return SUCCESS;
    page.test_source = work->second.table ? kith_table_describe(work->second.table)->source : NULL;
    page.image_width = asked->image.width;
    page.image_height = asked->image.height;
    output file;
    if (output_open(&file, asked->report))
        return FAILURE;
    kith_error error;
    kith_status status = kith_model_report(work->model, &page, output_take, &file, &error);
    return output_close(&file, log_outcome(status, NULL, &error));
}

/* Finds out before the work whether the page can be written, and leaves nothing behind. */
static exit_code try_opening(const char *path)
{
    output page;
    exit_code code = output_open(&page, path);
    if (!code)
        output_close(&page, FAILURE);
    return code;
}

static bool is_same(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool stat_folder(const char *path, struct stat *folder)
{
    char *copy = or_exit(strdup(path));
    bool exists = stat(dirname(copy), folder) == 0;
    free(copy);
    return exists;
}

/* Neither file need exist yet. */
static bool is_same_path(const char *a, const char *b)
{
    struct stat folder_a, folder_b;
    return output_would_replace(a, b) ||
           (strcmp(kith_file_name(a), kith_file_name(b)) == 0 && stat_folder(a, &folder_a) &&
            stat_folder(b, &folder_b) && is_same(&folder_a, &folder_b));
}

static bool is_an_input(const session *work, const char *path)
{
    const kith_table *labels[] = {work->source.labels, work->second.labels};
    for (size_t i = 0; i < 2; i++)
        if (labels[i] && output_would_replace(path, kith_table_describe(labels[i])->source))
            return true;
    return output_would_replace(path, work->asked->source) ||
           output_would_replace(path, work->asked->second);
}

static bool is_named_as_page(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && (strcasecmp(dot, ".html") == 0 || strcasecmp(dot, ".htm") == 0);
}

static exit_code check_path(const session *work, const output *results)
{
    const char *path = work->asked->report, *other = work->asked->output;
    struct stat old, printed;
    bool is_standard = strcmp(path, "-") == 0;
    bool exists = (is_standard ? fstat(STDOUT_FILENO, &old) : stat(path, &old)) == 0;
    if (is_an_input(work, path))
        return usage_error("--report %s would replace an input file: choose another name", path);
    if ((other && is_same_path(path, other)) ||
        (exists && fstat(results->descriptor, &printed) == 0 && is_same(&old, &printed) &&
         (is_standard || !S_ISCHR(old.st_mode))))
        return usage_error("--report %s is where the results go too: choose another name", path);
    /* In `kith eval --report train.csv test.csv`, the flag was taken for a switch. */
    if (exists && !is_standard && S_ISREG(old.st_mode) && old.st_size > 0 &&
        !is_named_as_page(path))
        return usage_error(
            "--report %s would replace a file that is not named as a web page: give a "
            "name such as report.html",
            path);
    /* Opening a pipe on trial would end it for its reader. */
    return exists && S_ISFIFO(old.st_mode) ? SUCCESS : try_opening(path);
}

exit_code report_check(const session *work, const output *results)
{
    if (!work->asked->report)
        return SUCCESS;
    exit_code code = report_check_images(work);
    return code ? code : check_path(work, results);
}
