#include "commands/steps/steps.h"

#include "base/system/paths.h"

#include <libgen.h>
#include <strings.h>
#include <unistd.h>

kith_images report_images(const session *work)
{
    return kith_images_of(work->model, work->asked->image.width, work->asked->image.height);
}

void report_check_images(const session *work)
{
    image_size size = work->asked->image;
    kith_model_info model = kith_model_describe(work->model);
    kith_images images = report_images(work);
    if (size.width && model.shrinkage.is_projected)
        usage_error("--image needs pixels, but %s was shrunk to fewer dimensions",
                    work->asked->source);
    if (size.width && !images.width)
        usage_error("--image %zux%zu needs %s features, or three times as many for colour, but "
                    "the rows have %s",
                    size.width, size.height, kith_with_commas(size.width * size.height).text,
                    kith_with_commas(model.n_features).text);
    if (!size.width && images.width)
        log_choice("rows are pictures of %zux%zu pixels (--image)", images.width, images.height);
}

void report_write(session *work, kith_report_options page)
{
    const settings *asked = work->asked;
    if (!asked->report)
        return;
    page.test_source = work->second.table ? kith_table_describe(work->second.table)->source : NULL;
    page.image_width = asked->image.width;
    page.image_height = asked->image.height;
    check(work,
          kith_model_report(work->model, &page, output_take, &work->report_file, &work->error));
    output_close(&work->report_file);
}

/* Neither file need exist yet. */
static bool is_same_path(const char *a, const char *b)
{
    struct stat folder_a, folder_b;
    return output_would_replace(a, b) ||
           (strcmp(kith_file_name(a), kith_file_name(b)) == 0 &&
            stat(dirname(text_of("%s", a)), &folder_a) == 0 &&
            stat(dirname(text_of("%s", b)), &folder_b) == 0 && is_same_file(&folder_a, &folder_b));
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

void report_open(session *work)
{
    const char *path = work->asked->report, *other = work->asked->output;
    if (!path)
        return;
    report_check_images(work);
    struct stat old, printed;
    bool is_standard = strcmp(path, "-") == 0;
    bool exists = (is_standard ? fstat(STDOUT_FILENO, &old) : stat(path, &old)) == 0;
    if (is_an_input(work, path))
        usage_error("--report %s would replace an input file: choose another name", path);
    if ((other && is_same_path(path, other)) ||
        (exists && fstat(work->out->descriptor, &printed) == 0 && is_same_file(&old, &printed) &&
         (is_standard || !S_ISCHR(old.st_mode))))
        usage_error("--report %s is where the results go too: choose another name", path);
    /* In `kith eval --report train.csv test.csv`, the flag was taken for a switch. */
    if (exists && !is_standard && S_ISREG(old.st_mode) && old.st_size > 0 &&
        !is_named_as_page(path))
        usage_error("--report %s would replace a file that is not named as a web page: give a "
                    "name such as report.html",
                    path);
    output_open(&work->report_file, path);
    target_hide_like_inputs(work->asked, &work->report_file);
}
