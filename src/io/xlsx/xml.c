#include "base/fold.h"
#include "io/unpack/unpack.h"
#include "io/xlsx/xlsx.h"

#include <expat.h>

/* Real parts stay far below these. A longer name is cut, and so is none of ours. */
enum { READ_BYTES = 64 << 10, MAX_DEPTH = 64, NAME_BYTES = 24 };
static const size_t max_token_bytes = (size_t)KITH_MAX_CELL_MIB << 20;

typedef struct {
    kith_source *zip;
    const char *part;
    kith_tag_fn *visit;
    void *context;
    kith_error *error;
    kith_status status;

    XML_Parser parser;
    kith_writer text;
    size_t depth;
    char names[MAX_DEPTH + 1][NAME_BYTES]; /* of the open elements, from 1 */
} xml_reader;

static void release_reader(xml_reader *self)
{
    XML_ParserFree(self->parser);
    free(self->text.bytes);
}

static const char *local_name(const char *name)
{
    const char *colon = strchr(name, ':');
    return colon ? colon + 1 : name;
}

const char *kith_tag_attribute(const kith_tag *tag, const char *name)
{
    for (const char **pair = tag->attributes; *pair; pair += 2)
        if (strcmp(local_name(pair[0]), name) == 0)
            return pair[1];
    return "";
}

/* XML cannot hold control characters, so _x000D_ stands for a CR, and _x005F_ for an underscore. */
static bool is_escape(const char *p)
{
    return strncmp(p, "_x00", 4) == 0 && p[4] >= '0' && p[4] <= '7' && p[5] &&
           strchr("0123456789ABCDEFabcdef", p[5]) && p[6] == '_';
}

void kith_tag_add_run(const kith_tag *tag, kith_writer *string)
{
    /* A phonetic run tells how to pronounce the others. */
    if (!kith_tag_ends(tag, "t") || strcmp(tag->parent, "rPh") == 0)
        return;
    for (const char *p = tag->text.start; *p;) {
        unsigned long escaped = is_escape(p) ? strtoul(p + 2, NULL, 16) : 0;
        size_t n_bytes = escaped ? strlen("_x0000_") : 1 + strcspn(p + 1, "_");
        if (escaped)
            kith_write_unsigned(string, 1, escaped);
        else
            kith_write_bytes(string, p, n_bytes);
        p += n_bytes;
    }
}

static kith_status fail_part(const xml_reader *self, const char *problem)
{
    return kith_fail(self->error, KITH_ERR_DATA,
                     "%s: the workbook is damaged in its part %s (%s): save it again",
                     kith_source_name(self->zip), kith_quote(self->part).text, problem);
}

/* expat may still call a handler after it was stopped. */
static void keep_status(xml_reader *self, kith_status status)
{
    self->status = status;
    if (status)
        XML_StopParser(self->parser, XML_FALSE);
}

static void start_element(void *context, const char *name, const char **attributes)
{
    xml_reader *self = context;
    if (self->status)
        return;
    if (self->depth == MAX_DEPTH) {
        keep_status(self, fail_part(self, "elements nest too deeply"));
        return;
    }
    char *kept = self->names[++self->depth];
    name = local_name(name);
    *kith_append(kept, name, strnlen(name, NAME_BYTES - 1)) = '\0';
    self->text.n_bytes = 0;
    const kith_tag tag = {kept, self->names[self->depth - 1], .attributes = attributes};
    keep_status(self, self->visit(self->context, &tag, self->error));
}

static void add_text(void *context, const char *text, int n_bytes)
{
    xml_reader *self = context;
    if (self->status)
        return;
    kith_write_bytes(&self->text, text, (size_t)n_bytes);
    if (self->text.n_bytes > max_token_bytes)
        keep_status(self, kith_fail(self->error, KITH_ERR_DATA,
                                    "%s: it has a text of over %d MiB, the limit for a cell",
                                    kith_source_name(self->zip), KITH_MAX_CELL_MIB));
}

static void end_element(void *context, const char *name)
{
    (void)name;
    xml_reader *self = context;
    if (self->status)
        return;
    kith_write_unsigned(&self->text, 1, '\0');
    self->depth--;
    const kith_tag tag = {self->names[self->depth + 1], self->names[self->depth],
                          .text = {(char *)self->text.bytes, self->text.n_bytes - 1}};
    keep_status(self, self->text.failed ? kith_source_fail_memory(self->zip, self->error)
                                        : self->visit(self->context, &tag, self->error));
    self->text.n_bytes = 0;
}

/* The standard forbids one, and without it no entity can expand or name another file. */
static void refuse_doctype(void *context, const char *name, const char *system_id,
                           const char *public_id, int has_subset)
{
    (void)name, (void)system_id, (void)public_id, (void)has_subset;
    keep_status(context, fail_part(context, "it has a DOCTYPE"));
}

static kith_status fail_parser(const xml_reader *self)
{
    enum XML_Error code = XML_GetErrorCode(self->parser);
    KITH_TRY(self->status);
    return code == XML_ERROR_NO_MEMORY ? kith_source_fail_memory(self->zip, self->error)
                                       : fail_part(self, XML_ErrorString(code));
}

static kith_status parse(xml_reader *self, kith_archive *archive)
{
    XML_SetUserData(self->parser, self);
    XML_SetElementHandler(self->parser, start_element, end_element);
    XML_SetCharacterDataHandler(self->parser, add_text);
    XML_SetStartDoctypeDeclHandler(self->parser, refuse_doctype);
    for (size_t n_read = 1, n_total = 0, n_parsed = 0; n_read > 0;) {
        void *buffer = XML_GetBuffer(self->parser, READ_BYTES);
        if (!buffer)
            return fail_parser(self);
        KITH_TRY(kith_archive_read(archive, READ_BYTES, buffer, &n_read, self->error));
        n_total += n_read;
        KITH_TRY(kith_source_check_expansion(self->zip, kith_source_position(self->zip), n_total,
                                             self->error));
        if (XML_ParseBuffer(self->parser, (int)n_read, n_read == 0) != XML_STATUS_OK)
            return fail_parser(self);
        /* expat keeps an unfinished tag, and may scan it again with each buffer. */
        XML_Index index = XML_GetCurrentByteIndex(self->parser);
        n_parsed = index > 0 ? (size_t)index : n_parsed;
        if (n_total > n_parsed + 4 * max_token_bytes)
            return fail_part(self, "a tag does not end");
    }
    return KITH_OK;
}

kith_status kith_xml_read(kith_source *zip, const char *part, kith_tag_fn *visit, void *context,
                          kith_error *error)
{
    KITH_SCOPED(kith_archive_release) kith_archive archive = {KITH_ZIP, .input = zip};
    KITH_SCOPED(release_reader)
    xml_reader self = {zip, part, visit, context, error, .parser = XML_ParserCreate(NULL)};
    if (!self.parser)
        return kith_source_fail_memory(zip, error);
    const char *name;
    do
        KITH_TRY(kith_archive_next(&archive, &name, error));
    while (name && !kith_equals_any_case(name, part));
    return name ? parse(&self, &archive) : fail_part(&self, "it is lacking");
}
