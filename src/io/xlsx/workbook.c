/* The parts around a sheet: where it is, and the strings and styles that its cells refer to. */
#include "base/dictionary.h"
#include "base/fold.h"
#include "io/xlsx/xlsx.h"

typedef struct {
    const char *name; /* in the table's memory; NULL if none is chosen yet */
    size_t part;
    enum { AS_HIDDEN, AS_FIRST, BY_NUMBER, BY_NAME } how; /* the later outranks the earlier */
} sheet_choice;

typedef struct {
    kith_file_reader *reader;
    kith_workbook book;

    kith_dictionary sheet_ids; /* of the relationships that lead to... */
    kith_string_list sheet_parts;
    kith_phrase strings_part, styles_part;

    kith_list sheet_names;
    sheet_choice chosen;

    kith_dictionary format_ids; /* of the custom number formats, which have these kinds: */
    kith_writer format_kinds;
} workbook_reader;

static void release_strings(kith_string_list *list)
{
    free(list->text.bytes);
    free(list->ends);
}

static void release_workbook(workbook_reader *self)
{
    release_strings(&self->book.shared_strings);
    free(self->book.styles.bytes);
    kith_dictionary_release(&self->sheet_ids);
    release_strings(&self->sheet_parts);
    kith_dictionary_release(&self->format_ids);
    free(self->format_kinds.bytes);
}

static kith_status check_memory(const workbook_reader *self, bool has_memory, kith_error *error)
{
    return has_memory ? KITH_OK : kith_table_fail_memory(self->reader->table, error);
}

/* Adds `end` to the list's last string, and starts another. False if memory runs out. */
static bool end_string(kith_string_list *list, const char *end)
{
    kith_write_string(&list->text, end);
    if (list->text.failed ||
        !kith_reserve(&list->ends, &list->capacity, list->n_strings + 1, sizeof *list->ends))
        return false;
    list->ends[list->n_strings++] = list->text.n_bytes;
    return true;
}

static kith_status visit_relationship(void *context, const kith_tag *tag, kith_error *error)
{
    workbook_reader *self = context;
    if (!kith_tag_starts(tag, "Relationship"))
        return KITH_OK;
    /* The two editions of the standard differ in what comes before the last word. */
    const char *type = strrchr(kith_tag_attribute(tag, "Type"), '/');
    const char *target = kith_tag_attribute(tag, "Target");
    kith_phrase part =
        *target == '/' ? kith_phrase_of("%s", target + 1) : kith_phrase_of("xl/%s", target);
    if (type && strcmp(type, "/sharedStrings") == 0)
        self->strings_part = part;
    if (type && strcmp(type, "/styles") == 0)
        self->styles_part = part;
    if (!type || strcmp(type, "/worksheet") != 0)
        return KITH_OK;
    int32_t id = kith_dictionary_add(&self->sheet_ids, kith_span_of(kith_tag_attribute(tag, "Id")));
    bool is_new = (size_t)id == self->sheet_parts.n_strings;
    return check_memory(self, id >= 0 && (!is_new || end_string(&self->sheet_parts, part.text)),
                        error);
}

static kith_status consider_sheet(workbook_reader *self, const kith_tag *tag, kith_error *error)
{
    int32_t part =
        kith_dictionary_find(&self->sheet_ids, kith_span_of(kith_tag_attribute(tag, "id")));
    if (part < 0)
        return KITH_OK; /* a chart */
    const char *name = kith_tag_attribute(tag, "name"), *wanted = self->reader->options.sheet;
    kith_list_add(&self->sheet_names, kith_quote(name));
    sheet_choice sheet = {.part = (size_t)part, .how = AS_FIRST};
    if (wanted && kith_equals_any_case(wanted, name))
        sheet.how = BY_NAME;
    else if (wanted && strcmp(wanted, kith_phrase_of("%zu", self->sheet_names.n_items).text) == 0)
        sheet.how = BY_NUMBER;
    else if (wanted)
        return KITH_OK;
    else if (strcasestr(kith_tag_attribute(tag, "state"), "hidden"))
        sheet.how = AS_HIDDEN;
    if (self->chosen.name && self->chosen.how >= sheet.how)
        return KITH_OK;
    sheet.name = kith_table_keep(self->reader->table, kith_span_of(name));
    self->chosen = sheet;
    return check_memory(self, sheet.name, error);
}

static bool is_set(const kith_tag *tag, const char *attribute)
{
    const char *value = kith_tag_attribute(tag, attribute);
    return strcmp(value, "1") == 0 || strcmp(value, "true") == 0;
}

static kith_status visit_workbook(void *context, const kith_tag *tag, kith_error *error)
{
    workbook_reader *self = context;
    self->book.counts_from_1904 |= kith_tag_starts(tag, "workbookPr") && is_set(tag, "date1904");
    self->book.asks_to_recalculate |=
        kith_tag_starts(tag, "calcPr") && is_set(tag, "fullCalcOnLoad");
    return kith_tag_starts(tag, "sheet") ? consider_sheet(self, tag, error) : KITH_OK;
}

static kith_status visit_style(void *context, const kith_tag *tag, kith_error *error)
{
    workbook_reader *self = context;
    if (kith_tag_starts(tag, "numFmt") && strcmp(tag->parent, "numFmts") == 0) {
        int32_t format = kith_dictionary_add(&self->format_ids,
                                             kith_span_of(kith_tag_attribute(tag, "numFmtId")));
        KITH_TRY(check_memory(self, format >= 0, error));
        if ((size_t)format == self->format_kinds.n_bytes)
            kith_write_unsigned(&self->format_kinds, 1,
                                kith_custom_format_kind(kith_tag_attribute(tag, "formatCode")));
    } else if (kith_tag_starts(tag, "xf") && strcmp(tag->parent, "cellXfs") == 0) {
        const char *id = kith_tag_attribute(tag, "numFmtId");
        int32_t format = kith_dictionary_find(&self->format_ids, kith_span_of(id));
        kith_write_unsigned(&self->book.styles, 1,
                            format >= 0 ? self->format_kinds.bytes[format]
                                        : kith_builtin_format_kind(strtoul(id, NULL, 10)));
    }
    return check_memory(self, !self->format_kinds.failed && !self->book.styles.failed, error);
}

static kith_status visit_string(void *context, const kith_tag *tag, kith_error *error)
{
    workbook_reader *self = context;
    kith_string_list *strings = &self->book.shared_strings;
    kith_tag_add_run(tag, &strings->text);
    return check_memory(self, !kith_tag_ends(tag, "si") || end_string(strings, ""), error);
}

static kith_status choose_sheet(workbook_reader *self, kith_error *error)
{
    kith_source *zip = self->reader->source;
    kith_table_info *info = &self->reader->table->info;
    KITH_TRY(kith_xml_read(zip, "xl/_rels/workbook.xml.rels", visit_relationship, self, error));
    KITH_TRY(kith_xml_read(zip, "xl/workbook.xml", visit_workbook, self, error));
    info->sheet = self->chosen.name;
    info->n_sheets = self->sheet_names.n_items;
    if (info->n_sheets == 0)
        return kith_fail(error, KITH_ERR_DATA, "%s: the workbook has no sheet of cells",
                         info->source);
    if (info->sheet)
        return KITH_OK;
    return kith_fail_because(error, KITH_ERR_DATA, KITH_CAUSE(.setting = KITH_SETTING_SHEET),
                             "%s has no sheet %s; it has %s", info->source,
                             kith_quote(self->reader->options.sheet).text,
                             self->sheet_names.phrase.text);
}

kith_status kith_xlsx_start(kith_file_reader *reader, kith_error *error)
{
    KITH_TRY(kith_infer_take_options(reader->table, &reader->options, error));
    KITH_SCOPED(release_workbook) workbook_reader self = {.reader = reader};
    KITH_TRY(choose_sheet(&self, error));
    if (*self.styles_part.text)
        KITH_TRY(kith_xml_read(reader->source, self.styles_part.text, visit_style, &self, error));
    if (*self.strings_part.text)
        KITH_TRY(kith_xml_read(reader->source, self.strings_part.text, visit_string, &self, error));
    KITH_TRY(kith_sheet_convert(reader, &self.book,
                                kith_string_list_get(&self.sheet_parts, self.chosen.part), error));
    kith_job_start(&reader->job, &reader->options.run, kith_source_size(reader->source));
    return kith_csv_start(reader, error);
}
