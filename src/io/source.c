#include "io/source.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/system/pipes.h"
#include "table/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    INPUT_BYTES = 64 << 10,
    MAX_CALL_BYTES = 1 << 30, /* zlib counts in 32 bits */
    FILTER_ROOM = 64,         /* in which iconv can always make headway */
};

/* What a source shares with the inputs of its filters. */
typedef struct {
    int descriptor;
    bool has_ended; /* a terminal would wait for more if asked again */
    size_t size, n_fetched, max_bytes;
    double expansion; /* of the user's file into this one, if this is a copy; else 1 */
    double deadline;  /* in seconds, after which a pipe is not waited for, or 0 */
    bool has_paused;  /* it was silent until then */
    kith_status status;
    kith_error failure;
    char name[];
} stored_file;

struct kith_source {
    stored_file *file;
    const kith_source_filter *filter; /* NULL if the bytes come straight from the file */
    void *state;
    kith_source *input;
    size_t n_produced;

    char *ahead; /* peeked at, from `start` to `end` */
    size_t start, end, capacity;
    bool is_fenced;
    size_t fence_start, fence_end;
};

static kith_status fail_system(const stored_file *file, kith_error *error)
{
    return kith_fail(error, KITH_ERR_IO, "%s: cannot read it: %s", file->name, strerror(errno));
}

kith_status kith_source_fail_memory(const kith_source *source, kith_error *error)
{
    return kith_fail(error, KITH_ERR_MEMORY, "%s: no memory to read it", source->file->name);
}

static bool is_silent_until_deadline(const stored_file *file)
{
    double left_ms = 1000 * (file->deadline - kith_seconds_now());
    struct pollfd input = {.fd = file->descriptor, .events = POLLIN};
    return poll(&input, 1, left_ms > 0 ? (int)left_ms : 0) <= 0;
}

static kith_status fetch(stored_file *file, size_t n_bytes, void *out, size_t *n_read,
                         kith_error *error)
{
    while (*n_read == 0 && !file->has_ended) {
        file->has_paused = file->deadline > 0 && is_silent_until_deadline(file);
        if (file->has_paused)
            break;
        ssize_t n = read(file->descriptor, out, n_bytes);
        if (n < 0 && errno == EINTR)
            continue;
        if (n < 0)
            return fail_system(file, error);
        file->has_ended = n == 0;
        *n_read = (size_t)n;
    }
    file->n_fetched += *n_read;
    return KITH_OK;
}

static size_t max_expanded_bytes(size_t n_stored)
{
    return kith_max((size_t)KITH_FREE_EXPANSION_MIB << 20,
                    kith_product(n_stored, KITH_MAX_EXPANSION));
}

kith_status kith_source_check_expansion(const kith_source *source, size_t n_stored, size_t n_bytes,
                                        kith_error *error)
{
    if (n_bytes <= max_expanded_bytes((size_t)((double)n_stored / source->file->expansion)))
        return KITH_OK;
    return kith_fail(error, KITH_ERR_DATA,
                     "%s: it expands to over %d MiB and over %d times its size, the limit: if you "
                     "trust it, unpack it, or save it as CSV",
                     source->file->name, KITH_FREE_EXPANSION_MIB, KITH_MAX_EXPANSION);
}

/* Gives what one read gives, which is nothing only at the end or in a pause. */
static kith_status produce(kith_source *self, size_t n_bytes, void *out, size_t *n_read,
                           kith_error *error)
{
    stored_file *file = self->file;
    *n_read = 0;
    n_bytes = kith_min(n_bytes, MAX_CALL_BYTES);
    /* Nothing is read after a failure, and whoever asks again gets the same one. */
    if (!file->status)
        file->status = self->filter ? self->filter->read(self->state, self->input, n_bytes, out,
                                                         n_read, &file->failure)
                                    : fetch(file, n_bytes, out, n_read, &file->failure);
    if (file->status)
        return kith_fail_because(error, file->status, file->failure.cause, "%s",
                                 file->failure.message);
    self->n_produced += *n_read;
    if (kith_max(self->n_produced, file->size) > file->max_bytes)
        return kith_fail(error, KITH_ERR_DATA, "%s: it holds over %d GiB, the limit: split it",
                         file->name, KITH_MAX_FILE_GIB);
    /* By what has been fetched and not by the size, so that a large file is refused as soon. */
    return self->filter
               ? kith_source_check_expansion(self, file->n_fetched, self->n_produced, error)
               : KITH_OK;
}

kith_status kith_source_open(const char *path, const char *name, kith_source **out,
                             kith_error *error)
{
    *out = calloc(1, sizeof **out);
    stored_file *file = *out ? calloc(1, sizeof *file + strlen(name) + 1) : NULL;
    if (!file)
        return kith_fail(error, KITH_ERR_MEMORY, "%s: no memory to read it", name);
    (*out)->file = file;
    memcpy(file->name, name, strlen(name) + 1);
    file->expansion = 1;
    kith_source_limit_size(*out, true);
    file->descriptor = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                              : open(path, O_RDONLY | O_CLOEXEC);
    struct stat about;
    if (file->descriptor < 0 || fstat(file->descriptor, &about) != 0)
        return fail_system(file, error);
    if (S_ISDIR(about.st_mode))
        return kith_fail(error, KITH_ERR_IO, "%s: it is a directory: name a file in it", name);
    file->size = S_ISREG(about.st_mode) ? (size_t)about.st_size : 0;
    return KITH_OK;
}

/* Leaves it with its file alone. */
static void drop_filters(kith_source *self)
{
    if (self->filter) {
        self->filter->free(self->state);
        drop_filters(self->input);
        free(self->input);
    }
    free(self->ahead);
    *self = (kith_source){.file = self->file};
}

void kith_source_free(kith_source *source)
{
    if (!source)
        return;
    drop_filters(source);
    if (source->file && source->file->descriptor >= 0)
        close(source->file->descriptor);
    free(source->file);
    free(source);
}

const char *kith_source_name(const kith_source *source)
{
    return source->file->name;
}

kith_status kith_source_push(kith_source *source, const kith_source_filter *filter, void *state,
                             kith_error *error)
{
    kith_source *input = state ? malloc(sizeof *input) : NULL;
    if (!input) {
        if (state)
            filter->free(state);
        return kith_source_fail_memory(source, error);
    }
    *input = *source;
    *source = (kith_source){input->file, filter, state, .input = input};
    return KITH_OK;
}

static kith_status fill(kith_source *self, size_t n_bytes, kith_error *error)
{
    size_t room = kith_max(n_bytes, INPUT_BYTES) + FILTER_ROOM;
    if (!kith_reserve(&self->ahead, &self->capacity, room, 1))
        return kith_source_fail_memory(self, error);
    self->end -= self->start;
    if (self->start > 0)
        memmove(self->ahead, self->ahead + self->start, self->end);
    self->start = 0;
    for (size_t n = 1; n > 0 && self->end < n_bytes; self->end += n)
        KITH_TRY(produce(self, room - self->end, self->ahead + self->end, &n, error));
    return KITH_OK;
}

kith_status kith_source_peek(kith_source *source, size_t n_bytes, kith_span *out, kith_error *error)
{
    if (source->end - source->start < n_bytes && !source->is_fenced)
        KITH_TRY(fill(source, n_bytes, error));
    size_t n_held = (source->is_fenced ? source->fence_end : source->end) - source->start;
    *out = (kith_span){source->ahead + source->start, kith_min(n_held, n_bytes)};
    return KITH_OK;
}

kith_status kith_source_peek_ready(kith_source *source, size_t n_least, kith_span *out,
                                   bool *has_paused, kith_error *error)
{
    if (!has_paused)
        source->file->deadline = 0;
    KITH_TRY(kith_source_peek(source, n_least, out, error));
    out->n_bytes = source->end - source->start;
    if (has_paused)
        *has_paused = source->file->has_paused;
    return KITH_OK;
}

kith_status kith_source_matches(kith_source *source, kith_signature signature, bool *matches,
                                kith_error *error)
{
    *matches = true;
    for (size_t i = 0; *matches && i < signature.offset + signature.bytes.n_bytes; i++) {
        kith_span start;
        KITH_TRY(kith_source_peek(source, i + 1, &start, error));
        *matches =
            start.n_bytes > i &&
            (i < signature.offset ? start.start[i] != '\n' && start.start[i] != '\r'
                                  : start.start[i] == signature.bytes.start[i - signature.offset]);
    }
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

kith_status kith_source_read(kith_source *source, size_t n_bytes, void *out, size_t *n_read,
                             kith_error *error)
{
    *n_read = kith_min(source->end - source->start, n_bytes);
    if (*n_read > 0)
        memcpy(out, source->ahead + source->start, *n_read);
    source->start += *n_read;
    for (size_t n = 1; n > 0 && *n_read < n_bytes; *n_read += n)
        KITH_TRY(produce(source, n_bytes - *n_read, (char *)out + *n_read, &n, error));
    return KITH_OK;
}

kith_status kith_source_gather(kith_source *source, size_t n_least, size_t n_most, int patience_ms,
                               kith_span *out, kith_gathered *how, kith_error *error)
{
    stored_file *file = source->file;
    size_t n_asked = kith_min(n_least, n_most);
    kith_status status = kith_source_peek(source, n_asked, out, error);
    file->deadline = kith_seconds_now() + patience_ms / 1000.0;
    /* In steps, so that a short file takes no more room than it needs. */
    while (status == KITH_OK && out->n_bytes == n_asked && n_asked < n_most) {
        n_asked = kith_min(kith_max(2 * n_asked, INPUT_BYTES), n_most);
        status = kith_source_peek(source, n_asked, out, error);
    }
    *how = out->n_bytes == n_most ? KITH_GATHERED_FULL
           : file->has_paused     ? KITH_GATHERED_PAUSED
                                  : KITH_GATHERED_LAST;
    file->deadline = 0;
    file->has_paused = false;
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
    source->file->max_bytes = is_limited ? (size_t)KITH_MAX_FILE_GIB << 30 : SIZE_MAX;
}

/* Of the next byte in a plain file, or -1. Standard input may have been partly read by another. */
static off_t offset_in_file(const kith_source *self)
{
    off_t fetched = self->filter ? -1 : lseek(self->file->descriptor, 0, SEEK_CUR);
    return fetched < 0 || self->file->size == 0 ? -1 : fetched - (off_t)(self->end - self->start);
}

int kith_source_mappable(const kith_source *source, size_t n_bytes, size_t item_bytes)
{
    off_t offset = offset_in_file(source);
    bool fits = offset >= 0 && (size_t)offset + n_bytes == source->file->size &&
                (size_t)offset % item_bytes == 0;
    return fits ? source->file->descriptor : -1;
}

static kith_status copy_rest(kith_source *self, int copy, size_t *n_copied, kith_error *error)
{
    for (kith_span rest;;) {
        KITH_TRY(kith_source_peek_ready(self, 1, &rest, NULL, error));
        if (rest.n_bytes == 0)
            return KITH_OK;
        ssize_t n_written = write(copy, rest.start, rest.n_bytes);
        if (n_written <= 0)
            return fail_system(self->file, error);
        kith_source_skip(self, (size_t)n_written);
        *n_copied += (size_t)n_written;
    }
}

kith_status kith_source_make_seekable(kith_source *source, kith_error *error)
{
    stored_file *file = source->file;
    if (offset_in_file(source) == 0)
        return KITH_OK;
    int copy = kith_scratch_file();
    if (copy < 0)
        return fail_system(file, error);
    size_t n_copied = 0;
    kith_status status = copy_rest(source, copy, &n_copied, error);
    drop_filters(source);
    close(file->descriptor);
    file->descriptor = copy;
    file->size = n_copied;
    if (n_copied > file->n_fetched)
        file->expansion *= (double)n_copied / (double)file->n_fetched;
    return status;
}

off_t kith_source_seek(kith_source *source, off_t offset, int whence)
{
    source->start = source->end = source->n_produced = source->file->n_fetched = 0;
    source->file->has_ended = false;
    return lseek(source->file->descriptor, offset, whence);
}

void kith_source_replace(kith_source *source, void *bytes, size_t n_bytes)
{
    drop_filters(source);
    source->ahead = bytes;
    source->end = source->capacity = source->file->size = source->file->n_fetched = n_bytes;
    source->file->has_ended = true;
}

size_t kith_source_size(const kith_source *source)
{
    return source->file->size;
}

size_t kith_source_position(const kith_source *source)
{
    return source->file->n_fetched;
}

size_t kith_source_bound(const kith_source *source)
{
    const stored_file *file = source->file;
    if (source->is_fenced)
        return source->fence_end - source->fence_start;
    if (file->size == 0)
        return file->max_bytes;
    return kith_min(source->filter ? max_expanded_bytes(file->size) : file->size, file->max_bytes);
}
