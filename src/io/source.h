/* The bytes of a file or a pipe, as they come out of any filters that decompress or decode them. */
#ifndef KITH_IO_SOURCE_H
#define KITH_IO_SOURCE_H

#include "base/scope.h"
#include "base/span.h"

#include <sys/types.h>

typedef struct kith_source kith_source;

/* `name` is for messages. Free the source even after a failure. */
kith_status kith_source_open(const char *path, const char *name, kith_source **out,
                             kith_error *error);
void kith_source_free(kith_source *source);
KITH_DEFINE_RELEASE(kith_source)

const char *kith_source_name(const kith_source *source);
kith_status kith_source_fail_memory(const kith_source *source, kith_error *error);

/* Shows the next `n_bytes` without consuming them; fewer only at the end of the file. They stay
 * valid until the next peek or read. */
kith_status kith_source_peek(kith_source *source, size_t n_bytes, kith_span *out,
                             kith_error *error);

/* Bytes by which a kind of file is known. */
typedef struct {
    size_t offset;
    kith_span bytes;
} kith_signature;

#define KITH_SIGNATURE(offset, literal)                                                            \
    {                                                                                              \
        offset,                                                                                    \
        {                                                                                          \
            literal, sizeof(literal) - 1                                                           \
        }                                                                                          \
    }

/* No signature holds or follows a line end, so a pipe need not send more than its first line. */
kith_status kith_source_matches(kith_source *source, kith_signature signature, bool *matches,
                                kith_error *error);

/* Consumes bytes that the last peek showed. */
void kith_source_skip(kith_source *source, size_t n_bytes);

/* Consumes the next `n_bytes`; fewer only at the end of the file. */
kith_status kith_source_read(kith_source *source, size_t n_bytes, void *out, size_t *n_read,
                             kith_error *error);

/* Gives back the last `n_bytes` that were skipped, with no peek since. */
void kith_source_unskip(kith_source *source, size_t n_bytes);

typedef enum { KITH_GATHERED_FULL, KITH_GATHERED_PAUSED, KITH_GATHERED_LAST } kith_gathered;

/* As a peek of `n_most`. But once there are `n_least`, a pipe gets `patience_ms` to send the rest.
 */
kith_status kith_source_gather(kith_source *source, size_t n_least, size_t n_most, int patience_ms,
                               kith_span *out, kith_gathered *how, kith_error *error);

/* Until it is unfenced, peeks see the file end after `n_bytes` of those that the last one showed.
 * Unless `keeps_place`, unfencing gives back all that was skipped meanwhile. */
void kith_source_fence(kith_source *source, size_t n_bytes);
void kith_source_unfence(kith_source *source, bool keeps_place);

/* The file's size is limited, unless a reader says that it does not keep what it reads. */
void kith_source_limit_size(kith_source *source, bool is_limited);

/* The descriptor of the whole file, in which just `n_bytes` must remain, aligned to `item_bytes`.
 * -1 if it is no such plain file. */
int kith_source_mappable(const kith_source *source, size_t n_bytes, size_t item_bytes);

/* The file's size as stored (0 for a pipe), and how much of that has been fetched. */
size_t kith_source_size(const kith_source *source);
size_t kith_source_position(const kith_source *source);

/* An upper bound on all the bytes that the source can give. */
size_t kith_source_bound(const kith_source *source);

/* ---- Filters ---- */

typedef struct {
    /* Gives from 1 to `n_bytes`, or none at the end or in a pause of `input`. For a peek, `n_bytes`
     * is enough for any character. */
    kith_status (*read)(void *state, kith_source *input, size_t n_bytes, void *out, size_t *n_read,
                        kith_error *error);
    void (*free)(void *state);
} kith_source_filter;

/* Passes the rest of the source through the filter. It owns `state` even after a failure, and takes
 * NULL for a lack of memory. */
kith_status kith_source_push(kith_source *source, const kith_source_filter *filter, void *state,
                             kith_error *error);

/* Makes peeks give the text in UTF-8. `encoding` must outlive the source. */
kith_status kith_source_decode(kith_source *source, const char *encoding, kith_error *error);

/* A peek of all that is at hand. That is under `n_least` only at the end, or if `*has_paused`. With
 * NULL for that, it waits as long as it takes. */
kith_status kith_source_peek_ready(kith_source *source, size_t n_least, kith_span *out,
                                   bool *has_paused, kith_error *error);

/* Fails if `n_bytes` are too many to come out of `n_stored` bytes of the file. */
kith_status kith_source_check_expansion(const kith_source *source, size_t n_stored, size_t n_bytes,
                                        kith_error *error);

/* The way back: writes UTF-8 text in that encoding. */
kith_status kith_text_encode(kith_span text, const char *encoding, kith_write_fn *write,
                             void *context, kith_error *error);

/* Makes a plain file of the rest of the source, by copying it to memory unless it is one. */
kith_status kith_source_make_seekable(kith_source *source, kith_error *error);

/* As lseek, from the start or the end of such a file. kith_source_position counts from there. */
off_t kith_source_seek(kith_source *source, off_t offset, int whence);

/* Puts a block from malloc() in place of the rest of such a file. */
void kith_source_replace(kith_source *source, void *bytes, size_t n_bytes);

#endif
