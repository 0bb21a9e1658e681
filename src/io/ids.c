/* Ids may be any text, such as the words of a vocabulary, so a plain file of them is split into
 * lines and no more. A file is a table only if its name or its signature says so. */
#include "io/ids.h"

#include "base/diagnostics.h"
#include "base/fold.h"
#include "base/message.h"
#include "base/system/paths.h"
#include "io/reader.h"
#include "schema/names.h"

typedef struct {
    const char *source;
    kith_writer texts; /* each ends with a NUL */
    size_t n_ids;
    size_t first_blank; /* the line or row, from 1; 0 if there is none so far */
    bool has_header;
} id_list;

static void release_list(id_list *list)
{
    free(list->texts.bytes);
}

/* Blanks may only end the file, as to pass over one would shift the later ids. Spaces in front
 * stay, as tokens have them. */
static kith_status append(id_list *list, kith_span id, size_t line, kith_error *error)
{
    while (id.n_bytes > 0 && (id.start[id.n_bytes - 1] == ' ' || id.start[id.n_bytes - 1] == '\t'))
        id.n_bytes--;
    if (id.n_bytes == 0) {
        list->first_blank = list->first_blank ? list->first_blank : line;
        return KITH_OK;
    }
    if (list->first_blank)
        return kith_fail(error, KITH_ERR_DATA, "%s: line %zu has no id", list->source,
                         list->first_blank);
    const kith_flaw *flaw = kith_cell_check(id);
    if (flaw)
        return kith_fail_because(error, KITH_ERR_DATA,
                                 KITH_CAUSE(flaw->code, .setting = flaw->setting),
                                 "%s: line %zu: %s", list->source, line, flaw->text);
    kith_write_bytes(&list->texts, id.start, id.n_bytes);
    kith_write_bytes(&list->texts, "", 1);
    list->n_ids++;
    return KITH_OK;
}

static size_t count_until(kith_span text, size_t start, const char *marks)
{
    size_t end = start;
    while (end < text.n_bytes && !(text.start[end] && strchr(marks, text.start[end])))
        end++;
    return end - start;
}

static kith_status list_lines(kith_source *source, id_list *list, kith_error *error)
{
    kith_span text;
    size_t n_wanted = 1 << 15;
    do
        KITH_TRY(kith_source_peek(source, n_wanted *= 2, &text, error));
    while (text.n_bytes == n_wanted);
    for (size_t at = 0, line = 1; at < text.n_bytes; line++) {
        const kith_span id = {text.start + at, count_until(text, at, "\r\n")};
        KITH_TRY(append(list, id, line, error));
        at += id.n_bytes + 1;
        at += at < text.n_bytes && text.start[at - 1] == '\r' && text.start[at] == '\n';
    }
    return KITH_OK;
}

/* Of several columns, it takes the one that is named "id", or else the only one with such a name.
 */
static kith_status list_cells(const kith_table *table, id_list *list, kith_error *error)
{
    const kith_table_info *info = kith_table_describe(table);
    char buffer[KITH_CELL_BYTES];
    size_t column = 0, n_named = 0;
    list->has_header = info->n_columns > 1;
    for (size_t c = 0; list->has_header && c < info->n_columns; c++) {
        const char *name = kith_table_text(table, 0, c, buffer);
        if (kith_equals_any_case(name, "id")) {
            column = c;
            n_named = 1;
            break;
        }
        if (kith_name_is_id(name) && n_named++ == 0)
            column = c;
    }
    if (list->has_header && n_named != 1)
        return kith_fail(error, KITH_ERR_DATA,
                         "%s has %zu columns: keep only that of the ids, or name it id",
                         list->source, info->n_columns);
    for (size_t row = 0; row < info->n_rows; row++)
        KITH_TRY(append(list, kith_span_of(kith_table_text(table, row, column, buffer)),
                        kith_table_line(table, row), error));
    return KITH_OK;
}

static kith_status make_table(const id_list *list, size_t n_rows, kith_diagnostics *diagnostics,
                              kith_table **out, kith_error *error)
{
    const size_t n = list->n_ids;
    KITH_SCOPED(kith_arena_release) kith_arena memory = {0};
    const char **texts = kith_arena_take(&memory, n, sizeof *texts);
    int64_t *integers = kith_arena_take(&memory, n, sizeof *integers);
    int32_t *codes = kith_arena_take(&memory, n, sizeof *codes);
    if (memory.failed || list->texts.failed)
        return kith_fail_memory(error, "to read %s", list->source);
    size_t last_word = SIZE_MAX;
    const char *text = (const char *)list->texts.bytes;
    for (size_t i = 0; i < n; i++, text += strlen(text) + 1) {
        texts[i] = text;
        codes[i] = (int32_t)i;
        last_word = kith_number_parse_plain(text, &integers[i]) ? last_word : i;
    }
    const bool is_named = n > 0 && (list->has_header || kith_equals_any_case(*texts, "id") ||
                                    (last_word == 0 && n > 2));
    const size_t first = is_named || n == n_rows + 1;
    if (n - first != n_rows)
        return kith_fail(error, KITH_ERR_DATA, "%s has %zu id%s%s, for %zu row%s", list->source,
                         n - first, kith_plural(n - first), first ? " under its header" : "",
                         n_rows, kith_plural(n_rows));
    if (first && !is_named)
        kith_diagnose(diagnostics, KITH_WARNING, KITH_CAUSE(0),
                      "%s has one line more than there are rows, so its first, %s, is taken for a "
                      "header",
                      list->source, kith_quote(*texts).text);
    const kith_column_data column =
        last_word == SIZE_MAX || last_word < first
            ? (kith_column_data){.kind = KITH_DATA_INT64, .values = integers + first}
            : (kith_column_data){.kind = KITH_DATA_CATEGORY,
                                 .values = codes,
                                 .levels = texts + first,
                                 .n_levels = n_rows};
    return kith_table_create(list->source, &column, 1, n_rows, NULL, out, error);
}

/* Neither spaces nor bars divide ids. */
static kith_status start_csv(kith_file_reader *reader, kith_error *error)
{
    kith_span text;
    KITH_TRY(kith_source_peek(reader->source, 1 << 16, &text, error));
    if (count_until(text, 0, ",;\t\r\n") == count_until(text, 0, "\r\n"))
        reader->options.delimiter = ',';
    return kith_csv_start(reader, error);
}

kith_status kith_ids_read(const char *path, const char *encoding, size_t n_rows,
                          kith_diagnostics *diagnostics, kith_table **out, kith_error *error)
{
    *out = NULL;
    const kith_table_options options = {
        .header = KITH_HEADER_NO, .encoding = encoding, .unused = (const char *[]){"1", NULL}};
    KITH_SCOPED(kith_file_reader_close) kith_file_reader reader = {0};
    KITH_TRY(kith_file_reader_open(path, &options, KITH_BLOCK_BYTES, &reader, error));
    KITH_TRY(kith_file_reader_start(&reader, error));
    const char *name = kith_file_name(path);
    if (!reader.read_rows && (strcasestr(name, ".csv") || strcasestr(name, ".tsv")))
        KITH_TRY(start_csv(&reader, error));
    if (reader.read_rows)
        KITH_TRY(reader.read_rows(&reader, error));
    if (reader.array.n_axes > 0) {
        *out = kith_steal(&reader.table);
        return KITH_OK;
    }
    KITH_SCOPED(release_list) id_list list = {.source = reader.table->info.source};
    KITH_TRY(reader.read_rows ? list_cells(reader.table, &list, error)
                              : list_lines(reader.source, &list, error));
    return make_table(&list, n_rows, diagnostics, out, error);
}
