#include "file.h"

#include "insight/names.h"
#include "pictures.h"
#include "shrink/shrinkage.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

exit_code report_write(const report_kind *kind, const session *work, const void *subject)
{
    const settings *asked = work->asked;
    if (!asked->report)
        return SUCCESS;
    output page;
    if (output_open(&page, asked->report))
        return FAILURE;
    page_begin(&page, kind->command, kind->title, asked->source, asked->second);
    kith_shrinkage shrinkage = shrinkage_of(work->saved);
    if (shrinkage.is_shrunken)
        page_write(&page, "<p class=\"warning\"><bdi>%s</bdi> was shrunk %S.</p>\n",
                   file_name(asked->source), shrinkage_in_words(shrinkage).text);
    kind->write_body(&page, work, subject);
    page_end(&page);
    return output_close(&page, SUCCESS);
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
           (strcmp(file_name(a), file_name(b)) == 0 && stat_folder(a, &folder_a) &&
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
        return refuse("--report %s would replace an input file: choose another name", path);
    if ((other && is_same_path(path, other)) ||
        (exists && fstat(results->descriptor, &printed) == 0 && is_same(&old, &printed) &&
         (is_standard || !S_ISCHR(old.st_mode))))
        return refuse("--report %s is where the results go too: choose another name", path);
    /* In `kith eval --report train.csv test.csv`, the flag was taken for a switch. */
    if (exists && !is_standard && S_ISREG(old.st_mode) && old.st_size > 0 &&
        !is_named_as_page(path))
        return refuse("--report %s would replace a file that is not named as a web page: give a "
                      "name such as report.html",
                      path);
    /* Opening a pipe on trial would end it for its reader. */
    return exists && S_ISFIFO(old.st_mode) ? SUCCESS : try_opening(path);
}

exit_code report_check(const session *work, const output *results)
{
    if (!work->asked->report)
        return SUCCESS;
    exit_code code = pictures_check(work);
    return code ? code : check_path(work, results);
}
