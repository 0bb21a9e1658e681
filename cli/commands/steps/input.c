#include "commands/steps/input.h"

#include "io/model_file.h"
#include "output/output.h"
#include "output/progress.h"
#include "output/results/results.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool is_delimited(const kith_table *table)
{
    return table && kith_table_describe(table)->format == KITH_FORMAT_DELIMITED;
}

static bool is_array(const kith_table *table)
{
    kith_format format = kith_table_describe(table)->format;
    return format == KITH_FORMAT_IDX || format == KITH_FORMAT_NPY;
}

static void log_dialect(const settings *asked, const kith_table_info *info)
{
    char split[48] = "";
    const char *header = "";
    if (info->format == KITH_FORMAT_DELIMITED) {
        const char quoted[] = {'\'', info->delimiter, '\'', '\0'};
        const char *blank = info->delimiter == ' ' ? "spaces" : "tabs";
        if (!asked->reading.delimiter && info->n_columns > 1)
            (void)snprintf(split, sizeof split, ", split at %s (--delimiter)",
                           strchr(" \t", info->delimiter) ? blank : quoted);
        if (asked->reading.header == KITH_HEADER_AUTO)
            header = info->has_header ? ", with a header (--header)" : ", no header (--header)";
    } else {
        (void)snprintf(split, sizeof split, ", %s%s", format_name(info->format),
                       info->is_zero_based ? " with indices from 0" : "");
    }
    size_t n_rows = info->first_row + info->n_rows;
    log_choice("%s: %s row%s%s, %s column%s%s%s", info->source, kith_with_commas(n_rows).text,
               kith_plural(n_rows), info->has_more ? " so far" : "",
               kith_with_commas(info->n_columns).text, kith_plural(info->n_columns), split, header);
}

static void log_number_formats(const settings *asked, const kith_table_info *info)
{
    if (info->decimal == ',' && !asked->given[OPTION_DECIMAL])
        log_choice("%s: numbers have decimal commas (--decimal)", info->source);
    if (info->has_plain_quotes && !asked->given[OPTION_PLAIN_QUOTES])
        log_choice("%s: quotes are part of the text (--plain-quotes)", info->source);
    if (info->n_missing > 0 && !asked->given[OPTION_MISSING])
        log_choice("%s: %s%s stands for a gap, as in the training file (--missing)", info->source,
                   info->missing[0], info->n_missing > 1 ? ", among others," : "");
    bool has_thousands = false;
    for (size_t c = 0; c < info->n_columns; c++) {
        const kith_column *column = &info->columns[c];
        has_thousands |= column->has_thousands;
        if (column->date_format)
            log_choice(
                "%s: column %zu holds dates or times like %s, taken as seconds (--date-format)",
                info->source, c + 1, column->date_format);
    }
    if (has_thousands && !asked->given[OPTION_DECIMAL])
        log_choice("%s: some numbers have thousands separators (--decimal)", info->source);
}

static void log_left_out(const kith_table_info *info)
{
    if (info->n_title_lines > 0)
        log_warning("%s: left out the first %s line%s as a title (--skip)", info->source,
                    kith_with_commas(info->n_title_lines).text, kith_plural(info->n_title_lines));
    if (info->n_empty_rows > 0)
        log_warning("%s: left out %s row%s with nothing but delimiters", info->source,
                    kith_with_commas(info->n_empty_rows).text, kith_plural(info->n_empty_rows));
    if (info->n_empty_columns > 0)
        log_choice("%s: left out %s empty column%s at the right", info->source,
                   kith_with_commas(info->n_empty_columns).text,
                   kith_plural(info->n_empty_columns));
    if (info->total_line > 0)
        log_warning("%s: left out line %zu, which holds the columns' totals", info->source,
                    info->total_line);
}

/* A --skip that is meant for one file's title would cost another file its first rows. */
static void log_shared_skip(const settings *asked, const kith_table *table)
{
    const kith_table_info *info = kith_table_describe(table);
    size_t n_lines = asked->skipped_lines.source;
    if (asked->second && asked->skipped_lines.is_shared && n_lines > 0 && is_delimited(table) &&
        !info->has_header)
        log_warning("%s: left out the first %s line%s; --skip N,M gives each file its own number",
                    info->source, kith_with_commas(n_lines).text, kith_plural(n_lines));
}

exit_code input_protect(const settings *asked, const char *path)
{
    if (output_would_replace(asked->output, path))
        return usage_error("-o %s would replace an input file: choose another name", asked->output);
    return SUCCESS;
}

void input_log(const settings *asked, const kith_table *table)
{
    const kith_table_info *info = kith_table_describe(table);
    log_dialect(asked, info);
    log_number_formats(asked, info);
    log_left_out(info);
    log_shared_skip(asked, table);
}

kith_status input_read_next(input *self, kith_error *error)
{
    kith_table *part;
    kith_status status = kith_table_stream_next(self->stream, &part, error);
    if (status)
        return status;
    kith_table_free(self->table);
    self->table = part;
    return KITH_OK;
}

exit_code input_read(const settings *asked, const char *path, input *self)
{
    if (input_protect(asked, path))
        return BAD_USAGE;
    if (kith_is_model_file(path))
        return fail("%s is a model file, which only the first file can be", path);

    self->missing = list_split(asked->missing ? asked->missing : "");
    kith_table_options reading = asked->reading;
    reading.n_skipped_lines = self->n_skipped_lines;
    reading.missing = (const char *const *)self->missing.items;
    reading.n_missing = self->missing.n_items;
    reading.like = self->like;
    reading.unused = self->unused;
    reading.may_map = true;
    reading.run = self->pace ? (kith_run){0} : with_progress;
    progress_begin("reading");
    kith_error error;
    kith_status status =
        self->pace ? kith_table_stream_open(path, &reading, self->pace, &self->stream, &error)
                   : kith_table_read(path, &reading, &self->table, &error);
    if (!status && self->stream)
        status = input_read_next(self, &error);
    if (!status && !input_has_more(self))
        input_log(asked, self->table);
    return log_outcome(status, NULL, &error);
}

/* Turns .../train-images-idx3-ubyte.gz into .../train-labels-idx1-ubyte.gz, or the same without
 * .gz, or the other way round. True if that file exists. */
static bool find_sibling_labels(const char *path, char sibling[PATH_MAX])
{
    int length = snprintf(sibling, PATH_MAX, "%s.gz", path) - (int)strlen(".gz");
    char *slash = strrchr(sibling, '/');
    char *images = strstr(slash ? slash : sibling, "images");
    if (!images || strlen(sibling) < strlen(path) + strlen(".gz"))
        return false;
    for (const char *letter = "labels"; *letter; letter++)
        *images++ = *letter;
    char *n_axes = strstr(images, "idx3");
    if (n_axes)
        n_axes[strlen("idx")] = '1';

    sibling[length] = '\0';
    if (access(sibling, F_OK) == 0)
        return true;
    char *suffix = strrchr(sibling, '.');
    if (suffix && strcmp(suffix, ".gz") == 0)
        *suffix = '\0';
    else
        sibling[length] = '.';
    return access(sibling, F_OK) == 0;
}

exit_code input_read_labels(const settings *asked, option_id option, const char *path, input *self)
{
    char sibling[PATH_MAX];
    const char *source = kith_table_describe(self->table)->source;
    if (!path && !asked->roles.label && is_array(self->table) &&
        find_sibling_labels(source, sibling)) {
        log_choice("the labels of %s are in %s (%s)", source, sibling, options[option].flag);
        path = sibling;
    }
    input file = {.n_skipped_lines = self->n_skipped_lines};
    exit_code code = path ? input_read(asked, path, &file) : SUCCESS;
    self->labels = file.table;
    list_free(&file.missing);
    return code;
}

bool input_has_text_file(const input *self)
{
    return (self->table && !is_array(self->table)) || (self->labels && !is_array(self->labels));
}

void input_free(input *self)
{
    kith_table_stream_free(self->stream);
    kith_table_free(self->table);
    kith_table_free(self->labels);
    list_free(&self->missing);
}
