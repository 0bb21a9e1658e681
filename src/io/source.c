#include "io/source.h"

#include "base/memory.h"
#include "base/message.h"
#include "base/parallel.h"
#include "table/limits.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum {
    INPUT_BYTES = 64 << 10,
    MAX_CALL_BYTES = 1 << 30, /* zlib counts in 32 bits */
    MAX_DEFLATE_RATIO = 1032, /* a match of 258 bytes in 2 bits */
    GZIP_WINDOW_BITS = 16 + MAX_WBITS,
    DECODER_ROOM = 64, /* in which iconv can always make headway */
};

struct kith_source {
    int descriptor;
    bool has_ended; /* a terminal would wait for more if asked again */
    size_t size, n_fetched, n_produced, max_bytes;
    double deadline; /* in seconds, after which a pipe is not waited for, or 0 */
    bool has_paused; /* it was silent until then */

    bool is_gzipped, is_inside_member;
    z_stream stream; /* in a plain file too, its input is what remains of `input` */
    unsigned char input[INPUT_BYTES];

    const char *encoding; /* NULL unless the text is decoded */
    iconv_t converter;
    char encoded[INPUT_BYTES]; /* that wait for it */
    size_t n_encoded, n_decoded_lines;
    char last_decoded;

    char *ahead; /* peeked at, from `start` to `end` */
    size_t start, end, capacity;
    bool is_fenced;
    size_t fence_start, fence_end;

    char name[];
};

static kith_status fail_system(const char *name, kith_error *error)
{
    return kith_fail(error, KITH_ERR_IO, "%s: cannot read it: %s", name, strerror(errno));
}

static kith_status fail_memory(const char *name, kith_error *error)
{
    return kith_fail(error, KITH_ERR_MEMORY, "%s: no memory to read it", name);
}

static bool is_silent_until_deadline(const kith_source *self)
{
    double left_ms = 1000 * (self->deadline - kith_seconds_now());
    struct pollfd input = {.fd = self->descriptor, .events = POLLIN};
    return poll(&input, 1, left_ms > 0 ? (int)left_ms : 0) <= 0;
}

/* Gives what one read gives, which is nothing only at the end or in a pause. So do the next few. */
static kith_status fetch(kith_source *self, size_t n_bytes, void *out, size_t *n_read,
                         kith_error *error)
{
    *n_read = 0;
    while (*n_read == 0 && !self->has_ended) {
        self->has_paused = self->deadline > 0 && is_silent_until_deadline(self);
        if (self->has_paused)
            break;
        ssize_t n = read(self->descriptor, out, n_bytes);
        if (n < 0 && errno == EINTR)
            continue;
        if (n < 0)
            return fail_system(self->name, error);
        self->has_ended = n == 0;
        *n_read = (size_t)n;
    }
    self->n_fetched += *n_read;
    return KITH_OK;
}

static kith_status produce_plain(kith_source *self, size_t n_bytes, void *out, size_t *n_read,
                                 kith_error *error)
{
    if (self->stream.avail_in == 0)
        return fetch(self, n_bytes, out, n_read, error);
    *n_read = kith_min(n_bytes, self->stream.avail_in);
    memcpy(out, self->stream.next_in, *n_read);
    self->stream.next_in += *n_read;
    self->stream.avail_in -= (uInt)*n_read;
    return KITH_OK;
}

/* Not gzread, which passes over whatever follows the last member: that could be appended rows. */
static kith_status produce_inflated(kith_source *self, size_t n_bytes, void *out, size_t *n_read,
                                    kith_error *error)
{
    z_stream *stream = &self->stream;
    stream->next_out = out;
    stream->avail_out = (uInt)n_bytes;
    while (stream->avail_out == n_bytes) {
        /* Even without input, zlib may have output left over. */
        bool can_go_on = stream->avail_in > 0 || self->is_inside_member;
        int result = can_go_on ? inflate(stream, Z_NO_FLUSH) : Z_BUF_ERROR;
        if (result == Z_BUF_ERROR) {
            size_t n_fetched;
            KITH_TRY(fetch(self, sizeof self->input, self->input, &n_fetched, error));
            stream->next_in = self->input;
            stream->avail_in = (uInt)n_fetched;
            if (n_fetched > 0)
                continue;
            if (self->has_paused || !self->is_inside_member)
                break;
        }
        self->is_inside_member = result != Z_STREAM_END;
        if (result == Z_STREAM_END)
            inflateReset(stream);
        else if (result == Z_MEM_ERROR)
            return fail_memory(self->name, error);
        else if (result != Z_OK)
            return kith_fail(error, KITH_ERR_DATA,
                             "%s: the gzip data is %s at byte %zu: copy or download the file again",
                             self->name, result == Z_BUF_ERROR ? "truncated" : "damaged",
                             self->n_fetched - stream->avail_in);
    }
    *n_read = n_bytes - stream->avail_out;
    return KITH_OK;
}

static kith_status produce_some(kith_source *self, size_t n_bytes, char *out, size_t *n_read,
                                kith_error *error)
{
    *n_read = 0;
    kith_status status = (self->is_gzipped ? produce_inflated : produce_plain)(
        self, kith_min(n_bytes, MAX_CALL_BYTES), out, n_read, error);
    self->n_produced += *n_read;
    if (kith_max(self->n_produced, self->size) > self->max_bytes)
        return kith_fail(error, KITH_ERR_DATA, "%s: it holds over %d GiB, the limit: split it",
                         self->name, KITH_MAX_FILE_GIB);
    return status;
}

static kith_status produce(kith_source *self, size_t n_bytes, char *out, size_t *n_read,
                           kith_error *error)
{
    *n_read = 0;
    for (size_t n = 1; n > 0 && *n_read < n_bytes; *n_read += n)
        KITH_TRY(produce_some(self, n_bytes - *n_read, out + *n_read, &n, error));
    return KITH_OK;
}

/* Decodes what fits. `is_last` says that no bytes will be added, as it must if none wait. */
static kith_status decode(kith_source *self, size_t n_bytes, char *out, size_t *n_written,
                          bool is_last, kith_error *error)
{
    char *from = self->encoded, *to = out;
    /* With no input, iconv gives up a letter that it held back in case an accent followed. */
    size_t result =
        iconv(self->converter, self->n_encoded ? &from : NULL, &self->n_encoded, &to, &n_bytes);
    bool is_invalid = result == (size_t)-1 && (errno == EILSEQ || (errno == EINVAL && is_last));
    memmove(self->encoded, from, self->n_encoded);
    *n_written = (size_t)(to - out);
    for (; out < to; self->last_decoded = *out++)
        self->n_decoded_lines += *out == '\r' || (*out == '\n' && self->last_decoded != '\r');
    if (!is_invalid)
        return KITH_OK;
    const kith_cause cause = {KITH_CODE_WRONG_ENCODING, .setting = KITH_SETTING_ENCODING};
    return kith_fail_because(error, KITH_ERR_DATA, cause, "%s: line %zu is not text in %s",
                             self->name, self->n_decoded_lines + 1,
                             kith_quote(self->encoding).text);
}

/* Gives at least `n_bytes`, unless the text ends, and up to DECODER_ROOM more. */
static kith_status produce_decoded(kith_source *self, size_t n_bytes, char *out, size_t *n_read,
                                   kith_error *error)
{
    *n_read = 0;
    for (bool is_last = false; *n_read < n_bytes && !self->has_paused;) {
        size_t n = 0;
        if (self->n_encoded > 0 || is_last)
            KITH_TRY(
                decode(self, n_bytes - *n_read + DECODER_ROOM, out + *n_read, &n, is_last, error));
        *n_read += n;
        if (is_last)
            break;
        if (n > 0)
            continue;
        KITH_TRY(produce_some(self, sizeof self->encoded - self->n_encoded,
                              self->encoded + self->n_encoded, &n, error));
        self->n_encoded += n;
        is_last = n == 0;
    }
    return KITH_OK;
}

kith_status kith_source_open(const char *path, const char *name, kith_source **out,
                             kith_error *error)
{
    kith_source *self = *out = calloc(1, sizeof *self + strlen(name) + 1);
    if (!self)
        return fail_memory(name, error);
    memcpy(self->name, name, strlen(name) + 1);
    kith_source_limit_size(self, true);
    self->descriptor = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                              : open(path, O_RDONLY | O_CLOEXEC);
    struct stat file;
    if (self->descriptor < 0 || fstat(self->descriptor, &file) != 0)
        return fail_system(name, error);
    if (S_ISDIR(file.st_mode))
        return kith_fail(error, KITH_ERR_IO, "%s: it is a directory: name a file in it", name);
    self->size = S_ISREG(file.st_mode) ? (size_t)file.st_size : 0;

    self->stream.next_in = self->input;
    for (size_t n = 1; n > 0 && self->n_fetched < 2; self->stream.avail_in += (uInt)n)
        KITH_TRY(fetch(self, sizeof self->input - self->n_fetched, self->input + self->n_fetched,
                       &n, error));
    if (memcmp(self->input, "\x1f\x8b", 2) != 0)
        return KITH_OK;
    self->is_gzipped = inflateInit2(&self->stream, GZIP_WINDOW_BITS) == Z_OK;
    return self->is_gzipped ? KITH_OK : fail_memory(name, error);
}

void kith_source_free(kith_source *source)
{
    if (!source)
        return;
    if (source->is_gzipped)
        inflateEnd(&source->stream);
    if (source->encoding)
        iconv_close(source->converter);
    if (source->descriptor >= 0)
        close(source->descriptor);
    free(source->ahead);
    free(source);
}

kith_status kith_source_decode(kith_source *source, const char *encoding, kith_error *error)
{
    /* To iconv, an empty name means the locale's encoding. */
    source->converter = *encoding ? iconv_open("UTF-8", encoding) : NULL;
    if (!*encoding || (intptr_t)source->converter == -1)
        return kith_fail_because(error, KITH_ERR_ARGUMENT,
                                 KITH_CAUSE(.setting = KITH_SETTING_ENCODING),
                                 "an encoding is a name such as windows-1252, latin1 or utf-16, "
                                 "but not %s: iconv -l lists them",
                                 kith_quote(encoding).text);
    source->encoding = encoding;
    source->n_encoded = source->end - source->start;
    assert(source->n_encoded <= sizeof source->encoded);
    memcpy(source->encoded, source->ahead + source->start, source->n_encoded);
    source->start = source->end;
    return KITH_OK;
}

kith_status kith_source_peek(kith_source *source, size_t n_bytes, kith_span *out, kith_error *error)
{
    size_t n_held = (source->is_fenced ? source->fence_end : source->end) - source->start;
    if (n_held < n_bytes && !source->is_fenced) {
        if (!kith_reserve(&source->ahead, &source->capacity, n_bytes + DECODER_ROOM, 1))
            return fail_memory(source->name, error);
        if (source->start > 0)
            memmove(source->ahead, source->ahead + source->start, n_held);
        source->start = 0;
        source->end = n_held;
        size_t n_read;
        KITH_TRY((source->encoding ? produce_decoded : produce)(
            source, n_bytes - n_held, source->ahead + n_held, &n_read, error));
        source->end = n_held += n_read;
    }
    *out = (kith_span){source->ahead + source->start, kith_min(n_held, n_bytes)};
    return KITH_OK;
}

void kith_source_skip(kith_source *source, size_t n_bytes)
{
    source->start += n_bytes;
}

void kith_source_unskip(kith_source *source, size_t n_bytes)
{
    source->start -= n_bytes;
}

kith_status kith_source_gather(kith_source *source, size_t n_least, size_t n_most, int patience_ms,
                               kith_span *out, kith_gathered *how, kith_error *error)
{
    size_t n_asked = kith_min(n_least, n_most);
    kith_status status = kith_source_peek(source, n_asked, out, error);
    source->deadline = kith_seconds_now() + patience_ms / 1000.0;
    /* In steps, so that a short file takes no more room than it needs. */
    while (status == KITH_OK && out->n_bytes == n_asked && n_asked < n_most) {
        n_asked = kith_min(kith_max(2 * n_asked, INPUT_BYTES), n_most);
        status = kith_source_peek(source, n_asked, out, error);
    }
    *how = out->n_bytes == n_most ? KITH_GATHERED_FULL
           : source->has_paused   ? KITH_GATHERED_PAUSED
                                  : KITH_GATHERED_LAST;
    source->deadline = 0;
    source->has_paused = false;
    return status;
}

void kith_source_fence(kith_source *source, size_t n_bytes)
{
    source->is_fenced = true;
    source->fence_start = source->start;
    source->fence_end = source->start + n_bytes;
}

void kith_source_unfence(kith_source *source, bool keeps_place)
{
    source->is_fenced = false;
    source->start = keeps_place ? source->start : source->fence_start;
}

void kith_source_limit_size(kith_source *source, bool is_limited)
{
    source->max_bytes = is_limited ? (size_t)KITH_MAX_FILE_GIB << 30 : SIZE_MAX;
}

void *kith_source_map(kith_source *source, size_t n_bytes, size_t item_bytes)
{
    /* Standard input may have been opened, and partly read, by another. */
    off_t fetched = source->is_gzipped ? -1 : lseek(source->descriptor, 0, SEEK_CUR);
    size_t offset = (size_t)fetched - source->stream.avail_in - (source->end - source->start);
    if (fetched < 0 || offset + n_bytes != source->size || offset % item_bytes != 0)
        return NULL;
    void *mapping = mmap(NULL, source->size, PROT_READ, MAP_SHARED, source->descriptor, 0);
    return mapping == MAP_FAILED ? NULL : mapping;
}

kith_status kith_source_read(kith_source *source, size_t n_bytes, void *out, size_t *n_read,
                             kith_error *error)
{
    size_t n_held = kith_min(source->end - source->start, n_bytes);
    if (n_held > 0)
        memcpy(out, source->ahead + source->start, n_held);
    source->start += n_held;
    kith_status status = produce(source, n_bytes - n_held, (char *)out + n_held, n_read, error);
    *n_read += n_held;
    return status;
}

size_t kith_source_size(const kith_source *source)
{
    return source->size;
}

size_t kith_source_position(const kith_source *source)
{
    return source->n_fetched;
}

size_t kith_source_bound(const kith_source *source)
{
    if (source->is_fenced)
        return source->fence_end - source->fence_start;
    if (source->size == 0)
        return source->max_bytes;
    return kith_min(source->size * (source->is_gzipped ? MAX_DEFLATE_RATIO : 1), source->max_bytes);
}
