/* The frame of every page. */
#include "base/system/c_locale.h"
#include "base/system/paths.h"
#include "report/html/pages.h"

/* `caveats` are those of a score, or NULL. */
static void write_head(kith_page *page, const char *question, const kith_caveats *caveats)
{
    const kith_report_options *options = page->options;
    const char *command = options->words.command ? options->words.command : "Kith";
    const char *source = kith_file_name(page->about.source);
    kith_page_write(
        page,
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
        "img-src data:; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
        "<link rel=\"icon\" href=\"data:,\">\n<title>%s: %s</title>\n"
        "<style>\n%S</style>\n</head>\n<body>\n",
        command, source, kith_style_sheet);
    kith_page_write(page, "<header><p class=\"command\">%s %b", command, source);
    if (options->test_source)
        kith_page_write(page, " %b", kith_file_name(options->test_source));
    kith_page_write(page, "</p><h1>%S</h1></header>\n<main>\n<section class=\"lead\">\n", question);
    if (caveats && caveats->target)
        kith_page_write(page, "<p>The target is <b>%b</b>.</p>\n", caveats->target);
    if (page->about.shrinkage.is_shrunken)
        kith_page_write(page, "<p class=\"warning\">%b was shrunk %S.</p>\n", source,
                        kith_shrinkage_in_words(&page->about.shrinkage).text);
}

static void write_page(kith_page *page)
{
    const kith_report_options *options = page->options;
    if (options->evaluation) {
        write_head(page, "How good is the model?", &options->evaluation->caveats);
        kith_write_eval_page(page, options->evaluation);
    } else if (options->tuning) {
        write_head(page, "Which settings work best?", &options->tuning->caveats);
        kith_write_tune_page(page, options->tuning);
    } else if (options->explanation) {
        write_head(page, "Why this prediction?", NULL);
        kith_write_explain_page(page, options->explanation);
    } else if (options->audit) {
        write_head(page, "Which rows look wrong?", NULL);
        kith_write_audit_page(page, options->audit);
    } else {
        write_head(page, "What does a smaller model cost?", &options->sizes->caveats);
        kith_page_caveats(page, &options->sizes->caveats);
        kith_write_shrink_page(page, options->sizes);
    }
    kith_page_write(page,
                    "</section>\n</main>\n<footer>Made by Kith %S</footer>\n</body>\n</html>\n",
                    kith_version());
}

/* Under the host's locale, a decimal comma could get into the charts and the styles. */
static bool write_in_c_locale(kith_page *page)
{
    const kith_host_locale host = kith_enter_c_locale();
    write_page(page);
    kith_leave_c_locale(&host);
    return !page->html.failed && !page->memory.failed;
}

/* All of a result's rows have their values, or none has. */
static bool has_values(const kith_report_options *options)
{
    if (options->evaluation)
        return options->evaluation->n_mistakes > 0 &&
               options->evaluation->mistakes[0]->query.values;
    if (options->audit)
        return options->audit->n_outliers > 0 && options->audit->outliers[0].name.values;
    return options->explanation && options->explanation->query.values;
}

static int count_results(const kith_report_options *options)
{
    return !!options->evaluation + !!options->tuning + !!options->explanation + !!options->audit +
           !!options->sizes;
}

kith_status kith_model_report(const kith_model *model, const kith_report_options *options,
                              kith_write_fn *write, void *context, kith_error *error)
{
    if (!options || count_results(options) != 1)
        return kith_fail(error, KITH_ERR_ARGUMENT, "a report needs exactly one result to show");

    kith_page page = {.model = model, .about = kith_model_describe(model), .options = options};
    if (has_values(options))
        page.images = kith_images_of(model, options->image_width, options->image_height);
    kith_images_find_range(&page.images, model, &page.memory);

    kith_status status =
        write_in_c_locale(&page) ? KITH_OK : kith_fail_memory(error, "for a report");
    if (!status && !write(context, page.html.bytes, page.html.n_bytes))
        status = kith_fail(error, KITH_ERR_IO, "the report could not be written");
    free(page.html.bytes);
    kith_arena_release(&page.memory);
    return status;
}
