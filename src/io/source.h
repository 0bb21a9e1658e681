/* The bytes of a file or a pipe, decompressed if they are gzipped. */
#ifndef KITH_IO_SOURCE_H
#define KITH_IO_SOURCE_H

#include "base/scope.h"
#include "base/span.h"

typedef struct kith_source kith_source;

/* `name` is for messages. Free the source even after a failure. */
kith_status kith_source_open(const char *path, const char *name, kith_source **out,
                             kith_error *error);
void kith_source_free(kith_source *source);
KITH_DEFINE_RELEASE(kith_source)

/* After at most a short peek, makes peeks give the text in UTF-8. `encoding` must outlive the
 * source. */
kith_status kith_source_decode(kith_source *source, const char *encoding, kith_error *error);

/* Shows the next `n_bytes` without consuming them; fewer only at the end of the file. They stay
 * valid until the next peek or read. */
kith_status kith_source_peek(kith_source *source, size_t n_bytes, kith_span *out,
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

/* Maps the whole file, in which just `n_bytes` must remain, aligned to `item_bytes`. NULL if it is
 * no such plain file. The mapping has kith_source_size bytes, and is the caller's. */
void *kith_source_map(kith_source *source, size_t n_bytes, size_t item_bytes);

/* The file's size as stored (0 for a pipe), and how much of that has been fetched. */
size_t kith_source_size(const kith_source *source);
size_t kith_source_position(const kith_source *source);

/* An upper bound on all the bytes that the source can give. */
size_t kith_source_bound(const kith_source *source);

#endif
