#include "table/source.h"

#include "base/error.h"
#include "base/memory.h"
#include "table/decoder.h"
#include "table/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum {
    STORED_BYTES = 64 << 10,
    MAX_CALL_BYTES = 1 << 30, /* zlib counts in 32 bits */
    MAX_DEFLATE_RATIO = 1032, /* a match of 258 bytes in 2 bits */
    GZIP_WINDOW_BITS = 16 + MAX_WBITS,
};

static const size_t max_file_bytes = (size_t)KITH_MAX_FILE_GIB << 30;

struct kith_source {
    const char *name;
    int descriptor;
    bool has_ended; /* a terminal would wait for more if asked again */
    size_t size, n_fetched, n_produced;

    bool is_gzipped, is_inside_member;
    z_stream stream; /* in a plain file too, its input is what remains of `stored` */
    unsigned char stored[STORED_BYTES];

    bool is_decoded;
    kith_decoder decoder;

    char *ahead; /* peeked at, from `start` to `end` */
    size_t start, end, capacity;
};

static kith_status fail_system(const char *name, kith_error *error)
{
    return kith_fail(error, KITH_ERR_IO, "%s: cannot read it: %s", name, strerror(errno));
}

static kith_status fail_memory(const char *name, kith_error *error)
{
    return kith_fail(error, KITH_ERR_MEMORY, "%s: no memory to read it", name);
}

static kith_status fetch(kith_source *self, size_t n_bytes, void *out, size_t *n_read,
                         kith_error *error)
{
    *n_read = 0;
    while (*n_read < n_bytes && !self->has_ended) {
        ssize_t n = read(self->descriptor, (char *)out + *n_read, n_bytes - *n_read);
        if (n < 0 && errno == EINTR)
            continue;
        if (n < 0)
            return fail_system(self->name, error);
        self->has_ended = n == 0;
        *n_read += (size_t)n;
    }
    self->n_fetched += *n_read;
    return KITH_OK;
}

static kith_status fetch_stored(kith_source *self, kith_error *error)
{
    size_t n_read;
    kith_status status = fetch(self, sizeof self->stored, self->stored, &n_read, error);
    self->stream.next_in = self->stored;
    self->stream.avail_in = (uInt)n_read;
    return status;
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
    while (stream->avail_out > 0) {
        kith_status status = stream->avail_in ? KITH_OK : fetch_stored(self, error);
        if (status != KITH_OK)
            return status;
        if (stream->avail_in == 0 && !self->is_inside_member)
            break;
        int result = inflate(stream, Z_NO_FLUSH);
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

static kith_status fail_size(const kith_source *self, kith_error *error)
{
    return kith_fail(error, KITH_ERR_DATA, "%s: it holds over %d GiB, the limit: split it",
                     self->name, KITH_MAX_FILE_GIB);
}

static kith_status produce(kith_source *self, size_t n_bytes, char *out, size_t *n_read,
                           kith_error *error)
{
    for (*n_read = 0; *n_read < n_bytes;) {
        size_t n = kith_min(n_bytes - *n_read, MAX_CALL_BYTES);
        kith_status status = self->is_gzipped ? produce_inflated(self, n, out + *n_read, &n, error)
                                              : produce_plain(self, n, out + *n_read, &n, error);
        if (status != KITH_OK || n == 0)
            return status;
        *n_read += n;
        self->n_produced += n;
        if (self->n_produced > max_file_bytes)
            return fail_size(self, error);
    }
    return KITH_OK;
}

/* Gives at least `n_bytes`, unless the text ends, and up to KITH_DECODER_MIN_ROOM more. */
static kith_status produce_decoded(kith_source *self, size_t n_bytes, char *out, size_t *n_read,
                                   kith_error *error)
{
    kith_decoder *decoder = &self->decoder;
    for (*n_read = 0; *n_read < n_bytes;) {
        size_t n_asked = decoder->capacity - decoder->n_bytes, n;
        kith_status status = produce(self, n_asked, decoder->bytes + decoder->n_bytes, &n, error);
        decoder->n_bytes += n;
        bool is_done = decoder->n_bytes == 0;
        if (status == KITH_OK)
            status = kith_decoder_run(decoder, n_bytes - *n_read + KITH_DECODER_MIN_ROOM,
                                      out + *n_read, &n, n < n_asked, error);
        if (status != KITH_OK)
            return status;
        *n_read += n;
        if (is_done)
            break;
    }
    return KITH_OK;
}

static kith_status start(kith_source *self, kith_error *error)
{
    struct stat facts;
    if (self->descriptor < 0 || fstat(self->descriptor, &facts) != 0)
        return fail_system(self->name, error);
    if (S_ISDIR(facts.st_mode))
        return kith_fail(error, KITH_ERR_IO, "%s: it is a directory: name a file in it",
                         self->name);
    self->size = S_ISREG(facts.st_mode) ? (size_t)facts.st_size : 0;
    if (self->size > max_file_bytes)
        return fail_size(self, error);

    kith_status status = fetch_stored(self, error);
    if (status != KITH_OK || self->stream.avail_in < 2 || memcmp(self->stored, "\x1f\x8b", 2) != 0)
        return status;
    self->is_gzipped = inflateInit2(&self->stream, GZIP_WINDOW_BITS) == Z_OK;
    return self->is_gzipped ? KITH_OK : fail_memory(self->name, error);
}

kith_status kith_source_open(const char *path, const char *name, kith_source **out,
                             kith_error *error)
{
    *out = NULL;
    kith_source *self = calloc(1, sizeof *self);
    if (!self)
        return fail_memory(name, error);
    self->name = name;
    self->descriptor = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                              : open(path, O_RDONLY | O_CLOEXEC);
    kith_status status = start(self, error);
    if (status == KITH_OK)
        *out = self;
    else
        kith_source_close(self);
    return status;
}

void kith_source_close(kith_source *source)
{
    if (!source)
        return;
    if (source->is_gzipped)
        inflateEnd(&source->stream);
    if (source->is_decoded)
        kith_decoder_close(&source->decoder);
    if (source->descriptor >= 0)
        close(source->descriptor);
    free(source->ahead);
    free(source);
}

kith_status kith_source_decode(kith_source *source, const char *encoding, kith_error *error)
{
    kith_span held = {source->ahead + source->start, source->end - source->start};
    source->start = source->end;
    kith_status status = kith_decoder_open(&source->decoder, source->name, encoding, held, error);
    source->is_decoded = status == KITH_OK;
    return status;
}

kith_status kith_source_peek(kith_source *source, size_t n_bytes, kith_span *out, kith_error *error)
{
    size_t n_held = source->end - source->start;
    if (n_held < n_bytes) {
        if (!kith_reserve(&source->ahead, &source->capacity, n_bytes + KITH_DECODER_MIN_ROOM, 1))
            return fail_memory(source->name, error);
        memmove(source->ahead, source->ahead + source->start, n_held);
        size_t n_read;
        kith_status status = (source->is_decoded ? produce_decoded : produce)(
            source, n_bytes - n_held, source->ahead + n_held, &n_read, error);
        source->start = 0;
        source->end = n_held += n_read;
        if (status != KITH_OK)
            return status;
    }
    *out = (kith_span){source->ahead + source->start, kith_min(n_held, n_bytes)};
    return KITH_OK;
}

void kith_source_skip(kith_source *source, size_t n_bytes)
{
    source->start += n_bytes;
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
    if (source->size == 0)
        return max_file_bytes;
    return kith_min(source->size * (source->is_gzipped ? MAX_DEFLATE_RATIO : 1), max_file_bytes);
}
