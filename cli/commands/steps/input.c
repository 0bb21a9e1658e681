#include "commands/steps/steps.h"

#include "base/system/paths.h"
#include "io/ids.h"
#include "io/model_file.h"
#include "table/place.h"

#include <strings.h>
#include <unistd.h>

static bool is_array(const kith_table *table)
{
    kith_format format = kith_table_describe(table)->format;
    return format == KITH_FORMAT_IDX || format == KITH_FORMAT_NPY;
}

static void log_dialect(const settings *asked, const kith_table_info *info)
{
    const char *split = "", *header = "";
    if (info->format == KITH_FORMAT_DELIMITED) {
        const char quoted[] = {'\'', info->delimiter, '\'', '\0'};
        const char *blank = info->delimiter == ' ' ? "spaces" : "tabs";
        if (info->sheet)
            split = text_of(", in sheet %s%s", kith_quote(info->sheet).text,
                            info->n_sheets > 1 ? text_of(" of %zu (--sheet)", info->n_sheets) : "");
        else if (!asked->reading.delimiter && info->n_columns > 1)
            split = text_of(", split at %s (--delimiter)",
                            strchr(" \t", info->delimiter) ? blank : quoted);
        if (asked->reading.header == KITH_HEADER_AUTO)
            header = info->has_header ? ", with a header (--header)" : ", no header (--header)";
    } else {
        split =
            text_of(", %s%s", format_name(info), info->is_zero_based ? " with indices from 0" : "");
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

static void log_left_out(const settings *asked, const kith_table_info *info)
{
    if (info->n_title_lines > 0)
        log_warning("%s: left out the first %s line%s as a title (--skip)", info->source,
                    kith_with_commas(info->n_title_lines).text, kith_plural(info->n_title_lines));
    if (info->n_subheader_lines > 0)
        log_warning("%s: left out %s under the header, as units or types and no data", info->source,
                    info->n_subheader_lines == 1
                        ? text_of("line %zu", info->subheader_line)
                        : text_of("lines %zu to %zu", info->subheader_line,
                                  info->subheader_line + info->n_subheader_lines - 1));
    if (info->n_empty_rows > 0)
        log_warning("%s: left out %s row%s with nothing but delimiters", info->source,
                    kith_with_commas(info->n_empty_rows).text, kith_plural(info->n_empty_rows));
    if (info->n_empty_columns > 0)
        log_detail("%s: left out %s empty column%s at the right", info->source,
                   kith_with_commas(info->n_empty_columns).text,
                   kith_plural(info->n_empty_columns));
    if (info->total_line > 0)
        log_warning("%s: left out line %zu, which holds the columns' totals", info->source,
                    info->total_line);
    /* A --skip that is meant for one file's title would cost another file its first rows. */
    size_t n_lines = asked->skipped_lines.source;
    if (asked->second && asked->skipped_lines.is_shared && n_lines > 0 &&
        info->format == KITH_FORMAT_DELIMITED && !info->has_header)
        log_warning("%s: left out the first %s line%s; --skip N,M gives each file its own number",
                    info->source, kith_with_commas(n_lines).text, kith_plural(n_lines));
}

void input_protect(const settings *asked, const char *path)
{
    if (output_would_replace(asked->output, path))
        usage_error("-o %s would replace an input file: choose another name", asked->output);
}

/* How a file was read, up to the end of this table. */
static void log_reading(const settings *asked, const kith_table *table)
{
    const kith_table_info *info = kith_table_describe(table);
    log_dialect(asked, info);
    log_number_formats(asked, info);
    log_left_out(asked, info);
}

static bool has_more(const input *file)
{
    return file->table && kith_table_describe(file->table)->has_more;
}

/* Yields `status`. An encoding that it suggests is for this file, and would garble the other. */
static kith_status suggest_encoding(session *work, const input *file, kith_status status)
{
    kith_cause *cause = &work->error.cause;
    if (!status || (cause->code != KITH_CODE_NOT_UTF8 && cause->code != KITH_CODE_UTF16))
        return status;
    const char *name = cause->code == KITH_CODE_UTF16 ? "utf-16" : "windows-1252";
    const text_pair *given = &work->asked->encodings;
    if (!work->asked->second || work->is_loaded)
        *cause = kith_suggest(*cause, "%s", name);
    else if (file->is_second)
        *cause = kith_suggest(*cause, "%s,%s", given->source ? given->source : "utf-8", name);
    else
        *cause = kith_suggest(*cause, "%s,%s", name, given->second ? given->second : "utf-8");
    return status;
}

/* A failure leaves the present part in place. */
static kith_status read_next_part(session *work, input *file)
{
    kith_table *part;
    KITH_TRY(
        suggest_encoding(work, file, kith_table_stream_next(file->stream, &part, &work->error)));
    kith_table_free(file->table);
    file->table = part;
    return KITH_OK;
}

/* UTF-8 needs no decoding, and a file that is not UTF-8 then gets the usual advice. */
static const char *encoding_of(const char *name)
{
    return name && strcasecmp(name, "utf-8") == 0 ? NULL : name;
}

void input_read(session *work, const char *path, const kith_stream_options *pace, input *file)
{
    const settings *asked = work->asked;
    input_protect(asked, path);
    if (kith_is_model_file(path))
        fail("%s is a model file, which only the first file can be", path);

    kith_table_options reading = asked->reading;
    bool is_second = file->is_second;
    reading.n_skipped_lines = is_second ? asked->skipped_lines.second : asked->skipped_lines.source;
    reading.encoding = encoding_of(is_second ? asked->encodings.second : asked->encodings.source);
    reading.sheet = is_second ? asked->sheets.second : asked->sheets.source;
    reading.missing = asked->missing.items;
    reading.n_missing = asked->missing.n_items;
    reading.like = file->like;
    reading.may_narrow = true;
    reading.unused = file->unused;
    reading.may_map = true;
    progress_begin("reading");
    if (pace) {
        kith_status status =
            kith_table_stream_open(path, &reading, pace, &file->stream, &work->error);
        check(work, suggest_encoding(work, file, status));
        check(work, read_next_part(work, file));
    } else {
        reading.run = with_progress;
        kith_status status = kith_table_read_keeping(
            path, &reading, work->keeps_text ? &work->text : NULL, &file->table, &work->error);
        check(work, suggest_encoding(work, file, status));
    }
    if (!has_more(file))
        log_reading(asked, file->table);
}

static kith_status answer_parts(session *work, answer_fn *answer, void *context)
{
    input *queries = &work->second;
    for (double done = 0; kith_table_describe(queries->table)->n_rows > 0;) {
        double read = kith_table_describe(queries->table)->share_read;
        progress_narrow(done, read);
        done = read;
        KITH_TRY(answer(context, queries->table));
        if (!has_more(queries))
            break;
        output_flush(work->out);
        if (work->out->failure)
            break;
        KITH_TRY(read_next_part(work, queries));
    }
    return KITH_OK;
}

void stream_queries(session *work, answer_fn *answer, void *context)
{
    bool in_parts = has_more(&work->second);
    kith_status status =
        in_parts ? answer_parts(work, answer, context) : answer(context, work->second.table);
    if (in_parts)
        log_reading(work->asked, work->second.table);
    /* The output reports its own failure. */
    check(work, status == KITH_ERR_CANCELLED ? KITH_OK : status);
}

/* Turns .../train-images-idx3-ubyte.gz into .../train-labels-idx1-ubyte.gz, or the same without
 * .gz, or the other way round. NULL unless that file exists. */
static const char *find_sibling_labels(const char *path)
{
    const char *images = strstr(kith_file_name(path), "images");
    if (!images)
        return NULL;
    char *sibling = text_of("%.*slabels%s", (int)(images - path), path, images + strlen("images"));
    char *n_axes = strstr(sibling + (images - path), "idx3"), *suffix = strrchr(sibling, '.');
    if (n_axes)
        n_axes[strlen("idx")] = '1';
    if (access(sibling, F_OK) == 0)
        return sibling;
    if (suffix && strcmp(suffix, ".gz") == 0)
        *suffix = '\0';
    else
        sibling = text_of("%s.gz", sibling);
    return access(sibling, F_OK) == 0 ? sibling : NULL;
}

void input_read_labels(session *work, option_id option, const char *path, input *file)
{
    const char *source = kith_table_describe(file->table)->source;
    if (!path && !work->asked->roles.label && is_array(file->table) &&
        (path = find_sibling_labels(source)))
        log_choice("the labels of %s are in %s (%s)", source, path, options[option].flag);
    input labels = {.is_second = file->is_second};
    if (path)
        input_read(work, path, NULL, &labels);
    file->labels = labels.table;
}

void input_read_ids(session *work, input *file)
{
    const settings *asked = work->asked;
    if (!asked->ids_from)
        return;
    input_protect(asked, asked->ids_from);
    const char *encoding = file->is_second ? asked->encodings.second : asked->encodings.source;
    const kith_status status = kith_ids_read(asked->ids_from, encoding_of(encoding),
                                             kith_table_describe(file->table)->n_rows,
                                             &work->diagnostics, &file->ids, &work->error);
    check(work, suggest_encoding(work, file, status));
}

void input_check_ids(const input *file, const kith_table *columns, const kith_role *roles)
{
    const size_t own = kith_column_of_role(columns, roles, KITH_ROLE_ID);
    if (file->ids && own != KITH_NO_COLUMN)
        usage_error("%s has ids of its own in column %s, so --ids-from cannot name its rows%s",
                    kith_table_describe(file->table)->source, kith_column_phrase(columns, own).text,
                    file->is_second ? "" : " unless --drop leaves that out");
}

bool input_has_text_file(const input *file)
{
    return (file->table && !is_array(file->table)) || (file->labels && !is_array(file->labels)) ||
           (file->ids && !is_array(file->ids));
}

bool input_has_workbook(const input *file)
{
    return (file->table && kith_table_describe(file->table)->sheet) ||
           (file->labels && kith_table_describe(file->labels)->sheet);
}
