#include "io/unpack/unpack.h"

#include "base/fold.h"
#include "base/message.h"
#include "table/limits.h"

/* The only file of an archive. */
typedef struct {
    kith_archive archive;
    bool has_ended;
    kith_list names;
} member_reader;

static kith_status fail_several(const kith_source *source, const kith_list *names,
                                kith_error *error)
{
    return kith_fail(error, KITH_ERR_DATA,
                     "%s: it is an archive of several files (%s): unpack it, and name one",
                     kith_source_name(source), names->phrase.text);
}

static kith_status next_member(member_reader *self, kith_error *error)
{
    const char *name;
    KITH_TRY(kith_archive_next(&self->archive, &name, error));
    self->has_ended = !name;
    if (!name)
        return kith_archive_check_end(&self->archive, error);
    kith_list_add(&self->names, kith_quote(name));
    return self->names.n_items > 1 ? fail_several(self->archive.input, &self->names, error)
                                   : KITH_OK;
}

static kith_status read_member(void *state, kith_source *input, size_t n_bytes, void *out,
                               size_t *n_read, kith_error *error)
{
    member_reader *self = state;
    if (!self->archive.input) {
        self->archive.input = input;
        KITH_TRY(next_member(self, error));
    }
    if (self->has_ended)
        return KITH_OK;
    KITH_TRY(kith_archive_read(&self->archive, n_bytes, out, n_read, error));
    return *n_read > 0 ? KITH_OK : next_member(self, error);
}

static void free_member(void *state)
{
    kith_archive_release(&((member_reader *)state)->archive);
    free(state);
}

static kith_status open_member(kith_source *source, kith_wrapping wrapping, kith_error *error)
{
    static const kith_source_filter filter = {read_member, free_member};
    member_reader *self = calloc(1, sizeof *self);
    if (self)
        self->archive.wrapping = wrapping;
    return kith_source_push(source, &filter, self, error);
}

/* Its directory is at its end, and tells a workbook from an archive. */
static kith_status open_zip(kith_source *source, bool *is_workbook, kith_error *error)
{
    KITH_TRY(kith_source_make_seekable(source, error));
    KITH_SCOPED(kith_archive_release) kith_archive zip = {KITH_ZIP, .input = source};
    kith_list names = {0};
    for (const char *name;;) {
        KITH_TRY(kith_archive_next(&zip, &name, error));
        *is_workbook = name && kith_equals_any_case(name, "xl/workbook.xml");
        if (*is_workbook)
            return KITH_OK;
        if (!name)
            break;
        if (strcmp(name, "xl/workbook.bin") == 0 || strcmp(name, "META-INF/manifest.xml") == 0)
            return kith_fail(error, KITH_ERR_DATA,
                             "%s: it is an xlsb or OpenDocument file: save it as xlsx or CSV UTF-8",
                             kith_source_name(source));
        kith_list_add(&names, kith_quote(name));
    }
    return names.n_items > 1 ? fail_several(source, &names, error)
                             : open_member(source, KITH_ZIP, error);
}

/* A tar file in the format of Unix V7 has zeros in place of a signature, as other binary files may.
 * What tells it is its header's sum of bytes, in which the sum's own digits count as spaces. */
static kith_status find_old_tar(kith_source *source, kith_wrapping *wrapping, kith_error *error)
{
    enum { HEADER_BYTES = 512, SUM_AT = 148, SUM_BYTES = 8 };
    bool has_zeros;
    kith_span header = {0};
    KITH_TRY(kith_source_matches(source, (kith_signature)KITH_SIGNATURE(257, "\0\0\0\0\0\0"),
                                 &has_zeros, error));
    if (has_zeros)
        KITH_TRY(kith_source_peek(source, HEADER_BYTES, &header, error));
    if (header.n_bytes < HEADER_BYTES)
        return KITH_OK;
    unsigned long sum = 0;
    for (size_t i = 0; i < HEADER_BYTES; i++)
        sum += i >= SUM_AT && i < SUM_AT + SUM_BYTES ? ' ' : (unsigned char)header.start[i];
    char stated[SUM_BYTES + 1] = "";
    memcpy(stated, header.start + SUM_AT, SUM_BYTES);
    *wrapping = strtoul(stated, NULL, 8) == sum ? KITH_TAR : KITH_UNWRAPPED;
    return KITH_OK;
}

static kith_status find_wrapping(kith_source *source, kith_wrapping *wrapping, kith_error *error)
{
    static const struct {
        kith_signature signature;
        kith_wrapping wrapping;
    } known[] = {
        {KITH_SIGNATURE(0, "\x1f\x8b"), KITH_GZIP},
        {KITH_SIGNATURE(0, "\3757zXZ"), KITH_XZ},
        {KITH_SIGNATURE(0, "\x28\xb5\x2f\xfd"), KITH_ZSTD},
        {KITH_SIGNATURE(0, "P*M\x18"), KITH_ZSTD}, /* a skippable frame, as pzstd writes first */
        {KITH_SIGNATURE(0, "PK\3\4"), KITH_ZIP},
        {KITH_SIGNATURE(4, "1AY&SY"), KITH_BZIP2},   /* after BZh and the level */
        {KITH_SIGNATURE(4, "\x17rE8P"), KITH_BZIP2}, /* likewise, if it is empty */
        {KITH_SIGNATURE(257, "ustar\0"), KITH_TAR},
        {KITH_SIGNATURE(257, "ustar  \0"), KITH_TAR},
    };
    /* An IDX file may have no line end for long, and is not to be waited for. */
    bool is_idx, matches;
    *wrapping = KITH_UNWRAPPED;
    KITH_TRY(kith_source_matches(source, (kith_signature)KITH_SIGNATURE(0, "\0"), &is_idx, error));
    for (size_t i = 0; !is_idx && !*wrapping && i < sizeof known / sizeof *known; i++) {
        KITH_TRY(kith_source_matches(source, known[i].signature, &matches, error));
        *wrapping = matches ? known[i].wrapping : KITH_UNWRAPPED;
    }
    return is_idx || *wrapping ? KITH_OK : find_old_tar(source, wrapping, error);
}

kith_status kith_unpack(kith_source *source, kith_packing *packing, kith_error *error)
{
    *packing = (kith_packing){0};
    for (size_t n_layers = 0; !packing->is_workbook; n_layers++) {
        kith_wrapping wrapping;
        KITH_TRY(find_wrapping(source, &wrapping, error));
        if (wrapping == KITH_UNWRAPPED)
            break;
        if (n_layers == KITH_MAX_WRAPPINGS)
            return kith_fail(error, KITH_ERR_DATA,
                             "%s: it is packed over %d times, the limit: unpack it",
                             kith_source_name(source), KITH_MAX_WRAPPINGS);
        packing->is_in_tar |= wrapping == KITH_TAR;
        KITH_TRY(wrapping == KITH_GZIP  ? kith_gunzip(source, error)
                 : wrapping == KITH_ZIP ? open_zip(source, &packing->is_workbook, error)
                                        : open_member(source, wrapping, error));
    }
    return KITH_OK;
}
